//! `--privacy schema`: every stored value is a canary, and none may reach the provider by any path.

use serde_json::json;

use crate::support::*;

const DATA: &str = "client,region,jour,montant,detail\n\
    Zorglub,Kanarie-Nord,1987-06-05,73519.25,{qwxzv\n\
    Xylophène,Kanarie-Sud,1988-07-06,86420.5,{qwxzv\n\
    Xylophène,Kanarie-Sud,1989-08-07,97531.75,{qwxzv\n";
const CANARIES: [&str; 14] = [
    "zorglub",
    "xylophène",
    "kanarie",
    "1987",
    "1988",
    "1989",
    "73519",
    "73\u{202f}519",
    "86420",
    "97531",
    "183952",
    "183\u{202f}952",
    "qwxzv",
    "3 rows",
];

async fn setup(tool_calls: &str) -> Setup {
    let setup = Setup::new()
        .await
        .with_file("ventes.csv", DATA)
        .with("CAUSETTE_DATA", "ventes.csv");
    setup
        .with("CAUSETTE_PRIVACY", "schema")
        .with("CAUSETTE_TOOL_CALLS", tool_calls)
}

#[track_caller]
fn assert_nothing_left(setup: &Setup, from_request: usize) {
    for request in &setup.model.requests()[from_request..] {
        let sent = format!("{} {:?}", request.body, request.headers).to_lowercase();
        CANARIES
            .iter()
            .for_each(|canary| assert_lacks(&sent, canary));
    }
}

#[tokio::test]
async fn no_value_leaves_in_a_result_a_name_an_error_or_a_suggestion() {
    for tool_calls in ["native", "text"] {
        let setup = setup(tool_calls).await;
        let app = setup.serve().await;
        for query in [
            "FROM ventes",
            "SUMMARIZE ventes",
            "SELECT sum(montant) FROM ventes WHERE client = 'xilophene'",
            "SELECT count(*) FILTER (WHERE client = 'zorglob') FROM ventes",
            "SELECT client::INT FROM ventes WHERE client = 'zorglob'",
            "FROM ventes WHERE client = 'inconnu' AND year(jour) = 2050",
            "SELECT count(*) FROM ventes WHERE lower(client) LIKE '%zorglob%'",
            "SELECT client::INT FROM ventes",
            "SELECT error('Binder Error: ' || string_agg(client)) FROM ventes",
            "SELECT json_extract('{}', '$' || client) FROM ventes",
            "SELECT date_part(client, jour) FROM ventes",
            "SELECT detail::JSON FROM ventes",
            "SELECT montant::TINYINT FROM ventes",
            "PIVOT ventes ON client USING sum(montant)",
            "PIVOT ventes ON client IN (SELECT client FROM ventes) USING sum(montant)",
            "SELECT absente FROM (PIVOT ventes ON client IN (SELECT client FROM ventes) USING sum(montant))",
        ] {
            let call = if tool_calls == "text" {
                says(&format!("```sql\n{query}\n```"))
            } else {
                sql(query)
            };
            app.model.will([call, says("Voilà.")]);
            assert_eq!(
                app.ask(&app.conversation().await, "Le total de xilophene ?")
                    .await["answer"],
                "Voilà.",
                "{query}"
            );
        }
        assert_nothing_left(&setup, 0);
    }
}

#[tokio::test]
async fn the_server_fills_in_the_references_and_the_history_keeps_them_unfilled() {
    let setup = setup("native").await;
    let query = "SELECT min(jour) AS debut, sum(montant), any_value(region) FROM ventes WHERE client = 'xylophene'";
    setup.model.will([
        sql(query),
        says("Depuis le {{A1}} : {{B1}} € ({{C1}})."),
        says("De rien."),
    ]);

    let turn = setup.ask("Le total de xilophene ?").await;
    setup.ask("Merci").await;

    assert_eq!(
        turn["answer"],
        "Depuis le 6 juillet 1988 : 183\u{202f}952,25 € (Kanarie-Sud)."
    );
    assert_eq!(
        turn["figures"][1]["cell"],
        json!({"step": 0, "row": 0, "column": 1})
    );
    assert_eq!(
        turn["steps"][0]["substitutions"],
        json!([{"written": "xylophene", "stored": "Xylophène", "column": "client"}])
    );
    let requests = setup.model.requests();
    assert_contains(
        requests[1].last_message(),
        "debut = {{A1}}, sum(montant) = {{B1}}",
    );
    assert_contains(requests[2].conversation(), "Depuis le {{A1}} : {{B1}} €");
    assert_nothing_left(&setup, 0);
}

