//! Asks a server which models it holds, when `--model` names none. vLLM refuses any name but its own.

use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;

use super::transport::Transport;

const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct ModelList {
    /// `None` until the server has been reached.
    names: Mutex<Option<Vec<String>>>,
}

#[derive(Deserialize)]
struct Listing {
    data: Vec<ListedModel>,
}

#[derive(Deserialize)]
struct ListedModel {
    id: String,
    /// The model that this one adapts.
    parent: Option<String>,
}

impl ModelList {
    /// Empty if a model was named, or if the server does not say.
    pub async fn names(&self, transport: &Transport) -> Vec<String> {
        if let Some(names) = self.names.lock().clone() {
            return names;
        }
        let names = fetch(transport).await;
        self.names.lock().clone_from(&names);
        names.unwrap_or_default()
    }

    /// The server may have been started again, on another model.
    pub fn forget(&self) {
        *self.names.lock() = None;
    }
}

async fn fetch(transport: &Transport) -> Option<Vec<String>> {
    let url = transport.endpoint.models_url.clone()?;
    let response = transport.get(url).timeout(TIMEOUT).send().await.ok()?;
    let Ok(listing) = response.json::<Listing>().await else {
        return Some(Vec::new());
    };
    let models = listing
        .data
        .into_iter()
        .filter(|model| model.parent.is_none());
    Some(models.map(|model| model.id).collect())
}
