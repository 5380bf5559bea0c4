//! The page as plain forms. `end2end/` drives it in a browser.

use reqwest::{Client, Method};

use crate::support::*;

/// Posts the question, and returns the conversation's path.
async fn ask(browser: &Client, app: &App, question: &str) -> String {
    let response = browser
        .post(format!("{}/ask", app.url))
        .form(&[("question", question)])
        .send()
        .await
        .unwrap();
    response.error_for_status().unwrap().url().path().into()
}

async fn read(browser: &Client, app: &App, path: &str) -> (u16, String) {
    let response = browser
        .get(format!("{}{path}", app.url))
        .send()
        .await
        .unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

async fn finished(browser: &Client, app: &App, path: &str) -> String {
    eventually("the turn ends", async || {
        Some(read(browser, app, path).await.1).filter(|html| !html.contains("data-stream"))
    })
    .await
}

#[tokio::test]
async fn the_first_page_says_what_the_data_covers_in_the_browsers_language() {
    let app = App::start().await;
    let response = app.request(Method::GET, "/").send().await.unwrap();
    let cookie = response.headers()["set-cookie"]
        .to_str()
        .unwrap()
        .to_owned();
    assert_contains(
        response.headers()["content-security-policy"]
            .to_str()
            .unwrap(),
        "default-src 'none'",
    );
    let french = response.text().await.unwrap();
    let english = app
        .request(Method::GET, "/")
        .header("accept-language", "de,en-GB;q=0.8")
        .send()
        .await
        .unwrap();

    ["HttpOnly", "SameSite=Lax", "Max-Age=31622400"]
        .iter()
        .for_each(|part| assert_contains(&cookie, part));
    [
        "La météo des villes",
        "jours de gel",
        "Météo-France",
        "/assets/causette.css",
    ]
    .iter()
    .for_each(|part| assert_contains(&french, part));
    assert_eq!(
        french.matches("<script").count(),
        french.matches("\"></script>").count(),
        "no inline script"
    );
    assert_contains(
        english.text().await.unwrap(),
        "The weather in French cities",
    );
}

#[tokio::test]
async fn each_browser_sees_only_its_own_conversations() {
    let app = App::start().await;
    let (mine, other) = (App::browser(), App::browser());
    app.model.will([
        sql("SELECT 'confidentielle', range FROM range(2)"),
        says("Bonjour !"),
    ]);
    let path = ask(&mine, &app, "Question confidentielle").await;
    let html = finished(&mine, &app, &path).await;
    let turn = &html.split("id=\"turn-").nth(1).unwrap()[..32];

    assert_contains(read(&mine, &app, "/").await.1, "Question confidentielle");
    assert_lacks(read(&other, &app, "/").await.1, "confidentielle");
    for path in ["", "/export"]
        .map(|end| format!("{path}{end}"))
        .into_iter()
        .chain(
            [
                "stream",
                "sent",
                "steps/0",
                "steps/0/export",
                "steps/0/chart",
            ]
            .map(|end| format!("{path}/turns/{turn}/{end}")),
        )
    {
        let (status, body) = read(&other, &app, &path).await;
        assert_eq!(status, 404);
        assert_lacks(body, "confidentielle");
    }
    let id = path.trim_start_matches("/c/");
    for action in ["stop", "rename", "delete", "query"]
        .map(|end| format!("{path}/{end}"))
        .into_iter()
        .chain(["retry", "feedback", "save"].map(|end| format!("{path}/turns/{turn}/{end}")))
        .chain(["/ask".into()])
    {
        let request = other.post(format!("{}{action}", app.url)).form(&[
            ("question", "?"),
            ("conversation", id),
            ("title", "?"),
            ("rating", "up"),
        ]);
        assert_eq!(request.send().await.unwrap().status(), 404, "{action}");
    }
    assert_eq!(
        app.get(&format!("/conversations/{id}")).await["error"]["code"],
        "not_found"
    );
}

#[tokio::test]
async fn the_cookie_and_its_conversations_survive_kill_9() {
    let setup = Setup::new().await;
    let (app, browser) = (setup.serve().await, App::browser());
    setup
        .model
        .will([sql(&hottest("Toulouse")), says("**42,4 °C**")]);
    let path = ask(&browser, &app, "Quel maximum ?").await;
    finished(&browser, &app, &path).await;
    app.kill().await;

    let (status, html) = read(&browser, &setup.serve().await, &path).await;

    assert_eq!(status, 200);
    ["42,4", "<strong>", "1 requête · 1 ligne", "SELECT"]
        .iter()
        .for_each(|part| assert_contains(&html, part));
}

#[tokio::test]
async fn a_question_that_is_turned_down_comes_back_in_the_box() {
    let (app, browser) = (App::start().await, App::browser());
    app.model.will([says("Hum ⏸ jamais")]);
    let path = ask(&browser, &app, "Bonjour").await;
    assert_contains(
        read(&browser, &app, &path).await.1,
        "http-equiv=\"refresh\"",
    );

    let form = [
        ("question", "Patiente</textarea>"),
        ("conversation", path.trim_start_matches("/c/")),
    ];
    let response = browser
        .post(format!("{}/ask", app.url))
        .form(&form)
        .send()
        .await
        .unwrap();

    assert_eq!(response.status(), 409);
    let html = response.text().await.unwrap();
    assert_contains(&html, "déjà en cours");
    assert_contains(&html, "Patiente&lt;");
}

#[tokio::test]
async fn markup_is_inert_wherever_it_comes_from() {
    let markup = "</title><img src=x><script>go()</script>";
    let setup = Setup::new()
        .await
        .with_file("t.csv", format!("{markup},n\n{markup},1\n"))
        .with("CAUSETTE_DATA", "t.csv");
    let (app, browser) = (setup.serve().await, App::browser());
    app.model.will([
        sql(&format!("SELECT '{markup}'::INT")),
        sql("FROM t"),
        says(&format!("{markup}\n\n![](https://a.example/x)")),
    ]);

    let html = finished(&browser, &app, &ask(&browser, &app, markup).await).await;

    ["<img src=x", "<script>go", "a.example"]
        .iter()
        .for_each(|part| assert_lacks(&html, part));
    assert_eq!(html.matches("</title>").count(), 1);
}

#[tokio::test]
async fn a_cut_result_and_a_slow_query_are_explained() {
    let setup = Setup::new().await.with("CAUSETTE_QUERY_TIMEOUT", "2");
    let (app, browser) = (setup.serve().await, App::browser());
    app.model.will([
        sql("SELECT repeat('x', 5000000), 1118748237849833472"),
        says("Voilà."),
        sql(ENDLESS_QUERY),
        says("Trop long."),
    ]);

    let large = finished(&browser, &app, &ask(&browser, &app, "Tout").await).await;
    let slow = finished(&browser, &app, &ask(&browser, &app, "Lent").await).await;

    assert!(large.len() < 100_000);
    [
        "abrégées",
        "extrait",
        "1\u{202f}118\u{202f}748\u{202f}237\u{202f}849\u{202f}833\u{202f}472",
    ]
    .iter()
    .for_each(|part| assert_contains(&large, part));
    ["trop de temps", "/retry"]
        .iter()
        .for_each(|part| assert_contains(&slow, part));
}
