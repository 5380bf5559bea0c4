//! Traces each column of a result to the stored column that it comes from, for readable titles and units.

use sqlparser::ast::{SelectItem, SetExpr, Statement};

use super::tree::parse;
use crate::domain::text::is_among;
use crate::domain::{Column, Heading, Notes, Schema, Wording, quoted_identifier};

/// These keep the unit of what they are given.
const SAME_UNIT: &str = "avg sum min max median";
const OTHER_FUNCTIONS: &str = "count count_star year quarter month day";

pub fn headings(sql: &str, columns: &[Column], schema: &Schema, notes: &Notes) -> Vec<Heading> {
    let expressions = selected(sql).filter(|expressions| expressions.len() == columns.len());
    let heading = |(index, column): (usize, &Column)| {
        let (expression, is_aliased) = expressions
            .as_ref()
            .map_or((column.name.as_str(), false), |all| {
                (&all[index].0, all[index].1)
            });
        let found = heading(expression, schema, notes);
        if is_aliased {
            Heading {
                unit: found.unit,
                ..Heading::default()
            }
        } else {
            found
        }
    };
    columns.iter().enumerate().map(heading).collect()
}

/// Each expression of the outermost SELECT, and whether it has an alias.
fn selected(sql: &str) -> Option<Vec<(String, bool)>> {
    let Statement::Query(query) = parse(sql)?.pop()? else {
        return None;
    };
    let SetExpr::Select(select) = *query.body else {
        return None;
    };
    let item = |item: &SelectItem| match item {
        SelectItem::UnnamedExpr(expression) => Some((expression.to_string(), false)),
        SelectItem::ExprWithAlias { expr, .. } => Some((expr.to_string(), true)),
        _ => None,
    };
    select.projection.iter().map(item).collect()
}

fn heading(expression: &str, schema: &Schema, notes: &Notes) -> Heading {
    let words: Vec<_> = expression
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .map(str::to_lowercase)
        .collect();
    let is_used = |name: &str| {
        expression == name
            || expression.contains(&quoted_identifier(name))
            || words.contains(&name.to_lowercase())
    };
    let mut used = schema.columns().filter(|(_, column)| is_used(&column.name));
    let stored = used
        .next()
        .filter(|(_, first)| used.all(|(_, other)| other.name == first.name));

    let rest = stored
        .map_or(expression.to_owned(), |(_, column)| {
            expression.replace(&column.name, "")
        })
        .to_lowercase();
    let called = rest.split('(').rev().skip(1).map(|before| {
        before
            .trim_matches('"')
            .rsplit([' ', ','])
            .next()
            .unwrap_or_default()
    });
    let called: Vec<_> = called
        .filter(|function| !is_among(function, "round cast"))
        .collect();
    let function = match called[..] {
        _ if rest.replace("(*)", "").contains(['*', '/', '+', '-']) || rest.contains("case ") => {
            return Heading::default();
        }
        [] => None,
        [function] if is_among(function, SAME_UNIT) || is_among(function, OTHER_FUNCTIONS) => {
            Some(function.trim_end_matches("_star"))
        }
        _ => return Heading::default(),
    };
    let noted = stored
        .and_then(|(table, column)| notes.column(&table.name, &column.name))
        .cloned()
        .unwrap_or_default();
    let name = stored
        .filter(|_| function.is_some())
        .map(|(_, column)| Wording::Plain(column.name.clone()));
    let unit = noted
        .unit
        .filter(|_| function.is_none_or(|function| is_among(function, SAME_UNIT)));
    Heading {
        subject: noted.label.or(name),
        function: function.map(String::from),
        unit,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Language;
    use crate::render::Translator;
    use crate::testing::{schema, step};

    #[test]
    fn columns_get_a_title_and_the_unit_that_they_keep() {
        let notes =
            Notes::parse("tables.ventes.columns.montant = { label = 'Montant HT', unit = '€' }")
                .unwrap();
        for (expression, name, title) in [
            ("montant", "montant", "Montant HT (€)"),
            ("round(avg(montant), 1)", "x", "Montant HT, moyenne (€)"),
            (
                "sum(v.montant) AS total_du_mois",
                "total_du_mois",
                "Total du mois (€)",
            ),
            ("count(*)", "x", "Nombre"),
            ("count(montant) AS n", "n", "N"),
            ("year(date)", "x", "Année"),
            ("100 * montant / 3 AS part", "part", "Part"),
        ] {
            let mut step = step(&[name], serde_json::json!([]));
            step.headings = headings(
                &format!("SELECT {expression} FROM ventes v"),
                &step.table.columns,
                &schema(),
                &notes,
            );
            assert_eq!(Translator(Language::French).title(&step, 0), title);
        }
    }
}
