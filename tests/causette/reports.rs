//! Reports: pinning answers, and running them again for another period.

use std::fs;
use std::io::{Cursor, read_to_string};

use calamine::{Data, Reader, Xlsx};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;
use crate::uploads::{files, send, upload};

const NOVEMBER: &str = "Date >= DATE '2026-11-01' AND Date < DATE '2026-12-01'";
const MONTHS: &str = "jour,client,montant\n2026-10-01,Zorglub,10\n2026-10-31,Odile,1\n2026-11-01,Zorglub,20\n2026-11-30,Odile,2\n";
const OF_OCTOBER: &str =
    "SELECT sum(montant) AS ca FROM ventes WHERE strftime(jour, '%Y-%m') = '2026-10'";

pub struct Report<'a> {
    app: &'a App,
    pub path: String,
}

impl<'a> Report<'a> {
    pub async fn new(app: &'a App, dataset: Option<&str>) -> Self {
        let (_, report) = app
            .post("/reports", json!({"title": "Comité", "dataset": dataset}))
            .await;
        Self {
            app,
            path: format!("/reports/{}", report["id"].as_str().unwrap()),
        }
    }

    /// Returns the new block.
    pub async fn pin_turn(&self, conversation: &str, turn: &Value) -> Value {
        let body = json!({"conversation": conversation.rsplit('/').next(), "turn": turn["id"]});
        let (status, report) = self.app.post(&format!("{}/blocks", self.path), body).await;
        assert_eq!(status, 200, "{report}\n{turn}");
        report["blocks"].as_array().unwrap().last().unwrap().clone()
    }

    pub async fn pin(&self, conversation: &str, question: &str, query: &str) -> Value {
        let turn = self
            .app
            .replay_in(conversation, question, &[query], "Voilà.")
            .await;
        self.pin_turn(conversation, &turn).await
    }

    pub async fn run(&self, body: Value) -> Value {
        let (status, run) = self.app.post(&format!("{}/runs", self.path), body).await;
        assert_eq!(status, 200, "{run}");
        run
    }

    pub async fn run_alone(&self, period: &str) -> Value {
        self.run(json!({"period": period, "commentary": false}))
            .await
    }

    fn run_path(&self, run: &Value) -> String {
        format!("{}/runs/{}", self.path, run["id"].as_str().unwrap())
    }

    fn block_path(&self, block: &Value) -> String {
        format!("{}/blocks/{}", self.path, block["id"].as_str().unwrap())
    }
}

fn first_cell(run: &Value, block: usize) -> &Value {
    &run["blocks"][block]["steps"][0]["rows"][0][0]
}

fn assert_near(cell: &Value, expected: f64) {
    assert!(
        (cell.as_f64().unwrap() - expected).abs() < 0.005,
        "{cell} is not {expected}"
    );
}

fn files_in(folder: &str) -> reqwest::multipart::Form {
    let entries = fs::read_dir(fixture(folder))
        .unwrap()
        .map(|entry| entry.unwrap());
    let named: Vec<_> = entries
        .map(|entry| {
            (
                entry.file_name().into_string().unwrap(),
                fs::read(entry.path()).unwrap(),
            )
        })
        .collect();
    files(
        &named
            .iter()
            .map(|(name, bytes)| (name.as_str(), bytes))
            .collect::<Vec<_>>(),
    )
}

async fn small_shop() -> Setup {
    Setup::new()
        .await
        .with_file("ventes.csv", MONTHS)
        .with("CAUSETTE_DATA", "ventes.csv")
}

