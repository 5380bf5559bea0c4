//! Runs the real binary in a folder of its own, with none of the caller's environment.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use eventsource_stream::Eventsource;
use futures::StreamExt;
use futures::stream::BoxStream;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use super::{PATIENCE, ScriptedModel, eventually, says, sql};

#[derive(Clone)]
pub struct Setup {
    pub model: ScriptedModel,
    folder: Arc<TempDir>,
    variables: BTreeMap<String, String>,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}

impl Setup {
    pub async fn new() -> Self {
        let (model, folder) = (
            ScriptedModel::start().await,
            Arc::new(tempfile::tempdir().unwrap()),
        );
        let base_url = format!("{}/v1", model.url);
        let home = folder.path().to_str().unwrap().to_owned();
        Self {
            model,
            folder,
            variables: BTreeMap::new(),
        }
        .with("HOME", &home)
        .with("CAUSETTE_STATE_DIR", "state")
        .with("CAUSETTE_LISTEN", "127.0.0.1:0")
        .with("CAUSETTE_BASE_URL", &base_url)
        // On a loaded machine the usual time could run out, and checks would be skipped.
        .with("CAUSETTE_AUDIT_TIME", "30")
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.variables.insert(variable.into(), value.into());
        self
    }

    pub fn without(mut self, variable: &str) -> Self {
        self.variables.remove(variable);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn with_file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_causette"));
        command
            .env_clear()
            .envs(&self.variables)
            .current_dir(self.folder.path())
            .kill_on_drop(true);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Output {
        self.run_typing(arguments, "").await
    }

    pub async fn run_typing(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self.command().args(arguments).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .await
            .unwrap();
        let output = tokio::time::timeout(PATIENCE, child.wait_with_output())
            .await
            .unwrap()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// One turn, through `causette ask`.
    pub async fn ask(&self, question: &str) -> Value {
        self.run(&["ask", question, "--json", "--conversation", "essai"])
            .await
            .json()
    }

    pub async fn serve(&self) -> App {
        let log = std::fs::File::create(self.path("server.log")).unwrap();
        let mut child = self.command().stderr(log).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next_line()
            .await
            .unwrap();
        let line = line.unwrap_or_else(|| {
            panic!(
                "{}",
                std::fs::read_to_string(self.path("server.log")).unwrap()
            )
        });
        let url = line.split(' ').next_back().unwrap().into();
        App {
            url,
            model: self.model.clone(),
            http: App::browser(),
            child,
            _setup: self.clone(),
        }
    }
}

pub struct App {
    pub url: String,
    pub model: ScriptedModel,
    http: reqwest::Client,
    child: Child,
    _setup: Setup,
}

impl App {
    pub async fn start() -> Self {
        Setup::new().await.serve().await
    }

    /// A client that keeps its cookies.
    pub fn browser() -> reqwest::Client {
        reqwest::Client::builder()
            .cookie_store(true)
            .no_proxy()
            .tls_certs_only([])
            .build()
            .unwrap()
    }

    /// From now on, its requests come through a proxy that names a member of that group.
    pub fn act_as_member_of(&mut self, group: &str) {
        let headers =
            ["x-user", "x-groups"].map(|name| (name.parse().unwrap(), group.parse().unwrap()));
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        self.http = client
            .default_headers(headers.into_iter().collect())
            .build()
            .unwrap();
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }

    pub async fn api(&self, method: Method, path: &str, body: Value) -> (u16, Value) {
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

    pub async fn get(&self, path: &str) -> Value {
        self.api(Method::GET, path, Value::Null).await.1
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.api(Method::POST, path, body).await
    }

    pub async fn page(&self, path: &str) -> String {
        self.request(Method::GET, path)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
    }

    /// The text of a page, as that browser gets it.
    pub async fn page_as(browser: &reqwest::Client, address: &str) -> String {
        let response = browser.get(address).send().await.unwrap();
        response.text().await.unwrap()
    }

    /// Returns the path of a new conversation, under the API.
    pub async fn conversation(&self) -> String {
        format!(
            "/conversations/{}",
            self.post("/conversations", json!({})).await.1["id"]
                .as_str()
                .unwrap()
        )
    }

    pub async fn ask(&self, conversation: &str, question: &str) -> Value {
        let (status, turn) = self
            .post(
                &format!("{conversation}/turns"),
                json!({"question": question}),
            )
            .await;
        assert_eq!(status, 200, "{turn}");
        turn
    }

    /// A new conversation in which the model runs these queries, then gives this answer, again if it is sent back.
    pub async fn replay(&self, question: &str, queries: &[impl AsRef<str>], answer: &str) -> Value {
        let conversation = self.conversation().await;
        self.replay_in(&conversation, question, queries, answer)
            .await
    }

    pub async fn replay_in(
        &self,
        conversation: &str,
        question: &str,
        queries: &[impl AsRef<str>],
        answer: &str,
    ) -> Value {
        self.model
            .will(queries.iter().map(|query| sql(query.as_ref())));
        self.model.will([says(answer), says(answer)]);
        let turn = self.ask(conversation, question).await;
        self.model.forget();
        turn
    }

    /// Like [`Self::replay`], on the page. Returns its HTML once the turn has ended.
    pub async fn replay_on_page(
        &self,
        question: &str,
        queries: &[impl AsRef<str>],
        answer: &str,
    ) -> String {
        self.model
            .will(queries.iter().map(|query| sql(query.as_ref())));
        self.model.will([says(answer)]);
        let request = self
            .request(Method::POST, "/ask")
            .form(&[("question", question)]);
        let response = request.send().await.unwrap();
        eventually("the turn ends", async || {
            let html = self.page(response.url().path()).await;
            Some(html).filter(|html| !html.contains("data-stream"))
        })
        .await
    }

    /// Asks on the page, as the person that this browser is. Returns the conversation's address once the turn has ended.
    pub async fn ask_as(&self, browser: &reqwest::Client, question: &str) -> String {
        let request = browser
            .post(format!("{}/ask", self.url))
            .form(&[("question", question)]);
        let response = request.send().await.unwrap().error_for_status().unwrap();
        eventually("the turn ends", async || {
            let page = browser.get(response.url().clone()).send().await.unwrap();
            Some(page.text().await.unwrap()).filter(|html| !html.contains("data-stream"))
        })
        .await;
        response.url().to_string()
    }

    /// The processes of its engines.
    pub fn children(&self) -> Vec<String> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.pid())).unwrap();
        let lists = threads
            .flatten()
            .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
        lists
            .collect::<String>()
            .split_whitespace()
            .map(String::from)
            .collect()
    }

