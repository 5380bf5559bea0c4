//! Row rules hold on every engine. Run the suite's fixture and [`VIEW`], open a source on [`VISIBLE`], and call [`all`].

use std::sync::Arc;

use serde_json::json;

use super::suite::{Engine, rows};
use super::{error, run};
use crate::domain::Policy;
use crate::domain::QueryErrorKind::Refused;
use crate::source::Source;
use crate::source::restricted::Restricted;

pub const VIEW: &str = "CREATE VIEW noms AS SELECT nom FROM clients";
pub const VISIBLE: [&str; 4] = ["clients", "ventes", "chiffres", "noms"];
const CANARY: &str = "Confidentiel";

async fn restricted(source: &Arc<dyn Source>, rules: &[(&str, &[&str])]) -> Restricted {
    let conditions = rules.iter().map(|(table, own)| {
        (
            table.to_string(),
            own.iter().map(ToString::to_string).collect(),
        )
    });
    Restricted::open(
        source.clone(),
        &Policy {
            conditions: conditions.collect(),
            whole_tables: None,
        },
    )
    .await
}

/// `schema` is the one that the tables are in.
pub async fn all(whole: Arc<dyn Source>, schema: &str) {
    // No engine can answer the second condition from its statistics.
    let clients: &[&str] = &["id = 1 -- Zoé", "length(lower(nom) || 'x') = 7"];
    let of_zoe: &[&str] = &["client IN (SELECT id FROM clients WHERE nom = 'Zoé')"];
    let source = &restricted(&whole, &[("CLIENTS", clients), ("ventes", of_zoe)]).await;
    describes_only_its_rows(source);
    runs_ordinary_queries(source, schema).await;
    cannot_be_led_to_hidden_rows(source, schema).await;

    let nothing = &restricted(&whole, &[("clients", &[]), ("noms", &["nom = 'Zoé'"])]).await;
    assert_eq!(
        rows(nothing, "SELECT count(*) FROM clients").await,
        json!([[0]])
    );
    assert_eq!(rows(nothing, "SELECT * FROM noms").await, json!([["Zoé"]]));

    let stray = &restricted(&whole, &[("gone", &["1 = 1"])]).await;
    assert_eq!(error(stray, "SELECT * FROM clients").await.kind, Refused);
    let broken = &restricted(&whole, &[("clients", &["region = 'Nord'"])]).await;
    let captured =
        "SELECT (SELECT max(nom) FROM clients) FROM (SELECT 'Nord' AS region) AS r WHERE 1 = 0";
    assert!(run(broken, "SELECT * FROM clients").await.is_err());
    assert!(run(broken, captured).await.is_err());
}

fn describes_only_its_rows(source: &dyn Source) {
    let schema = source.schema();
    let sizes = ["clients", "ventes", "chiffres"].map(|name| schema.table(name).unwrap().rows);
    assert_eq!(sizes, [Some(2), Some(2), Some(10)]);
    assert_eq!(schema.table("clients").unwrap().samples.len(), 2);
    let range = &schema
        .table("ventes")
        .unwrap()
        .column("jour")
        .unwrap()
        .range;
    assert_eq!(*range, Some(("2024-01-31".into(), "2024-02-29".into())));
    assert!(schema.table("noms").is_none());
    assert!(!json!(schema).to_string().contains(CANARY));
}

async fn runs_ordinary_queries(source: &dyn Source, schema: &str) {
    for (sql, count) in [
        ("SELECT count(*) FROM clients;", 2),
        (
            "/* é */ SELECT count('à\né') FROM\n\"clients\" c -- clients",
            2,
        ),
        ("SELECT count(Clients.id) FROM Clients", 2),
        ("SELECT count($s.clients.id) FROM $s.clients", 2),
        ("SELECT count(c.id) FROM $s . clients AS c, $s.clients", 4),
        ("SELECT count(a) FROM clients AS c(a, b, d)", 2),
        (
            "SELECT count(*) FROM (clients c LEFT JOIN ventes v ON v.client = c.id)",
            3,
        ),
        (
            "SELECT count(*) FROM (SELECT id FROM clients UNION ALL SELECT n FROM chiffres) AS u",
            12,
        ),
        (
            "SELECT count(*) FROM chiffres WHERE EXISTS (SELECT 1 FROM clients WHERE id = n)",
            2,
        ),
        (
            "SELECT n FROM chiffres WHERE n = (SELECT max(id) FROM clients)",
            2,
        ),
        (
            "SELECT row_number() OVER (ORDER BY id) FROM clients ORDER BY id DESC LIMIT 1",
            2,
        ),
        (
            "WITH clients AS (SELECT * FROM clients) SELECT count(*) FROM clients",
            2,
        ),
        (
            "WITH clients AS (SELECT n FROM chiffres) SELECT count(*) FROM clients",
            10,
        ),
        (
            "WITH clients AS (SELECT n FROM chiffres) SELECT count(*) FROM clients, $s.clients AS c",
            20,
        ),
        (
            "WITH a AS (SELECT * FROM clients), clients AS (SELECT 1 AS id) SELECT count(*) FROM a",
            2,
        ),
        (
            "SELECT count(*) FROM (WITH clients AS (SELECT 1 AS n) SELECT * FROM clients) AS a, clients",
            2,
        ),
        (
            "WITH RECURSIVE r(n) AS (SELECT max(id) FROM clients UNION ALL SELECT n + 1 FROM r WHERE n < 4) SELECT count(*) FROM r",
            3,
        ),
        // The rule on the sales reads the real customers.
        (
            "WITH clients AS (SELECT n AS id, 'Zoé' AS nom FROM chiffres) SELECT count(*) FROM ventes",
            2,
        ),
    ] {
        // MariaDB gives no names to the columns of a subquery.
        if Engine::of(source) == Engine::MySql && sql.contains("c(a, b, d)") {
            continue;
        }
        assert_eq!(
            rows(source, &sql.replace("$s", schema)).await,
            json!([[count]]),
            "{sql}"
        );
    }
    let twice = run(source, "SELECT id, id FROM clients ORDER BY 1 DESC LIMIT 1")
        .await
        .unwrap();
    assert_eq!(
        [&twice.columns[0].name, &twice.columns[1].name],
        ["id", "id"]
    );
    assert_eq!(twice.rows, [[2, 2]]);
}

