//! Works out which model to call, where and how. Settings outrank the defaults of the model and of the provider.

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::Profile;
use super::families::ModelFamily;
use super::http::append_path;
use super::prices::{Price, PriceList};
use super::providers::{GENERAL_KEY_VARIABLE, Provider, UrlContext};
use crate::config::{Api, Environment, ModelSettings, SettingsError, ToolCalls, web_address};

/// All that is needed to call one model.
pub struct Endpoint {
    pub provider: &'static Provider,
    pub profile: Profile,
    pub api: Api,
    pub url: Url,
    /// Where to ask for the model's name, when none was given.
    pub models_url: Option<Url>,
    pub may_reason: bool,
    /// What the operator has set is never dropped from a request.
    pub has_chosen_temperature: bool,
    pub has_chosen_effort: bool,
    pub key: Option<ApiKey>,
    pub price: Option<Price>,
    pub timeout: Duration,
    pub stall_timeout: Duration,
}

pub struct ApiKey {
    /// The variable that it was read from.
    pub variable: &'static str,
    pub secret: SecretString,
}

impl Endpoint {
    pub fn resolve(
        provider: &'static Provider,
        settings: &ModelSettings,
        environment: &Environment,
        prices: &PriceList,
    ) -> Result<Self, SettingsError> {
        let model = model_name(provider, settings)?;
        let family = ModelFamily::of(model);
        let tool_calls = settings.tool_calls.unwrap_or(family.tool_calls);
        let base_url = base_url(provider, settings, environment)?;
        let api = if family.tools_need_responses_api && tool_calls == ToolCalls::Native {
            api_when_responses_is_needed(provider, settings, &base_url, model)?
        } else {
            settings.api.unwrap_or(default_api(provider, &base_url))
        };

        let url_context = UrlContext {
            model,
            api,
            environment,
        };
        let root = api_root(provider, base_url, &url_context);
        let url = match api {
            Api::Chat => with_path(&root, &["chat", "completions"]),
            Api::Responses => with_path(&root, &["responses"]),
        };
        let asks_for_model = provider.asks_for_model && settings.name.is_none();
        let key = find_key(provider, environment)?;

        let context_tokens = context_tokens(provider, family, settings);
        let profile = Profile {
            name: model.into(),
            provider: provider.label,
            provider_id: provider.telemetry_id,
            host: url.host_str().unwrap_or_default().into(),
            port: url.port_or_known_default().unwrap_or_default(),
            tool_calls,
            takes_grammar: false,
            temperature: settings.temperature.or(provider.temperature),
            reasoning_effort: settings.reasoning_effort.clone().or_else(|| {
                default_reasoning_effort(provider, family, model, api).map(String::from)
            }),
            max_output_tokens: max_output_tokens(provider, family, settings, context_tokens),
            context_tokens,
            is_weak: family.is_weak,
        };
        Ok(Self {
            provider,
            profile,
            api,
            url,
            models_url: asks_for_model.then(|| with_path(&root, &["models"])),
            may_reason: family.may_reason,
            has_chosen_temperature: settings.temperature.is_some(),
            has_chosen_effort: settings.reasoning_effort.is_some(),
            key,
            price: prices.price(provider, model),
            timeout: settings.model_timeout.unwrap_or(provider.timeout),
            stall_timeout: settings.stall_timeout.unwrap_or(provider.stall_timeout),
        })
    }

    /// The variable that the key came from, or the one in which to put a key.
    pub fn key_variable(&self) -> &'static str {
        match &self.key {
            Some(key) => key.variable,
            None => GENERAL_KEY_VARIABLE,
        }
    }
}

fn model_name<'a>(
    provider: &Provider,
    settings: &'a ModelSettings,
) -> Result<&'a str, SettingsError> {
    let name = settings.name.as_deref().or(provider.default_model);
    name.ok_or_else(|| {
        SettingsError(format!(
            "{} needs --model, the name of your deployment.",
            provider.label
        ))
    })
}

fn api_when_responses_is_needed(
    provider: &Provider,
    settings: &ModelSettings,
    base_url: &Url,
    model: &str,
) -> Result<Api, SettingsError> {
    match settings.api {
        Some(Api::Chat) => Err(SettingsError(format!(
            "{model} takes tools over the Responses API only: remove --api chat."
        ))),
        Some(Api::Responses) => Ok(Api::Responses),
        None if provider.may_switch_to_responses => Ok(Api::Responses),
        None => Ok(default_api(provider, base_url)),
    }
}

