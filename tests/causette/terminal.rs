//! The commands, and the settings that they share.

use serde_json::json;

use crate::support::*;

const SALES: &str = "client,Durée (h),売上,\"a\"\"b\"\nDupont,1.5,10,x\nMartin,2,-20,=1+1\n";

#[tokio::test]
async fn ask_prints_the_answer_alone_on_standard_output() {
    let setup = Setup::new().await;
    setup.model.will([
        sql(&hottest("Toulouse")),
        says("42,4 °C\u{1b}]titre\u{7}\u{9b}"),
    ]);

    let output = setup.run(&["ask", "Quel maximum ?"]).await;

    assert_eq!(
        (output.code, output.stdout.as_str()),
        (0, "42,4 °C\u{fffd}]titre\u{fffd}\u{fffd}\n")
    );
    assert_contains(output.stderr, &hottest("Toulouse"));
}

#[tokio::test]
async fn the_terminal_and_the_api_share_their_conversations() {
    let setup = Setup::new().await;
    setup.model.will([says("Enchantée."), says("Inès.")]);
    setup.ask("Mon prénom est Inès.").await;
    setup.ask("Quel est mon prénom ?").await;

    assert_contains(
        setup.model.last_request().conversation(),
        "Mon prénom est Inès.",
    );
    assert_eq!(
        setup.serve().await.get("/conversations/essai").await["turns"][1]["answer"],
        "Inès."
    );
}

#[tokio::test]
async fn ask_fails_plainly_when_the_provider_is_down() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let output = Setup::new()
        .await
        .run(&[
            "ask",
            "Is it raining?",
            "--base-url",
            &format!("http://{closed}/v1"),
        ])
        .await;

    assert_eq!((output.code, output.stdout.as_str()), (1, ""));
    assert_contains(&output.stderr, "you can try again");
    assert_contains(&output.stderr, &format!("{closed} cannot be reached"));
}

#[tokio::test]
async fn chat_answers_until_it_is_told_to_leave() {
    for farewell in ["exit", "QUIT", "q"] {
        let setup = Setup::new().await;
        setup
            .model
            .will([sql(&hottest("Lyon")), says("39,9 °C."), says("De rien.")]);

        let output = setup
            .run_typing(
                &["chat"],
                &format!("Quel maximum ?\n\nMerci\n{farewell}\nEncore\n"),
            )
            .await;

        assert_eq!((output.code, setup.model.requests().len()), (0, 3));
        assert_contains(output.stdout, "39,9 °C.\nDe rien.\n");
        assert_contains(output.stderr, &hottest("Lyon"));
    }
}

#[tokio::test]
async fn sql_prints_each_format_and_needs_no_model() {
    let setup = Setup::new()
        .await
        .with_file("Ventes [2024].csv", SALES)
        .with("CAUSETTE_PROVIDER", "xai");
    let run = async |format| {
        setup
            .run(&[
                "sql",
                "-- tout\nFROM ventes_2024",
                "--data",
                "Ventes [2024].csv",
                "--format",
                format,
            ])
            .await
    };

    assert_eq!(
        run("json").await.json()["rows"],
        json!([["Dupont", 1.5, 10, "x"], ["Martin", 2.0, -20, "=1+1"]])
    );
    assert_eq!(
        run("csv").await.stdout,
        "client,Durée (h),売上,\"a\"\"b\"\nDupont,1.5,10,x\nMartin,2.0,-20,'=1+1\n"
    );
    assert_contains(run("table").await.stdout, "Durée (h)");
    assert!(!setup.path("state").exists());
}

#[tokio::test]
async fn sql_says_what_it_refused_or_cut() {
    let setup = Setup::new().await;
    let refused = setup.run(&["sql", "DROP TABLE meteo"]).await;
    let cut = setup
        .run(&["--max-rows", "3", "sql", "FROM meteo", "--format", "csv"])
        .await;

    assert_eq!((refused.code, refused.stdout.as_str()), (1, ""));
    assert_contains(refused.stderr, "DROP is not allowed");
    assert_eq!((cut.code, cut.stdout.lines().count()), (0, 4));
    assert_contains(cut.stderr, "--max-rows");
}

#[tokio::test]
async fn schema_lists_the_weather_and_its_notes_are_sound() {
    let setup = Setup::new().await;
    let schema = setup.run(&["schema", "--json"]).await.json();

    assert_eq!(
        (&schema["tables"][0]["name"], &schema["tables"][0]["rows"]),
        (&json!("meteo"), &json!(345_170))
    );
    assert_eq!(
        schema["tables"][0]["columns"][1],
        json!({"name": "date", "type": "DATE"})
    );
    assert_eq!(schema["warnings"], json!([]));
    assert_contains(setup.run(&["schema"]).await.stdout, "Météo-France");
}