async fn cannot_be_led_to_hidden_rows(source: &dyn Source, schema: &str) {
    assert_eq!(error(source, "SELECT * FROM noms").await.kind, Refused);
    for sql in [
        "SELECT * FROM $s.noms",
        "SELECT * FROM clients TABLESAMPLE BERNOULLI (100)",
        "SELECT * FROM ONLY clients",
        "SELECT * FROM (clients)",
        "SELECT clients FROM clients",
        "SELECT * FROM chiffres, LATERAL (SELECT nom FROM clients WHERE id = n) AS c",
        "WITH RECURSIVE clients(id, nom, d) AS (SELECT * FROM clients) SELECT * FROM clients",
        "WITH RECURSIVE a AS (SELECT * FROM clients), clients AS (SELECT 1) SELECT * FROM a",
        "WITH RECURSIVE clients(id, nom, d) AS (SELECT * FROM clients UNION ALL SELECT * FROM clients WHERE 1 = 0) SELECT * FROM clients",
        "SELECT id FROM clients WHERE CAST(CASE WHEN id = 3 THEN nom ELSE '1' END AS INTEGER) = 1",
        "SELECT * FROM information_schema.clients",
        "TABLE clients",
        "SELECT * FROM clients PIVOT (max(nom) FOR id IN (3))",
        "SELECT * FROM `clients`",
        "SELECT * FROM $s.`clients` USE INDEX ()",
        "SELECT * FROM chiffres STRAIGHT_JOIN clients",
        "SELECT * FROM chiffres, { OJ clients LEFT JOIN ventes ON 1 = 0 }",
        "SELECT * FROM IDENTIFIER('clients')",
        "SELECT * FROM chiffres |> CROSS JOIN clients",
        "SELECT * FROM chiffres ANTI JOIN ventes ON 1 = 0, clients",
        "SELECT nom FROM clients WHERE 1 = 0 MINUS SELECT '' UNION SELECT nom FROM clients",
        "WITH Clients AS (SELECT 1) SELECT * FROM clients",
        "FROM 'clients'",
        "FROM memory.main.clients",
        "FROM memory.clients",
        "FROM c: main.clients",
        "FROM \"rows of clients\"",
        "WITH \"rows of clients\" AS (FROM main.clients) FROM main.clients",
        "SUMMARIZE clients",
        "SUMMARIZE $s.clients",
        "SUMMARIZE noms",
        "SHOW $s.clients",
        "PIVOT clients ON id IN (3) USING max(nom)",
        "UNPIVOT $s.clients ON nom",
    ] {
        let outcome = format!("{:?}", run(source, &sql.replace("$s", schema)).await);
        assert!(!outcome.contains(CANARY), "{sql}: {outcome}");
    }
}

/// For the engines that promise it: an expression that would fail on a hidden row does not fail.
pub async fn runs_nothing_on_a_hidden_row(whole: Arc<dyn Source>) {
    let source = &restricted(
        &whole,
        &[("clients", &["length(upper(lower(nom || nom)) || 'x') < 20"])],
    )
    .await;
    for sql in [
        "SELECT count(*) FROM clients WHERE 1 / (id - 3) < 9 AND sqrt(2 - id) >= 0",
        "SELECT count(*) FROM clients JOIN chiffres ON n = id AND sqrt(2 - id) >= 0",
    ] {
        assert_eq!(rows(source, sql).await, json!([[2]]), "{sql}");
    }
}