#[tokio::test]
async fn the_model_learns_only_none_one_or_several() {
    let setup = setup("native").await;
    let app = setup.serve().await;
    let mut told = Vec::new();
    for limit in [0, 1, 2, 3] {
        app.model.will([
            sql(&format!("SELECT client FROM ventes LIMIT {limit}")),
            says("Voilà."),
        ]);
        app.ask(&app.conversation().await, "Qui ?").await;
        told.push(app.model.last_request().last_message().to_owned());
    }
    assert!(
        told[0].starts_with("No rows")
            && told[1].starts_with("One row")
            && told[2].starts_with("Several rows")
    );
    assert_eq!(told[2], told[3]);
}

#[tokio::test]
async fn a_broken_reference_is_sent_back_once_and_then_the_table_is_the_answer() {
    let setup = setup("native").await;
    setup.model.will([
        sql("SELECT max(montant) FROM ventes"),
        says("C'est {{F9}}."),
        says("C'est {{total}}."),
    ]);

    let output = setup.run(&["ask", "Quel est le maximum ?"]).await;

    assert_eq!((output.code, setup.model.requests().len()), (0, 3));
    assert_contains(&output.stdout, "97\u{202f}531,75");
    assert_lacks(&output.stdout, "{{");
    assert_nothing_left(&setup, 0);
}

#[tokio::test]
async fn a_guess_is_not_confirmed() {
    let setup = setup("native").await;
    setup.model.will([
        sql("SELECT count(*) FROM ventes"),
        says("Il y en a 3."),
        says("Il y en a {{A1}}."),
    ]);

    assert_eq!(
        setup.ask("Combien de ventes ?").await["answer"],
        "Il y en a 3."
    );
    assert_eq!(setup.model.requests().len(), 3);
}

#[tokio::test]
async fn answers_from_before_the_switch_stay_home() {
    let setup = setup("native").await;
    setup.model.will([
        sql("SELECT client, montant FROM ventes LIMIT 1"),
        says("Zorglub, avec 73519,25 €."),
        says("De rien."),
    ]);
    setup
        .clone()
        .with("CAUSETTE_PRIVACY", "results")
        .ask("Qui est le premier ?")
        .await;
    assert_contains(setup.model.requests()[0].system(), "Zorglub");

    setup.ask("Merci").await;

    assert_nothing_left(&setup, 2);
}

#[tokio::test]
async fn no_value_leaves_as_part_of_a_type() {
    let records: String = ["zorglub", "xylophène", "kanarie"]
        .map(|name| {
            format!(
                "{}\n",
                json!({"adresse": {"ville": "Pau"}, "notes": {name: 1}, "lignes": [{name: 2}]})
            )
        })
        .concat();
    let setup = Setup::new().await.with_file("data/avis.json", records);
    let database = duckdb::Connection::open(setup.path("data/base.duckdb")).unwrap();
    let table = "CREATE TABLE commandes AS SELECT 'qwxzv'::ENUM('qwxzv', 'Zorglub (l''aîné)') AS statut, 1 AS n";
    database.execute_batch(table).unwrap();
    drop(database);
    let setup = setup
        .with("CAUSETTE_DATA", "data")
        .with("CAUSETTE_PRIVACY", "schema");
    let app = setup.serve().await;

    for query in [
        "SELECT coalesce(statut, 0) FROM commandes",
        "SELECT sum(statut) FROM commandes",
        "SELECT [statut, n] FROM commandes",
        "SELECT absente FROM (SELECT unnest(notes) FROM avis)",
        "SELECT notes.zorglob FROM avis",
        "SELECT notes + 1, lignes + 1 FROM avis",
        "SELECT struct_extract(adresse, enum_first(statut)) FROM avis, commandes",
        "SELECT struct_extract(adresse, typeof(notes)) FROM avis",
        "SELECT unnest(notes) FROM avis",
        "SELECT adresse.vile FROM avis",
    ] {
        app.replay("Combien ?", &[query], "Voilà.").await;
    }

    assert_nothing_left(&setup, 0);
    let request = setup.model.last_request();
    assert_contains(request.system(), "adresse STRUCT(ville VARCHAR)");
    assert_contains(request.conversation(), r#"\"ville\""#);
}
