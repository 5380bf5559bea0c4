//! The loop: what the model is sent, and what happens when it misbehaves.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_failed_query_goes_back_to_the_model_as_text() {
    let setup = Setup::new().await;
    setup.model.will([
        sql("SELECT max(temp_max) FROM meteo"),
        sql(&hottest("Lyon")),
        says("39,9 °C."),
    ]);

    let turn = setup.ask("Quel maximum à Lyon en 2023 ?").await;

    let requests = setup.model.requests();
    assert_eq!(requests[0].body["tools"].as_array().unwrap().len(), 1);
    assert_eq!(requests[1].roles(), ["system", "user", "assistant", "tool"]);
    assert!(requests[1].last_message().starts_with("Error"));
    assert_contains(requests[1].last_message(), "temperature_max");
    assert_contains(requests[2].last_message(), "39.9");
    assert_eq!(
        (
            &turn["status"],
            &turn["steps"][0]["rows"],
            &turn["steps"][1]["rows"]
        ),
        (&json!("answered"), &json!([]), &json!([[39.9]]))
    );
}

#[tokio::test]
async fn the_history_holds_questions_and_answers_only() {
    let setup = Setup::new().await;
    let quoting = format!("42,4 °C.\n```sql\n{}\n```", hottest("Toulouse"));
    setup.model.will([
        sql("SELECT 987654 AS temoin"),
        sql(&hottest("Toulouse")),
        says(&quoting),
        sql(&hottest("Lyon")),
        says("39,9 °C."),
    ]);
    setup.ask("Quel maximum à Toulouse en 2023 ?").await;
    setup.ask("Et pour Lyon ?").await;

    let requests = setup.model.requests();
    let follow_up = &requests[3];
    assert_eq!(follow_up.roles(), ["system", "user", "assistant", "user"]);
    assert_eq!(
        follow_up.messages()[1]["content"],
        "Quel maximum à Toulouse en 2023 ?"
    );
    assert_eq!(follow_up.messages()[2]["content"], "42,4 °C.\n…");
    assert_lacks(follow_up.conversation(), "987654");
    assert!(
        requests
            .iter()
            .all(|request| request.system() == requests[0].system()),
        "across turns and processes"
    );
}

#[tokio::test]
async fn the_prompt_has_the_data_first_and_what_changes_last() {
    let setup = Setup::new().await;
    setup.model.will([says("Je ne sais pas.")]);
    setup
        .ask("Combien de jours de gel à clermont ferrand l'an dernier ?")
        .await;

    let request = setup.model.last_request();
    let today = jiff::ZonedDateTime::now().date().to_string();
    [
        "temperature_max DOUBLE",
        "°C",
        "1996-01-01 to 2023-12-31",
        "2021 est absente",
        "Sample row",
    ]
    .iter()
    .for_each(|part| assert_contains(request.system(), part));
    assert_lacks(request.system(), &today[..4]);
    [
        &format!("Today is {}", &today[..4]),
        "ville = 'Clermont-Ferrand'",
        "temperature_min <= 0",
        "Example: Combien de jours",
    ]
    .iter()
    .for_each(|part| assert_contains(request.last_message(), part));
}

#[tokio::test]
async fn a_long_conversation_fits_the_window_and_remembers_the_person() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_CONTEXT_TOKENS", "4096")
        .serve()
        .await;
    let conversation = app.conversation().await;
    app.model.will([says("Enchantée.")]);
    app.ask(
        &conversation,
        "Moi, c'est Inès, et mon objectif est 80 000 €.",
    )
    .await;
    for _ in 0..30 {
        app.model
            .will([sql("FROM meteo"), says(&"bla".repeat(200))]);
        app.ask(&conversation, "Que dit la table ?").await;
    }

    assert_contains(app.model.last_request().conversation(), "Inès");
    for request in app.model.requests() {
        let sent: usize = request
            .messages()
            .iter()
            .map(|message| message["content"].as_str().unwrap().len())
            .sum();
        assert!(sent < 3 * 4096, "{sent} bytes");
    }
}

#[tokio::test]
async fn the_model_is_told_whenever_it_sees_less_than_the_whole() {
    let app = App::start().await;
    for (query, told, is_excerpt) in [
        ("SELECT * FROM meteo", "cut at 1000 rows", true),
        ("SELECT repeat('x', 5000000)", "Long values were cut", true),
        (
            "SELECT DISTINCT ville FROM meteo LIMIT 20",
            "20 is not a total",
            false,
        ),
        (
            "SELECT ville FROM meteo WHERE temperature_max > 60",
            "nothing matched",
            false,
        ),
    ] {
        app.model.will([sql(query), says("Voilà.")]);
        let turn = app.ask(&app.conversation().await, "Montre.").await;

        let request = app.model.last_request();
        assert_contains(request.last_message(), told);
        assert!(request.last_message().len() < 9000, "{query}");
        assert_eq!(turn["steps"][0]["excerpted"], is_excerpt, "{query}");
    }
}

