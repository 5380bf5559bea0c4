//! Rewrites a query so that each reference to a filtered table becomes a subquery of its allowed rows.

use std::ops::Range;

use super::tree::{Reference, Usage};
use super::visible_tables::VisibleTable;
use super::{Checked, Guard};
use crate::domain::QueryError;
use crate::source::filters::{RowFilter, RowFilters, cannot_be_filtered, closed_table};
use crate::sql::tree::byte_offset;

impl Guard {
    /// The text that comes out is checked like any other.
    pub fn check_and_filter(
        &self,
        written: &str,
        filters: &RowFilters,
    ) -> Result<Checked, QueryError> {
        let filtered = self.rewrite(written, |reference| {
            let name = &reference.table.shown_name;
            let condition = match filters.of(name) {
                None => return Ok(None),
                Some(RowFilter::Closed) => return Err(closed_table(name)),
                Some(RowFilter::Where(condition)) => condition,
            };
            let own_name = reference
                .name
                .last()
                .map(ToString::to_string)
                .unwrap_or_default();
            Ok(Some(match reference.usage {
                Usage::Modified => {
                    return Err(cannot_be_filtered("a sample or a version of a table"));
                }
                Usage::Qualifier => own_name,
                Usage::Plain { has_alias: true } => {
                    self.allowed_rows(reference.table, &own_name, condition)?
                }
                Usage::Plain { has_alias: false } => {
                    format!(
                        "{} AS {own_name}",
                        self.allowed_rows(reference.table, &own_name, condition)?
                    )
                }
            }))
        })?;
        self.check(&filtered)
    }

    /// No name in it can be captured by the query around it. Its tables have their schema, so they are not CTEs, and
    /// its columns are listed, so one that has been dropped is an error and not a column of an outer query.
    fn allowed_rows(
        &self,
        table: &VisibleTable,
        own_name: &str,
        condition: &str,
    ) -> Result<String, QueryError> {
        let columns: Vec<_> = table
            .columns
            .iter()
            .map(|column| format!("t.{}", self.rules.dialect.quoted_identifier(&column.name)))
            .collect();
        let subquery = format!(
            "SELECT * FROM (SELECT {} FROM {} AS t) AS {own_name} WHERE {condition} {}",
            columns.join(", "),
            table.qualified_name,
            self.rules.fence
        );
        let qualified = self.rewrite(&subquery, |reference| {
            Ok(Some(reference.table.qualified_name.clone()))
        })?;
        Ok(format!("({qualified})"))
    }

    /// The checked text of a query, with what `replacement` gives in the place of a table's name.
    fn rewrite(
        &self,
        written: &str,
        replacement: impl Fn(&Reference) -> Result<Option<String>, QueryError>,
    ) -> Result<String, QueryError> {
        let (Checked { mut sql, .. }, summary) = self.check_text_and_tree(written)?;
        let mut edits = Vec::new();
        for reference in summary.references {
            if let Some(text) = replacement(&reference)? {
                let range =
                    place_of(&reference, &sql).ok_or_else(|| cannot_be_filtered("this query"))?;
                edits.push((range, text));
            }
        }
        edits.sort_by_key(|(range, _)| range.start);
        for (range, text) in edits.into_iter().rev() {
            sql.replace_range(range, &format!(" {text}"));
        }
        Ok(sql)
    }
}

/// `None` unless the name is really there.
fn place_of(reference: &Reference, sql: &str) -> Option<Range<usize>> {
    let start = byte_offset(sql, reference.name.first()?.span.start, 1)?;
    let end = byte_offset(sql, reference.name.last()?.span.end, 1)?;
    let parts: Vec<_> = reference.name.iter().map(ToString::to_string).collect();
    let is_there =
        sql.get(start..end)?.replace([' ', '\n'], "") == parts.join(".").replace([' ', '\n'], "");
    is_there.then_some(start..end)
}
