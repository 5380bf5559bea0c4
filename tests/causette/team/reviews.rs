//! Reviewing answers, and approving questions.

use super::*;

const WRONG: &str = "SELECT avg(montant) AS total FROM ventes";
const QUESTION: &str = "Quel est le total des ventes ?";

async fn awaiting(reviewer: Person<'_>) -> Vec<Value> {
    reviewer.get("/reviews").await["reviews"]
        .as_array()
        .unwrap()
        .clone()
}

async fn a_correction_answers_everyone_on_their_own_rows(setup: Setup) {
    let collector = Collector::start().await;
    let setup = setup
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
        .with("CAUSETTE_JAEGER_URL", "http://jaeger.example");
    let app = setup.serve().await;
    let [admin, nora, sam] = [("dir", "finance"), ("nora", "nord"), ("sam", "sud")]
        .map(|(name, groups)| person(&app, name, groups));
    let conversation = &nora.conversation(None).await;
    let turn = nora.ask(conversation, QUESTION, &[WRONG], "14.").await;
    assert_eq!(awaiting(admin).await.len(), 0);
    assert_contains(
        nora.page("/").await,
        "relue, avec sa question, par les administrateurs",
    );

    nora.rate(conversation, &turn, "down").await;

    let review = &awaiting(admin).await[0];
    let expected = json!([
        QUESTION,
        [WRONG],
        "À revoir",
        "nora",
        ["marked_wrong"],
        format!(
            "http://jaeger.example/trace/{}",
            turn["trace_id"].as_str().unwrap()
        )
    ]);
    assert_eq!(
        json!(
            [
                "question",
                "queries",
                "comment",
                "asked_by",
                "reasons",
                "trace_url"
            ]
            .map(|key| &review[key])
        ),
        expected
    );
    assert_eq!(awaiting(sam).await.len(), 0);
    let approve = &format!("/reviews/{}/approve", id_of(&turn));
    assert_eq!(
        nora.status(Method::POST, approve, json!({"queries": [TOTAL]}))
            .await,
        404
    );
    assert_eq!(
        admin
            .status(
                Method::POST,
                approve,
                json!({"queries": ["SELECT nowhere"]})
            )
            .await,
        400
    );
    let approval = admin.post(approve, json!({"queries": [TOTAL]})).await;
    assert_eq!(awaiting(admin).await.len(), 0);

    let calls = app.model.calls();
    let of_sam = &sam.conversation(None).await;
    let answered = sam
        .ask(of_sam, "quel est le total des ventes", &[], "Non.")
        .await;
    assert_eq!(
        (
            first_cell(&answered),
            &answered["approved_by"],
            app.model.calls()
        ),
        (&json!(WHOLE_TOTAL - NORTH_TOTAL), &json!("dir"), calls)
    );
    assert_eq!(
        first_cell(
            &nora
                .post(
                    &format!("/conversations/{conversation}/turns/{}/retry", id_of(&turn)),
                    json!({})
                )
                .await
        ),
        NORTH_TOTAL
    );
    sam.ask(
        of_sam,
        "Quel est le total des ventes en janvier ?",
        &[],
        "Voyons.",
    )
    .await;
    assert_contains(app.model.requests()[calls].last_message(), TOTAL);

    let file = setup.run(&["saved", "--format", "eval"]).await.stdout;
    assert_eq!(
        serde_json::from_str::<Value>(&file).unwrap()["turns"],
        json!([{"question": QUESTION, "sql": TOTAL}])
    );
    assert_eq!(admin.page("/reviews/evaluation").await, file);
    // An evaluation scores the model, and not the approval.
    app.model.will([sql(WRONG), says("Voilà.")]);
    let score = setup
        .clone()
        .with_file("questions.jsonl", file)
        .run(&["eval", "questions.jsonl", "--json"])
        .await;
    assert_contains(score.stdout.replace(' ', ""), "\"right\":false");

    let withdraw = &format!("/approved-questions/{}", id_of(&approval));
    assert_eq!(sam.status(Method::DELETE, withdraw, Value::Null).await, 403);
    admin.succeed(Method::DELETE, withdraw, Value::Null).await;
    assert_eq!(
        sam.ask(of_sam, QUESTION, &[TOTAL], "Voilà.").await["approved_by"],
        Value::Null
    );
}

