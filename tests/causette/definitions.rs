//! The metrics, the joins and the fiscal year of the notes.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;
use crate::uploads::{files, send, upload};

const SALES: &str = "jour,acheteur,statut,montant,cout,remise\n2026-01-05,A,payé,100,60,1\n2026-04-01,B,payé,200,150,2\n\
    2026-06-30,A,annulé,400,100,4\n2026-07-01,B,payé,800,500,8\n2027-03-31,B,payé,1600,900,16\n";
const CUSTOMERS: &str = "ref,pays\nA,France\nB,Suisse\n";
const NOTES: &str = r#"version = 2
fiscal_year_starts = 4
joins = ["clients.ref = ventes.acheteur"]

[metrics.marge]
names = ["marge", "marge brute"]
table = "ventes"
sql = "sum(montant) - sum(cout)"
unit = "€"

[metrics.encaisse]
names = ["encaissé"]
table = "ventes"
sql = "sum(montant) FILTER (WHERE statut = 'payé')"
"#;

async fn shop(notes: &str) -> Setup {
    let setup = Setup::new()
        .await
        .with_file("data/ventes.csv", SALES)
        .with_file("data/clients.csv", CUSTOMERS);
    setup
        .with_file("notes.toml", notes)
        .with("CAUSETTE_NOTES", "notes.toml")
        .with("CAUSETTE_DATA", "data")
}

#[tokio::test]
async fn an_answer_says_that_it_used_the_definition_or_is_cautioned_for_using_another() {
    let app = shop(NOTES).await.serve().await;
    let (agreed, related, other) = ((true, false), (false, false), (false, true));
    for (question, query, expected) in [
        (
            "La marge ?",
            "SELECT round(sum(v.montant - v.cout), 2) FROM ventes v",
            agreed,
        ),
        (
            "La marge brute par pays ?",
            "WITH t AS (SELECT acheteur, sum(montant) a, sum(cout) b FROM ventes GROUP BY 1) SELECT pays, sum(a) - sum(b) AS m FROM t JOIN clients ON ref = acheteur GROUP BY 1",
            agreed,
        ),
        (
            "Les marges en milliers ?",
            "SELECT coalesce(sum(montant) - sum(cout), 0) / 1000 AS k FROM ventes",
            agreed,
        ),
        (
            "Le taux de marge ?",
            "SELECT 100 * (1 - sum(cout) / sum(montant)) AS taux FROM ventes",
            related,
        ),
        (
            "La marge moyenne ?",
            "SELECT avg(montant - cout) FROM ventes",
            related,
        ),
        (
            "Le CA des acheteurs à forte marge ?",
            "SELECT acheteur, sum(montant) FROM ventes GROUP BY 1 HAVING sum(montant - cout) > 500",
            related,
        ),
        ("Les remises ?", "SELECT sum(remise) FROM ventes", related),
        (
            "La marge ?",
            "SELECT sum(montant) - sum(cout) - sum(remise) AS marge FROM ventes",
            other,
        ),
        (
            "La marge ?",
            "SELECT sum(montant) * 0.3 AS marge FROM ventes",
            other,
        ),
        (
            "La marge ?",
            "SELECT sum(cout - montant) AS marge FROM ventes",
            other,
        ),
        (
            "Combien a-t-on encaissé ?",
            "SELECT sum(montant) FROM ventes WHERE statut = 'payé'",
            agreed,
        ),
        (
            "Combien a-t-on encaissé ?",
            "SELECT sum(montant) FROM ventes",
            other,
        ),
    ] {
        let turn = app.replay(question, &[query], "Voilà.").await;
        let found = (
            turn["steps"][0]["metrics"] != json!([]),
            caution_codes(&turn).contains(&"other_definition"),
        );
        assert_eq!(found, expected, "{query}");
    }
}

#[tokio::test]
async fn the_model_is_given_the_joins_and_only_the_metrics_that_a_question_names() {
    let app = shop(NOTES).await.serve().await;
    let conversation = app.conversation().await;
    for question in ["La marge en Suisse ?", "Et en France ?"] {
        app.replay_in(
            &conversation,
            question,
            &["SELECT sum(montant) FROM ventes"],
            "Voilà.",
        )
        .await;
        let request = app.model.last_request();
        assert_contains(request.system(), "ventes.acheteur = clients.ref");
        assert_contains(
            request.conversation(),
            "sum(montant) - sum(cout) on ventes, in €",
        );
        assert_contains(request.last_message(), "other_definition");
        assert_lacks(request.conversation(), "FILTER");
    }
}

