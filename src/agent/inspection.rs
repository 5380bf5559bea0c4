//! Looks for what the owner of the data should know before any question: bad keys, and labels with several spellings.

use super::context::knowledge::Knowledge;
use super::view::{Field, View};
use crate::domain::{Remark, RemarkKind, cell_number, cell_text};
use crate::language::spelling::spelled_alike;
use crate::source::{QueryLimits, QueryRequest, Source};

const QUOTED_VALUES: usize = 3;

/// Each finding comes with the name of its table.
type Findings = Vec<(String, Remark)>;

pub fn spellings(knowledge: &Knowledge) -> Findings {
    let mut findings = Vec::new();
    for (table, column) in knowledge.schema.columns() {
        let values = knowledge.values.all_of(&table.name, &column.name);
        let groups = spelled_alike(values.into_iter().flatten());
        if let Some(first) = groups.first() {
            let mut remark = Remark::new(RemarkKind::Spellings, &column.name);
            for spelling in first {
                remark.add(0, spelling);
            }
            findings.push((table.name.clone(), remark.counting(groups.len())));
        }
    }
    findings
}

pub async fn keys(source: &dyn Source, view: &View, limits: QueryLimits) -> Findings {
    let dialect = source.dialect();
    let table = |field: Field| dialect.table_name(view.table(field.part));
    let column = |field: Field| dialect.quoted_identifier(&view.column(field).name);
    let mut findings = Vec::new();
    for key in view.found_keys() {
        let (child, parent) = (key.child, key.parent);
        let (own, other) = (column(child), column(parent));
        let unmatched = format!(
            "SELECT DISTINCT {own} FROM {} WHERE {own} NOT IN (SELECT {other} FROM {} WHERE {other} IS NOT NULL)",
            table(child),
            table(parent)
        );
        let subject = format!(
            "{} → {}",
            view.column(child).name,
            view.table(parent.part).name
        );
        let mut searches = vec![(
            child,
            Remark::new(RemarkKind::UnmatchedKeys, &subject),
            unmatched,
        )];
        if !key.is_parent_unique {
            let repeated = format!(
                "SELECT {other} FROM {} GROUP BY 1 HAVING count({other}) > 1",
                table(parent)
            );
            searches.push((
                parent,
                Remark::new(RemarkKind::RepeatedKeys, &view.column(parent).name),
                repeated,
            ));
        }
        for (field, remark, sql) in searches {
            let name = view.table(field.part).name.clone();
            let finding = with_values(remark, &sql, source, limits)
                .await
                .map(|remark| (name, remark));
            // Several tables may refer to one key.
            findings.extend(finding.filter(|finding| !findings.contains(finding)));
        }
    }
    findings
}

/// Counts the values that a query finds, and quotes the first. `None` if it finds none, or fails.
async fn with_values(
    mut remark: Remark,
    sql: &str,
    source: &dyn Source,
    limits: QueryLimits,
) -> Option<Remark> {
    let sql = format!(
        "SELECT *, count(*) OVER () FROM ({sql}) AS found ORDER BY 1 LIMIT {QUOTED_VALUES}"
    );
    let rows = source
        .query(QueryRequest::new(sql, limits))
        .await
        .ok()?
        .rows;
    for row in &rows {
        remark.add(0, &cell_text(row.first()?));
    }
    Some(remark.counting(cell_number(rows.first()?.last()?)? as u64))
}
