//! What a client of MCP may do and learn. `end2end/tests/mcp.spec.ts` tries the protocol with the official clients.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::*;
use crate::team::{assert_no_canary, with_access_file};
use crate::uploads::{files, upload};

const TOTAL: &str = "SELECT sum(montant) AS total FROM ventes";

fn request(app: &App, tool: &str, arguments: Value) -> RequestBuilder {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
    app.request(Method::POST, "/mcp")
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", "tools/call")
        .header("mcp-name", tool)
        .json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
}

async fn result_of(request: RequestBuilder) -> Value {
    let mut reply: Value = request.send().await.unwrap().json().await.unwrap();
    assert!(reply["result"].is_object(), "{reply}");
    reply["result"].take()
}

async fn tool(app: &App, tool: &str, arguments: Value) -> Value {
    result_of(request(app, tool, arguments)).await
}

async fn run_sql(app: &App, sql: &str) -> Value {
    tool(app, "run_sql", json!({"sql": sql})).await["structuredContent"].take()
}

#[tokio::test]
async fn values_are_those_of_the_api_and_come_with_their_cautions() {
    let app = App::start().await;
    let exact = "SELECT 9007199254740993 AS a, 0.10::DECIMAL(4,2) AS b, 'nan'::DOUBLE AS c, [DATE '2024-02-29'] AS d";
    let (_, from_api) = app.post("/query", json!({"sql": exact})).await;
    let result = run_sql(&app, exact).await;
    assert_eq!(
        (&result["columns"], &result["rows"]),
        (&from_api["columns"], &from_api["rows"])
    );

    let doubled = "SELECT sum(a.precipitations_mm) FROM meteo a JOIN meteo b USING (date) WHERE a.ville = 'Lyon'";
    assert_eq!(
        caution_codes(&run_sql(&app, doubled).await)[0],
        "repeated_rows"
    );
    let wide = run_sql(&app, "SELECT repeat('x', 10000) || range FROM range(100)").await;
    assert_eq!(
        (wide["rows"].as_array().unwrap().len(), &wide["truncated"]),
        (19, &json!(true))
    );
    assert_eq!(app.model.calls(), 0);
}

#[tokio::test]
async fn a_mistake_is_told_to_the_model_and_leaves_nothing_behind() {
    let app = App::start().await;
    for (name, arguments, words) in [
        ("ask", json!({"question": " "}), "empty"),
        (
            "ask",
            json!({"text": "Bonjour"}),
            "missing field `question`",
        ),
        (
            "ask",
            json!({"question": "Bonjour", "conversation": "absente"}),
            "no such conversation",
        ),
        (
            "describe_tables",
            json!({"tables": ["absente"]}),
            "The tables are: meteo",
        ),
    ] {
        let result = tool(&app, name, arguments).await;
        assert_eq!(result["isError"], true);
        assert_contains(result["content"].to_string(), words);
    }
    assert_eq!(app.get("/conversations").await["conversations"], json!([]));
    assert_contains(
        run_sql(&app, "DELETE FROM meteo").await["error"].to_string(),
        "read-only",
    );

    let from_a_site =
        request(&app, "list_tables", json!({})).header("origin", "https://elsewhere.example");
    assert_eq!(from_a_site.send().await.unwrap().status(), 403);
}

#[tokio::test]
async fn a_token_has_its_holders_rows_and_limits() {
    let app = with_access_file()
        .await
        .with("CAUSETTE_RATE_LIMIT", "2")
        .serve()
        .await;
    let as_member =
        |request: RequestBuilder, group| request.header("x-user", group).header("x-groups", group);
    let creation = app
        .request(Method::POST, "/api/v1/tokens")
        .json(&json!({"name": "assistant"}));
    let created: Value = as_member(creation, "nord")
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    let call = async |name, arguments| {
        result_of(request(&app, name, arguments).bearer_auth(created["token"].as_str().unwrap()))
            .await
    };

    assert_eq!(
        request(&app, "list_tables", json!({}))
            .send()
            .await
            .unwrap()
            .status(),
        401
    );
    let total = call("run_sql", json!({"sql": TOTAL})).await["structuredContent"].take();
    assert_eq!(
        (&total["rows"], &total["restricted"]),
        (&json!([[42]]), &json!(true))
    );
    let described = call("describe_tables", json!({"tables": ["ventes"]})).await;
    assert_contains(described.to_string(), "Odile");
    assert_no_canary(described);

    let intrusion = request(
        &app,
        "run_sql",
        json!({"sql": TOTAL, "conversation": total["conversation"]}),
    );
    assert_eq!(
        result_of(as_member(intrusion, "sud")).await["structuredContent"]["error"]["code"],
        "not_found"
    );
    for (group, status) in [("nord", 200), ("sud", 404)] {
        let page = as_member(App::browser().get(total["link"].as_str().unwrap()), group);
        assert_eq!(page.send().await.unwrap().status(), status);
    }

    call("run_sql", json!({"sql": TOTAL})).await;
    assert_eq!(
        call("run_sql", json!({"sql": TOTAL})).await["structuredContent"]["error"]["code"],
        "rate_limited"
    );
}

