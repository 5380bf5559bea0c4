use serde::{Deserialize, Serialize};

use super::text::{folded_words, is_among};

/// A language of the interface. Models answer in any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "fr")]
    French,
    #[serde(rename = "en")]
    English,
}

// Common words that the other language, and its close neighbours, lack. Statistical detectors need longer texts.
const FRENCH: &str = "le les du des une et est sont etait ete quel quelle quels quelles combien pour dans avec sur au \
    aux par je moi mon mes nous notre nos vous pas qui quoi quand ou comment pourquoi bonjour salut merci meme moins \
    moyenne moyen donne cette ce il";
const ENGLISH: &str = "the of and is are were what which how many much who when where why for with about my our me you \
    it that this show give list did does do hello hi thanks thank please same average highest lowest by per from to";

const NEIGHBOURS: &str = "cual cuales cuanto cuanta cuantos cuantas fue los las del por hola gracias wie viel viele welche \
    welcher der die das und ist quale quali quanto quanti della nel grazie qual quantos foi obrigado hoeveel wat het";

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

    /// Whether a message is plainly in neither of ours.
    pub fn is_foreign(message: &str) -> bool {
        let has_foreign_letters = message.contains(|letter: char| {
            letter == '¿' || (letter.is_alphabetic() && letter >= '\u{370}')
        });
        let has_foreign_words = folded_words(message)
            .iter()
            .any(|word| is_among(word, NEIGHBOURS));
        (has_foreign_letters || has_foreign_words) && Self::of_message(message).is_none()
    }

    /// The language of a message, if it is clearly one of ours.
    pub fn of_message(message: &str) -> Option<Self> {
        let words = folded_words(message);
        let score = |common: &str| words.iter().filter(|word| is_among(word, common)).count();
        match score(FRENCH).cmp(&score(ENGLISH)) {
            std::cmp::Ordering::Greater => Some(Self::French),
            std::cmp::Ordering::Less => Some(Self::English),
            std::cmp::Ordering::Equal => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{self, English, French};

    #[test]
    fn short_messages_get_their_language_or_none() {
        assert_eq!(Language::of_message("Et pour Caen ?"), Some(French));
        assert_eq!(
            Language::of_message("And in Le Puy, for the same year?"),
            Some(English)
        );
        assert_eq!(Language::of_message("¿Cuánto llovió en Caen?"), None);
        assert!(
            Language::is_foreign("売上は?") && Language::is_foreign("Wie viel Regen fiel in Caen?")
        );
        assert!(!Language::is_foreign("pluie totale a caen en 2000"));
    }

    #[test]
    fn tags_of_browsers_and_shells_are_read() {
        assert_eq!(Language::from_tag("en_GB.UTF-8"), Some(English));
        assert_eq!(Language::from_tag(" FR-ca;q=0.8"), Some(French));
        assert_eq!(Language::from_tag("C.UTF-8"), None);
    }
}
