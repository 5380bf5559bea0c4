//! The URLs that pages point to. The router is built from the same functions.

use url::form_urlencoded;

pub use super::assets::assets;

pub const ASK: &str = "/ask";
pub const UPLOADS: &str = "/data";
pub const UPLOAD_PROGRESS: &str = "/data/progress";
pub const SIGN_IN: &str = "/sign-in";
pub const OIDC_START: &str = "/sign-in/start";
pub const OIDC_CALLBACK: &str = "/sign-in/callback";
pub const ACCOUNT: &str = "/account";
pub const TOKENS: &str = "/account/tokens";
pub const REVIEWS: &str = "/reviews";
pub const EVALUATION_FILE: &str = "/reviews/evaluation";
pub const SIGN_OUT: &str = "/sign-out";
pub const FORGET: &str = "/forget";
pub const SAVED_RESTORE: &str = "/saved/restore";
pub const LANGUAGE: &str = "/language";
pub const MODEL_STREAM: &str = "/model/stream";
pub const MODEL_RETRY: &str = "/model/retry";

/// An empty conversation about an upload, or about the server's own data if there is none.
pub fn welcome(upload: Option<&str>) -> String {
    match upload {
        Some(id) => format!("/?data={id}"),
        None => "/".into(),
    }
}

/// The page of an upload, or of the server's own data, opened at one of its tables.
pub fn data_table(upload: Option<&str>, table: Option<&str>) -> String {
    let url = match upload {
        Some(id) => format!("{UPLOADS}/{id}"),
        None => UPLOADS.into(),
    };
    match table {
        Some(name) => with_parameter(url, "table", name),
        None => url,
    }
}

pub fn with_parameter(url: String, name: &str, value: &str) -> String {
    let separator = if url.contains('?') { '&' } else { '?' };
    let value: String = form_urlencoded::byte_serialize(value.as_bytes()).collect();
    format!("{url}{separator}{name}={value}")
}

pub fn upload(id: &str, action: &str) -> String {
    format!("{UPLOADS}/{id}/{action}")
}

pub fn upload_file(id: &str, file: &str, action: &str) -> String {
    format!("{UPLOADS}/{id}/files/{file}/{action}")
}

pub fn conversation(id: &str) -> String {
    format!("/c/{id}")
}

/// An action on a conversation.
pub fn action(id: &str, action: &str) -> String {
    format!("/c/{id}/{action}")
}

pub fn step(id: &str, turn: &str, index: &str) -> String {
    format!("/c/{id}/turns/{turn}/steps/{index}")
}

pub fn saved(id: &str, action: &str) -> String {
    format!("/saved/{id}/{action}")
}

pub fn turn(id: &str, turn: &str, action: &str) -> String {
    format!("/c/{id}/turns/{turn}/{action}")
}

pub fn report(id: &str) -> String {
    format!("/reports/{id}")
}

/// A page of a report, or an action on it.
pub fn in_report(id: &str, action: &str) -> String {
    format!("/reports/{id}/{action}")
}

pub fn block(id: &str, block: &str) -> String {
    format!("/reports/{id}/blocks/{block}")
}

pub fn run(id: &str, run: &str) -> String {
    format!("/reports/{id}/runs/{run}")
}

/// The page on which an owner shares something. `kind` is the name of a `ResourceKind`.
pub fn sharing(kind: &str, id: &str) -> String {
    format!("/sharing/{kind}/{id}")
}

pub fn token(id: &str) -> String {
    format!("{TOKENS}/{id}/revoke")
}

/// The page on which an answer is corrected.
pub fn review(turn: &str) -> String {
    format!("{REVIEWS}/answers/{turn}")
}

pub fn approval(id: &str) -> String {
    format!("{REVIEWS}/approved/{id}/withdraw")
}
