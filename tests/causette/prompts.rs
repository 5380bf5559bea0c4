//! Snapshots of whole requests to the model, in both tool modes and both privacy modes.
//!
//! A small model's score depends on every word of its prompt, so no word may change by accident. After a change that
//! is meant, run these tests with `INSTA_UPDATE=always` and read the diff.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::*;

#[derive(Clone, Copy)]
struct Mode {
    tool_calls: &'static str,
    privacy: &'static str,
}

const MODES: [Mode; 4] = [
    Mode {
        tool_calls: "native",
        privacy: "results",
    },
    Mode {
        tool_calls: "native",
        privacy: "schema",
    },
    Mode {
        tool_calls: "text",
        privacy: "results",
    },
    Mode {
        tool_calls: "text",
        privacy: "schema",
    },
];

impl Mode {
    async fn setup(self) -> Setup {
        Setup::new()
            .await
            .with("CAUSETTE_TOOL_CALLS", self.tool_calls)
            .with("CAUSETTE_PRIVACY", self.privacy)
            .with("TZ", "UTC")
    }

    fn is_text(self) -> bool {
        self.tool_calls == "text"
    }

    fn query(self, query: &str) -> Reply {
        if self.is_text() {
            says(&format!("```sql\n{query}\n```"))
        } else {
            sql(query)
        }
    }

    /// An answer that cites the first cell of the result, whose value is `value`.
    fn cites(self, value: &str) -> Reply {
        let cell = if self.privacy == "schema" {
            "{{A1}}"
        } else {
            value
        };
        says(&format!("C'est {cell}."))
    }

    fn assert_snapshot(self, scenario: &str, model: &ScriptedModel) {
        let name = format!("{scenario}-{}-{}", self.tool_calls, self.privacy);
        let mut settings = insta::Settings::clone_current();
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, transcript(model)));
    }
}

/// Every request in full, except for the parts that repeat the request before it.
fn transcript(model: &ScriptedModel) -> String {
    let mut text = String::new();
    let mut previous_settings = Value::Null;
    let mut previous_messages = Vec::new();
    for (index, request) in model.requests().iter().enumerate() {
        writeln!(text, "======== request {}: {}", index + 1, request.uri).unwrap();
        let mut settings = request.body.clone();
        settings.as_object_mut().unwrap().shift_remove("messages");
        if settings != previous_settings {
            writeln!(text, "{settings:#}").unwrap();
        }
        let messages = request.messages();
        let repeated = messages
            .iter()
            .zip(&previous_messages)
            .take_while(|(new, old)| new == old)
            .count();
        if repeated > 0 {
            writeln!(text, "(the first {repeated} messages of the request above)").unwrap();
        }
        for message in &messages[repeated..] {
            let mut fields = message.as_object().unwrap().clone();
            let content = fields.shift_remove("content").unwrap_or_default();
            writeln!(text, "---- {}", Value::Object(fields)).unwrap();
            writeln!(
                text,
                "{}",
                content
                    .as_str()
                    .map_or_else(|| content.to_string(), String::from)
            )
            .unwrap();
        }
        previous_settings = settings;
        previous_messages = messages.to_vec();
    }
    hide_today(&text)
}

/// Takes out what changes with the day on which the tests run.
fn hide_today(text: &str) -> String {
    let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now());
    let this_month = format!(
        "year(date) = {} AND month(date) = {}",
        today.year(),
        today.month()
    );
    regex::Regex::new(r"Today is \d{4}-\d\d-\d\d")
        .unwrap()
        .replace_all(text, "Today is [date]")
        .replace(&this_month, "[this month]")
}

/// Asks one question, and checks that the turn used exactly the replies that were scripted for it.
async fn ask(app: &App, conversation: &str, question: &str, replies: Vec<Reply>) -> Value {
    let expected_requests = app.model.requests().len() + replies.len();
    app.model.will(replies);
    let turn = app.ask(conversation, question).await;
    assert_eq!(
        app.model.requests().len(),
        expected_requests,
        "{question}: {turn}"
    );
    turn
}

#[tokio::test]
async fn a_conversation_about_the_weather() {
    for mode in MODES {
        let app = mode.setup().await.serve().await;
        let conversation = app.conversation().await;
        let ask = async |question, replies| ask(&app, &conversation, question, replies).await;

        ask("Bonjour, je m'appelle Inès.", vec![says("Bonjour Inès.")]).await;
        let replies = vec![
            mode.query("SELECT absente FROM meteo"),
            mode.query(&hottest("Toulouse")),
            mode.cites("42,4"),
        ];
        ask(
            "Quelle a été la température maximale à Toulouse en 2023 ?",
            replies,
        )
        .await;

        let mut replies = vec![
            says("Il a fait chaud."),
            mode.query(&hottest("Lyon")),
            says("57,3 °C."),
        ];
        // A small model gets no second chance at its sentence.
        if !mode.is_text() {
            replies.push(mode.cites("39,9"));
        }
        ask("Et pour Lyon ?", replies).await;

        let mut replies = vec![says(""), mode.query(&hottest("montelimar")), says("Voilà.")];
        if mode.is_text() {
            replies.insert(
                0,
                says("Quelle a été la température minimale à Lyon en 2023 ?"),
            );
        }
        ask("Et la minimale ?", replies).await;

        let ranking = "WITH villes AS (SELECT ville, max(temperature_max) AS record FROM meteo GROUP BY 1) \
            SELECT ville, record, rank() OVER (ORDER BY record DESC) AS rang FROM villes ORDER BY rang, ville LIMIT 3";
        ask(
            "Which cities have had the highest temperature since 2010?",
            vec![mode.query(ranking), says("Here.")],
        )
        .await;

        let no_rows = "SELECT count(*) FROM meteo WHERE year(date) = 1950";
        let question = "Combien de jours avec plus de 20 mm de pluie à Pont Aven ce mois-ci ?";
        ask(question, vec![mode.query(no_rows), says("Aucune donnée.")]).await;
        ask("Comment je m'appelle ?", vec![says("Inès."), says("Inès.")]).await;

        mode.assert_snapshot("weather", &app.model);
    }
}

