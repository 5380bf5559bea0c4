//! Several people on one server: who they are, what they share, the rows that each sees, and review.

mod people;
mod reviews;
mod routes;
mod row_rules;
mod sharing;
mod sign_in;
mod spider;

use reqwest::multipart::Form;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::process::Child;

use crate::replicas::redis;
use crate::support::*;
use crate::uploads::files;

/// Every word and figure of the South is a canary. The second file names the amount otherwise, and has a total.
const JANUARY: &str = "jour;region;client;montant\n2026-01-05;Nord;Odile;10\n2026-01-20;Nord;Gaston;20\n2026-01-02;Sud;Zorglub;77001\n2026-01-30;Sud;ZORGLUB;77002\n";
const FEBRUARY: &str = "jour;region;client;montant\n2026-02-03;Nord;Odile;12\n2026-02-27;Sud;Xanthippe;77003\nTotal;;;77015\n";
const CANARIES: [&str; 9] = [
    "zorglub",
    "xanthippe",
    "77001",
    "77002",
    "77003",
    "77015",
    "231048",
    "2026-02-27",
    "2026-01-02",
];
const TOTAL: &str = "SELECT sum(montant) AS total FROM ventes";
const NORTH_TOTAL: u64 = 42;
const WHOLE_TOTAL: u64 = 231_048;

const ACCESS_FILE: &str = r#"
version = 1
admins = ["group:finance"]

[[rows]]
table = "ventes"
to = ["group:nord"]
where = "region = 'Nord'"

[[rows]]
table = "ventes"
to = ["group:sud", "user:Double@example.org"]
where = "region = 'Sud'"
"#;

async fn behind_proxy() -> Setup {
    Setup::new()
        .await
        .with("CAUSETTE_USER_HEADER", "x-user")
        .with("CAUSETTE_GROUPS_HEADER", "x-groups")
        .with("CAUSETTE_RATE_LIMIT", "0")
}

/// The sales are the server's own data.
pub async fn with_access_file() -> Setup {
    behind_proxy()
        .await
        .with_file("data/ventes 2026-01.csv", JANUARY)
        .with_file("data/ventes 2026-02.csv", FEBRUARY)
        .with_file("access.toml", ACCESS_FILE)
        .with("CAUSETTE_DATA", "data")
        .with("CAUSETTE_ACCESS", "access.toml")
}

async fn on_redis(setup: Setup) -> (Setup, Child) {
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let server = redis(&setup, port).await;
    (
        setup.with("CAUSETTE_STORE", &format!("redis://127.0.0.1:{port}")),
        server,
    )
}

/// A short figure can turn up by chance inside an id or a time, so figures are looked for as whole words.
#[track_caller]
pub fn assert_no_canary(text: impl ToString) {
    let text = text.to_string().to_lowercase();
    let joined = text.replace(['\u{202f}', '\u{a0}'], "");
    for canary in CANARIES {
        let pattern = regex::Regex::new(&format!(r"(^|[^.0-9a-f]){canary}([^0-9a-f]|$)")).unwrap();
        let start = pattern
            .find(&joined)
            .map(|found| joined.floor_char_boundary(found.start().saturating_sub(200)));
        assert!(
            start.is_none(),
            "{canary} is in: {:.400}",
            &joined[start.unwrap_or_default()..]
        );
    }
}

fn id_of(thing: &Value) -> String {
    thing["id"]
        .as_str()
        .unwrap_or_else(|| panic!("no id in {thing}"))
        .into()
}

fn first_cell(turn: &Value) -> &Value {
    &turn["steps"][0]["rows"][0][0]
}

/// Someone whom the proxy names.
#[derive(Clone, Copy)]
struct Person<'a> {
    app: &'a App,
    name: &'a str,
    groups: &'a str,
}

fn person<'a>(app: &'a App, name: &'a str, groups: &'a str) -> Person<'a> {
    Person { app, name, groups }
}

