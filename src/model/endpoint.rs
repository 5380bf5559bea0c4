//! Settles which model to call, where and how, from the settings and the presets.

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::Profile;
use super::presets::{COMPATIBLE, PRESETS, Preset, model_quirks};
use super::prices::{Price, PriceList};
use crate::config::{
    Api, Environment, ModelSettings, Provider, SettingsError, ToolCalls, web_address,
};

const GENERAL_KEY: &str = "CAUSETTE_API_KEY";

pub struct Endpoint {
    pub preset: &'static Preset,
    pub profile: Profile,
    pub api: Api,
    pub url: Url,
    pub key: Option<SecretString>,
    /// Where the key came from, or where one should be put.
    pub key_variable: &'static str,
    pub price: Option<Price>,
    pub timeout: Duration,
    pub stall_timeout: Duration,
}

pub fn choose_preset(
    settings: &ModelSettings,
    environment: &Environment,
) -> Result<&'static Preset, SettingsError> {
    let named = |provider| {
        PRESETS
            .iter()
            .find(|preset| preset.provider == Some(provider))
            .unwrap_or(&COMPATIBLE)
    };
    let has_key = |preset: &&Preset| {
        preset
            .key_variable
            .is_some_and(|name| environment.get(name).is_some())
    };
    match (settings.provider, &settings.base_url, PRESETS.iter().find(has_key)) {
        (Some(Provider::Local), Some(_), _) => Err(SettingsError(
            "--provider local starts its own server. For the one at --base-url, use --provider ollama.".into(),
        )),
        (Some(provider), ..) => Ok(named(provider)),
        (None, Some(_), _) => Ok(&COMPATIBLE),
        (None, None, Some(preset)) => Ok(preset),
        // Guessing would hand the key to a stranger.
        (None, None, None) if environment.get(GENERAL_KEY).is_some() => {
            Err(SettingsError(format!("{GENERAL_KEY} is set, but not whose key it is: add --provider or --base-url.")))
        }
        (None, None, None) => Ok(named(Provider::Local)),
    }
}

impl Endpoint {
    pub fn resolve(
        preset: &'static Preset,
        settings: &ModelSettings,
        environment: &Environment,
        prices: &PriceList,
    ) -> Result<Self, SettingsError> {
        let name = (settings.name.as_deref().or(preset.model)).ok_or_else(|| {
            SettingsError(format!(
                "{} needs --model, the name of your deployment.",
                preset.label
            ))
        })?;
        let quirks = model_quirks(name);
        let tool_calls = settings.tool_calls.unwrap_or(quirks.tool_calls);
        let needs_responses = quirks.needs_responses && tool_calls == ToolCalls::Native;
        let api = match settings.api {
            Some(Api::Chat) if needs_responses => {
                return Err(SettingsError(format!(
                    "{name} takes tools over the Responses API only: remove --api chat."
                )));
            }
            Some(api) => api,
            None if needs_responses && preset.provider.is_some() => Api::Responses,
            None => preset.api,
        };
        let url = url(preset, settings, environment, name, api)?;
        let (key_variable, key) = key(preset, environment)?;

        let chat_effort = quirks.chat_reasoning_effort.filter(|_| api == Api::Chat);
        let known_window = preset
            .context_tokens
            .min(quirks.context_tokens.unwrap_or(usize::MAX));
        let context_tokens = settings.context_tokens.unwrap_or(known_window);
        let usual_output = quirks
            .max_output_tokens
            .unwrap_or(preset.max_output_tokens)
            .min(context_tokens / 4);
        let profile = Profile {
            name: name.into(),
            provider: preset.label,
            provider_id: preset.telemetry_id,
            host: url.host_str().unwrap_or_default().into(),
            port: url.port_or_known_default().unwrap_or_default(),
            tool_calls,
            temperature: settings.temperature.or(preset.temperature),
            reasoning_effort: settings
                .reasoning_effort
                .as_deref()
                .or(chat_effort)
                .map(String::from),
            max_output_tokens: settings.max_output_tokens.unwrap_or(usual_output),
            context_tokens,
            is_weak: quirks.is_weak,
        };
        Ok(Self {
            preset,
            api,
            url,
            key,
            key_variable,
            price: prices.price(name, preset.has_list_prices),
            timeout: settings.model_timeout.unwrap_or(preset.timeout),
            stall_timeout: settings.stall_timeout.unwrap_or(preset.stall_timeout),
            profile,
        })
    }
}