/// Whoever pastes the address of the Responses API means to use it.
fn default_api(provider: &Provider, base_url: &Url) -> Api {
    if base_url
        .path()
        .trim_end_matches('/')
        .ends_with("/responses")
    {
        return Api::Responses;
    }
    provider.default_api
}

fn default_reasoning_effort(
    provider: &Provider,
    family: &ModelFamily,
    model: &str,
    api: Api,
) -> Option<&'static str> {
    match api {
        Api::Chat => family
            .chat_reasoning_effort
            .or((provider.reasoning_effort)(model)),
        Api::Responses => None,
    }
}

fn context_tokens(provider: &Provider, family: &ModelFamily, settings: &ModelSettings) -> usize {
    if let Some(tokens) = settings.context_tokens {
        return tokens;
    }
    match family.context_tokens {
        Some(tokens) => tokens.min(provider.context_tokens),
        None => provider.context_tokens,
    }
}

fn max_output_tokens(
    provider: &Provider,
    family: &ModelFamily,
    settings: &ModelSettings,
    context_tokens: usize,
) -> usize {
    if let Some(tokens) = settings.max_output_tokens {
        return tokens;
    }
    let usual = family
        .max_output_tokens
        .unwrap_or(provider.max_output_tokens);
    // Most of the window is kept for the request.
    let quarter_of_window = context_tokens / 4;
    usual.min(quarter_of_window)
}

/// A provider's own variable is read for that provider only, so its key never goes to a bare `--base-url`.
fn find_key(
    provider: &Provider,
    environment: &Environment,
) -> Result<Option<ApiKey>, SettingsError> {
    if let Some(key) = read_key(GENERAL_KEY_VARIABLE, environment)? {
        return Ok(Some(key));
    }
    let Some(variable) = provider.key_variable else {
        return Ok(None);
    };
    match read_key(variable, environment)? {
        Some(key) => Ok(Some(key)),
        None => Err(SettingsError(format!(
            "{} needs a key: set {variable}.",
            provider.label
        ))),
    }
}

fn read_key(
    variable: &'static str,
    environment: &Environment,
) -> Result<Option<ApiKey>, SettingsError> {
    let Some(secret) = environment.secret(variable) else {
        return Ok(None);
    };
    let text = secret.expose_secret();
    if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(SettingsError(format!(
            "{variable} holds a space or an unusual character: paste the key again."
        )));
    }
    Ok(Some(ApiKey { variable, secret }))
}

/// The address that the name of an operation is appended to.
fn api_root(provider: &Provider, mut url: Url, context: &UrlContext) -> Url {
    remove_operation(&mut url);
    (provider.adjust_base_url)(&mut url, context);
    url
}

fn with_path(root: &Url, segments: &[&str]) -> Url {
    let mut url = root.clone();
    append_path(&mut url, segments);
    url
}

fn base_url(
    provider: &Provider,
    settings: &ModelSettings,
    environment: &Environment,
) -> Result<Url, SettingsError> {
    let address = settings.base_url.as_deref().or(provider.base_url);
    if address.is_none()
        && let Some(variable) = provider.base_url_variable
    {
        return parse_address(variable, environment.get(variable));
    }
    parse_address("--base-url", address)
}

fn parse_address(setting: &str, address: Option<&str>) -> Result<Url, SettingsError> {
    // The message does not repeat the address, which may hold a password.
    web_address(address.unwrap_or_default())
        .map_err(|remedy| SettingsError(format!("{setting} is wrong or missing: {remedy}.")))
}

