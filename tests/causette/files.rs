//! A company's files, from the disk to the model and the page.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

async fn rows(app: &App, sql: &str) -> Value {
    let (status, result) = app.post("/query", json!({"sql": sql})).await;
    assert_eq!(status, 200, "{sql}: {result}");
    result["rows"].clone()
}

async fn misread(file: &str) -> Setup {
    let path = fixture(&format!("misread/{file}"));
    Setup::new().await.with("CAUSETTE_DATA", &path)
}

/// JSON tells 1 from 1.0.
fn with_floats(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(with_floats).collect(),
        Value::Number(number) => number.as_f64().into(),
        other => other.clone(),
    }
}

#[tokio::test]
async fn files_that_are_easily_misread_give_their_rows() {
    let mut wrong = Vec::new();
    for line in fs::read_to_string(fixture("misread/cases.jsonl"))
        .unwrap()
        .lines()
    {
        let case: Value = serde_json::from_str(line).unwrap();
        let app = misread(case["file"].as_str().unwrap()).await.serve().await;
        let (_, result) = app.post("/query", json!({"sql": case["sql"]})).await;
        if with_floats(&result["rows"]) != with_floats(&case["rows"]) {
            wrong.push(format!("{case}: {result}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[tokio::test]
async fn the_model_gets_the_unit_of_a_title_and_the_title_only_if_it_may_see_values() {
    let query = ["SELECT sum(Budget) FROM t"];
    let app = misread("title-unit.xlsx").await.serve().await;
    let wrong = app
        .replay("Budget total ?", &query, "Le budget total est de 535 €.")
        .await;
    assert_eq!(unverified(&wrong).len(), 1, "{wrong}");
    let right = app
        .replay("Budget total ?", &query, "Le budget total est de 535 k€.")
        .await;
    assert!(unverified(&right).is_empty(), "{right}");

    for (privacy, has_title) in [("results", true), ("schema", false)] {
        let setup = misread("title-unit.xlsx").await;
        let app = setup.with("CAUSETTE_PRIVACY", privacy).serve().await;
        app.model.will([says("Bonjour.")]);
        app.ask(&app.conversation().await, "Bonjour").await;
        let request = app.model.last_request();
        assert_contains(request.system(), "Budget BIGINT, -- k€");
        assert_eq!(request.system().contains("Budget par service"), has_title);
    }
}

#[tokio::test]
async fn a_workbooks_percentage_is_a_fraction_for_the_model_and_for_the_check() {
    let app = misread("percent.xlsx").await.serve().await;
    for (select, answer, unverified_figures) in [
        ("Marge", "La marge est de 0,125 %.", 1),
        ("Marge", "La marge est de 12,5 %.", 0),
        ("100 * Marge", "La marge est de 12,5 %.", 0),
    ] {
        let query = format!("SELECT {select} FROM t WHERE Produit = 'A'");
        let turn = app.replay("Marge de A ?", &[query], answer).await;
        assert_eq!(unverified(&turn).len(), unverified_figures, "{turn}");
    }
    app.model.will([says("Bonjour.")]);
    app.ask(&app.conversation().await, "Bonjour").await;
    let request = app.model.last_request();
    assert_contains(
        request.system(),
        "Marge DOUBLE, -- fraction: multiply by 100",
    );
    assert_contains(request.system(), "Prix DOUBLE, -- €");
}

#[tokio::test]
async fn a_folder_takes_up_next_months_file_and_outlives_a_broken_one() {
    let setup = Setup::new()
        .await
        .with_file("d/ventes 2024-01.csv", "jour,ca\n2024-01-13,10\n")
        .with_file("d/ventes 2024-02.csv", "jour,ca\n2024-02-13,20\n")
        .with("CAUSETTE_DATA", "d");
    let app = setup.serve().await;
    let total = "SELECT sum(ca) FROM ventes";
    let conversation = app.conversation().await;
    app.model.will([sql(total), says("Voilà.")]);
    app.ask(&conversation, "Le total ?").await;
    assert_lacks(app.model.last_request().system(), "ventes_2024_01");
    assert_eq!(
        rows(&app, "SELECT ca FROM ventes_2024_01").await,
        json!([[10]])
    );
    let about = app.get("/data").await;
    let tables = about["tables"].as_array().unwrap();
    let names: Vec<_> = tables.iter().map(|table| &table["name"]).collect();
    assert_eq!(names, ["ventes_2024_01", "ventes_2024_02", "ventes"]);

    let march = setup.path("d/ventes 2024-03.csv");
    fs::write(&march, "jour,ca\n2024-03-13,40\n").unwrap();
    eventually("March is loaded", async || {
        (rows(&app, total).await == json!([[70]])).then_some(())
    })
    .await;
    let turn = app
        .replay_in(&conversation, "Et maintenant ?", &[total], "Voilà.")
        .await;
    assert_eq!(turn["steps"][0]["rows"], json!([[70]]));

    fs::write(&march, "jour,ca\n2024-03-13,\"41\n").unwrap();
    eventually("the broken file is reported", async || {
        let warnings = app.get("/data").await["warnings"].to_string();
        warnings
            .contains("answers come from the earlier ones. ventes 2024-03.csv")
            .then_some(())
    })
    .await;
    assert_eq!(rows(&app, total).await, json!([[70]]));
}

#[tokio::test]
async fn an_instant_is_shown_in_the_zone_of_its_sql_and_stays_in_utc_in_the_api() {
    let setup = Setup::new().await.with("TZ", "Europe/Paris");
    let app = setup.serve().await;
    let query = "SELECT date_trunc('month', TIMESTAMPTZ '2024-02-10 12:00:00Z') AS mois";
    let conversation = app.conversation().await;
    app.model.will([sql(query), says("Voilà.")]);
    let turn = app.ask(&conversation, "Quel mois ?").await;
    assert_contains(
        app.model.last_request().last_message(),
        "2024-02-01T00:00:00+01:00",
    );
    assert_eq!(turn["steps"][0]["rows"], json!([["2024-01-31T23:00:00Z"]]));
    let turn_id = turn["id"].as_str().unwrap();
    let export = format!("/api/v1{conversation}/turns/{turn_id}/steps/0/export?format=csv");
    assert_contains(app.page(&export).await, "2024-02-01");
    app.kill().await;

    let app = setup.with("CAUSETTE_PRIVACY", "schema").serve().await;
    let turn = app.replay("Quel mois ?", &[query], "{{A1}}").await;
    assert_contains(turn["answer"].as_str().unwrap(), "février 2024");
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn a_year_of_exports_is_one_table_that_agrees_with_their_totals() {
    let setup = Setup::new()
        .await
        .with("CAUSETTE_DATA", &shared("controle/exports"));
    let app = setup.serve().await;
    let sales =
        r#"SELECT count(*), round(sum("Montant HT"), 2), count(DISTINCT fichier) FROM Ventes"#;
    assert_eq!(
        rows(&app, sales).await,
        json!([[11_186, 26_310_539.16, 12]])
    );
    assert_eq!(
        rows(&app, "SELECT sum(Total) FROM Budget_CA").await,
        json!([[26_692]])
    );
    let report = setup.run(&["schema"]).await.stdout;
    assert_contains(&report, "12 sur 12");
    assert_contains(&report, "k€");
}
