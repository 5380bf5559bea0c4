//! Gives each CTE a name that no table has.
//!
//! A server may not agree with the guard on where a CTE is in scope. MariaDB does not see an outer CTE from inside a
//! nested WITH, and would read the hidden table of that name. Once it is renamed, it finds nothing.

use super::Guard;
use super::tree::CteName;
use crate::domain::QueryError;
use crate::source::remote::errors::refused;
use crate::sql::tree::byte_offset;

/// MySQL takes names of up to 64 characters.
const MAX_KEPT_CHARACTERS: usize = 40;

impl Guard {
    pub(super) fn with_ctes_renamed(
        &self,
        sql: &str,
        names: &[CteName],
    ) -> Result<String, QueryError> {
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|cte| cte.name.span.start);
        let mut renamed = sql.to_owned();
        for cte in names.into_iter().rev() {
            let span = cte.name.span;
            let (Some(start), Some(end)) = (
                byte_offset(sql, span.start, 1),
                byte_offset(sql, span.end, 1),
            ) else {
                return Err(refused(
                    "The CTEs could not be checked. Write the query more simply.",
                ));
            };
            // The old name stays in the new one, for errors to make sense.
            let kept: String = cte.name.value.chars().take(MAX_KEPT_CHARACTERS).collect();
            let mut text = self
                .rules
                .dialect
                .quoted_identifier(&format!("{kept} (CTE {})", cte.number));
            if cte.needs_alias {
                text = format!("{text} AS {}", &sql[start..end]);
            }
            renamed.replace_range(start..end, &format!(" {text}"));
        }
        Ok(renamed)
    }
}