#[tokio::test]
async fn under_schema_the_client_gets_no_value_and_the_link_has_them() {
    let setup = with_access_file()
        .await
        .without("CAUSETTE_ACCESS")
        .without("CAUSETTE_USER_HEADER")
        .without("CAUSETTE_GROUPS_HEADER");
    let app = setup.with("CAUSETTE_PRIVACY", "schema").serve().await;
    let best = "SELECT client, montant FROM ventes ORDER BY montant DESC LIMIT 1";
    app.model
        .will([sql(best), says("C'est {{A1}}, avec {{B1}}.")]);

    let answer = tool(&app, "ask", json!({"question": "Qui a le plus acheté ?"})).await;

    assert_no_canary(&answer);
    assert_contains(answer["structuredContent"]["answer"].to_string(), "{{A1}}");
    let link = answer["structuredContent"]["link"].as_str().unwrap();
    assert_contains(App::page_as(&App::browser(), link).await, "Xanthippe");

    let outline = run_sql(&app, best).await;
    assert_eq!(
        (&outline["columns"], &outline["row_count"]),
        (
            &json!([{"name": "client"}, {"name": "montant"}]),
            &json!("one")
        )
    );
    let doubled = "SELECT sum(a.montant) FROM ventes a JOIN ventes b USING (region)";
    assert_eq!(
        caution_codes(&run_sql(&app, doubled).await),
        ["repeated_rows"]
    );
    for query in [
        best,
        doubled,
        "SELECT client::INTEGER FROM ventes WHERE region = 'Sud'",
        "SELECT error(max(client)) FROM ventes",
        "SELECT * FROM ventes WHERE client = 'Xantippe'",
        "SELECT sum(montant) FROM ventes WHERE region = 'Sud' AND client LIKE 'Zor%'",
        "SELECT month(jour), sum(montant) FROM ventes GROUP BY 1",
    ] {
        assert_no_canary(tool(&app, "run_sql", json!({"sql": query})).await);
    }
    assert_no_canary(tool(&app, "list_tables", json!({})).await);
    assert_no_canary(tool(&app, "describe_tables", json!({"tables": ["ventes"]})).await);
}

#[tokio::test]
async fn an_upload_is_out_of_reach_and_other_conversations_have_no_link() {
    let app = App::start().await;
    let (_, conversation) = upload(&app, files(&[("clients.csv", "nom\nZorglub\n")])).await;

    let result = tool(
        &app,
        "run_sql",
        json!({"sql": "FROM clients", "conversation": conversation.rsplit('/').next()}),
    )
    .await;

    assert_eq!(result["structuredContent"]["error"]["code"], "not_found");
    let of_the_api = app.conversation().await.replace("conversations", "c");
    assert_eq!(
        app.request(Method::GET, &of_the_api)
            .send()
            .await
            .unwrap()
            .status(),
        404
    );
}

#[tokio::test]
async fn closing_the_request_stops_the_query() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_QUERY_TIMEOUT", "600")
        .serve()
        .await;
    let has_queries = async |count| {
        eventually("the queries change", async || {
            (app.running_queries() == count).then_some(())
        })
        .await
    };

    tokio::select! {
        result = run_sql(&app, ENDLESS_QUERY) => panic!("{result}"),
        () = has_queries(1) => {}
    }

    has_queries(0).await;
}

#[tokio::test]
async fn calls_made_at_once_in_a_conversation_all_get_their_rows() {
    let app = App::start().await;
    let conversation = run_sql(&app, "SELECT 0").await["conversation"].take();
    let call = async |number: usize| {
        let arguments = json!({"sql": format!("SELECT {number}"), "conversation": conversation});
        let result = tool(&app, "run_sql", arguments).await["structuredContent"].take();
        assert_eq!(result["rows"], json!([[number]]), "{result}");
        assert_eq!(result["conversation"], conversation);
    };

    futures::future::join_all((1..=6).map(call)).await;
}
