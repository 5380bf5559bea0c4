//! Tries the metrics and the joins of the notes on the data.

use std::collections::HashMap;

use crate::domain::text::{clip, folded_words};
use crate::domain::{
    BadDefinition, DefinitionFault, DefinitionKind, Metric, Notes, Schema, Table, TableSchema,
};
use crate::source::{QueryLimits, QueryRequest, Source};
use crate::sql::Dialect;
use crate::sql::analysis::Analysis;
use crate::sql::definitions::{Join, is_formula, unknown_column};
use crate::sql::tree::expression;

/// A definition is tried on this many rows of a database, which may be too large to read whole.
const TRIED_ROWS: usize = 1000;
const MAX_CAUSE_BYTES: usize = 300;

pub async fn check(notes: &Notes, source: &dyn Source, limits: QueryLimits) -> Vec<BadDefinition> {
    let trial = Trial {
        source,
        limits,
        notes,
    };
    let mut wrong = Vec::new();
    let mut add = |kind, name: &String, outcome: Result<(), DefinitionFault>| {
        wrong.extend(outcome.err().map(|fault| BadDefinition {
            kind,
            name: name.clone(),
            fault,
        }));
    };
    let mut keys_by_name = HashMap::new();
    for (key, metric) in &notes.metrics {
        let names = metric.names_or_key(key);
        let mut owners = names
            .iter()
            .map(|name| *keys_by_name.entry(folded_words(name)).or_insert(key));
        let outcome = match owners.find(|owner| *owner != key) {
            Some(other) => Err(DefinitionFault::NameTaken(other.clone())),
            None => trial.metric(metric).await,
        };
        add(DefinitionKind::Metric, key, outcome);
    }
    for join in &notes.joins {
        add(DefinitionKind::Join, join, trial.join(join).await);
    }
    for (term, meaning) in &notes.glossary {
        add(
            DefinitionKind::Term,
            term,
            check_term(meaning, source.schema(), source.dialect()),
        );
    }
    wrong
}

/// The glossary is free text, so only what is plainly a formula is checked, and only for its names.
fn check_term(meaning: &str, schema: &Schema, dialect: &Dialect) -> Result<(), DefinitionFault> {
    let formula = expression(meaning, dialect).filter(is_formula);
    let unknown = formula.and_then(|formula| unknown_column(&formula, &schema.all_tables()));
    unknown.map_or(Ok(()), |name| Err(DefinitionFault::NoColumn(name)))
}

struct Trial<'a> {
    source: &'a dyn Source,
    limits: QueryLimits,
    notes: &'a Notes,
}

impl Trial<'_> {
    async fn metric(&self, metric: &Metric) -> Result<(), DefinitionFault> {
        let (schema, dialect) = (self.source.schema(), self.source.dialect());
        let table = schema
            .table(&metric.table)
            .ok_or_else(|| DefinitionFault::NoTable(metric.table.clone()))?;
        let formula = expression(&metric.sql, dialect).ok_or(DefinitionFault::NotAnExpression)?;
        let name = dialect.identifier(table.own_name());
        let sql = format!(
            "SELECT {}\nFROM {} AS {name}",
            metric.sql,
            self.rows_of(table)
        );
        let result = match self.run(sql.clone()).await {
            Ok(result) => result,
            Err(fault) => {
                return Err(
                    unknown_column(&formula, &[table]).map_or(fault, DefinitionFault::NoColumn)
                );
            }
        };
        let analysis = Analysis::of(&sql, dialect, schema, self.notes);
        let aggregates = analysis.is_some_and(|analysis| analysis.is_single_row);
        match &result.columns[..] {
            [column] if column.is_numeric() && aggregates => Ok(()),
            _ => Err(DefinitionFault::NotOneNumber),
        }
    }

    async fn join(&self, text: &str) -> Result<(), DefinitionFault> {
        let (schema, dialect) = (self.source.schema(), self.source.dialect());
        let join = Join::read(text, schema, dialect)?;
        let [left, right] = [join.left, join.right].map(|table| &schema.tables[table]);
        let name = |table: &TableSchema, column: usize| {
            dialect.quoted_identifier(&table.columns[column].column.name)
        };
        let equality = |&(own, other): &(usize, usize)| {
            format!("a.{} = b.{}", name(left, own), name(right, other))
        };
        let condition: Vec<_> = join.columns.iter().map(equality).collect();
        let sql = format!(
            "SELECT 1 FROM {} AS a JOIN {} AS b ON {} LIMIT 1",
            self.rows_of(left),
            self.rows_of(right),
            condition.join(" AND ")
        );
        let finds_nothing = self.run(sql).await?.rows.is_empty();
        // Two samples may well have no key in common.
        let is_proof = self.source.is_embedded() && left.rows != Some(0) && right.rows != Some(0);
        if finds_nothing && is_proof {
            return Err(DefinitionFault::NoMatch);
        }
        Ok(())
    }

    fn rows_of(&self, table: &TableSchema) -> String {
        let name = self.source.dialect().table_name(table);
        if self.source.is_embedded() {
            return name;
        }
        format!("(SELECT * FROM {name} LIMIT {TRIED_ROWS})")
    }

    async fn run(&self, sql: String) -> Result<Table, DefinitionFault> {
        let limits = QueryLimits {
            max_rows: 1,
            ..self.limits
        };
        let outcome = self.source.query(QueryRequest::new(sql, limits)).await;
        outcome.map_err(|error| {
            let cause = error.message.lines().next().unwrap_or_default();
            DefinitionFault::Fails(clip(cause, MAX_CAUSE_BYTES).into())
        })
    }
}
