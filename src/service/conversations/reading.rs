//! Reads a conversation's turns, at a cost that depends on what is shown and not on how long it is.
//!
//! The outline of a turn is the turn with its large tables unread.

use std::sync::Arc;

use futures::{Stream, StreamExt, stream};

use super::{Conversations, Opened};
use crate::domain::{ConversationKey, Principal, Right, Turn, TurnPage};
use crate::scheduling::sized;
use crate::service::error::{Result, ServiceError};
use crate::store::{Selection, parse_table};

const MAX_PAGE_TURNS: usize = 10;
/// A page ends before the turn whose tables would take it past this, unless that is its only turn.
const MAX_PAGE_TABLE_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct PageRequest {
    /// The id of the page's last turn. By default, it is the latest.
    pub last_id: Option<String>,
    /// The id of a turn that the reader has already, with all those before it.
    pub known_id: Option<String>,
}

impl Conversations {
    pub async fn page(
        &self,
        principal: &Principal,
        id: &str,
        request: PageRequest,
    ) -> Result<TurnPage> {
        let opened = self.open(principal, id, Right::Read).await?;
        let key = &opened.key;
        let selection = Selection::Until {
            last_id: request.last_id,
            count: MAX_PAGE_TURNS + 1,
        };
        let outlines = self.store.turns(key, selection).await?;

        let mut page = TurnPage::default();
        let mut table_bytes = 0;
        for outline in outlines.into_iter().rev() {
            if page.turns.len() == MAX_PAGE_TURNS || request.known_id.as_ref() == Some(&outline.id)
            {
                page.earlier_id = Some(outline.id);
                break;
            }
            let mut turn = self.as_seen(&opened, self.live_or(key, outline)).await;
            let shown = shown_steps(&turn);
            table_bytes += shown
                .iter()
                .filter_map(|&index| turn.steps[index].unread_bytes)
                .sum::<usize>();
            if table_bytes > MAX_PAGE_TABLE_BYTES && !page.turns.is_empty() {
                page.earlier_id = Some(turn.id);
                break;
            }
            for index in shown {
                self.read_table(key, &mut turn, index).await?;
            }
            page.turns.push(turn);
        }
        page.turns.reverse();
        Ok(page)
    }

    /// Every question, the oldest first.
    pub async fn questions(&self, principal: &Principal, id: &str) -> Result<Vec<String>> {
        let key = self.open(principal, id, Right::Read).await?.key;
        let turns = self
            .store
            .turns(&key, Selection::LatestWithoutRows(usize::MAX))
            .await?;
        Ok(turns
            .into_iter()
            .map(|turn| turn.typed_question().into())
            .collect())
    }

    /// Every turn in full, the oldest first. Each is read only when the stream is asked for it.
    pub async fn whole_turns(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
    ) -> Result<impl Stream<Item = Result<Turn>> + use<>> {
        let opened = self.open(principal, id, Right::Read).await?;
        let outlines = self
            .store
            .turns(&opened.key, Selection::LatestWithoutRows(usize::MAX))
            .await?;
        let conversations = self.clone();
        Ok(stream::iter(outlines).then(move |outline| {
            let (conversations, opened) = (conversations.clone(), opened.clone());
            async move {
                let turn = conversations
                    .as_seen(&opened, conversations.live_or(&opened.key, outline))
                    .await;
                conversations.with_tables(&opened.key, turn).await
            }
        }))
    }

    /// A turn in full, as it was last saved.
    pub async fn turn(&self, principal: &Principal, id: &str, turn_id: &str) -> Result<Turn> {
        let opened = self.open(principal, id, Right::Read).await?;
        self.with_tables(&opened.key, self.seen_turn(&opened, turn_id).await?)
            .await
    }

    /// The same, for a reader who has an earlier state of it. Steps never change, so those are not read again.
    pub(in crate::service) async fn turn_again(
        &self,
        principal: &Principal,
        id: &str,
        known: &Turn,
    ) -> Result<Turn> {
        let opened = self.open(principal, id, Right::Read).await?;
        let mut turn = self.seen_turn(&opened, &known.id).await?;
        for (step, known_step) in turn.steps.iter_mut().zip(&known.steps) {
            if step.unread_bytes.is_some() {
                step.clone_from(known_step);
            }
        }
        self.with_tables(&opened.key, turn).await
    }

    pub async fn turn_outline(
        &self,
        principal: &Principal,
        id: &str,
        turn_id: &str,
    ) -> Result<Turn> {
        self.seen_turn(&self.open(principal, id, Right::Read).await?, turn_id)
            .await
    }

    async fn seen_turn(&self, opened: &Opened, turn_id: &str) -> Result<Turn> {
        Ok(self
            .as_seen(opened, self.stored_turn(opened, turn_id).await?)
            .await)
    }

    pub(super) async fn stored_turn(&self, opened: &Opened, turn_id: &str) -> Result<Turn> {
        let mut turns = self
            .store
            .turns(&opened.key, Selection::One(turn_id.to_owned()))
            .await?;
        turns.pop().ok_or(ServiceError::NotFound)
    }

    /// The last turn of a conversation as it is stored, with no table read. It is not for showing.
    pub(in crate::service) async fn last_turn(
        &self,
        principal: &Principal,
        id: &str,
    ) -> Result<Option<Turn>> {
        let key = match self.open(principal, id, Right::Read).await {
            Err(ServiceError::NotFound) => return Ok(None),
            outcome => outcome?.key,
        };
        Ok(self
            .store
            .turns(&key, Selection::LatestWithoutRows(1))
            .await?
            .pop())
    }

    /// A turn with the tables of those steps. A step that failed has no result, and is not found.
    pub async fn with_results(
        &self,
        principal: &Principal,
        id: &str,
        turn_id: &str,
        indexes: &[usize],
    ) -> Result<Turn> {
        let opened = self.open(principal, id, Right::Read).await?;
        let mut turn = self.seen_turn(&opened, turn_id).await?;
        for &index in indexes {
            if !turn.steps.get(index).is_some_and(|step| step.has_result()) {
                return Err(ServiceError::NotFound);
            }
            self.read_table(&opened.key, &mut turn, index).await?;
        }
        Ok(turn)
    }

    /// The store is up to a second behind a turn that is running.
    fn live_or(&self, key: &ConversationKey, stored: Turn) -> Turn {
        match self.live.find(key, &stored.id) {
            Some(live) => live.snapshot(),
            None => stored,
        }
    }

    pub(super) async fn with_tables(&self, key: &ConversationKey, mut turn: Turn) -> Result<Turn> {
        for index in 0..turn.steps.len() {
            self.read_table(key, &mut turn, index).await?;
        }
        Ok(turn)
    }

    async fn read_table(&self, key: &ConversationKey, turn: &mut Turn, index: usize) -> Result<()> {
        if turn.steps[index].unread_bytes.is_none() {
            return Ok(());
        }
        let _place = self.table_reads.take(&key.owner).await;
        let json = self.store.table_json(key, &turn.id, index).await?;
        let json = json.ok_or(ServiceError::NotFound)?;
        let step = Arc::make_mut(&mut turn.steps[index]);
        step.table = sized(json.len(), move || parse_table(&json)).await?;
        step.unread_bytes = None;
        Ok(())
    }
}

/// The other steps are under the turn's details, which are closed.
fn shown_steps(turn: &Turn) -> Vec<usize> {
    let cited = turn.cited_steps().into_iter().map(|(index, _)| index);
    let lookups = (0..turn.steps.len()).filter(|&index| turn.steps[index].is_lookup());
    cited.chain(lookups).collect()
}
