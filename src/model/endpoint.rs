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
        let api = if family.tools_need_responses_api && tool_calls == ToolCalls::Native {
            api_when_responses_is_needed(provider, settings, model)?
        } else {
            settings.api.unwrap_or(provider.default_api)
        };

        let url_context = UrlContext {
            model,
            api,
            environment,
        };
        let url = request_url(provider, settings, &url_context)?;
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
            reasoning_effort: reasoning_effort(family, settings, api),
            max_output_tokens: max_output_tokens(provider, family, settings, context_tokens),
            context_tokens,
            is_weak: family.is_weak,
        };
        Ok(Self {
            provider,
            profile,
            api,
            url,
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
    model: &str,
) -> Result<Api, SettingsError> {
    match settings.api {
        Some(Api::Chat) => Err(SettingsError(format!(
            "{model} takes tools over the Responses API only: remove --api chat."
        ))),
        Some(Api::Responses) => Ok(Api::Responses),
        None if provider.may_switch_to_responses => Ok(Api::Responses),
        None => Ok(provider.default_api),
    }
}

fn reasoning_effort(family: &ModelFamily, settings: &ModelSettings, api: Api) -> Option<String> {
    if let Some(effort) = &settings.reasoning_effort {
        return Some(effort.clone());
    }
    match api {
        Api::Chat => family.chat_reasoning_effort.map(String::from),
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

fn request_url(
    provider: &Provider,
    settings: &ModelSettings,
    context: &UrlContext,
) -> Result<Url, SettingsError> {
    let mut url = base_url(provider, settings, context.environment)?;
    remove_operation(&mut url);
    (provider.adjust_base_url)(&mut url, context);
    match context.api {
        Api::Chat => append_path(&mut url, &["chat", "completions"]),
        Api::Responses => append_path(&mut url, &["responses"]),
    }
    Ok(url)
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
