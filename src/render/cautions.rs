//! Cautions in words that a manager can act on, and the calculations behind figures.

use super::Translator;
use crate::domain::text::clip;
use crate::domain::{
    Amount, Calculation, Caution, Check, Computation, Doubt, Keys, Operation, Step, Turn,
};
use crate::language::{calendar, numbers};

const MAX_VALUE_BYTES: usize = 60;
/// A sum of more numbers than this is described, and not written out.
const MAX_WRITTEN_OPERANDS: usize = 6;
const MILLION: f64 = 1e6;
const PERCENT: f64 = 100.0;

impl Translator {
    /// The cautions that go with the rows of those steps when they leave the page. A contradiction is about the
    /// sentence, which does not.
    pub fn cautions_on_rows(self, turn: &Turn, steps: &[usize]) -> Vec<String> {
        let cautions = turn.answer.cautions.iter();
        let on_rows = cautions.filter(|caution| {
            steps.contains(&caution.step) && caution.doubt.check() != Check::Contradiction
        });
        on_rows.map(|caution| self.caution(turn, caution)).collect()
    }

    /// One of the turn's cautions. It names a row as its table does.
    pub fn caution(self, turn: &Turn, caution: &Caution) -> String {
        let mut doubt = caution.doubt.clone();
        if let Doubt::MissingValues { group, .. } = &mut doubt
            && !group.is_empty()
            && let Some(step) = turn.steps.get(caution.step)
            && let Some(row) = caution.row.and_then(|row| step.table.rows.get(row))
        {
            let fields = self.fields(step);
            let keys = fields
                .iter()
                .zip(row)
                .filter(|(field, _)| field.heading.computation == Some(Computation::Group));
            let names: Vec<_> = keys
                .map(|(field, value)| field.text_as_name(value))
                .collect();
            if !names.is_empty() {
                *group = names.join(", ");
            }
        }
        self.doubt(&doubt)
    }

    fn doubt(self, doubt: &Doubt) -> String {
        let rows = |count: &u64| self.count("rows", *count).into();
        let day = |iso: &str| {
            calendar::in_words(iso, self.language())
                .unwrap_or_default()
                .into()
        };
        match doubt {
            Doubt::RepeatedRows {
                table,
                joined,
                keys,
                times,
                extra_rows,
                amount,
            } => {
                let id = match (keys.column.is_empty(), keys.count) {
                    (true, _) => "caution-repeated",
                    (false, 1) => "caution-repeated-key",
                    (false, _) => "caution-repeated-keys",
                };
                self.with(
                    id,
                    [
                        ("table", table.into()),
                        ("joined", joined.into()),
                        ("column", keys.column.as_str().into()),
                        ("keys", self.keys(keys).into()),
                        ("count", self.integer(keys.count).into()),
                        ("times", (*times).into()),
                        ("effect", self.effect(1.0, amount, *extra_rows).into()),
                    ],
                )
            }
            Doubt::DroppedRows {
                table,
                joined,
                keys,
                rows,
                amount,
            } => {
                let id = if keys.examples.is_empty() {
                    "caution-dropped-blank"
                } else {
                    "caution-dropped"
                };
                self.with(
                    id,
                    [
                        ("table", table.into()),
                        ("joined", joined.into()),
                        ("column", keys.column.as_str().into()),
                        ("keys", self.keys(keys).into()),
                        ("count", keys.count.into()),
                        ("effect", self.effect(-1.0, amount, *rows).into()),
                    ],
                )
            }
            Doubt::MissingValues {
                column,
                group,
                missing_rows,
                rows: all,
            } => {
                let id = if group.is_empty() {
                    "caution-missing"
                } else {
                    "caution-missing-in"
                };
                self.with(
                    id,
                    [
                        ("column", column.into()),
                        ("group", clip(group, MAX_VALUE_BYTES).into()),
                        ("missing", rows(missing_rows)),
                        ("all", self.integer(*all).into()),
                        (
                            "share",
                            self.decimal(*missing_rows as f64 / *all as f64 * PERCENT, 0)
                                .into(),
                        ),
                    ],
                )
            }
            Doubt::MissingExcluded {
                column,
                missing_rows,
                rows: all,
            } => self.with(
                "caution-excluded",
                [
                    ("column", column.into()),
                    ("missing", rows(missing_rows)),
                    ("all", self.integer(*all).into()),
                ],
            ),
            Doubt::PartialPeriod {
                edge,
                day: iso,
                covered_days,
                days,
            } => {
                let id = format!("caution-partial-{}", <&str>::from(edge));
                self.with(
                    &id,
                    [
                        ("day", day(iso)),
                        ("covered", (*covered_days).into()),
                        ("days", (*days).into()),
                    ],
                )
            }
            Doubt::UncertainQuery { about } => {
                self.get(&format!("caution-uncertain-{}", <&str>::from(about)))
            }
            Doubt::OtherDefinition { metric, sql } => self.with(
                "caution-other-definition",
                [("metric", metric.into()), ("sql", sql.into())],
            ),
            Doubt::IgnoredCondition { condition } => {
                self.with("caution-ignored", [("condition", condition.into())])
            }
            Doubt::OtherSpellings {
                column,
                spellings,
                rows: count,
                amount,
            } => self.with(
                "caution-spellings",
                [
                    ("column", column.into()),
                    ("spellings", self.quoted(spellings).into()),
                    ("effect", self.extent(*count, amount).into()),
                ],
            ),
            Doubt::SplitSpellings { spellings } => self.with(
                "caution-split",
                [("spellings", self.quoted(spellings).into())],
            ),
            Doubt::DateBound {
                day: iso,
                rows: count,
                amount,
                ..
            } => self.with(
                "caution-date-bound",
                [
                    ("day", day(iso)),
                    ("effect", self.extent(*count, amount).into()),
                ],
            ),
            Doubt::MeanOfMeans {
                smallest_group,
                largest_group,
                mean_of_rows,
            } => {
                let groups = [
                    ("smallest", self.integer(*smallest_group).into()),
                    ("largest", self.integer(*largest_group).into()),
                ];
                let mut text = self.with("caution-means", groups);
                if let Some(mean) = mean_of_rows {
                    text += " ";
                    text += &self.with(
                        "caution-mean-of-rows",
                        [("mean", self.amount(mean.value, &mean.unit).into())],
                    );
                }
                text
            }
            Doubt::Contradiction { objected, passage } => self.with(
                &format!("caution-{}", <&str>::from(objected)),
                [("passage", passage.into())],
            ),
        }
    }

