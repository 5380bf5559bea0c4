//! What tokens cost, for providers that do not say.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use crate::config::SettingsError;
use crate::domain::Usage;

const BUILT_IN: &str = include_str!("../../data/prices.toml");
const FORMAT_VERSION: u32 = 1;

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    input: f64,
    /// The price of input when absent.
    cached: Option<f64>,
    output: f64,
}

impl Price {
    pub fn of(self, usage: Usage) -> f64 {
        let cached = usage.cached_tokens.min(usage.input_tokens);
        let fresh = usage.input_tokens - cached;
        let input = fresh as f64 * self.input + cached as f64 * self.cached.unwrap_or(self.input);
        (input + usage.output_tokens as f64 * self.output) / 1e6
    }
}

#[derive(Clone, Default)]
pub struct PriceList {
    built_in: HashMap<String, Price>,
    users: HashMap<String, Price>,
}

impl PriceList {
    pub fn read(users_file: Option<&Path>) -> Result<Self, SettingsError> {
        let read = |path: &Path| {
            let prices = std::fs::read_to_string(path)
                .map_err(|error| error.to_string())
                .and_then(|text| parse(&text));
            prices.map_err(|cause| {
                SettingsError(format!("cannot read --prices {}: {cause}", path.display()))
            })
        };
        let users = users_file.map(read).transpose()?.unwrap_or_default();
        Ok(Self {
            built_in: parse(BUILT_IN).map_err(SettingsError)?,
            users,
        })
    }

    /// List prices say nothing of a model that runs on one's own machine.
    pub fn price(&self, model: &str, use_list_prices: bool) -> Option<Price> {
        self.users
            .get(model)
            .or(self.built_in.get(model).filter(|_| use_list_prices))
            .copied()
    }
}

fn parse(text: &str) -> Result<HashMap<String, Price>, String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        version: Option<u32>,
        models: HashMap<String, Price>,
    }
    let file: File =
        toml::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    if file.version.is_some_and(|version| version > FORMAT_VERSION) {
        return Err("it is in a newer format: upgrade Causette".into());
    }
    let is_sound = |price: &Price| {
        [price.input, price.cached.unwrap_or(0.0), price.output]
            .iter()
            .all(|usd| usd.is_finite() && *usd >= 0.0)
    };
    match file.models.iter().find(|(_, price)| !is_sound(price)) {
        Some((model, _)) => Err(format!("the prices of {model} must be numbers from 0 up")),
        None => Ok(file.models),
    }
}
