//! The languages of the interface.

use serde::{Deserialize, Serialize};

/// A language of the interface. A model can answer in other languages too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "fr")]
    French,
    #[serde(rename = "en")]
    English,
}

impl Language {
    pub fn code(self) -> &'static str {
        match self {
            Self::French => "fr",
            Self::English => "en",
        }
    }

    /// Reads a tag such as `fr-CA` or `en_GB.UTF-8`.
    pub fn from_tag(tag: &str) -> Option<Self> {
        let code = tag.trim().split(['-', '_', '.', ';']).next()?;
        [Self::French, Self::English]
            .into_iter()
            .find(|language| language.code().eq_ignore_ascii_case(code))
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{self, English, French};

    #[test]
    fn tags_of_browsers_and_shells_are_read() {
        assert_eq!(Language::from_tag("en_GB.UTF-8"), Some(English));
        assert_eq!(Language::from_tag(" FR-ca;q=0.8"), Some(French));
        assert_eq!(Language::from_tag("C.UTF-8"), None);
    }
}
