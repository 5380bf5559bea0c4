//! Reads the conditions of a query that has already run. Nothing here is a safety check: what sqlparser cannot read
//! is simply not described.

use std::ops::{ControlFlow, Range};

use sqlparser::ast::{
    BinaryOperator, Expr, InTarget, ObjectName, Select, UnaryOperator, Value, ValueWithSpan, Visit,
    Visitor,
};
use sqlparser::tokenizer::{Location, Span};

use super::tree::{argument_of, column_of, operands, operator, outermost, parse, untidied};
use crate::domain::{Column, Comparison, Filter, Operator, Schema, TableSchema};

#[derive(Default)]
pub struct Conditions {
    pub filters: Vec<Filter>,
    /// The comparisons that every row of their group must pass, with their places in the text.
    pub required: Vec<Located>,
    tables: Vec<String>,
}

pub struct Located {
    pub comparison: Comparison,
    pub column: Option<Range<usize>>,
    /// For each value, its place if it is a string.
    pub strings: Vec<Option<Range<usize>>>,
    /// The comparison as SQL, with no table prefix.
    pub sql: String,
    /// The functions that tidy the column before it is compared, such as `lower`, the innermost first.
    pub tidying: Vec<String>,
    /// Comparisons of one group apply to the same rows.
    pub group: usize,
}

impl Conditions {
    pub fn read(sql: &str) -> Option<Self> {
        // sqlparser stops early in DuckDB's `FROM t WHERE …`, which leaves the SELECT out.
        let (statements, added_lines) = parse(sql)
            .map(|whole| (whole, 0))
            .or_else(|| Some((parse(&format!("SELECT *\n{sql}"))?, 1)))?;
        let mut reader = Reader {
            sql,
            added_lines,
            groups: Vec::new(),
            outermost: outermost(&statements),
            found: Self::default(),
        };
        let _ = statements.visit(&mut reader);
        // The conditions of a subquery, of one side of a union or of one aggregate do not bound the whole result.
        let selects = reader
            .groups
            .iter()
            .filter(|(scope, _)| *scope != Scope::Aggregate)
            .count();
        let filters = reader
            .groups
            .into_iter()
            .flat_map(|(scope, filters)| match scope {
                Scope::Outermost => filters,
                Scope::Inner if selects == 1 && reader.outermost.is_some() => filters,
                _ => vec![Filter::Part(filters)],
            });
        Some(Self {
            filters: filters.collect(),
            ..reader.found
        })
    }

    /// The stored column that a comparison is about, if only one of the query's tables has that name.
    pub fn column<'a>(
        &self,
        comparison: &Comparison,
        schema: &'a Schema,
    ) -> Option<(&'a TableSchema, &'a Column)> {
        let is_read = |table: &TableSchema| {
            self.tables
                .iter()
                .any(|name| name.eq_ignore_ascii_case(table.own_name()))
        };
        let mut matching = schema.columns().filter(|(table, column)| {
            is_read(table) && column.name.eq_ignore_ascii_case(&comparison.column)
        });
        matching.next().filter(|_| matching.next().is_none())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Outermost,
    Inner,
    /// FILTER, CASE or `count_if`.
    Aggregate,
}

struct Reader<'a> {
    outermost: Option<&'a Select>,
    groups: Vec<(Scope, Vec<Filter>)>,
    sql: &'a str,
    /// How many lines were put before `sql` for the parser.
    added_lines: usize,
    found: Conditions,
}

impl Visitor for Reader<'_> {
    type Break = ();

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        let is_outermost = self
            .outermost
            .is_some_and(|outermost| std::ptr::eq(outermost, select));
        let conditions = [&select.selection, &select.having, &select.qualify]
            .into_iter()
            .flatten();
        self.add(
            if is_outermost {
                Scope::Outermost
            } else {
                Scope::Inner
            },
            conditions,
        );
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        match expression {
            Expr::Function(function) => {
                let counted =
                    argument_of(expression, "count_if countif").map(|(condition, _)| condition);
                self.add(
                    Scope::Aggregate,
                    function.filter.as_deref().into_iter().chain(counted),
                );
            }
            Expr::Case {
                operand: None,
                conditions,
                ..
            } => conditions
                .iter()
                .for_each(|case| self.add(Scope::Aggregate, [&case.condition])),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_relation(&mut self, name: &ObjectName) -> ControlFlow<()> {
        self.found.tables.extend(
            name.0
                .last()
                .and_then(|part| part.as_ident())
                .map(|table| table.value.clone()),
        );
        ControlFlow::Continue(())
    }
}