#[tokio::test]
async fn novembers_report_gives_decembers_once_its_file_is_added() {
    let app = App::start().await;
    let (id, conversation) = upload(&app, files_in("committee/exports")).await;
    let report = Report::new(&app, Some(&id)).await;
    let sales = r#"sum("Montant HT")"#;
    for (question, query) in [
        (
            "Le CA de novembre 2026 ?",
            format!("SELECT {sales} AS ca FROM Ventes WHERE {NOVEMBER}"),
        ),
        (
            "Réel contre budget par région en novembre 2026 ?",
            format!(
                r#"WITH reel AS (SELECT replace("Région", 'Ile de France', 'Île-de-France') AS region, {sales} AS ca FROM Ventes WHERE {NOVEMBER} GROUP BY 1)
                SELECT region, ca AS reel_novembre, b."nov.-26" * 1000 AS budget FROM reel JOIN Budget_CA b ON b."Région" = region ORDER BY 2 DESC"#
            ),
        ),
        (
            "Le taux de marge de novembre ?",
            format!(
                r#"SELECT 1 - sum("Coût de revient") / {sales} AS taux_marge FROM Ventes WHERE year(Date) = 2026 AND month(Date) = 11"#
            ),
        ),
        (
            "Le CA depuis le début de l'exercice ?",
            format!("SELECT {sales} FROM Ventes WHERE Date >= '2026-04-01'"),
        ),
    ] {
        report.pin(&conversation, question, &query).await;
    }
    let november = report.run(json!({"commentary": false})).await;
    assert_eq!(november["period"], "2026-11");
    assert_near(first_cell(&november, 0), 2_273_334.30);
    assert_eq!(november["blocks"][0]["cautions"], json!([]));

    send(
        &app,
        Method::POST,
        &format!("/datasets/{id}/files"),
        files_in("committee/suite"),
    )
    .await;
    let december = report.run(json!({"commentary": false})).await;

    assert_eq!(december["period"], "2026-12");
    assert_near(first_cell(&december, 0), 1_367_313.95);
    assert_near(first_cell(&december, 3), 17_226_376.51 + 1_367_313.95);
    let blocks = december["blocks"].as_array().unwrap();
    assert_eq!(blocks[0]["question"], "Le CA de décembre 2026 ?");
    assert_contains(
        blocks[1]["steps"][0]["sql"].as_str().unwrap(),
        r#"reel_decembre, b."déc.-26""#,
    );
    for block in blocks {
        assert_eq!(caution_codes(block), ["partial_period"], "{block}");
        assert_contains(
            block["cautions"][0]["message"].as_str().unwrap(),
            "18 décembre 2026",
        );
    }

    let kept = app.get(&report.run_path(&november)).await;
    assert_eq!(kept["blocks"], november["blocks"]);
    assert_eq!(kept["changed_tables"], json!(["Ventes"]));
    assert_near(
        first_cell(&report.run_alone("2026-11").await, 3),
        17_226_376.51,
    );
    let past_budget = report.run_alone("2027-04").await;
    assert_eq!(past_budget["blocks"][1]["error"]["code"], "missing_month");
    assert_eq!(
        past_budget["blocks"][0]["steps"][0]["nothing_matched"],
        true
    );
    assert_eq!(
        app.get("/conversations").await["conversations"]
            .as_array()
            .unwrap()
            .len(),
        1
    );

    let export = async |format| {
        let path = format!(
            "/api/v1{}/export?format={format}",
            report.run_path(&december)
        );
        app.request(Method::GET, &path)
            .send()
            .await
            .unwrap()
            .bytes()
            .await
            .unwrap()
    };
    let bytes = export("xlsx").await;
    let mut workbook = Xlsx::new(Cursor::new(bytes.clone())).unwrap();
    assert_eq!(workbook.sheet_names().len(), 4);
    let sheet = workbook.worksheet_range_at(0).unwrap().unwrap();
    assert!(
        sheet
            .cells()
            .any(|(_, _, cell)| *cell == Data::Float(1_367_313.95))
    );
    assert!(
        sheet
            .cells()
            .any(|(_, _, cell)| cell.to_string().contains("18 décembre"))
    );
    let mut parts = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let chart = read_to_string(parts.by_name("xl/charts/chart1.xml").unwrap()).unwrap();
    assert_eq!(chart.matches("<c:ser>").count(), 2);
    let html = String::from_utf8(export("html").await.into()).unwrap();
    assert_contains(&html, "Le CA de décembre 2026");
    ["<link", " src=\"/", " href=\"/"]
        .iter()
        .for_each(|part| assert_lacks(&html, part));
}

