//! `ignored_condition`: the question names a stored value or a period that no query of the turn applies.

mod fiscal;
mod periods;
mod query;
mod question;

use jiff::civil::Date;

use self::query::{Query, Use};
use self::question::{Question, Wanted};
use crate::domain::{Doubt, FiscalStart, Schema, Table};
use crate::language::fiscal::fiscal_periods;
use crate::source::values::ValueIndex;
use crate::sql::analysis::Analysis;

/// What a question names, and the queries so far have not applied.
#[derive(Default)]
pub struct Conditions(Vec<Condition>);

struct Condition {
    text: String,
    wanted: Wanted,
    /// A query has read a table that it could apply to.
    is_relevant: bool,
}

impl Conditions {
    /// `is_schema_word` tells the folded words that are about the columns, and so name no value.
    pub fn of(
        question: &str,
        today: Date,
        fiscal_start: Option<FiscalStart>,
        values: &ValueIndex,
        is_schema_word: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut named = Question::new(question).conditions(today, values, is_schema_word);
        fiscal::read(&mut named, fiscal_periods(question, fiscal_start, today));
        let conditions = named.into_iter().map(|(range, wanted)| Condition {
            text: question[range].into(),
            wanted,
            is_relevant: false,
        });
        Self(conditions.collect())
    }

    /// Crosses off what a query applies. One that cannot be analysed may apply anything.
    pub fn apply(&mut self, analysis: Option<&Analysis>, table: &Table, schema: &Schema) {
        let Some(analysis) = analysis else {
            self.0.clear();
            return;
        };
        let query = Query {
            analysis,
            table,
            schema,
            meanings: analysis.meanings(table),
        };
        self.0.retain_mut(|condition| {
            let found = match &condition.wanted {
                Wanted::Value(value) => query.use_of_value(value),
                Wanted::Fiscal(period) => query.use_of_fiscal_period(period),
                Wanted::Period(_) if query.has_label_with(&condition.text) => Use::Applied,
                Wanted::Period(period) => query.use_of_period(period),
            };
            condition.is_relevant |= found == Use::Ignored;
            found != Use::Applied
        });
    }

    pub fn ignored(&self) -> impl Iterator<Item = Doubt> {
        let relevant = self.0.iter().filter(|condition| condition.is_relevant);
        relevant.map(|condition| Doubt::IgnoredCondition {
            condition: condition.text.clone(),
        })
    }
}
