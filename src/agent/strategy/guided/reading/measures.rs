//! The figures that a question asks for: a column that it names, turnover, or the time between two dates.

use super::Text;
use super::things::named_parts;
use crate::agent::view::{Field, View, name_words};
use crate::domain::text::Word;
use crate::language::lexicon::WordList;
use crate::language::stemming::singular;

/// Expressions on the view.
pub fn read(text: &Text) -> Vec<String> {
    let mut measures = Vec::new();
    if text.has(WordList::Turnover) || names_ca(text) {
        measures.extend(turnover(text.view));
    }
    measures
}

/// « CA » is also how « ça » is typed.
fn names_ca(text: &Text) -> bool {
    let is_noun = |word: &Word| {
        let before = text.before(word.range.start, 1);
        let follows_article = [WordList::Of, WordList::DefiniteArticle, WordList::Ours]
            .iter()
            .any(|list| list.contains_any(&before));
        word.folded == "ca" && (follows_article || &text.message[word.range.clone()] == "CA")
    };
    text.words.iter().any(is_noun)
}

/// `None` if several columns could hold it.
fn turnover(view: &View) -> Option<String> {
    let named = |list: WordList| -> Vec<Field> {
        let has_word = |field: &Field| list.contains_any(name_words(&view.column(*field).name));
        view.fields()
            .filter(|&field| view.is_measure(field))
            .filter(has_word)
            .collect()
    };
    if let [amount] = named(WordList::AmountColumn)[..] {
        return Some(view.field_sql(amount));
    }
    let ([quantity], prices) = (
        &named(WordList::QuantityColumn)[..],
        named(WordList::PriceColumn),
    ) else {
        return None;
    };
    // The price on the line is the one that was paid.
    let price = prices
        .iter()
        .find(|price| price.part == quantity.part)
        .or(prices.first())?;
    let product = format!("{} * {}", view.field_sql(*quantity), view.field_sql(*price));
    named(WordList::AmountColumn).is_empty().then_some(product)
}

/// Each way to subtract a date from a later column of the same table, if the question is about a length of time.
pub fn durations(text: &Text) -> Vec<String> {
    let view = text.view;
    let dates: Vec<_> = view
        .fields()
        .filter(|&field| view.column(field).is_date())
        .collect();
    let pairs = dates
        .array_windows()
        .filter(|[start, end]| start.part == end.part && text.has(WordList::Duration));
    pairs
        .map(|&[start, end]| format!("{} - {}", view.field_sql(end), view.field_sql(start)))
        .collect()
}

/// The measures that a question is likely to be about.
pub fn named(text: &Text, subject: Option<usize>) -> Vec<String> {
    let view = text.view;
    let holds_days = |field| {
        view.is_measure(field)
            && WordList::DayUnit.contains_any(name_words(&view.column(field).name))
    };
    let durations = durations(text);
    if text.has(WordList::DayUnit)
        && text.has(WordList::AsksAverage)
        && !durations.is_empty()
        && !view.fields().any(holds_days)
    {
        return durations;
    }
    named_column(text, subject).into_iter().collect()
}

/// The one measure whose name has the most words of the question. Where it is counted, it is to be added up.
fn named_column(text: &Text, subject: Option<usize>) -> Option<String> {
    let view = text.view;
    let tables: Vec<_> = named_parts(text)
        .into_iter()
        .map(|(position, _)| position)
        .collect();
    let positions = |field: Field| -> Vec<usize> {
        let name: Vec<_> = name_words(&view.column(field).name)
            .iter()
            .map(|word| singular(word))
            .collect();
        let is_in_name = |&position: &usize| {
            let word = &text.words[position];
            let is_common = WordList::StopWord.contains(&word.folded)
                || WordList::QuestionWord.contains(&word.folded);
            (!is_common || WordList::DayUnit.contains(&word.folded))
                && !tables.contains(&position)
                && name.contains(&singular(&word.folded))
        };
        (0..text.words.len()).filter(is_in_name).collect()
    };
    let measures = view.fields().filter(|&field| view.is_measure(field));
    let mut found: Vec<_> = measures.map(|field| (field, positions(field))).collect();
    let most = found
        .iter()
        .map(|(_, positions)| positions.len())
        .max()
        .filter(|&most| most > 0)?;
    found.retain(|(_, positions)| positions.len() == most);
    if found.len() > 1 {
        found.retain(|(field, _)| Some(field.part) == subject);
    }
    let [(field, positions)] = &found[..] else {
        return None;
    };
    let name = view.field_sql(*field);
    let before = &text.words[..positions[0]];
    let is_total = before
        .iter()
        .rev()
        .take(2)
        .any(|word| WordList::AsksQuantity.contains(&word.folded));
    Some(
        if is_total && !text.has(WordList::AsksAverage) && view.adds_up(*field) {
            format!("sum({name})")
        } else {
            name
        },
    )
}
