//! Finds out which conditions of a query match nothing, and what the data holds instead.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use super::miss::Miss;
use super::probe::{Probe, StoredColumn};
use super::spelling::{Candidate, clear_match};
use crate::domain::{Operator, Substitution, Table, Value, cell_text};
use crate::language::spelling::are_spelled_alike;
use crate::source::values::StoredValue;
use crate::sql::Dialect;
use crate::sql::analysis::{Analysis, Block, LocatedComparison, Predicate};

/// How many comparisons are checked, and how many values in each. Every check may cost a query.
const MAX_CHECKS: usize = 12;
/// A column of integers that all lie in this range is taken for a column of years.
const PLAUSIBLE_YEARS: RangeInclusive<u16> = 1900..=2100;

#[derive(Default)]
pub struct Diagnosis {
    pub misses: Vec<Miss>,
    /// The missing values that are stored in another case, or with other accents or punctuation.
    pub substitutions: Vec<Substitution>,
    /// Those that are only near a stored value, which may be another thing: Martin is not Martine.
    pub suggestions: Vec<Substitution>,
    /// The changes to the query's text that make those substitutions.
    edits: Vec<Edit>,
}

struct Edit {
    range: Range<usize>,
    replacement: String,
}

impl Diagnosis {
    /// Checks the conditions of a query that gave `result`.
    pub async fn of(analysis: &Analysis, result: &Table, probe: &Probe<'_>) -> Self {
        let mut diagnosis = Self::default();
        let mut comparisons: Vec<_> = analysis.predicates().collect();
        comparisons.retain(|(_, predicate)| predicate.comparison.is_some());
        for (block, predicate) in comparisons.into_iter().take(MAX_CHECKS) {
            let Some(located) = &predicate.comparison else {
                continue;
            };
            // Proving that no row matches would scan a table that was too large to count.
            let table = probe.schema().table(&located.stored.table);
            let Some(table) = table.filter(|table| table.rows.is_some()) else {
                continue;
            };
            let column = &located.stored.column;
            let stored = StoredColumn { table, column };
            if column.is_text() {
                diagnosis.check_text(located, stored, result, probe).await;
            } else if looks_empty(result)
                && let Some(condition) = whole_condition_on_column(block, predicate, located)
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
        match clear_match(missing.written, &candidates) {
            Some(meant) if are_spelled_alike(missing.written, meant.value) => {
                self.add_substitution(&missing, meant, probe.dialect());
            }
            Some(meant) => self.suggestions.push(missing.replaced_by(meant)),
            None => {}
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
        self.substitutions.push(missing.replaced_by(meant));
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
    fn replaced_by(&self, meant: &Candidate) -> Substitution {
        Substitution {
            written: self.written.into(),
            stored: meant.value.into(),
            column: meant.column.into(),
        }
    }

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

/// All the comparisons on one column in one clause, joined by AND. They are checked together because each bound of a
/// missing year matches some rows on its own. Only the first of them gets the condition, so that it is checked once.
fn whole_condition_on_column(
    block: &Block,
    predicate: &Predicate,
    located: &LocatedComparison,
) -> Option<String> {
    let comparisons = block
        .clause(predicate.clause)
        .filter_map(|other| other.comparison.as_ref());
    let on_column: Vec<_> = comparisons
        .filter(|other| other.stored == located.stored)
        .collect();
    let parts: Vec<_> = on_column.iter().map(|other| other.sql.as_str()).collect();
    std::ptr::eq(*on_column.first()?, located).then(|| parts.join(" AND "))
}

fn is_year(text: &str) -> bool {
    text.parse()
        .is_ok_and(|year| PLAUSIBLE_YEARS.contains(&year))
}
