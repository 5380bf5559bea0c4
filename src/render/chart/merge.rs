//! Makes one result of several that differ only by their conditions, so that one chart can show them all.

use super::vega_lite::MAX_SERIES;
use crate::domain::{Column, Filter, Heading, Operator, Role, Step, Table};
use crate::render::Translator;

/// `None` unless they have the same columns, and each is about something else. A new column says what.
pub fn merged(steps: &[&Step], t: Translator) -> Option<Step> {
    let [first, others @ ..] = steps else {
        return None;
    };
    if !(1..MAX_SERIES).contains(&others.len()) || !steps.iter().all(|step| is_like(step, first)) {
        return None;
    }
    let filters: Vec<_> = steps
        .iter()
        .map(|step| step.filters.as_deref())
        .collect::<Option<_>>()?;
    let is_common = |filter: &&Filter| filters.iter().all(|own| own.contains(filter));

    let mut table = Table {
        columns: first.table.columns.clone(),
        truncated: steps.iter().any(|step| step.table.truncated),
        limit_reached: steps.iter().any(|step| step.table.limit_reached),
        rows: Vec::new(),
    };
    let mut names = Vec::new();
    let mut column_name = None;
    for (step, own) in steps.iter().zip(&filters) {
        let particular: Vec<_> = own
            .iter()
            .filter(|filter| !is_common(filter))
            .cloned()
            .collect();
        let name = match &particular[..] {
            [] => t.get("merged-whole"),
            [Filter::Comparison(comparison)] if comparison.operator == Operator::Is => {
                column_name.get_or_insert_with(|| t.comparison_subject(comparison));
                let values = comparison.values.iter();
                t.list(
                    &values
                        .map(|value| t.compared_value(value, comparison.part))
                        .collect::<Vec<_>>(),
                )
            }
            _ => t.filters(&particular),
        };
        if names.contains(&name) {
            return None;
        }
        let rows = step.table.rows.iter();
        table
            .rows
            .extend(rows.map(|row| [&row[..], &[name.as_str().into()]].concat()));
        names.push(name);
    }
    table.columns.push(Column {
        name: column_name.unwrap_or_else(|| t.get("computed-category")),
        sql_type: "VARCHAR".into(),
    });

    // An alias or a label may name one side only, as `rain_in_paris` does.
    let mut headings = first.headings.clone();
    for (index, heading) in headings.iter_mut().enumerate() {
        let name = |step: &Step| {
            (
                step.table.columns[index].name.clone(),
                step.headings[index].label.clone(),
            )
        };
        if others.iter().any(|other| name(other) != name(first)) {
            heading.label = None;
            heading.prefers_alias = false;
            heading.is_unnamed = true;
        }
    }
    headings.push(Heading {
        role: Role::Label,
        ..Heading::default()
    });
    Some(Step {
        table,
        headings,
        filters: Some(filters[0].iter().filter(is_common).cloned().collect()),
        chart_hint: first.chart_hint,
        ..Step::default()
    })
}

fn is_like(step: &Step, other: &Step) -> bool {
    let is_same = |(one, other): (&Heading, &Heading)| {
        (one.role, &one.unit, one.quantity, &one.computation)
            == (other.role, &other.unit, other.quantity, &other.computation)
            && one.role != Role::Unknown
    };
    let mut columns = step.table.columns.iter().zip(&other.table.columns);
    step.table.rows.len() > 1
        && step.headings.len() == step.table.columns.len()
        && step.headings.len() == other.headings.len()
        && step.headings.iter().zip(&other.headings).all(is_same)
        && columns.all(|(one, other)| {
            one.sql_type == other.sql_type && (one.name == other.name || is_computed(step, one))
        })
}

/// A stored column is known by its name alone.
fn is_computed(step: &Step, column: &Column) -> bool {
    let mut pairs = step.table.columns.iter().zip(&step.headings);
    pairs.any(|(own, heading)| own == column && heading.computation.is_some())
}
