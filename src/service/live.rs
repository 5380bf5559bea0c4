//! A turn while this process runs it: its current state, and its events for any number of readers.

use std::sync::Arc;

use futures::stream::{BoxStream, StreamExt};
use parking_lot::Mutex;
use tokio::sync::broadcast::{self, error::RecvError};
use tokio_util::sync::CancellationToken;

use crate::domain::{ConversationKey, Event, NumberedEvent, Turn};

/// A reader that falls further behind gets a snapshot instead, so a slow one costs no memory.
const BACKLOG: usize = 128;

pub struct LiveTurn {
    pub key: ConversationKey,
    pub dataset: String,
    pub stop: CancellationToken,
    turn: Mutex<Turn>,
    events: broadcast::Sender<NumberedEvent>,
}

impl LiveTurn {
    pub fn new(key: ConversationKey, dataset: String, turn: Turn) -> Arc<Self> {
        let events = broadcast::Sender::new(BACKLOG);
        Arc::new(Self {
            key,
            dataset,
            stop: CancellationToken::new(),
            turn: Mutex::new(turn),
            events,
        })
    }

    pub fn snapshot(&self) -> Turn {
        self.turn.lock().clone()
    }

    pub fn emit(&self, event: Event) {
        let mut turn = self.turn.lock();
        let number = turn.last_event + 1;
        turn.apply(number, &event);
        // Having no reader is fine.
        let _ = self.events.send(NumberedEvent { number, event });
    }

    pub fn follow(self: Arc<Self>) -> TurnStream {
        let (turn, mut receiver) = self.subscribe();
        let events = async_stream::stream! {
            loop {
                match receiver.recv().await {
                    Ok(event) => yield event,
                    Err(RecvError::Lagged(_)) => {
                        let turn;
                        (turn, receiver) = self.subscribe();
                        yield NumberedEvent { number: turn.last_event, event: Event::Snapshot(turn.into()) };
                    }
                    Err(RecvError::Closed) => break,
                }
            }
        };
        TurnStream {
            turn,
            events: events.boxed(),
        }
    }

    /// Under one lock, so that no event is missed or read twice.
    fn subscribe(&self) -> (Turn, broadcast::Receiver<NumberedEvent>) {
        let turn = self.turn.lock();
        (turn.clone(), self.events.subscribe())
    }
}

/// A turn, and the events that move it on.
pub struct TurnStream {
    /// The turn with every event read so far applied.
    pub turn: Turn,
    pub(super) events: BoxStream<'static, NumberedEvent>,
}

impl TurnStream {
    /// `None` once the turn has ended.
    pub async fn next(&mut self) -> Option<Event> {
        if !self.turn.is_running() {
            return None;
        }
        let NumberedEvent { number, event } = self.events.next().await?;
        self.turn.apply(number, &event);
        Some(event)
    }

    pub async fn ended(mut self) -> Turn {
        while self.next().await.is_some() {}
        self.turn
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Owner, Privacy, Status};

    #[tokio::test]
    async fn a_reader_that_falls_behind_still_gets_the_whole_answer() {
        let key = ConversationKey {
            owner: Owner::local(),
            id: "c".into(),
        };
        let live = LiveTurn::new(
            key,
            "meteo".into(),
            Turn::new("?".into(), Privacy::Results, jiff::Timestamp::now()),
        );
        let mut reader = live.clone().follow();
        (0..3 * BACKLOG).for_each(|_| live.emit(Event::AnswerGrew("a".into())));

        assert!(matches!(reader.next().await, Some(Event::Snapshot(_))));
        live.emit(Event::AnswerGrew("z".into()));
        reader.next().await;

        assert_eq!(reader.turn.answer.text, "a".repeat(3 * BACKLOG) + "z");
        assert_eq!(
            (reader.turn.last_event, reader.turn.status),
            (3 * BACKLOG as u64 + 1, Status::Running)
        );
    }
}
