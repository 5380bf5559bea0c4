//! The JSON of a report, and of its runs.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use utoipa::ToSchema;

use super::turn::Outcome;
use crate::domain::{self, Basis, RunContent, RunResults, Timing};
use crate::render::Translator;

#[derive(Serialize, ToSchema)]
pub struct Report<'a> {
    id: &'a str,
    title: &'a str,
    /// The id of an upload, or `null` for the server's own data.
    dataset: Option<&'a str>,
    blocks: Vec<Block<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Block<'a> {
    id: &'a str,
    title: &'a str,
    /// `null` for a text.
    question: Option<&'a str>,
    /// `null` for an answer.
    text: Option<&'a str>,
    queries: Vec<&'a str>,
    fixed: bool,
    /// How its periods were understood, in words. It is `null` in a list of reports.
    understood: Option<String>,
}

impl<'a> Report<'a> {
    /// `timings` has one for each block, or else is empty.
    pub fn new(report: &'a domain::Report, timings: &[Option<Timing>], t: Translator) -> Self {
        let block = |(position, block): (usize, &'a domain::Block)| {
            let pinned = block.pinned();
            let timing = timings.get(position).and_then(Option::as_ref);
            Block {
                id: &block.id,
                title: block.heading(),
                question: pinned.map(|pinned| pinned.question.as_str()),
                text: block.text(),
                queries: pinned
                    .iter()
                    .flat_map(|pinned| &pinned.queries)
                    .map(|query| query.sql.as_str())
                    .collect(),
                fixed: pinned.is_some_and(|pinned| pinned.is_fixed),
                understood: timing
                    .zip(pinned)
                    .map(|(timing, pinned)| t.timing(timing, pinned)),
            }
        };
        Self {
            id: &report.id,
            title: &report.title,
            dataset: domain::Upload::id_in(&report.dataset),
            blocks: report.blocks.iter().enumerate().map(block).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct RunSummary<'a> {
    id: &'a str,
    title: &'a str,
    /// `null` if none was asked for, and no block follows one.
    period: Option<&'a str>,
    #[schema(value_type = String, format = DateTime)]
    started_at: Timestamp,
    /// The last day that the data had.
    #[schema(value_type = Option<String>, format = Date)]
    data_until: Option<Date>,
    tables: Vec<TableSize<'a>>,
    /// Row rules keep some rows from its figures.
    restricted: bool,
    /// It was made on other rows than the reader's, so its blocks are run again as the reader, on today's data.
    run_again: bool,
}

#[derive(Serialize, ToSchema)]
struct TableSize<'a> {
    name: &'a str,
    rows: Option<u64>,
}

impl<'a> From<&'a domain::Run> for RunSummary<'a> {
    fn from(run: &'a domain::Run) -> Self {
        Self {
            id: &run.id,
            title: &run.title,
            period: run.period.as_ref().map(|period| period.name.as_str()),
            started_at: run.started_at,
            data_until: run.data.last_day,
            restricted: !run.clearance.is_unrestricted(),
            run_again: run.is_retold,
            tables: run
                .data
                .tables
                .iter()
                .map(|table| TableSize {
                    name: &table.name,
                    rows: table.rows,
                })
                .collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Run<'a> {
    #[serde(flatten)]
    summary: RunSummary<'a>,
    running: bool,
    /// The names of the tables that have changed since.
    changed_tables: Vec<String>,
    blocks: Vec<RunBlock<'a>>,
}

#[derive(Serialize, ToSchema)]
struct RunBlock<'a> {
    id: &'a str,
    title: &'a str,
    /// Worded for the run's period. For a text, it is the title.
    question: &'a str,
    /// The commentary, the text, or why the block failed. It is empty if there is none.
    answer: String,
    error: Option<BlockError>,
    /// The first and the last month of each period that it is about.
    periods: Vec<[String; 2]>,
    #[serde(flatten)]
    outcome: Outcome<'a>,
}

#[derive(Serialize, ToSchema)]
struct BlockError {
    code: &'static str,
    message: String,
}

impl<'a> Run<'a> {
    pub fn new(results: &'a RunResults, changed_tables: Vec<String>, t: Translator) -> Self {
        let block = |(block, turn): (&'a domain::RunBlock, Option<&'a domain::Turn>)| {
            let is_pending = results.is_running
                && matches!(block.content, RunContent::Answer { .. })
                && turn.is_none();
            let problem = t.block_problem(block, turn).filter(|_| !is_pending);
            let commentary = turn
                .filter(|turn| turn.answer.basis != Basis::Table)
                .map(|turn| t.marked_answer(&turn.answer));
            let (question, text, periods) = match &block.content {
                RunContent::Answer {
                    question, periods, ..
                } => (question, commentary, &periods[..]),
                RunContent::Text(text) => (&block.title, Some(text.clone()), &[][..]),
                RunContent::Blocked(_) => (&block.title, None, &[][..]),
            };
            RunBlock {
                id: &block.id,
                title: &block.title,
                question,
                answer: problem
                    .as_ref()
                    .map(|notice| notice.text.clone())
                    .or(text)
                    .unwrap_or_default(),
                error: problem.map(|notice| BlockError {
                    code: notice.code.unwrap_or_default(),
                    message: notice.in_full(),
                }),
                periods: periods
                    .iter()
                    .map(|months| [months.first.to_string(), months.last.to_string()])
                    .collect(),
                outcome: turn.map(|turn| Outcome::new(turn, t)).unwrap_or_default(),
            }
        };
        Self {
            summary: (&results.run).into(),
            running: results.is_running,
            changed_tables,
            blocks: results.blocks().map(block).collect(),
        }
    }
}
