//! Tells which language a message is in.

use crate::domain::Language;
use crate::domain::text::{folded_words, is_among};

// Common words that the other language, and its close neighbours, lack. Statistical detectors need longer texts.
const FRENCH: &str = "le les du des une et est sont etait ete quel quelle quels quelles combien pour dans avec sur au \
    aux par je moi mon mes nous notre nos vous pas qui quoi quand ou comment pourquoi bonjour salut merci meme moins \
    moyenne moyen donne cette ce il";
const ENGLISH: &str = "the of and is are were what which how many much who when where why for with about my our me you \
    it that this show give list did does do hello hi thanks thank please same average highest lowest by per from to";

const NEIGHBOURS: &str = "cual cuales cuanto cuanta cuantos cuantas fue los las del por hola gracias wie viel viele welche \
    welcher der die das und ist quale quali quanto quanti della nel grazie qual quantos foi obrigado hoeveel wat het";

/// Whether a message is plainly in neither of ours.
pub fn is_foreign(message: &str) -> bool {
    let has_foreign_letters = message
        .contains(|letter: char| letter == '¿' || (letter.is_alphabetic() && letter >= '\u{370}'));
    let has_foreign_words = folded_words(message)
        .iter()
        .any(|word| is_among(word, NEIGHBOURS));
    (has_foreign_letters || has_foreign_words) && language_of(message).is_none()
}

/// The language of a message, if it is clearly one of ours.
pub fn language_of(message: &str) -> Option<Language> {
    let words = folded_words(message);
    let score = |common: &str| words.iter().filter(|word| is_among(word, common)).count();
    match score(FRENCH).cmp(&score(ENGLISH)) {
        std::cmp::Ordering::Greater => Some(Language::French),
        std::cmp::Ordering::Less => Some(Language::English),
        std::cmp::Ordering::Equal => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Language::{English, French};

    #[test]
    fn short_messages_get_their_language_or_none() {
        assert_eq!(language_of("Et pour Caen ?"), Some(French));
        assert_eq!(
            language_of("And in Le Puy, for the same year?"),
            Some(English)
        );
        assert_eq!(language_of("¿Cuánto llovió en Caen?"), None);
        assert!(is_foreign("売上は?") && is_foreign("Wie viel Regen fiel in Caen?"));
        assert!(!is_foreign("pluie totale a caen en 2000"));
    }
}
