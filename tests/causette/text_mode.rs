//! `--tool-calls text`.

use serde_json::json;

use crate::support::*;

async fn setup() -> Setup {
    Setup::new().await.with("CAUSETTE_TOOL_CALLS", "text")
}

fn block(query: &str) -> Reply {
    says(&format!("```sql\n{query}\n```"))
}

#[tokio::test]
async fn a_code_block_is_a_call_and_never_reaches_the_reader() {
    let app = setup().await.serve().await;
    app.model.will([
        block("SELECT absente FROM meteo"),
        block(&hottest("Toulouse")),
        says("Il a fait 42.4 °C."),
    ]);
    let mut events = app
        .ask_streaming(
            &app.conversation().await,
            "Quel maximum à Toulouse en 2023 ?",
        )
        .await;

    assert_eq!(events.until("done").await["answer"], "Il a fait 42,4 °C.");
    assert!(
        events
            .drafts()
            .iter()
            .all(|draft| !draft.contains(['`', 'S'])),
        "{:?}",
        events.drafts()
    );
    let requests = app.model.requests();
    assert!(
        requests.iter().all(
            |request| request.body.get("tools").is_none() && !request.roles().contains(&"tool")
        )
    );
    assert_contains(
        requests[0].last_message(),
        "ville = 'Toulouse'; year(date) = 2023",
    );
    assert!(requests[1].last_message().starts_with("Error"));
    assert_contains(requests[2].last_message(), "maximum = 42,4");
}

#[tokio::test]
async fn a_follow_up_replaces_what_it_names_and_keeps_the_rest() {
    let app = setup().await.serve().await;
    let conversation = app.conversation().await;
    for (question, restated) in [
        (
            "Combien de jours à plus de 10 mm à Caen en janvier 2010 ?",
            None,
        ),
        (
            "Et en février ?",
            Some("Combien de jours à plus de 10 mm à Caen en février 2010 ?"),
        ),
        (
            "pareil pour st girons en 2012",
            Some("Combien de jours à plus de 10 mm à st girons en février 2012 ?"),
        ),
        (
            "Et 25 mm ?",
            Some("Combien de jours à plus de 25 mm à st girons en février 2012 ?"),
        ),
        ("Quelle est la pression moyenne à Nice ?", None),
    ] {
        app.model.will([block("SELECT 1"), says("Voilà.")]);
        assert_eq!(
            app.ask(&conversation, question).await["restated"],
            json!(restated)
        );
    }
    assert_eq!(
        app.model.requests().len(),
        10,
        "no call was spent on restating"
    );
}

#[tokio::test]
async fn the_model_restates_the_rest_and_is_not_taken_at_its_word() {
    let app = setup().await.serve().await;
    let first = "Quelle ville est la plus ventée en 2020 ?";
    let end_to_end = format!("{first} Et la moins ventée ?");
    for (rewritten, restated) in [
        (
            "Quelle ville est la moins ventée en 2020 ?",
            "Quelle ville est la moins ventée en 2020 ?",
        ),
        (first, end_to_end.as_str()),
        ("Quelle ville est la moins ventée en 2019 ?", &end_to_end),
    ] {
        let conversation = app.conversation().await;
        app.model.will([
            block("SELECT 1"),
            says("Voilà."),
            says(rewritten),
            block("SELECT 2"),
            says("Voilà."),
        ]);
        app.ask(&conversation, first).await;

        assert_eq!(
            app.ask(&conversation, "Et la moins ventée ?").await["restated"],
            restated
        );
    }
}

#[tokio::test]
async fn what_the_person_said_is_remembered_across_data_turns() {
    let setup = setup().await;
    setup.model.will([
        says("Enchantée."),
        block("SELECT 1"),
        says("Voilà."),
        says("Inès."),
        says("Inès."),
    ]);
    for question in [
        "Mon prénom est Inès.",
        "Combien de villes ?",
        "Quel est mon prénom ?",
    ] {
        assert_eq!(setup.ask(question).await["restated"], json!(null));
    }
    assert_contains(
        setup.model.last_request().conversation(),
        "Mon prénom est Inès.",
    );
}

#[tokio::test]
async fn a_name_that_the_data_lacks_is_still_hinted_as_a_filter() {
    let setup = setup().await;
    setup.model.will([says("Hum.")]);
    setup.ask("Quel vent à Pont Aven en Mars ?").await;
    assert_contains(
        setup.model.last_request().last_message(),
        "ville = 'Pont Aven'; month(date) = 3",
    );
}

#[tokio::test]
async fn small_slips_are_mended_without_the_model() {
    let setup = setup().await;
    let query = "SELECT departement FROM meteo WHERE ville = 'montelimar'";
    setup.model.will([block(query), block(query)]);

    let turn = setup.ask("Où est montelimar ?").await;

    assert_eq!(turn["steps"][0]["rows"], json!([["Drôme"]]));
    assert_eq!(
        turn["steps"][0]["substitutions"],
        json!([{"written": "montelimar", "stored": "Montélimar", "column": "ville"}])
    );
    assert_eq!(
        (&turn["status"], &turn["basis"]),
        (&json!("answered"), &json!("table"))
    );

    setup.model.will([
        block("SELECT ville, max(altitude_m) FROM meteo ORDER BY 2 DESC LIMIT 1"),
        says("Le Puy."),
    ]);
    assert_eq!(
        setup.ask("Quelle est la ville la plus élevée ?").await["steps"][0]["rows"][0][0],
        "Le Puy-en-Velay"
    );
}
