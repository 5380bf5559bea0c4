//! Who is let in, and how much they may ask.

use reqwest::{Method, RequestBuilder, Response};
use serde_json::json;

use crate::support::*;

/// It follows no redirection and keeps no cookie, so that both can be looked at.
fn bare(app: &App, method: Method, path: &str) -> RequestBuilder {
    let client = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .no_proxy()
        .tls_certs_only([]);
    client
        .build()
        .unwrap()
        .request(method, format!("{}{path}", app.url))
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

fn cookie(response: &Response) -> String {
    response.headers()["set-cookie"]
        .to_str()
        .unwrap()
        .split(';')
        .next()
        .unwrap()
        .into()
}

fn sign_in(app: &App, password: &str) -> RequestBuilder {
    bare(app, Method::POST, "/sign-in").form(&[("password", password)])
}

#[tokio::test]
async fn listening_widely_needs_access_or_a_plain_yes() {
    let refused = Setup::new()
        .await
        .run(&["serve", "--listen", "0.0.0.0:0"])
        .await;
    assert_eq!(refused.code, 2);
    assert_contains(refused.stderr, "--open-to-all");
}

#[tokio::test]
async fn a_password_opens_the_page_and_a_token_the_api() {
    let setup = Setup::new()
        .await
        .with("CAUSETTE_PASSWORD", "sésame")
        .with("CAUSETTE_API_TOKEN", "jeton");
    let app = setup.serve().await;
    for path in [
        "/",
        "/data",
        "/model/stream",
        "/c/x/export",
        "/api/v1/data",
        "/api/v1/openapi.json",
    ] {
        assert_eq!(
            status(bare(&app, Method::GET, path).bearer_auth("sésame".escape_default())).await,
            401,
            "{path}"
        );
    }
    assert_eq!(status(bare(&app, Method::GET, "/healthz")).await, 200);
    assert_eq!(
        status(bare(&app, Method::GET, "/api/v1/data").bearer_auth("jeton")).await,
        200
    );
    assert_eq!(status(sign_in(&app, "jeton")).await, 401);

    let first = sign_in(&app, "sésame")
        .header("x-forwarded-proto", "https")
        .send()
        .await
        .unwrap();
    ["HttpOnly", "SameSite=Lax", "Secure"]
        .iter()
        .for_each(|flag| assert_contains(first.headers()["set-cookie"].to_str().unwrap(), flag));
    let old = cookie(&first);
    app.model.will([says("Bonjour.")]);
    assert_eq!(
        status(
            bare(&app, Method::POST, "/ask")
                .header("cookie", &old)
                .form(&[("question", "Coucou")])
        )
        .await,
        303
    );
    assert_eq!(
        status(bare(&app, Method::GET, "/api/v1/data").header("cookie", &old)).await,
        401
    );
    status(bare(&app, Method::POST, "/sign-out").header("cookie", &old)).await;
    assert_eq!(
        status(bare(&app, Method::GET, "/").header("cookie", &old)).await,
        401
    );

    let new = cookie(
        &sign_in(&app, "sésame")
            .header("cookie", &old)
            .send()
            .await
            .unwrap(),
    );
    assert_eq!(
        status(bare(&app, Method::GET, "/").header("cookie", &old)).await,
        401
    );
    assert_contains(
        bare(&app, Method::GET, "/")
            .header("cookie", &new)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap(),
        "Coucou",
    );
    let changed = setup.with("CAUSETTE_PASSWORD", "autre").serve().await;
    assert_eq!(
        status(bare(&changed, Method::GET, "/").header("cookie", &new)).await,
        401
    );
}

#[tokio::test]
async fn guessing_is_cut_short() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_PASSWORD", "sésame")
        .with("CAUSETTE_API_TOKEN", "jeton")
        .serve()
        .await;
    for guess in 0..11 {
        status(sign_in(&app, "faux").header("x-forwarded-for", format!("192.0.2.{guess}"))).await;
        status(bare(&app, Method::GET, "/api/v1/data").bearer_auth(guess)).await;
    }
    assert_eq!(status(sign_in(&app, "sésame")).await, 429);
    assert_eq!(
        status(bare(&app, Method::GET, "/api/v1/data").bearer_auth("jeton")).await,
        429
    );
}

