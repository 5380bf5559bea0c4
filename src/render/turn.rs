//! Sentences about a turn and its steps.

use super::Translator;
use crate::domain::{Activity, Answer, Basis, Status, Step, Turn, Usage, cell_text};

/// How many of the tables that a lookup found are named.
const MAX_LOOKUP_NAMES: usize = 12;
const COST_DECIMALS: usize = 4;

impl Translator {
    pub fn activity(self, activity: &Activity) -> String {
        self.get(&format!("activity-{}", activity.code()))
    }

    /// What to tell the person about a turn that did not end well.
    pub fn problem(self, turn: &Turn) -> Option<String> {
        if turn.is_running() {
            return None;
        }
        if let Some(failure) = &turn.failure {
            return Some(self.get(&format!("failure-{}", failure.kind.code())));
        }
        match turn.status {
            Status::Answered | Status::StepLimit if turn.last_query_timed_out() => {
                Some(self.get("query-timeout"))
            }
            Status::Answered => None,
            status => Some(self.get(&format!("status-{}", status.code()))),
        }
    }

    /// What changed in the way that the model is used.
    pub fn notice(self, turn: &Turn) -> Option<String> {
        turn.switched_to_text.then(|| self.get("switched-to-text"))
    }

    /// The answer as plain text, with a mark after each unverified figure.
    pub fn marked_answer(self, answer: &Answer) -> String {
        if answer.basis == Basis::Table {
            return self.get("basis-table");
        }
        answer.with_unverified(|figure| format!("{figure} [{}]", self.get("unverified")))
    }

    /// Describes a step in which the model looked up tables instead of running a query.
    pub fn lookup(self, step: &Step) -> String {
        let rows = &step.table.rows;
        let cells = rows.iter().flatten().take(MAX_LOOKUP_NAMES);
        let names: Vec<_> = cells.map(cell_text).collect();
        let mut tables = names.join(", ");
        if rows.len() > names.len() {
            tables.push('…');
        }
        self.with(&format!("step-{}", step.tool), [("tables", tables.into())])
    }

    /// One line about a turn, such as "1 query · 12 rows · 1.8 s".
    pub fn summary(self, turn: &Turn) -> String {
        let queries = turn.steps.iter().filter(|step| !step.is_lookup()).count();
        let mut parts = vec![self.count("queries", queries)];
        if let Some((_, step)) = turn.main_step() {
            let rows = if step.nothing_matched {
                0
            } else {
                step.table.rows.len()
            };
            parts.push(self.count("rows", rows));
        }
        if turn.duration_ms > 0 {
            parts.push(self.seconds(turn.duration_ms));
        }
        parts.join(" · ")
    }

    /// A sentence for each way in which the reader, or the model, got less than the whole result.
    pub fn cuts(self, step: &Step, shown_rows: usize, max_cell_bytes: usize) -> Vec<String> {
        let table = &step.table;
        let mut notices = Vec::new();
        if table.rows.len() > shown_rows {
            notices.push(self.count("rows-shown", shown_rows));
        }
        if table.truncated {
            notices.push(self.count("rows-truncated", table.rows.len()));
        }
        if table.limit_reached {
            notices.push(self.count("limit-reached", table.rows.len()));
        }
        let mut shown_cells = table.rows.iter().take(shown_rows).flatten();
        if shown_cells.any(|cell| cell_text(cell).len() > max_cell_bytes) {
            notices.push(self.get("cells-clipped"));
        }
        if step.excerpted {
            notices.push(self.get("excerpted"));
        }
        notices
    }

    /// The tokens that a turn used, and their cost if it is known. `None` if none were counted.
    pub fn usage(self, usage: Usage) -> Option<String> {
        if usage.input_tokens == 0 {
            return None;
        }
        let input = self.integer(usage.input_tokens);
        let output = self.integer(usage.output_tokens);
        let arguments = [("input", input.into()), ("output", output.into())];
        let mut text = self.with("tokens", arguments);
        if let Some(cost) = usage.cost_usd {
            text += &format!(" · {}\u{a0}USD", self.decimal(cost, COST_DECIMALS));
        }
        Some(text)
    }
}
