//! Fragments of SQL that a question seems to call for. They are sent with the question, and the
//! model is free to ignore them.

mod conditions;
mod wording;

use self::wording::Wording;
use super::knowledge::{Knowledge, Linked};
use super::linking::Term;
use crate::domain::Column;

/// The hints for any model: how the values in the message are stored, and what its terms mean.
pub fn general(knowledge: &Knowledge, message: &Linked) -> Vec<String> {
    let mut hints = conditions::on_stored_values(knowledge, message);
    for term in knowledge.vocabulary.terms(message.text) {
        hints.push(format!("{}: {}", term.name, term.meaning));
    }
    hints
}

/// The hints for a small model, which copies well and reasons badly. They also give the columns,
/// the aggregate and the periods.
pub fn detailed(knowledge: &Knowledge, message: &Linked) -> Vec<String> {
    let terms = knowledge.vocabulary.terms(message.text);
    let mut hints = column_hints(knowledge, message, &terms);
    // The name of a term is left out, because a small model would take it for a column.
    hints.extend(terms.iter().map(|term| term.meaning.clone()));
    hints.extend(conditions::on_stored_values(knowledge, message));
    hints.extend(conditions::on_typed_names(knowledge, message));
    hints.extend(conditions::on_periods(knowledge, message));
    hints
}

/// What to do with each column that the message names: the labels first, then the measures.
fn column_hints(knowledge: &Knowledge, message: &Linked, terms: &[&Term]) -> Vec<String> {
    let rest = message.rest();
    let wording = Wording::new(&rest, &message.periods);
    let preferred_stem = wording.superlative().map(|extreme| extreme.name());
    let mut columns = knowledge.vocabulary.columns(&rest, terms, preferred_stem);
    columns.retain(|column| !column.is_date() && !has_value_of(message, column));
    let (measures, labels): (Vec<_>, Vec<_>) =
        columns.into_iter().partition(|column| column.is_numeric());

    let sql_name = |column: &Column| knowledge.dialect.identifier(&column.name).into_owned();
    let mut hints = Vec::new();
    for label in &labels {
        let label = sql_name(label);
        if wording.asks_for_count() {
            hints.push(format!("count(DISTINCT {label})"));
        } else {
            hints.push(label);
        }
    }

    let [measure] = measures[..] else {
        // With several measures, nothing tells which one the other words are about.
        hints.extend(measures.into_iter().map(sql_name));
        return hints;
    };
    let measure = sql_name(measure);
    if let Some(comparison) = conditions::threshold(&rest) {
        hints.push(format!("{measure} {comparison}"));
    } else if wording.asks_when() {
        hints.extend(conditions::only_date_column(knowledge).map(sql_name));
        let direction = wording.sort_direction();
        hints.push(format!("ORDER BY {measure} {direction} LIMIT 1"));
    } else if let Some(function) = wording.aggregate(&labels) {
        hints.push(format!("{function}({measure})"));
    } else {
        hints.push(measure);
    }
    hints
}

/// Whether the message names a value of the column, which makes that column a filter.
fn has_value_of(message: &Linked, column: &Column) -> bool {
    let mut values = message.values.iter();
    values.any(|value| value.stored.column == column.name)
}
