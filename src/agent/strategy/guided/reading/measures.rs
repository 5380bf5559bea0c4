//! The figures that a question asks for: a column that it names, turnover, or the time between two dates.

use super::Text;
use super::things::named_parts;
use crate::agent::view::{Field, View, name_words};
use crate::domain::text::Word;
use crate::language::lexicon::WordList;
use crate::language::stemming::singular;

/// Each pair of dates makes a hint.
const MAX_DATES_OF_A_TABLE: usize = 4;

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

/// The order or the invoice that a basket is: the dated thing that the lines of sales belong to.
pub fn basket(text: &Text) -> Option<usize> {
    if !text.has(WordList::Basket) || !text.has(WordList::AsksAverage) {
        return None;
    }
    let view = text.view;
    let lists = [WordList::QuantityColumn, WordList::AmountColumn];
    let lines = lists
        .iter()
        .find_map(|&list| view.measures_named(list).pop())?
        .part;
    if view.first_date(lines).is_some() {
        return None;
    }
    let mut referred_to = view.fields_of(lines).filter_map(|field| view.target(field));
    referred_to.find(|&part| {
        view.first_date(part)
            .is_some_and(|date| !view.is_start_date(date))
    })
}

/// `None` if several columns could hold it.
fn turnover(view: &View) -> Option<String> {
    let named = |list| view.measures_named(list);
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
    if !text.has(WordList::Duration) {
        return Vec::new();
    }
    let view = text.view;
    let dates: Vec<_> = view
        .fields()
        .filter(|&field| view.column(field).is_date())
        .collect();
    let mut durations = Vec::new();
    for of_table in dates.chunk_by(|one, other| one.part == other.part) {
        let of_table = &of_table[..of_table.len().min(MAX_DATES_OF_A_TABLE)];
        for (position, &start) in of_table.iter().enumerate() {
            for &end in &of_table[position + 1..] {
                durations.push(format!(
                    "{} - {}",
                    view.field_sql(end),
                    view.field_sql(start)
                ));
            }
        }
    }
    durations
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
    named_column(text, subject)
        .or_else(|| units_sold(text))
        .into_iter()
        .collect()
}

/// « Combien de cahiers vendus » adds up quantities, where a count would be one of lines.
fn units_sold(text: &Text) -> Option<String> {
    let [quantity] = text.view.measures_named(WordList::QuantityColumn)[..] else {
        return None;
    };
    let is_asked = text.has(WordList::AsksCount)
        && text.has(WordList::AsksUnits)
        && !text.has(WordList::Euro)
        && !text.has(WordList::Distinct);
    is_asked.then(|| format!("sum({})", text.view.field_sql(quantity)))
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
    // « En moyenne » does not name `note_moyenne`.
    let is_function = |&position: &usize| {
        let lists = [WordList::AsksAverage, WordList::Superlative];
        lists
            .iter()
            .any(|list| list.contains(&text.words[position].folded))
    };
    found.retain(|(field, positions)| {
        name_words(&view.column(*field).name).len() == 1 || !positions.iter().all(is_function)
    });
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
