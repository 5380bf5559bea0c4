//! What the terms of the notes' glossary give for a query.

use super::{Condition, Reading, Text};
use crate::agent::context::linking::Term;
use crate::domain::text::folded_words;
use crate::language::seasons::Season;
use crate::sql::tree::is_condition;

/// A term is a certain condition only where the message has it word for word, as « jours de gel ».
pub fn read(reading: &mut Reading, text: &Text, whole: &Text, earlier: Option<&str>) {
    for term in terms_in_force(text, whole, earlier) {
        match text.view.flat_expression(&term.meaning) {
            Some(sql) if is_condition(&term.meaning, text.knowledge.dialect) => {
                let mut condition = Condition::only(sql, None, term.is_quoted_in(text.message));
                // « Les jours sans pluie » has the words of « jour de pluie », and means the opposite.
                if reading.shape.negates && !term.is_quoted_in(whole.message) {
                    condition
                        .choices
                        .push(format!("NOT ({})", condition.choices[0]));
                    condition.hint = None;
                }
                reading.conditions.push(condition);
            }
            Some(sql) => reading.measures.push(sql),
            None => reading.meanings.push(term.meaning.clone()),
        }
    }
}

/// The terms of the whole question, without those of the earlier questions that the message takes back.
fn terms_in_force<'a>(text: &Text<'a>, whole: &Text, earlier: Option<&str>) -> Vec<&'a Term> {
    let vocabulary = &text.knowledge.vocabulary;
    let own = vocabulary.terms(text.message);
    let of_earlier = vocabulary.terms(earlier.unwrap_or_default());
    let is_among =
        |terms: &[&Term], term: &Term| terms.iter().any(|other| other.meaning == term.meaning);
    let mut terms = vocabulary.terms(whole.message);
    terms.retain(|term| {
        // « Et la plus froide ? » has an order of its own.
        let is_old_order = term.meaning.starts_with("ORDER BY")
            && text.has_superlative()
            && is_among(&of_earlier, term);
        // An earlier season is among the carried conditions, where a new one replaces it.
        is_among(&own, term) || !(is_old_order || is_season(term))
    });
    terms
}

pub fn is_season(term: &Term) -> bool {
    let words = folded_words(&term.name);
    words
        .array_windows()
        .any(|[previous, word]| Season::named(previous, word).is_some())
}
