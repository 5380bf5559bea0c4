//! The turns that this process is running: the current state of each, and its events for any number of readers.

use std::collections::HashMap;
use std::sync::Arc;

use futures::stream::{BoxStream, StreamExt};
use parking_lot::Mutex;
use tokio::sync::broadcast::{self, error::RecvError};
use tokio_util::sync::CancellationToken;

use crate::domain::{Activity, ConversationKey, Event, NumberedEvent, Turn};

/// A reader that is more events behind than this gets a snapshot instead, so a slow reader costs no memory.
const BACKLOG: usize = 128;

#[derive(Default)]
pub struct LiveTurns {
    by_id: Mutex<HashMap<String, Arc<LiveTurn>>>,
}

impl LiveTurns {
    pub fn insert(&self, key: ConversationKey, dataset_id: &str, turn: Turn) -> Arc<LiveTurn> {
        let turn_id = turn.id.clone();
        let live = Arc::new(LiveTurn {
            key,
            dataset_id: dataset_id.to_owned(),
            stop: CancellationToken::new(),
            turn: Mutex::new(turn),
            events: broadcast::Sender::new(BACKLOG),
        });
        self.by_id.lock().insert(turn_id, live.clone());
        live
    }

    pub fn remove(&self, turn_id: &str) {
        self.by_id.lock().remove(turn_id);
    }

    /// Finds a turn only if it belongs to that conversation.
    pub fn find(&self, key: &ConversationKey, turn_id: &str) -> Option<Arc<LiveTurn>> {
        let by_id = self.by_id.lock();
        by_id.get(turn_id).filter(|live| live.key == *key).cloned()
    }

    pub fn stop_in_conversation(&self, key: &ConversationKey) {
        for live in self.by_id.lock().values() {
            if live.key == *key {
                live.stop();
            }
        }
    }

    pub fn stop_on_dataset(&self, dataset_id: &str) {
        for live in self.by_id.lock().values() {
            if live.dataset_id == dataset_id {
                live.stop();
            }
        }
    }
}

pub struct LiveTurn {
    key: ConversationKey,
    dataset_id: String,
    stop: CancellationToken,
    turn: Mutex<Turn>,
    events: broadcast::Sender<NumberedEvent>,
}

impl LiveTurn {
    pub fn snapshot(&self) -> Turn {
        self.turn.lock().clone()
    }

    pub fn activity(&self) -> Option<Activity> {
        self.turn.lock().activity.clone()
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    /// Resolves once [`Self::stop`] has been called.
    pub async fn stopped(&self) {
        self.stop.cancelled().await;
    }

    /// Applies an event to the turn, and sends it to the readers.
    pub fn emit(&self, event: Event) {
        let mut turn = self.turn.lock();
        let number = turn.last_event + 1;
        turn.apply(number, &event);
        // This fails only when there is no reader, which is fine.
        let _ = self.events.send(NumberedEvent { number, event });
    }

    pub fn follow(self: Arc<Self>) -> TurnStream {
        let (turn, mut receiver) = self.subscribe();
        let events = async_stream::stream! {
            loop {
                match receiver.recv().await {
                    Ok(event) => yield event,
                    Err(RecvError::Lagged(_)) => {
                        let (latest, new_receiver) = self.subscribe();
                        receiver = new_receiver;
                        yield snapshot_event(Arc::new(latest));
                    }
                    Err(RecvError::Closed) => break,
                }
            }
        };
        TurnStream::new(turn, events.boxed())
    }

    /// Takes the turn and its later events under one lock, so that no event is missed or read twice.
    fn subscribe(&self) -> (Turn, broadcast::Receiver<NumberedEvent>) {
        let turn = self.turn.lock();
        (turn.clone(), self.events.subscribe())
    }
}

/// The event that brings a reader up to date, whatever it has missed.
pub fn snapshot_event(turn: Arc<Turn>) -> NumberedEvent {
    NumberedEvent {
        number: turn.last_event,
        event: Event::Snapshot(turn),
    }
}

/// A turn, and the events that change it from there on.
pub struct TurnStream {
    /// The turn, with every event that has been read so far applied to it.
    pub turn: Turn,
    events: BoxStream<'static, NumberedEvent>,
}

impl TurnStream {
    pub(super) fn new(turn: Turn, events: BoxStream<'static, NumberedEvent>) -> Self {
        Self { turn, events }
    }

    /// Returns `None` once the turn has ended.
    pub async fn next(&mut self) -> Option<Event> {
        if !self.turn.is_running() {
            return None;
        }
        let NumberedEvent { number, event } = self.events.next().await?;
        self.turn.apply(number, &event);
        Some(event)
    }

    /// Waits for the turn to end, and returns it.
    pub async fn ended(mut self) -> Turn {
        self.read_to_end().await;
        self.turn
    }

    pub(super) async fn read_to_end(&mut self) {
        while self.next().await.is_some() {}
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::domain::{Principal, Privacy, Status};

    #[tokio::test]
    async fn a_reader_that_falls_behind_still_gets_the_whole_answer() {
        let key = ConversationKey::new(&Principal::local(), "c");
        let turn = Turn::new("?".into(), Privacy::Results, Timestamp::now());
        let live = LiveTurns::default().insert(key, "meteo", turn);
        let mut reader = live.clone().follow();
        for _ in 0..3 * BACKLOG {
            live.emit(Event::AnswerGrew("a".into()));
        }

        assert!(matches!(reader.next().await, Some(Event::Snapshot(_))));
        live.emit(Event::AnswerGrew("z".into()));
        reader.next().await;

        assert_eq!(reader.turn.answer.text, "a".repeat(3 * BACKLOG) + "z");
        assert_eq!(reader.turn.last_event, 3 * BACKLOG as u64 + 1);
        assert_eq!(reader.turn.status, Status::Running);
    }
}
