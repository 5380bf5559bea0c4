//! What the wording of a question says of the form of its query, whatever its conditions.

use super::Reading;
use super::text::Text;
use crate::agent::view::{Ranking, Wishes, name_words};
use crate::domain::DatePart;
use crate::domain::text::Word;
use crate::language::detection::is_foreign;
use crate::language::lexicon::WordList;

/// The forms that the wording leaves room for.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub ranks: bool,
    pub sorts: bool,
    pub takes_share: bool,
    /// Nothing but a share would answer it.
    pub needs_share: bool,
    /// Nothing but the change between two periods would.
    pub needs_change: bool,
    pub may_mean_zero: bool,
    pub is_intricate: bool,
    /// It is neither in French nor in English, so its words tell nothing.
    pub is_foreign: bool,
    pub averages: bool,
    pub compares: bool,
    /// As « vendus sous leur prix d'achat » does.
    pub may_compare_measures: bool,
    /// As « payées après l'échéance » does.
    pub may_compare_dates: bool,
    pub negates: bool,
    pub has_alternatives: bool,
}

pub fn shape(text: &Text) -> Shape {
    // In another language, no form is ruled out.
    let may_have = |list| is_foreign(text.message) || text.has(list);
    let is_superlative = text.has_superlative();
    let has_sign_alone = text
        .message
        .split('%')
        .rev()
        .skip(1)
        .any(|before| !before.trim_end().ends_with(char::is_numeric));
    let asks_percentage = text.has(WordList::AsksPercentage) || has_sign_alone;
    let is_share_in_a_name = |word: &Word| {
        let in_name = |field| {
            let words = name_words(&text.view.column(field).name);
            words.contains(&word.folded)
                && (WordList::RatioColumn.contains_any(&words)
                    || words.iter().any(|word| word == "pct"))
        };
        text.view.fields().any(in_name)
    };
    Shape {
        ranks: is_foreign(text.message) || is_superlative,
        takes_share: may_have(WordList::AsksShare) || text.message.contains('%'),
        needs_share: asks_percentage && !text.words.iter().any(is_share_in_a_name),
        sorts: may_have(WordList::Sorting),
        needs_change: false,
        may_mean_zero: may_have(WordList::Zero) || text.has(WordList::NoneAtAll),
        is_intricate: may_have(WordList::Intricate)
            || (is_superlative && text.has(WordList::AsksGroups)),
        is_foreign: is_foreign(text.message),
        averages: may_have(WordList::AsksAverage),
        compares: may_have(WordList::Above) || text.has(WordList::Below),
        may_compare_measures: (text.has(WordList::Above) || text.has(WordList::Below))
            && !is_superlative
            && !text.has(WordList::AsksAverage),
        may_compare_dates: text.has(WordList::After)
            || text.has(WordList::Before)
            || text.has(WordList::Late),
        negates: may_have(WordList::Negation) || text.has(WordList::Without),
        has_alternatives: text.has(WordList::Or),
    }
}

/// All but the wishes that depend on the tables that are named.
pub fn wishes(text: &Text, whole: &Text, reading: &Reading) -> Wishes {
    let shape = reading.shape;
    let asking = if reading.only_filters { whole } else { text };
    let grains = [
        (WordList::EachMonth, DatePart::Month),
        (WordList::EachQuarter, DatePart::Quarter),
        (WordList::EachYear, DatePart::Year),
    ];
    let grain_in = |text: &Text| {
        grains
            .into_iter()
            .find_map(|(list, grain)| text.has(list).then_some(grain))
    };
    let grain = grain_in(text).or(grain_in(whole));
    let summaries = [
        (WordList::AsksAverage, "avg"),
        (WordList::AsksTotal, "sum"),
        (WordList::AsksOne, "sum"),
    ];
    let summary = summaries.into_iter().find(|&(list, _)| asking.has(list));
    Wishes {
        one_winner: shape.ranks && !whole.has(WordList::AsksGroups),
        ranks_totals: ranks_totals(asking),
        lowest_first: asks_for_lowest(asking),
        names_winner: asking.has(WordList::AsksWhichOfThem) && asking.has_superlative(),
        counts_no_days: whole.has(WordList::AsksCount)
            && !whole.has(WordList::DayUnit)
            && !whole.has(WordList::DayOrDate)
            && !whole.has(WordList::Distinct),
        one_event: whole.has(WordList::OneEvent),
        has_none: whole.has(WordList::NoneAtAll),
        whole_rows: !text.has(WordList::AsksName),
        summary: summary
            .map(|(_, function)| function)
            .filter(|_| !whole.has(WordList::BeforeBreakdown) && !whole.has(WordList::Every)),
        grain,
        needs_grain: grain_in(asking).is_some() && asking.has(WordList::BeforeBreakdown),
        ranked_changes: asking.has_superlative().then(|| Ranking {
            length: reading.limit.unwrap_or(1),
            // The largest fall is the lowest change.
            is_descending: asking.has(WordList::Fall) == asking.has(WordList::Less),
        }),
        mean_per_period: grain
            .filter(|_| whole.has(WordList::OnAverage) && whole.has(WordList::AsksTotal)),
        ..Wishes::default()
    }
}

fn has_superlative_before(text: &Text, adverb: WordList, next: WordList) -> bool {
    text.words.array_windows().any(|[one, two, three]| {
        WordList::DefiniteArticle.contains(&one.folded)
            && adverb.contains(&two.folded)
            && next.contains(&three.folded)
    })
}

/// As in « le plus bas », « les moins chers » and "the cheapest".
fn asks_for_lowest(text: &Text) -> bool {
    use WordList::{Change, High, Highest, Less, Low, Lowest, More, Of};
    let has = |adverb, next| has_superlative_before(text, adverb, next);
    let has_lowest = has(More, Low) || has(Less, High) || has(Less, Of) || text.has(Lowest);
    let has_highest = has(More, High) || has(More, Of) || text.has(Highest);
    // The smallest fall is the highest change.
    has_lowest && !has_highest && !text.has(Change)
}

/// As in « le plus de », « le plus gros chiffre » and "the most".
fn ranks_totals(text: &Text) -> bool {
    text.has(WordList::MostOrLeast)
        || has_superlative_before(text, WordList::More, WordList::Of)
        || has_superlative_before(text, WordList::Less, WordList::Of)
        || (text.has(WordList::Turnover) && text.has_superlative())
}
