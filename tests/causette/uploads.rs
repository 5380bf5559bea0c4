//! Data sets that people send.

use std::fs::{self, File};

use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::support::*;

const MARCH: &str = "client;jour;montant\nZéphyrin;03/04/2024;10,5\nOdile;05/04/2024;2\n";
const TOTAL: &str = "SELECT sum(montant) FROM ventes_mars";

pub fn files(files: &[(&str, impl AsRef<[u8]>)]) -> Form {
    files.iter().fold(Form::new(), |form, (name, content)| {
        form.part(
            "file",
            Part::bytes(content.as_ref().to_vec()).file_name(name.to_string()),
        )
    })
}

pub async fn send(app: &App, method: Method, path: &str, form: Form) -> (u16, Value) {
    let response = app
        .request(method, &format!("/api/v1{path}"))
        .multipart(form)
        .send()
        .await
        .unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

/// Returns its id, and the path of a conversation about it.
pub async fn upload(app: &App, form: Form) -> (String, String) {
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

pub async fn value(app: &App, id: &str, sql: &str) -> Value {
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
    assert_eq!(app.get(&conversation).await["turns"][0]["answer"], "12,50");
    assert_eq!(
        app.post(
            &format!("{conversation}/turns"),
            json!({"question": "Encore ?"})
        )
        .await
        .1["error"]["code"],
        "no_dataset"
    );
    let owners = fs::read_dir(setup.path("state/uploads")).unwrap().flatten();
    assert!(
        owners
            .flat_map(|owner| fs::read_dir(owner.path()).unwrap().flatten())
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
        refusal(&app, fs::read(setup.path("a.duckdb")).unwrap()).await,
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
    let log = || fs::read_to_string(setup.path("server.log")).unwrap();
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

/// The id of the upload in the fixtures.
const STORED_ID: &str = "f1af9723b4b1474e8e93d98deb0d4fac";
const OWNER_FOLDER: &str = "state/uploads/25bf8e1a2393f1108d37029b3df55932";

fn stored_path(name: &str) -> String {
    format!("{OWNER_FOLDER}/{STORED_ID}/{name}")
}

fn stored_manifest(setup: &Setup) -> Value {
    let json = fs::read(setup.path(&stored_path("upload.json"))).unwrap();
    serde_json::from_slice(&json).unwrap()
}

/// The fixtures are never rewritten: every later release must open them.
async fn with_stored_upload(fixture: &str) -> Setup {
    let mut setup = Setup::new().await;
    let folder = format!(
        "{}/tests/fixtures/uploads/{fixture}",
        env!("CARGO_MANIFEST_DIR")
    );
    for file in fs::read_dir(folder).unwrap().flatten() {
        let path = stored_path(&file.file_name().to_string_lossy());
        setup = setup.with_file(&path, fs::read(file.path()).unwrap());
    }
    setup
}

#[tokio::test]
async fn an_upload_of_each_format_opens_whole_and_a_newer_one_is_refused() {
    for fixture in ["format-1", "format-2"] {
        let setup = with_stored_upload(fixture).await;
        let app = setup.serve().await;
        let path = format!("/datasets/{STORED_ID}");
        let dataset = app.get(&path).await;
        assert_eq!(dataset["name"], "Ventes");
        assert_eq!(dataset["privacy"], "results");
        assert_eq!(dataset["notes"]["glossary"]["CA"], "sum(montant)");
        let row = value(&app, STORED_ID, "SELECT jour || ' ' || montant FROM ventes").await;
        assert_eq!(row, "2024-03-04 10.5");
        assert_eq!(stored_manifest(&setup)["version"], 2);

        setup.with_file(
            &stored_path("upload.json"),
            r#"{"version": 3, "upload": []}"#,
        );
        assert_contains(app.get(&path).await.to_string(), "upgrade Causette");
    }
}

#[tokio::test]
async fn a_file_of_format_1_keeps_the_types_of_its_columns_until_it_is_replaced() {
    let content = "jour;mois;montant\n13/03/2024;mars-24;10\n";
    let setup = with_stored_upload("format-1").await;
    let file = stored_manifest(&setup)["upload"]["files"][0].clone();
    let setup = setup.with_file(&stored_path(file["id"].as_str().unwrap()), content);
    let app = setup.serve().await;
    let month = async || value(&app, STORED_ID, "SELECT mois FROM ventes").await;
    assert_eq!(month().await, "mars-24");

    let form = files(&[(file["name"].as_str().unwrap(), content)]);
    let (status, dataset) = send(
        &app,
        Method::POST,
        &format!("/datasets/{STORED_ID}/files"),
        form,
    )
    .await;
    assert_eq!(status, 200, "{dataset}");
    assert_eq!(month().await, "2024-03-01");
}

/// Each table of `format-1-encodings`, with the encoding and the names that were read under format 1.
const FORMAT_1_TEXTS: [(&str, &str, &str); 8] = [
    ("utf16le", "UTF-16LE", "Éloïse à 5 €"),
    ("utf16be", "UTF-16BE", "Éloïse à 5 €"),
    ("japanese", "Shift_JIS", "りんご"),
    ("mac", "macintosh", "Crème brûlée à emporter"),
    ("windows", "windows-1252", "Éloïse à 5 €"),
    ("packed", "macintosh", "Crème brûlée à emporter"),
    ("records", "UTF-16LE", "Éloïse à 5 €"),
    ("mixed", "UTF-8", "Zoé, Éloïse à 5 €"),
];

async fn names_in(app: &App, table: &str) -> Value {
    let sql = format!("SELECT string_agg(DISTINCT nom, ', ' ORDER BY nom) FROM {table}");
    value(app, STORED_ID, &sql).await
}

async fn change_notes(app: &App, notes: Value) {
    let path = format!("/datasets/{STORED_ID}");
    let (status, body) = app.api(Method::PATCH, &path, json!({"notes": notes})).await;
    assert_eq!(status, 200, "{body}");
}

#[tokio::test]
async fn text_files_of_format_1_read_as_they_did_and_their_encodings_are_recorded() {
    let setup = with_stored_upload("format-1-encodings").await;
    let app = setup.serve().await;
    // A change removes the files that an upload does not list, and must spare the repaired copies.
    change_notes(&app, json!({"description": "Des noms."})).await;
    app.kill().await;

    let app = setup.serve().await;
    let manifest = stored_manifest(&setup);
    assert_eq!(manifest["version"], 2);
    for (index, (table, encoding, names)) in FORMAT_1_TEXTS.into_iter().enumerate() {
        assert_eq!(
            manifest["upload"]["files"][index]["encoding"], encoding,
            "{table}"
        );
        assert_eq!(names_in(&app, table).await, names, "{table}");
    }
}

#[tokio::test]
async fn a_recorded_encoding_gives_way_to_the_notes_and_goes_with_its_content() {
    let setup = with_stored_upload("format-2").await;
    let app = setup.serve().await;
    let client = async || value(&app, STORED_ID, "SELECT client FROM ventes").await;
    assert_eq!(client().await, "Zoé");

    change_notes(
        &app,
        json!({"tables": {"ventes": {"encoding": "windows-1252"}}}),
    )
    .await;
    assert_eq!(client().await, "ZoŽ");

    change_notes(&app, json!({})).await;
    let replacement = files(&[("ventes.csv", "client;montant\nÉloïse;2\n")]);
    let path = format!("/datasets/{STORED_ID}/files/ce071d56581f4d1ab8d04a7b1a101798");
    assert_eq!(send(&app, Method::PUT, &path, replacement).await.0, 200);
    assert_eq!(client().await, "Éloïse");
}

#[tokio::test]
async fn an_upload_that_cannot_be_saved_yet_is_read_and_migrated_later() {
    let setup = with_stored_upload("format-1").await;
    let app = setup.serve().await;
    let read_and_get_version = async || {
        assert_eq!(
            value(&app, STORED_ID, "SELECT client FROM ventes").await,
            "Odile"
        );
        stored_manifest(&setup)["version"].clone()
    };

    // A file where the folder of incoming files should be makes every write fail, even for root.
    let obstacle = setup.path("state/uploads/incoming");
    fs::write(&obstacle, "").unwrap();
    assert_eq!(read_and_get_version().await, 1);
    fs::remove_file(obstacle).unwrap();

    let lock_of_a_change = File::create(setup.path(&format!("{OWNER_FOLDER}/lock"))).unwrap();
    lock_of_a_change.lock().unwrap();
    assert_eq!(read_and_get_version().await, 1);
    lock_of_a_change.unlock().unwrap();

    assert_eq!(read_and_get_version().await, 2);
}
