//! The conditions on text that a question names: stored values, said in whole or in part.

use std::ops::Range;

use super::sql::membership;
use super::things::{is_counted, named_parts};
use super::{Condition, Text, demonyms};
use crate::agent::view::{Field, View};
use crate::domain::text::{Word, folded_words, split_camel_case};
use crate::language::detection::is_foreign;
use crate::language::lexicon::WordList;
use crate::language::spelling::key;
use crate::language::stemming::{stems, without_inflection};
use crate::source::values::StoredValue;

/// How many words before a value can exclude it, as in « pas dans le ».
const NEGATION_LOOKBACK: usize = 4;
/// A word that starts more values than this names none of them.
const MAX_VALUES_OF_A_WORD: usize = 4;
/// A shorter word starts values by accident.
const MIN_PARTIAL_BYTES: usize = 4;
/// In a column with more values, some name has almost any word.
const MAX_CATALOGUE_VALUES: usize = 200;
/// Looking for part of a value reads the whole index, so it stops after the length of a real question.
const WORDS_CHECKED_FOR_PARTS: usize = 40;

/// A place in the message, and the stored values that it may name.
struct Named {
    range: Range<usize>,
    values: Vec<(Field, String)>,
    is_certain: bool,
}

pub fn read(text: &mut Text) -> Vec<Condition> {
    if text.knowledge.disclosure.hides_values() {
        return Vec::new();
    }
    let mut named = in_whole(text);
    named.extend(by_adjective(text));
    named.extend(in_part(text));
    named.sort_by_key(|named| named.range.start);
    merged(text, named)
}

/// The condition for a number that a column of text holds.
pub fn code(text: &Text, typed: &str) -> Option<Condition> {
    if text.knowledge.disclosure.hides_values() {
        return None;
    }
    let values = with_fields(text.view, text.knowledge.values.with_key(&key(typed)));
    let is_code = typed.len() >= MIN_PARTIAL_BYTES && !values.is_empty();
    is_code.then(|| condition(text.view, &[values], false, true))
}

/// Only the model can tell that « femmes » are `F`, or that "unpaid" is `paid = false`. It is offered no other value,
/// because it then adds filters of its own. In a language that we cannot read, it is offered every listed one.
pub fn guesses(text: &Text, named: &[Condition]) -> Vec<String> {
    let (view, knowledge) = (text.view, text.knowledge);
    let is_foreign = is_foreign(text.message);
    let has_unknown_word = text.unknown_words() > 0;
    let said = stems(text.message);
    let mut guesses = Vec::new();
    for field in view.fields().filter(|&field| {
        !named
            .iter()
            .any(|condition| condition.is_certain && condition.is_about(field))
    }) {
        let column = view.column(field);
        let mut values =
            knowledge
                .disclosure
                .few_values(&knowledge.values, view.table(field.part), column);
        if column.sql_type == "BOOLEAN" {
            values = vec!["true", "false"];
        }
        let is_said = !said.is_disjoint(&stems(&split_camel_case(&column.name)));
        let are_codes = values
            .iter()
            .all(|value| value.len() == 1 && !value.contains(char::is_numeric));
        let is_flag = values
            .iter()
            .all(|value| WordList::YesOrNo.contains(&value.to_lowercase()));
        if is_foreign
            || (is_said && is_flag)
            || (are_codes && has_unknown_word && !view.is_identifier(field))
        {
            guesses.extend(
                values
                    .into_iter()
                    .map(|value| membership(view, field, &[value.into()], false)),
            );
        }
    }
    guesses
}

fn with_fields(view: &View, stored: Vec<StoredValue>) -> Vec<(Field, String)> {
    let mut values = Vec::new();
    for StoredValue {
        table,
        column,
        value,
    } in stored
    {
        values.extend(
            view.fields_named(&table, &column)
                .into_iter()
                .map(|field| (field, value.clone())),
        );
    }
    values
}

