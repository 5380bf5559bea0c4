//! What people keep of a turn: their opinion of it, and its question.

use std::sync::Arc;

use super::{Result, Service, ServiceError, TurnStream, checked_question};
use crate::agent::spans;
use crate::domain::{ConversationKey, Feedback, Owner, Rating, SavedQuestion, Turn, random_id};
use crate::telemetry::RemoteParent;

pub const MAX_SAVED_QUESTIONS: usize = 200;

impl Service {
    /// Replaces any earlier opinion of that turn. With no comment given, the one that is there stays.
    pub async fn give_feedback(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        rating: Rating,
        comment: Option<&str>,
    ) -> Result<Turn> {
        let mut turn = self.turn(key, turn_id).await?;
        let comment = match comment.map(str::trim) {
            None => turn
                .feedback
                .take()
                .map(|feedback| feedback.comment)
                .unwrap_or_default(),
            Some("") => String::new(),
            Some(comment) => checked_question(comment)?,
        };
        let feedback = Feedback { rating, comment };
        self.store.set_feedback(key, turn_id, &feedback).await?;
        let is_public = self.dataset.is_public && self.dataset_id(key).await? == self.dataset.id;
        spans::feedback(&self.telemetry, &key.id, &turn, &feedback, is_public);
        Ok(Turn {
            feedback: Some(feedback),
            ..turn
        })
    }

    /// Saves the turn's last good query, under its question or other words. Saving the same words again replaces it.
    pub async fn save_question(
        self: &Arc<Self>,
        key: &ConversationKey,
        turn_id: &str,
        wording: Option<&str>,
    ) -> Result<SavedQuestion> {
        let dataset = self.data_of(key).await?;
        let turn = self.turn(key, turn_id).await?;
        let sql = turn
            .query_to_save()
            .ok_or(ServiceError::NothingToSave)?
            .to_owned();
        let question = checked_question(wording.unwrap_or(turn.whole_question()))?;
        let saved = self.saved_questions(&key.owner, &dataset.id).await?;
        let id = match saved.iter().find(|other| other.question == question) {
            Some(same) => same.id.clone(),
            None if saved.len() >= MAX_SAVED_QUESTIONS => return Err(ServiceError::TooManySaved),
            None => random_id(),
        };
        let saved = SavedQuestion { id, question, sql };
        crate::store::SavedQuestions::new(self.store.clone())
            .save(&key.owner, &dataset.id, &saved)
            .await?;
        Ok(saved)
    }

    pub async fn saved_questions(
        &self,
        owner: &Owner,
        dataset_id: &str,
    ) -> Result<Vec<SavedQuestion>> {
        Ok(crate::store::SavedQuestions::new(self.store.clone())
            .list(Some(owner), dataset_id)
            .await?)
    }

    pub async fn saved_question(
        &self,
        owner: &Owner,
        dataset_id: &str,
        id: &str,
    ) -> Result<SavedQuestion> {
        self.saved_questions(owner, dataset_id)
            .await?
            .into_iter()
            .find(|saved| saved.id == id)
            .ok_or(ServiceError::NotFound)
    }

    pub async fn forget_question(&self, owner: &Owner, id: &str) -> Result<()> {
        crate::store::SavedQuestions::new(self.store.clone())
            .delete(owner, id)
            .await?
            .then_some(())
            .ok_or(ServiceError::NotFound)
    }

    /// A turn whose query is given: a saved question, or SQL that the person wrote. No model is called.
    pub async fn run_query(
        self: &Arc<Self>,
        key: &ConversationKey,
        question: &str,
        sql: &str,
        parent: RemoteParent,
    ) -> Result<TurnStream> {
        self.begin(
            key,
            checked_question(question)?,
            Some(sql.replace("\r\n", "\n")),
            None,
            parent,
        )
        .await
    }
}