#[tokio::test]
async fn a_named_person_has_their_own_history_on_every_route() {
    let setup = Setup::new().await.with("CAUSETTE_USER_HEADER", "X-User");
    let app = setup.serve().await;
    let by = |name: &str, method, path: &str| bare(&app, method, path).header("x-user", name);
    app.model
        .will([sql("SELECT 7 AS n FROM range(2)"), says("Sept.")]);
    let asked = by("ana", Method::POST, "/ask")
        .form(&[("question", "Mon secret ?")])
        .send()
        .await
        .unwrap();
    let conversation = asked.headers()["location"].to_str().unwrap().to_owned();
    let page = eventually("the answer is there", async || {
        Some(
            by("ana", Method::GET, &conversation)
                .send()
                .await
                .unwrap()
                .text()
                .await
                .unwrap(),
        )
        .filter(|page| page.contains("answered"))
    })
    .await;
    let turn = format!(
        "{conversation}/turns/{}",
        &page.split("id=\"turn-").nth(1).unwrap()[..32]
    );

    let reads =
        ["/stream", "/sent", "/steps/0", "/steps/0/export"].map(|end| format!("{turn}{end}"));
    for path in reads
        .iter()
        .chain([&conversation, &format!("{conversation}/export")])
    {
        assert_eq!(
            [
                status(by("ana", Method::GET, path)).await,
                status(by("bob", Method::GET, path)).await
            ],
            [200, 404],
            "{path}"
        );
    }
    let changes = ["stop", "rename", "delete", "query"].map(|end| format!("{conversation}/{end}"));
    for path in changes
        .into_iter()
        .chain(["retry", "feedback", "save"].map(|end| format!("{turn}/{end}")))
    {
        let form = [
            ("title", "x"),
            ("sql", "SELECT 1"),
            ("rating", "up"),
            ("question", "x"),
        ];
        assert_eq!(
            status(by("bob", Method::POST, &path).form(&form)).await,
            404,
            "{path}"
        );
    }
    assert_eq!(status(bare(&app, Method::GET, "/")).await, 401);
    assert_eq!(
        status(by("ana", Method::GET, "/").header("x-user", "bob")).await,
        401
    );
    assert_eq!(status(by("ana", Method::GET, "/api/v1/data")).await, 200);
    assert_eq!(status(bare(&app, Method::GET, "/api/v1/data")).await, 401);
    let elsewhere = setup
        .with("CAUSETTE_TRUSTED_PROXIES", "192.0.2.0/24")
        .serve()
        .await;
    assert_eq!(
        status(bare(&elsewhere, Method::GET, "/").header("x-user", "ana")).await,
        401
    );
}

#[tokio::test]
async fn only_the_servers_own_names_are_served() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_PUBLIC_URL", "https://causette.example")
        .serve()
        .await;
    let page = |host| bare(&app, Method::GET, "/").header("host", host);
    assert_eq!(status(page("other.example")).await, 403);
    assert_eq!(status(page("localhost:3000")).await, 200);
    assert_contains(
        page("causette.example").send().await.unwrap().headers()["set-cookie"]
            .to_str()
            .unwrap(),
        "Secure",
    );
    let from = |origin| bare(&app, Method::POST, "/api/v1/conversations").header("origin", origin);
    assert_eq!(
        [
            status(from("https://causette.example")).await,
            status(from("https://other.example")).await
        ],
        [200, 403]
    );
}

async fn refusal(app: &App) -> (u16, serde_json::Value) {
    let (status, body) = app
        .post(
            &format!("{}/turns", app.conversation().await),
            json!({"question": "Encore ?"}),
        )
        .await;
    (status, body["error"]["code"].clone())
}

#[tokio::test]
async fn questions_and_tokens_are_rationed() {
    for (variable, limit, code) in [
        ("CAUSETTE_RATE_LIMIT", "2", "rate_limited"),
        ("CAUSETTE_DAILY_TOKENS", "200", "budget_spent"),
    ] {
        let setup = Setup::new().await.with(variable, limit);
        let app = setup.serve().await;
        app.model.will([says("Un."), says("Deux.")]);
        assert_eq!([refusal(&app).await.0, refusal(&app).await.0], [200, 200]);
        assert_eq!(refusal(&setup.serve().await).await, (429, json!(code)));
    }
}

#[tokio::test]
async fn turns_past_the_queue_are_refused_at_once() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_MAX_TURNS", "1")
        .with("CAUSETTE_MAX_QUEUED_TURNS", "1")
        .serve()
        .await;
    app.model.will([says("Un ⏸ instant."), says("Ensuite.")]);
    app.ask_streaming(&app.conversation().await, "Bonjour")
        .await
        .until("delta")
        .await;
    let mut queued = app.ask_streaming(&app.conversation().await, "Salut").await;

    assert_eq!(refusal(&app).await, (429, json!("too_busy")));
    assert_eq!(app.model.requests().len(), 1);
    app.model.resume();
    assert_eq!(queued.until("done").await["answer"], "Ensuite.");
}
