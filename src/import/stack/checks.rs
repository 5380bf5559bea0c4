//! What the owner should know about a stack: a month that is missing, rows that are there twice, totals that agree.

use std::collections::BTreeSet;

use duckdb::Connection;

use super::part::Part;
use crate::domain::text::folded_words;
use crate::domain::{Remark, RemarkKind};
use crate::language::calendar;
use crate::sql::DUCKDB;

/// A part is that of one month if this share of its rows are in it.
const SHARE_OF_ITS_MONTH: f64 = 0.6;

/// A smaller sum is too often that of the others by chance.
const MIN_TELLING_SUM: f64 = 100.0;
const HALF_A_CENT: f64 = 0.005;

/// A month, counted from January of the year 0. In a name that gives no year, the year is 0.
pub type Month = i64;

pub fn month_of(connection: &Connection, part: &Part) -> Option<Month> {
    let Some(date) = part.columns.iter().find(|column| column.is_date()) else {
        return month_in_name(&part.source());
    };
    let [table, date] = [part.table, &date.name].map(|name| DUCKDB.quoted_identifier(name));
    let select = format!(
        "SELECT year({date}) * 12 + month({date}) - 1 FROM {table} WHERE {date} IS NOT NULL
         GROUP BY 1 QUALIFY count(*) >= {SHARE_OF_ITS_MONTH} * sum(count(*)) OVER ()"
    );
    connection.query_row(&select, [], |row| row.get(0)).ok()
}

fn month_in_name(name: &str) -> Option<Month> {
    let words = folded_words(name);
    let number =
        |word: &String, length: usize| word.parse::<i64>().ok().filter(|_| word.len() == length);
    let year = words.iter().find_map(|word| number(word, 4));
    let named = words
        .iter()
        .find_map(|word| calendar::month_in_date(word))
        .map(i64::from);
    let numbered = words
        .iter()
        .find_map(|word| number(word, 2))
        .filter(|_| year.is_some());
    let month = named
        .or(numbered)
        .filter(|month| (1..=12).contains(month))?;
    Some(year.unwrap_or(0) * 12 + month - 1)
}

/// The position of a part that holds the sum of the others, as « France » may beside « Lyon » and « Nice ».
pub fn consolidation(connection: &Connection, parts: &[&Part]) -> Option<usize> {
    let is_one_series = parts.iter().all(|part| part.topic == parts[0].topic);
    if parts.len() < 3 || is_one_series {
        return None;
    }
    let measure = &parts[0].keys[parts[0].last_measure()?];
    let sum = |part: &&Part| {
        let column = &part.columns[*part.positions.get(measure)?];
        let [table, column] = [part.table, &column.name].map(|name| DUCKDB.quoted_identifier(name));
        let select = format!("SELECT sum({column})::DOUBLE FROM {table}");
        connection
            .query_row(&select, [], |row| row.get::<_, f64>(0))
            .ok()
    };
    let sums: Vec<_> = parts.iter().map(sum).collect::<Option<_>>()?;
    let half = sums.iter().sum::<f64>() / 2.0;
    sums.iter()
        .position(|sum| sum.abs() >= MIN_TELLING_SUM && (sum - half).abs() < HALF_A_CENT)
}

/// `months` has that of each part.
pub fn missing_months(months: &[Option<Month>]) -> Option<Remark> {
    let months: BTreeSet<Month> = months.iter().copied().collect::<Option<_>>()?;
    let span = *months.first()?..*months.last()?;
    // With more gaps than files, they are not monthly ones.
    if span.end - span.start >= 2 * months.len() as i64 {
        return None;
    }
    let mut remark = Remark::new(RemarkKind::MissingMonths, "");
    for month in span.filter(|month| !months.contains(month)) {
        let text = match (month / 12, month % 12 + 1) {
            (0, month) => format!("{month:02}"),
            (year, month) => format!("{year}-{month:02}"),
        };
        remark.add(0, &text);
    }
    remark.if_any()
}

/// Counts the rows that are in several parts. Comparing hashes takes little memory, however wide the rows are.
pub fn shared_rows(
    connection: &Connection,
    view: &str,
    columns: &[String],
) -> duckdb::Result<Option<Remark>> {
    let Some((source, others)) = columns.split_last() else {
        return Ok(None);
    };
    let select = format!(
        "WITH shared AS (
             SELECT hash({values}) AS row_hash FROM {view} GROUP BY 1 HAVING min(hash({source})) <> max(hash({source}))
         )
         SELECT count(DISTINCT hash({values})), min({source}), max({source}) FROM {view}
         WHERE hash({values}) IN (FROM shared)",
        values = others.join(", "),
    );
    connection.query_row(&select, [], |row| {
        let mut remark = Remark::new(RemarkKind::SharedRows, "").counting(row.get::<_, u64>(0)?);
        remark.examples.extend(row.get::<_, Option<String>>(1)?);
        remark.examples.extend(row.get::<_, Option<String>>(2)?);
        Ok(remark.if_any())
    })
}

/// How many of the parts agree with their own row of totals.
pub fn agreeing_totals(parts: &[&Part]) -> Option<Remark> {
    let agreeing = parts
        .iter()
        .filter(|part| part.reading.has_remark(RemarkKind::TotalAgrees));
    let remark = Remark::new(RemarkKind::TotalsAgree, &parts.len().to_string());
    remark.counting(agreeing.count()).if_any()
}
