//! Sentences about a report: its periods, how each block was understood, and the state of its data.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{Notice, Translator};
use crate::domain::{
    CalendarPeriod, Change, DataState, Grain, MONTHS_IN_YEAR, Month, Months, Motion, Obstacle,
    Pinned, Retelling, Run, RunBlock, RunContent, RunPeriod, Timing, Turn,
};
use crate::language::calendar;
use crate::language::when::When;

impl Translator {
    pub fn calendar_period(self, period: CalendarPeriod) -> String {
        let within_year = period
            .month
            .map(When::month)
            .or(period.quarter.map(When::quarter));
        self.period(When {
            year: period.year,
            ..within_year.unwrap_or_default()
        })
        .unwrap_or_default()
    }

    /// Such as "Margin: August 2026 → September 2026".
    pub fn change(self, turn: &Turn, change: &Change) -> String {
        let fields = turn
            .steps
            .get(change.cell.step)
            .map(|step| self.fields(step))
            .unwrap_or_default();
        let measure = fields
            .get(change.cell.column)
            .map(|field| field.name.clone());
        let names: Vec<_> = measure.into_iter().chain(change.group.clone()).collect();
        let [before, after] =
            [change.before, change.after].map(|period| self.calendar_period(period).into());
        self.with(
            "change",
            [
                ("measure", names.join(", ").into()),
                ("before", before),
                ("after", after),
            ],
        )
    }

    fn month(self, month: Month) -> String {
        self.period(When::around(month.first_day(), Grain::Month))
            .unwrap_or_default()
    }

    /// A quarter is given by its months, since a company's first is not always the calendar's.
    pub fn months(self, months: Months) -> String {
        if months.count() == 1 {
            return self.month(months.first);
        }
        if months.count() == MONTHS_IN_YEAR && months.first.number() == 1 {
            return months.first.year().to_string();
        }
        format!("{} – {}", self.month(months.first), self.month(months.last))
    }

    pub fn day(self, day: Date) -> String {
        calendar::in_words(&day.to_string(), self.language()).unwrap_or_default()
    }

    /// In the server's time zone, which is usually the person's too.
    pub fn moment(self, moment: Timestamp) -> String {
        let local = TimeZone::system().to_datetime(moment);
        format!("{}, {}", self.day(local.date()), local.strftime("%H:%M"))
    }

    /// How the periods of a block were understood.
    pub fn timing(self, timing: &Timing, pinned: &Pinned) -> String {
        let Timing::Follows { latest, periods } = timing else {
            let is_unclear = *timing == Timing::Unclear && !pinned.is_fixed;
            return self.get(if is_unclear {
                "timing-unclear"
            } else {
                "timing-timeless"
            });
        };
        if pinned.is_fixed {
            let names: Vec<_> = periods
                .iter()
                .map(|(months, _)| self.months(*months))
                .collect();
            return self.with("timing-fixed", [("periods", self.list(&names).into())]);
        }
        let parts: Vec<_> = periods
            .iter()
            .map(|&(months, motion)| {
                format!(
                    "{} → {}",
                    self.months(months),
                    self.motion(months, motion, *latest)
                )
            })
            .collect();
        self.with(
            "timing-follows",
            [("periods", parts.join(self.list_separator(&[","])).into())],
        )
    }

    /// What some months become, in relation to the period of a run.
    fn motion(self, months: Months, motion: Motion, latest: Months) -> String {
        let months_before = latest.last - months.last;
        let id = match motion {
            Motion::YearToDate if months_before > 0 => "motion-earlier-to-date",
            Motion::YearToDate => "motion-to-date",
            Motion::QuarterToDate if months_before > 0 => "motion-apart",
            Motion::QuarterToDate => "motion-quarter-to-date",
            Motion::FromFixedStart => "motion-since",
            Motion::Steps(step) if months.count() > step => "motion-rolling",
            Motion::Steps(_) if months.contains(latest.last) => "motion-same",
            Motion::Steps(_)
                if months.count() < MONTHS_IN_YEAR && months_before == MONTHS_IN_YEAR =>
            {
                "motion-last-year"
            }
            Motion::Steps(step) if (1..=step).contains(&months_before) => "motion-previous",
            Motion::Steps(_) => "motion-apart",
        };
        self.with(
            id,
            [
                ("step", motion.step().into()),
                ("count", months.count().into()),
                ("apart", months_before.abs().into()),
            ],
        )
    }