#[tokio::test]
async fn a_quarter_is_that_of_the_fiscal_year_for_the_model_and_the_audit() {
    let app = shop(NOTES).await.serve().await;
    for (question, conditions, is_right) in [
        (
            "Les ventes du T1 2026 ?",
            "jour BETWEEN '2026-04-01' AND '2026-06-30'",
            true,
        ),
        (
            "Les ventes du T1 2026 ?",
            "year(jour) = 2026 AND quarter(jour) = 2",
            true,
        ),
        (
            "Les ventes du T1 2026 ?",
            "year(jour) = 2026 AND quarter(jour) = 1",
            false,
        ),
        ("Les ventes du T1 ?", "month(jour) <= 3", false),
        (
            "Les ventes de l'exercice 2026 ?",
            "jour >= '2026-04-01'",
            true,
        ),
        (
            "Les ventes de l'exercice 2026-27 ?",
            "year(jour - INTERVAL 3 MONTH) = 2026",
            true,
        ),
        (
            "Les ventes de l'exercice 2026 ?",
            "year(jour) = 2026",
            false,
        ),
    ] {
        let query = format!("SELECT sum(montant) AS ca FROM ventes WHERE {conditions}");
        let turn = app.replay(question, &[query], "Voilà.").await;
        assert_eq!(
            caution_codes(&turn).contains(&"ignored_condition"),
            !is_right,
            "{question} {conditions}"
        );
    }

    let query =
        "SELECT sum(montant) AS ca FROM ventes WHERE jour >= '2026-04-01' AND jour < '2026-07-01'";
    let turn = app
        .replay(
            "Les ventes du T1 2026 ?",
            &[query],
            "Au T1 2026, les ventes sont de 600 €.",
        )
        .await;
    assert_contains(
        app.model.last_request().conversation(),
        "from 2026-04-01 to 2026-06-30",
    );
    assert_eq!((unverified(&turn), caution_codes(&turn)), (vec![], vec![]));
}

#[tokio::test]
async fn a_wrong_definition_is_refused_with_its_reason() {
    let metric = |table, sql| format!("[metrics.m]\ntable = '{table}'\nsql = '{sql}'");
    for (notes, reason) in [
        (metric("ventes", "sum(montnt)"), "no column montnt"),
        (metric("achats", "sum(montant)"), "no table achats"),
        (metric("ventes", "montant - cout"), "one number"),
        (
            metric("ventes", "1) FROM ventes WHERE (1"),
            "not one SQL expression",
        ),
        (metric("ventes", "sum(statut::INTEGER)"), "Conversion Error"),
        (
            "joins = ['ventes.client = clients.ref']".into(),
            "no column client",
        ),
        (
            "joins = ['ventes.statut = clients.ref']".into(),
            "no row of one table",
        ),
        ("fiscal_year_starts = 13".into(), "from 1 to 12"),
    ] {
        let output = shop(&notes).await.run(&["sql", "SELECT 1"]).await;
        assert_eq!(output.code, 2, "{notes}");
        assert_contains(output.stderr, reason);
    }
    let output = shop("[glossary]\nCA = 'sum(montnt)'")
        .await
        .run(&["sql", "SELECT 1"])
        .await;
    assert_eq!(output.code, 0);
    assert_contains(output.stderr, "no column montnt");
}

#[tokio::test]
async fn an_upload_keeps_its_notes_when_a_definition_is_refused_or_breaks() {
    let app = App::start().await;
    let (id, _) = upload(&app, files(&[("ventes.csv", SALES)])).await;
    let path = format!("/datasets/{id}");
    let notes = |sql| json!({"notes": {"metrics": {"marge": {"table": "ventes", "sql": sql}}}});
    let stored =
        async || -> Value { app.get(&path).await["notes"]["metrics"]["marge"]["sql"].clone() };

    assert_eq!(
        app.api(Method::PATCH, &path, notes("sum(cout)")).await.0,
        200
    );
    let (status, refusal) = app.api(Method::PATCH, &path, notes("sum(coup)")).await;
    assert_eq!(
        (status, &refusal["error"]["code"]),
        (400, &json!("bad_definition"))
    );
    assert_eq!(stored().await, "sum(cout)");

    let renamed = files(&[("ventes.csv", SALES.replace("cout", "prix"))]);
    let (_, dataset) = send(&app, Method::POST, &format!("{path}/files"), renamed).await;
    assert_contains(dataset["warnings"].to_string(), "no column cout");
    assert_eq!(stored().await, "sum(cout)");
}
