//! Reads how far the data of a report goes, and whether it is still what a run saw.

use jiff::civil::Date;

use crate::domain::{
    DataState, DateColumn, GivenQuery, Principal, Report, TableState, cell_number, cell_text,
};
use crate::language::when::iso_day;
use crate::service::dataset::ScopedDataset;
use crate::sql::analysis::Analysis;

fn analyses<'a>(
    dataset: &'a ScopedDataset,
    queries: &'a [GivenQuery],
) -> impl Iterator<Item = Analysis> + 'a {
    queries.iter().filter_map(|query| {
        Analysis::with_written_tests(
            &query.sql,
            dataset.dialect(),
            dataset.schema(),
            dataset.notes(),
        )
    })
}

/// The date column that some queries have a condition on, or else any that they could. Among several, it is that of the
/// largest table, since a budget goes on after the sales have stopped.
pub async fn date_column(
    principal: &Principal,
    dataset: &ScopedDataset,
    queries: &[GivenQuery],
) -> Option<DateColumn> {
    let mut candidates = Vec::new();
    for analysis in analyses(dataset, queries) {
        let tested: Vec<_> = analysis
            .written_tests
            .iter()
            .flat_map(|test| &test.subject.sources)
            .collect();
        for table in analysis
            .tables()
            .filter_map(|name| dataset.schema().table(name))
        {
            for column in table
                .columns
                .iter()
                .map(|described| &described.column)
                .filter(|column| column.is_date())
            {
                let is_tested = tested
                    .iter()
                    .any(|stored| stored.table == table.name && stored.column == *column);
                candidates.push((
                    std::cmp::Reverse((is_tested, table.rows)),
                    table.name.clone(),
                    column.name.clone(),
                ));
            }
        }
    }
    let (_, table, column) = candidates.into_iter().min_by_key(|(rank, ..)| *rank)?;
    let (first, last) = days(principal, dataset, &table, &column).await?;
    Some(DateColumn {
        table,
        column,
        first,
        last,
    })
}

async fn days(
    principal: &Principal,
    dataset: &ScopedDataset,
    table: &str,
    column: &str,
) -> Option<(Date, Date)> {
    let dialect = dataset.dialect();
    let (table, column) = (
        dialect.table_name(dataset.schema().table(table)?),
        dialect.quoted_identifier(column),
    );
    let row = dataset
        .fact(
            principal,
            format!("SELECT min({column}), max({column}) FROM {table}"),
        )
        .await?;
    iso_day(&cell_text(&row[0])).zip(iso_day(&cell_text(&row[1])))
}

/// The last day of the data that the blocks are dated by.
pub async fn last_day(
    principal: &Principal,
    dataset: &ScopedDataset,
    report: &Report,
) -> Option<Date> {
    let pinned = report.blocks.iter().filter_map(|block| block.pinned());
    let mut columns: Vec<_> = pinned
        .filter_map(|pinned| pinned.dates.as_ref())
        .map(|dates| (&dates.table, &dates.column))
        .collect();
    columns.sort_by_key(|(table, _)| dataset.schema().table(table).and_then(|table| table.rows));
    let (table, column) = columns.pop()?;
    Some(days(principal, dataset, table, column).await?.1)
}

/// The state of the tables that some queries read.
pub async fn of_queries(
    principal: &Principal,
    dataset: &ScopedDataset,
    queries: &[GivenQuery],
    last_day: Option<Date>,
) -> DataState {
    let mut names: Vec<_> = analyses(dataset, queries)
        .flat_map(|analysis| analysis.tables().map(String::from).collect::<Vec<_>>())
        .collect();
    names.sort();
    names.dedup();
    let mut tables = Vec::new();
    for name in names {
        tables.push(of_table(principal, dataset, name).await);
    }
    DataState { tables, last_day }
}

/// The names of the tables that are no longer as they were.
pub async fn changed_tables(
    principal: &Principal,
    dataset: &ScopedDataset,
    then: &DataState,
) -> Vec<String> {
    let mut changed = Vec::new();
    for table in then.tables.iter().filter(|table| table.rows.is_some()) {
        let now = of_table(principal, dataset, table.name.clone()).await;
        // A database that does not answer has not changed for that.
        let is_known = now.rows.is_some() || dataset.schema().table(&table.name).is_none();
        if is_known && now != *table {
            changed.push(now.name);
        }
    }
    changed
}

async fn of_table(principal: &Principal, dataset: &ScopedDataset, name: String) -> TableState {
    let mut row = None;
    if let Some(table) = dataset.schema().table(&name) {
        let dialect = dataset.dialect();
        let columns: Vec<_> = table
            .columns
            .iter()
            .map(|described| dialect.quoted_identifier(&described.column.name))
            .collect();
        // A sum does not depend on the order of the rows.
        let digest = if dataset.is_embedded() {
            format!(", sum(hash({}))", columns.join(", "))
        } else {
            String::new()
        };
        row = dataset
            .fact(
                principal,
                format!("SELECT count(*){digest} FROM {}", dialect.table_name(table)),
            )
            .await;
    }
    let row = row.unwrap_or_default();
    TableState {
        name,
        rows: row.first().and_then(cell_number).map(|count| count as u64),
        digest: row.get(1).map(|digest| cell_text(digest).into()),
    }
}
