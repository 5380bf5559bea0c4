use std::collections::HashMap;

use secrecy::SecretString;

use super::SettingsError;

/// The variables that are not flags. An empty one counts as unset. It has no `Debug`, because it holds keys.
#[derive(Clone, Default)]
pub struct Environment(HashMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .collect()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .get(name)
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }

    pub fn secret(&self, name: &str) -> Option<SecretString> {
        self.get(name).map(SecretString::from)
    }
}

impl<Text: Into<String>> FromIterator<(Text, Text)> for Environment {
    fn from_iter<Pairs: IntoIterator<Item = (Text, Text)>>(pairs: Pairs) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }
}

/// Reads `.env` in the current folder; variables that are already set win. Call it before starting any thread.
pub fn read_dotenv() -> Result<(), SettingsError> {
    // Python's virtual environments often go by this name.
    if !std::path::Path::new(".env").is_file() {
        return Ok(());
    }
    let unusable = |cause: String| SettingsError(format!("cannot read .env: {cause}"));
    let text = std::fs::read_to_string(".env")
        .map_err(|error| unusable(format!("{error}. Save it as UTF-8.")))?;
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\0') {
        return Err(unusable("it is not plain text. Save it as UTF-8.".into()));
    }
    // `CAUSETTE_MODEL=` in a template means unset, and the flags' parser would take it for a value.
    let lines = text.lines().filter(|line| {
        !(line.starts_with("CAUSETTE_")
            && line
                .split_once('=')
                .is_some_and(|(_, value)| value.trim().is_empty()))
    });
    dotenvy::from_read(lines.collect::<Vec<_>>().join("\n").as_bytes()).map_err(|error| match error
    {
        // The line itself may hold a key.
        dotenvy::Error::LineParse(line, _) => {
            let number = text
                .lines()
                .position(|whole| whole.contains(line.lines().next().unwrap_or_default()));
            let number = number.map_or("?".into(), |index| (index + 1).to_string());
            unusable(format!(
                "line {number} is not NAME=value. Put quotes around a value that has spaces."
            ))
        }
        other => unusable(other.to_string()),
    })
}
