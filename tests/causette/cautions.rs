//! A query is tested against the data, and what is found goes wherever the answer does.

use std::io::Cursor;

use calamine::{Reader, Xlsx};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

const JOINED_SALES: &str = r#"SELECT sum(v."Montant HT") AS ca FROM ventes v JOIN Clients c ON c."Code client" = v."Code client""#;
const WRONG_TOTAL: &str = "Les ventes sont de 27 641 467,56 €.";

async fn controller() -> Setup {
    Setup::new()
        .await
        .with("CAUSETTE_DATA", &fixture("controle"))
}

fn message(turn: &Value, index: usize) -> String {
    turn["cautions"][index]["message"]
        .as_str()
        .unwrap()
        .replace('\u{a0}', " ")
}

/// Orders with their lines, a list of customers, and the leases of the shop's premises.
pub const SHOP: [(&str, &str); 4] = [
    (
        "commandes",
        "id,client,ville,passee_le,total,note\n1,1,Lyon,2024-01-05 10:00:00,100,4\n2,1,LYON,2024-01-31 15:30:00,200,\n3,2,Nice,2024-02-02 09:00:00,400,2\n4,2,Lyon,2024-02-03 09:00:00,50,5\n5,9,,2024-02-04 09:00:00,10,5\n",
    ),
    (
        "lignes",
        "commande,quantite\n1,1\n1,2\n2,1\n3,1\n3,1\n4,1\n5,1\n",
    ),
    ("clients", "id,segment\n1,PME\n2,ETI\n3,PME\n"),
    (
        "baux",
        "ville,statut,debut,fin,loyer\nSaint-Malo,signé,2022-09-01,2023-06-30,500\nSt-Malo,signé,2023-08-20,,600\nRennes,signé,2023-09-05,2025-12-31,700\nRennes,annulé,2023-10-01,2023-10-02,\nRennes,signé,2023-11-15,,800\n",
    ),
];

/// Queries on [`SHOP`] in standard SQL, each with the cautions that it calls for.
pub const SHOP_QUERIES: &[(&str, &[&str])] = &[
    (
        "SELECT sum(c.total) FROM commandes c JOIN lignes l ON l.commande = c.id",
        &["repeated_rows"],
    ),
    (
        "WITH j AS (SELECT c.total FROM commandes c JOIN lignes l ON l.commande = c.id) SELECT sum(total) FROM j",
        &["repeated_rows"],
    ),
    (
        "SELECT sum(l.quantite) FROM commandes c JOIN lignes l ON l.commande = c.id",
        &[],
    ),
    (
        "SELECT c.id, count(c.id) FROM commandes c JOIN lignes l ON l.commande = c.id GROUP BY 1",
        &[],
    ),
    (
        "SELECT k.segment, sum(total) FROM commandes c JOIN clients k ON k.id = c.client GROUP BY 1",
        &["dropped_rows"],
    ),
    (
        "SELECT k.segment, sum(total) FROM commandes c LEFT JOIN clients k ON k.id = c.client GROUP BY 1",
        &[],
    ),
    (
        "SELECT sum(total) FROM commandes c JOIN clients k ON k.id = c.client WHERE segment = 'PME'",
        &[],
    ),
    ("SELECT avg(note) FROM commandes", &["missing_values"]),
    ("SELECT avg(note) FROM commandes WHERE client = 2", &[]),
    (
        "SELECT count(*) FROM commandes WHERE ville <> 'Nice'",
        &["missing_values"],
    ),
    (
        "SELECT sum(total) FROM commandes WHERE ville = 'Lyon'",
        &["other_spellings"],
    ),
    (
        "SELECT sum(total) FROM commandes WHERE lower(ville) = 'lyon'",
        &[],
    ),
    (
        "SELECT sum(total) FROM commandes WHERE passee_le BETWEEN DATE '2024-01-01' AND DATE '2024-01-31'",
        &["date_bound"],
    ),
    (
        "SELECT sum(total) FROM commandes WHERE passee_le < DATE '2024-02-01'",
        &[],
    ),
    (
        "SELECT extract(month FROM passee_le) AS mois, sum(total) FROM commandes GROUP BY 1",
        &["partial_period"],
    ),
    (
        "SELECT avg(m) FROM (SELECT client, avg(total) AS m FROM commandes GROUP BY 1) AS g",
        &["mean_of_means"],
    ),
    (
        "SELECT count(*) FROM commandes WHERE ville NOT LIKE 'N%'",
        &["missing_values"],
    ),
    (
        "SELECT sum(total) FROM commandes c LEFT JOIN clients k ON k.id = c.client WHERE segment <> 'ETI'",
        &["missing_values"],
    ),
    (
        "SELECT count(ville) AS nb_commandes FROM commandes",
        &["missing_values"],
    ),
    ("SELECT count(ville) AS villes_connues FROM commandes", &[]),
    ("SELECT avg(loyer) FROM baux", &[]),
    (
        "SELECT count(*) FROM baux WHERE debut <= DATE '2024-01-01' AND fin >= DATE '2024-01-01'",
        &["missing_values"],
    ),
    (
        "SELECT count(*) FROM baux WHERE debut <= DATE '2024-01-01' AND (fin >= DATE '2024-01-01' OR fin IS NULL)",
        &[],
    ),
    (
        "SELECT sum(loyer) FROM baux WHERE ville = 'Saint-Malo'",
        &["other_spellings"],
    ),
    (
        "SELECT CASE WHEN debut < DATE '2023-09-01' THEN '2022-2023' ELSE '2023-2024' END AS exercice, count(*) FROM baux GROUP BY 1",
        &["partial_period"],
    ),
    (
        "SELECT CASE WHEN debut < DATE '2023-09-01' THEN 'ancien' ELSE 'récent' END AS age, count(*) FROM baux GROUP BY 1",
        &[],
    ),
];

