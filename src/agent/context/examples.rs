//! Worked examples for data that has no notes, derived from its schema. A small model copies their shapes.

use super::knowledge::Knowledge;
use crate::domain::{Column, Example, identifier, literal};
use crate::language::outline::Outline;

pub fn derived(knowledge: &Knowledge) -> Vec<Example> {
    let outlines = Outline::of(&knowledge.schema);
    let count = |outline: &Outline| Example {
        question: format!("Combien de lignes dans {} ?", outline.table.name),
        sql: format!("SELECT count(*) FROM {}", outline.table.sql_name()),
    };
    // The main table comes last, since a small model reaches for what it read last.
    let mut examples: Vec<_> = outlines.iter().take(2).rev().map(count).collect();
    examples.extend(
        outlines
            .first()
            .into_iter()
            .flat_map(|main| about(main, knowledge)),
    );
    examples
}

fn about(outline: &Outline, knowledge: &Knowledge) -> Vec<Example> {
    let Outline {
        table,
        measures,
        categories,
        date,
    } = outline;
    let (from, mut examples) = (table.sql_name(), Vec::new());
    let mut add = |question: String, select: String, rest: String| {
        examples.push(Example {
            question,
            sql: format!("SELECT {select} FROM {from} {rest}")
                .trim_end()
                .into(),
        });
    };
    let named = |column: &&Column| {
        (
            column.name.replace('_', " "),
            identifier(&column.name).into_owned(),
        )
    };
    let filter = |column: &Column, row| {
        let value = knowledge.disclosure.sample(table, column, row)?;
        Some((
            format!("WHERE {} = {}", identifier(&column.name), literal(&value)),
            value,
        ))
    };
    let (first, last) = (categories.first(), categories.last());
    let Some((main, main_sql)) = measures.first().map(named) else {
        if let Some((name, sql)) = first.map(named) {
            add(
                format!("Combien de lignes pour chaque {name} ?"),
                format!("{sql}, count(*)"),
                format!("GROUP BY {sql}"),
            );
        }
        if let Some((condition, value)) = last.and_then(|column| filter(column, 0)) {
            add(
                format!("Combien de lignes pour {value} ?"),
                "count(*)".into(),
                condition,
            );
        }
        return examples;
    };
    let (other, other_sql) = measures
        .get(1)
        .map_or((main.clone(), main_sql.clone()), named);
    let total = format!("sum({main_sql})");

    add(
        format!("Combien de lignes ont {other} sous 20 ?"),
        "count(*)".into(),
        format!("WHERE {other_sql} < 20"),
    );
    if let Some((name, sql)) = first.map(named) {
        let grouped = format!("GROUP BY {sql} ORDER BY {total} DESC");
        add(
            format!("Donne {main} pour chaque {name}."),
            format!("{sql}, {total}"),
            grouped.clone(),
        );
        add(
            format!("Quel {name} arrive en tête ?"),
            format!("{sql}, {total}"),
            format!("{grouped} LIMIT 1"),
        );
    }
    if let Some((_, day)) = date.as_ref().map(named) {
        let month = format!("date_trunc('month', {day})");
        add(
            format!("Trace {main} mois par mois."),
            format!("{month} AS mois, {total}"),
            "GROUP BY 1 ORDER BY 1".into(),
        );
        add(
            format!("Cumul de {main} en octobre ?"),
            total.clone(),
            format!(
                "WHERE {} = 10",
                knowledge
                    .dialect
                    .date_part(crate::domain::DatePart::Month, &day)
            ),
        );
    }
    if let Some((condition, value)) = last.and_then(|column| filter(column, 0)) {
        add(
            format!("Moyenne de {other} pour {value} ?"),
            format!("avg({other_sql})"),
            condition,
        );
    }
    if let Some((condition, value)) = first.and_then(|column| filter(column, 1)) {
        add(
            format!("Cumul de {main} pour {value} ?"),
            total.clone(),
            condition,
        );
    }
    add(
        "Combien cela fait-il en tout ?".into(),
        total,
        String::new(),
    );
    examples
}
