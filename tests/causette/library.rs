//! History, feedback, saved questions and queries of one's own.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

/// Returns the turn's path under the API.
async fn answered(app: &App, question: &str, query: &str) -> String {
    let conversation = app.conversation().await;
    app.model.will([sql(query), says("Voilà.")]);
    format!(
        "{conversation}/turns/{}",
        app.ask(&conversation, question).await["id"]
            .as_str()
            .unwrap()
    )
}

#[tokio::test]
async fn conversations_are_searched_by_title_and_question_and_renamed() {
    let app = App::start().await;
    let (first, second) = (app.conversation().await, app.conversation().await);
    app.model.will(vec![says("Oui."); 3]);
    app.ask(&first, "Bonjour").await;
    app.ask(&first, "Parlons de Montélimar.").await;
    app.ask(&second, "Salut").await;
    assert_eq!(
        app.api(Method::PATCH, &second, json!({"title": " Été\n100 % "}))
            .await
            .1["title"],
        "Été 100 %"
    );
    assert_eq!(
        app.api(Method::PATCH, &second, json!({"title": ""}))
            .await
            .0,
        400
    );

    for (search, titles) in [
        ("", json!(["Été 100 %", "Bonjour"])),
        ("MONTELI bonj", json!(["Bonjour"])),
        ("ete", json!(["Été 100 %"])),
        ("absent", json!([])),
    ] {
        let found = app.get(&format!("/conversations?search={search}")).await;
        assert_eq!(
            found["conversations"]
                .as_array()
                .unwrap()
                .iter()
                .map(|one| one["title"].clone())
                .collect::<Value>(),
            titles,
            "{search}"
        );
    }
}

#[tokio::test]
async fn ones_own_query_passes_the_same_guard_and_never_reaches_the_model() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    let run = async |sql: &str| {
        app.post(&format!("{conversation}/queries"), json!({"sql": sql}))
            .await
            .1
    };

    let (fine, refused) = (run(&hottest("Lyon")).await, run("DELETE FROM meteo").await);
    app.model.will([says("Bonjour.")]);
    app.ask(&conversation, "Bonjour").await;

    assert_eq!(
        (&fine["basis"], &fine["steps"][0]["rows"]),
        (&json!("table"), &json!([[39.9]]))
    );
    assert_eq!(
        (&refused["status"], &refused["error"]["code"]),
        (&json!("failed"), &json!("query_failed"))
    );
    assert_eq!(app.model.requests().len(), 1);
    ["Lyon", "DELETE", "39"]
        .iter()
        .for_each(|part| assert_lacks(app.model.last_request().conversation(), part));
}

#[tokio::test]
async fn feedback_is_stored_and_joins_the_turns_trace() {
    let collector = Collector::start().await;
    let setup = Setup::new()
        .await
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
        .with("CAUSETTE_TRACE_CONTENT", "off");
    let app = setup.serve().await;
    let turn = answered(&app, "Combien ?", "SELECT 1").await;
    app.api(
        Method::PUT,
        &format!("{turn}/feedback"),
        json!({"rating": "up", "comment": "Confidentiel"}),
    )
    .await;
    app.api(
        Method::PUT,
        &format!("{turn}/feedback"),
        json!({"rating": "down"}),
    )
    .await;
    app.terminate().await;

    assert_eq!(
        setup.serve().await.get(&turn).await["feedback"],
        json!({"rating": "down", "comment": "Confidentiel"})
    );
    let trace = collector.take();
    let span = trace.0.last().unwrap();
    assert_eq!(trace.outline().last().unwrap(), "  feedback");
    assert_eq!(
        (
            &span.attributes["causette.feedback.rating"],
            &span.linked_traces
        ),
        (&json!("down"), &vec![trace.0[0].trace_id.clone()])
    );
    assert_lacks(format!("{trace:?}"), "Confidentiel");
}

#[tokio::test]
async fn a_saved_question_runs_live_with_no_model_and_can_be_removed() {
    let setup = Setup::new()
        .await
        .with_file("ventes.csv", "montant\n1\n")
        .with("CAUSETTE_DATA", "ventes.csv");
    let app = setup.serve().await;
    let turn = answered(&app, "Le total ?", "SELECT sum(montant) FROM ventes").await;
    app.post(&format!("{turn}/save"), json!({})).await;
    let (_, saved) = app.post(&format!("{turn}/save"), json!({})).await;
    app.kill().await;

    let app = setup
        .clone()
        .with_file("ventes.csv", "montant\n1\n2\n")
        .serve()
        .await;
    let path = format!("/saved-questions/{}", saved["id"].as_str().unwrap());
    assert_eq!(
        app.get("/saved-questions").await["questions"],
        json!([saved])
    );
    let (_, rerun) = app
        .post(&format!("{}{path}", app.conversation().await), json!({}))
        .await;

    assert_eq!(
        (
            &rerun["question"],
            &rerun["steps"][0]["rows"],
            app.model.requests().len()
        ),
        (&json!("Le total ?"), &json!([[3]]), 2)
    );
    assert_lacks(app.page("/").await, "Le total");
    assert_eq!(
        (
            app.api(Method::DELETE, &path, Value::Null).await.0,
            app.api(Method::DELETE, &path, Value::Null).await.0
        ),
        (204, 404)
    );
}

