//! The registry of providers, and the choice of one from the settings.
//!
//! To add a provider, describe it in a file of this folder and list it in [`PROVIDERS`].

mod anthropic;
mod azure;
mod compatible;
mod deepseek;
mod definition;
mod gemini;
mod local;
mod mistral;
mod ollama;
mod openai;
mod xai;

pub use self::definition::{ChatQuirks, Provider, ResponsesQuirks, UrlContext};
use crate::config::{Environment, ModelSettings, SettingsError};

/// The providers that `--provider` accepts. Without that flag, their keys are looked for in this order.
static PROVIDERS: &[Provider] = &[
    xai::PROVIDER,
    openai::PROVIDER,
    azure::PROVIDER,
    deepseek::PROVIDER,
    mistral::PROVIDER,
    anthropic::PROVIDER,
    gemini::PROVIDER,
    ollama::PROVIDER,
    local::PROVIDER,
];

/// The variable that holds the key for any provider or server.
pub const GENERAL_KEY_VARIABLE: &str = "CAUSETTE_API_KEY";

/// The values that `--provider` accepts.
pub fn provider_names() -> Vec<&'static str> {
    PROVIDERS.iter().map(|provider| provider.name).collect()
}

/// Chooses by `--provider`, then by `--base-url`, then by the keys that are set. The last resort is a local model.
pub fn choose(
    settings: &ModelSettings,
    environment: &Environment,
) -> Result<&'static Provider, SettingsError> {
    if let Some(name) = &settings.provider {
        let provider = find_by_name(name)?;
        (provider.check_settings)(settings)?;
        return Ok(provider);
    }
    if settings.base_url.is_some() {
        return Ok(&compatible::PROVIDER);
    }
    if let Some(provider) = first_with_key(environment) {
        return Ok(provider);
    }
    // A wrong guess would send the key to a provider that it does not belong to.
    if environment.get(GENERAL_KEY_VARIABLE).is_some() {
        return Err(SettingsError(format!(
            "{GENERAL_KEY_VARIABLE} is set, but not whose key it is: add --provider or --base-url."
        )));
    }
    Ok(&local::PROVIDER)
}

fn find_by_name(name: &str) -> Result<&'static Provider, SettingsError> {
    for provider in PROVIDERS {
        if provider.name.eq_ignore_ascii_case(name) {
            return Ok(provider);
        }
    }
    let names = provider_names().join(", ");
    Err(SettingsError(format!("--provider must be one of {names}.")))
}

fn first_with_key(environment: &Environment) -> Option<&'static Provider> {
    let is_set = |variable| environment.get(variable).is_some();
    PROVIDERS
        .iter()
        .filter(|provider| provider.is_chosen_by_key)
        .find(|provider| provider.key_variable.is_some_and(is_set))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_provider_is_found_by_its_name_in_any_case() {
        for provider in PROVIDERS {
            let found = find_by_name(&provider.name.to_uppercase()).unwrap();
            assert_eq!(found.label, provider.label);
        }
        assert!(find_by_name("nobody").is_err());
    }

    #[test]
    fn each_provider_is_documented() {
        let docs = include_str!("../../../docs/models.md");
        for name in provider_names() {
            assert!(docs.contains(&format!("| `{name}` |")), "{name}");
        }
    }
}
