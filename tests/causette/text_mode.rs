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
async fn a_follow_up_starts_from_the_filters_of_the_previous_answer() {
    let app = setup().await.serve().await;
    let first = "SELECT max(vent_max_kmh) AS rafale FROM meteo WHERE ville = 'Caen' AND year(date) = 2010 AND month(date) = 1";
    for (follow_up, hints) in [
        (
            "Et à Nice ?",
            "ville = 'Nice'; year(date) = 2010 AND month(date) = 1",
        ),
        (
            "et l'année d'avant ?",
            "ville = 'Caen'; year(date) = 2009 AND month(date) = 1",
        ),
        (
            "Et le mois précédent ?",
            "ville = 'Caen'; year(date) = 2009 AND month(date) = 12",
        ),
        (
            "deux ans plus tard ?",
            "ville = 'Caen'; year(date) = 2012 AND month(date) = 1",
        ),
        (
            "Et au T3 ?",
            "ville = 'Caen'; year(date) = 2010 AND quarter(date) = 3",
        ),
        (
            "ajoute Nice",
            "ville IN ('Caen', 'Nice'); year(date) = 2010 AND month(date) = 1",
        ),
        (
            "Quelle est l'altitude de la station de Nice ?",
            "altitude_m; station = 'NICE'",
        ),
    ] {
        let conversation = app.conversation().await;
        app.model.will([
            block(first),
            says("Voilà."),
            block("SELECT 1"),
            says("Voilà."),
        ]);
        app.ask(&conversation, "Quel vent à Caen en janvier 2010 ?")
            .await;
        app.ask(&conversation, follow_up).await;

        let request = app.model.requests().into_iter().nth_back(1).unwrap();
        assert_eq!(
            request.last_message().split("Hints: ").last(),
            Some(hints),
            "{follow_up}"
        );
        assert_lacks(request.conversation(), "rafale");
    }
}

#[tokio::test]
async fn a_follow_up_keeps_or_replaces_a_season_and_an_order() {
    let app = setup().await.serve().await;
    let saturdays = (
        "Quel vent le samedi ?",
        "SELECT avg(vent_max_kmh) FROM data WHERE isodow(date) IN (6)",
    );
    let summer = (
        "Quel vent en été 2010 ?",
        "SELECT avg(vent_max_kmh) FROM meteo WHERE month(date) IN (6, 7, 8) AND year(date) = 2010",
    );
    let warmest = (
        "Les villes les plus chaudes en moyenne",
        "SELECT DISTINCT ville FROM meteo",
    );
    for ((question, query), follow_up, hints) in [
        (
            summer,
            "Et l'année d'avant ?",
            "month(date) IN (6, 7, 8); year(date) = 2009",
        ),
        (
            summer,
            "Et en automne ?",
            "month(date) IN (9, 10, 11); year(date) = 2010",
        ),
        (
            summer,
            "Et en mars ?",
            "year(date) = 2010 AND month(date) = 3",
        ),
        (
            saturdays,
            "Et à Nice ?",
            "ville = 'Nice'; isodow(date) IN (6)",
        ),
        (
            saturdays,
            "Et en semaine ?",
            "isodow(date) IN (1, 2, 3, 4, 5)",
        ),
        (
            warmest,
            "Et les deux plus froides ?",
            "ORDER BY avg(temperature_moyenne) ASC",
        ),
    ] {
        let conversation = app.conversation().await;
        app.model.will([block(query), says("Voilà.")]);
        app.ask(&conversation, question).await;
        app.model.forget();
        app.model.will([says("Hum.")]);
        app.ask(&conversation, follow_up).await;

        let request = app.model.last_request();
        assert_eq!(
            request.last_message().split("Hints: ").last(),
            Some(hints),
            "{follow_up}"
        );
        app.model.forget();
    }
}

