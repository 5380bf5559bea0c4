//! One SELECT taken apart, so that a probe can be put together from its pieces.
//!
//! Every piece of SQL here names the relation of each column, so it holds whatever is joined to it.

use super::comparison::LocatedComparison;
use super::stored::StoredColumn;
use crate::domain::{Filter, Function};

#[derive(Default)]
pub struct Block {
    /// The WITH clause that it can use, followed by a space, or nothing.
    pub with: String,
    pub relations: Vec<Relation>,
    pub predicates: Vec<Predicate>,
    pub groups: Vec<Operand>,
    /// Its pieces cannot run by themselves, because it reads an outer query or has an unusual clause.
    pub is_opaque: bool,
}

/// One table or subquery of a FROM clause.
pub struct Relation {
    /// What the query calls it, as SQL.
    pub name: String,
    /// As it is written, with its alias.
    pub sql: String,
    /// The table, if it is a stored one.
    pub table: Option<String>,
    /// It has all the keys of the tables that it reads: no condition or limit left any out.
    pub is_whole: bool,
    /// What to call it in a sentence.
    pub title: String,
    pub join: JoinKind,
    /// Columns whose values are known to tell its rows apart. There are none if it has one row.
    pub unique_columns: Option<Vec<String>>,
    /// The stored columns that it passes on unchanged, each with its name here.
    pub stored_columns: Vec<(String, StoredColumn)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
}

/// A condition that is joined to the others of its clause by AND.
pub struct Predicate {
    pub clause: Clause,
    pub condition: Operand,
    /// `None` if it only ties two relations together.
    pub filter: Option<Filter>,
    /// The two sides of an equality between two relations.
    pub link: Option<[Operand; 2]>,
    /// If it compares a stored column with constants.
    pub comparison: Option<LocatedComparison>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clause {
    Where,
    /// The ON or USING of the relation at this index.
    On(usize),
    /// The FILTER or the CASE of the aggregation that has this id.
    Aggregate(usize),
}

/// An expression over the rows of a block.
#[derive(Clone, Default)]
pub struct Operand {
    pub sql: String,
    pub inputs: Vec<Input>,
}

/// A column that an expression reads.
#[derive(Clone)]
pub struct Input {
    /// An index in [`Block::relations`].
    pub relation: usize,
    /// Its name in that relation.
    pub name: String,
    pub sql: String,
    pub stored: Option<StoredColumn>,
    /// A subquery worked it out as the mean or the extreme of a group.
    pub is_typical_value: bool,
    /// The expression says what to do when it is missing, as `coalesce` and `IS NULL` do.
    pub handles_null: bool,
    /// It does so by putting another value in its place.
    pub is_replaced_if_null: bool,
}

#[derive(Clone)]
pub struct Aggregation {
    /// An aggregate of a CTE's rows is also listed, under the same id, with the block of that CTE.
    pub id: usize,
    pub block: usize,
    /// `None` for one that has no name in words, such as `stddev`.
    pub function: Option<Function>,
    pub is_distinct: bool,
    /// The argument without the CASE that only chooses its rows. `None` if that is a constant.
    pub value: Option<Operand>,
    pub groups: Vec<Operand>,
    /// Those of its own FILTER or CASE.
    pub filters: Vec<Filter>,
    pub stated_unit: Option<String>,
    /// The alias of the column that it is in.
    pub alias: Option<String>,
    /// For a mean of means, the id of the inner one. For a mean of rates, those of the part and of the whole.
    pub averages: Vec<usize>,
    /// It is the copy that is listed with the block of a CTE.
    pub is_copy: bool,
}

impl Operand {
    pub fn reads(&self, relation: usize) -> bool {
        self.inputs.iter().any(|input| input.relation == relation)
    }

    /// The relation that all its columns come from.
    pub fn only_relation(&self) -> Option<usize> {
        let first = self.inputs.first()?.relation;
        let is_only = self.inputs.iter().all(|input| input.relation == first);
        is_only.then_some(first)
    }

    /// The column that it is, with nothing around it.
    pub fn column(&self) -> Option<&Input> {
        self.inputs.first().filter(|input| input.sql == self.sql)
    }
}

impl Block {
    /// The FROM clause, without its keyword. `write` gives the SQL of the relation at an index.
    pub fn joined_with(&self, write: impl Fn(usize, &Relation) -> String) -> String {
        self.write_joins(write, None)
    }

    pub fn joined_without(&self, left_out: &Predicate) -> String {
        self.write_joins(|_, relation| relation.sql.clone(), Some(left_out))
    }

    fn write_joins(
        &self,
        write: impl Fn(usize, &Relation) -> String,
        left_out: Option<&Predicate>,
    ) -> String {
        let mut sql = String::new();
        for (index, relation) in self.relations.iter().enumerate() {
            let written = write(index, relation);
            if index == 0 {
                sql = written;
                continue;
            }
            let keyword = match relation.join {
                JoinKind::Inner => "JOIN",
                JoinKind::Left => "LEFT JOIN",
                JoinKind::Right => "RIGHT JOIN",
                JoinKind::Full => "FULL JOIN",
            };
            let is_kept = |predicate: &&Predicate| {
                left_out.is_none_or(|left_out| !std::ptr::eq(*predicate, left_out))
            };
            let condition = Self::all_of(self.clause(Clause::On(index)).filter(is_kept));
            sql += &format!(" {keyword} {written} ON {condition}");
        }
        sql
    }

    pub fn joined(&self) -> String {
        self.joined_with(|_, relation| relation.sql.clone())
    }

    pub fn clause(&self, clause: Clause) -> impl Iterator<Item = &Predicate> {
        let predicates = self.predicates.iter();
        predicates.filter(move |predicate| predicate.clause == clause)
    }

    /// The conditions that a row must meet to count in an aggregation.
    pub fn conditions_of(&self, aggregation: usize) -> impl Iterator<Item = &Predicate> {
        self.clause(Clause::Where)
            .chain(self.clause(Clause::Aggregate(aggregation)))
    }

    /// The other conditions that apply to the rows which a predicate is tested on, as SQL.
    pub fn conditions_beside(&self, predicate: &Predicate) -> String {
        let applies = |other: &&Predicate| {
            let is_beside =
                other.clause == predicate.clause && !matches!(other.clause, Clause::On(_));
            (other.clause == Clause::Where || is_beside) && !std::ptr::eq(*other, predicate)
        };
        Self::all_of(self.predicates.iter().filter(applies))
    }

    /// Conditions joined by AND, as SQL.
    pub fn all_of<'a>(predicates: impl IntoIterator<Item = &'a Predicate>) -> String {
        let conditions: Vec<_> = predicates
            .into_iter()
            .map(|predicate| format!("({})", predicate.condition.sql))
            .collect();
        if conditions.is_empty() {
            return "TRUE".into();
        }
        conditions.join(" AND ")
    }

    /// Whether an outer join can leave the columns of a relation empty.
    pub fn is_optional(&self, relation: usize) -> bool {
        let keeps_other_side =
            |later: &Relation| matches!(later.join, JoinKind::Right | JoinKind::Full);
        matches!(
            self.relations[relation].join,
            JoinKind::Left | JoinKind::Full
        ) || self.relations[relation + 1..].iter().any(keeps_other_side)
    }
}
