//! A model server that gives scripted replies, and keeps the requests.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    parts: Vec<Part>,
}

#[derive(Clone)]
enum Part {
    Text(String),
    /// Waits for [`ScriptedModel::resume`].
    Pause,
}

fn chunk(delta: Value, finish: Option<&str>) -> Part {
    Part::Text(format!(
        "data: {}\n\n",
        json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
    ))
}

fn stream(mut parts: Vec<Part>, finish: &str) -> Reply {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 60}});
    parts.push(chunk(json!({}), Some(finish)));
    parts.push(Part::Text(format!(
        "data: {}\n\ndata: [DONE]\n\n",
        json!({"choices": [], "usage": usage})
    )));
    Reply {
        status: 200,
        headers: vec![("content-type".into(), "text/event-stream".into())],
        parts,
    }
}

/// Text, sent word by word. The stream pauses at each `⏸`.
pub fn says(text: &str) -> Reply {
    let part = |word: &str| {
        if word.trim() == "⏸" {
            Part::Pause
        } else {
            chunk(json!({"content": word}), None)
        }
    };
    stream(text.split_inclusive(' ').map(part).collect(), "stop")
}

pub fn call(tool: &str, arguments: &str) -> Reply {
    let (start, end) = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
    let first = json!({"index": 0, "id": "call_1", "type": "function", "function": {"name": tool, "arguments": start}});
    let second = json!({"index": 0, "function": {"arguments": end}});
    stream(
        [first, second]
            .map(|call| chunk(json!({"tool_calls": [call]}), None))
            .into(),
        "tool_calls",
    )
}

pub fn sql(query: &str) -> Reply {
    call("run_sql", &json!({"sql": query}).to_string())
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self {
            status,
            headers: vec![("retry-after-ms".into(), "1".into())],
            parts: Vec::new(),
        }
    }

    /// The same reply, with some text before it.
    pub fn after_saying(mut self, text: &str) -> Self {
        self.parts.insert(0, chunk(json!({"content": text}), None));
        self
    }

    /// A file of `tests/fixtures/providers`: a comment, a status, headers, an empty line and a body.
    pub fn fixture(name: &str) -> Self {
        let path = format!(
            "{}/tests/fixtures/providers/{name}.http",
            env!("CARGO_MANIFEST_DIR")
        );
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
        assert!(
            text.starts_with("# Written, not recorded.") || text.starts_with("# Recorded"),
            "{name} has no label"
        );
        let (head, body) = text.split_once("\n\n").unwrap();
        let mut lines = head.lines().filter(|line| !line.starts_with('#'));
        let status = lines.next().unwrap().parse().unwrap();
        let headers = lines
            .map(|line| line.split_once(": ").unwrap())
            .map(|(name, value)| (name.into(), value.into()));
        Self {
            status,
            headers: headers.collect(),
            parts: vec![Part::Text(format!("{body}\n"))],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Received {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Received {
    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    pub fn roles(&self) -> Vec<&str> {
        self.messages()
            .iter()
            .map(|message| message["role"].as_str().unwrap())
            .collect()
    }

    pub fn system(&self) -> &str {
        self.messages()[0]["content"].as_str().unwrap()
    }

    pub fn last_message(&self) -> &str {
        self.messages().last().unwrap()["content"].as_str().unwrap()
    }

    /// All that follows the system prompt, as JSON.
    pub fn conversation(&self) -> String {
        json!(self.messages()[1..]).to_string()
    }
}

struct Script {
    replies: Mutex<VecDeque<Reply>>,
    received: Mutex<Vec<Received>>,
    resumptions: Semaphore,
    open_replies: AtomicUsize,
    /// The body of `GET /v1/models`.
    listing: Mutex<Value>,
}

#[derive(Clone)]
pub struct ScriptedModel {
    pub url: String,
    script: Arc<Script>,
}

impl ScriptedModel {
    pub async fn start() -> Self {
        let (replies, received, open_replies) = Default::default();
        let script = Arc::new(Script {
            replies,
            received,
            resumptions: Semaphore::new(0),
            open_replies,
            listing: Mutex::default(),
        });
        let mut model = Self {
            url: String::new(),
            script,
        };
        model.url = super::serve(model.router()).await;
        model
    }

    pub fn router(&self) -> Router {
        Router::new()
            .route("/v1/models", get(list_models))
            .fallback(respond)
            .with_state(self.script.clone())
    }

    pub fn holds(&self, models: Value) {
        *self.script.listing.lock().unwrap() = json!({"object": "list", "data": models});
    }

    pub fn will(&self, replies: impl IntoIterator<Item = Reply>) {
        self.script.replies.lock().unwrap().extend(replies);
    }

    /// Drops the replies that were not asked for.
    pub fn forget(&self) {
        self.script.replies.lock().unwrap().clear();
    }

    /// How many requests have come.
    pub fn calls(&self) -> usize {
        self.script.received.lock().unwrap().len()
    }

    pub fn resume(&self) {
        self.script.resumptions.add_permits(1);
    }

    pub fn requests(&self) -> Vec<Received> {
        self.script.received.lock().unwrap().clone()
    }

    pub fn last_request(&self) -> Received {
        self.requests().pop().unwrap()
    }

    /// Replies that have begun, and that neither side has ended.
    pub fn open_replies(&self) -> usize {
        self.script.open_replies.load(Ordering::SeqCst)
    }
}

struct OpenReply(Arc<Script>);

impl Drop for OpenReply {
    fn drop(&mut self) {
        self.0.open_replies.fetch_sub(1, Ordering::SeqCst);
    }
}

async fn list_models(State(script): State<Arc<Script>>) -> Json<Value> {
    Json(script.listing.lock().unwrap().clone())
}

async fn respond(
    State(script): State<Arc<Script>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    script.received.lock().unwrap().push(Received {
        uri: uri.to_string(),
        headers,
        body,
    });
    let unscripted = Reply {
        parts: vec![Part::Text("the script has no reply left".into())],
        ..Reply::status(418)
    };
    let Reply {
        status,
        headers,
        parts,
    } = script
        .replies
        .lock()
        .unwrap()
        .pop_front()
        .unwrap_or(unscripted);
    script.open_replies.fetch_add(1, Ordering::SeqCst);
    let open = OpenReply(script);
    let body = async_stream::stream! {
        for part in parts {
            match part {
                Part::Text(text) => yield Ok::<_, std::convert::Infallible>(text),
                Part::Pause => open.0.resumptions.acquire().await.unwrap().forget(),
            }
        }
        drop(open);
    };
    let response = headers.iter().fold(
        Response::builder().status(status),
        |response, (name, value)| response.header(name, value),
    );
    response.body(Body::from_stream(body)).unwrap()
}
