//! Cheap readings of a message, in French and English. They choose what the model is reminded of and whether it gets
//! a second chance; the model alone decides whether to run a query.

use crate::domain::text::{folded_words, is_among};

/// All that thanks and greetings are made of.
const COURTESY: &str = "bonjour bonsoir salut coucou hello hi hey merci thanks thank you beaucoup bien tres super parfait \
    genial top ok okay d accord oui non yes no au revoir bye goodbye bonne journee soiree comment ca va vas allez tu vous \
    how are is it going good morning evening great perfect very much a lot et toi and gracias danke hola hallo";
const REQUESTS: &str = "quel quelle quels quelles combien quand qui pourquoi comment donne donnez montre montrez affiche \
    liste compare trace classe calcule dis voudrais veux aimerais pareil idem what which who when where why how give \
    show list plot rank compute tell want same";
const CONTINUATIONS: &str =
    "et puis pareil idem meme maintenant plutot seulement uniquement sans sauf and same now only";
const BACK_REFERENCES: &str = "meme cette ces celle celui celles ceux ca cela bas dedans precedente precedent suivante \
    suivant that those same them then previous next";
const FIRST_PERSON: &str = "je j mon ma mes notre nos nous appelle retiens i my our we me remember";

pub fn asks_something(message: &str) -> bool {
    let words = folded_words(message);
    let is_courtesy = words.iter().all(|word| is_among(word, COURTESY));
    let opens_a_request = words.iter().take(3).any(|word| is_among(word, REQUESTS))
        || words.first().is_some_and(|word| is_among(word, "et and"));
    !is_courtesy && (message.contains(['?', '？', '¿']) || opens_a_request)
}

/// « La moins ventée » or « même chose à Caen »: after an answer from the data, a request needs no question mark.
pub fn goes_on(message: &str, is_about_data: &dyn Fn(&str) -> bool) -> bool {
    let words = folded_words(message);
    let is_thanks = words
        .iter()
        .any(|word| is_among(word, "merci thanks thank bonjour hello"));
    !is_thanks
        && !is_personal(message)
        && words
            .iter()
            .any(|word| is_about_data(word) || is_among(word, CONTINUATIONS))
}

/// Whether a message leans on the one before it.
pub fn is_elliptical(message: &str) -> bool {
    let words = folded_words(message);
    let continues = words
        .first()
        .is_some_and(|word| is_among(word, CONTINUATIONS))
        || words.get(1).is_some_and(|word| word == "about");
    let is_unreadable = crate::language::detection::language_of(message).is_none();
    continues
        || words.iter().any(|word| is_among(word, BACK_REFERENCES))
        || words.len() <= if is_unreadable { 6 } else { 4 }
}

pub fn is_personal(message: &str) -> bool {
    let words = folded_words(message);
    words
        .iter()
        .enumerate()
        .any(|(index, word)| is_among(word, FIRST_PERSON) && (word != "me" || index > 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_told_from_courtesies() {
        for request in [
            "Et la plus ventée ?",
            "et à Caen",
            "Montre le détail",
            "Merci ! Et en mars ?",
            "What about Metz",
            "売上は？",
        ] {
            assert!(asks_something(request), "{request}");
        }
        for courtesy in [
            "Merci bien !",
            "Salut, comment ça va ?",
            "Hi, how are you?",
            "OK",
            "Mon prénom est Inès.",
            "👍",
        ] {
            assert!(!asks_something(courtesy), "{courtesy}");
        }
    }
}
