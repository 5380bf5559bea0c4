//! Results as files and charts.

use std::io::{Cursor, read_to_string};

use calamine::{Data, Reader, Xlsx};
use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::support::*;

const AWKWARD: &str = r#"SELECT '=1+1' AS "@nom", -2.5::DOUBLE AS "Durée (h)", 1118748237849833472 AS id, 12.30::DECIMAL(4,2) AS prix,
    DATE '2023-08-23' AS jour, TIMESTAMP '2023-08-23 14:05:00' AS heure, NULL AS rien, 'a;"b"' AS texte, '007' AS code, true AS oui"#;

/// Runs the query as a turn, and returns its step's path under the API.
async fn step(app: &App, sql: &str) -> String {
    let conversation = app.conversation().await;
    let (_, turn) = app
        .post(
            &format!("{conversation}/queries"),
            json!({"sql": sql, "question": "Où ça ?\r\n\"x\""}),
        )
        .await;
    format!(
        "{conversation}/turns/{}/steps/0",
        turn["id"].as_str().unwrap()
    )
}

async fn export(app: &App, step: &str, format: &str, language: &str) -> Response {
    let request = app.request(
        Method::GET,
        &format!("/api/v1{step}/export?format={format}"),
    );
    request
        .header("accept-language", language)
        .send()
        .await
        .unwrap()
        .error_for_status()
        .unwrap()
}

async fn text(response: Response) -> String {
    String::from_utf8(response.bytes().await.unwrap().into()).unwrap()
}

#[tokio::test]
async fn csv_follows_the_locale_and_keeps_text_inert() {
    let app = App::start().await;
    let step = step(&app, AWKWARD).await;
    let french = export(&app, &step, "csv", "fr").await;

    assert_eq!(
        french.headers()["content-disposition"],
        "attachment; filename=\"ou-ca-x.csv\""
    );
    assert_eq!(
        text(french).await,
        "\u{feff}'@nom;Durée (h);id;prix;jour;heure;rien;texte;code;oui\r\n\
         '=1+1;-2,5;1118748237849833472;12,30;2023-08-23;2023-08-23 14:05:00;;\"a;\"\"b\"\"\";007;true\r\n"
    );
    assert_contains(
        text(export(&app, &step, "csv", "en-US").await).await,
        "\r\n'=1+1,-2.5,1118748237849833472,12.30,",
    );
}

#[tokio::test]
async fn xlsx_is_typed_and_keeps_every_digit() {
    let app = App::start().await;
    let bytes = export(&app, &step(&app, AWKWARD).await, "xlsx", "fr")
        .await
        .bytes()
        .await
        .unwrap();

    let mut workbook = Xlsx::new(Cursor::new(bytes)).unwrap();
    let sheet = workbook.worksheet_range_at(0).unwrap().unwrap();
    let row = sheet.rows().nth(1).unwrap();
    let text = |text: &str| Data::String(text.into());
    assert_eq!(
        row[..4],
        [
            text("=1+1"),
            Data::Float(-2.5),
            text("1118748237849833472"),
            Data::Float(12.3)
        ]
    );
    assert!(
        matches!(row[4], Data::DateTime(day) if day.as_f64() == 45_161.0)
            && matches!(row[5], Data::DateTime(_))
    );
    assert_eq!(
        row[6..],
        [Data::Empty, text("a;\"b\""), text("007"), Data::Bool(true)]
    );
    assert!(workbook.worksheet_formula("Sheet1").unwrap().is_empty());
}