#[tokio::test]
async fn a_saved_question_keeps_every_query_that_its_answer_rests_on_and_can_be_reworded() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    let queries = [hottest("Lyon"), hottest("Paris")];
    app.model.will([
        sql(&queries[1]),
        sql(&queries[0]),
        sql("SELECT max(date) FROM meteo"),
        says("39,9 °C à Lyon, et 35,4 °C à Paris."),
    ]);
    let turn = app
        .ask(&conversation, "Les records de Lyon et Paris ?")
        .await;
    assert_eq!(turn["cited_steps"], json!([1, 0]));
    assert!(!turn["next_questions"].as_array().unwrap().is_empty());

    let save = format!("{conversation}/turns/{}/save", turn["id"].as_str().unwrap());
    let (_, saved) = app.post(&save, json!({})).await;
    assert_eq!(saved["queries"], json!(queries));
    assert_eq!(saved["sql"], queries[0]);

    let path = format!("/saved-questions/{}", saved["id"].as_str().unwrap());
    let reword = async |question| {
        app.api(Method::PATCH, &path, json!({"question": question}))
            .await
    };
    assert_eq!(reword("Deux records").await.1["id"], saved["id"]);
    app.post(&save, json!({"question": "Autre"})).await;
    let (status, refusal) = reword("Autre").await;
    assert_eq!(status, 409);
    assert_eq!(refusal["error"]["code"], "wording_taken");

    let (_, rerun) = app.post(&format!("{conversation}{path}"), json!({})).await;
    assert_eq!(rerun["question"], "Deux records");
    assert_eq!(rerun["steps"][0]["rows"], json!([[39.9]]));
    assert_eq!(rerun["steps"][1]["rows"], json!([[35.4]]));
}

#[tokio::test]
async fn a_saved_question_is_an_example_for_similar_ones_and_is_masked_when_it_must_be() {
    for (privacy, example) in [
        ("results", "WHERE client = 'Zorglub'"),
        ("schema", "WHERE client = ?"),
    ] {
        let setup = Setup::new()
            .await
            .with_file("ventes.csv", "client,montant\nZorglub,1\n")
            .with("CAUSETTE_DATA", "ventes.csv");
        let app = setup.with("CAUSETTE_PRIVACY", privacy).serve().await;
        let turn = answered(
            &app,
            "Et lui ?",
            "SELECT avg(montant) FROM ventes WHERE client = 'Zorglub'",
        )
        .await;
        app.post(
            &format!("{turn}/save"),
            json!({"question": "Quel est le panier moyen du gros client ?"}),
        )
        .await;

        app.model.will([says("Hum."), says("Hum.")]);
        app.ask(
            &app.conversation().await,
            "Et le panier moyen des autres clients ?",
        )
        .await;
        let similar = app.model.last_request();
        app.ask(&app.conversation().await, "Combien de lignes ?")
            .await;

        assert_contains(similar.last_message(), example);
        assert_eq!(
            similar.body.to_string().contains("Zorglub"),
            privacy == "results"
        );
        assert_lacks(app.model.last_request().last_message(), "panier");
    }
}

#[tokio::test]
async fn saved_questions_export_to_files_that_causette_reads() {
    let setup = Setup::new().await;
    let app = setup.serve().await;
    app.post(
        &format!(
            "{}/save",
            answered(&app, "Le \"pic\" de Lyon ?", &hottest("Lyon")).await
        ),
        json!({}),
    )
    .await;

    let (notes, questions) = (
        setup.run(&["saved"]).await.stdout,
        setup.run(&["saved", "--format", "eval"]).await.stdout,
    );

    let setup = setup
        .with_file("notes.toml", notes)
        .with_file("q.jsonl", questions);
    setup.model.will([sql(&hottest("Lyon")), says("39,9.")]);
    let scored = setup
        .run(&["eval", "q.jsonl", "--notes", "notes.toml", "--json"])
        .await
        .json();
    assert_eq!(
        scored["report"]["data_questions"],
        json!({"right": 1, "total": 1})
    );
    assert_contains(setup.model.last_request().conversation(), "Example: Le ");
}