    /// Says which checks of a query could not be made, if any.
    pub fn skipped_checks(self, step: &Step) -> Option<String> {
        let name = |check: &Check| self.get(&format!("check-{}", check.code()));
        let names: Vec<_> = step.skipped_checks.iter().map(name).collect();
        (!names.is_empty())
            .then(|| self.with("checks-skipped", [("checks", names.join(", ").into())]))
    }

    fn keys(self, keys: &Keys) -> String {
        let examples: Vec<_> = keys
            .examples
            .iter()
            .map(|key| clip(key, MAX_VALUE_BYTES))
            .collect();
        let more = if keys.count > examples.len() as u64 {
            "…"
        } else {
            ""
        };
        examples.join(", ") + more
    }

    fn quoted(self, texts: &[String]) -> String {
        let quoted =
            |text: &String| self.with("quoted", [("text", clip(text, MAX_VALUE_BYTES).into())]);
        texts.iter().map(quoted).collect::<Vec<_>>().join(", ")
    }

    /// What a fault adds to a figure, or takes from it: an amount if it is a sum, else rows.
    fn effect(self, sign: f64, amount: &Option<Amount>, rows: u64) -> String {
        let (signed, size) = match amount {
            Some(amount) => (
                sign * amount.value,
                self.amount(amount.value.abs(), &amount.unit),
            ),
            None => (sign, self.count("rows", rows)),
        };
        format!("{}{size}", if signed < 0.0 { '−' } else { '+' })
    }

    fn extent(self, rows: u64, amount: &Option<Amount>) -> String {
        let rows = self.count("rows", rows);
        match amount {
            Some(amount) => format!("{rows}, {}", self.amount(amount.value, &amount.unit)),
            None => rows,
        }
    }

    /// Large sums of money are all in millions, so that they can be compared at a glance.
    fn amount(self, value: f64, unit: &Option<String>) -> String {
        let unit = unit.as_deref().unwrap_or_default();
        if ["€", "$", "£"].contains(&unit) && value.abs() >= MILLION / 10.0 {
            return format!("{}\u{a0}M{unit}", self.decimal(value / MILLION, 2));
        }
        let number = self.number((value * PERCENT).round() / PERCENT);
        format!("{number}\u{a0}{unit}").trim_end().into()
    }

    fn number(self, value: f64) -> String {
        numbers::localised(&numbers::rounded(value), self.language())
    }

    /// Such as "(450.58 − 477.53) ÷ 477.53".
    pub fn calculation(self, calculation: &Calculation) -> String {
        let count = calculation.operands.len();
        let operand = |value: &f64| {
            if *value < 0.0 {
                format!("({})", self.number(*value))
            } else {
                self.number(*value)
            }
        };
        let written: Vec<_> = calculation
            .operands
            .iter()
            .take(MAX_WRITTEN_OPERANDS)
            .map(operand)
            .collect();
        let id = format!("calculation-{}", <&str>::from(calculation.operation));
        let is_short = count <= MAX_WRITTEN_OPERANDS;
        match (calculation.operation, &written[..]) {
            (Operation::Sum, _) if is_short => written.join(" + "),
            (Operation::Mean, _) if is_short => format!("({}) ÷ {count}", written.join(" + ")),
            (Operation::Difference, [a, b]) => format!("{a} − {b}"),
            (Operation::Change, [a, b]) => format!("({a} − {b}) ÷ {b}"),
            (Operation::Ratio, [a, b]) => format!("{a} ÷ {b}"),
            (Operation::Remainder, [a, b]) => format!("({b} − {a}) ÷ {b}"),
            (Operation::Product, [a, b]) => format!("{a} × {b}"),
            _ => self.with(
                &id,
                [("count", count.into()), ("value", written.concat().into())],
            ),
        }
    }
}
