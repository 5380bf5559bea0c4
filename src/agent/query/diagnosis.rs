//! Finds out which conditions of a query match nothing, and what the data holds instead.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use super::miss::Miss;
use super::probe::{Probe, StoredColumn};
use super::spelling::{Candidate, clear_match};
use crate::agent::context::linking::StoredValue;
use crate::domain::{Operator, Substitution, Table, Value, cell_text};
use crate::sql::Dialect;
use crate::sql::filters::{Conditions, LocatedComparison, RequiredComparison};

/// How many comparisons are checked, and how many values in each. Every check may cost a query.
const MAX_CHECKS: usize = 12;
/// A column of integers that all lie in this range is taken for a column of years.
const PLAUSIBLE_YEARS: RangeInclusive<u16> = 1900..=2100;

#[derive(Default)]
pub struct Diagnosis {
    pub misses: Vec<Miss>,
    /// The missing values that have one clear counterpart in the data.
    pub substitutions: Vec<Substitution>,
    /// The changes to the query's text that make those substitutions.
    edits: Vec<Edit>,
}

struct Edit {
    range: Range<usize>,
    replacement: String,
}

impl Diagnosis {
    /// Checks the conditions of a query that gave `result`.
    pub async fn of(conditions: &Conditions, result: &Table, probe: &Probe<'_>) -> Self {
        let mut diagnosis = Self::default();
        for required in conditions.required.iter().take(MAX_CHECKS) {
            let located = &required.located;
            let Some((table, column)) = conditions.column(&located.comparison, probe.schema())
            else {
                continue;
            };
            // Proving that no row matches would scan a table that was too large to count.
            if table.rows.is_none() {
                continue;
            }
            let stored = StoredColumn { table, column };
            if column.is_text() {
                diagnosis.check_text(located, stored, result, probe).await;
            } else if looks_empty(result)
                && let Some(condition) = whole_condition_on_column(required, conditions)
            {
                diagnosis.check_range(condition, stored, probe).await;
            }
        }
        diagnosis
    }

    /// The query with every substitution made.
    pub fn corrected(&self, sql: &str) -> String {
        // Editing from the end keeps the ranges of the remaining edits valid.
        let mut edits: Vec<_> = self.edits.iter().collect();
        edits.sort_by_key(|edit| Reverse(edit.range.start));
        let mut corrected = sql.to_owned();
        for edit in edits {
            corrected.replace_range(edit.range.clone(), &edit.replacement);
        }
        corrected
    }

    async fn check_text(
        &mut self,
        located: &LocatedComparison,
        stored: StoredColumn<'_>,
        result: &Table,
        probe: &Probe<'_>,
    ) {
        let comparison = &located.comparison;
        let is_search = matches!(comparison.operator, Operator::Is | Operator::Like);
        if !is_search || comparison.part.is_some() {
            return;
        }
        // One missing value among several leaves a result that looks complete, so exact values are always checked.
        // A pattern, or a comparison that ignores case or accents, is checked only if it matches nothing at all.
        let is_exact = comparison.operator == Operator::Is && located.normalisers.is_empty();
        let needs_check = is_exact
            || (looks_empty(result) && probe.matches_nothing(stored.table, &located.sql).await);
        if !needs_check {
            return;
        }

        let values = comparison.values.iter().zip(&located.string_ranges);
        for (value, range) in values.take(MAX_CHECKS) {
            let Some(range) = range.clone() else {
                continue;
            };
            if is_exact && !probe.lacks(stored, value).await {
                continue;
            }
            let written = if is_exact {
                value
            } else {
                value.trim_matches('%')
            };
            let missing = MissingValue {
                written,
                range,
                located,
                stored,
            };
            self.add_missing_value(missing, probe).await;
        }
    }

