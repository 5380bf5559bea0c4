//! Writes a query on the view as a query on the tables.
//!
//! A part that only chooses rows, and of which there can be several, is tested with `EXISTS` instead of being joined.
//! If a join would still repeat the rows of a sum, they are made distinct by their key first.

use super::flat::FlatQuery;
use super::route::{Hop, Parts, Route, behind, finest, is_to_many};
use super::term::{Aggregate, Argument, Spelling, Term};
use super::{Field, Link, Unanswerable, View, name_words};
use crate::domain::DatePart;
use crate::language::lexicon::WordList;

/// The name of the distinct rows of a sum, and that of a result that is aggregated again.
const ONCE: &str = "counted_once";
const GROUPS: &str = "each_group";

struct Writer<'a> {
    view: &'a View,
    query: &'a FlatQuery,
    /// The part that the result is about.
    subject: usize,
    /// From the subject to each part of the query.
    hops: Vec<Hop<'a>>,
    /// The parts in the `FROM` clause.
    joined: Parts,
    /// Those of them whose rows the joins repeat.
    repeated: Parts,
    /// Columns are read from [`ONCE`], rather than from their tables.
    reads_distinct_rows: bool,
}

pub fn write(view: &View, query: &FlatQuery) -> Result<String, Unanswerable> {
    let writer = Writer::new(view, query)?;
    let rows = writer.rows()?;
    let select = match writer.repeated_sum()? {
        None => writer.select(&rows),
        Some(key) => {
            let distinct_rows = writer.distinct_rows(key, &rows);
            let outer = Writer {
                reads_distinct_rows: true,
                repeated: Parts::new(),
                ..writer
            };
            outer.select(&distinct_rows)
        }
    };
    Ok(match query.over_groups.as_deref() {
        None => select,
        Some("count") => format!("SELECT count(*)\nFROM (\n{select}\n) AS {GROUPS}"),
        Some(function) => format!("SELECT {function}(total)\nFROM (\n{select}\n) AS {GROUPS}"),
    })
}

/// The condition of a join, with the tables' own names.
pub fn stored_condition(view: &View, link: &Link) -> String {
    condition(view, link, &|field| {
        let table = view.dialect.identifier(view.table(field.part).own_name());
        format!(
            "{table}.{}",
            view.dialect.identifier(&view.column(field).name)
        )
    })
}

fn condition(view: &View, link: &Link, name: &dyn Fn(Field) -> String) -> String {
    let equality = |&(own, other): &(usize, usize)| {
        let sides =
            [(link.child, own), (link.parent, other)].map(|(part, column)| Field { part, column });
        // SQLite lets a text refer to a number.
        let is_mixed = view.column(sides[0]).is_text() != view.column(sides[1]).is_text();
        let side = |field: Field| match is_mixed && !view.column(field).is_text() {
            true => view.dialect.as_text(&name(field)),
            false => name(field),
        };
        sides.map(side).join(" = ")
    };
    link.reference
        .columns
        .iter()
        .map(equality)
        .collect::<Vec<_>>()
        .join(" AND ")
}

fn counted_several_times(view: &View, part: usize) -> Unanswerable {
    Unanswerable(format!(
        "the joins would count rows of {} several times. Ask for one measure at a time, from the most detailed table.",
        view.parts[part].name
    ))
}

/// In `sum(port + montant)`, an order's carriage would be added once for each of its lines. A price is meant to be.
fn repeated_operand(view: &View, aggregate: &Aggregate) -> Option<usize> {
    let Some(value @ Term::Compound(terms)) =
        aggregate.value().filter(|_| aggregate.function == "sum")
    else {
        return None;
    };
    let is_added = |position: usize| {
        let neighbours = [position.wrapping_sub(1), position + 1].map(|index| terms.get(index));
        neighbours
            .into_iter()
            .flatten()
            .all(|term| matches!(term, Term::Text(sign) if ["", "+", "-"].contains(&sign.trim())))
    };
    let is_repeated = |field: &Field| {
        let is_price = WordList::PriceColumn.contains_any(name_words(&view.column(*field).name));
        view.is_measure(*field)
            && !is_price
            && value
                .parts()
                .into_iter()
                .any(|part| is_to_many(view, field.part, part))
    };
    let mut operands = (0..terms.len())
        .filter(|&position| is_added(position))
        .filter_map(|position| terms[position].as_field());
    operands.find(is_repeated).map(|field| field.part)
}

