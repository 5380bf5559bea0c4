//! A form in which a name may come several times.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(transparent)]
pub struct RepeatedFields(Vec<(String, String)>);

impl RepeatedFields {
    pub fn all(&self, name: &str) -> Vec<String> {
        let named = self.0.iter().filter(|(other, _)| other == name);
        named.map(|(_, value)| value.clone()).collect()
    }

    /// It is empty if the form has no such field.
    pub fn one(&self, name: &str) -> String {
        self.all(name).pop().unwrap_or_default()
    }
}
