//! Who is asking, and who owns what is stored.

use serde::{Deserialize, Serialize};

use super::random_id;

/// The person or program that makes a request. Every use case takes one.
#[derive(Clone, Debug)]
pub struct Principal {
    id: Owner,
}

impl Principal {
    pub fn new(id: Owner) -> Self {
        Self { id }
    }

    /// The principal that the terminal and the API share.
    pub fn local() -> Self {
        Self::new(Owner::local())
    }

    /// The id that this principal's conversations, uploads and saved questions are stored under.
    pub fn id(&self) -> &Owner {
        &self.id
    }
}

/// A principal's id. It is part of the stored formats, so its text must not change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner(String);

impl Owner {
    /// The id of the terminal and the API.
    pub fn local() -> Self {
        Self("local".into())
    }

    /// The id of a person whom a sign-in proxy has named. It is the same on every device.
    pub fn named(name: &str) -> Self {
        Self(format!("user:{name}"))
    }

    /// An id for a new browser. It is not the cookie's own id, so it survives when the cookie is renewed.
    pub fn new_browser() -> Self {
        Self(format!("browser:{}", random_id()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