impl<'a> Writer<'a> {
    fn new(view: &'a View, query: &'a FlatQuery) -> Result<Self, Unanswerable> {
        let parts = query.parts();
        let shown: Vec<_> = query.outputs().into_iter().flat_map(Term::parts).collect();
        let aggregates = query.aggregates();
        let subject = match aggregates.first() {
            Some(aggregate) => aggregate.home(view).or_else(|| finest(view, &parts)),
            None => finest(view, &shown),
        };
        let Some(subject) = subject.or(view.is_one_table().then_some(0)) else {
            return Err(Unanswerable(
                "say what to count, as in count(clients.*).".into(),
            ));
        };
        let route = Route::connecting(view, &parts)?;
        let hops = route.hops_from(subject);

        let mut needed: Parts = shown.into_iter().chain([subject]).collect();
        // A condition on two parts cannot be tested on either alone.
        for parts in query.conditions.iter().map(Term::parts) {
            if parts.iter().any(|part| *part != parts[0]) {
                needed.extend(parts);
            }
        }
        let mut joined = Parts::from([subject]);
        for hop in &hops {
            let behind = behind(&hops, hop.to);
            let is_harmless =
                !hop.is_to_many && query.absent.is_none_or(|absent| !behind.contains(&absent));
            if joined.contains(&hop.from) && (is_harmless || !behind.is_disjoint(&needed)) {
                joined.insert(hop.to);
            }
        }
        if query.absent.is_some_and(|absent| joined.contains(&absent)) {
            return Err(Unanswerable(
                "a table that has no such row cannot give a column of the result.".into(),
            ));
        }
        let is_repeated = |part: &usize| {
            route
                .hops_from(*part)
                .iter()
                .any(|hop| hop.is_to_many && joined.contains(&hop.to))
        };
        Ok(Self {
            repeated: joined.iter().copied().filter(is_repeated).collect(),
            reads_distinct_rows: false,
            view,
            query,
            subject,
            hops,
            joined,
        })
    }

    /// The key by which the rows of a sum must be made distinct, if the joins repeat them.
    fn repeated_sum(&self) -> Result<Option<Field>, Unanswerable> {
        let mut aggregates = self.query.aggregates();
        aggregates.retain(|aggregate| aggregate.minds_repeats());
        if let Some(part) = aggregates
            .iter()
            .find_map(|sum| repeated_operand(self.view, sum))
        {
            return Err(counted_several_times(self.view, part));
        }
        let homes: Parts = aggregates
            .iter()
            .map(|aggregate| aggregate.home(self.view).unwrap_or(self.subject))
            .collect();
        let Some(&home) = homes.intersection(&self.repeated).next() else {
            return Ok(None);
        };
        // A count of distinct keys needs no help.
        let is_safe = |aggregate: &&Aggregate| {
            let home = aggregate.home(self.view).unwrap_or(self.subject);
            let counts_keys =
                matches!(aggregate.argument, Argument::Rows(_)) && self.view.key(home).is_some();
            counts_keys || !self.repeated.contains(&home)
        };
        if aggregates.iter().all(is_safe) {
            return Ok(None);
        }
        match self.view.key(home) {
            Some(key) if homes.len() == 1 => Ok(Some(key)),
            _ => Err(counted_several_times(self.view, home)),
        }
    }

    fn distinct_rows(&self, key: Field, rows: &str) -> String {
        let mut fields: Vec<_> = self
            .query
            .outputs()
            .into_iter()
            .flat_map(Term::fields)
            .chain([key])
            .collect();
        fields.sort();
        fields.dedup();
        let column = |&field: &Field| format!("{} AS {}", self.field(field), self.alias(field));
        let columns: Vec<_> = fields.iter().map(column).collect();
        format!(
            "\nFROM (\nSELECT DISTINCT {}{rows}\n) AS {ONCE}",
            columns.join(", ")
        )
    }

    fn alias(&self, field: Field) -> String {
        let name = format!(
            "{}_{}",
            self.view.parts[field.part].name,
            self.view.column(field).name
        );
        self.view.dialect.identifier(&name).into()
    }

    /// The `FROM` and `WHERE` clauses.
    fn rows(&self) -> Result<String, Unanswerable> {
        let mut sql = format!("\nFROM {}", self.tables(self.subject, &self.joined, "\n"));
        let mut conditions = self.conditions_on(&self.joined)?;
        for hop in &self.hops {
            if !self.joined.contains(&hop.from) || self.joined.contains(&hop.to) {
                continue;
            }
            let parts = behind(&self.hops, hop.to);
            let mut inner = vec![condition(self.view, hop.link, &|field| self.field(field))];
            inner.extend(self.conditions_on(&parts)?);
            let is_absent = self
                .query
                .absent
                .is_some_and(|absent| parts.contains(&absent));
            conditions.push(format!(
                "{}EXISTS (SELECT 1 FROM {} WHERE {})",
                if is_absent { "NOT " } else { "" },
                self.tables(hop.to, &parts, " "),
                inner.join(" AND ")
            ));
        }
        if !conditions.is_empty() {
            sql += &format!("\nWHERE {}", conditions.join(" AND "));
        }
        Ok(sql)
    }

