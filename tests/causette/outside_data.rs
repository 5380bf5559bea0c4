//! Real files and databases that stay out of the project, in the `shared` folder beside the checkout.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::*;

async fn serving(path: &str) -> App {
    Setup::new()
        .await
        .with("CAUSETTE_DATA", &shared(path))
        .serve()
        .await
}

async fn rows(app: &App, sql: &str) -> Value {
    let (status, result) = app.post("/query", json!({"sql": sql})).await;
    assert_eq!(status, 200, "{sql}: {result}");
    result["rows"].clone()
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn published_files_are_read_rightly() {
    let width = |table: &str| format!("(SELECT count(*) FROM (DESCRIBE {table}))");
    for (file, select, expected, warning) in [
        (
            "files/anses_ciqual_2020.csv",
            format!(
                r#"count(*), {}, min(alim_grp_code), avg("Eau (g/100 g)") BETWEEN 50 AND 70 FROM anses_ciqual_2020"#,
                width("anses_ciqual_2020")
            ),
            json!([3186, 76, "00", true]),
            "Eau (g/100 g) : 3 cellules",
        ),
        (
            "files/bdpm_presentations_medicaments.txt",
            format!(
                "count(*), {}, min(column_4), typeof(min(column_6)), count(*) FILTER (column_10 = 4417.08) > 0 FROM bdpm_presentations_medicaments",
                width("bdpm_presentations_medicaments")
            ),
            json!([20747, 13, "Présentation abrogée", "DATE", true]),
            "la dernière virgule a été lue comme décimale",
        ),
        (
            "files/insee_deces_mensuels.csv",
            "count(*), sum(#2) FILTER (#1 LIKE '2020%') FROM insee_deces_mensuels".into(),
            json!([144, 654_599]),
            "2 lignes de titre",
        ),
        (
            "files/laposte_codes_postaux.csv",
            "count(*), first(column_3) FROM laposte_codes_postaux".into(),
            json!([39193, "01400"]),
            "Pas d'en-tête",
        ),
        (
            "files/rte_eco2mix_temps_reel.xls",
            "count(*), max(Consommation) FROM rte_eco2mix_temps_reel".into(),
            json!([4128, 71080]),
            "RTE ne pourra être",
        ),
        (
            "files/insee_populations_legales_2018.xlsx",
            r#"count(*), sum("Population municipale") FROM Régions"#.into(),
            json!([17, 66_732_538]),
            "Documentation contient du texte",
        ),
        (
            "files/sdes_logements_autorises.xls",
            "count(*), (SELECT count(*) FROM AUT_REG) FROM AUT_FR".into(),
            json!([206, 5356]),
            "",
        ),
        (
            "ventes/ventes.xlsx",
            "count(region), round(sum(montant), 2), (SELECT count(*) FROM objectifs) FROM ventes"
                .into(),
            json!([340, 140_365.8, 4]),
            "5 lignes de total ont été écartées",
        ),
    ] {
        let app = serving(file).await;
        assert_eq!(
            rows(&app, &format!("SELECT {select}")).await[0],
            expected,
            "{file}"
        );
        assert_contains(app.get("/data").await["warnings"].to_string(), warning);
    }
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn the_csv_spectrum_cases_give_their_values() {
    let app = serving("files/csv-spectrum/csvs").await;
    let cases: Vec<_> = std::fs::read_dir(shared("files/csv-spectrum/json"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(cases.len(), 10);
    for path in cases {
        let expected: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let table = path.file_stem().unwrap().to_str().unwrap();
        let records = rows(
            &app,
            &format!(
                r#"SELECT t FROM (SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM "{table}") t"#
            ),
        )
        .await;
        assert_eq!(
            records
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row[0].clone())
                .collect::<Value>(),
            expected,
            "{table}"
        );
    }
}

/// Numbers to nine digits, dates without their midnight, and the rows sorted: ties leave the order open.
pub fn comparable(rows: Vec<Vec<Value>>) -> Vec<Vec<String>> {
    let mut rows: Vec<Vec<_>> = rows
        .into_iter()
        .map(|row| row.into_iter().map(comparable_cell).collect())
        .collect();
    rows.sort();
    rows
}

fn comparable_cell(value: Value) -> String {
    if let Some(number) = value.as_f64().or_else(|| value.as_str()?.parse().ok()) {
        return format!("{number:.8e}");
    }
    let is_date = value
        .as_str()
        .is_some_and(|text| text.get(4..5) == Some("-"));
    if is_date {
        return value.to_string().replace('T', " ").replace(" 00:00:00", "");
    }
    value.to_string()
}

fn sqlite_rows(connection: &rusqlite::Connection, sql: &str) -> Vec<Vec<Value>> {
    use rusqlite::types::Value::*;
    let mut statement = connection.prepare(sql).unwrap();
    let width = statement.column_count();
    let cell = |row: &rusqlite::Row, index| match row.get_unwrap(index) {
        Integer(number) => json!(number),
        Real(number) => json!(number),
        Text(text) => json!(text),
        Null | Blob(_) => Value::Null,
    };
    statement
        .query_map([], |row| {
            Ok((0..width).map(|index| cell(row, index)).collect())
        })
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

/// SQLite compares these numbers and dates as texts, so that its highest `MPG` is "null".
pub const TEXT_IN_SQLITE: &str = r#"
[tables]
cars_data.columns = { MPG.read_as = "text", Horsepower.read_as = "text" }
performance.columns.Share.read_as = "text"
TV_series.columns.Air_Date.read_as = "text"
"#;

/// By the file of their database.
pub fn spider_queries() -> BTreeMap<String, Vec<String>> {
    let mut queries = BTreeMap::<String, Vec<String>>::new();
    for line in std::fs::read_to_string(shared("spider/queries.jsonl"))
        .unwrap()
        .lines()
    {
        let case: BTreeMap<String, String> = serde_json::from_str(line).unwrap();
        queries
            .entry(format!("spider/{}.sqlite", case["database"]))
            .or_default()
            .push(case["sql"].clone());
    }
    queries
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn spiders_queries_give_the_rows_that_sqlite_gives() {
    let mut checked = 0;
    let mut wrong = Vec::new();
    for (file, queries) in spider_queries() {
        let app = Setup::new()
            .await
            .with_file("notes.toml", TEXT_IN_SQLITE)
            .with("CAUSETTE_NOTES", "notes.toml")
            .with("CAUSETTE_DATA", &shared(&file))
            .with("CAUSETTE_MAX_ROWS", "100000")
            .serve()
            .await;
        let sqlite =
            rusqlite::Connection::open(format!("file:{}?immutable=1", shared(&file))).unwrap();
        for sql in queries {
            let result = app.post("/query", json!({"sql": sql})).await.1;
            let ours = serde_json::from_value(result["rows"].clone())
                .ok()
                .map(comparable);
            let theirs = comparable(sqlite_rows(&sqlite, &sql));
            if ours.as_ref() != Some(&theirs) {
                let ours = result.to_string();
                let theirs = format!("{theirs:?}");
                wrong.push(format!("{file}: {sql}\n{ours:.300}\n{theirs:.300}"));
            }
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
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn a_model_explores_chinook_and_corrects_itself() {
    let setup = Setup::new()
        .await
        .with("CAUSETTE_DATA", &shared("chinook/chinook.sqlite"))
        .with("CAUSETTE_SCHEMA_TOKENS", "300");
    let query = |key| {
        format!(
        "SELECT e.FirstName || ' ' || e.LastName AS agent, round(sum(i.Total), 2) AS total FROM Invoice i JOIN Customer c USING (CustomerId)
         JOIN Employee e ON e.EmployeeId = c.{key} WHERE year(i.InvoiceDate) = 2009 GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
    )
    };
    setup.model.will([
        call("list_tables", "{}"),
        call(
            "describe_tables",
            r#"{"tables": ["Employee", "Customer", "Invoice"]}"#,
        ),
        sql(&query("EmployeeId")),
        sql(&query("SupportRepId")),
        says("Steve Johnson, with 164.34."),
    ]);
    let turn = setup
        .ask("Which sales agent made the most in sales in 2009?")
        .await;

    let tool_outputs: Vec<_> = setup
        .model
        .requests()
        .iter()
        .map(|request| request.last_message().to_owned())
        .collect();
    assert_contains(&tool_outputs[1], "PlaylistTrack (PlaylistId, TrackId)");
    assert_contains(
        &tool_outputs[2],
        "FOREIGN KEY (SupportRepId) REFERENCES Employee (EmployeeId)",
    );
    assert!(tool_outputs[3].starts_with("Error"), "{}", tool_outputs[3]);
    assert_eq!(turn["steps"][3]["rows"], json!([["Steve Johnson", 164.34]]));
    assert_eq!(
        (&turn["status"], &turn["figures"][0]["cell"]),
        (
            &json!("answered"),
            &json!({"step": 3, "row": 0, "column": 1})
        )
    );
}
