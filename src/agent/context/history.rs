//! What the model remembers: questions and answers, never a tool call, a result or SQL.

use super::disclosure::{Disclosure, UNDISCLOSED_ANSWER};
use crate::domain::Turn;
use crate::domain::text::{clip, folded_words};
use crate::language::intent;
use crate::model::Message;
use crate::sql::prose::sql_ranges;

const MAX_ANSWER_BYTES: usize = 1500;
/// How many of the earliest personal exchanges are kept in preference to later ones.
const INTRODUCTIONS: usize = 2;
/// Anything shorter is no query, and could match ordinary words.
const MIN_QUERY_BYTES: usize = 6;

/// What the model reads in the place of an answer that has no words.
const UNANSWERED: &str = "…";
pub const TABLE_SHOWN: &str = "(The table was shown.)";

/// Whether a reply only copies what stands in for an answer in the history.
pub fn is_placeholder(reply: &str) -> bool {
    let words = folded_words(reply);
    // Earlier releases sent the first, and so an answer that they stored may be a copy of it.
    let placeholders = ["(no answer)", TABLE_SHOWN, UNDISCLOSED_ANSWER];
    [UNANSWERED, "..."].contains(&reply.trim())
        || placeholders.iter().any(|text| folded_words(text) == words)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    question: String,
    answer: String,
    /// The person may have said something worth remembering in it, such as their name or a target.
    pub is_personal: bool,
    pub has_query: bool,
}

impl Exchange {
    pub fn messages(&self) -> [Message; 2] {
        [
            Message::User(self.question.clone()),
            Message::assistant(&self.answer),
        ]
    }

    fn bytes(&self) -> usize {
        self.messages().iter().map(Message::bytes).sum()
    }
}

/// The exchanges that fit in `budget` bytes, oldest first.
pub fn recall(turns: &[Turn], disclosure: Disclosure, budget: usize) -> Vec<Exchange> {
    let exchanges: Vec<_> = turns
        .iter()
        .map(|turn| exchange(turn, disclosure))
        .collect();
    let personal: Vec<_> = (0..exchanges.len())
        .filter(|&index| exchanges[index].is_personal)
        .collect();
    let mut selection = Selection {
        is_kept: vec![false; exchanges.len()],
        exchanges,
        used_bytes: 0,
    };

    if let Some(last) = turns.len().checked_sub(1) {
        selection.keep(last, budget);
    }
    // The latest exchanges get half the room before what the person said of themselves gets any.
    selection.keep_latest(budget / 2);
    // People introduce themselves at the start, so the first of these go before the latest.
    for &index in personal.iter().take(INTRODUCTIONS) {
        selection.keep(index, budget);
    }
    for &index in personal.iter().rev() {
        selection.keep(index, budget);
    }
    selection.keep_latest(budget);
    selection.into_kept()
}

struct Selection {
    exchanges: Vec<Exchange>,
    is_kept: Vec<bool>,
    used_bytes: usize,
}

impl Selection {
    /// Keeps an exchange if the total stays within `max_bytes`.
    fn keep(&mut self, index: usize, max_bytes: usize) {
        let total = self.used_bytes + self.exchanges[index].bytes();
        if !self.is_kept[index] && total <= max_bytes {
            self.is_kept[index] = true;
            self.used_bytes = total;
        }
    }

    /// Keeps exchanges from the latest back, and stops at the first that does not fit.
    fn keep_latest(&mut self, max_bytes: usize) {
        for index in (0..self.exchanges.len()).rev() {
            self.keep(index, max_bytes);
            if !self.is_kept[index] {
                break;
            }
        }
    }

    fn into_kept(self) -> Vec<Exchange> {
        let exchanges = self.exchanges.into_iter().zip(self.is_kept);
        exchanges
            .filter(|(_, is_kept)| *is_kept)
            .map(|(exchange, _)| exchange)
            .collect()
    }
}

fn exchange(turn: &Turn, disclosure: Disclosure) -> Exchange {
    let answer = without_sql(disclosure.earlier_answer(turn), turn);
    let answer = match answer.trim() {
        // Providers refuse an empty message, and some refuse two of the user's in a row.
        "" => UNANSWERED.into(),
        text => clip(text, MAX_ANSWER_BYTES).into(),
    };
    let is_statement = turn.steps.is_empty() && !intent::asks_something(&turn.question);
    // A follow-up that was asked again no longer comes after the question that it continues.
    let question = match turn.repeats {
        Some(_) if disclosure.may_recall(turn) => turn.whole_question(),
        _ => &turn.question,
    };
    Exchange {
        question: question.into(),
        answer,
        has_query: !turn.steps.is_empty(),
        is_personal: is_statement || intent::is_personal(&turn.question),
    }
}

/// Takes out the turn's own queries, and any other SQL that the answer quotes.
fn without_sql(answer: &str, turn: &Turn) -> String {
    let mut answer = answer.to_owned();
    for step in &turn.steps {
        if step.sql.len() >= MIN_QUERY_BYTES {
            answer = answer.replace(step.sql.trim_end_matches(';'), "…");
        }
    }
    for range in sql_ranges(&answer).into_iter().rev() {
        answer.replace_range(range, "…");
    }
    answer
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::Privacy;
    use crate::sql::DUCKDB;
    use crate::testing::{answered, seeded};

    const OPEN: Disclosure = Disclosure::new(Privacy::Results, &DUCKDB);

    #[test]
    fn quoted_sql_is_forgotten_and_prose_is_not() {
        for (answer, remembered) in [
            ("Douze.\n```sql\nFROM t\n```\nVoilà.", "Douze.\n…\nVoilà."),
            ("Douze.\n```\nselect 1\n```", "Douze.\n…"),
            (
                "Avec `select a from t`, la colonne `a`.",
                "Avec …, la colonne `a`.",
            ),
            (
                "J'ai lancé SELECT a\nFROM t; c'est tout.",
                "J'ai lancé … c'est tout.",
            ),
            ("Via select max(a) from t\n\nDouze.", "Via …\n\nDouze."),
            (
                "```\nDouze\n```\nData from Lyon.",
                "```\nDouze\n```\nData from Lyon.",
            ),
            (
                "Please select a city from the list.",
                "Please select a city from the list.",
            ),
        ] {
            assert_eq!(exchange(&answered("?", answer), OPEN).answer, remembered);
        }
    }

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn a_long_conversation_fits_and_keeps_its_end_and_what_the_person_said(
            lengths in prop::collection::vec(0_usize..900, 1..80),
            budget in 2000_usize..9000,
        ) {
            let mut turns = vec![answered("Mon objectif est 80 000 €.", "Noté.")];
            turns.extend(lengths.iter().enumerate().map(|(index, &length)| answered(&format!("Total {index} ?"), &"é".repeat(length))));

            let kept = recall(&turns, OPEN, budget);

            prop_assert!(kept.iter().map(Exchange::bytes).sum::<usize>() <= budget);
            prop_assert_eq!(&kept[0].question, &turns[0].question);
            prop_assert_eq!(&kept.last().unwrap().question, &turns.last().unwrap().question);
        }
    }
}