fn in_whole(text: &mut Text) -> Vec<Named> {
    let knowledge = text.knowledge;
    let mut found = Vec::new();
    for mention in knowledge
        .values
        .mentions(text.message, &|word| knowledge.vocabulary.knows(word))
    {
        let typed = &text.message[mention.range.clone()];
        // « Est » is a region only with its capital.
        let is_grammar = WordList::StopWord.contains_all(folded_words(typed))
            && !is_capitalised_inside(text, &mention.range);
        if is_grammar || !text.is_free(&mention.range) {
            continue;
        }
        let mut stored = knowledge.values.with_key(&key(&mention.stored.value));
        stored.sort_by_key(|other| *other != mention.stored);
        let mut values = with_fields(text.view, stored);
        // A value that is only near may be another one, so the person is asked if the typed one finds nothing.
        if mention.is_misspelled && !is_same_word(typed, &mention.stored.value) {
            // « Chaque » is not a misspelt `Chèque`.
            let is_spelled_right = folded_words(typed).iter().all(|word| is_common(word));
            let is_by_chance = !is_in_catalogue(text, &mention.stored)
                && !stands_like_a_name(text, &mention.range);
            if is_spelled_right || is_by_chance || text.may_be_part_of_a_value(&mention.range) {
                continue;
            }
            values
                .iter_mut()
                .for_each(|(_, value)| typed.clone_into(value));
        }
        text.taken.push(mention.range.clone());
        found.push(Named {
            is_certain: !is_about_columns(text, &mention.range),
            range: mention.range,
            values,
        });
    }
    found
}

fn is_in_catalogue(text: &Text, stored: &StoredValue) -> bool {
    let values = text.knowledge.values.all_of(&stored.table, &stored.column);
    values.is_some_and(|mut values| values.nth(MAX_CATALOGUE_VALUES).is_none())
}

/// Among thousands of titles, one is near almost any word. So a lone word needs a capital, or to be brought in as a name.
fn stands_like_a_name(text: &Text, range: &Range<usize>) -> bool {
    let position = text
        .words
        .partition_point(|word| word.range.start < range.start);
    let before = &text.words[..position];
    let follows_preposition = before
        .last()
        .is_some_and(|word| WordList::BeforeCapitalisedName.contains(&word.folded));
    folded_words(&text.message[range.clone()]).len() > 1
        || is_capitalised_inside(text, range)
        || (follows_preposition && !is_counted(before))
        || part_named_before(text, position).is_some()
}

fn is_common(word: &str) -> bool {
    let lists = [
        WordList::StopWord,
        WordList::CommonWord,
        WordList::Request,
        WordList::QuestionWord,
    ];
    lists.iter().any(|list| list.contains(word))
}

/// Folding makes the English article of « thé ».
fn is_accented_article(word: &Word) -> bool {
    WordList::DefiniteArticle.contains(&word.folded) && word.range.len() > word.folded.len()
}

fn is_same_word(typed: &str, stored: &str) -> bool {
    let singulars = |text| {
        folded_words(text)
            .iter()
            .map(|word| without_inflection(word).to_owned())
            .collect::<Vec<_>>()
    };
    singulars(typed) == singulars(stored)
}

fn is_capitalised_inside(text: &Text, range: &Range<usize>) -> bool {
    range.start > 0 && text.message[range.clone()].starts_with(char::is_uppercase)
}

/// « Formation » may be a kind of absence, and the name of a table too.
fn is_about_columns(text: &Text, range: &Range<usize>) -> bool {
    let words = folded_words(&text.message[range.clone()]);
    words
        .iter()
        .all(|word| text.knowledge.vocabulary.has_word(word))
        && !is_capitalised_inside(text, range)
}

impl Text<'_> {
    fn may_be_part_of_a_value(&self, range: &Range<usize>) -> bool {
        let first = self
            .words
            .iter()
            .position(|word| word.range.start == range.start);
        first.is_some_and(|first| starting_at(self, first).is_some())
    }
}

/// Places that are named by their adjective. That of « clients nantais » is the customers', and not the shops'.
fn by_adjective(text: &mut Text) -> Vec<Named> {
    let mut found = Vec::new();
    for (position, word) in text.words.iter().enumerate().take(WORDS_CHECKED_FOR_PARTS) {
        let mut values = with_fields(text.view, demonyms::places(text, word));
        if values.is_empty() || !text.is_free(&word.range) {
            continue;
        }
        let part = part_named_before(text, position);
        if values.iter().any(|(field, _)| Some(field.part) == part) {
            values.retain(|(field, _)| Some(field.part) == part);
        }
        found.push(Named {
            range: word.range.clone(),
            values,
            is_certain: true,
        });
    }
    text.taken
        .extend(found.iter().map(|named| named.range.clone()));
    found
}

