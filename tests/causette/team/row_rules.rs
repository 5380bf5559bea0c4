//! No path leads a person to a row that the rules hide from them.

use super::*;
use crate::python::enable_python;

const BY_CLIENT: &str =
    "SELECT client, sum(montant) AS total FROM ventes GROUP BY 1 ORDER BY 2 DESC";

/// Goes down every path that a restricted person has to the data.
async fn assert_sees_only_the_north(nora: Person<'_>, dataset: Option<&str>) {
    assert_eq!(nora.query(dataset, TOTAL).await, json!([[NORTH_TOTAL]]));
    assert_eq!(
        nora.query(dataset, "SELECT count(*) FROM ventes_2026_02")
            .await,
        json!([[1]])
    );
    for sql in [
        "FROM main.ventes_2026_01",
        "SUMMARIZE ventes",
        "SELECT client::INTEGER FROM ventes WHERE region = 'Sud'",
        "SELECT * FROM ventes WHERE if(region = 'Sud', error(client), true)",
        "FROM information_schema.views",
        "FROM ventes USING SAMPLE 100%",
        "FROM nowhere",
    ] {
        assert_no_canary(nora.query(dataset, sql).await);
    }

    let model = &nora.app.model;
    let earlier_calls = model.calls();
    let conversation = nora.conversation(dataset).await;
    let queries = [
        "SELECT sum(montant) FROM ventes WHERE client = 'Zorglob'",
        "SELECT sum(montant) FROM ventes WHERE jour > DATE '2030-01-01'",
        "SELECT strftime(jour, '%Y-%m') AS mois, sum(montant) AS total FROM ventes GROUP BY 1 ORDER BY 1",
        BY_CLIENT,
    ];
    let turn = nora
        .ask(
            &conversation,
            "Et Zorglob, et Xantipe ?",
            &queries,
            "Odile : 22.",
        )
        .await;
    assert_eq!(
        (&turn["restricted"], &turn["steps"][3]["rows"]),
        (&json!(true), &json!([["Odile", 22], ["Gaston", 20]]))
    );
    assert_no_canary(&turn);
    for request in &model.requests()[earlier_calls..] {
        assert_no_canary(&request.body);
    }
    assert_contains(model.last_request().system(), "Gaston");

    let in_turn = format!("/c/{conversation}/turns/{}", id_of(&turn));
    let (data_page, choice) = dataset.map_or(Default::default(), |id| {
        (format!("/{id}"), format!("?dataset={id}"))
    });
    for path in [
        format!("/c/{conversation}"),
        format!("{in_turn}/steps/3/export"),
        format!("/data{data_page}"),
        format!("/data{data_page}?table=ventes_2026_02"),
        format!("/api/v1/data{choice}"),
    ] {
        let page = nora.page(&path).await;
        assert_contains(&page, "Odile");
        assert_no_canary(page);
    }
}

#[tokio::test]
async fn the_access_file_gives_each_the_union_of_their_rules_and_else_nothing() {
    let app = with_access_file().await.serve().await;
    let admin = person(&app, "dir@example.org", "autre, Finance");
    // Whatever is cached for the first to come must not serve the next.
    admin
        .ask(
            &admin.conversation(None).await,
            "Et Zorglob ?",
            &[BY_CLIENT],
            "Voilà.",
        )
        .await;
    assert_contains(admin.page("/data").await, "Xanthippe");

    assert_sees_only_the_north(person(&app, "nora@example.org", "nord"), None).await;

    for (name, groups, total) in [
        ("dir@example.org", "finance", json!(WHOLE_TOTAL)),
        ("a@example.org", "NORD,sud", json!(WHOLE_TOTAL)),
        ("double@example.org", "nord", json!(WHOLE_TOTAL)),
        ("double@example.org", "", json!(WHOLE_TOTAL - NORTH_TOTAL)),
        ("nord", "", Value::Null),
    ] {
        assert_eq!(
            person(&app, name, groups).query(None, TOTAL).await,
            json!([[total]]),
            "{name} in {groups}"
        );
    }
}

