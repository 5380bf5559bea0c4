//! The local model on Causette's own engine, with a stand-in for that program.
//!
//! The stand-in only relays its input and output to a socket of the test, which plays the engine's part.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::local_model::{has_ended, page_shows, write_program};
use crate::support::*;
use crate::uploads::{files, upload};

const TOULOUSE: &str = "Quel maximum à Toulouse en 2023 ?";

struct StandIn {
    listener: TcpListener,
}

/// One run of the program.
struct Engine {
    socket: BufReader<TcpStream>,
    process_id: String,
}

async fn with_stand_in(setup: Setup) -> (Setup, StandIn) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let script = format!(
        "#!/bin/bash\nenv > \"$HOME/engine.env\"\nexec 3<>/dev/tcp/127.0.0.1/{port}\necho $$ >&3\n/bin/cat <&3 &\nexec /bin/cat >&3\n"
    );
    write_program(&setup, "engine", &script);
    let setup = setup
        .without("CAUSETTE_BASE_URL")
        .with("CAUSETTE_ENGINE", "./engine");
    (setup, StandIn { listener })
}

/// A server whose model is loaded and has read its prompt.
async fn ready(setup: Setup) -> (App, StandIn, Engine) {
    let setup = setup
        .with_file("m.gguf", "")
        .with("CAUSETTE_MODEL", "m.gguf");
    let (setup, stand_in) = with_stand_in(setup).await;
    let app = setup.serve().await;
    let mut engine = stand_in.loaded().await;
    engine.reply("").await;
    (app, stand_in, engine)
}

impl StandIn {
    async fn started(&self) -> Engine {
        let mut engine = Engine {
            socket: BufReader::new(self.listener.accept().await.unwrap().0),
            process_id: String::new(),
        };
        engine.process_id = engine.command().await.to_string();
        engine
    }

    async fn loaded(&self) -> Engine {
        let mut engine = self.started().await;
        assert!(engine.command().await["load"].is_object());
        engine
            .send(json!({"loaded": {"context_tokens": 8192}}))
            .await;
        engine
    }
}

impl Engine {
    async fn command(&mut self) -> Value {
        let mut line = String::new();
        let read = tokio::time::timeout(Duration::from_mins(1), self.socket.read_line(&mut line));
        read.await.expect("no command came").unwrap();
        serde_json::from_str(&line).unwrap()
    }

    async fn send(&mut self, event: Value) {
        self.socket
            .write_all(format!("{event}\n").as_bytes())
            .await
            .unwrap();
    }

    async fn finish(&mut self, text: &str, forks: Value) {
        self.send(json!({"text": text})).await;
        let counts = json!({
            "reached_limit": false, "prompt_tokens": 100, "cached_tokens": 90, "written_tokens": 5,
            "reading_ms": 1, "writing_ms": 1, "forks": forks,
        });
        self.send(json!({"generated": counts})).await;
    }

    /// Answers the next request, and returns it.
    async fn reply(&mut self, text: &str) -> Value {
        let request = self.command().await["generate"].take();
        self.finish(text, json!([])).await;
        request
    }

    /// Plays one turn, and returns it with the request for its query.
    async fn turn(
        &mut self,
        app: &App,
        conversation: &str,
        question: &str,
        replies: [&str; 2],
    ) -> (Value, Value) {
        let play = async {
            let request = self.reply(replies[0]).await;
            self.reply(replies[1]).await;
            request
        };
        tokio::join!(app.ask(conversation, question), play)
    }
}

fn hottest_on_view(city: &str) -> String {
    format!("SELECT max(temperature_max) FROM data WHERE ville = '{city}' AND year(date) = 2023")
}

