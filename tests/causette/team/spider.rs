//! Any query gives a restricted person what it gives on a copy of the data that holds only their rows.

use std::fs;

use super::*;
use crate::outside_data::{TEXT_IN_SQLITE, comparable, spider_queries};

/// For each table, at random: no rule, or one or two on the values of a column. Returns the text of the rules, and deletes
/// from `copy` the rows that they hide.
fn random_rules(copy: &rusqlite::Connection, random: &mut fastrand::Rng) -> String {
    let strings = |sql: &str| -> Vec<String> {
        copy.prepare(sql)
            .unwrap()
            .query_map([], |row| row.get(0))
            .unwrap()
            .flatten()
            .collect()
    };
    let mut file = "version = 1\n".to_owned();
    for table in
        strings("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    {
        let columns = strings(&format!("SELECT name FROM pragma_table_info('{table}')"));
        let mut conditions = Vec::new();
        for _ in 0..random.choice([0, 1, 1, 2]).unwrap() {
            let column = random.choice(&columns).unwrap();
            // Only what is written alike in both engines: whole numbers, and texts that are words.
            let is_plain = format!(
                "typeof(\"{column}\") = 'integer' OR typeof(\"{column}\") = 'text' AND \"{column}\" GLOB '[A-Z][a-z]*[a-z]'"
            );
            let mut values = strings(&format!(
                "SELECT DISTINCT quote(CAST(\"{column}\" AS TEXT)) FROM \"{table}\" WHERE {is_plain}"
            ));
            values.retain(|_| random.u8(..3) > 0);
            if !values.is_empty() {
                conditions.push(format!(
                    "CAST(\"{column}\" AS TEXT) IN ({})",
                    values.join(", ")
                ));
            }
        }
        for condition in &conditions {
            file += &format!(
                "[[rows]]\ntable = {}\nto = ['group:nord']\nwhere = {}\n",
                json!(table),
                json!(condition)
            );
        }
        if !conditions.is_empty() {
            copy.execute(
                &format!(
                    "DELETE FROM \"{table}\" WHERE ({}) IS NOT TRUE",
                    conditions.join(" OR ")
                ),
                [],
            )
            .unwrap();
        }
    }
    file
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn spiders_queries_give_what_they_give_on_a_copy_with_only_the_allowed_rows() {
    let mut random = fastrand::Rng::with_seed(20);
    let (mut checked, mut narrowed, mut wrong) = (0, 0, Vec::new());
    for (file, queries) in spider_queries() {
        let setup = behind_proxy()
            .await
            .with_file("notes.toml", TEXT_IN_SQLITE)
            .with("CAUSETTE_NOTES", "notes.toml");
        let setup = setup
            .with("CAUSETTE_MAX_ROWS", "100000")
            .with_file("copy.sqlite", fs::read(shared(&file)).unwrap());
        let copy = rusqlite::Connection::open(setup.path("copy.sqlite")).unwrap();
        copy.execute_batch("PRAGMA foreign_keys = off").unwrap();
        let rules = random_rules(&copy, &mut random);
        drop(copy);
        let on_copy = setup
            .clone()
            .with("CAUSETTE_DATA", "copy.sqlite")
            .serve()
            .await;
        let ruled = setup
            .with_file(
                "access.toml",
                format!("admins = ['group:finance']\n{rules}"),
            )
            .with("CAUSETTE_ACCESS", "access.toml");
        let ruled = ruled.with("CAUSETTE_DATA", &shared(&file)).serve().await;

        for sql in queries {
            let result = async |app, groups| {
                let reply = person(app, "nora", groups)
                    .post("/query", json!({"sql": sql}))
                    .await;
                let names: Vec<_> = reply["columns"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|column| column.get("name").unwrap_or(column).clone())
                    .collect();
                (
                    names,
                    comparable(serde_json::from_value(reply["rows"].clone()).unwrap()),
                )
            };
            let (restricted, expected) = (result(&ruled, "nord").await, result(&on_copy, "").await);
            if restricted != expected {
                wrong.push(format!(
                    "{file}: {sql}\n{:.300}\n{:.300}",
                    format!("{restricted:?}"),
                    format!("{expected:?}")
                ));
            }
            narrowed += usize::from(restricted != result(&ruled, "finance").await);
            checked += 1;
        }
    }
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
    assert_eq!(checked, 512);
    assert!(narrowed > 128, "the rules changed only {narrowed} results");
}