#[tokio::test]
async fn the_rules_of_an_upload_hold_for_its_readers_and_close_a_new_table() {
    let app = behind_proxy().await.serve().await;
    let (owner, nora) = (person(&app, "olga", ""), person(&app, "nora", "nord"));
    let id = &owner.publish_sales().await;
    assert_contains(owner.page(&format!("/data/{id}")).await, "Xanthippe");

    assert_sees_only_the_north(nora, Some(id)).await;
    assert_no_canary(nora.get(&format!("/datasets/{id}")).await);
    let preview = owner
        .get(&format!("/datasets/{id}/row-rules/preview?as=group:nord"))
        .await;
    assert_eq!(
        [
            &preview["tables"][0]["rows"],
            &preview["tables"][0]["total_rows"]
        ],
        [3, 6]
    );
    assert_no_canary(preview);

    let march = "jour;region;client;montant\n2026-03-03;Nord;Odile;100\n2026-03-04;Sud;Zorglub;5\n";
    let added = files(&[
        ("ventes 2026-03.csv", march),
        ("clients.csv", "nom,note\nZorglub,1\n"),
    ]);
    assert_eq!(
        owner.send(&format!("/datasets/{id}/files"), added).await.0,
        200
    );
    assert_eq!(
        nora.query(Some(id), TOTAL).await,
        json!([[NORTH_TOTAL + 100]])
    );
    assert_eq!(
        nora.query(Some(id), "FROM clients").await["error"]["code"],
        "query_refused"
    );
    assert_no_canary(nora.get(&format!("/datasets/{id}")).await);
}

#[tokio::test]
async fn a_rule_takes_its_values_as_text_and_is_refused_if_it_does_not_fit() {
    let app = behind_proxy().await.serve().await;
    let (owner, nora) = (person(&app, "olga", ""), person(&app, "nora", "nord"));
    let id = &owner.publish_sales().await;
    let path = format!("/datasets/{id}/row-rules");
    let rules = |table: &str, column: &str, values: &[&str]| json!({"rules": [{"table": table, "to": "group:nord", "column": column, "values": values}]});

    for wrong in [
        rules("ventes", "pays", &["x"]),
        rules("ventes_2026_01", "region", &["Nord"]),
        rules("ventes", "region", &[]),
    ] {
        assert_eq!(owner.status(Method::PUT, &path, wrong).await, 400);
    }
    owner
        .succeed(
            Method::PUT,
            &path,
            rules("VENTES", "Client", &["x') OR ('1' = '1", "Gaston"]),
        )
        .await;
    assert_eq!(nora.query(Some(id), TOTAL).await, json!([[20]]));
    owner
        .succeed(Method::PUT, &path, rules("ventes", "jour", &["2026-01-05"]))
        .await;
    assert_eq!(nora.query(Some(id), TOTAL).await, json!([[10]]));

    // The parts lack the column that names their file, so they cannot be filtered by it.
    owner
        .succeed(Method::PUT, &path, rules("ventes", "fichier", &["none"]))
        .await;
    assert_eq!(
        nora.query(Some(id), "FROM ventes_2026_01").await["error"]["code"],
        "query_refused"
    );
}

#[tokio::test]
async fn an_export_that_runs_its_query_again_keeps_to_the_rules() {
    let app = with_access_file()
        .await
        .with("CAUSETTE_MAX_ROWS", "1")
        .serve()
        .await;
    let nora = person(&app, "nora", "nord");
    let conversation = nora.conversation(None).await;
    let turn = nora
        .post(
            &format!("/conversations/{conversation}/queries"),
            json!({"sql": "FROM ventes"}),
        )
        .await;

    let file = nora
        .page(&format!(
            "/c/{conversation}/turns/{}/steps/0/export",
            id_of(&turn)
        ))
        .await;

    assert_eq!(file.lines().count(), 4);
    assert_no_canary(file);
}

#[tokio::test]
#[ignore = "needs `causette python-setup`"]
async fn python_is_given_only_the_allowed_rows() {
    let app = enable_python(with_access_file().await).serve().await;
    let nora = person(&app, "nora", "nord");
    let arguments = json!({"sql": "FROM ventes", "code": "result = int(df.montant.sum())"});
    app.model.will([call("run_python", &arguments.to_string())]);

    let turn = nora
        .ask(&nora.conversation(None).await, "Le total ?", &[], "42.")
        .await;

    assert_eq!(first_cell(&turn), NORTH_TOTAL);
}

#[tokio::test]
async fn someone_who_changes_groups_loses_what_they_had_read() {
    let app = with_access_file().await.serve().await;
    let (before, after) = (person(&app, "max", "sud"), person(&app, "max", "nord"));
    let conversation = before.conversation(None).await;
    let turn = before
        .ask(
            &conversation,
            "Les clients ?",
            &[BY_CLIENT],
            "Xanthippe mène, avec 77003.",
        )
        .await;
    before
        .ask(&conversation, "Redis-moi son nom.", &[], "Xanthippe.")
        .await;

    let turns = after.turns(&conversation).await;
    assert_eq!(
        [
            &turns[0]["retelling"],
            first_cell(&turns[0]),
            &turns[1]["retelling"]
        ],
        ["run_again", "Odile", "hidden"]
    );
    assert_no_canary(turns);
    assert_eq!(
        after
            .status(
                Method::GET,
                &format!("/conversations/{conversation}/turns/{}/sent", id_of(&turn)),
                Value::Null
            )
            .await,
        403
    );
    after
        .ask(&conversation, "Qui menait ?", &[], "Je ne sais pas.")
        .await;
    assert_no_canary(app.model.last_request().body);

    assert_contains(
        before.turns(&conversation).await.to_string(),
        "Xanthippe mène",
    );
}