/// The part that the word before a position names.
fn part_named_before(text: &Text, position: usize) -> Option<usize> {
    let mut named = named_parts(text).into_iter();
    named.find_map(|(noun, part)| (noun + 1 == position).then_some(part))
}

/// Values that are named in another number or gender, by some of their words, or by the start of one.
fn in_part(text: &mut Text) -> Vec<Named> {
    let mut found = Vec::new();
    for first in 0..text.words.len().min(WORDS_CHECKED_FOR_PARTS) {
        if let Some(named) = starting_at(text, first) {
            text.taken.push(named.range.clone());
            found.push(named);
        }
    }
    found
}

/// How well some words of the message name a value. Each field only breaks a tie in those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    words: usize,
    is_whole: bool,
    has_whole_words: bool,
    is_start: bool,
}

fn starting_at(text: &Text, first: usize) -> Option<Named> {
    let word = &text.words[first];
    let is_common = is_common(&word.folded) && !is_accented_article(word);
    if word.folded.len() < 3 || !text.is_free(&word.range) || is_common {
        return None;
    }
    let typed: Vec<_> = text.words[first..]
        .iter()
        .take_while(|word| text.is_free(&word.range))
        .collect();
    let root = without_inflection(&word.folded);
    let candidates = text
        .knowledge
        .values
        .containing(&root[..root.floor_char_boundary(MIN_PARTIAL_BYTES)]);
    let mut fits: Vec<_> = candidates
        .filter_map(|stored| Some((fit(&typed, &stored.value)?, stored)))
        .collect();
    let best = fits.iter().map(|(fit, _)| *fit).max()?;
    fits.retain(|(fit, _)| *fit == best);

    let range = word.range.start..typed[best.words - 1].range.end;
    // « Le projet atlas » is a name with no capital.
    let follows_its_table = part_named_before(text, first).is_some_and(|part| {
        let is_own_name = |stored: &StoredValue| {
            let fields = text.view.fields_named(&stored.table, &stored.column);
            is_in_catalogue(text, stored)
                && text
                    .view
                    .labels(part)
                    .iter()
                    .any(|label| fields.contains(label))
        };
        let is_singular = !text.words[first - 1].folded.ends_with('s');
        is_singular && best.has_whole_words && fits.iter().all(|(_, stored)| is_own_name(stored))
    });
    let is_name = is_capitalised_inside(text, &range) || follows_its_table;
    // The « payés » of « les mieux payés » is not that of `Congés payés`.
    let is_only_an_end = best.words == 1 && !best.is_start;
    let has_names_of_columns = typed[..best.words]
        .iter()
        .all(|word| text.knowledge.vocabulary.has_word(&word.folded));
    let is_vague = !best.is_whole
        && (has_names_of_columns
            || (is_only_an_end && !is_name && !follows_preposition(text, first)));
    if is_vague || fits.len() > MAX_VALUES_OF_A_WORD {
        return None;
    }
    // One common word is in some long title by chance, unless the column has few values.
    let is_category = |stored: &StoredValue| {
        text.knowledge
            .values
            .few_of(&stored.table, &stored.column)
            .is_some()
    };
    // A short catalogue has « batterie » at the start of `Batterie 500 Wh` by no such chance.
    let starts_an_entry = |stored: &StoredValue| {
        best.is_start
            && best.has_whole_words
            && follows_preposition(text, first)
            && is_in_catalogue(text, stored)
    };
    fits.retain(|(_, stored)| {
        is_name || best.words > 1 || is_category(stored) || starts_an_entry(stored)
    });
    let stored: Vec<_> = fits.into_iter().map(|(_, stored)| stored).collect();
    // Nothing else is left for « Et aux restos ? » to mean.
    let is_filler = |other: &Word| {
        other.range == word.range || WordList::FollowUpFiller.contains(&other.folded)
    };
    let is_alone = text.words.iter().all(is_filler);
    Some(Named {
        is_certain: (best.is_whole || is_name || is_alone || best.words > 1)
            && !is_about_columns(text, &range),
        values: Some(with_fields(text.view, stored)).filter(|values| !values.is_empty())?,
        range,
    })
}

fn follows_preposition(text: &Text, position: usize) -> bool {
    text.words[..position]
        .last()
        .is_some_and(|word| WordList::StopWord.contains(&word.folded))
}

