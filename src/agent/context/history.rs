//! What the model remembers: questions and answers, never a tool call, a result or SQL.

use super::disclosure::Disclosure;
use crate::domain::Turn;
use crate::domain::text::clip;
use crate::language::intent;
use crate::model::Message;
use crate::sql::prose::sql_ranges;

const MAX_ANSWER_BYTES: usize = 1500;
/// The latest exchanges get this share of the room before what the person said of themselves gets any.
const RECENT_SHARE: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    question: String,
    answer: String,
    /// The person may have told the model something in it: a name, a target.
    pub is_personal: bool,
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
    let (mut is_kept, mut used) = (vec![false; exchanges.len()], 0);
    let mut keep = |indexes: &mut dyn Iterator<Item = usize>, limit: usize, may_skip: bool| {
        for index in indexes {
            if !is_kept[index] && used + exchanges[index].bytes() <= limit {
                is_kept[index] = true;
                used += exchanges[index].bytes();
            } else if !is_kept[index] && !may_skip {
                break;
            }
        }
    };
    let newest_first = || (0..exchanges.len()).rev();
    let is_personal = |index: &usize| exchanges[*index].is_personal;
    keep(&mut newest_first().take(1), budget, false);
    keep(
        &mut newest_first(),
        (budget as f64 * RECENT_SHARE) as usize,
        false,
    );
    // People introduce themselves at the start, so that end gets some room of its own.
    keep(
        &mut (0..exchanges.len()).filter(is_personal).take(2),
        budget,
        true,
    );
    keep(&mut newest_first().filter(is_personal), budget, true);
    keep(&mut newest_first(), budget, false);
    exchanges
        .into_iter()
        .zip(is_kept)
        .filter_map(|(exchange, is_kept)| is_kept.then_some(exchange))
        .collect()
}

fn exchange(turn: &Turn, disclosure: Disclosure) -> Exchange {
    let mut answer = disclosure.earlier_answer(turn).to_owned();
    for step in turn.steps.iter().filter(|step| step.sql.len() > 5) {
        answer = answer.replace(step.sql.trim_end_matches(';'), "…");
    }
    for range in sql_ranges(&answer).into_iter().rev() {
        answer.replace_range(range, "…");
    }
    let answer = match answer.trim() {
        // Providers refuse an empty message, and some refuse two of the user's in a row.
        "" => "(no answer)".into(),
        text => clip(text, MAX_ANSWER_BYTES).into(),
    };
    let is_personal = intent::is_personal(&turn.question)
        || (turn.steps.is_empty() && !intent::asks_something(&turn.question));
    Exchange {
        question: turn.question.clone(),
        answer,
        is_personal,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::Privacy;
    use crate::testing::{answered, seeded};

    const OPEN: Disclosure = Disclosure::new(Privacy::Results);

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