    fn tables(&self, first: usize, parts: &Parts, separator: &str) -> String {
        let mut sql = self.table(first);
        for hop in self
            .hops
            .iter()
            .filter(|hop| parts.contains(&hop.from) && parts.contains(&hop.to))
        {
            let condition = condition(self.view, hop.link, &|field| self.field(field));
            sql += &format!("{separator}JOIN {} ON {condition}", self.table(hop.to));
        }
        sql
    }

    fn table(&self, part: usize) -> String {
        let table = self.view.table(part);
        let name = self.view.dialect.table_name(table);
        if table.name == self.view.parts[part].name {
            return name;
        }
        format!("{name} AS {}", self.view.part_sql(part))
    }

    fn conditions_on(&self, parts: &Parts) -> Result<Vec<String>, Unanswerable> {
        let is_on_parts =
            |condition: &&Term| parts.contains(condition.parts().first().unwrap_or(&self.subject));
        let conditions = self.query.conditions.iter().filter(is_on_parts);
        conditions
            .map(|condition| self.with_subqueries(condition))
            .collect()
    }

    /// An aggregate in a condition is taken over the rows that the plain conditions keep.
    fn with_subqueries(&self, condition: &Term) -> Result<String, Unanswerable> {
        match condition {
            Term::Compound(terms) => terms
                .iter()
                .map(|term| self.with_subqueries(term))
                .collect(),
            Term::Aggregate(_) => {
                let plain = self
                    .query
                    .conditions
                    .iter()
                    .filter(|other| !other.has_aggregate());
                let subquery = FlatQuery {
                    items: vec![condition.clone().into()],
                    conditions: plain.cloned().collect(),
                    ..FlatQuery::default()
                };
                Ok(format!("({})", write(self.view, &subquery)?))
            }
            other => Ok(other.write(self)),
        }
    }

    fn select(&self, rows: &str) -> String {
        let query = self.query;
        let mut items = Vec::new();
        for (index, item) in query.items.iter().enumerate() {
            let is_total = query.over_groups.is_some() && index + 1 == query.items.len();
            let alias = if is_total {
                Some("total")
            } else {
                item.alias.as_deref()
            };
            items.push(match alias {
                Some(alias) => format!(
                    "{} AS {}",
                    item.term.write(self),
                    self.view.dialect.identifier(alias)
                ),
                None => item.term.write(self),
            });
        }
        let distinct = if query.is_distinct { "DISTINCT " } else { "" };
        let mut sql = format!("SELECT {distinct}{}{rows}", items.join(", "));
        if !query.groups.is_empty() {
            let groups: Vec<_> = query.groups.iter().map(|group| group.write(self)).collect();
            sql += &format!("\nGROUP BY {}", groups.join(", "));
        }
        if let Some(having) = &query.having {
            sql += &format!("\nHAVING {}", having.write(self));
        }
        if !query.order.is_empty() {
            let dialect = self.view.dialect;
            let keys = query.order.iter().map(|key| match key.is_descending {
                true => (dialect.descending)(&key.term.write(self)),
                false => (dialect.ascending)(&key.term.write(self)),
            });
            sql += &format!("\nORDER BY {}", keys.collect::<Vec<_>>().join(", "));
        }
        sql + &query.limit
    }
}

impl Spelling for Writer<'_> {
    fn field(&self, field: Field) -> String {
        if self.reads_distinct_rows {
            return self.alias(field);
        }
        let column = self.view.dialect.identifier(&self.view.column(field).name);
        if self.hops.is_empty() {
            return column.into();
        }
        format!("{}.{column}", self.view.part_sql(field.part))
    }

    fn date_part(&self, part: DatePart, date: &str) -> String {
        self.view.dialect.date_part(part, date)
    }

    fn has_filter_clause(&self) -> bool {
        self.view.dialect.has_filter_clause
    }

    fn rows(&self, part: Option<usize>) -> String {
        let part = part.unwrap_or(self.subject);
        match self.view.key(part) {
            Some(key) if self.repeated.contains(&part) => format!("DISTINCT {}", self.field(key)),
            _ => "*".into(),
        }
    }
}
