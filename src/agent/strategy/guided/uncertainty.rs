//! Tells when a small model's query deserves a caution. Most of its wrong queries are ones that it nearly did not
//! write, or that the grammar kept it from writing otherwise.

use causette_inference_protocol::Fork;

use crate::agent::context::turn::Brief;
use crate::agent::view::{Field, View};
use crate::domain::{Doubt, Turn, Uncertainty};
use crate::language::lexicon::WordList;

/// An alternative that the grammar allows is a real hesitation from this share of the probability. One that it refuses
/// counts from the second. Lower values catch few more wrong queries, and put a caution on many more right ones.
const MIN_SHARE: f32 = 0.15;
const MIN_REFUSED_SHARE: f32 = 0.8;
/// The words that start another way to write the same query.
const HARMLESS_WORDS: &[&str] = &[
    "as", "asc", "distinct", "from", "join", "select", "percent", "100", "sql", "order", "group",
    "having",
];
/// An alternative may skip a table's name or a function's, and so match one of this many next words.
const LOOKAHEAD_WORDS: usize = 3;
const CLAUSES: [(&str, Uncertainty); 4] = [
    ("WHERE", Uncertainty::Filters),
    ("GROUP", Uncertainty::Groups),
    ("HAVING", Uncertainty::Filters),
    ("ORDER", Uncertainty::Order),
];

pub fn of(view: &View, brief: &Brief, written: &str, forks: &[Fork]) -> Option<Uncertainty> {
    if written.contains("WITH ")
        || written.matches("SELECT").count() > 1 + written.matches("EXISTS").count()
    {
        return Some(Uncertainty::Whole);
    }
    // The best of each group takes a window, which the view does not have.
    if brief.wishes.ranks_totals && !brief.wishes.one_winner {
        return Some(Uncertainty::Order);
    }
    let mut products = view.products(written).into_iter();
    if products.any(|factors| is_made_up(view, brief, factors)) {
        return Some(Uncertainty::Measure);
    }
    let is_close = |fork: &&Fork| {
        fork.share
            >= if fork.was_refused() {
                MIN_REFUSED_SHARE
            } else {
                MIN_SHARE
            }
    };
    let mut doubtful = forks
        .iter()
        .filter(is_close)
        .filter(|fork| changes_meaning(view, written, fork));
    doubtful.next().map(|fork| clause_at(written, fork))
}

/// The doubt that a turn was answered with.
pub fn of_turn(turn: &Turn) -> Option<Uncertainty> {
    let mut cautions = turn.answer.cautions.iter();
    cautions.find_map(|caution| match caution.doubt {
        Doubt::UncertainQuery { about } => Some(about),
        _ => None,
    })
}

/// Whether a product is neither a quantity by a price, nor one that the hints gave.
fn is_made_up(view: &View, brief: &Brief, factors: [Field; 2]) -> bool {
    let has = |list| {
        let named = view.measures_named(list);
        factors.iter().any(|factor| named.contains(factor))
    };
    let is_amount = has(WordList::QuantityColumn) && has(WordList::PriceColumn);
    let formula = factors.map(|factor| view.field_sql(factor)).join(" * ");
    !is_amount && !brief.question.contains(&formula)
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter| !is_in_word(letter));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Spacing, case, an alias and a table in front of a column change nothing.
fn changes_meaning(view: &View, written: &str, fork: &Fork) -> bool {
    let Some(start) = words(&fork.alternative).next() else {
        return false;
    };
    // The software works out the numbers, and what follows the query's line is not part of it.
    let is_number = start.chars().all(char::is_numeric);
    if fork.was_refused() && (is_number || fork.offset > written.trim_end().len()) {
        return false;
    }
    let (before, after) = written
        .split_at_checked(fork.offset)
        .unwrap_or((written, ""));
    if is_same_word(before, &fork.alternative, after) {
        return false;
    }
    let mut next = words(after).take(LOOKAHEAD_WORDS);
    let is_same =
        next.any(|word| word.starts_with(&start) || (word.len() > 2 && start.starts_with(&word)));
    let is_keyword = fork.alternative.trim().starts_with(char::is_uppercase) || start.len() > 1;
    let is_harmless = is_keyword && HARMLESS_WORDS.iter().any(|word| word.starts_with(&start));
    let is_table = view
        .parts
        .iter()
        .any(|part| part.name.to_lowercase().starts_with(&start));
    let is_table_already_read = is_table && !before.to_lowercase().contains("count");
    !is_same && !is_harmless && !is_table_already_read
}

/// A fork can be inside a word: the `p` of `pieces.prix` also starts `prix`.
fn is_same_word(before: &str, alternative: &str, after: &str) -> bool {
    let first_letters = &before[before.trim_end_matches(char::is_alphanumeric).len()..];
    let other_word = format!("{first_letters}{alternative}").to_lowercase();
    let column = after.trim_start_matches(is_in_word).strip_prefix('.');
    !first_letters.is_empty()
        && column.is_some_and(|column| column.to_lowercase().starts_with(&other_word))
}

/// The clause that a fork is in, or that one of its branches begins.
fn clause_at(written: &str, fork: &Fork) -> Uncertainty {
    let started = CLAUSES.iter().filter_map(|&(keyword, about)| {
        // The token of a keyword starts with the space before it.
        let start = written
            .find(keyword)
            .filter(|&start| start <= fork.offset + 1);
        let start = start.or((fork.alternative.trim() == keyword).then_some(fork.offset))?;
        Some((start, about))
    });
    started
        .max_by_key(|(start, _)| *start)
        .map_or(Uncertainty::Measure, |(_, about)| about)
}