#[tokio::test]
async fn periods_and_values_become_conditions_and_common_words_do_not() {
    let app = setup().await.serve().await;
    for (question, hints) in [
        (
            "Pluie du 3 mars au 15 avril 2012",
            "date BETWEEN '2012-03-03' AND '2012-04-15'",
        ),
        (
            "Pluie de novembre 2011 à février 2012",
            "date BETWEEN '2011-11-01' AND '2012-02-29'",
        ),
        (
            "Pluie au printemps 2020",
            "month(date) IN (3, 4, 5); year(date) = 2020",
        ),
        (
            "Pluie du 1er au 9 juin 2012",
            "date BETWEEN '2012-06-01' AND '2012-06-09'",
        ),
        (
            "Pluie entre le 3 et le 15 avril 2012",
            "date BETWEEN '2012-04-03' AND '2012-04-15'",
        ),
        (
            "Pluie en mars entre 2010 et 2015",
            "year(date) BETWEEN 2010 AND 2015 AND month(date) = 3",
        ),
        ("Pluie le dimanche", "isodow(date) IN (7)"),
        ("Pluie du mardi au jeudi", "isodow(date) IN (2, 3, 4)"),
        ("Pluie hors week-end", "isodow(date) IN (1, 2, 3, 4, 5)"),
        ("Pluie le mardi 3 avril 2012", "Hints: date = '2012-04-03'"),
        ("Le vent sans pluie le lundi", "isodow(date) IN (1)"),
        ("La pluie bretonne", "region = 'Bretagne'"),
        ("Les pluies nantaises", "ville = 'Nantes'"),
        ("La pluie strasbourgeoise", "ville = 'Strasbourg'"),
        ("Pluie depuis mai 2020", "date >= '2020-05-01'"),
        ("Pluie après mai 2020", "date > '2020-05-31'"),
        (
            "Pluie avant 2000, hors Corse",
            "region != 'Corse'; year(date) < 2000",
        ),
        (
            "Pluie au second semestre 2020",
            "year(date) = 2020 AND month(date) BETWEEN 7 AND 12",
        ),
        (
            "Pluie en 2003 et en 2018 à Brest ou à Nice",
            "ville IN ('Brest', 'Nice'); year(date) IN (2003, 2018)",
        ),
        (
            "Quelle est la pluie de 2001, sur les jours à au plus 20 degrés ?",
            "year(date) = 2001",
        ),
    ] {
        app.model.will([says("Hum.")]);
        app.ask(&app.conversation().await, question).await;
        let request = app.model.last_request();
        assert!(
            request.last_message().ends_with(hints),
            "{}",
            request.last_message()
        );
    }
}

#[tokio::test]
async fn a_sentence_that_fails_its_check_gives_way_to_the_result_itself() {
    for privacy in ["results", "schema"] {
        let setup = setup().await.with("CAUSETTE_PRIVACY", privacy);
        let query =
            "SELECT ville FROM data WHERE year(date) = 2023 ORDER BY temperature_max DESC LIMIT 1";
        setup.model.will([says(query), says("Il a fait 57,3 °C.")]);

        let turn = setup.ask("Où a-t-il fait le plus chaud en 2023 ?").await;

        assert_eq!(turn["answer"], "Toulouse — Température maximale : 42,4 °C.");
        assert_eq!(
            (&turn["basis"], unverified(&turn).len()),
            (&json!("data"), 0)
        );
    }
}

#[tokio::test]
async fn a_native_call_that_is_written_as_text_is_run_and_never_shown() {
    let call = json!({"name": "run_sql", "arguments": {"sql": hottest("Toulouse")}});
    for written in [
        format!("<tool_call>\n{call}\n</tool_call>"),
        format!("<|tool_call|>[{call}]"),
        format!("```json\n{call:#}\n```"),
        format!("```sql\n{}\n```", hottest("Toulouse")),
    ] {
        let app = App::start().await;
        app.model.will([says(&written), says("Il a fait 42,4 °C.")]);
        let mut events = app
            .ask_streaming(
                &app.conversation().await,
                "Quel maximum à Toulouse en 2023 ?",
            )
            .await;

        let turn = events.until("done").await;
        assert_eq!(
            (&turn["answer"], turn.get("notice")),
            (&json!("Il a fait 42,4 °C."), None),
            "{written}"
        );
        assert!(
            events
                .drafts()
                .iter()
                .all(|draft| "Il a fait 42,4 °C.".starts_with(draft)),
            "{:?}",
            events.drafts()
        );
    }
}

#[tokio::test]
async fn a_model_that_keeps_writing_its_calls_is_guided_from_then_on() {
    let app = App::start().await;
    let mut notices = Vec::new();
    for _ in 0..3 {
        app.model
            .will([block(&hottest("Toulouse")), says("Il a fait 42,4 °C.")]);
        let turn = app
            .ask(
                &app.conversation().await,
                "Quel maximum à Toulouse en 2023 ?",
            )
            .await;
        let has_tools = app.model.last_request().body.get("tools").is_some();
        notices.push((
            has_tools,
            turn["notice"]
                .as_str()
                .is_some_and(|text| text.contains("mode guidé")),
        ));
    }
    assert_eq!(notices, [(true, false), (true, true), (false, false)]);
}

#[tokio::test]
async fn a_copied_placeholder_is_no_answer_and_the_date_comes_only_when_it_matters() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    app.model.will([
        says("(no answer)"),
        says("Bonjour !"),
        says("Hum."),
        says("Hum."),
    ]);

    assert_eq!(
        app.ask(&conversation, "Bonjour").await["answer"],
        "Bonjour !"
    );
    app.ask(&conversation, "Quelle pluie à Caen ?").await;
    assert_lacks(app.model.last_request().conversation(), "Today is");
    app.ask(&conversation, "Quelle pluie ce mois-ci ?").await;
    assert_contains(app.model.last_request().last_message(), "Today is");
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
        (&json!("answered"), &json!("data"))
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