    /// The periods that a block of a run is about, if it has any.
    pub fn block_periods(self, block: &RunBlock) -> Option<String> {
        let RunContent::Answer {
            periods, is_fixed, ..
        } = &block.content
        else {
            return None;
        };
        let names: Vec<_> = periods.iter().map(|months| self.months(*months)).collect();
        let id = match (names.is_empty(), is_fixed) {
            (true, false) => return None,
            (true, true) => "block-as-pinned",
            (false, true) => "block-fixed",
            (false, false) => "block-periods",
        };
        Some(self.with(id, [("periods", self.list(&names).into())]))
    }

    /// Why a block of a run that has ended has no result.
    pub fn block_problem(self, block: &RunBlock, turn: Option<&Turn>) -> Option<Notice> {
        let (code, mut notice) = match (&block.content, turn) {
            (RunContent::Text(_), _) => return None,
            (RunContent::Blocked(obstacle), _) => {
                (obstacle.into(), Notice::new(self.obstacle(*obstacle), None))
            }
            (_, None) => ("not_run", Notice::new(self.get("block-not-run"), None)),
            (_, Some(turn)) if turn.retelling == Some(Retelling::Hidden) => {
                ("hidden", Notice::new(self.get("block-hidden"), None))
            }
            (_, Some(turn)) => match turn.steps.iter().find_map(|step| step.error.as_ref()) {
                Some(error) => {
                    let mut notice = self.query_notice(error);
                    notice.text =
                        self.with("block-failed", [("cause", notice.text.as_str().into())]);
                    (error.code(), notice)
                }
                None => (turn.status.code(), Notice::new(self.problem(turn)?, None)),
            },
        };
        notice.code = Some(code);
        Some(notice)
    }

    fn obstacle(self, obstacle: Obstacle) -> String {
        let month = match obstacle {
            Obstacle::NoMonth(month) => self.month(month),
            Obstacle::Unclear | Obstacle::ShorterPeriod => String::new(),
        };
        self.with(
            &format!("obstacle-{}", <&str>::from(obstacle)),
            [("month", month.into())],
        )
    }

    pub fn run_period(self, period: Option<&RunPeriod>) -> Option<String> {
        period.map(|period| self.months(period.months))
    }

    /// Its title, and its period if it has one.
    pub fn run_title(self, run: &Run) -> String {
        match self.run_period(run.period.as_ref()) {
            Some(period) => format!("{} · {period}", run.title),
            None => run.title.clone(),
        }
    }

    /// When a run was made, and on what.
    pub fn run_origin(self, run: &Run) -> String {
        let mut parts =
            vec![self.with("run-made", [("moment", self.moment(run.started_at).into())])];
        parts.extend(self.data_state(&run.data));
        if run.is_retold {
            parts.push(self.get("run-retold"));
        } else if !run.clearance.is_unrestricted() {
            parts.push(self.get("run-restricted"));
        }
        parts.join(" · ")
    }

    fn data_state(self, data: &DataState) -> Vec<String> {
        let reach = data
            .last_day
            .map(|day| self.with("run-data-until", [("day", self.day(day).into())]));
        let sizes = data.tables.iter().filter_map(|table| {
            Some(self.named_value(&table.name, &self.count("rows", table.rows?)))
        });
        reach.into_iter().chain(sizes).collect()
    }

    /// A warning for a run whose period the data has not reached.
    pub fn run_warning(self, run: &Run) -> Option<String> {
        let last_day = run.data.last_day.filter(|day| {
            run.period
                .as_ref()
                .is_some_and(|period| *day < period.months.first.first_day())
        })?;
        Some(self.with("run-past-data", [("day", self.day(last_day).into())]))
    }
}