#[tokio::test]
async fn a_scheduled_run_has_the_rows_of_the_reports_owner() {
    let setup = with_access_file().await;
    let app = setup.serve().await;
    let nora = person(&app, "nora", "nord");
    let conversation = nora.conversation(None).await;
    let report = nora
        .report_of(
            None,
            &conversation,
            &nora.ask(&conversation, "Le total ?", &[TOTAL], "42.").await,
        )
        .await;

    let run = setup
        .run(&["report", "run", &report, "--no-commentary", "--json"])
        .await
        .json();

    assert_eq!(first_cell(&run["blocks"][0]), NORTH_TOTAL);
    assert_contains(
        setup.run(&["sql", TOTAL, "--format", "json"]).await.stdout,
        &WHOLE_TOTAL.to_string(),
    );
}

#[tokio::test]
async fn an_access_file_that_could_leave_rows_open_stops_the_start() {
    let setup = with_access_file().await;
    for (right, wrong, cause) in [
        ("[[rows]]", "[[row]]", "unknown field `row`"),
        ("version = 1", "", "version = 1"),
        ("version = 1", "version = 2", "upgrade Causette"),
        ("group:nord", "nord", "group:NAME"),
        ("\"ventes\"", "\"vente\"", "The tables are: ventes"),
        ("\"ventes\"", "\"ventes_2026_01\"", "only a part"),
        (
            "region = 'Sud'",
            "pays = 'Sud'",
            "rule 2 is on ventes, and its condition does not run",
        ),
    ] {
        let output = setup
            .clone()
            .with_file("access.toml", ACCESS_FILE.replace(right, wrong))
            .run(&["serve"])
            .await;
        assert_eq!(output.code, 2, "{wrong}");
        assert_contains(output.stderr, cause);
    }

    let setup = setup.with_file(
        "access.toml",
        format!("\u{feff}{}", ACCESS_FILE.replace('\n', "\r\n")),
    );
    assert_eq!(
        person(&setup.serve().await, "nora", "nord")
            .query(None, TOTAL)
            .await,
        json!([[NORTH_TOTAL]])
    );
    let unguarded = setup
        .without("CAUSETTE_USER_HEADER")
        .without("CAUSETTE_GROUPS_HEADER");
    assert_contains(unguarded.run(&["serve"]).await.stderr, "no sign-in");
}

#[tokio::test]
async fn a_view_of_a_database_file_is_closed_until_it_has_a_rule() {
    let setup = with_access_file()
        .await
        .with("CAUSETTE_DATA", "shop.sqlite");
    let script = "CREATE TABLE ventes (region TEXT, client TEXT); INSERT INTO ventes VALUES ('Sud', 'Zorglub');
        CREATE VIEW clients AS SELECT client FROM ventes";
    rusqlite::Connection::open(setup.path("shop.sqlite"))
        .unwrap()
        .execute_batch(script)
        .unwrap();
    let app = setup.serve().await;
    let nora = person(&app, "nora", "nord");

    assert_contains(
        nora.query(None, "FROM clients").await.to_string(),
        "The row rules close clients",
    );
    assert_no_canary(nora.get("/data").await);
    assert_contains(
        person(&app, "dir", "finance")
            .get("/data")
            .await
            .to_string(),
        "Only administrators can read clients",
    );
}

#[tokio::test]
async fn a_months_file_that_does_not_stack_is_closed_and_a_lookalike_is_reported() {
    let wider = "jour;region;client;montant;a;b;c;d\n2026-03-03;Sud;Zorglub;5;1;2;3;4\n";
    let setup = with_access_file()
        .await
        .with_file("data/ventes 2026-03.csv", wider);
    let app = setup
        .with_file(
            "data/recap.csv",
            "jour;region;client;montant;v;w;x;y;z\n2025-01-01;Est;Léa;5;a;b;c;d;e\n",
        )
        .serve()
        .await;

    assert_eq!(
        person(&app, "nora", "nord")
            .query(None, "FROM ventes_2026_03")
            .await["error"]["code"],
        "query_refused"
    );
    let about = person(&app, "dir", "finance")
        .get("/data")
        .await
        .to_string();
    assert_contains(&about, "Only administrators can read ventes_2026_03");
    assert_contains(about, "Everyone can read all of recap");
}
