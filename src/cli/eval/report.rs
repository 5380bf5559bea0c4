//! The totals of an evaluation, as JSON or as text.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;

use crate::domain::Usage;
use crate::render::json;
use crate::service::Score;

const LABEL_WIDTH: usize = 34;
const MILLISECONDS_PER_SECOND: f64 = 1000.0;

#[derive(Serialize)]
pub struct Report {
    turns: Tally,
    data_questions: Tally,
    /// The data questions that are follow-ups.
    follow_ups: Tally,
    kinds: BTreeMap<String, Tally>,
    wrong_with_no_warning: usize,
    right_with_a_warning: usize,
    answers_with_unverified_figures: usize,
    withheld_answers: usize,
    usage: json::Usage,
    median_seconds: f64,
    total_seconds: f64,
}

#[derive(Default, Serialize)]
struct Tally {
    right: usize,
    total: usize,
}

impl Tally {
    fn add(&mut self, score: &Score) {
        self.total += 1;
        if score.right {
            self.right += 1;
        }
    }
}

impl Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.right, self.total)
    }
}

impl Report {
    pub fn new(scores: &[Score]) -> Self {
        let mut turns = Tally::default();
        let mut data_questions = Tally::default();
        let mut follow_ups = Tally::default();
        let mut kinds: BTreeMap<String, Tally> = BTreeMap::new();
        let mut usages = Vec::new();
        let mut seconds = Vec::new();
        for score in scores {
            turns.add(score);
            if score.data_question {
                data_questions.add(score);
            }
            if score.data_question && score.follow_up {
                follow_ups.add(score);
            }
            kinds.entry(score.kind.clone()).or_default().add(score);
            usages.push(score.turn.usage);
            seconds.push(score.turn.duration_ms as f64 / MILLISECONDS_PER_SECOND);
        }
        seconds.sort_by(f64::total_cmp);

        let count = |holds: fn(&Score) -> bool| scores.iter().filter(|score| holds(score)).count();
        Self {
            turns,
            data_questions,
            follow_ups,
            kinds,
            wrong_with_no_warning: count(|score| !score.right && !score.warned),
            right_with_a_warning: count(|score| score.right && score.warned),
            answers_with_unverified_figures: count(|score| score.unverified_figures > 0),
            withheld_answers: count(|score| score.withheld),
            usage: Usage::total(&usages).into(),
            median_seconds: seconds.get(seconds.len() / 2).copied().unwrap_or_default(),
            total_seconds: seconds.iter().sum(),
        }
    }

    pub fn to_text(&self) -> String {
        let mut lines = vec![
            line("Data questions", &self.data_questions),
            line("  of which follow-ups", &self.follow_ups),
            line("All turns", &self.turns),
        ];
        for (kind, tally) in &self.kinds {
            lines.push(line(&format!("  {kind}"), tally));
        }

        let usage = &self.usage;
        let unsourced = format!(
            "{} marked, {} withheld",
            self.answers_with_unverified_figures, self.withheld_answers
        );
        let tokens = format!("{} in, {} out", usage.input_tokens, usage.output_tokens);
        let cost = match usage.cost_usd {
            Some(usd) => format!("{usd:.4} USD"),
            None => "unknown".to_owned(),
        };
        let time = format!(
            "{:.1} s a turn (median), {:.0} s in all",
            self.median_seconds, self.total_seconds
        );
        lines.extend([
            line("Wrong with no warning", self.wrong_with_no_warning),
            line("Right with a warning", self.right_with_a_warning),
            line("Answers with an unsourced figure", unsourced),
            line("Tokens", tokens),
            line("Cost", cost),
            line("Time", time),
        ]);
        lines.join("\n")
    }
}

fn line(label: &str, value: impl Display) -> String {
    format!("{label:<LABEL_WIDTH$}{value}")
}
