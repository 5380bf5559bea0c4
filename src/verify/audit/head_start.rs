//! Sends the audit's most common probe while a simple query is still running, so that the two take the time of one.

use super::missing_values;
use super::prober::Prober;
use super::subject::Subject;
use crate::domain::Table;
use crate::source::Source;
use crate::source::values::ValueIndex;
use crate::sql::analysis::Analysis;

/// On a larger table, the query has work for every core.
const MAX_TABLE_ROWS: u64 = 2_000_000;

/// The answers stay with the prober's [`super::Answers`], where the audit finds them.
pub async fn head_start(analysis: &Analysis, values: &ValueIndex, prober: &Prober<'_>) {
    if !has_cheap_probes(analysis, prober.source) {
        return;
    }
    let Some(meanings) = analysis.output_meanings() else {
        return;
    };
    let meanings: Vec<_> = meanings.into_iter().cloned().collect();
    let before_any_row = Subject {
        analysis,
        table: &Table::default(),
        meanings: &meanings,
        values,
        prober,
        is_for_report: false,
    };
    missing_values::check(&before_any_row).await;
}

/// Whether each is one scan of a small table in memory, and so costs little if the query turns out to fail.
fn has_cheap_probes(analysis: &Analysis, source: &dyn Source) -> bool {
    let [block] = &analysis.blocks[..] else {
        return false;
    };
    let [relation] = &block.relations[..] else {
        return false;
    };
    let name = relation.table.as_deref();
    let rows = name.and_then(|name| source.schema().table(name)?.rows);
    let mut predicates = block.predicates.iter();
    source.is_embedded()
        && rows.is_some_and(|rows| rows <= MAX_TABLE_ROWS)
        && predicates.all(|predicate| predicate.comparison.is_some())
}
