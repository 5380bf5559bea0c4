//! Works out what each block of a report is to run for a period.

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::{Reports, data_state};
use crate::domain::{
    Block, BlockContent, GivenQuery, MONTHS_IN_YEAR, Month, Months, Obstacle, Pinned, Principal,
    Report, Run, RunBlock, RunContent, RunPeriod, Timing, random_id,
};
use crate::service::dataset::ScopedDataset;
use crate::service::error::Result;
use crate::sql::periods::{Context, Periods};

/// What a report would do if it were run now.
pub struct Outlook {
    /// One for each block. A text has none.
    pub timings: Vec<Option<Timing>>,
    /// The latest that the data reaches. `None` if no block follows a period.
    pub period: Option<RunPeriod>,
    pub last_day: Option<Date>,
}

impl Reports {
    pub async fn outlook(&self, principal: &Principal, report: &Report) -> Result<Outlook> {
        let dataset = self
            .catalog
            .open_by_dataset_id(principal, &report.dataset)
            .await?;
        Ok(outlook(principal, &dataset, report).await)
    }

    /// The names of the tables that have changed since a run. There are none if its data cannot be opened.
    pub async fn changed_tables(&self, principal: &Principal, run: &Run) -> Vec<String> {
        let open = async {
            let report = self.read(principal, &run.report_id).await?.item;
            self.catalog
                .open_by_dataset_id(principal, &report.dataset)
                .await
        };
        match open.await {
            Ok(dataset) => data_state::changed_tables(principal, &dataset, &run.data).await,
            Err(_) => Vec::new(),
        }
    }
}

pub async fn outlook(principal: &Principal, dataset: &ScopedDataset, report: &Report) -> Outlook {
    let timing = |block: &Block| {
        block
            .pinned()
            .map(|pinned| with_periods(pinned, dataset, |periods| periods.timing()))
    };
    let timings: Vec<_> = report.blocks.iter().map(timing).collect();
    let mut anchors = Vec::new();
    for (block, timing) in report.blocks.iter().zip(&timings) {
        if let (
            Some(Pinned {
                is_fixed: false, ..
            }),
            Some(Timing::Follows { latest, .. }),
        ) = (block.pinned(), timing)
        {
            anchors.push(*latest);
        }
    }
    let last_day = data_state::last_day(principal, dataset, report).await;
    let period = anchors
        .iter()
        .map(|anchor| anchor.last)
        .max()
        .map(|pinned| {
            let month = last_day.map_or(pinned, |day| day.min(ZonedDateTime::now().date()).into());
            let is_by_year = anchors
                .iter()
                .all(|anchor| anchor.count() == MONTHS_IN_YEAR && anchor.first.number() == 1);
            if is_by_year {
                return RunPeriod {
                    name: month.year().to_string(),
                    months: Months::starting(Month::new(month.year(), 1), MONTHS_IN_YEAR),
                };
            }
            month.into()
        });
    Outlook {
        timings,
        period,
        last_day,
    }
}

fn with_periods<T>(
    pinned: &Pinned,
    dataset: &ScopedDataset,
    read: impl FnOnce(&Periods) -> T,
) -> T {
    let context = Context {
        question: &pinned.question,
        today: pinned.asked_on,
        data_days: pinned.dates.as_ref().map(|dates| (dates.first, dates.last)),
        dialect: dataset.dialect(),
        schema: dataset.schema(),
        notes: dataset.notes(),
    };
    read(&Periods::of(
        pinned.queries.iter().map(|query| query.sql.as_str()),
        &context,
    ))
}

/// A block as a run shows it, and the queries that it needs.
pub fn plan(
    block: &Block,
    period: Option<&RunPeriod>,
    dataset: &ScopedDataset,
) -> (RunBlock, Vec<GivenQuery>) {
    let planned = |title: &str, content| RunBlock {
        id: block.id.clone(),
        title: title.into(),
        content,
    };
    let mut pinned = match &block.content {
        BlockContent::Text(text) => {
            return (
                planned(&block.title, RunContent::Text(text.clone())),
                Vec::new(),
            );
        }
        BlockContent::Answer(pinned) => pinned.clone(),
    };
    let mut title = block.heading().to_owned();
    let outcome = match period.filter(|_| !pinned.is_fixed) {
        Some(period) => move_to(period.months, &mut pinned, &mut title, dataset),
        None => Ok(
            match with_periods(&pinned, dataset, |periods| periods.timing()) {
                Timing::Follows { periods, .. } => {
                    periods.into_iter().map(|(months, _)| months).collect()
                }
                Timing::Timeless | Timing::Unclear => Vec::new(),
            },
        ),
    };
    match outcome {
        Ok(periods) => {
            let content = RunContent::Answer {
                question: pinned.question,
                turn_id: random_id(),
                periods,
                is_fixed: pinned.is_fixed,
            };
            (planned(&title, content), pinned.queries)
        }
        Err(obstacle) => (planned(&title, RunContent::Blocked(obstacle)), Vec::new()),
    }
}

/// Moves the queries, and every word that names their periods. Returns the new periods.
fn move_to(
    period: Months,
    pinned: &mut Pinned,
    title: &mut String,
    dataset: &ScopedDataset,
) -> Result<Vec<Months>, Obstacle> {
    with_periods(&pinned.clone(), dataset, |periods| {
        let moved = periods.moved_to(period)?;
        let rewording = periods.rewording(&moved.moves);
        let reword = |text: &mut String| *text = rewording.apply(text);
        [&mut pinned.question, title].into_iter().for_each(reword);
        for (query, sql) in pinned.queries.iter_mut().zip(moved.queries) {
            // Python may do anything with a period, so one that is written in it cannot be moved.
            if query
                .code
                .as_ref()
                .is_some_and(|code| code.lines().any(|line| rewording.apply(line) != line))
            {
                return Err(Obstacle::Unclear);
            }
            query.sql = sql;
            let of_headings = query.headings.iter_mut().map(|heading| &mut heading.label);
            query
                .labels
                .iter_mut()
                .chain(of_headings)
                .chain([&mut query.title])
                .flatten()
                .for_each(reword);
        }
        let mut months: Vec<_> = moved.moves.iter().map(|moved| moved.to).collect();
        months.dedup();
        Ok(months)
    })
}
