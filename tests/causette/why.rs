//! « Pourquoi ? »: a change between two periods, broken down with no model.

use serde_json::{Value, json};

use crate::support::*;

const RATE: &str = r#"(sum("Montant HT") - sum("Coût de revient")) / sum("Montant HT")"#;
const CUSTOMER: &str = "Batipro 3000";
const PRODUCT: &str = "Câble 3G2.5";

async fn controller() -> App {
    Setup::new()
        .await
        .with("CAUSETTE_DATA", &fixture("committee/exports"))
        .serve()
        .await
}

/// Returns the changes that the answer offers, and the breakdown of the first.
async fn explained(app: &App, question: &str, queries: &[String]) -> (Value, Value) {
    let conversation = app.conversation().await;
    let turn = app
        .replay_in(&conversation, question, queries, "Voilà.")
        .await;
    let calls = app.model.calls();
    let path = format!(
        "{conversation}/turns/{}/changes/0",
        turn["id"].as_str().unwrap()
    );
    let (_, explanation) = app.post(&path, json!({})).await;
    assert_eq!(app.model.calls(), calls);
    (turn["changes"].clone(), explanation)
}

fn assert_effects_add_up(explanation: &Value) {
    let steps = explanation["steps"].as_array().unwrap();
    let change = steps[0]["rows"][0][2].as_f64().unwrap();
    for step in &steps[1..] {
        let effects = step["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row[1].as_f64().unwrap());
        assert!((effects.sum::<f64>() / change - 1.0).abs() < 1e-9, "{step}");
        assert!(step["chart"].to_string().contains("\"base\""), "{step}");
    }
}

#[tokio::test]
async fn septembers_fall_in_the_margin_leads_to_one_customer_and_one_product() {
    let app = controller().await;
    let of_month = |month| {
        format!(
            r#"100 * (1 - sum("Coût de revient") FILTER (month(Date) = {month}) / sum("Montant HT") FILTER (month(Date) = {month}))"#
        )
    };
    let alone = |month| {
        format!(
            "SELECT {RATE} AS taux_marge FROM Ventes WHERE strftime(Date, '%Y-%m') = '2026-{month}'"
        )
    };
    for queries in [
        vec![format!("SELECT date_trunc('month', Date) AS mois, {RATE} AS taux_marge FROM Ventes GROUP BY 1 ORDER BY 1")],
        vec![r#"WITH m AS (SELECT year(Date) AS annee, month(Date) AS mois, sum("Montant HT") AS ca, sum("Coût de revient") AS cout FROM Ventes GROUP BY ALL)
            SELECT annee, mois, round(100 * (ca - cout) / nullif(ca, 0), 1) AS taux_pct FROM m WHERE annee = 2026 AND mois IN (8, 9) ORDER BY 2"#.into()],
        vec![format!("SELECT {} AS taux_aout, {} AS taux_septembre FROM Ventes WHERE year(Date) = 2026", of_month(8), of_month(9))],
        vec![alone("08"), alone("09")],
    ] {
        let (changes, explanation) = explained(&app, "Comment évolue la marge ?", &queries).await;
        assert_contains(changes[0].to_string(), "août 2026 → septembre 2026");

        let steps = &explanation["steps"];
        let mut causes = [1, 2].map(|step| steps[step]["rows"][0][0].as_str().unwrap_or_default());
        causes.sort_unstable();
        assert_eq!(causes, [CUSTOMER, PRODUCT], "{explanation}");
        assert_effects_add_up(&explanation);
        let answer = explanation["answer"].as_str().unwrap();
        ["36,4", "32,4", CUSTOMER, PRODUCT].iter().for_each(|part| assert_contains(answer.replace('\\', ""), part));
        assert_eq!(explanation["cautions"], json!([]));
    }
}

#[tokio::test]
async fn a_sum_is_broken_down_on_the_rows_of_its_own_query() {
    let app = controller().await;
    let sales =
        |month| format!(r#"sum("Montant HT") FILTER (strftime(Date, '%Y-%m') = '2026-{month}')"#);
    let query = format!(
        r#"SELECT {} - {} AS ecart FROM Ventes WHERE "Région" = 'Nord'"#,
        sales(11),
        sales(10)
    );

    let (_, explanation) = explained(
        &app,
        "L'écart du Nord entre octobre et novembre ?",
        std::slice::from_ref(&query),
    )
    .await;

    let expected = app.post("/query", json!({"sql": query})).await.1["rows"][0][0]
        .as_f64()
        .unwrap();
    assert!((explanation["steps"][0]["rows"][0][2].as_f64().unwrap() - expected).abs() < 0.001);
    assert_effects_add_up(&explanation);
    // Neither the number of an invoice nor the name of a file is a reason.
    for step in &explanation["steps"].as_array().unwrap()[1..] {
        ["facture", "fichier"]
            .iter()
            .for_each(|label| assert_lacks(step["sql"].as_str().unwrap(), label));
    }
}

#[tokio::test]
async fn only_what_adds_up_over_rows_is_offered() {
    let app = controller().await;
    for query in [
        r#"SELECT month(Date), count(DISTINCT "Code client") FROM Ventes GROUP BY 1"#,
        r#"SELECT month(Date), max("Montant HT") FROM Ventes GROUP BY 1"#,
        r#"SELECT Famille, sum("Montant HT") FROM Ventes WHERE year(Date) = 2026 GROUP BY 1"#,
    ] {
        let (changes, refusal) = explained(&app, "Alors ?", &[query.into()]).await;
        assert_eq!(
            (changes, &refusal["error"]["code"]),
            (json!([]), &json!("not_found"))
        );
    }
}

#[tokio::test]
async fn a_fall_that_comes_from_missing_days_is_not_broken_down() {
    let days = jiff::civil::date(2026, 9, 1)
        .series(jiff::Span::new().days(1))
        .take(70);
    let rows: String = days
        .map(|day| {
            format!(
                "{day},{},{}\n",
                ["Nord", "Sud"][day.day() as usize % 2],
                day.day()
            )
        })
        .collect();
    let app = Setup::new()
        .await
        .with_file("ventes.csv", format!("jour,region,montant\n{rows}"))
        .with("CAUSETTE_DATA", "ventes.csv")
        .serve()
        .await;
    let query = "SELECT date_trunc('month', jour) AS mois, sum(montant) AS ca FROM ventes GROUP BY 1 ORDER BY 1";

    let (changes, _) = explained(&app, "Les ventes par mois ?", &[query.into()]).await;

    assert_contains(changes.to_string(), "septembre 2026 → octobre 2026");
    assert_lacks(changes.to_string(), "novembre");
}
