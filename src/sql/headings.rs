//! Traces each column of a result to the stored column that it comes from, to give it a title and a unit.

use sqlparser::ast::SelectItem;

use super::Dialect;
use super::tree::{outermost_select, parse};
use crate::domain::{Column, Heading, Notes, Schema, TableSchema, Wording};

/// Functions that change how a value is written, and not what it means.
const FORMATTING_FUNCTIONS: &[&str] = &["round", "cast"];

/// A function that a title can name. It displays as the name that [`Heading::function`] holds.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Function {
    Avg,
    Sum,
    Min,
    Max,
    Median,
    /// DuckDB names the column of `count(*)` `count_star()`.
    #[strum(to_string = "count", serialize = "count_star")]
    Count,
    Year,
    Quarter,
    Month,
    Day,
}

impl Function {
    fn keeps_unit(self) -> bool {
        matches!(
            self,
            Self::Avg | Self::Sum | Self::Min | Self::Max | Self::Median
        )
    }
}

/// What an expression does to its column.
enum Calculation {
    None,
    Call(Function),
    /// Arithmetic, a CASE, an unknown function or several functions. The result's meaning and unit are unknown.
    Other,
}

/// One item in the list of a SELECT.
struct Selected {
    expression: String,
    has_alias: bool,
}

/// A heading for each of the `columns` that `sql` gave.
pub fn headings(
    sql: &str,
    dialect: &Dialect,
    columns: &[Column],
    schema: &Schema,
    notes: &Notes,
) -> Vec<Heading> {
    let items = match select_list(sql, dialect) {
        Some(items) if items.len() == columns.len() => items,
        // An engine names a column that has no alias after its expression, so the name can stand in for it.
        _ => columns
            .iter()
            .map(|column| Selected {
                expression: column.name.clone(),
                has_alias: false,
            })
            .collect(),
    };
    let mut headings = Vec::new();
    for item in items {
        let mut heading = heading(&item.expression, dialect, schema, notes);
        // An alias is already a title.
        if item.has_alias {
            heading.subject = None;
            heading.function = None;
        }
        headings.push(heading);
    }
    headings
}

/// The items of the outermost SELECT, unless one of them is a `*`.
fn select_list(sql: &str, dialect: &Dialect) -> Option<Vec<Selected>> {
    let statements = parse(sql, dialect)?;
    let mut items = Vec::new();
    for item in &outermost_select(&statements)?.projection {
        let (SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. }) = item else {
            return None;
        };
        items.push(Selected {
            expression: expr.to_string(),
            has_alias: matches!(item, SelectItem::ExprWithAlias { .. }),
        });
    }
    Some(items)
}

fn heading(expression: &str, dialect: &Dialect, schema: &Schema, notes: &Notes) -> Heading {
    let stored = stored_column(expression, dialect, schema);
    // The column's name is taken out, because it may hold a hyphen, a slash or parentheses.
    let around_column = match stored {
        Some((_, column)) => expression.replace(&column.name, ""),
        None => expression.to_owned(),
    };
    let function = match calculation(&around_column.to_lowercase()) {
        Calculation::None => None,
        Calculation::Call(function) => Some(function),
        Calculation::Other => return Heading::default(),
    };

    let mut heading = Heading {
        function: function.map(|function| function.to_string()),
        ..Heading::default()
    };
    let Some((table, column)) = stored else {
        return heading;
    };
    if let Some(column_notes) = notes.column(&table.name, &column.name) {
        heading.subject = column_notes.label.clone();
        if function.is_none_or(Function::keeps_unit) {
            heading.unit = column_notes.unit.clone();
        }
    }
    if heading.subject.is_none() && function.is_some() {
        heading.subject = Some(Wording::Plain(column.name.clone()));
    }
    heading
}

/// The stored column that an expression names, unless it names several. If that name is in several tables, the first
/// table is taken.
fn stored_column<'a>(
    expression: &str,
    dialect: &Dialect,
    schema: &'a Schema,
) -> Option<(&'a TableSchema, &'a Column)> {
    let words: Vec<String> = expression
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .map(str::to_lowercase)
        .collect();
    let mut named = schema.columns().filter(|(_, column)| {
        expression == column.name
            || expression.contains(&dialect.quoted_identifier(&column.name))
            || words.contains(&column.name.to_lowercase())
    });
    let (table, column) = named.next()?;
    if named.any(|(_, other)| other.name != column.name) {
        return None;
    }
    Some((table, column))
}

/// `expression` is in lower case.
fn calculation(expression: &str) -> Calculation {
    let has_arithmetic = expression.replace("(*)", "").contains(['*', '/', '+', '-']);
    if has_arithmetic || expression.contains("case ") {
        return Calculation::Other;
    }
    let mut names = called_functions(expression);
    names.retain(|name| !FORMATTING_FUNCTIONS.contains(name));
    match names[..] {
        [] => Calculation::None,
        [name] => name.parse().map_or(Calculation::Other, Calculation::Call),
        _ => Calculation::Other,
    }
}

/// The word in front of each opening parenthesis.
fn called_functions(expression: &str) -> Vec<&str> {
    let Some((before_last_parenthesis, _)) = expression.rsplit_once('(') else {
        return Vec::new();
    };
    before_last_parenthesis
        .split('(')
        .filter_map(|before| before.trim_matches('"').rsplit([' ', ',']).next())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Language;
    use crate::render::Translator;
    use crate::sql::DUCKDB;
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
            ("*", "count_star()", "Nombre"),
            ("count(montant) AS n", "n", "N"),
            ("year(date)", "x", "Année"),
            ("100 * montant / 3 AS part", "part", "Part"),
        ] {
            let mut step = step(&[name], serde_json::json!([]));
            step.headings = headings(
                &format!("SELECT {expression} FROM ventes v"),
                &DUCKDB,
                &step.table.columns,
                &schema(),
                &notes,
            );
            assert_eq!(Translator(Language::French).title(&step, 0), title);
        }
    }
}
