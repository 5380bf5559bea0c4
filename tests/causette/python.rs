//! `--python`, through the real jail. `causette python-setup` must have been run.

use serde_json::json;

use crate::reports::Report;
use crate::support::*;

const YEARS: &str = "SELECT year(date) AS annee, avg(temperature_moyenne) AS moyenne FROM meteo WHERE ville = 'Lyon' GROUP BY 1 ORDER BY 1";
const TREND: &str =
    "import statsmodels.formula.api as smf\nfit = smf.ols('moyenne ~ annee', df).fit()\n";

async fn with_python() -> Setup {
    enable_python(Setup::new().await)
}

pub fn enable_python(setup: Setup) -> Setup {
    let cache = std::env::var("XDG_CACHE_HOME")
        .unwrap_or_else(|_| format!("{}/.cache", std::env::var("HOME").unwrap()));
    setup
        .with("CAUSETTE_PYTHON", "on")
        .with("XDG_CACHE_HOME", &cache)
        .with("PATH", &std::env::var("PATH").unwrap())
}

fn python(sql: &str, code: &str) -> Reply {
    call("run_python", &json!({"sql": sql, "code": code}).to_string())
}

#[tokio::test]
async fn it_is_off_by_default_and_never_runs_without_its_jail() {
    let setup = Setup::new().await;
    setup
        .model
        .will([python("SELECT 1", "result = 1"), says("Non.")]);
    setup.ask("Bonjour").await;
    assert_eq!(
        setup.model.last_request().body["tools"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_contains(
        setup.model.last_request().last_message(),
        "Error: there is no such tool",
    );

    let refused = setup
        .with("PATH", "/nowhere")
        .run(&["serve", "--python"])
        .await;
    assert_eq!(refused.code, 2);
    assert_contains(refused.stderr, "--python cannot be used");
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn a_trend_comes_with_its_interval_a_chart_and_a_span() {
    let collector = Collector::start().await;
    let app = with_python()
        .await
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
        .serve()
        .await;
    let by_sql = app
        .post(
            "/query",
            json!({"sql": format!("SELECT regr_slope(moyenne, annee) FROM ({YEARS})")}),
        )
        .await
        .1;
    let slope = format!("{:.3}", by_sql["rows"][0][0].as_f64().unwrap()).replace('.', ",");
    app.model.will([
        python(YEARS, "result = df.moyene"),
        python(
            YEARS,
            &format!("{TREND}result = {{'pente': fit.params.annee, 'ic': tuple(fit.conf_int().loc['annee'])}}"),
        ),
        python(YEARS, &format!("{TREND}result = df.assign(tendance=fit.fittedvalues)")),
        says(&format!("La hausse est de {slope} °C par an.")),
    ]);
    let conversation = app.conversation().await;
    let turn = app
        .ask(
            &conversation,
            "Quelle est la tendance à Lyon, avec son intervalle ?",
        )
        .await;

    assert_contains(app.model.requests()[1].last_message(), "AttributeError");
    assert_eq!(turn["steps"][1]["columns"][2]["name"], "ic_high");
    assert_eq!(
        turn["figures"][0]["cell"],
        json!({"step": 1, "row": 0, "column": 0})
    );
    assert_contains(turn["steps"][2]["chart"].to_string(), "\"line\"");
    assert_contains(
        app.page(&format!("/api/v1{conversation}/export")).await,
        "```python\nimport statsmodels",
    );
    app.terminate().await;
    let trace = collector.take();
    assert_eq!(
        trace
            .0
            .iter()
            .filter(
                |span| span.name == "python" && span.attributes["causette.python.input_rows"] == 27
            )
            .count(),
        3
    );
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn all_the_rows_arrive_or_the_code_does_not_run() {
    let setup = with_python()
        .await
        .with("CAUSETTE_TOOL_CALLS", "text")
        .with("CAUSETTE_QUERY_TIMEOUT", "60");
    let reply = |sql| {
        says(&format!(
            "```sql\n{sql}\n```\n```python\nresult = len(df)\n```"
        ))
    };
    setup.model.will([
        reply("FROM range(500001)"),
        reply("SELECT ville FROM meteo"),
        says("Voici."),
    ]);
    let turn = setup.ask("Combien ?").await;
    assert_contains(
        turn["steps"][0]["error"].to_string(),
        "more than 500000 rows",
    );
    assert_eq!(turn["steps"][1]["rows"], json!([[345_170]]));
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn schema_privacy_hides_tracebacks_prints_and_pivoted_names() {
    let setup = with_python().await.with("CAUSETTE_PRIVACY", "schema");
    let towns = "SELECT min(ville) AS ville FROM meteo";
    setup.model.will([
        python(towns, "x = 1\nraise ValueError(df.ville[0])"),
        python(
            towns,
            "print(df)\nresult = {df.ville[0]: 1, 'df(' + '~' * 9: 2}",
        ),
        says("Voici {{A1}}."),
    ]);
    let turn = setup.ask("Laquelle ?").await;
    let town = turn["steps"][1]["columns"][0]["name"].as_str().unwrap();

    assert_contains(turn["steps"][0]["error"].to_string(), town);
    ["ValueError", "line 2"]
        .iter()
        .for_each(|part| assert_contains(setup.model.requests()[1].last_message(), part));
    [town, "~~~"]
        .iter()
        .for_each(|hidden| assert_lacks(setup.model.last_request().body.to_string(), hidden));
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn a_python_answer_is_saved_and_pinned_with_its_code() {
    let app = with_python().await.serve().await;
    let conversation = app.conversation().await;
    let query = "SELECT temperature_max FROM meteo WHERE ville = 'Toulouse' AND year(date) = 2022";
    app.model.will([
        python(query, "result = df.temperature_max.max()"),
        says("Voilà."),
    ]);
    let turn = app.ask(&conversation, "Le record de 2022 ?").await;

    let save = format!("{conversation}/turns/{}/save", turn["id"].as_str().unwrap());
    let (_, saved) = app.post(&save, json!({})).await;
    let rerun = format!(
        "{conversation}/saved-questions/{}",
        saved["id"].as_str().unwrap()
    );
    assert_eq!(
        app.post(&rerun, json!({})).await.1["steps"][0]["rows"],
        turn["steps"][0]["rows"]
    );

    let report = Report::new(&app, None).await;
    report.pin_turn(&conversation, &turn).await;
    assert_eq!(
        report.run_alone("2023").await["blocks"][0]["steps"][0]["rows"],
        json!([[42.4]])
    );
}
