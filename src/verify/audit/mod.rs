//! Tests a query against the data, with small queries of its own.

mod custom_periods;
mod date_bound;
mod dropped_rows;
mod finding;
mod head_start;
mod ignored;
mod joins;
mod mean_of_means;
mod metrics;
mod missing_values;
mod partial_period;
mod prober;
mod repeated_rows;
mod spellings;
mod subject;

pub use self::finding::Finding;
pub use self::head_start::head_start;
pub use self::ignored::Conditions;
pub use self::metrics::{Definition, MetricUse};
use self::prober::Skipped;
pub use self::prober::{Answers, Facts, Prober};
pub use self::subject::Subject;
use crate::domain::Check;

/// What a query that cannot be analysed is not checked for.
pub const ALL_CHECKS: [Check; 8] = [
    Check::RepeatedRows,
    Check::DroppedRows,
    Check::MissingValues,
    Check::PartialPeriod,
    Check::IgnoredCondition,
    Check::OtherSpellings,
    Check::DateBound,
    Check::MeanOfMeans,
];

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub skipped: Vec<Check>,
}

/// The checks that need the least time come first, so that they are not the ones to be skipped.
pub async fn audit(subject: &Subject<'_>) -> Report {
    let mut report = Report::default();
    report.add(Check::OtherSpellings, spellings::check(subject).await);
    report.add(Check::DateBound, date_bound::check(subject).await);
    let mut periods = partial_period::check(subject).await;
    periods.extend(custom_periods::check(subject).await);
    report.add(Check::PartialPeriod, periods);
    report.add(Check::RepeatedRows, repeated_rows::check(subject).await);
    report.add(Check::DroppedRows, dropped_rows::check(subject).await);
    report.add(Check::MeanOfMeans, mean_of_means::check(subject).await);
    report.add(Check::MissingValues, missing_values::check(subject).await);
    report
}

impl Report {
    fn add(&mut self, check: Check, outcomes: Vec<Result<Vec<Finding>, Skipped>>) {
        if outcomes.iter().any(Result::is_err) {
            self.skipped.push(check);
        }
        self.findings
            .extend(outcomes.into_iter().flatten().flatten());
    }
}