#[tokio::test]
async fn commentary_is_written_from_the_new_rows_and_checked() {
    let app = small_shop().await.serve().await;
    let (report, conversation) = (Report::new(&app, None).await, app.conversation().await);
    let turn = app
        .replay_in(
            &conversation,
            "Le CA d'octobre 2026 ?",
            &[OF_OCTOBER],
            "Il est de 11 €.",
        )
        .await;
    report.pin_turn(&conversation, &turn).await;
    report.pin_turn(&conversation, &turn).await;
    let november = json!({"period": "2026-11"});

    app.model.will([
        sql("SELECT 1"),
        says("Le CA est de 22 €."),
        says("Il est de 11 €."),
        says("Il est de 11 €."),
    ]);
    let run = report.run(november.clone()).await;
    assert_eq!(run["blocks"][0]["answer"], "Le CA est de 22 €.");
    assert_eq!(run["blocks"][0]["steps"].as_array().unwrap().len(), 1);
    assert_eq!(unverified(&run["blocks"][1]), ["11"]);
    assert_contains(
        app.model.last_request().conversation(),
        "Le CA de novembre 2026 ?",
    );

    let calls = app.model.calls();
    app.model.will([Reply::status(401)]);
    let run = report.run(november).await;
    assert_eq!(app.model.calls(), calls + 1);
    for block in [0, 1] {
        assert_eq!(
            (
                &run["blocks"][block]["answer"],
                &run["blocks"][block]["error"]
            ),
            (&json!(""), &Value::Null)
        );
        assert_eq!(first_cell(&run, block), 22);
    }
}

#[tokio::test]
async fn a_commentator_that_may_see_no_value_is_sent_none() {
    let app = small_shop()
        .await
        .with("CAUSETTE_PRIVACY", "schema")
        .serve()
        .await;
    let (report, conversation) = (Report::new(&app, None).await, app.conversation().await);
    let query = json!({"question": "Le gros client ?", "sql": "SELECT client, sum(montant) * 333 FROM ventes WHERE client = 'Zorglub' GROUP BY 1"});
    let (_, turn) = app.post(&format!("{conversation}/queries"), query).await;
    report.pin_turn(&conversation, &turn).await;

    app.model.will([says("{{A1}} pèse {{B1}}.")]);
    let run = report.run(json!({})).await;

    assert_contains(
        run["blocks"][0]["answer"].as_str().unwrap(),
        "Zorglub pèse 9",
    );
    ["Zorglub", "9990"]
        .iter()
        .for_each(|value| assert_lacks(app.model.last_request().body.to_string(), value));
}

