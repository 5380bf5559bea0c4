//! Data sets that people send.

use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::support::*;

const MARCH: &str = "client;jour;montant\nZéphyrin;03/04/2024;10,5\nOdile;05/04/2024;2\n";
const TOTAL: &str = "SELECT sum(montant) FROM ventes_mars";

fn files(files: &[(&str, impl AsRef<[u8]>)]) -> Form {
    files.iter().fold(Form::new(), |form, (name, content)| {
        form.part(
            "file",
            Part::bytes(content.as_ref().to_vec()).file_name(name.to_string()),
        )
    })
}

async fn send(app: &App, method: Method, path: &str, form: Form) -> (u16, Value) {
    let response = app
        .request(method, &format!("/api/v1{path}"))
        .multipart(form)
        .send()
        .await
        .unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

/// Returns its id, and the path of a conversation about it.
async fn upload(app: &App, form: Form) -> (String, String) {
    let (status, dataset) = send(app, Method::POST, "/datasets", form).await;
    assert_eq!(status, 200, "{dataset}");
    let conversation = app
        .post("/conversations", json!({"dataset": dataset["id"]}))
        .await
        .1;
    (
        dataset["id"].as_str().unwrap().into(),
        format!("/conversations/{}", conversation["id"].as_str().unwrap()),
    )
}

async fn value(app: &App, id: &str, sql: &str) -> Value {
    app.post("/query", json!({"sql": sql, "dataset": id}))
        .await
        .1["rows"][0][0]
        .clone()
}

#[tokio::test]
async fn an_upload_is_joined_described_replaced_and_outlives_a_restart() {
    let setup = Setup::new().await;
    let app = setup.serve().await;
    let (id, conversation) = upload(
        &app,
        files(&[
            ("ventes mars.csv", MARCH),
            ("clients.csv", "client,ville\nOdile,Caen\n"),
        ]),
    )
    .await;
    let path = format!("/datasets/{id}");
    assert_eq!(
        value(
            &app,
            &id,
            "SELECT ville FROM ventes_mars JOIN clients USING (client)"
        )
        .await,
        "Caen"
    );
    assert_eq!(app.post("/query", json!({"sql": TOTAL})).await.0, 400);
    assert_eq!(
        app.post("/query", json!({"sql": "FROM meteo", "dataset": id}))
            .await
            .0,
        400
    );
    assert_eq!(
        app.get(&format!("/data?dataset={id}")).await["starters"][0],
        "Quel est le total de montant par client ?"
    );

    let notes = json!({"glossary": {"CA": "sum(montant)"}, "tables": {"ventes_mars": {"columns": {"jour": {"read_as": "month-first"}}}}});
    let described = app
        .api(Method::PATCH, &path, json!({"notes": notes}))
        .await
        .1;
    app.model.will([sql(TOTAL), says("{{A1}}")]);
    let turn = app.ask(&conversation, "Quel est le CA ?").await;
    assert_contains(app.model.last_request().system(), "CA: sum(montant)");
    let saved = app
        .post(
            &format!("{conversation}/turns/{}/save", turn["id"].as_str().unwrap()),
            json!({}),
        )
        .await
        .1;

    let file = format!(
        "{path}/files/{}",
        described["files"][0]["id"].as_str().unwrap()
    );
    assert_eq!(
        send(&app, Method::PUT, &file, files(&[("vide.csv", "")]))
            .await
            .0,
        422
    );
    assert_eq!(value(&app, &id, TOTAL).await, 12.5);
    assert_eq!(
        send(
            &app,
            Method::PUT,
            &file,
            files(&[("avril.csv", MARCH.replace("10,5", "40"))])
        )
        .await
        .0,
        200
    );
    app.kill().await;

    let app = setup.serve().await;
    let rerun = app
        .post(
            &format!(
                "{conversation}/saved-questions/{}",
                saved["id"].as_str().unwrap()
            ),
            json!({}),
        )
        .await
        .1;
    assert_eq!(rerun["steps"][0]["rows"], json!([[42]]));
    assert_eq!(
        value(&app, &id, "SELECT min(jour) FROM ventes_mars").await,
        "2024-03-04"
    );

    assert_eq!(app.api(Method::DELETE, &path, Value::Null).await.0, 204);
    assert_eq!(app.get(&conversation).await["turns"][0]["answer"], "12,5");
    assert_eq!(
        app.post(
            &format!("{conversation}/turns"),
            json!({"question": "Encore ?"})
        )
        .await
        .1["error"]["code"],
        "no_dataset"
    );
    let owners = std::fs::read_dir(setup.path("state/uploads"))
        .unwrap()
        .flatten();
    assert!(
        owners
            .flat_map(|owner| std::fs::read_dir(owner.path()).unwrap().flatten())
            .all(|entry| entry.file_name() == "lock")
    );
}

#[tokio::test]
async fn values_reach_only_the_provider_that_the_owner_agreed_to() {
    let setup = Setup::new().await;
    let is_shared = async |app: &App, conversation: &str| {
        app.model
            .will([sql("SELECT client FROM ventes_mars"), says("Voici.")]);
        app.ask(conversation, "Qui ?").await;
        app.model
            .last_request()
            .body
            .to_string()
            .contains("Zéphyrin")
    };
    let app = setup.serve().await;
    let (_, by_default) = upload(&app, files(&[("ventes_mars.csv", MARCH)])).await;
    let (_, agreed) = upload(
        &app,
        files(&[("ventes_mars.csv", MARCH)]).text("privacy", "results"),
    )
    .await;
    assert_eq!(
        [
            is_shared(&app, &by_default).await,
            is_shared(&app, &agreed).await
        ],
        [false, true]
    );

    let elsewhere = setup.model.url.replace("127.0.0.1", "localhost") + "/v1";
    assert!(
        !is_shared(
            &setup
                .clone()
                .with("CAUSETTE_BASE_URL", &elsewhere)
                .serve()
                .await,
            &agreed
        )
        .await
    );
    assert!(
        !is_shared(
            &setup.with("CAUSETTE_PRIVACY", "schema").serve().await,
            &agreed
        )
        .await
    );
}

#[tokio::test]
async fn an_upload_is_its_owners_alone() {
    let app = App::start().await;
    let page = app
        .request(Method::POST, "/data")
        .multipart(files(&[("secret.csv", MARCH)]))
        .send()
        .await
        .unwrap();
    let id = page
        .url()
        .query()
        .unwrap()
        .strip_prefix("data=")
        .unwrap()
        .to_owned();
    assert_contains(page.text().await.unwrap(), "sont ambiguës");

    let other = App::browser();
    for (method, path) in [
        (Method::GET, format!("/data/{id}")),
        (Method::GET, format!("/?data={id}")),
        (Method::POST, format!("/data/{id}/delete")),
        (Method::POST, "/ask".into()),
        (Method::GET, format!("/api/v1/datasets/{id}")),
    ] {
        let refused = other
            .request(method, format!("{}{path}", app.url))
            .form(&[("question", "Qui ?"), ("data", &id)])
            .send()
            .await
            .unwrap();
        assert_eq!(refused.status(), 404, "{path}");
        assert_lacks(refused.text().await.unwrap(), "secret");
    }
    assert_contains(app.page(&format!("/data/{id}")).await, "Zéphyrin");
}

#[tokio::test]
async fn limits_are_refused_by_name() {
    let setup = Setup::new()
        .await
        .with("CAUSETTE_MAX_UPLOAD_SIZE", "1MB")
        .with("CAUSETTE_MAX_UPLOADS", "1");
    duckdb::Connection::open(setup.path("a.duckdb"))
        .unwrap()
        .execute_batch("CREATE VIEW v AS SELECT 1")
        .unwrap();
    let app = setup.serve().await;
    let refusal = async |app: &App, content: Vec<u8>| {
        let (status, body) =
            send(app, Method::POST, "/datasets", files(&[("a.csv", content)])).await;
        format!("{status} {}", body["error"]["message"])
    };
    assert_contains(
        refusal(&app, "1\n".repeat(510_000).into()).await,
        "413 \"A data set may weigh 1.0 MB",
    );
    assert_contains(
        refusal(&app, "a,".repeat(2001).into()).await,
        "422 \"a.csv has more than 2000 columns",
    );
    assert_contains(
        refusal(&app, std::fs::read(setup.path("a.duckdb")).unwrap()).await,
        "422 \"a.csv is a DuckDB database",
    );
    upload(&app, files(&[("a.csv", MARCH)])).await;
    assert_contains(
        refusal(&app, MARCH.into()).await,
        "409 \"You have 1 data sets already",
    );

    let closed = setup.with("CAUSETTE_UPLOADS", "off").serve().await;
    assert_contains(
        refusal(&closed, MARCH.into()).await,
        "403 \"Uploads are turned off",
    );
    assert_lacks(closed.page("/").await, "type=\"file\"");
}

#[tokio::test]
async fn an_idle_engine_is_unloaded_and_comes_back() {
    let setup = Setup::new()
        .await
        .with("CAUSETTE_UPLOAD_IDLE", "0.2")
        .with("RUST_LOG", "info");
    let app = setup.serve().await;
    let (id, _) = upload(&app, files(&[("ventes_mars.csv", MARCH)])).await;
    let log = || std::fs::read_to_string(setup.path("server.log")).unwrap();
    eventually("the engine is unloaded", async || {
        log().contains("is unloaded").then_some(())
    })
    .await;
    assert_eq!(value(&app, &id, TOTAL).await, 12.5);
}

#[tokio::test]
async fn an_upload_stays_out_of_the_traces_of_a_weather_server() {
    let collector = Collector::start().await;
    let app = Setup::new()
        .await
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
        .serve()
        .await;
    let (_, conversation) = upload(
        &app,
        files(&[("ventes_mars.csv", MARCH)]).text("privacy", "results"),
    )
    .await;
    app.model
        .will([sql("SELECT client FROM ventes_mars"), says("Zéphyrin.")]);
    app.ask(&conversation, "Qui ?").await;
    app.terminate().await;
    let attributes: String = collector
        .take()
        .0
        .iter()
        .map(|span| span.attributes.to_string())
        .collect();
    assert_contains(&attributes, "run_sql");
    assert_lacks(&attributes, "Zéphyrin");
}

/// The fixture is never rewritten: every later release must open it.
#[tokio::test]
async fn an_upload_of_format_1_opens_whole_and_a_newer_one_is_refused() {
    let (id, mut setup) = ("f1af9723b4b1474e8e93d98deb0d4fac", Setup::new().await);
    let folder = format!("state/uploads/25bf8e1a2393f1108d37029b3df55932/{id}");
    for file in std::fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/uploads/format-1"
    ))
    .unwrap()
    .flatten()
    {
        setup = setup.with_file(
            &format!("{folder}/{}", file.file_name().display()),
            std::fs::read(file.path()).unwrap(),
        );
    }
    let app = setup.serve().await;
    let dataset = app.get(&format!("/datasets/{id}")).await;
    assert_eq!(
        [
            &dataset["name"],
            &dataset["privacy"],
            &dataset["notes"]["glossary"]["CA"]
        ],
        ["Ventes", "results", "sum(montant)"]
    );
    assert_eq!(
        value(&app, id, "SELECT jour || ' ' || montant FROM ventes").await,
        "2024-03-04 10.5"
    );

    setup.with_file(
        &format!("{folder}/upload.json"),
        r#"{"version": 2, "upload": []}"#,
    );
    assert_contains(
        app.get(&format!("/datasets/{id}")).await.to_string(),
        "upgrade Causette",
    );
}