/// People often paste the whole address of an operation where only its base is wanted.
fn remove_operation(url: &mut Url) {
    let base_path = url
        .path()
        .trim_end_matches('/')
        .trim_end_matches("/chat/completions")
        .trim_end_matches("/responses")
        .to_owned();
    url.set_path(&base_path);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{providers, testing};

    fn resolve(flags: &str, variables: &[(&str, &str)]) -> Result<Endpoint, SettingsError> {
        let settings = testing::settings(flags);
        let environment = variables.iter().copied().collect();
        let provider = providers::choose(&settings, &environment)?;
        Endpoint::resolve(provider, &settings, &environment, &PriceList::default())
    }

    fn url(flags: &str, variables: &[(&str, &str)]) -> String {
        resolve(flags, variables).unwrap().url.into()
    }

    fn refusal(flags: &str, variables: &[(&str, &str)]) -> String {
        resolve(flags, variables).err().unwrap().to_string()
    }

    #[test]
    fn a_key_chooses_its_provider_and_xai_comes_first() {
        for (keys, url, model) in [
            (
                &["OPENAI_API_KEY", "XAI_API_KEY"][..],
                "https://api.x.ai/v1/responses",
                "grok-4.3",
            ),
            (
                &["OPENAI_API_KEY"],
                "https://api.openai.com/v1/responses",
                "gpt-6-sol",
            ),
            (
                &["DEEPSEEK_API_KEY"],
                "https://api.deepseek.com/chat/completions",
                "deepseek-flash",
            ),
            (
                &["MISTRAL_API_KEY"],
                "https://api.mistral.ai/v1/chat/completions",
                "mistral-medium-latest",
            ),
        ] {
            let variables: Vec<_> = keys.iter().map(|name| (*name, "key")).collect();
            let endpoint = resolve("", &variables).unwrap();
            assert_eq!(endpoint.url.as_str(), url);
            assert_eq!(endpoint.profile.name, model);
        }
        assert_eq!(
            url("--provider ollama", &[]),
            "http://127.0.0.1:11434/v1/chat/completions"
        );
        assert!(refusal("", &[(GENERAL_KEY_VARIABLE, "key")]).contains("--provider"));
    }

    #[test]
    fn the_key_of_anthropic_or_gemini_needs_its_provider_to_be_named() {
        let keys = [("ANTHROPIC_API_KEY", "key"), ("GEMINI_API_KEY", "key")];
        assert_eq!(
            url("--provider anthropic", &keys),
            "https://api.anthropic.com/v1/chat/completions"
        );
        assert_eq!(
            url("--provider gemini", &keys),
            "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions"
        );
        let chosen = providers::choose(&testing::settings(""), &keys.into_iter().collect());
        assert_eq!(chosen.unwrap().name, "local");
    }

    #[test]
    fn an_address_is_understood_however_much_of_it_is_pasted() {
        let azure = [("AZURE_OPENAI_API_KEY", "key")];
        for (flags, expected) in [
            ("--base-url http://h/v1/", "http://h/v1/chat/completions"),
            (
                "--base-url http://h/v1/chat/completions?a=b",
                "http://h/v1/chat/completions?a=b",
            ),
            (
                "--base-url https://h/serving-endpoints",
                "https://h/serving-endpoints/chat/completions",
            ),
            (
                "--provider azure --model d --base-url https://h/openai/v1/",
                "https://h/openai/v1/chat/completions",
            ),
            (
                "--provider azure --model d --base-url https://h --api responses",
                "https://h/openai/v1/responses",
            ),
            (
                "--provider azure --model d --base-url https://h/openai/deployments/e/chat/completions?api-version=1",
                "https://h/openai/deployments/e/chat/completions?api-version=1",
            ),
            (
                "--provider azure --model d --base-url https://h/openai/responses?api-version=2025-04-01-preview",
                "https://h/openai/responses?api-version=2025-04-01-preview",
            ),
            (
                "--provider azure --model d --api chat --base-url https://h/openai/responses?api-version=2025-04-01",
                "https://h/openai/deployments/d/chat/completions?api-version=2025-04-01",
            ),
            (
                "--provider azure --model d --api responses --base-url https://h/openai/deployments/d?api-version=2025-04-01",
                "https://h/openai/responses?api-version=2025-04-01",
            ),
            (
                "--provider azure --model d --base-url https://h/openai/v1/responses?api-version=preview",
                "https://h/openai/v1/responses?api-version=preview",
            ),
            (
                "--provider azure --model d --base-url https://h/openai/v1?api-version=2025-04-01",
                "https://h/openai/v1/chat/completions",
            ),
        ] {
            assert_eq!(url(flags, &azure), expected);
        }
    }

    #[test]
    fn a_model_that_needs_responses_gets_it_except_on_an_unknown_server() {
        let key = [(GENERAL_KEY_VARIABLE, "key")];
        let flags = "--model gpt-6-astra --base-url https://h";
        assert_eq!(url(flags, &key), "https://h/chat/completions");
        assert_eq!(
            url(&format!("{flags} --provider azure"), &key),
            "https://h/openai/v1/responses"
        );
    }

    #[test]
    fn a_refusal_names_the_setting_to_change() {
        let key = [(GENERAL_KEY_VARIABLE, "key")];
        for (flags, setting) in [
            ("--provider azure", "--model"),
            ("--provider azure --model d", "AZURE_OPENAI_ENDPOINT"),
            ("--provider azure --model d --base-url h", "--base-url"),
            ("--provider local --base-url http://h", "--provider ollama"),
        ] {
            assert!(refusal(flags, &key).contains(setting), "{flags}");
        }
        assert!(refusal("--provider xai", &[]).contains("XAI_API_KEY"));
        assert!(refusal("", &[("XAI_API_KEY", "a b")]).contains("XAI_API_KEY"));
    }
}
