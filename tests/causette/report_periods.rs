//! A pinned query, run for another period, gives what a query written for that period gives.

use std::fs;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use serde_json::{Value, json};

use crate::reports::Report;
use crate::support::*;

const BUDGET_MONTHS: &str = "avr.-26,mai-26,juin-26,juil.-26,août-26,sept.-26,oct.-26,nov.-26,déc.-26,janv.-27,févr.-27,mars-27";
const REGIONS: [&str; 3] = ["Nord", "Sud", "Est"];

/// Every day has other figures, so that no two periods have the same total.
fn with_data_until(setup: Setup, last: Date) -> Setup {
    let mut sales = "jour,facture,client,region,produit,quantite,montant,cout\n".to_owned();
    let days = date(2025, 1, 1)
        .series(1.day())
        .take_while(|day| *day <= last);
    for (index, day) in days.flat_map(|day| [day; 3]).enumerate() {
        let (client, product) = (
            ["Alba", "Mars", "Duval", "Kim"][index % 4],
            ["Vis", "Clou"][index % 5 % 2],
        );
        let amount = 100 + index * index % 997;
        sales += &format!(
            "{day},F{index},{client},{},{product},{},{amount}.5,{}.25\n",
            REGIONS[index % 3],
            1 + index % 7,
            amount / 2 + index % 31
        );
    }
    let mut budget = format!("region,{BUDGET_MONTHS}\n");
    let mut targets = "annee,mois,region,cible\n".to_owned();
    for (index, region) in REGIONS.iter().enumerate() {
        let amounts: Vec<_> = (0..12)
            .map(|month| (10 + index + month * month).to_string())
            .collect();
        budget += &format!("{region},{}\n", amounts.join(","));
        targets.extend((0..36).map(|month| {
            format!(
                "{},{},{region},{}.5\n",
                2025 + month / 12,
                1 + month % 12,
                9000 + index + month * month
            )
        }));
    }
    setup
        .with_file("data/ventes.csv", sales)
        .with_file("data/budget.csv", budget)
        .with_file("data/objectifs.csv", targets)
}

fn numbers(rows: &Value) -> Vec<String> {
    let cells = rows
        .as_array()
        .into_iter()
        .flatten()
        .flat_map(|row| row.as_array().unwrap());
    let number = |cell: &Value| cell.as_f64().or_else(|| cell.as_str()?.parse().ok());
    cells
        .filter_map(number)
        .map(|number| format!("{number:.4}"))
        .collect()
}

#[tokio::test]
async fn each_block_gives_the_figures_of_the_period_that_it_is_run_for() {
    let cases = fs::read_to_string(fixture("committee/periods.jsonl")).unwrap();
    let cases: Vec<Value> = cases
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let setup = Setup::new()
        .await
        .with_file("notes.toml", "version = 2\nfiscal_year_starts = 4")
        .with("CAUSETTE_NOTES", "notes.toml")
        .with("CAUSETTE_DATA", "data");
    let app = with_data_until(setup.clone(), date(2026, 11, 30))
        .serve()
        .await;
    let mut paths = Vec::new();
    for case in &cases {
        let (report, conversation) = (Report::new(&app, None).await, app.conversation().await);
        let (_, turn) = app
            .post(
                &format!("{conversation}/queries"),
                json!({"question": case["question"], "sql": case["sql"]}),
            )
            .await;
        report.pin_turn(&conversation, &turn).await;
        paths.push(report.path);
    }
    app.kill().await;

    let app = with_data_until(setup, date(2027, 6, 30)).serve().await;
    let mut faults = Vec::new();
    for (case, path) in cases.iter().zip(paths) {
        for wanted in case["runs"].as_array().unwrap() {
            let (_, run) = app
                .post(
                    &format!("{path}/runs"),
                    json!({"period": wanted["period"], "commentary": false}),
                )
                .await;
            let block = &run["blocks"][0];
            let (_, expected) = app.post("/query", json!({"sql": wanted["sql"]})).await;
            assert!(expected["rows"].is_array(), "{expected}");
            // A refusal is expected where the case says so. Other figures never are.
            let is_right = match block["error"]["code"].as_str() {
                Some(code) => wanted["refused"] == code,
                None => numbers(&block["steps"][0]["rows"]) == numbers(&expected["rows"]),
            };
            if !is_right {
                faults.push(format!(
                    "{} for {}: {} {}",
                    case["id"], wanted["period"], block["error"]["code"], block["steps"][0]["sql"]
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
