//! Gives a reader their own version of a turn that was run on other rows than theirs.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use jiff::ZonedDateTime;
use parking_lot::Mutex;

use super::{Conversations, Opened};
use crate::agent::{Ending, Question};
use crate::domain::text::folded_words;
use crate::domain::{GivenQuery, Principal, Purpose, Retelling, Status, Turn};
use crate::service::dataset::ScopedDataset;
use crate::sql::constants;
use crate::telemetry::Span;

/// A page, its charts and its exports are separate requests, which should show the same rows and not run them again.
const KEPT_FOR: Duration = Duration::from_mins(5);
const MAX_KEPT_TURNS: usize = 500;
const MAX_KEPT_BYTES: usize = 32 << 20;

/// The oldest first.
#[derive(Default)]
pub struct Reruns(Mutex<VecDeque<Rerun>>);

struct Rerun {
    /// It is another once the data or the reader's rules have changed.
    dataset: Weak<ScopedDataset>,
    made_at: Instant,
    bytes: usize,
    turn: Turn,
}

impl Reruns {
    fn find(&self, dataset: &Arc<ScopedDataset>, turn_id: &str) -> Option<Turn> {
        let mut reruns = self.0.lock();
        reruns.retain(|rerun| rerun.made_at.elapsed() < KEPT_FOR);
        let is_it = |rerun: &&Rerun| {
            rerun.turn.id == turn_id && rerun.dataset.as_ptr() == Arc::as_ptr(dataset)
        };
        reruns.iter().find(is_it).map(|rerun| rerun.turn.clone())
    }

    fn keep(&self, dataset: &Arc<ScopedDataset>, turn: Turn) {
        let rerun = Rerun {
            dataset: Arc::downgrade(dataset),
            made_at: Instant::now(),
            bytes: turn.table_bytes(),
            turn,
        };
        let mut reruns = self.0.lock();
        reruns.push_back(rerun);
        while reruns.len() > MAX_KEPT_TURNS
            || reruns.iter().map(|rerun| rerun.bytes).sum::<usize>() > MAX_KEPT_BYTES
        {
            reruns.pop_front();
        }
    }
}

impl Opened {
    /// Whether the reader may have the turn as it is stored. A report's figures are each reader's own, so there it
    /// takes the very same rows.
    pub fn may_see(&self, turn: &Turn) -> bool {
        self.clearance
            .as_ref()
            .is_some_and(|clearance| match turn.purpose.is_block() {
                true => *clearance == turn.clearance,
                false => clearance.covers(&turn.clearance),
            })
    }
}

impl Conversations {
    /// Every stored turn goes through this on its way to a reader.
    pub(super) async fn as_seen(&self, opened: &Opened, turn: Turn) -> Turn {
        if opened.may_see(&turn) {
            return turn;
        }
        if opened.clearance.is_none() || turn.is_running() {
            return turn.hidden();
        }
        let reader = &opened.principal;
        let Ok(dataset) = self
            .catalog
            .open_by_dataset_id(reader, &opened.conversation.dataset)
            .await
        else {
            return turn.hidden();
        };
        if let Some(known) = self.reruns.find(&dataset, &turn.id) {
            return known;
        }
        let queries = queries_for(&dataset, &turn).await;
        if queries.is_empty() {
            return turn.hidden();
        }
        let rerun = run_again(&dataset, reader, &turn, queries).await;
        if !rerun.last_query_timed_out() {
            self.reruns.keep(&dataset, rerun.clone());
        }
        rerun
    }
}

/// The queries that the reader may be shown, and so may run.
async fn queries_for(dataset: &ScopedDataset, turn: &Turn) -> Vec<GivenQuery> {
    // These were published on purpose.
    if turn.purpose.is_block() || turn.approved_by.is_some() {
        return turn.given_queries();
    }
    // Its last query may be a mere step towards the answer.
    if turn.went_wrong() {
        return Vec::new();
    }
    let queries = match turn.purpose {
        Purpose::Explanation => turn.given_queries(),
        // The titles and the labels are the model's, as the commentary is.
        _ => turn.queries_to_save(),
    };
    for query in &queries {
        if may_quote_hidden_rows(dataset, turn.typed_question(), query).await {
            return Vec::new();
        }
    }
    queries
}

/// A model may copy a name or a total from the rows that it read into its next query. That would show it to the reader,
/// and mix it into their figures.
async fn may_quote_hidden_rows(
    dataset: &ScopedDataset,
    question: &str,
    query: &GivenQuery,
) -> bool {
    let asked_digits = question.replace(|letter: char| !letter.is_ascii_digit(), "");
    let mut numbers = [&query.sql]
        .into_iter()
        .chain(&query.code)
        .flat_map(|code| constants::exact_numbers(code));
    if numbers.any(|digits| !asked_digits.contains(&digits)) {
        return true;
    }
    let Some(texts) = constants::texts(&query.sql, dataset.dialect()) else {
        return true;
    };
    let asked_words = folded_words(question);
    for text in texts {
        let is_asked = folded_words(&text)
            .iter()
            .all(|word| asked_words.contains(word));
        if !is_asked && !dataset.agent().knows_value(&text).await {
            return true;
        }
    }
    false
}

async fn run_again(
    dataset: &ScopedDataset,
    reader: &Principal,
    stored: &Turn,
    queries: Vec<GivenQuery>,
) -> Turn {
    let question = Question {
        text: stored.typed_question(),
        asker: reader.id(),
        conversation_id: "",
        earlier: &[],
        saved: &[],
        today: ZonedDateTime::now().date(),
        cache_key: "",
        given: Some(stored.purpose),
    };
    let turn = Mutex::new(stored.hidden());
    let emit = |event| turn.lock().apply(stored.last_event, &event);
    let ending = dataset
        .agent()
        .run_given(&question, &queries, None, &Span::default(), &emit)
        .await;

    let mut turn = turn.into_inner();
    turn.retelling = Some(Retelling::RunAgain);
    turn.clearance = dataset.clearance().clone();
    turn.approved_by.clone_from(&stored.approved_by);
    if stored.given_sql.is_some() {
        turn.given_sql = queries.first().map(|query| query.sql.clone());
        turn.given = queries;
    }
    match ending {
        Ok(Ending::Answered(answer)) => {
            turn.answer = answer;
            turn.answer.changes = dataset.agent().changes(&turn);
            turn.end(Status::Answered, None);
        }
        Ok(Ending::OutOfSteps) => turn.end(Status::StepLimit, None),
        Err(failure) => turn.end(Status::Failed, Some(failure)),
    }
    turn
}