const SALES: &str = "jour;client;produit;quantite;montant\n\
    13/01/2024;Zorglub;Thé vert;3;37,50\n\
    14/02/2024;Xylophène;Café;12;240,00\n\
    15/03/2024;Xylophène;Thé vert;1;12,50\n";
const CUSTOMERS: &str = "nom;region\nZorglub;Nord\nXylophène;Sud\n";

async fn with_files(mode: Mode) -> Setup {
    let setup = mode.setup().await.with("CAUSETTE_DATA", "data");
    setup
        .with_file("data/ventes.csv", SALES)
        .with_file("data/clients.csv", CUSTOMERS)
}

#[tokio::test]
async fn files_with_no_notes_and_a_saved_question() {
    for mode in MODES {
        let app = with_files(mode).await.serve().await;
        let first = app.conversation().await;
        let total = "SELECT sum(montant) AS total FROM ventes WHERE client = 'Xylophène'";
        let replies = vec![mode.query(total), mode.cites("252,5")];
        let turn = ask(
            &app,
            &first,
            "Quel est le montant total pour xylophene ?",
            replies,
        )
        .await;
        app.post(
            &format!("{first}/turns/{}/save", turn["id"].as_str().unwrap()),
            json!({}),
        )
        .await;

        let by_region = "SELECT c.region, sum(v.montant) AS total FROM ventes v JOIN clients c ON c.nom = v.client \
            GROUP BY 1 ORDER BY 1";
        let replies = vec![
            mode.query("SELECT client::INT FROM ventes"),
            mode.query("DELETE FROM ventes"),
            mode.query("DELETE FROM ventes"),
            mode.query(by_region),
            says("Voilà."),
        ];
        ask(
            &app,
            &app.conversation().await,
            "Quel est le montant total par région en mars 2024 ?",
            replies,
        )
        .await;

        mode.assert_snapshot("files", &app.model);
    }
}

#[tokio::test]
async fn a_schema_that_is_looked_up() {
    for mode in MODES {
        let mut setup = with_files(mode).await.with("CAUSETTE_SCHEMA_TOKENS", "800");
        // Up to 50 tables, text mode searches for keys within a time limit, so its prompt would depend on the machine.
        let end = if mode.is_text() { 50 } else { 40 };
        for number in 1..end {
            let content = format!(
                "reference_de_la_piece_{number},libelle_{number},stock_{number}\nA{number},vis,{number}\n"
            );
            setup = setup.with_file(&format!("data/inventaire_{number}.csv"), content);
        }
        let app = setup.serve().await;
        let mut replies = if mode.is_text() {
            vec![
                says("list_tables: montant"),
                says("describe_tables: vente"),
                says("describe_tables: ventes, clients"),
            ]
        } else {
            vec![
                call("list_tables", r#"{"search": "stock", "offset": 35}"#),
                call("describe_tables", r#"{"tables": ["vente"]}"#),
                call("describe_tables", r#"{"table_names": "ventes, clients"}"#),
                call("run_query", "{}"),
                call("run_sql", "SELECT 1"),
            ]
        };
        replies.extend([
            mode.query("SELECT sum(montant) FROM ventes"),
            mode.cites("290"),
        ]);
        ask(
            &app,
            &app.conversation().await,
            "Quel est le montant des ventes par client ?",
            replies,
        )
        .await;

        mode.assert_snapshot("lookup", &app.model);
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn python() {
    for mode in MODES {
        let app = crate::python::enable_python(with_files(mode).await)
            .serve()
            .await;
        let query = "SELECT quantite, montant FROM ventes";
        let run = |code: &str| {
            if mode.is_text() {
                says(&format!("```sql\n{query}\n```\n```python\n{code}\n```"))
            } else {
                call(
                    "run_python",
                    &json!({"sql": query, "code": code}).to_string(),
                )
            }
        };
        let replies = vec![
            run("result = 1 / 0"),
            run("print('fini')\nresult = df.montant.median()"),
            mode.cites("37,5"),
        ];
        ask(
            &app,
            &app.conversation().await,
            "Quel est le montant médian ?",
            replies,
        )
        .await;

        mode.assert_snapshot("python", &app.model);
    }
}