    async fn add_missing_value(&mut self, missing: MissingValue<'_>, probe: &Probe<'_>) {
        let nearest = probe.nearest_values(missing.stored, missing.written).await;
        let elsewhere = probe.values_elsewhere(missing.stored, missing.written);
        let candidates = missing.candidates(&nearest, &elsewhere);
        if let Some(meant) = clear_match(missing.written, &candidates) {
            self.add_substitution(&missing, meant, probe.dialect());
        }
        self.misses.push(Miss::Value {
            column: missing.stored.column.name.clone(),
            written: missing.written.into(),
            nearest,
            elsewhere,
        });
    }

    fn add_substitution(&mut self, missing: &MissingValue, meant: &Candidate, dialect: &Dialect) {
        // The stored value goes through the same functions as its column, or the two would not be equal.
        let mut replacement = dialect.literal(meant.value);
        for normaliser in &missing.located.normalisers {
            replacement = format!("{normaliser}({replacement})");
        }
        self.edits.push(Edit {
            range: missing.range.clone(),
            replacement,
        });
        if meant.is_in_other_column
            && let Some(range) = missing.located.column_range.clone()
        {
            let replacement = dialect.identifier(meant.column).into();
            self.edits.push(Edit { range, replacement });
        }
        self.substitutions.push(Substitution {
            written: missing.written.into(),
            stored: meant.value.into(),
            column: meant.column.into(),
        });
    }

    async fn check_range(
        &mut self,
        condition: String,
        stored: StoredColumn<'_>,
        probe: &Probe<'_>,
    ) {
        if !probe.matches_nothing(stored.table, &condition).await {
            return;
        }
        let Some((first, last)) = probe.min_and_max(stored).await else {
            return;
        };
        let is_period = stored.column.is_date() || (is_year(&first) && is_year(&last));
        self.misses.push(Miss::Range {
            condition,
            column: stored.column.name.clone(),
            first,
            last,
            is_period,
        });
    }
}

/// A string of the query that the column it is compared with lacks.
struct MissingValue<'a> {
    written: &'a str,
    /// Its place in the query.
    range: Range<usize>,
    located: &'a LocatedComparison,
    stored: StoredColumn<'a>,
}

impl<'a> MissingValue<'a> {
    /// The stored values that could take its place in the query.
    fn candidates(
        &self,
        nearest: &'a [String],
        elsewhere: &'a [StoredValue],
    ) -> Vec<Candidate<'a>> {
        let mut candidates = Vec::new();
        for value in nearest {
            candidates.push(Candidate {
                value,
                column: &self.stored.column.name,
                is_in_other_column: false,
            });
        }
        // The comparison can move to another column of its table only if it has no other value.
        if self.located.comparison.values.len() > 1 {
            return candidates;
        }
        for other in elsewhere {
            if other.table == self.stored.table.name {
                candidates.push(Candidate {
                    value: &other.value,
                    column: &other.column,
                    is_in_other_column: true,
                });
            }
        }
        candidates
    }
}

/// Whether a result could come from no rows at all. An aggregate over no rows gives one row, of NULL or 0.
pub fn looks_empty(table: &Table) -> bool {
    table.rows.len() <= 1 && table.rows.iter().flatten().all(is_null_or_zero)
}

fn is_null_or_zero(cell: &Value) -> bool {
    cell.is_null() || cell_text(cell).parse() == Ok(0.0)
}

/// All the comparisons on one column in one group, joined by AND. They are checked together because each bound of a
/// missing year matches some rows on its own. Only the first of them gets the condition, so that it is checked once.
fn whole_condition_on_column(
    required: &RequiredComparison,
    conditions: &Conditions,
) -> Option<String> {
    let column = &required.located.comparison.column;
    let mut parts = Vec::new();
    for other in &conditions.required {
        if other.group != required.group || other.located.comparison.column != *column {
            continue;
        }
        if parts.is_empty() && !std::ptr::eq(other, required) {
            return None;
        }
        parts.push(other.located.sql.as_str());
    }
    Some(parts.join(" AND "))
}

fn is_year(text: &str) -> bool {
    text.parse()
        .is_ok_and(|year| PLAUSIBLE_YEARS.contains(&year))
}