/// `table` gives a table's name in the source.
pub async fn assert_shop_is_audited(app: &App, table: impl Fn(&str) -> String) {
    for (query, expected) in SHOP_QUERIES {
        let mut query = query.to_string();
        for (name, _) in SHOP {
            query = query.replace(&format!(" {name}"), &format!(" {}", table(name)));
        }
        let turn = app.replay("Alors ?", &[&query], "Voici le résultat.").await;

        assert_eq!(caution_codes(&turn), *expected, "{query}\n{turn}");
        assert_eq!(turn["steps"][0]["skipped_checks"], json!([]), "{query}");
        if let Some(rows_sql) = turn["cautions"][0]["sql"].as_str() {
            let (_, listed) = app.post("/query", json!({"sql": rows_sql})).await;
            assert!(listed["rows"][0].is_array(), "{rows_sql}: {listed}");
        }
    }
}

/// The same, for a person whose row rules let every row through. Each probe of the audit is then rewritten.
pub async fn assert_shop_is_audited_under_rules(setup: Setup, table: impl Fn(&str) -> String) {
    let rule = |(name, _)| {
        format!(
            "[[rows]]\ntable = '{}'\nto = ['everyone']\nwhere = '1 = 1'\n",
            table(name)
        )
    };
    let file = format!("version = 1\n{}", SHOP.map(rule).concat());
    let setup = setup
        .with_file("access.toml", file)
        .with("CAUSETTE_ACCESS", "access.toml");
    let mut app = setup
        .with("CAUSETTE_USER_HEADER", "x-user")
        .with("CAUSETTE_RATE_LIMIT", "0")
        .serve()
        .await;
    app.act_as_member_of("nord");
    assert_shop_is_audited(&app, table).await;
}

#[tokio::test]
async fn row_rules_leave_the_audit_as_it_is() {
    assert_shop_is_audited_under_rules(shop().await, str::to_owned).await;
}

async fn shop() -> Setup {
    let mut setup = Setup::new().await.with("CAUSETTE_DATA", "shop");
    for (name, rows) in SHOP {
        setup = setup.with_file(&format!("shop/{name}.csv"), rows);
    }
    setup
}

#[tokio::test]
async fn each_fault_gets_its_caution_and_its_sound_twin_gets_none() {
    assert_shop_is_audited(&shop().await.serve().await, str::to_owned).await;
}

#[tokio::test]
async fn a_difference_between_two_months_is_judged_on_those_months() {
    let days = jiff::civil::date(2026, 1, 1).series(jiff::Span::new().days(1));
    let rows: String = days.take(165).map(|day| format!("{day},10\n")).collect();
    let setup = Setup::new().await.with("CAUSETTE_DATA", "ventes.csv");
    let file = format!("jour,montant\n{rows}");
    let app = setup.with_file("ventes.csv", &file).serve().await;
    for (month, expected) in [(5, &[][..]), (6, &["partial_period"])] {
        let query = format!(
            "SELECT sum(montant) FILTER (month(jour) = {month}) - sum(montant) FILTER (month(jour) = 4) AS ecart \
             FROM ventes WHERE year(jour) = 2026"
        );
        let turn = app.replay("Alors ?", &[&query], "Voici le résultat.").await;
        assert_eq!(caution_codes(&turn), expected, "{query}");
    }
}