/// A provider's own variable goes to that provider alone, never to a bare `--base-url`.
fn key(
    preset: &Preset,
    environment: &Environment,
) -> Result<(&'static str, Option<SecretString>), SettingsError> {
    let mut variables = [Some(GENERAL_KEY), preset.key_variable]
        .into_iter()
        .flatten();
    match (
        variables.find_map(|name| Some((name, environment.secret(name)?))),
        preset.key_variable,
    ) {
        (Some((name, key)), _)
            if !key
                .expose_secret()
                .bytes()
                .all(|byte| byte.is_ascii_graphic()) =>
        {
            Err(SettingsError(format!(
                "{name} holds a space or an unusual character: paste the key again."
            )))
        }
        (Some((name, key)), _) => Ok((name, Some(key))),
        (None, Some(name)) => Err(SettingsError(format!(
            "{} needs a key: set {name}.",
            preset.label
        ))),
        (None, None) => Ok((GENERAL_KEY, None)),
    }
}

fn url(
    preset: &Preset,
    settings: &ModelSettings,
    environment: &Environment,
    model: &str,
    api: Api,
) -> Result<Url, SettingsError> {
    let is_azure = preset.provider == Some(Provider::Azure);
    let (origin, base) = match settings.base_url.as_deref().or(preset.base_url) {
        Some(base) => ("--base-url", Some(base)),
        None => (
            "AZURE_OPENAI_ENDPOINT",
            environment.get("AZURE_OPENAI_ENDPOINT"),
        ),
    };
    // The value is not repeated, since it may hold a password.
    let mut url = web_address(base.unwrap_or_default())
        .map_err(|remedy| SettingsError(format!("{origin} is wrong or missing: {remedy}.")))?;

    // People paste the whole address as often as its base.
    let mut base_path = url
        .path()
        .trim_end_matches('/')
        .trim_end_matches("/chat/completions")
        .trim_end_matches("/responses");
    let mut segments = Vec::new();
    let version = environment
        .get("AZURE_OPENAI_API_VERSION")
        .filter(|version| is_azure && *version != "v1");
    if is_azure && !base_path.contains("/openai/deployments/") {
        base_path = base_path
            .trim_end_matches("/v1")
            .trim_end_matches("/openai");
        segments = match (version, api) {
            (None, _) => vec!["openai", "v1"],
            (Some(_), Api::Chat) => vec!["openai", "deployments", model],
            (Some(_), Api::Responses) => vec!["openai"],
        };
    }
    segments.extend(if api == Api::Chat {
        &["chat", "completions"][..]
    } else {
        &["responses"]
    });

    let base_path = base_path.to_owned();
    url.set_path(&base_path);
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    if let Some(version) = version {
        url.query_pairs_mut()
            .clear()
            .append_pair("api-version", version);
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Arguments {
        #[command(flatten)]
        settings: ModelSettings,
    }

    fn resolve(flags: &str, variables: &[(&str, &str)]) -> Result<(String, String), SettingsError> {
        let settings =
            Arguments::parse_from(["causette"].into_iter().chain(flags.split_whitespace()))
                .settings;
        let environment = variables.iter().copied().collect();
        let endpoint = Endpoint::resolve(
            choose_preset(&settings, &environment)?,
            &settings,
            &environment,
            &PriceList::default(),
        )?;
        Ok((endpoint.url.into(), endpoint.profile.name))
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
            assert_eq!(resolve("", &variables).unwrap(), (url.into(), model.into()));
        }
        assert_eq!(
            resolve("--provider ollama", &[]).unwrap().0,
            "http://127.0.0.1:11434/v1/chat/completions"
        );
        assert!(
            resolve("", &[(GENERAL_KEY, "key")])
                .unwrap_err()
                .0
                .contains("--provider")
        );
    }

    #[test]
    fn an_address_is_understood_however_much_of_it_is_pasted() {
        let azure = [("AZURE_OPENAI_API_KEY", "key")];
        for (flags, url) in [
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
        ] {
            assert_eq!(resolve(flags, &azure).unwrap().0, url);
        }
    }
}
