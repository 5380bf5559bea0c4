//! The JSON of a turn: a question, its answer and how it was reached.

use serde::Serialize;
use utoipa::ToSchema;

use super::step::Step;
use crate::domain;
use crate::render::Translator;

#[derive(Serialize, ToSchema)]
pub struct Turn<'a> {
    id: &'a str,
    question: &'a str,
    restated: Option<&'a str>,
    /// Present when this turn made Causette go over to text mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    answer: String,
    /// `running`, `answered`, `step_limit`, `cancelled`, `interrupted` or `failed`.
    status: &'static str,
    error: Option<Problem<'a>>,
    steps: Vec<Step<'a>>,
    figures: Vec<Figure<'a>>,
    /// Empty when there is no doubt.
    cautions: Vec<Caution<'a>>,
    /// The changes between two periods that it shows, and that can be broken down.
    changes: Vec<String>,
    /// Follow-ups that the data can answer. No model was asked for them.
    next_questions: Vec<String>,
    /// The indexes of the steps that the answer rests on, in the order of its text.
    cited_steps: Vec<usize>,
    /// `data`, `conversation`, `not_from_data` or `table`.
    basis: &'static str,
    /// The reviewer who approved its queries, if it was answered with no model for that reason.
    approved_by: Option<String>,
    /// Row rules kept some rows from its queries.
    restricted: bool,
    /// For a turn that was run on other rows than the reader's: `run_again` as the reader, or `hidden`.
    retelling: Option<&'static str>,
    privacy: &'static str,
    usage: Usage,
    feedback: Option<Feedback<'a>>,
    trace_id: Option<&'a str>,
    #[schema(value_type = String, format = DateTime)]
    asked_at: jiff::Timestamp,
    duration_ms: u64,
}

/// What a block of a report has in common with a turn.
#[derive(Default, Serialize, ToSchema)]
pub struct Outcome<'a> {
    steps: Vec<Step<'a>>,
    figures: Vec<Figure<'a>>,
    cautions: Vec<Caution<'a>>,
}

impl<'a> Outcome<'a> {
    pub fn new(turn: &'a domain::Turn, t: Translator) -> Self {
        let answer = &turn.answer;
        Self {
            steps: turn.steps.iter().map(|step| Step::new(step, t)).collect(),
            figures: answer
                .figures
                .iter()
                .map(|figure| Figure::new(figure, answer, t))
                .collect(),
            cautions: answer
                .cautions
                .iter()
                .map(|caution| Caution::new(caution, turn, t))
                .collect(),
        }
    }
}

impl<'a> From<&'a domain::Turn> for Turn<'a> {
    fn from(turn: &'a domain::Turn) -> Self {
        let t = Translator::for_question(&turn.question);
        let mut answer = t.marked_answer(&turn.answer);
        if answer.is_empty() {
            // A program that only prints the answer should still tell its user what happened.
            answer = t.problem(turn).or(t.whose_rows(turn)).unwrap_or_default();
        }
        let Outcome {
            steps,
            figures,
            cautions,
        } = Outcome::new(turn, t);
        Self {
            id: &turn.id,
            question: &turn.question,
            restated: turn.restated.as_deref(),
            notice: t.notice(turn),
            answer,
            status: turn.status.code(),
            error: turn.failure.as_ref().map(Problem::from),
            steps,
            figures,
            cautions,
            changes: turn
                .answer
                .changes
                .iter()
                .map(|change| t.change(turn, change))
                .collect(),
            next_questions: t.next_questions(turn),
            cited_steps: turn
                .cited_steps()
                .into_iter()
                .map(|(index, _)| index)
                .collect(),
            basis: turn.answer.basis.into(),
            approved_by: turn.approved_by.as_ref().map(|reviewer| t.person(reviewer)),
            restricted: !turn.clearance.is_unrestricted(),
            retelling: turn.retelling.map(<&str>::from),
            privacy: turn.privacy.into(),
            usage: turn.usage.into(),
            feedback: turn.feedback.as_ref().map(Feedback::from),
            trace_id: turn.trace_id.as_deref(),
            asked_at: turn.asked_at,
            duration_ms: turn.duration_ms,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Problem<'a> {
    pub code: &'a str,
    pub message: &'a str,
}

impl<'a> From<&'a domain::Failure> for Problem<'a> {
    fn from(failure: &'a domain::Failure) -> Self {
        Self {
            code: failure.kind.code(),
            message: &failure.detail,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Figure<'a> {
    text: &'a str,
    verified: bool,
    source: Option<&'static str>,
    cell: Option<Cell>,
    /// Present when the source is `computed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    calculation: Option<String>,
    /// Present when the rows give the figure to something else, or say the opposite.
    #[serde(skip_serializing_if = "Option::is_none")]
    contradicted: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct Caution<'a> {
    /// `repeated_rows`, `dropped_rows`, `missing_values`, `partial_period`, `ignored_condition`, `other_spellings`,
    /// `date_bound`, `mean_of_means`, `contradiction` or `uncertain_query`.
    code: &'static str,
    message: String,
    /// An index in the turn's steps.
    step: usize,
    /// A query that lists the rows concerned.
    sql: Option<&'a str>,
}

impl<'a> Caution<'a> {
    fn new(caution: &'a domain::Caution, turn: &domain::Turn, t: Translator) -> Self {
        Self {
            code: caution.doubt.check().code(),
            message: t.caution(turn, caution),
            step: caution.step,
            sql: caution.rows_sql.as_deref(),
        }
    }
}

impl<'a> Figure<'a> {
    fn new(figure: &domain::Figure, answer: &'a domain::Answer, t: Translator) -> Self {
        Self {
            text: answer.text_of(figure),
            verified: figure.origin.is_some(),
            source: figure.origin.map(Into::into),
            cell: figure.cell().map(Cell::from),
            calculation: figure
                .calculation
                .as_ref()
                .map(|calculation| t.calculation(calculation)),
            contradicted: figure.is_contradicted.then_some(true),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Cell {
    step: usize,
    row: usize,
    column: usize,
}

impl From<domain::CellRef> for Cell {
    fn from(cell: domain::CellRef) -> Self {
        Self {
            step: cell.step,
            row: cell.row,
            column: cell.column,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Usage {
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

impl From<domain::Usage> for Usage {
    fn from(usage: domain::Usage) -> Self {
        Self {
            input_tokens: usage.input_tokens,
            cached_tokens: usage.cached_tokens,
            output_tokens: usage.output_tokens,
            cost_usd: usage.cost_usd,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Feedback<'a> {
    rating: domain::Rating,
    comment: &'a str,
}

impl<'a> From<&'a domain::Feedback> for Feedback<'a> {
    fn from(feedback: &'a domain::Feedback) -> Self {
        Self {
            rating: feedback.rating,
            comment: &feedback.comment,
        }
    }
}
