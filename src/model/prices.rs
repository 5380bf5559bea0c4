//! What tokens cost, for providers that do not report the cost of a call.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::providers::Provider;
use crate::config::SettingsError;
use crate::domain::Usage;

const BUILT_IN: &str = include_str!("../../data/prices.toml");
const FORMAT_VERSION: u32 = 1;
const BYTE_ORDER_MARK: char = '\u{feff}';
const MILLION: f64 = 1e6;

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    input: f64,
    cached: Option<f64>,
    output: f64,
}

impl Price {
    /// In US dollars.
    pub fn cost_of(self, usage: Usage) -> f64 {
        let cached_tokens = usage.cached_tokens.min(usage.input_tokens);
        let uncached_tokens = usage.input_tokens - cached_tokens;

        let uncached = uncached_tokens as f64 * self.input;
        let cached = cached_tokens as f64 * self.cached_input();
        let output = usage.output_tokens as f64 * self.output;
        (uncached + cached + output) / MILLION
    }

    /// With no price of its own, cached input costs as much as other input.
    fn cached_input(self) -> f64 {
        self.cached.unwrap_or(self.input)
    }

    fn is_valid(self) -> bool {
        [self.input, self.cached_input(), self.output]
            .iter()
            .all(|usd| usd.is_finite() && *usd >= 0.0)
    }
}

type PricesByModel = HashMap<String, Price>;

#[derive(Clone, Default)]
pub struct PriceList {
    built_in: PricesByModel,
    /// The prices from `--prices`.
    custom: PricesByModel,
}

impl PriceList {
    pub fn read(custom_file: Option<&Path>) -> Result<Self, SettingsError> {
        let custom = match custom_file {
            Some(path) => read_file(path)?,
            None => PricesByModel::new(),
        };
        let built_in = parse(BUILT_IN).map_err(SettingsError)?;
        Ok(Self { built_in, custom })
    }

    pub fn price(&self, provider: &Provider, model: &str) -> Option<Price> {
        if let Some(price) = self.custom.get(model) {
            return Some(*price);
        }
        if !provider.has_list_prices {
            return None;
        }
        self.built_in.get(model).copied()
    }
}

fn read_file(path: &Path) -> Result<PricesByModel, SettingsError> {
    let unusable =
        |cause: String| SettingsError(format!("cannot read --prices {}: {cause}", path.display()));
    let text = fs::read_to_string(path).map_err(|error| unusable(error.to_string()))?;
    parse(&text).map_err(unusable)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<u32>,
    models: PricesByModel,
}

fn parse(text: &str) -> Result<PricesByModel, String> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let file: File = toml::from_str(text).map_err(|error| error.to_string())?;
    if file.version.is_some_and(|version| version > FORMAT_VERSION) {
        return Err("it is in a newer format: upgrade Causette".into());
    }
    for (model, price) in &file.models {
        if !price.is_valid() {
            return Err(format!("the prices of {model} must be numbers from 0 up"));
        }
    }
    Ok(file.models)
}
