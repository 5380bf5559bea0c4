//! Every method of every route, tried by people who have no right to it. A test in `web` keeps the list of routes whole.

use std::collections::HashMap;

use super::*;

const METHODS: [Method; 5] = [
    Method::GET,
    Method::POST,
    Method::PUT,
    Method::PATCH,
    Method::DELETE,
];
const SECRET: &str = "Confidentiel";

/// Each path, with what its line says of it.
fn routes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../../fixtures/routes.txt").lines();
    lines
        .filter(|line| line.starts_with('/'))
        .map(|line| line.split_once(' ').unwrap())
}

/// The ids of one of each thing that an owner can have.
async fn belongings(owner: Person<'_>) -> HashMap<&'static str, String> {
    let dataset = owner.publish_sales().await;
    owner.share("dataset", &dataset, &[]).await;
    let described = owner
        .succeed(
            Method::PATCH,
            &format!("/datasets/{dataset}"),
            json!({"name": SECRET}),
        )
        .await;
    let conversation = owner.conversation(Some(&dataset)).await;
    let by_month = "SELECT strftime(jour, '%Y-%m') AS mois, sum(montant) AS total, max(client) AS client FROM ventes GROUP BY 1 ORDER BY 1";
    let turn = owner
        .ask(&conversation, SECRET, &[by_month], "Xanthippe.")
        .await;
    owner.rate(&conversation, &turn, "down").await;
    let report = owner.report_of(Some(&dataset), &conversation, &turn).await;
    let renamed = owner
        .succeed(
            Method::PATCH,
            &format!("/reports/{report}"),
            json!({"title": SECRET}),
        )
        .await;
    let approval = json!({"dataset": dataset, "question": SECRET, "queries": [TOTAL]});
    HashMap::from([
        (
            "run",
            id_of(
                &owner
                    .post(
                        &format!("/reports/{report}/runs"),
                        json!({"commentary": false}),
                    )
                    .await,
            ),
        ),
        (
            "saved",
            id_of(
                &owner
                    .post(
                        &format!("/conversations/{conversation}/turns/{}/save", id_of(&turn)),
                        json!({}),
                    )
                    .await,
            ),
        ),
        (
            "token",
            id_of(&owner.post("/tokens", json!({"name": SECRET})).await),
        ),
        (
            "approval",
            id_of(&owner.post("/approved-questions", approval).await),
        ),
        ("block", id_of(&renamed["blocks"][0])),
        ("file", id_of(&described["files"][0])),
        ("turn", id_of(&turn)),
        ("index", "0".into()),
        ("*rest", "nothing".into()),
        ("dataset", dataset),
        ("conversation", conversation),
        ("report", report),
    ])
}

async fn state(owner: Person<'_>, ids: &HashMap<&str, String>) -> Vec<Value> {
    let [dataset, conversation, report] =
        ["dataset", "conversation", "report"].map(|kind| &ids[kind]);
    let mut state = Vec::new();
    for path in [
        format!("/datasets/{dataset}"),
        format!("/datasets/{dataset}/row-rules"),
        format!("/sharing/dataset/{dataset}"),
        format!("/sharing/conversation/{conversation}"),
        format!("/sharing/report/{report}"),
        format!("/conversations/{conversation}"),
        format!("/reports/{report}"),
        format!("/reports/{report}/runs"),
        format!("/saved-questions?dataset={dataset}"),
        format!("/approved-questions?dataset={dataset}"),
        "/reviews".into(),
        "/tokens".into(),
    ] {
        state.push(owner.get(&path).await);
    }
    state
}

/// Every address that a route can have with those ids.
fn addresses(path: &str, about: &str, ids: &HashMap<&str, String>) -> Vec<String> {
    let fill = |kind: &str| {
        let mut address = path
            .replace("{kind}", kind)
            .replace("{id}", ids.get(kind).map_or("{id}", String::as_str));
        for (name, id) in ids {
            address = address.replace(&format!("{{{name}}}"), id);
        }
        assert_lacks(&address, "{");
        format!("{address}?data={0}&dataset={0}&as=everyone", ids["dataset"])
    };
    about.split(' ').map(fill).collect()
}

/// Bodies that get past the reading of each route, so that it is the rights that stop them.
fn with_bodies(
    request: impl Fn() -> RequestBuilder,
    ids: &HashMap<&str, String>,
) -> Vec<RequestBuilder> {
    let (dataset, conversation) = (&*ids["dataset"], &*ids["conversation"]);
    let form = [
        ("question", "x"),
        ("title", "x"),
        ("sql", TOTAL),
        ("rating", "up"),
        ("name", "x"),
        ("kind", "user"),
        ("right", "edit"),
        ("approve", "true"),
        ("table", "ventes"),
        ("column", "region"),
        ("value", "Sud"),
        ("data", dataset),
        ("conversation", conversation),
        ("report", &ids["report"]),
        ("password", "x"),
    ];
    let bodies = [
        json!({"question": "x", "title": "x", "sql": TOTAL, "rating": "up", "name": "x", "queries": [TOTAL], "commentary": false, "dataset": dataset,
            "conversation": conversation, "turn": ids["turn"], "grants": [{"to": "everyone", "right": "edit"}]}),
        json!({"name": "x"}),
        json!({"rules": []}),
        json!({}),
    ];
    let mut requests = vec![
        request().form(&form),
        request().multipart(files(&[("autre.csv", "a\n1\n")])),
    ];
    requests.extend(bodies.iter().map(|body| request().json(body)));
    requests
}

#[tokio::test]
async fn no_route_serves_or_changes_what_is_not_the_callers() {
    let app = behind_proxy()
        .await
        .with("CAUSETTE_MAX_UPLOADS", "1")
        .serve()
        .await;
    let [owner, stranger, reader] = [("olga", ""), ("stan", "nord"), ("nora", "nord")]
        .map(|(name, groups)| person(&app, name, groups));
    let ids = &belongings(owner).await;
    for kind in ["dataset", "conversation", "report"] {
        owner
            .share(kind, &ids[kind], &[("user:nora", "read")])
            .await;
    }
    let before = state(owner, ids).await;

    for (path, about) in routes() {
        for (address, method) in addresses(path, about, ids)
            .iter()
            .flat_map(|address| METHODS.map(|method| (address, method)))
        {
            let status = app
                .request(method.clone(), address)
                .send()
                .await
                .unwrap()
                .status();
            assert!(
                about == "open" || [401, 405].contains(&status.as_u16()),
                "nobody gets {status} from {method} {path}"
            );

            // Removing a saved question that is not there succeeds, and changes nothing.
            let mut was_refused = false;
            for request in with_bodies(|| stranger.request(method.clone(), address), ids) {
                let response = request.send().await.unwrap();
                let status = response.status().as_u16();
                assert!(
                    status != 200 || !path.contains('{') || about == "saved",
                    "a stranger is served {method} {path}"
                );
                was_refused |= [404, 405].contains(&status);
                // This one never ends, and is about no data.
                if path != "/model/stream" {
                    let text = response.text().await.unwrap();
                    assert!(!text.contains(SECRET), "a stranger reads {method} {path}");
                    assert_no_canary(text);
                }
            }
            assert!(
                was_refused || !path.contains('{') || about == "saved",
                "no body got as far as the rights of {method} {path}"
            );

            for request in with_bodies(|| reader.request(method.clone(), address), ids) {
                let response = request.send().await.unwrap();
                if path != "/model/stream" {
                    assert_no_canary(response.text().await.unwrap());
                }
            }
        }
    }
    assert_eq!(state(owner, ids).await, before);
}
