//! Pieces of conditions that new questions and follow-ups both need.

use crate::agent::view::{Field, View, name_words};
use crate::language::lexicon::WordList;

pub fn membership(view: &View, field: Field, values: &[String], is_excluded: bool) -> String {
    let name = view.field_sql(field);
    let literals: Vec<_> = values
        .iter()
        .map(|value| view.literal(field, value))
        .collect();
    match (&literals[..], is_excluded) {
        ([only], false) => format!("{name} = {only}"),
        ([only], true) => format!("{name} != {only}"),
        (_, false) => format!("{name} IN ({})", literals.join(", ")),
        (_, true) => format!("{name} NOT IN ({})", literals.join(", ")),
    }
}

/// A timestamp is compared by its day, or the last day of a period would be lost.
pub fn day_of(view: &View, field: Field) -> String {
    let name = view.field_sql(field);
    if view.column(field).is_timestamp() {
        return format!("CAST({name} AS DATE)");
    }
    name
}

pub fn holds_years(view: &View, field: Field) -> bool {
    let column = view.column(field);
    column.is_numeric() && WordList::YearColumn.contains_any(name_words(&column.name))
}