#[tokio::test]
async fn an_export_has_the_labels_of_the_page_when_it_is_asked_to() {
    let app = App::start().await;
    let query = "SELECT month(date) AS mois, 0.1::DOUBLE + 0.2::DOUBLE AS x, true AS actif, 35600000000048 AS siret \
        FROM meteo WHERE month(date) = 10 GROUP BY ALL";
    let step = step(&app, query).await;

    assert_eq!(
        text(export(&app, &step, "csv", "fr").await).await,
        "\u{feff}mois;x;actif;siret\r\n10;0,3;true;35600000000048\r\n"
    );
    assert_eq!(
        text(export(&app, &step, "csv&labels=true", "fr").await).await,
        "\u{feff}Mois;X;Actif;Siret\r\noctobre;0,3;oui;35600000000048\r\n"
    );
    // In Excel's general format, the code would read 3.56E+13.
    for format in ["xlsx", "xlsx&labels=true"] {
        let bytes = export(&app, &step, format, "fr").await.bytes().await;
        let mut workbook = zip::ZipArchive::new(Cursor::new(bytes.unwrap())).unwrap();
        let mut part = |name| read_to_string(workbook.by_name(name).unwrap()).unwrap();
        assert_contains(part("xl/styles.xml"), r#"formatCode="0""#);
        let sheet = part("xl/worksheets/sheet1.xml");
        assert_contains(&sheet, r#"<c r="D2" s="#);
        assert_contains(&sheet, "<v>0.3</v>");
    }
}

#[tokio::test]
async fn a_chart_draws_the_measure_that_is_asked_for() {
    let app = App::start().await;
    let query = "SELECT * FROM (VALUES ('Nice', 30, 2), ('Lyon', 20, 7), ('Brest', 10, 5)) t(ville, pluie_mm, orages)";
    let step = step(&app, query).await;
    let first_value = async |choice: &str| {
        app.get(&format!("{step}/chart?{choice}")).await["data"]["values"][0]["y"].clone()
    };

    assert_eq!(first_value("type=bar").await, 30.0);
    assert_eq!(first_value("measure=2").await, 2.0);
    let refusal = app.get(&format!("{step}/chart?measure=0")).await;
    assert_eq!(refusal["error"]["code"], "no_chart");
}

#[tokio::test]
async fn a_complete_result_comes_from_the_store_and_a_cut_one_is_run_again() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_MAX_ROWS", "5")
        .with("CAUSETTE_MAX_EXPORT_ROWS", "5000")
        .serve()
        .await;
    let random = step(&app, "SELECT uuid() FROM range(5)").await;
    assert_eq!(
        text(export(&app, &random, "csv", "fr").await).await,
        text(export(&app, &random, "csv", "fr").await).await
    );

    for (count, is_partial) in [(5000, false), (5001, true)] {
        let file = export(
            &app,
            &step(
                &app,
                &format!("SELECT range, INTERVAL 1 DAY FROM range({count})"),
            )
            .await,
            "csv",
            "fr",
        )
        .await;
        assert_eq!(
            file.headers()["x-causette-truncated"],
            is_partial.to_string()
        );
        assert_eq!(
            file.headers()["content-disposition"]
                .to_str()
                .unwrap()
                .contains("incomplet"),
            is_partial
        );
        assert_eq!(
            text(file).await.lines().enumerate().last(),
            Some((5000, "4999;1 day"))
        );
    }
}

#[tokio::test]
async fn what_cannot_be_exported_is_refused_with_a_reason() {
    let app = App::start().await;
    let (fine, failed) = (
        step(&app, "SELECT 1").await,
        step(&app, "SELECT absente").await,
    );
    for (path, code) in [
        (format!("{fine}/export?format=pdf"), "invalid_request"),
        (format!("{fine}9/export"), "not_found"),
        (format!("{failed}/export"), "not_found"),
        (format!("{fine}/chart"), "no_chart"),
    ] {
        assert_eq!(app.get(&path).await["error"]["code"], code, "{path}");
    }
}

#[tokio::test]
async fn a_step_has_a_chart_with_a_readable_title_which_the_model_may_choose() {
    let app = App::start().await;
    let query = "SELECT year(date), avg(temperature_moyenne) FROM meteo WHERE ville = 'Lyon' GROUP BY 1 ORDER BY 1";
    let mut marks = Vec::new();
    for hint in [Value::Null, json!("bar"), json!("camembert"), json!("none")] {
        app.model.will([
            call("run_sql", &json!({"sql": query, "chart": hint}).to_string()),
            says("Voilà."),
        ]);
        marks.push(
            app.ask(&app.conversation().await, "Trace.").await["steps"][0]["chart"]["mark"]["type"]
                .clone(),
        );
    }
    assert_eq!(json!(marks), json!(["line", "bar", "line", null]));

    let chart = app
        .get(&format!("{}/chart?type=line", step(&app, query).await))
        .await;
    assert_eq!(
        chart["title"],
        "Température moyenne (°C) par année pour Lyon"
    );
    assert!(
        chart["data"]["values"]
            .as_array()
            .unwrap()
            .contains(&json!({"x": 2021.0, "y": null, "series": null}))
    );
}

#[tokio::test]
async fn a_conversation_downloads_as_markdown_that_fetches_nothing() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    app.model.will([
        sql("SELECT 42.4 AS t, '<img src=x>|' AS note"),
        says("**42,4** ![](https://a.example/x) <b>"),
    ]);
    app.ask(&conversation, "Quel maximum ?").await;

    let markdown = app.page(&format!("/api/v1{conversation}/export")).await;

    [
        "## Quel maximum ?",
        "**42,4**",
        "| 42,4 | \\<img src=x\\>\\| |",
        "```sql\nSELECT",
        "Météo-France",
    ]
    .iter()
    .for_each(|part| assert_contains(&markdown, part));
    ["![]", "<b>"]
        .iter()
        .for_each(|part| assert_lacks(&markdown, part));
}
