//! Who someone is: the spellings of their name, their tokens, and their id in traces.

use sha2::{Digest, Sha256};

use super::*;

async fn with_token(app: &App, token: &str, path: &str, body: Value) -> (u16, Value) {
    let request = app
        .request(Method::POST, &format!("/api/v1{path}"))
        .bearer_auth(token)
        .header("x-user", "dir")
        .header("x-groups", "finance");
    let response = request.json(&body).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

#[tokio::test]
async fn a_token_has_its_holders_rights_as_they_change_until_it_is_revoked() {
    let setup = with_access_file().await;
    let app = setup.serve().await;
    let nora = person(&app, "nora", "nord");
    let made = nora.post("/tokens", json!({"name": "Classeur"})).await;
    let token = made["token"].as_str().unwrap();
    let total = async || with_token(&app, token, "/query", json!({"sql": TOTAL})).await;

    assert_eq!(total().await.1["rows"][0][0], NORTH_TOTAL);
    assert_lacks(nora.get("/tokens").await.to_string(), token);
    for file in std::fs::read_dir(setup.path("state")).unwrap().flatten() {
        assert_lacks(
            String::from_utf8_lossy(&std::fs::read(file.path()).unwrap_or_default()),
            token,
        );
    }
    person(&app, "Nora", "sud").get("/me").await;
    assert_eq!(total().await.1["rows"][0][0], WHOLE_TOTAL - NORTH_TOTAL);

    let store = rusqlite::Connection::open(setup.path("state/causette.sqlite")).unwrap();
    store.execute("UPDATE documents SET body = json_set(body, '$.last_visit', date('now', '-92 days')) WHERE kind = 'person'", []).unwrap();
    assert_eq!(total().await.0, 401);
    nora.get("/me").await;
    assert_eq!(total().await.0, 200);

    let path = &format!("/tokens/{}", id_of(&made));
    assert_eq!(
        person(&app, "dir", "finance")
            .status(Method::DELETE, path, Value::Null)
            .await,
        404
    );
    assert_eq!(
        with_token(&app, &id_of(&made), "/query", json!({"sql": TOTAL}))
            .await
            .0,
        401
    );
    nora.succeed(Method::DELETE, path, Value::Null).await;
    assert_eq!(total().await.0, 401);
}

#[tokio::test]
async fn headers_count_only_from_a_trusted_proxy_and_only_once() {
    let setup = with_access_file().await;
    let app = setup.serve().await;
    let doubled = person(&app, "nora", "finance")
        .request(Method::GET, "/api/v1/me")
        .header("x-groups", "nord");
    let me: Value = doubled.send().await.unwrap().json().await.unwrap();
    assert_eq!(me, json!({"name": "nora", "groups": [], "admin": false}));

    let elsewhere = setup
        .with("CAUSETTE_TRUSTED_PROXIES", "192.0.2.1")
        .serve()
        .await;
    assert_eq!(
        person(&elsewhere, "dir", "finance")
            .status(Method::GET, "/me", Value::Null)
            .await,
        401
    );
}

#[tokio::test]
async fn what_the_release_stored_under_each_spelling_goes_to_one_person_and_stays_private() {
    let setup = behind_proxy().await;
    let app = setup.serve().await;
    let mut uploads = Vec::new();
    for name in ["one", "two", "three"] {
        let author = person(&app, name, "");
        uploads.push(author.upload_sales().await);
        if name != "three" {
            author
                .ask(&author.conversation(None).await, name, &[], "Bonjour.")
                .await;
        }
    }
    app.terminate().await;
    // The third has only an upload, so nothing but her own visit tells her spelling.
    let store = rusqlite::Connection::open(setup.path("state/causette.sqlite")).unwrap();
    let folder = |name: &str| {
        setup.path(&format!(
            "state/uploads/{:.32}",
            format!("{:x}", Sha256::digest(format!("user:{name}")))
        ))
    };
    for (name, spelling) in [
        ("one", "Alice@Example.org"),
        ("two", "alice@example.org"),
        ("three", "ALICE@example.org"),
    ] {
        store
            .execute(
                "UPDATE conversations SET owner = 'user:' || ? WHERE owner = 'user:' || ?",
                [spelling, name],
            )
            .unwrap();
        std::fs::rename(folder(name), folder(spelling)).unwrap();
    }

    let app = setup.serve().await;

    let count = async |name, list: &str| {
        person(&app, name, "").get(&format!("/{list}")).await[list]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        [
            count("alice@example.org", "conversations").await,
            count("alice@example.org", "datasets").await
        ],
        [2, 2]
    );
    assert_eq!(
        [
            count("ALICE@example.org", "conversations").await,
            count("aLice@example.org", "datasets").await
        ],
        [2, 3]
    );
    assert_eq!(
        person(&app, "alice@example.org", "")
            .query(Some(&uploads[0]), TOTAL)
            .await,
        json!([[WHOLE_TOTAL]])
    );
    assert_eq!(
        [
            count("bob", "conversations").await,
            count("bob", "datasets").await
        ],
        [0, 0]
    );
}

#[tokio::test]
async fn a_trace_names_its_person_only_with_content() {
    for (switch, expected) in [("off", Value::Null), ("on", json!("nora"))] {
        let collector = Collector::start().await;
        let setup = with_access_file()
            .await
            .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
        let app = setup.with("CAUSETTE_TRACE_CONTENT", switch).serve().await;
        let nora = person(&app, "Nora", "nord");
        nora.ask(&nora.conversation(None).await, "Bonjour", &[], "Bonjour.")
            .await;
        assert_eq!(
            nora.page("/").await.contains("dans les traces"),
            switch == "on"
        );

        app.terminate().await;

        assert_eq!(collector.take().0[0].attributes["user.id"], expected);
    }
}