#[tokio::test]
async fn a_correction_answers_everyone_on_sqlite() {
    a_correction_answers_everyone_on_their_own_rows(with_access_file().await).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_correction_answers_everyone_on_redis() {
    let (setup, _redis) = on_redis(with_access_file().await).await;
    a_correction_answers_everyone_on_their_own_rows(setup).await;
}

#[tokio::test]
async fn cautions_and_withheld_answers_come_by_themselves_and_go_with_their_conversation() {
    let app = with_access_file().await.serve().await;
    let [owner, nora, admin] = [("olga", ""), ("nora", "nord"), ("dir", "finance")]
        .map(|(name, groups)| person(&app, name, groups));
    let dataset = &owner.upload_sales().await;
    let private = &owner.conversation(Some(dataset)).await;
    owner
        .rate(
            private,
            &owner.ask(private, "Un secret ?", &[TOTAL], "Voilà.").await,
            "down",
        )
        .await;
    owner
        .share("dataset", dataset, &[("group:nord", "read")])
        .await;

    let conversation = &nora.conversation(Some(dataset)).await;
    nora.ask(conversation, "Le total d'Odile ?", &[TOTAL], "231048.")
        .await;
    let withheld = &nora.conversation(Some(dataset)).await;
    app.model.will([says("Le total est 123456.")]);
    let turn = nora
        .ask(withheld, "Combien de ventes ?", &[], "Le total est 123456.")
        .await;

    let reasons = async |reviewer| {
        json!(
            awaiting(reviewer)
                .await
                .iter()
                .map(|review| &review["reasons"][0])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(
        reasons(owner).await,
        json!(["marked_wrong", "withheld", "caution"])
    );
    assert_eq!(reasons(admin).await, json!(["withheld", "caution"]));
    assert_contains(
        nora.page(&format!("/c/{conversation}")).await,
        "par olga et les administrateurs",
    );

    admin
        .succeed(
            Method::DELETE,
            &format!("/reviews/{}", id_of(&turn)),
            Value::Null,
        )
        .await;
    nora.succeed(
        Method::DELETE,
        &format!("/conversations/{conversation}"),
        Value::Null,
    )
    .await;
    owner
        .rate(private, &owner.turns(private).await[0], "up")
        .await;
    assert_eq!(reasons(owner).await, json!([]));
}

#[tokio::test]
async fn an_approval_that_no_longer_runs_is_reported_and_leaves_the_retry_to_the_model() {
    let app = behind_proxy().await.serve().await;
    let owner = person(&app, "olga", "");
    let id = &id_of(
        &owner
            .send("/datasets", files(&[("ventes.csv", JANUARY)]))
            .await
            .1,
    );
    owner
        .post(
            "/approved-questions",
            json!({"dataset": id, "question": QUESTION, "queries": [TOTAL]}),
        )
        .await;
    owner
        .send(
            &format!("/datasets/{id}/files"),
            files(&[("ventes.csv", "client,prix\nOdile,3\n")]),
        )
        .await;
    let conversation = &owner.conversation(Some(id)).await;

    let failed = owner.ask(conversation, QUESTION, &[], "Non.").await;
    assert_eq!(
        awaiting(owner).await[0]["reasons"],
        json!(["approval_failed"])
    );

    app.model
        .will([sql("SELECT sum(prix) FROM ventes"), says("Voilà.")]);
    let retried = owner
        .post(
            &format!(
                "/conversations/{conversation}/turns/{}/retry",
                id_of(&failed)
            ),
            json!({}),
        )
        .await;
    assert_eq!(first_cell(&retried), 3);
}