#[tokio::test]
async fn a_year_is_whole_if_the_business_is_closed_for_the_rest_of_it() {
    let by_year = "SELECT year(jour) AS annee, sum(nuits) AS nuits FROM camping GROUP BY 1";
    for (last_month, expected) in [(9, &[][..]), (6, &["partial_period"])] {
        let mut rows = "jour,nuits\n".to_owned();
        for (year, months) in [(2023, 4..=9), (2024, 4..=last_month)] {
            for month in months {
                rows.extend((1..=30).map(|day| format!("{year}-{month:02}-{day:02},10\n")));
            }
        }
        let setup = Setup::new().await.with_file("camping.csv", rows);
        let app = setup.with("CAUSETTE_DATA", "camping.csv").serve().await;

        let turn = app
            .replay("Par an ?", &[by_year], "Voici le résultat.")
            .await;

        assert_eq!(caution_codes(&turn), expected, "{turn}");
    }
}

#[tokio::test]
async fn an_answer_that_says_how_many_rows_have_a_value_needs_no_caution() {
    let app = shop().await.serve().await;
    let query = "SELECT avg(note) AS note, count(note) AS avis FROM commandes";
    for (answer, expected) in [
        ("La note moyenne est de 4,0.", &["missing_values"][..]),
        ("La note moyenne est de 4,0, sur 4 avis.", &[]),
    ] {
        let turn = app.replay("Quelle note ?", &[query], answer).await;
        assert_eq!(caution_codes(&turn), expected, "{answer}");
    }
}

