//! Schemas that outgrow the prompt, `--tables`, folders and DuckDB files.

use serde_json::json;

use crate::support::*;

async fn with_500_tables() -> Setup {
    let setup = Setup::new().await.with("CAUSETTE_DATA", "erp.sqlite");
    let table = |number| {
        format!(
            "CREATE TABLE ledger_of_department_{number} (id INTEGER PRIMARY KEY, amount_{number} REAL, label TEXT, posted_on DATE);"
        )
    };
    let script: String = (1..500).map(table).collect();
    let last = "CREATE TABLE zoo (animal TEXT, repas INT); INSERT INTO zoo VALUES ('okapi', 41);";
    rusqlite::Connection::open(setup.path("erp.sqlite"))
        .unwrap()
        .execute_batch(&format!("BEGIN; {script} {last} COMMIT"))
        .unwrap();
    setup
}

fn tool_names(request: &serde_json::Value) -> Vec<&str> {
    request["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["function"]["name"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn a_large_schema_is_looked_up_and_tells_no_value_under_schema_privacy() {
    let setup = with_500_tables().await.with("CAUSETTE_PRIVACY", "schema");
    setup.model.will([
        call("list_tables", r#"{"search": "animaux"}"#),
        call(
            "describe_tables",
            r#"{"tables": ["zoo", "ledger_of_departmnt_77"]}"#,
        ),
        sql("SELECT sum(repas) FROM zoo"),
        says("{{A1}} au total."),
    ]);
    let turn = setup.ask("Combien en tout ?").await;

    let requests = setup.model.requests();
    // At three bytes a token, which is cautious.
    assert!(requests[0].body.to_string().len() < 30_000);
    assert_eq!(
        tool_names(&requests[0].body),
        ["run_sql", "list_tables", "describe_tables"]
    );
    assert!(
        requests[1]
            .last_message()
            .starts_with("zoo (animal, repas)\n")
    );
    assert_contains(requests[2].last_message(), "repas BIGINT");
    assert_contains(
        requests[2].last_message(),
        "The nearest tables are: ledger_of_department_77,",
    );
    assert_lacks(requests[3].body.to_string(), "okapi");
    assert_eq!(
        (&turn["answer"], &turn["steps"][0]["tool"]),
        (&json!("41 au total."), &json!("list_tables"))
    );
}

#[tokio::test]
async fn a_model_without_tool_calls_looks_tables_up_too() {
    let setup = with_500_tables().await.with("CAUSETTE_TOOL_CALLS", "text");
    setup.model.will(
        [
            "list_tables: repas",
            "`describe_tables: zoo`",
            "```sql\nSELECT sum(repas) FROM zoo\n```",
            "41.",
        ]
        .map(says),
    );
    assert_eq!(setup.ask("Combien en tout ?").await["answer"], "41.");

    let requests = setup.model.requests();
    assert_contains(requests[0].system(), "`list_tables: some words`");
    assert_contains(requests[2].last_message(), "Sample row: okapi|41");
}

#[tokio::test]
async fn other_tables_do_not_exist() {
    let notes = "[tables.salaires]\ndescription = 'Paie'\n[[examples]]\nquestion = 'Le total ?'\nsql = 'FROM salaires'";
    let setup = Setup::new()
        .await
        .with_file("notes.toml", notes)
        .with("CAUSETTE_NOTES", "notes.toml");
    let script =
        "CREATE TABLE salaires (id INT PRIMARY KEY); CREATE TABLE salaries (paie INT REFERENCES salaires (id), n INT);
                  INSERT INTO salaries VALUES (NULL, 7);";
    rusqlite::Connection::open(setup.path("rh.sqlite"))
        .unwrap()
        .execute_batch(script)
        .unwrap();
    duckdb::Connection::open(setup.path("rh.duckdb"))
        .unwrap()
        .execute_batch(script)
        .unwrap();
    let original = std::fs::read(setup.path("rh.duckdb")).unwrap();

    for file in ["rh.sqlite", "rh.duckdb"] {
        let app = setup
            .clone()
            .with("CAUSETTE_DATA", file)
            .with("CAUSETTE_TABLES", "Salaries")
            .serve()
            .await;
        app.model
            .will([sql("SELECT sum(n) FROM salaries"), says("7")]);
        assert_eq!(
            app.ask(&app.conversation().await, "Le total ?").await["answer"],
            "7"
        );
        assert_eq!(tool_names(&app.model.last_request().body), ["run_sql"]);
        let mut seen = app.model.last_request().body.to_string()
            + &app.page("/").await
            + &app.page("/data").await;
        for sql in [
            "SHOW ALL TABLES",
            "FROM information_schema.columns",
            "FROM information_schema.key_column_usage",
            "FROM salaire",
        ] {
            seen += &app.post("/query", json!({"sql": sql})).await.1.to_string();
        }
        assert_lacks(seen, "salaires");
        assert_eq!(
            app.post("/query", json!({"sql": "FROM salaires"})).await.0,
            400
        );
    }
    assert_eq!(std::fs::read(setup.path("rh.duckdb")).unwrap(), original);
    let mistyped = setup
        .run(&["schema", "--data", "rh.sqlite", "--tables", "paie"])
        .await;
    assert_eq!(mistyped.code, 2);
    assert_contains(mistyped.stderr, "There is no table paie");
}

#[tokio::test]
async fn a_folder_is_loaded_and_its_notes_settle_a_doubt() {
    let notes = "[tables.ventes.columns]\njour = { read_as = 'month-first' }";
    let setup = Setup::new()
        .await
        .with_file("d/ventes.csv", "jour;n\n03/04/2024;1\n")
        .with_file("d/x/clients.jsonl", "{\"n\": 1}");
    let setup = setup
        .with_file("d/plan.pdf", "%PDF")
        .with_file("notes.toml", notes)
        .with("CAUSETTE_DATA", "d");
    let query = [
        "sql",
        "SELECT jour FROM ventes JOIN clients USING (n)",
        "--format",
        "json",
        "--notes",
        "notes.toml",
    ];

    let guessed = setup.run(&query[..4]).await;
    assert_eq!(guessed.json()["rows"][0][0], "2024-04-03");
    assert_contains(&guessed.stderr, "They were read day first");
    assert_contains(&guessed.stderr, "plan.pdf: This file was not loaded");
    assert_eq!(setup.run(&query).await.json()["rows"][0][0], "2024-03-04");
}

#[tokio::test]
async fn data_past_the_memory_limit_is_pointed_to_a_duckdb_file() {
    let setup = Setup::new().await.with("CAUSETTE_MEMORY_LIMIT", "30MB");
    let (parquet, file) = (
        setup.path("big.parquet"),
        duckdb::Connection::open(setup.path("big.duckdb")).unwrap(),
    );
    file.execute_batch(&format!(
        "CREATE TABLE big AS SELECT md5(range::VARCHAR) AS t FROM range(1500000); COPY big TO '{}'",
        parquet.display()
    ))
    .unwrap();
    drop(file);

    let refused = setup.run(&["schema", "--data", "big.parquet"]).await;
    assert_eq!(refused.code, 1);
    assert_contains(refused.stderr, "put the data in a DuckDB file");
    let counted = setup
        .run(&[
            "sql",
            "SELECT sum(length(t)) FROM big",
            "--format",
            "json",
            "--data",
            "big.duckdb",
        ])
        .await;
    assert_eq!(counted.json()["rows"][0][0], 48_000_000);
}
