//! The public JSON. It is kept apart from the stored types: programs rely on it, so fields are only ever added.

mod data;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::data::{About, Schema};
use super::{Translator, chart};
use crate::domain::{self, Value};

#[derive(Serialize, ToSchema)]
pub struct Column<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    sql_type: &'a str,
}

impl<'a> From<&'a domain::Column> for Column<'a> {
    fn from(column: &'a domain::Column) -> Self {
        Self {
            name: &column.name,
            sql_type: &column.sql_type,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Result)]
pub struct Table<'a> {
    columns: Vec<Column<'a>>,
    /// Positional. Decimals, integers past 2^53, NaN and the infinities are strings.
    #[schema(value_type = Vec<Vec<Value>>)]
    rows: &'a [Vec<Value>],
    truncated: bool,
}

impl<'a> From<&'a domain::Table> for Table<'a> {
    fn from(table: &'a domain::Table) -> Self {
        Self {
            columns: table.columns.iter().map(Column::from).collect(),
            rows: &table.rows,
            truncated: table.truncated,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Step<'a> {
    tool: &'a str,
    sql: &'a str,
    /// For `run_python`, whose result the rows are.
    code: Option<&'a str>,
    error: Option<&'a str>,
    #[serde(flatten)]
    table: Table<'a>,
    filters: Option<String>,
    substitutions: Vec<Substitution<'a>>,
    nothing_matched: bool,
    excerpted: bool,
    /// Vega-Lite, with its rows.
    #[schema(value_type = Option<Object>)]
    chart: Option<Value>,
}

#[derive(Serialize, ToSchema)]
struct Substitution<'a> {
    written: &'a str,
    stored: &'a str,
    column: &'a str,
}

impl<'a> Step<'a> {
    pub fn new(step: &'a domain::Step, t: Translator) -> Self {
        let substitution = |domain::Substitution {
                                written,
                                stored,
                                column,
                            }: &'a _| Substitution {
            written,
            stored,
            column,
        };
        Self {
            tool: &step.tool,
            sql: &step.sql,
            code: step.code.as_deref(),
            error: step.error.as_ref().map(|error| error.message.as_str()),
            table: (&step.table).into(),
            filters: step.filters.as_deref().map(|filters| t.filters(filters)),
            substitutions: step.substitutions.iter().map(substitution).collect(),
            nothing_matched: step.nothing_matched,
            excerpted: step.excerpted,
            chart: chart::default_kind(step).and_then(|kind| chart::specification(step, kind, t)),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Figure<'a> {
    text: &'a str,
    verified: bool,
    source: Option<&'static str>,
    cell: Option<Cell>,
}

#[derive(Serialize, ToSchema)]
struct Cell {
    step: usize,
    row: usize,
    column: usize,
}

impl<'a> Figure<'a> {
    fn new(figure: &domain::Figure, answer: &'a domain::Answer) -> Self {
        let cell = figure
            .cell()
            .map(|domain::CellRef { step, row, column }| Cell { step, row, column });
        Self {
            text: answer.text_of(figure),
            verified: figure.origin.is_some(),
            source: figure.origin.map(Into::into),
            cell,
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
    fn from(
        domain::Usage {
            input_tokens,
            cached_tokens,
            output_tokens,
            cost_usd,
        }: domain::Usage,
    ) -> Self {
        Self {
            input_tokens,
            cached_tokens,
            output_tokens,
            cost_usd,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Problem<'a> {
    pub code: &'a str,
    pub message: &'a str,
}

#[derive(Serialize, ToSchema)]
pub struct Turn<'a> {
    id: &'a str,
    question: &'a str,
    restated: Option<&'a str>,
    answer: String,
    /// `running`, `answered`, `step_limit`, `cancelled`, `interrupted` or `failed`.
    status: &'static str,
    error: Option<Problem<'a>>,
    steps: Vec<Step<'a>>,
    figures: Vec<Figure<'a>>,
    /// `data`, `conversation`, `not_from_data` or `table`.
    basis: &'static str,
    privacy: &'static str,
    usage: Usage,
    feedback: Option<Feedback<'a>>,
    trace_id: Option<&'a str>,
    #[schema(value_type = String, format = DateTime)]
    asked_at: jiff::Timestamp,
    duration_ms: u64,
}

impl<'a> From<&'a domain::Turn> for Turn<'a> {
    fn from(turn: &'a domain::Turn) -> Self {
        let t = Translator::for_question(&turn.question);
        // A program that only prints the answer still tells its user what happened.
        let answer = Some(t.marked_answer(&turn.answer))
            .filter(|answer| !answer.is_empty())
            .or_else(|| t.problem(turn));
        Self {
            id: &turn.id,
            question: &turn.question,
            restated: turn.restated.as_deref(),
            answer: answer.unwrap_or_default(),
            status: turn.status.code(),
            error: turn.failure.as_ref().map(|failure| Problem {
                code: failure.kind.code(),
                message: &failure.detail,
            }),
            steps: turn.steps.iter().map(|step| Step::new(step, t)).collect(),
            figures: turn
                .answer
                .figures
                .iter()
                .map(|figure| Figure::new(figure, &turn.answer))
                .collect(),
            basis: turn.answer.basis.into(),
            privacy: turn.privacy.into(),
            usage: turn.usage.into(),
            feedback: turn
                .feedback
                .as_ref()
                .map(|domain::Feedback { rating, comment }| Feedback {
                    rating: *rating,
                    comment,
                }),
            trace_id: turn.trace_id.as_deref(),
            asked_at: turn.asked_at,
            duration_ms: turn.duration_ms,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Conversation<'a> {
    id: &'a str,
    title: &'a str,
    #[schema(value_type = String, format = DateTime)]
    updated_at: jiff::Timestamp,
    turns: Vec<Turn<'a>>,
}

impl<'a> Conversation<'a> {
    pub fn new(conversation: &'a domain::Conversation, turns: &'a [domain::Turn]) -> Self {
        let domain::Conversation {
            id,
            title,
            updated_at,
            ..
        } = conversation;
        Self {
            id,
            title,
            updated_at: *updated_at,
            turns: turns.iter().map(Turn::from).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct ConversationList<'a> {
    conversations: Vec<ConversationSummary<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ConversationSummary<'a> {
    id: &'a str,
    title: &'a str,
    #[schema(value_type = String, format = DateTime)]
    updated_at: jiff::Timestamp,
}

impl<'a> ConversationList<'a> {
    pub fn new(conversations: &'a [domain::Conversation]) -> Self {
        let summary = |domain::Conversation {
                           id,
                           title,
                           updated_at,
                           ..
                       }: &'a _| ConversationSummary {
            id,
            title,
            updated_at: *updated_at,
        };
        Self {
            conversations: conversations.iter().map(summary).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Feedback<'a> {
    rating: domain::Rating,
    comment: &'a str,
}

#[derive(Serialize, ToSchema)]
pub struct SavedQuestion {
    id: String,
    question: String,
    sql: String,
}

impl From<domain::SavedQuestion> for SavedQuestion {
    fn from(domain::SavedQuestion { id, question, sql }: domain::SavedQuestion) -> Self {
        Self { id, question, sql }
    }
}