impl Reader<'_> {
    fn add<'tree>(&mut self, scope: Scope, conditions: impl IntoIterator<Item = &'tree Expr>) {
        let parts: Vec<_> = conditions
            .into_iter()
            .flat_map(|condition| operands(condition, &BinaryOperator::And))
            .collect();
        let located: Vec<_> = parts
            .iter()
            .filter_map(|part| self.comparison(part))
            .collect();
        self.found.required.extend(located);
        let group = (
            scope,
            parts
                .into_iter()
                .map(|part| self.filter(part))
                .collect::<Vec<_>>(),
        );
        if !group.1.is_empty() && !self.groups.contains(&group) {
            self.groups.push(group);
        }
    }

    fn filter(&self, condition: &Expr) -> Filter {
        let group = |operator| {
            let parts = operands(condition, operator);
            (parts.len() > 1).then(|| parts.into_iter().map(|part| self.filter(part)).collect())
        };
        (group(&BinaryOperator::Or).map(Filter::AnyOf))
            .or_else(|| group(&BinaryOperator::And).map(Filter::AllOf))
            .or_else(|| {
                self.comparison(condition)
                    .map(|located| Filter::Comparison(located.comparison))
            })
            .unwrap_or_else(|| Filter::Sql(condition.to_string()))
    }

    fn comparison(&self, condition: &Expr) -> Option<Located> {
        let (subject, operator, values): (&Expr, _, Vec<&Expr>) = match condition {
            Expr::Nested(inner) => return self.comparison(inner),
            Expr::BinaryOp { left, op, right } => (left, operator(op)?, vec![right]),
            Expr::In {
                expr,
                target: InTarget::List(list),
                negated,
                ..
            } => (
                expr,
                if *negated {
                    Operator::IsNot
                } else {
                    Operator::Is
                },
                list.iter().collect(),
            ),
            Expr::Between {
                expr,
                negated: false,
                low,
                high,
            } => (expr, Operator::Between, vec![low, high]),
            Expr::Like {
                expr,
                negated: false,
                pattern,
                ..
            }
            | Expr::ILike {
                expr,
                negated: false,
                pattern,
                ..
            } => (expr, Operator::Like, vec![pattern]),
            Expr::IsNull(expr) => (expr, Operator::IsMissing, Vec::new()),
            Expr::IsNotNull(expr) => (expr, Operator::IsPresent, Vec::new()),
            _ => return None,
        };
        let (subject, tidying) = untidied(subject);
        let (column, part) = column_of(subject)?;
        let (values, strings) = values
            .into_iter()
            .map(|value| self.constant(value))
            .collect::<Option<(Vec<_>, Vec<_>)>>()?;
        let mut unqualified = condition.clone();
        let _ = sqlparser::ast::visit_expressions_mut(&mut unqualified, |expression| {
            if matches!(expression, Expr::CompoundIdentifier(_)) {
                *expression = Expr::Identifier(column.clone());
            }
            ControlFlow::<()>::Continue(())
        });
        let comparison = Comparison {
            column: column.value.clone(),
            part,
            operator,
            values,
        };
        Some(Located {
            comparison,
            column: self.range(column.span),
            strings,
            sql: unqualified.to_string(),
            tidying,
            group: self.groups.len(),
        })
    }

    fn constant(&self, expression: &Expr) -> Option<(String, Option<Range<usize>>)> {
        match expression {
            Expr::Value(ValueWithSpan {
                value: Value::SingleQuotedString(text),
                span,
            }) => Some((text.clone(), self.range(*span))),
            Expr::Value(ValueWithSpan {
                value: value @ (Value::Number(..) | Value::Boolean(_)),
                ..
            }) => Some((value.to_string(), None)),
            Expr::UnaryOp {
                op: UnaryOperator::Minus,
                expr,
            } => Some((format!("-{}", self.constant(expr)?.0), None)),
            Expr::TypedString(typed) => Some((typed.value.value.clone().into_string()?, None)),
            Expr::Cast { expr, .. } => Some((self.constant(expr)?.0, None)),
            Expr::Function(_) => Some(untidied(expression))
                .filter(|(_, tidying)| !tidying.is_empty())
                .and_then(|(inner, _)| self.constant(inner)),
            _ => None,
        }
    }

    /// sqlparser counts lines and characters, from 1.
    fn range(&self, span: Span) -> Option<Range<usize>> {
        let offset = |Location { line, column }| {
            let start: usize = self
                .sql
                .split_inclusive('\n')
                .take(
                    usize::try_from(line)
                        .ok()?
                        .checked_sub(1 + self.added_lines)?,
                )
                .map(str::len)
                .sum();
            let characters = self.sql[start..]
                .chars()
                .take(usize::try_from(column).ok()?.checked_sub(1)?);
            Some(start + characters.map(char::len_utf8).sum::<usize>())
        };
        Some(offset(span.start)?..offset(span.end)?)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::{Language, literal};
    use crate::render::Translator;
    use crate::testing::seeded;

    #[test]
    fn filters_read_as_plain_words() {
        for (condition, words) in [
            (
                "v.ville = 'Lyon' AND year(date) = 2023",
                "ville = Lyon · année = 2023",
            ),
            (
                "(EXTRACT(MONTH FROM date) IN (6, 7)) AND date_part('year', date) >= 2020",
                "mois = juin ou juillet · année ≥ 2020",
            ),
            (
                "date BETWEEN DATE '2020-01-01' AND '2020-03-31'::DATE",
                "date de 1er janvier 2020 à 31 mars 2020",
            ),
            (
                "t < -2.5 AND (a = 1 OR b IS NULL AND c <> 'x')",
                "t < -2,5 · a = 1 ou (b non renseigné et c ≠ x)",
            ),
            (
                "year(date_livraison) = 2020 AND nom ILIKE '%dup%'",
                "année de date_livraison = 2020 · nom ressemble à …dup…",
            ),
            (
                "a NOT IN (SELECT a FROM v WHERE b = 1) AND lower(c) = lower('X')",
                "a NOT IN (SELECT a FROM v WHERE b = 1) · c = X · pour une partie du calcul\u{a0}: b = 1",
            ),
            (
                "a = 1 HAVING count_if(b > 2)",
                "a = 1 · count_if(b > 2) · pour une partie du calcul\u{a0}: b > 2",
            ),
            (
                "a = 1 UNION SELECT a FROM v WHERE a = 2",
                "pour une partie du calcul\u{a0}: a = 1 · pour une partie du calcul\u{a0}: a = 2",
            ),
            ("a > b GROUP BY a HAVING sum(b) > 3", "a > b · sum(b) > 3"),
        ] {
            let filters = Conditions::read(&format!("SELECT a FROM v WHERE {condition}"))
                .unwrap()
                .filters;
            assert_eq!(Translator(Language::French).filters(&filters), words);
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_string_is_located_exactly(comment in "[a-zé売 \t]{0,8}(\r?\n)?", value in "[a-zé売' \n]{0,8}") {
            let sql = format!("/*{comment}*/ SELECT 1 FROM t\nWHERE \"é\" = {} LIMIT 1", literal(&value));
            let located = Conditions::read(&sql).unwrap().required.remove(0);
            prop_assert_eq!(&sql[located.strings[0].clone().unwrap()], literal(&value));
            prop_assert_eq!(&sql[located.column.unwrap()], "\"é\"");
        }
    }
}