#[tokio::test]
async fn a_bad_join_is_measured_and_its_rows_can_be_listed() {
    let app = controller().await.serve().await;

    let turn = app
        .replay(
            "Quel est le total des ventes ?",
            &[JOINED_SALES],
            WRONG_TOTAL,
        )
        .await;

    assert_eq!(caution_codes(&turn), ["repeated_rows", "dropped_rows"]);
    assert_eq!(
        message(&turn, 0),
        "Code client 00102 figure deux fois dans « Clients » : ses lignes de « ventes » sont comptées deux fois (+1,53 M€)."
    );
    assert_contains(message(&turn, 1), "3 valeurs de Code client (002");
    assert_contains(message(&turn, 1), "(−0,20 M€)");
    assert_contains(app.model.last_request().last_message(), "such as 00102");
    let (_, listed) = app
        .post("/query", json!({"sql": turn["cautions"][0]["sql"]}))
        .await;
    let codes: Vec<_> = listed["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| &row[0])
        .collect();
    assert_eq!(codes, ["00102", "00102"]);
}

#[tokio::test]
async fn a_query_that_was_corrected_leaves_no_caution() {
    let app = controller().await.serve().await;
    let queries = [JOINED_SALES, r#"SELECT sum("Montant HT") FROM ventes"#];

    let turn = app
        .replay(
            "Quel est le total des ventes ?",
            &queries,
            "Elles sont de 26 310 539,16 €.",
        )
        .await;

    assert_eq!((caution_codes(&turn), unverified(&turn)), (vec![], vec![]));
}

#[tokio::test]
async fn a_caution_is_in_the_terminal_the_page_the_exports_and_the_trace() {
    let collector = Collector::start().await;
    let setup = controller()
        .await
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
    setup.model.will([sql(JOINED_SALES), says(WRONG_TOTAL)]);
    assert_contains(
        setup
            .run(&["ask", "Quel est le total des ventes ?"])
            .await
            .stderr,
        "Attention. Code client 00102",
    );
    let attributes: String = collector
        .take()
        .0
        .iter()
        .map(|span| span.attributes.to_string())
        .collect();
    assert_contains(attributes, "causette.caution.repeated_rows");

    let app = setup.serve().await;
    let conversation = app.conversation().await;
    let turn = app
        .replay_in(
            &conversation,
            "Quel est le total des ventes ?",
            &[JOINED_SALES],
            WRONG_TOTAL,
        )
        .await;

    assert_contains(
        app.replay_on_page(
            "Quel est le total des ventes ?",
            &[JOINED_SALES],
            WRONG_TOTAL,
        )
        .await,
        "Voir les lignes concernées",
    );
    assert_contains(
        app.page(&format!("/api/v1{conversation}/export")).await,
        "00102 figure deux fois",
    );
    let path = format!(
        "/api/v1{conversation}/turns/{}/steps/0/export?format=xlsx",
        turn["id"].as_str().unwrap()
    );
    let response = app.request(Method::GET, &path).send().await.unwrap();
    assert_contains(
        response.headers()["content-disposition"].to_str().unwrap(),
        "a-verifier-",
    );
    let mut workbook = Xlsx::new(Cursor::new(response.bytes().await.unwrap())).unwrap();
    assert_contains(
        workbook.worksheet_range("Mises en garde").unwrap()[(0, 0)].to_string(),
        "00102",
    );
}

#[tokio::test]
async fn with_hidden_values_the_model_learns_only_the_kind() {
    let app = controller()
        .await
        .with("CAUSETTE_PRIVACY", "schema")
        .serve()
        .await;

    let turn = app
        .replay(
            "Quel est le total des ventes ?",
            &[JOINED_SALES],
            "Elles sont de {{A1}} €.",
        )
        .await;

    assert_contains(message(&turn, 0), "00102");
    let request = app.model.last_request();
    let cautions = request.last_message().split_once("Caution (").unwrap().1;
    assert_contains(cautions, "repeated_rows");
    assert!(!cautions.contains(char::is_numeric), "{cautions}");
}

#[tokio::test]
async fn a_follow_up_keeps_its_own_conditions_and_those_before_it() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    let rain = |conditions: &str| {
        [format!(
            "SELECT sum(precipitations_mm) FROM meteo WHERE {conditions}"
        )]
    };
    for (question, conditions, ignored) in [
        (
            "Pluie à Lyon en février 2023 ?",
            "ville = 'Lyon' AND year(date) = 2023 AND month(date) = 2",
            None,
        ),
        (
            "Et en mars ?",
            "ville = 'Lyon' AND year(date) = 2023 AND month(date) = 2",
            Some("mars"),
        ),
        (
            "Et à Nice ?",
            "ville = 'Nice' AND month(date) = 3",
            Some("2023"),
        ),
        (
            "Et à Brest ?",
            "ville = 'Brest' AND date >= '2023-03-01' AND date < '2023-04-01'",
            None,
        ),
    ] {
        let turn = app
            .replay_in(
                &conversation,
                question,
                &rain(conditions),
                "Voici le total.",
            )
            .await;

        assert_eq!(
            caution_codes(&turn),
            ignored.map(|_| "ignored_condition").as_slice(),
            "{question}"
        );
        if let Some(condition) = ignored {
            assert_contains(message(&turn, 0), &format!("« {condition} »"));
        }
    }
}

/// The number of probes of each query that a turn runs.
async fn probes(setup: Setup, queries: &[&str]) -> Vec<Value> {
    let collector = Collector::start().await;
    let setup = setup.with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
    setup.model.will(
        queries
            .iter()
            .map(|query| sql(query))
            .chain([says("Voici.")]),
    );
    setup.ask("Alors ?").await;
    let spans = collector.take().0;
    let counts = spans
        .iter()
        .map(|span| span.attributes["causette.probes"].clone());
    counts.filter(|count| !count.is_null()).collect()
}

#[tokio::test]
async fn a_plain_query_has_no_probe_and_facts_are_learned_once() {
    let join = "SELECT sum(quantite) FROM lignes l JOIN commandes c ON c.id = l.commande";
    let again = format!("{join} WHERE quantite = 1");

    let counts = probes(
        shop().await,
        &[
            "SELECT id, total FROM commandes WHERE client = 2",
            join,
            &again,
        ],
    )
    .await;

    assert_eq!(
        (&counts[0], &counts[2]),
        (&json!(0), &json!(0)),
        "{counts:?}"
    );
    assert_ne!(counts[1], 0);
}

#[tokio::test]
async fn a_probe_that_starts_beside_its_query_is_not_sent_again() {
    let by_year = "SELECT year(date), avg(temperature_max), max(temperature_max) FROM meteo WHERE ville = 'Nice' GROUP BY 1";
    let queries = [
        &hottest("Nice"),
        &hottest("Lyon"),
        by_year,
        &by_year.replace("Nice", "Lyon"),
    ];

    let counts = probes(Setup::new().await, &queries).await;

    // The others also learn facts about the table.
    assert_eq!(
        (&counts[1], &counts[3]),
        (&json!(1), &json!(1)),
        "{counts:?}"
    );
}

#[tokio::test]
async fn a_check_that_had_no_time_is_listed_as_skipped() {
    let app = controller()
        .await
        .with("CAUSETTE_AUDIT_TIME", "0.001")
        .serve()
        .await;

    let turn = app
        .replay(
            "Quel est le total des ventes ?",
            &[JOINED_SALES],
            WRONG_TOTAL,
        )
        .await;

    assert_contains(
        turn["steps"][0]["skipped_checks"].to_string(),
        "dropped_rows",
    );
    assert_contains(
        app.replay_on_page(
            "Quel est le total des ventes ?",
            &[JOINED_SALES],
            WRONG_TOTAL,
        )
        .await,
        "Contrôles non effectués",
    );
}
