//! The figures that a question calls by a name that no column has: turnover, and the time between two dates.

use super::Text;
use crate::agent::view::{Field, View, name_words};
use crate::language::lexicon::WordList;

/// Expressions on the view.
pub fn read(text: &Text) -> Vec<String> {
    let mut measures = Vec::new();
    if text.has(WordList::Turnover) {
        measures.extend(turnover(text.view));
    }
    measures
}

/// `None` if several columns could hold it.
fn turnover(view: &View) -> Option<String> {
    let named = |list: WordList| -> Vec<Field> {
        let has_word = |field: &Field| list.contains_any(name_words(&view.column(*field).name));
        view.fields().filter(|&field| view.is_measure(field)).filter(has_word).collect()
    };
    if let [amount] = named(WordList::AmountColumn)[..] {
        return Some(view.field_sql(amount));
    }
    let ([quantity], prices) = (&named(WordList::QuantityColumn)[..], named(WordList::PriceColumn)) else {
        return None;
    };
    // The price on the line is the one that was paid.
    let price = prices.iter().find(|price| price.part == quantity.part).or(prices.first())?;
    let product = format!("{} * {}", view.field_sql(*quantity), view.field_sql(*price));
    named(WordList::AmountColumn).is_empty().then_some(product)
}

/// Each way to subtract a date from a later column of the same table, if the question is about a length of time.
pub fn durations(text: &Text) -> Vec<String> {
    let view = text.view;
    let dates: Vec<_> = view.fields().filter(|&field| view.column(field).is_date()).collect();
    let pairs = dates.array_windows().filter(|[start, end]| start.part == end.part && text.has(WordList::Duration));
    pairs.map(|&[start, end]| format!("{} - {}", view.field_sql(end), view.field_sql(start))).collect()
}
