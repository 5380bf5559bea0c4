//! The environment variables that have no flag, such as keys and passwords.

use std::collections::HashMap;
use std::env;

use secrecy::SecretString;

/// A copy of the environment. It does not derive `Debug`, because it holds keys.
#[derive(Clone, Default)]
pub struct Environment(HashMap<String, String>);

impl Environment {
    /// Leaves out any variable that is not valid UTF-8.
    pub fn of_process() -> Self {
        let mut variables = HashMap::new();
        for (name, value) in env::vars_os() {
            if let Ok(name) = name.into_string()
                && let Ok(value) = value.into_string()
            {
                variables.insert(name, value);
            }
        }
        Self(variables)
    }

    /// The value without surrounding spaces. An empty variable counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.0.get(name)?.trim();
        if value.is_empty() {
            return None;
        }
        Some(value)
    }

    pub fn secret(&self, name: &str) -> Option<SecretString> {
        self.get(name).map(SecretString::from)
    }
}

impl<Text: Into<String>> FromIterator<(Text, Text)> for Environment {
    fn from_iter<Pairs: IntoIterator<Item = (Text, Text)>>(pairs: Pairs) -> Self {
        let variables = pairs
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()));
        Self(variables.collect())
    }
}