impl Person<'_> {
    fn request(self, method: Method, path: &str) -> RequestBuilder {
        self.app
            .request(method, path)
            .header("x-user", self.name.as_bytes())
            .header("x-groups", self.groups)
    }

    async fn api(self, method: Method, path: &str, body: Value) -> (u16, Value) {
        let response = self
            .request(method, &format!("/api/v1{path}"))
            .json(&body)
            .send()
            .await
            .unwrap();
        (
            response.status().as_u16(),
            response.json().await.unwrap_or_default(),
        )
    }

    async fn status(self, method: Method, path: &str, body: Value) -> u16 {
        self.api(method, path, body).await.0
    }

    async fn succeed(self, method: Method, path: &str, body: Value) -> Value {
        let (status, reply) = self.api(method, path, body).await;
        assert!(
            status < 300,
            "{} gets {status} from {path}: {reply}",
            self.name
        );
        reply
    }

    async fn get(self, path: &str) -> Value {
        self.succeed(Method::GET, path, Value::Null).await
    }

    async fn post(self, path: &str, body: Value) -> Value {
        self.succeed(Method::POST, path, body).await
    }

    async fn page(self, path: &str) -> String {
        self.request(Method::GET, path)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
    }

    async fn send(self, path: &str, form: Form) -> (u16, Value) {
        let response = self
            .request(Method::POST, &format!("/api/v1{path}"))
            .multipart(form)
            .send()
            .await
            .unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    /// Returns the id of the data set.
    async fn upload_sales(self) -> String {
        let form = files(&[
            ("ventes 2026-01.csv", JANUARY),
            ("ventes 2026-02.csv", FEBRUARY),
        ]);
        id_of(
            &self
                .send("/datasets", form.text("privacy", "results"))
                .await
                .1,
        )
    }

    /// Uploads the sales, shares them with everyone, and keeps the group `nord` to its region.
    async fn publish_sales(self) -> String {
        let id = self.upload_sales().await;
        let rule =
            json!({"table": "ventes", "to": "group:nord", "column": "region", "values": ["Nord"]});
        self.succeed(
            Method::PUT,
            &format!("/datasets/{id}/row-rules"),
            json!({"rules": [rule]}),
        )
        .await;
        self.share("dataset", &id, &[("everyone", "read")]).await;
        id
    }

    async fn share(self, kind: &str, id: &str, grants: &[(&str, &str)]) {
        let grants: Vec<_> = grants
            .iter()
            .map(|(to, right)| json!({"to": to, "right": right}))
            .collect();
        self.succeed(
            Method::PUT,
            &format!("/sharing/{kind}/{id}"),
            json!({"grants": grants}),
        )
        .await;
    }

    /// The rows, or else the error.
    async fn query(self, dataset: Option<&str>, sql: &str) -> Value {
        let reply = self
            .api(
                Method::POST,
                "/query",
                json!({"sql": sql, "dataset": dataset}),
            )
            .await
            .1;
        reply.get("rows").unwrap_or(&reply).clone()
    }

    /// Returns its id.
    async fn conversation(self, dataset: Option<&str>) -> String {
        id_of(
            &self
                .post("/conversations", json!({"dataset": dataset}))
                .await,
        )
    }

    /// The model runs these queries, then gives this answer, again if it is sent back.
    async fn ask(
        self,
        conversation: &str,
        question: &str,
        queries: &[&str],
        answer: &str,
    ) -> Value {
        let model = &self.app.model;
        model.will(
            queries
                .iter()
                .map(|query| sql(query))
                .chain([says(answer), says(answer)]),
        );
        let turn = self
            .post(
                &format!("/conversations/{conversation}/turns"),
                json!({"question": question}),
            )
            .await;
        model.forget();
        turn
    }

    async fn turns(self, conversation: &str) -> Value {
        self.get(&format!("/conversations/{conversation}")).await["turns"].clone()
    }

    async fn rate(self, conversation: &str, turn: &Value, rating: &str) {
        let path = format!(
            "/conversations/{conversation}/turns/{}/feedback",
            id_of(turn)
        );
        self.succeed(
            Method::PUT,
            &path,
            json!({"rating": rating, "comment": "À revoir"}),
        )
        .await;
    }

    /// Returns the id of a report of that one turn.
    async fn report_of(self, dataset: Option<&str>, conversation: &str, turn: &Value) -> String {
        let id = id_of(
            &self
                .post("/reports", json!({"title": "Comité", "dataset": dataset}))
                .await,
        );
        self.post(
            &format!("/reports/{id}/blocks"),
            json!({"conversation": conversation, "turn": turn["id"]}),
        )
        .await;
        id
    }
}
