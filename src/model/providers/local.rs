//! A model that Causette runs itself, in `model::local`. The defaults here are for one that runs in Ollama.

use super::{Provider, ollama};
use crate::config::{ModelSettings, SettingsError};

pub const PROVIDER: Provider = Provider {
    name: "local",
    label: "local",
    base_url: None,
    context_tokens: 16_384,
    needs_own_server: true,
    check_settings,
    ..ollama::PROVIDER
};

fn check_settings(settings: &ModelSettings) -> Result<(), SettingsError> {
    if settings.base_url.is_some() {
        return Err(SettingsError(
            "--provider local starts its own server. For the one at --base-url, use --provider ollama."
                .into(),
        ));
    }
    Ok(())
}
