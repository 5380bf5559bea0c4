//! What OpenID Connect does without a working provider. `end2end/tests/team.spec.ts` signs in with a real one.

use super::*;

async fn with_issuer(issuer: &str) -> Setup {
    Setup::new()
        .await
        .with("CAUSETTE_OIDC_ISSUER", issuer)
        .with("CAUSETTE_OIDC_CLIENT_ID", "causette")
}

#[tokio::test]
async fn a_provider_that_is_down_keeps_people_out_and_the_server_up() {
    let setup = with_issuer(&serve(axum::Router::new()).await).await;
    let app = setup.serve().await;

    assert_contains(app.page("/c/abc").await, "/sign-in/start?next=%2Fc%2Fabc");
    assert_contains(
        app.page("/sign-in/start").await,
        "ne répond pas comme prévu",
    );
    assert_contains(
        app.page("/sign-in/callback?state=&code=x").await,
        "a expiré",
    );
    assert_eq!(app.api(Method::GET, "/me", Value::Null).await.0, 401);
    assert_contains(setup.run(&["doctor"]).await.stdout, "check --oidc-issuer");
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused() {
    for (setup, cause) in [
        (
            with_issuer("http://id.example").await,
            "must start with https://",
        ),
        (
            with_issuer("https://id.example")
                .await
                .without("CAUSETTE_OIDC_CLIENT_ID"),
            "give both",
        ),
        (
            behind_proxy().await.without("CAUSETTE_USER_HEADER"),
            "needs --user-header",
        ),
    ] {
        let output = setup.run(&["serve"]).await;
        assert_eq!(output.code, 2);
        assert_contains(output.stderr, cause);
    }
}
