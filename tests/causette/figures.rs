//! No invented figure is shown as fact.

use serde_json::{Value, json};

use crate::support::*;

async fn after_toulouse() -> (App, String) {
    let app = App::start().await;
    let conversation = app.conversation().await;
    app.model.will([
        sql(&hottest("Toulouse")),
        says("Il a fait 42,4 °C à Toulouse en 2023."),
    ]);
    app.ask(&conversation, "Quel maximum à Toulouse en 2023 ?")
        .await;
    (app, conversation)
}

#[tokio::test]
async fn a_correct_answer_is_traced_and_costs_no_extra_call() {
    let (app, conversation) = after_toulouse().await;

    let turn: Value = app.get(&conversation).await["turns"][0].take();

    assert_eq!(app.model.requests().len(), 2);
    let cell = json!({"step": 0, "row": 0, "column": 0});
    let from_cell = json!({"text": "42,4", "verified": true, "source": "cell", "cell": cell});
    assert_eq!(
        turn["figures"],
        json!([from_cell, {"text": "2023", "verified": true, "source": "message", "cell": null}])
    );
    assert_eq!(
        (&turn["basis"], &turn["steps"][0]["filters"]),
        (&json!("data"), &json!("ville = Toulouse · année = 2023"))
    );
}

#[tokio::test]
async fn an_invented_figure_is_sent_back_and_never_streamed() {
    for invention in [
        "À Lyon, il a fait 38,2 °C cette année-là, en plein été.",
        "À Lyon, il a fait 42,4 °C en 2023, en plein été.",
    ] {
        let (app, conversation) = after_toulouse().await;
        app.model.will([
            says(invention),
            sql(&hottest("Lyon")),
            says("39,9 °C à Lyon, contre 42,4 °C à Toulouse, soit 2,5 de moins."),
        ]);
        let mut events = app.ask_streaming(&conversation, "Et pour Lyon ?").await;

        let turn = events.until("done").await;

        let sources: Vec<_> = turn["figures"]
            .as_array()
            .unwrap()
            .iter()
            .map(|figure| &figure["source"])
            .collect();
        assert_eq!(sources, ["cell", "earlier", "computed"]);
        assert_contains(app.model.requests()[3].last_message(), "No result");
        assert!(
            events
                .drafts()
                .iter()
                .all(|draft| !draft.contains("fait 3") && !draft.contains("fait 4"))
        );
    }
}

#[tokio::test]
async fn an_answer_that_insists_with_no_query_is_withheld() {
    let (app, conversation) = after_toulouse().await;
    app.model.will([
        says("38,2 °C."),
        sql("SELECT absente FROM meteo"),
        says("Bon, je maintiens 38,2 °C, et voilà tout."),
    ]);
    let mut events = app.ask_streaming(&conversation, "Et pour Lyon ?").await;

    let turn = events.until("done").await;

    assert_eq!(
        (&turn["status"], &turn["error"]["code"]),
        (&json!("failed"), &json!("answer_withheld"))
    );
    assert_contains(turn["answer"].as_str().unwrap(), "aucune requête");
    assert_lacks(format!("{:?}", events.seen), "38,2");
}

#[tokio::test]
async fn a_figure_that_persists_beside_a_result_is_marked_everywhere() {
    let setup = Setup::new().await;
    let script = || {
        [
            sql(&hottest("Lyon")),
            says("39,9 °C, et 12 canicules en tout, ce qui est beaucoup."),
            says("39,9 °C, et 12 canicules en tout, ce qui est beaucoup."),
        ]
    };
    setup.model.will(script().into_iter().chain(script()));
    let printed = setup.run(&["ask", "Quel maximum à Lyon ?"]).await.stdout;
    let app = setup.serve().await;
    let conversation = app.conversation().await;
    let mut events = app
        .ask_streaming(&conversation, "Quel maximum à Lyon ?")
        .await;

    let turn = events.until("done").await;

    assert_contains(printed, "39,9 °C, et 12 [non vérifié] canicules");
    assert_contains(turn["answer"].as_str().unwrap(), "12 [non vérifié]");
    assert_eq!(
        turn["figures"][1],
        json!({"text": "12", "verified": false, "source": null, "cell": null})
    );
    assert!(events.drafts().iter().all(|draft| !draft.contains("12")));

    app.model.will([says("De rien.")]);
    app.ask(&conversation, "Merci").await;
    assert_lacks(app.model.last_request().messages()[2].to_string(), "12");
}