#[tokio::test]
async fn blocks_are_arranged_and_held_and_one_that_fails_stops_no_other() {
    let setup = small_shop().await;
    let app = setup.serve().await;
    let (report, conversation) = (Report::new(&app, None).await, app.conversation().await);
    let by_client = report
        .pin(
            &conversation,
            "Par client ?",
            "SELECT client, sum(montant) FROM ventes GROUP BY 1",
        )
        .await;
    let held = report
        .pin(&conversation, "Le CA d'octobre 2026 ?", OF_OCTOBER)
        .await;
    assert_contains(
        held["understood"].as_str().unwrap(),
        "octobre 2026 → le mois du rapport",
    );
    app.post(
        &format!("{}/blocks", report.path),
        json!({"title": "Note", "text": "À **suivre**."}),
    )
    .await;
    app.api(
        Method::PATCH,
        &report.block_path(&held),
        json!({"fixed": true, "title": "Référence"}),
    )
    .await;
    app.api(
        Method::PATCH,
        &report.block_path(&by_client),
        json!({"position": 1}),
    )
    .await;
    app.api(Method::DELETE, &conversation, Value::Null).await;
    let path = report.path.clone();
    app.kill().await;

    let app = setup
        .clone()
        .with_file("ventes.csv", MONTHS.replace("client", "nom"))
        .serve()
        .await;
    let report = Report { app: &app, path };
    let run = report.run_alone("2026-11").await;

    let blocks = &run["blocks"];
    assert_eq!(
        (&blocks[0]["title"], first_cell(&run, 0)),
        (&json!("Référence"), &json!(11))
    );
    assert_eq!(blocks[1]["error"]["code"], "query_failed");
    assert_contains(blocks[1]["error"]["message"].as_str().unwrap(), "client");
    assert_eq!(blocks[2]["answer"], "À **suivre**.");

    assert_eq!(
        app.api(Method::DELETE, &report.path, Value::Null).await.0,
        204
    );
    assert_eq!(
        app.get(&report.run_path(&run)).await["error"]["code"],
        "no_report"
    );
    assert_eq!(
        app.get(&format!("/conversations/{}", run["id"].as_str().unwrap()))
            .await["error"]["code"],
        "not_found"
    );
}

#[tokio::test]
async fn what_a_report_cannot_take_is_refused_with_a_reason() {
    let app = App::start().await;
    let report = Report::new(&app, None).await;
    let (_, conversation) = upload(&app, files(&[("ventes.csv", MONTHS)])).await;
    let of_upload = app
        .replay_in(&conversation, "Le CA ?", &[OF_OCTOBER], "Voilà.")
        .await;
    let greeting = app
        .replay_in(&conversation, "Bonjour", &[""; 0], "Bonjour.")
        .await;
    let pin =
        |turn: &Value| json!({"conversation": conversation.rsplit('/').next(), "turn": turn["id"]});

    for (action, body, code) in [
        ("blocks", pin(&of_upload), "other_report_data"),
        ("blocks", pin(&greeting), "nothing_to_save"),
        ("blocks", json!({}), "invalid_request"),
        (
            "blocks",
            json!({"text": "é".repeat(10_001)}),
            "text_too_long",
        ),
        ("runs", json!({"period": "2026-13"}), "bad_period"),
    ] {
        let (_, refusal) = app.post(&format!("{}/{action}", report.path), body).await;
        assert_eq!(refusal["error"]["code"], code);
    }
    // A browser is not the API's caller.
    assert_eq!(
        app.request(Method::GET, &report.path)
            .send()
            .await
            .unwrap()
            .status(),
        404
    );
}

#[tokio::test]
async fn the_terminal_runs_a_report_into_a_file() {
    let setup = small_shop().await;
    let app = setup.serve().await;
    let report = Report::new(&app, None).await;
    report
        .pin(
            &app.conversation().await,
            "Le CA d'octobre 2026 ?",
            OF_OCTOBER,
        )
        .await;

    let listed = setup.run(&["report", "list"]).await.stdout;
    let id = listed.split_whitespace().next().unwrap();
    assert_contains(&listed, "Comité");
    let run = async |more: &[&str]| {
        setup
            .run(&[&["report", "run", id, "--no-commentary"], more].concat())
            .await
    };

    let printed = run(&[]).await;
    assert_contains(&printed.stdout, "Le CA de novembre 2026");
    assert_contains(&printed.stdout, "22");
    assert_eq!(
        run(&["--period", "2026-10", "--output", "comite.html"])
            .await
            .code,
        0
    );
    assert_contains(
        fs::read_to_string(setup.path("comite.html")).unwrap(),
        "octobre 2026",
    );
    assert_eq!(
        run(&["--period", "2026-Q4", "--output", "comite.xlsx"])
            .await
            .code,
        1
    );
    assert!(setup.path("comite.xlsx").exists());
    assert_eq!(run(&["--output", "comite.pdf"]).await.code, 2);
    assert_eq!(
        app.get(&format!("{}/runs", report.path)).await["runs"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}