    /// How many slow queries its engines are running. Each has a thread whose priority was lowered, and which ends with it.
    pub fn running_queries(&self) -> usize {
        let threads = self
            .children()
            .into_iter()
            .flat_map(|child| std::fs::read_dir(format!("/proc/{child}/task")));
        let statuses = threads
            .flatten()
            .flatten()
            .flat_map(|thread| std::fs::read_to_string(thread.path().join("stat")));
        let niceness = |status: &str| {
            status
                .rsplit(')')
                .next()?
                .split_whitespace()
                .nth(16)?
                .parse::<i32>()
                .ok()
        };
        let usual = rustix::process::getpriority_process(None).ok();
        statuses
            .filter(|status| status.contains("(query)") && niceness(status) != usual)
            .count()
    }

    pub async fn ask_streaming(&self, conversation: &str, question: &str) -> Events {
        let request = self.request(Method::POST, &format!("/api/v1{conversation}/turns"));
        Events::of(request.json(&json!({"question": question}))).await
    }

    pub fn pid(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }

    /// Sends SIGTERM, and returns the exit code.
    pub async fn terminate(mut self) -> Option<i32> {
        super::signal(self.pid(), "TERM");
        tokio::time::timeout(PATIENCE, self.child.wait())
            .await
            .unwrap()
            .unwrap()
            .code()
    }
}

pub struct Events {
    stream: BoxStream<'static, eventsource_stream::Event>,
    /// The number, name and data of each event read so far.
    pub seen: Vec<(u64, String, Value)>,
}

impl Events {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request
            .header("accept", "text/event-stream")
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap();
        Self {
            stream: response
                .bytes_stream()
                .eventsource()
                .map(Result::unwrap)
                .boxed(),
            seen: Vec::new(),
        }
    }

    /// Reads up to the next event of that name, and returns its data.
    pub async fn until(&mut self, name: &str) -> Value {
        loop {
            let next = tokio::time::timeout(PATIENCE, self.stream.next())
                .await
                .ok()
                .flatten();
            let event = next.unwrap_or_else(|| panic!("no {name} event after {:?}", self.seen));
            let data: Value = serde_json::from_str(&event.data).unwrap();
            self.seen
                .push((event.id.parse().unwrap(), event.event.clone(), data.clone()));
            if event.event == name {
                return data;
            }
        }
    }

    /// The answer as a client shows it after each event.
    pub fn drafts(&self) -> Vec<String> {
        let step = |draft: &mut String, (_, name, data): &(u64, String, Value)| {
            match name.as_str() {
                "delta" => *draft += data["text"].as_str().unwrap(),
                "answer" => *draft = data["text"].as_str().unwrap().into(),
                "turn" => *draft = data["answer"].as_str().unwrap().into(),
                _ => {}
            }
            Some(draft.clone())
        };
        self.seen.iter().scan(String::new(), step).collect()
    }
}