#[tokio::test]
async fn files_take_the_place_of_the_weather_and_bring_their_own_notes() {
    let notes = "title = 'Nos ventes'\n[tables.ventes.columns]\n'売上' = { unit = 'k¥' }\nremise = { unit = '%' }\n\
                 [[examples]]\nquestion = 'Total ?'\nsql = 'SELECT sum(absente) FROM ventes'\n";
    let setup = Setup::new()
        .await
        .with_file("ventes.csv", SALES)
        .with_file("notes.toml", notes);
    let setup = setup.with_file(
        "autre/ventes.dat",
        include_bytes!("../../data/meteo.parquet"),
    );

    let schema = setup
        .run(&[
            "schema",
            "--json",
            "--data",
            "ventes.csv",
            "--data",
            "autre/ventes.dat",
            "--notes",
            "notes.toml",
        ])
        .await
        .json();
    assert_eq!(
        (&schema["tables"][1]["name"], &schema["tables"][1]["rows"]),
        (&json!("ventes_2"), &json!(345_170))
    );
    ["was taken", "ventes.remise", "Total ?"]
        .iter()
        .for_each(|part| assert_contains(schema["warnings"].to_string(), part));

    setup.model.will([says("Bonjour.")]);
    setup
        .run(&[
            "ask",
            "Bonjour",
            "--data",
            "ventes.csv",
            "--notes",
            "notes.toml",
        ])
        .await;
    let request = setup.model.last_request();
    ["\"Durée (h)\" DOUBLE", "\"a\"\"b\"", "k¥", "Nos ventes"]
        .iter()
        .for_each(|part| assert_contains(request.system(), part));
    ["meteo", "météo", "weather", "temperature_"]
        .iter()
        .for_each(|part| assert_lacks(request.conversation() + request.system(), part));
}

#[tokio::test]
async fn a_csv_file_that_is_not_clean_gets_a_warning() {
    for (content, warning) in [
        ("jour,n\n01/02/24,1\n03/04/24,2\n", "read day first"),
        (
            "nom;prix\nA;1,5\nB;2\nC;à voir\n",
            "prix holds mostly numbers",
        ),
        (
            "Ventes de mars\nnom,n\nA,1\nB,2\n",
            "One title row was left out",
        ),
        ("A,12\nB,13\n", "header"),
    ] {
        let schema = Setup::new()
            .await
            .with_file("t.csv", content)
            .run(&["schema", "--json", "--data", "t.csv"])
            .await
            .json();
        assert_contains(schema["warnings"].to_string(), warning);
    }
    let clean = Setup::new()
        .await
        .with_file("t.csv", "jour,code,prix\n2024-02-01,01400,1.5\n");
    assert_eq!(
        clean
            .run(&["schema", "--json", "--data", "t.csv"])
            .await
            .json()["warnings"],
        json!([])
    );
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_named_with_a_remedy() {
    let setup = Setup::new()
        .await
        .with_file("vide.csv", "")
        .with_file("a.xlsx", b"PK\x03\x04\0\0")
        .with_file("coupé.parquet", "PAR1 oups");
    for (file, remedy) in [
        ("vide.csv", "empty"),
        ("a.xlsx", "Export it again"),
        ("coupé.parquet", "Export it again"),
    ] {
        let output = setup.run(&["schema", "--data", file]).await;
        assert_eq!(output.code, 1, "{}", output.stderr);
        [file, remedy]
            .iter()
            .for_each(|part| assert_contains(&output.stderr, part));
    }
}

#[tokio::test]
async fn wrong_settings_are_named_and_exit_with_2() {
    let setup = Setup::new()
        .await
        .with_file("faute.toml", "starter = []")
        .with_file("futur.toml", "version = 3\nneuf = 1");
    for (arguments, named) in [
        (&["--max-steps", "0"][..], "--max-steps"),
        (&["--query-timeout", "NaN"], "--query-timeout"),
        (&["--listen", "3000"], "--listen"),
        (&["--provider", "acme"], "xai"),
        (&["--provider", "xai"], "XAI_API_KEY"),
        (&["--provider", "local"], "--provider ollama"),
        (&["--base-url", "localhost:8080"], "http://"),
        (&["--data", "absent.csv"], "absent.csv"),
        (&["--notes", "faute.toml"], "starters"),
        (&["--notes", "futur.toml"], "upgrade"),
        (&["--prices", "faute.toml"], "--prices"),
    ] {
        let output = setup.run(&[&["ask", "Bonjour"], arguments].concat()).await;
        assert_eq!(output.code, 2, "{arguments:?}: {}", output.stderr);
        assert_contains(output.stderr, named);
    }
}

#[tokio::test]
async fn a_dotenv_file_is_read_and_never_quoted() {
    let setup = Setup::new().await.with_file(
        ".env",
        "\u{feff}CAUSETTE_MAX_ROWS=1\r\nCAUSETTE_MODEL=\r\nCAUSETTE_MAX_STEPS=\r\n",
    );
    let rows = async |extra: &[&str]| {
        setup
            .run(&[&["sql", "FROM range(5)", "--format", "json"], extra].concat())
            .await
            .json()["rows"]
            .take()
    };
    assert_eq!(rows(&[]).await, json!([[0]]));
    assert_eq!(rows(&["--max-rows", "2"]).await, json!([[0], [1]]));

    let output = setup
        .clone()
        .with_file(".env", "A=1\nXAI_API_KEY=xai-secret oups\n")
        .run(&["schema"])
        .await;
    assert_eq!(output.code, 2);
    assert_contains(&output.stderr, "line 2");
    assert_lacks(&output.stderr, "xai-secret");
}

#[tokio::test]
async fn a_port_in_use_is_explained() {
    let setup = Setup::new().await;
    let output = setup
        .run(&[
            "serve",
            "--listen",
            setup.model.url.trim_start_matches("http://"),
        ])
        .await;
    assert_eq!(output.code, 1);
    assert_contains(output.stderr, "--listen");
}