#[tokio::test]
async fn a_filter_that_matches_nothing_is_explained_and_is_not_a_zero() {
    let app = App::start().await;
    for (filter, told, is_absence) in [
        (
            "ville = 'Strasbourq'",
            "nearest values are 'Strasbourg'",
            true,
        ),
        ("ville = 'Bretagne'", "meteo.region holds 'Bretagne'", true),
        (
            "ville = 'Lyon' AND year(m.date) = 2031",
            "No row has year(date) = 2031. date goes from 1996-01-01 to 2023-12-31",
            true,
        ),
        (
            "date >= '2021-01-01' AND date < '2022-01-01'",
            "No row has date >= '2021-01-01' AND date <",
            true,
        ),
        (
            "ville ILIKE '%strasbourq%'",
            "nearest values are 'Strasbourg'",
            true,
        ),
        (
            "lower(ville) = 'grenoble'",
            "No row has ville = 'grenoble'",
            true,
        ),
        (
            "lower(ville) = 'lyon' AND temperature_max > 50",
            "[0]",
            false,
        ),
        (
            "ville IN ('Lyon', 'Grenoble')",
            "No row has ville = 'Grenoble'",
            false,
        ),
        ("ville = 'Lyon' AND temperature_max > 50", "[0]", false),
    ] {
        app.model.will([
            sql(&format!("SELECT count(*) FROM meteo m WHERE {filter}")),
            says("Voilà."),
        ]);
        let turn = app.ask(&app.conversation().await, "Compte.").await;

        let request = app.model.last_request();
        assert_contains(request.last_message(), told);
        assert_eq!(
            request.last_message().contains("nothing matched"),
            is_absence,
            "{filter}"
        );
        assert_eq!(turn["steps"][0]["nothing_matched"], is_absence, "{filter}");
    }
}

#[tokio::test]
async fn near_values_are_found_in_a_column_too_large_for_the_index() {
    let rows: String = (0..6000)
        .map(|number| format!("Client {number}\nClient {number}\n"))
        .collect();
    let setup = Setup::new()
        .await
        .with_file("t.csv", format!("nom\n{rows}Établissements Lefèvre\n"))
        .with("CAUSETTE_DATA", "t.csv");
    setup.model.will([
        sql("FROM t WHERE nom = 'etablissements lefevre'"),
        says("Rien."),
    ]);

    setup.ask("Cherche.").await;

    assert_contains(
        setup.model.last_request().last_message(),
        "nearest values are 'Établissements Lefèvre'",
    );
}

#[tokio::test]
async fn a_model_that_misbehaves_is_told_once() {
    let app = App::start().await;
    for (misstep, told) in [
        (says(""), "empty"),
        (says("<think>hum</think>"), "empty"),
        (call("run_sql", "{\"sql\": SELECT"), "must be JSON"),
        (
            call("run_sql", "{\"requete\": \"SELECT 1\"}"),
            "must be JSON",
        ),
        (call("drop_everything", "{}"), "no such tool"),
    ] {
        app.model
            .will([misstep.clone(), says("Pardon."), misstep.clone(), misstep]);
        let recovered = app.ask(&app.conversation().await, "Bonjour").await;
        assert_contains(app.model.last_request().last_message(), told);
        let stubborn = app.ask(&app.conversation().await, "Bonjour").await;

        assert_eq!(recovered["answer"], "Pardon.");
        assert_eq!(
            (&stubborn["status"], &stubborn["error"]["code"]),
            (&json!("failed"), &json!("model_confused"))
        );
        assert_contains(stubborn["answer"].as_str().unwrap(), "Réessayez");
    }
}

#[tokio::test]
async fn a_turn_ends_within_its_limit() {
    let repeating = Setup::new().await;
    repeating
        .model
        .will(vec![sql("SELECT soleil FROM meteo"); 8]);
    let turn = repeating.ask("Du soleil ?").await;
    assert_eq!(
        (&turn["status"], repeating.model.requests().len()),
        (&json!("step_limit"), 3)
    );
    assert_contains(
        repeating.model.last_request().last_message(),
        "already failed",
    );

    let wandering = Setup::new().await.with("CAUSETTE_MAX_STEPS", "4");
    wandering.model.will(vec![sql("SELECT 1"); 8]);
    let turn = wandering.ask("Cherche.").await;
    assert_eq!(
        (&turn["status"], wandering.model.requests().len()),
        (&json!("step_limit"), 4)
    );
    assert_contains(turn["answer"].as_str().unwrap(), "reformuler");
}

#[tokio::test]
async fn a_model_that_never_stops_is_cut_off() {
    let endless = Setup::new().await.with("CAUSETTE_MAX_OUTPUT_TOKENS", "10");
    endless
        .model
        .will([says(&("encore-et-encore-et-encore ".repeat(400) + "⏸ "))]);
    assert_eq!(endless.ask("Parle.").await["error"]["code"], "output_limit");
    assert_eq!(endless.model.last_request().body["max_tokens"], 10);

    for limit in ["CAUSETTE_MODEL_TIMEOUT", "CAUSETTE_STALL_TIMEOUT"] {
        let slow = Setup::new().await.with(limit, "1");
        slow.model.will([says("Alors ⏸ jamais")]);
        assert_eq!(
            slow.ask("Parle.").await["error"]["code"],
            "provider_timeout"
        );
    }
}

#[tokio::test]
async fn thoughts_are_never_shown() {
    let app = App::start().await;
    app.model
        .will([says("<think> je rumine </think> Bonjour !")]);
    let mut events = app
        .ask_streaming(&app.conversation().await, "Bonjour")
        .await;

    assert_eq!(events.until("done").await["answer"], "Bonjour !");
    assert!(
        events
            .drafts()
            .iter()
            .all(|draft| "Bonjour !".starts_with(draft)),
        "{:?}",
        events.drafts()
    );
}