#[tokio::test]
async fn a_follow_up_with_no_query_gets_one_second_chance() {
    let (app, conversation) = after_toulouse().await;
    app.model.will([
        says("C'est Brest."),
        sql("SELECT 'Rennes' AS ville"),
        says("C'est Rennes."),
    ]);
    let corrected = app.ask(&conversation, "Et la plus fraîche ?").await;
    app.model
        .will([says("Sans doute Lille."), says("Sans doute Lille.")]);
    let unchanged = app.ask(&conversation, "Et la troisième ?").await;

    assert_eq!(
        (&corrected["answer"], &corrected["basis"]),
        (&json!("C'est Rennes."), &json!("data"))
    );
    assert_eq!(
        (&unchanged["answer"], &unchanged["basis"]),
        (&json!("Sans doute Lille."), &json!("not_from_data"))
    );
    assert_eq!(app.model.requests().len(), 7);
}

#[tokio::test]
async fn echoing_a_threshold_or_leaving_out_the_question_mark_does_not_escape_it() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    let query = "SELECT ville FROM meteo GROUP BY 1 ORDER BY sum(CASE WHEN temperature_max > 30 THEN 1 END) DESC LIMIT 1";
    app.model.will([
        sql(query),
        says("Marseille, pour les jours à plus de 30 °C."),
    ]);
    app.ask(
        &conversation,
        "Quelle ville a le plus de jours à plus de 30 °C ?",
    )
    .await;

    for (message, reply) in [
        (
            "Et le moins ?",
            "Brest a le moins de jours à plus de 30 °C.",
        ),
        ("la ville la plus humide", "Brest."),
    ] {
        app.model.will([says(reply), says(reply)]);
        assert_eq!(
            app.ask(&conversation, message).await["basis"],
            "not_from_data",
            "{message}"
        );
    }
    assert_eq!(app.model.requests().len(), 6);
}

#[tokio::test]
async fn the_years_beside_a_gap_may_be_offered() {
    let setup = Setup::new().await;
    setup
        .model
        .will([says("2021 est absente ; je peux regarder 2020 ou 2022.")]);
    assert_eq!(
        setup.ask("Quel vent à Caen en 2021 ?").await["status"],
        "answered"
    );
}

#[tokio::test]
async fn thanks_and_reminders_get_none() {
    let (app, conversation) = after_toulouse().await;
    for (message, reply) in [
        ("Merci, c'est parfait !", "Avec plaisir."),
        ("Tu peux me redonner le chiffre ?", "C'était 42,4 °C."),
        ("Mon seuil d'alerte est 38 °C.", "Noté : 38 °C."),
        ("Quel est mon seuil ?", "Votre seuil est de 38 °C."),
    ] {
        app.model.will([says(reply)]);
        let turn = app.ask(&conversation, message).await;
        assert_eq!(
            (&turn["answer"], &turn["basis"]),
            (&json!(reply), &json!("conversation")),
            "{message}"
        );
    }
}

#[tokio::test]
async fn missing_data_cannot_be_reported_as_zero() {
    let setup = Setup::new().await;
    setup.model.will([
        sql("SELECT count(*) FROM meteo WHERE ville = 'Quimper'"),
        says("Il y a eu 0 jour."),
        says("Quimper n'est pas dans les données."),
    ]);

    assert_eq!(
        setup.ask("Combien de jours à Quimper ?").await["answer"],
        "Quimper n'est pas dans les données."
    );
}

#[tokio::test]
async fn a_turn_shows_exactly_what_was_sent() {
    let (app, conversation) = after_toulouse().await;
    let id = app.get(&conversation).await["turns"][0]["id"].take();

    let sent = app
        .get(&format!(
            "{conversation}/turns/{}/sent",
            id.as_str().unwrap()
        ))
        .await;

    assert_eq!(
        sent["requests"],
        app.model
            .requests()
            .into_iter()
            .map(|request| request.body)
            .collect::<Value>()
    );
}
