//! What a person can do, whichever way they came in. Every use case takes the owner along with the id.

mod admission;
mod dataset;
mod error;
mod evaluation;
mod export;
mod library;
mod lifecycle;
mod live;
mod runner;
mod uploads;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::admission::Admission;
pub use self::dataset::{Dataset, DatasetError};
pub use self::error::ServiceError;
pub use self::evaluation::{Case, Score};
pub use self::export::{Export, Rows};
use self::live::LiveTurn;
pub use self::live::TurnStream;
use self::uploads::Uploads;
pub use self::uploads::{Intake, Revision};
use crate::config::{Settings, SettingsError};
use crate::domain::text::{clip, one_line};
use crate::domain::{
    Conversation, ConversationKey, Event, NumberedEvent, Owner, Turn, Upload, random_id,
};
pub use crate::import::Progress;
use crate::model::ModelHandle;
pub use crate::source::{is_engine, run_engine};
use crate::store::{Begun, Opening, Selection, Store};
use crate::telemetry::{RemoteParent, Telemetry};

pub const MAX_QUESTION_CHARACTERS: usize = 4000;
const CONCURRENT_EXPORTS: usize = 2;
const MAX_TITLE_BYTES: usize = 120;
const LISTED_CONVERSATIONS: usize = 200;
/// How often a turn that another process runs is read again.
const POLL_INTERVAL: Duration = Duration::from_millis(300);
const STOP_PATIENCE: Duration = Duration::from_secs(5);

type Result<T> = std::result::Result<T, ServiceError>;

pub struct Service {
    /// The data that the settings name.
    pub dataset: Arc<Dataset>,
    pub settings: Settings,
    pub model: ModelHandle,
    pub store: Arc<dyn Store>,
    pub telemetry: Telemetry,
    uploads: Uploads,
    admission: Admission,
    /// The turns that this process runs, by id.
    live: Mutex<HashMap<String, Arc<LiveTurn>>>,
    exports: Semaphore,
    tasks: TaskTracker,
    closing: CancellationToken,
}

impl Service {
    pub fn new(
        dataset: Dataset,
        model: ModelHandle,
        store: Arc<dyn Store>,
        telemetry: Telemetry,
        settings: &Settings,
    ) -> std::result::Result<Arc<Self>, SettingsError> {
        let (dataset, uploads) = (
            Arc::new(dataset),
            Uploads::new(&settings.server.state_dir()?),
        );
        let admission = Admission::new(&settings.limits);
        let (settings, exports) = (settings.clone(), Semaphore::new(CONCURRENT_EXPORTS));
        let (live, tasks, closing) = Default::default();
        Ok(Arc::new(Self {
            dataset,
            settings,
            model,
            store,
            telemetry,
            uploads,
            admission,
            live,
            exports,
            tasks,
            closing,
        }))
    }

    /// Opens the conversation of that id, or a new one with a random id. It is about one of the owner's uploads, or
    /// else the server's own data.
    pub async fn open_conversation(
        &self,
        owner: Owner,
        id: Option<String>,
        upload: Option<&str>,
    ) -> Result<ConversationKey> {
        let dataset = self.checked_dataset_id(&owner, upload).await?;
        let key = ConversationKey {
            owner,
            id: id.unwrap_or_else(random_id),
        };
        self.store.create_conversation(&key, &dataset).await?;
        Ok(key)
    }

    pub async fn checked_dataset_id(&self, owner: &Owner, upload: Option<&str>) -> Result<String> {
        match upload {
            Some(id) => self.upload(owner, id).await.map(|_| Upload::dataset_id(id)),
            None => Ok(self.dataset.id.clone()),
        }
    }

    /// Those whose title or questions hold every word of `search`.
    pub async fn conversations(&self, owner: &Owner, search: &str) -> Result<Vec<Conversation>> {
        Ok(self
            .store
            .conversations(owner, search, LISTED_CONVERSATIONS)
            .await?)
    }

    pub async fn rename(&self, key: &ConversationKey, wording: &str) -> Result<()> {
        self.store
            .rename(key, &title(&checked_question(wording)?))
            .await?
            .then_some(())
            .ok_or(ServiceError::NotFound)
    }

    pub async fn conversation(&self, key: &ConversationKey) -> Result<(Conversation, Vec<Turn>)> {
        let conversation = self
            .store
            .conversation(key)
            .await?
            .ok_or(ServiceError::NotFound)?;
        let mut turns = self.store.turns(key, Selection::All).await?;
        if let Some(last) = turns.last_mut()
            && let Some(live) = self.live_turn(key, &last.id)
        {
            *last = live.snapshot();
        }
        Ok((conversation, turns))
    }

    pub async fn delete_conversation(&self, key: &ConversationKey) -> Result<()> {
        self.live
            .lock()
            .values()
            .filter(|live| live.key == *key)
            .for_each(|live| live.stop.cancel());
        self.store
            .delete_conversation(key)
            .await?
            .then_some(())
            .ok_or(ServiceError::NotFound)
    }

    /// Stores the question and starts to answer it. The turn goes on whether or not anyone reads the stream.
    pub async fn ask(
        self: &Arc<Self>,
        key: &ConversationKey,
        question: &str,
        parent: RemoteParent,
    ) -> Result<TurnStream> {
        self.begin(key, checked_question(question)?, None, None, parent)
            .await
    }