fn fit(typed: &[&Word], value: &str) -> Option<Fit> {
    let stored = folded_words(value);
    let is_same = |(typed, stored): &(&&Word, &String)| {
        without_inflection(&typed.folded) == without_inflection(stored)
    };
    let from = |start: usize| {
        let mut words = typed
            .iter()
            .zip(&stored[start..])
            .take_while(is_same)
            .count();
        let is_stop_word =
            |word: &Word| WordList::StopWord.contains(&word.folded) && !is_accented_article(word);
        while words > 0 && is_stop_word(typed[words - 1]) {
            words -= 1;
        }
        let abbreviates = is_short_for(&typed[0].folded, &stored[start]);
        (words > 0 || (abbreviates && start == 0)).then_some(Fit {
            words: words.max(1),
            is_whole: words == stored.len(),
            has_whole_words: words > 0,
            is_start: start == 0,
        })
    };
    (0..stored.len()).filter_map(from).max()
}

/// As « compta » is for « comptabilité ». The last letter may differ, as in « restos » and « alternants ».
fn is_short_for(typed: &str, stored: &str) -> bool {
    let mut start = typed.strip_suffix('s').unwrap_or(typed);
    if start.len() > MIN_PARTIAL_BYTES && (start.ends_with('o') || start.ends_with("ant")) {
        start = &start[..start.len() - 1];
    }
    start.len() >= MIN_PARTIAL_BYTES && stored.starts_with(start)
}

/// Values of one column make one condition, as in « à Brest et à Nice ».
fn merged(text: &Text, named: Vec<Named>) -> Vec<Condition> {
    let mut groups: Vec<Vec<Named>> = Vec::new();
    for named in named {
        let has_same_column = |group: &&mut Vec<Named>| {
            let shares = |field| {
                group
                    .iter()
                    .all(|other| other.values.iter().any(|value| value.0 == field))
            };
            named.values.iter().any(|value| shares(value.0))
        };
        match groups.iter_mut().find(has_same_column) {
            Some(group) => group.push(named),
            None => groups.push(vec![named]),
        }
    }
    let mut conditions = Vec::new();
    for mut group in groups {
        if group.iter().any(|named| named.is_certain) {
            group.retain(|named| named.is_certain);
        }
        let is_excluded = is_excluded(text, &group[0].range);
        let is_certain = group[0].is_certain;
        let values: Vec<_> = group.into_iter().map(|named| named.values).collect();
        // Two values that each have their own columns, such as the two ends of a flight, are two conditions.
        let is_trip = values.len() == 2
            && values[0].len() > 1
            && values[0].iter().all(|value| text.view.is_an_end(value.0));
        if is_trip && !text.has(WordList::Or) {
            conditions.extend(
                values
                    .into_iter()
                    .map(|one| condition(text.view, &[one], is_excluded, is_certain)),
            );
        } else {
            conditions.push(condition(text.view, &values, is_excluded, is_certain));
        }
    }
    conditions.retain(|condition| !condition.choices.is_empty());
    conditions
}

pub fn is_excluded(text: &Text, range: &Range<usize>) -> bool {
    let before = text.before(range.start, NEGATION_LOOKBACK);
    WordList::Excluding.contains_any(before)
}

/// `named` has, for each place in the message, the values that it may mean.
pub fn condition(
    view: &View,
    named: &[Vec<(Field, String)>],
    is_excluded: bool,
    is_certain: bool,
) -> Condition {
    let mut choices = Vec::new();
    let mut fields = Vec::new();
    for (field, first) in &named[0] {
        let in_field = |values: &Vec<(Field, String)>| {
            Some(values.iter().find(|value| value.0 == *field)?.1.clone())
        };
        let Some(others) = named[1..].iter().map(in_field).collect::<Option<Vec<_>>>() else {
            continue;
        };
        let mut values = vec![first.clone()];
        values.extend(others);
        values.dedup();
        if is_excluded {
            choices.push(membership(view, *field, &values, true));
        }
        choices.push(membership(view, *field, &values, false));
        fields.push(*field);
    }
    Condition {
        hint: choices.first().cloned(),
        // A hint would choose the column, which the model does better.
        is_evident: is_certain && fields.len() > 1,
        is_certain,
        choices,
        fields,
    }
}