#[tokio::test]
async fn the_engine_is_built_and_the_default_model_fetched_while_the_page_is_up() {
    let (setup, stand_in) = with_stand_in(Setup::new().await).await;
    write_program(
        &setup,
        "build",
        "#!/bin/sh\nwhile [ ! -e built ]; do /bin/sleep 0.05; done\n",
    );
    let setup = setup
        .with("CAUSETTE_ENGINE_BUILDER", "./build")
        .with("CAUSETTE_STORE_PASSWORD", "secret");
    let app = setup.serve().await;
    page_shows(&app, "Compilation du moteur").await;
    std::fs::write(setup.path("built"), "").unwrap();

    let mut fetcher = stand_in.started().await;
    let fetch = fetcher.command().await["fetch"].take();
    assert!(
        fetch["sources"][0]["name"]
            .as_str()
            .unwrap()
            .ends_with("-GGUF")
    );
    assert_eq!(fetch["sources"][1]["revision"].as_str().unwrap().len(), 40);
    fetcher
        .send(json!({"downloading": {"done_bytes": 500_000_000, "total_bytes": 1_500_000_000}}))
        .await;
    page_shows(&app, "0,5 Go sur 1,5").await;
    fetcher.send(json!("fetched")).await;

    let mut engine = stand_in.loaded().await;
    let warm_up = engine.reply("").await;
    let (turn, request) = engine
        .turn(
            &app,
            &app.conversation().await,
            TOULOUSE,
            [&hottest_on_view("Toulouse"), "Il a fait 42,4 °C."],
        )
        .await;

    assert_eq!(turn["answer"], "Il a fait 42,4 °C.");
    assert_contains(turn["steps"][0]["sql"].as_str().unwrap(), "FROM meteo");
    let stable = request["stable_start"]["messages"].as_u64().unwrap() as usize;
    assert_eq!(
        request["messages"].as_array().unwrap()[..stable],
        warm_up["messages"].as_array().unwrap()[..stable]
    );
    let grammar = request["grammar"].as_str().unwrap();
    assert_contains(grammar, r#"condition0 ::= ("ville = 'Toulouse'")"#);
    assert_lacks(grammar, "Lyon");
    assert_lacks(
        std::fs::read_to_string(setup.path("engine.env")).unwrap(),
        "secret",
    );
    app.kill().await;
    has_ended(&engine.process_id).await;
}

#[tokio::test]
async fn a_question_waits_its_turn_and_stop_cancels_the_one_before_it() {
    let (app, _stand_in, mut engine) = ready(Setup::new().await).await;
    let first = app.conversation().await;
    let mut first_events = app.ask_streaming(&first, "Bonjour").await;
    engine.command().await;
    let mut events = app.ask_streaming(&app.conversation().await, "Salut").await;
    while events.until("activity").await["activity"] != "queued" {}

    let id = first_events.until("turn").await["id"].take();
    let stop = format!("{first}/turns/{}/stop", id.as_str().unwrap());
    assert_eq!(app.post(&stop, json!({})).await.0, 200);

    assert_eq!(engine.command().await, "cancel");
    engine.send(json!({"text": "Trop tard."})).await;
    engine
        .send(json!({"failed": {"kind": "cancelled", "message": ""}}))
        .await;
    engine.reply("Salut !").await;
    assert_eq!(events.until("done").await["answer"], "Salut !");
}

#[tokio::test]
async fn an_engine_that_dies_fails_one_turn_and_is_started_again() {
    let (app, stand_in, mut engine) = ready(Setup::new().await).await;
    let conversation = app.conversation().await;
    let crash = async move {
        engine.command().await;
        signal(&engine.process_id, "KILL");
    };
    let (turn, ()) = tokio::join!(app.ask(&conversation, "Bonjour"), crash);
    assert_contains(turn["error"]["message"].as_str().unwrap(), "engine.log");

    let recover = async {
        let mut engine = stand_in.loaded().await;
        engine.reply("Bonjour !").await;
        engine
    };
    let (turn, _engine) = tokio::join!(app.ask(&conversation, "Bonjour"), recover);
    assert_eq!(turn["answer"], "Bonjour !");
}

#[tokio::test]
async fn under_schema_privacy_no_stored_value_is_in_the_prompt_or_the_grammar() {
    let (app, _stand_in, mut engine) = ready(
        crate::flat_view::shop()
            .await
            .with("CAUSETTE_PRIVACY", "schema"),
    )
    .await;
    let conversation = app.conversation().await;
    let query = "SELECT sum(lignes.montant) FROM data WHERE clients.ville = 'metz'";
    let (turn, first) = engine
        .turn(
            &app,
            &conversation,
            "Quel montant à metz ?",
            [query, "{{A1}}."],
        )
        .await;
    assert_eq!(turn["answer"], "30.");
    let (_, second) = engine
        .turn(&app, &conversation, "Et en 2025 ?", [query, "{{A1}}."])
        .await;

    assert_contains(second["grammar"].as_str().unwrap(), "ville = 'metz'");
    for value in ["Metz", "Durand", "Outils", "Scie", "2024-01"] {
        assert_lacks(format!("{first}{second}"), value);
    }
}

#[tokio::test]
async fn a_missing_file_is_named() {
    let (setup, _stand_in) = with_stand_in(Setup::new().await).await;
    let output = setup
        .run(&["ask", "Bonjour", "--model", "absent.gguf"])
        .await;
    assert_contains(
        output.stderr,
        "There is no file absent.gguf. Check --model.",
    );
}

#[tokio::test]
async fn a_query_that_the_model_nearly_did_not_write_gets_a_caution() {
    let (app, _stand_in, mut engine) = ready(Setup::new().await).await;
    let query = hottest_on_view("Toulouse");
    let function = query.find("max(").unwrap();
    for (offset, alternative, share, cautions) in [
        (function, "avg", 0.03, json!([])),
        (function, "avg", 0.45, json!(["uncertain_query"])),
        // The grammar holds the model to the question's year, and to one query.
        (query.find("2023").unwrap() + 3, "2", 0.9, json!([])),
        (query.len() + 1, "UNION", 0.9, json!([])),
    ] {
        let play = async {
            engine.command().await;
            let fork = json!({"offset": offset, "alternative": alternative, "share": share});
            engine.finish(&query, json!([fork])).await;
            engine.reply("Il a fait 42,4 °C.").await;
        };
        let conversation = app.conversation().await;
        let (turn, ()) = tokio::join!(app.ask(&conversation, TOULOUSE), play);

        let checks = turn["cautions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|caution| &caution["code"]);
        assert_eq!(json!(checks.collect::<Vec<_>>()), cautions);
    }
}

#[tokio::test]
async fn a_made_up_formula_gets_a_caution_and_so_does_the_follow_up_that_repeats_it() {
    let sales = "ville,quantite,prix,remise\nPau,2,10,5\nMetz,3,20,10\n";
    let setup = Setup::new()
        .await
        .with_file("ventes.csv", sales)
        .with("CAUSETTE_DATA", "ventes.csv");
    let (app, _stand_in, mut engine) = ready(setup).await;
    let sure = app.conversation().await;
    let unsure = app.conversation().await;
    for (conversation, question, value, city, cautions) in [
        (&sure, "La recette à Pau ?", "prix * quantite", "Pau", 0),
        (&sure, "Et à Metz ?", "prix", "Metz", 0),
        (
            &unsure,
            "Le coût de la remise à Pau ?",
            "prix * remise",
            "Pau",
            1,
        ),
        (&unsure, "Et à Metz ?", "prix", "Metz", 1),
    ] {
        let play = async {
            let query = format!("SELECT sum({value}) FROM data WHERE ville = '{city}'");
            engine.reply(&query).await;
            engine.reply("Voilà.").await;
        };
        let (turn, ()) = tokio::join!(app.ask(conversation, question), play);
        let found = turn["cautions"].as_array().unwrap();
        assert_eq!(found.len(), cautions, "{question}: {turn}");
    }
}

#[tokio::test]
async fn what_the_engine_kept_of_an_upload_is_deleted_with_it() {
    let setup = Setup::new().await;
    let prompts = setup.path(".cache/causette/prompts");
    let (app, _stand_in, mut engine) = ready(setup).await;
    let (id, conversation) = upload(&app, files(&[("prix.csv", "article,prix\nscie,12\n")])).await;
    let replies = ["SELECT max(prix) FROM data", "12."];
    let (_, request) = engine
        .turn(&app, &conversation, "Quel est le prix maximal ?", replies)
        .await;
    let state = prompts.join(request["stable_start"]["folder"].as_str().unwrap());
    let other_state = prompts.join("other");
    for folder in [&state, &other_state] {
        std::fs::create_dir_all(folder).unwrap();
    }

    app.api(Method::DELETE, &format!("/datasets/{id}"), Value::Null)
        .await;

    assert_eq!((state.exists(), other_state.exists()), (false, true));
}

#[tokio::test]
async fn each_set_of_row_rules_has_its_own_prompt_and_its_own_saved_state() {
    let (mut app, _stand_in, mut engine) = ready(crate::team::with_access_file().await).await;
    let mut requests = Vec::new();
    for group in ["finance", "nord"] {
        app.act_as_member_of(group);
        let replies = ["SELECT max(montant) FROM data", "Voilà."];
        let conversation = app.conversation().await;
        requests.push(
            engine
                .turn(
                    &app,
                    &conversation,
                    "Quel est le montant maximal ?",
                    replies,
                )
                .await
                .1,
        );
    }

    assert_contains(requests[0].to_string(), "Xanthippe");
    crate::team::assert_no_canary(&requests[1]);
    assert_ne!(
        requests[0]["stable_start"]["folder"],
        requests[1]["stable_start"]["folder"]
    );
}