    /// Asks a turn's question again. A last turn that has no answer gives way to the new one.
    pub async fn retry(
        self: &Arc<Self>,
        key: &ConversationKey,
        turn_id: &str,
        parent: RemoteParent,
    ) -> Result<TurnStream> {
        let Turn {
            question,
            given_sql,
            ..
        } = self.turn(key, turn_id).await?;
        let last = self
            .store
            .turns(key, Selection::LatestWithoutRows(1))
            .await?
            .pop();
        let replaces = last
            .filter(|last| last.id == turn_id && last.is_worth_retrying())
            .map(|last| last.id);
        self.begin(key, question, given_sql, replaces, parent).await
    }

    async fn begin(
        self: &Arc<Self>,
        key: &ConversationKey,
        question: String,
        given_sql: Option<String>,
        replaces: Option<String>,
        parent: RemoteParent,
    ) -> Result<TurnStream> {
        let place = self.admit(&key.owner, given_sql.is_none()).await?;
        let dataset = self.data_of(key).await?;
        let title = title(&question);
        let turn = Turn {
            given_sql,
            ..Turn::new(question, dataset.privacy(), Timestamp::now())
        };
        let opening = Opening {
            turn,
            lease: runner::LEASE,
            title,
            replaces,
        };

        // In a task, since a request that is dropped between storing and starting must not strand the turn.
        let (service, key) = (self.clone(), key.clone());
        let started = self.tasks.spawn(async move {
            let turn = opening.turn.clone();
            match service.store.begin_turn(&key, opening).await? {
                Begun::Running => Ok(runner::start(&service, dataset, key, turn, &parent, place)),
                Begun::Busy => Err(ServiceError::Busy),
                Begun::NoConversation => Err(ServiceError::NotFound),
            }
        });
        started.await.unwrap_or(Err(ServiceError::NotFound))
    }

    /// A turn as it stands, then what happens to it until it ends.
    pub async fn follow(
        self: &Arc<Self>,
        key: &ConversationKey,
        turn_id: &str,
    ) -> Result<TurnStream> {
        if let Some(live) = self.live_turn(key, turn_id) {
            return Ok(live.follow());
        }
        let first = self.turn(key, turn_id).await?;
        let (service, key) = (self.clone(), key.clone());
        let mut turn = Arc::new(first.clone());
        let events = async_stream::stream! {
            while turn.is_running() && !service.closing.is_cancelled() {
                tokio::time::sleep(POLL_INTERVAL).await;
                let Ok(latest) = service.turn(&key, &turn.id).await else { break };
                if latest != *turn {
                    turn = Arc::new(latest);
                    yield NumberedEvent { number: turn.last_event, event: Event::Snapshot(turn.clone()) };
                }
            }
        };
        Ok(TurnStream {
            turn: first,
            events: events.boxed(),
        })
    }

    /// The body of each request that the turn made to the model.
    pub async fn requests(&self, key: &ConversationKey, turn_id: &str) -> Result<Vec<String>> {
        self.turn(key, turn_id).await?;
        Ok(self.store.requests(key, turn_id).await?)
    }

    /// Stops a turn, wherever it runs, and returns it as it ended.
    pub async fn stop(self: &Arc<Self>, key: &ConversationKey, turn_id: &str) -> Result<Turn> {
        let mut stream = self.follow(key, turn_id).await?;
        match self.live_turn(key, turn_id) {
            Some(live) => live.stop.cancel(),
            None => self.store.request_stop(key, turn_id).await?,
        }
        let _ = tokio::time::timeout(STOP_PATIENCE, async {
            while stream.next().await.is_some() {}
        })
        .await;
        Ok(stream.turn)
    }

    /// Stops whichever turn holds the conversation.
    pub async fn stop_latest(self: &Arc<Self>, key: &ConversationKey) -> Result<Turn> {
        let latest = self
            .store
            .turns(key, Selection::LatestWithoutRows(1))
            .await?
            .pop();
        self.stop(key, &latest.ok_or(ServiceError::NotFound)?.id)
            .await
    }

    pub async fn turn(&self, key: &ConversationKey, turn_id: &str) -> Result<Turn> {
        self.store
            .turns(key, Selection::One(turn_id.into()))
            .await?
            .pop()
            .ok_or(ServiceError::NotFound)
    }

    /// The id of the data set that a conversation began on.
    pub async fn dataset_id(&self, key: &ConversationKey) -> Result<String> {
        Ok(self
            .store
            .conversation(key)
            .await?
            .ok_or(ServiceError::NotFound)?
            .dataset)
    }

    async fn data_of(self: &Arc<Self>, key: &ConversationKey) -> Result<Arc<Dataset>> {
        self.data_known_as(&key.owner, &self.dataset_id(key).await?)
            .await
    }

    pub async fn data_known_as(
        self: &Arc<Self>,
        owner: &Owner,
        dataset_id: &str,
    ) -> Result<Arc<Dataset>> {
        match Upload::id_in(dataset_id) {
            None if dataset_id != self.dataset.id => {
                Err(ServiceError::OtherData(dataset_id.into()))
            }
            upload => self.data(owner, upload).await,
        }
    }

    fn live_turn(&self, key: &ConversationKey, turn_id: &str) -> Option<Arc<LiveTurn>> {
        self.live
            .lock()
            .get(turn_id)
            .filter(|live| live.key == *key)
            .cloned()
    }
}

fn title(text: &str) -> String {
    clip(&one_line(text), MAX_TITLE_BYTES).into()
}

pub fn checked_question(question: &str) -> Result<String> {
    let question = question.trim().replace("\r\n", "\n");
    match question.chars().count() {
        0 => Err(ServiceError::EmptyQuestion),
        1..=MAX_QUESTION_CHARACTERS => Ok(question),
        _ => Err(ServiceError::LongQuestion),
    }
}
