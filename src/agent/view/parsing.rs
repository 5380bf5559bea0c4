//! Reads a query on the view. Beside plain SQL, it may use a few short forms that a small model can learn:
//!
//! - `count(clients.*)` counts the rows of one part.
//! - `avg(sum(x)) … GROUP BY g` is an aggregate of each group's aggregate.
//! - `WHERE x > avg(x)` compares with the aggregate of all the rows that the other conditions keep.
//! - `WHERE NOT EXISTS (SELECT * FROM ventes)` keeps the rows that no sale refers to.
//! - `percent(sum(x), condition)` is the share of the rows that meet the condition. With none, it is each group's.
//! - `change(sum(x), earlier, later)` gives the value under each condition, their difference, and that in percent.

use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, DuplicateTreatment, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArguments, GroupByExpr, Ident, ObjectName, OrderByKind, Query, Select, SelectItem,
    SelectItemQualifiedWildcardKind, Statement, TableFactor, VisitMut, VisitorMut,
};

use super::flat::{FlatQuery, Item, Order};
use super::term::{Aggregate, Argument, Term};
use super::{Field, Unanswerable, View};
use crate::sql::tree::{arguments, function_name, operands, parse};

/// The name of the column in which `change` gives the later figure less the earlier one.
pub const DIFFERENCE: &str = "difference";
/// The name of a column that holds a percentage.
pub const PERCENT: &str = "percent";

const AGGREGATES: &[&str] = &["count", "sum", "avg", "min", "max", "median", "stddev"];
/// It marks the place of a term in the text of the expression around it.
const MARK: char = '\u{1}';

enum Problem {
    /// It is more than the view can take, such as a subquery or a window.
    NotFlat,
    NoSuchColumn(String),
}

type Read<T> = Result<T, Problem>;

struct Reader<'a> {
    view: &'a View,
    /// The part after `FROM`, and its alias, unless that is the view.
    from: Option<(usize, Option<&'a Ident>)>,
    query: FlatQuery,
}

impl FlatQuery {
    /// `None` for a query that does its own joins.
    pub fn parse(view: &View, sql: &str) -> Result<Option<Self>, Unanswerable> {
        let statements = parse(sql, view.dialect).filter(|_| !sql.contains(MARK));
        let Some([Statement::Query(query)]) = statements.as_deref() else {
            return Ok(None);
        };
        let Some((select, name, alias)) = only_table(query) else {
            return Ok(None);
        };
        let is_view = name.eq_ignore_ascii_case(&view.name);
        let part = view.part_named(name);
        if !is_view && part.is_none() {
            return Ok(None);
        }
        let mut reader = Reader {
            view,
            from: part.filter(|_| !is_view).map(|part| (part, alias)),
            query: Self::default(),
        };
        match reader.read(query, select) {
            Ok(()) => {
                let reads_another = reader
                    .query
                    .parts()
                    .iter()
                    .any(|other| Some(*other) != part);
                reader.query.needs_view = is_view || reads_another;
                Ok(Some(reader.query))
            }
            Err(_) if !is_view => Ok(None),
            Err(Problem::NoSuchColumn(name)) => {
                Err(Unanswerable(format!("there is no column {name}.")))
            }
            Err(Problem::NotFlat) => Err(Unanswerable(format!(
                "{} takes no subquery and no window. Query the tables themselves, with their joins.",
                view.name
            ))),
        }
    }
}

/// The body of a query that reads one table, with that table's name and alias.
fn only_table(query: &Query) -> Option<(&Select, &str, Option<&Ident>)> {
    let select = query
        .body
        .as_select()
        .filter(|select| select.qualify.is_none())?;
    let [from] = &select.from[..] else {
        return None;
    };
    let TableFactor::Table { name, alias, .. } = &from.relation else {
        return None;
    };
    let is_plain = query.with.is_none() && query.fetch.is_none() && from.joins.is_empty();
    is_plain.then_some((
        select,
        last_name(name)?,
        alias.as_ref().map(|alias| &alias.name),
    ))
}

