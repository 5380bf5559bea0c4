//! What people keep from a turn: their feedback on it, and its question with the query that answered it.

use std::sync::Arc;

use super::catalog::Catalog;
use super::conversations::Conversations;
use super::error::{Result, ServiceError};
use super::limits::MAX_SAVED_QUESTIONS;
use super::text::checked_question;
use crate::agent::spans;
use crate::domain::{ConversationKey, Feedback, Principal, Rating, SavedQuestion, Turn, random_id};
use crate::store::{SavedQuestions, Store};
use crate::telemetry::Telemetry;

pub struct Library {
    store: Arc<dyn Store>,
    saved: SavedQuestions,
    catalog: Arc<Catalog>,
    conversations: Arc<Conversations>,
    telemetry: Arc<Telemetry>,
}

impl Library {
    pub(super) fn new(
        store: Arc<dyn Store>,
        catalog: Arc<Catalog>,
        conversations: Arc<Conversations>,
        telemetry: Arc<Telemetry>,
    ) -> Self {
        Self {
            saved: SavedQuestions::new(store.clone()),
            store,
            catalog,
            conversations,
            telemetry,
        }
    }

    /// Replaces any earlier feedback on that turn. If no comment is given, the earlier comment is kept.
    pub async fn give_feedback(
        &self,
        principal: &Principal,
        conversation_id: &str,
        turn_id: &str,
        rating: Rating,
        comment: Option<&str>,
    ) -> Result<Turn> {
        let conversations = &self.conversations;
        let mut turn = conversations
            .turn(principal, conversation_id, turn_id)
            .await?;
        let comment = match (comment.map(str::trim), &turn.feedback) {
            (None, Some(earlier)) => earlier.comment.clone(),
            (None | Some(""), _) => String::new(),
            (Some(comment), _) => checked_question(comment)?,
        };
        let feedback = Feedback { rating, comment };
        let key = ConversationKey::new(principal, conversation_id);
        self.store.set_feedback(&key, turn_id, &feedback).await?;

        let dataset_id = conversations.dataset_id(principal, conversation_id).await?;
        let is_public = self.catalog.is_public(&dataset_id);
        spans::feedback(&self.telemetry, &key.id, &turn, &feedback, is_public);

        turn.feedback = Some(feedback);
        Ok(turn)
    }

    /// Saves the turn's last good query under `wording`, or else under the turn's own question.
    /// It replaces a saved question that has the same wording.
    pub async fn save_question(
        &self,
        principal: &Principal,
        conversation_id: &str,
        turn_id: &str,
        wording: Option<&str>,
    ) -> Result<SavedQuestion> {
        let conversations = &self.conversations;
        let dataset = conversations.dataset(principal, conversation_id).await?;
        let turn = conversations
            .turn(principal, conversation_id, turn_id)
            .await?;
        let sql = turn.query_to_save().ok_or(ServiceError::NothingToSave)?;
        let question = checked_question(wording.unwrap_or(turn.whole_question()))?;

        let existing = self.saved_questions(principal, dataset.id()).await?;
        let id = match existing.iter().find(|other| other.question == question) {
            Some(same_wording) => same_wording.id.clone(),
            None if existing.len() >= MAX_SAVED_QUESTIONS => {
                return Err(ServiceError::TooManySaved);
            }
            None => random_id(),
        };
        let saved = SavedQuestion {
            id,
            question,
            sql: sql.to_owned(),
        };
        self.saved
            .save(principal.id(), dataset.id(), &saved)
            .await?;
        Ok(saved)
    }

    /// The principal's saved questions about a data set, latest first.
    pub async fn saved_questions(
        &self,
        principal: &Principal,
        dataset_id: &str,
    ) -> Result<Vec<SavedQuestion>> {
        Ok(self.saved.list(Some(principal.id()), dataset_id).await?)
    }

    pub async fn saved_question(
        &self,
        principal: &Principal,
        dataset_id: &str,
        id: &str,
    ) -> Result<SavedQuestion> {
        let questions = self.saved_questions(principal, dataset_id).await?;
        let found = questions.into_iter().find(|saved| saved.id == id);
        found.ok_or(ServiceError::NotFound)
    }

    pub async fn delete_saved_question(&self, principal: &Principal, id: &str) -> Result<()> {
        let existed = self.saved.delete(principal.id(), id).await?;
        if !existed {
            return Err(ServiceError::NotFound);
        }
        Ok(())
    }
}