pub fn last_name(name: &ObjectName) -> Option<&str> {
    Some(&name.0.last()?.as_ident()?.value)
}

impl Reader<'_> {
    fn read(&mut self, query: &Query, select: &Select) -> Read<()> {
        self.query.is_distinct = select.distinct.is_some();
        let conditions = select
            .selection
            .iter()
            .flat_map(|all| operands(all, &BinaryOperator::And));
        for condition in conditions {
            self.read_condition(condition)?;
        }
        for item in &select.projection {
            self.read_item(item)?;
        }
        if let GroupByExpr::Expressions(groups, modifiers) = &select.group_by {
            if !modifiers.is_empty() {
                return Err(Problem::NotFlat);
            }
            self.query.groups = groups
                .iter()
                .map(|group| self.item_or_term(group))
                .collect::<Read<_>>()?;
        }
        self.query.having = select
            .having
            .as_ref()
            .map(|having| self.term(having))
            .transpose()?;
        if let Some(OrderByKind::Expressions(keys)) =
            query.order_by.as_ref().map(|order| &order.kind)
        {
            for key in keys {
                self.query.order.push(Order {
                    term: self.item_or_term(&key.expr)?,
                    is_descending: key.options.to_string().contains("DESC"),
                });
            }
        }
        self.query.limit = query
            .limit_clause
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        Ok(())
    }

    fn read_condition(&mut self, condition: &Expr) -> Read<()> {
        let term = match condition {
            Expr::Exists {
                subquery,
                negated: true,
            } if self.from.is_none() => {
                let table = only_table(subquery).filter(|(select, ..)| select.selection.is_none());
                let (_, name, _) = table.ok_or(Problem::NotFlat)?;
                self.query.absent = Some(self.part(name)?);
                return Ok(());
            }
            Expr::BinaryOp {
                op: BinaryOperator::Or,
                ..
            } => self.term(&Expr::Nested(Box::new(condition.clone())))?,
            _ => self.term(condition)?,
        };
        self.query.conditions.push(term);
        Ok(())
    }

    fn read_item(&mut self, item: &SelectItem) -> Read<()> {
        let (expression, alias) = match item {
            SelectItem::UnnamedExpr(expression) => (expression, None),
            SelectItem::ExprWithAlias { expr, alias } => (expr, Some(alias.value.clone())),
            SelectItem::Wildcard(_) => {
                let first_filtered = self.query.parts().first().copied();
                return self.add_columns(
                    self.from
                        .map(|from| from.0)
                        .or(first_filtered)
                        .unwrap_or_default(),
                );
            }
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                return self.add_columns(self.part(last_name(name).unwrap_or_default())?);
            }
            _ => return Err(Problem::NotFlat),
        };
        if let Expr::Function(function) = expression
            && function_name(function) == "change"
        {
            return self.add_change(function);
        }
        let mut term = self.term(expression)?;
        if let Some(outer) = term.as_aggregate()
            && let Some(inner) = outer.value().filter(|inner| inner.has_aggregate())
        {
            self.query.over_groups = Some(outer.function.clone());
            term = inner.clone();
        }
        let is_percent =
            matches!(expression, Expr::Function(function) if function_name(function) == "percent");
        let alias = alias.or(is_percent.then(|| PERCENT.into()));
        self.query.items.push(Item { term, alias });
        Ok(())
    }

    fn add_columns(&mut self, part: usize) -> Read<()> {
        if part >= self.view.parts.len() {
            return Err(Problem::NotFlat);
        }
        let items = self
            .view
            .fields_of(part)
            .map(|field| Item::from(Term::Field(field)));
        self.query.items.extend(items);
        Ok(())
    }

    fn add_change(&mut self, function: &Function) -> Read<()> {
        let [Term::Aggregate(measure), earlier, later] = &self.arguments(function)?[..] else {
            return Err(Problem::NotFlat);
        };
        let (before, after) = (measure.only_where(earlier), measure.only_where(later));
        let difference = Term::Compound(vec![after.clone(), Term::text(" - "), before.clone()]);
        let percent = Term::Compound(vec![
            Term::text("100.0 * ("),
            difference.clone(),
            Term::text(") / nullif("),
            before.clone(),
            Term::text(", 0)"),
        ]);
        for (term, alias) in [
            (before, "earlier"),
            (after, "later"),
            (difference, DIFFERENCE),
            (percent, PERCENT),
        ] {
            let alias = Some(alias.into());
            self.query.items.push(Item { term, alias });
        }
        Ok(())
    }

    fn percent(&self, function: &Function) -> Read<Term> {
        let arguments = self.arguments(function)?;
        let whole = arguments.first().cloned().ok_or(Problem::NotFlat)?;
        let hundred = Term::text("100.0 * ");
        Ok(Term::Compound(match &arguments[..] {
            [Term::Aggregate(measure), condition] => {
                vec![
                    hundred,
                    measure.only_where(condition),
                    Term::text(" / nullif("),
                    whole,
                    Term::text(", 0)"),
                ]
            }
            [Term::Aggregate(_)] => vec![
                hundred,
                whole.clone(),
                Term::text(" / sum("),
                whole,
                Term::text(") OVER ()"),
            ],
            _ => return Err(Problem::NotFlat),
        }))
    }

    fn arguments(&self, function: &Function) -> Read<Vec<Term>> {
        let FunctionArguments::List(list) = &function.args else {
            return Err(Problem::NotFlat);
        };
        let read = |argument: &FunctionArg| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => self.term(value),
            // The parser takes the condition `ville = 'Pau'` for a named argument.
            FunctionArg::Named {
                name,
                arg: FunctionArgExpr::Expr(value),
                ..
            } => Ok(Term::Compound(vec![
                self.name(&name.value)?,
                Term::text(" = "),
                self.term(value)?,
            ])),
            _ => Err(Problem::NotFlat),
        };
        list.args.iter().map(read).collect()
    }

    /// A key of `GROUP BY` or `ORDER BY` may be the position of an item.
    fn item_or_term(&self, expression: &Expr) -> Read<Term> {
        let position = expression.to_string().parse::<usize>().ok();
        match position.and_then(|position| self.query.items.get(position.checked_sub(1)?)) {
            Some(item) => Ok(item.term.clone()),
            None => self.term(expression),
        }
    }

    fn term(&self, expression: &Expr) -> Read<Term> {
        let mut marker = Marker {
            reader: self,
            terms: Vec::new(),
        };
        let mut marked = expression.clone();
        if let ControlFlow::Break(problem) = marked.visit(&mut marker) {
            return Err(problem);
        }
        let mut terms = Vec::new();
        // Texts and the positions of terms alternate.
        for (index, piece) in self.view.dialect.printed(&marked).split(MARK).enumerate() {
            match piece.parse::<usize>() {
                Ok(position) if index % 2 == 1 => terms.extend(marker.terms.get(position).cloned()),
                _ if piece.is_empty() => {}
                _ => terms.push(Term::text(piece)),
            }
        }
        Ok(if terms.len() == 1 {
            terms.remove(0)
        } else {
            Term::Compound(terms)
        })
    }

    /// The term for a column or for a function that the view knows. `None` for any other expression.
    fn known_term(&self, expression: &Expr) -> Read<Option<Term>> {
        let function = match expression {
            Expr::Identifier(name) => return self.name(&name.value).map(Some),
            Expr::CompoundIdentifier(names) => {
                let [.., part, column] = &names[..] else {
                    return Err(Problem::NotFlat);
                };
                return Ok(Some(Term::Field(self.field(&part.value, &column.value)?)));
            }
            Expr::Function(function) if function.over.is_some() => return Err(Problem::NotFlat),
            Expr::Function(function) => function,
            _ => return Ok(None),
        };
        let name = function_name(function);
        if name == "percent" {
            return self.percent(function).map(Some);
        }
        if AGGREGATES.contains(&name.as_str()) {
            return self.aggregate(name, function).map(Some);
        }
        match (name.parse(), &arguments(function)[..]) {
            (Ok(part), [date]) => Ok(Some(Term::DatePart(part, Box::new(self.term(date)?)))),
            _ => Ok(None),
        }
    }

    fn aggregate(&self, name: String, function: &Function) -> Read<Term> {
        let FunctionArguments::List(list) = &function.args else {
            return Err(Problem::NotFlat);
        };
        let [FunctionArg::Unnamed(argument)] = &list.args[..] else {
            return Err(Problem::NotFlat);
        };
        let argument = match argument {
            FunctionArgExpr::Expr(value)
                if list.duplicate_treatment == Some(DuplicateTreatment::Distinct) =>
            {
                Argument::Distinct(self.term(value)?)
            }
            FunctionArgExpr::Expr(value) => Argument::All(self.term(value)?),
            FunctionArgExpr::QualifiedWildcard(part) => {
                Argument::Rows(self.part(last_name(part).unwrap_or_default()).ok())
            }
            _ => Argument::Rows(self.from.map(|from| from.0)),
        };
        Ok(Term::Aggregate(Box::new(Aggregate {
            function: name,
            argument,
            filter: function
                .filter
                .as_ref()
                .map(|filter| self.term(filter))
                .transpose()?,
        })))
    }

    fn part(&self, name: &str) -> Read<usize> {
        match self.from {
            Some((part, Some(alias))) if alias.value.eq_ignore_ascii_case(name) => Ok(part),
            _ => {
                let in_singular = || self.view.part_named(name.strip_suffix('s')?);
                self.view
                    .part_named(name)
                    .or_else(in_singular)
                    .ok_or_else(|| Problem::NoSuchColumn(format!("{name}.*")))
            }
        }
    }

    /// A column that only one part has is found even under the name of another.
    fn field(&self, part: &str, column: &str) -> Read<Field> {
        let fields = self.view.fields_called(column);
        let part_index = self.part(part).ok();
        match (
            fields.iter().find(|field| Some(field.part) == part_index),
            &self.view.meanings(column)[..],
        ) {
            (Some(&field), _) | (None, &[field]) => Ok(field),
            _ => Err(Problem::NoSuchColumn(format!("{part}.{column}"))),
        }
    }

    /// A name with no table: a column, or else the alias of an item.
    fn name(&self, name: &str) -> Read<Term> {
        let fields = self.view.meanings(name);
        let own = self
            .view
            .fields_called(name)
            .iter()
            .copied()
            .find(|field| self.from.is_some_and(|from| from.0 == field.part));
        let has_alias = |item: &&Item| {
            item.alias
                .as_ref()
                .is_some_and(|alias| alias.eq_ignore_ascii_case(name))
        };
        match (self.query.items.iter().find(has_alias), own, &fields[..]) {
            (Some(item), ..) => Ok(item.term.clone()),
            (_, Some(field), _) | (_, _, &[field]) => Ok(Term::Field(field)),
            (_, _, []) => Err(Problem::NoSuchColumn(name.into())),
            _ => {
                let names: Vec<_> = fields
                    .iter()
                    .map(|&field| self.view.field_sql(field))
                    .collect();
                Err(Problem::NoSuchColumn(format!(
                    "{name} alone: write {}",
                    names.join(" or ")
                )))
            }
        }
    }
}

/// Puts a mark in the place of each term that the view knows.
struct Marker<'a> {
    reader: &'a Reader<'a>,
    terms: Vec<Term>,
}

impl VisitorMut for Marker<'_> {
    type Break = Problem;

    fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<Problem> {
        ControlFlow::Break(Problem::NotFlat)
    }

    fn pre_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<Problem> {
        match self.reader.known_term(expression) {
            Err(problem) => return ControlFlow::Break(problem),
            Ok(None) => {}
            Ok(Some(term)) => {
                *expression =
                    Expr::Identifier(Ident::new(format!("{MARK}{}{MARK}", self.terms.len())));
                self.terms.push(term);
            }
        }
        ControlFlow::Continue(())
    }
}
