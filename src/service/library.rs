//! What people keep from a turn: their feedback on it, and its question with the queries that answered it.

use std::sync::Arc;

use super::catalog::Catalog;
use super::conversations::Conversations;
use super::error::{Result, ServiceError};
use super::limits::MAX_SAVED_QUESTIONS;
use super::reviews::Reviews;
use super::text::checked_question;
use crate::agent::spans;
use crate::domain::{
    Feedback, GivenQuery, Principal, Rating, Right, SavedQuestion, Turn, random_id,
};
use crate::store::{SavedQuestions, Store};
use crate::telemetry::Telemetry;

/// What saving does to the questions that are saved already.
#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    /// It replaces the one that has the same wording.
    ByWording,
    /// It rewords the one that has the same queries, and refuses a wording that another one has.
    ByQueries,
}

pub struct Library {
    store: Arc<dyn Store>,
    saved: SavedQuestions,
    catalog: Arc<Catalog>,
    conversations: Arc<Conversations>,
    reviews: Arc<Reviews>,
    telemetry: Arc<Telemetry>,
}

impl Library {
    pub(super) fn new(
        store: Arc<dyn Store>,
        catalog: Arc<Catalog>,
        conversations: Arc<Conversations>,
        reviews: Arc<Reviews>,
        telemetry: Arc<Telemetry>,
    ) -> Self {
        Self {
            saved: SavedQuestions::new(store.clone()),
            store,
            catalog,
            conversations,
            reviews,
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
        let opened = conversations
            .open(principal, conversation_id, Right::Edit)
            .await?;
        let mut turn = conversations
            .turn(principal, conversation_id, turn_id)
            .await?;
        // It is not the stored answer that they have read.
        if turn.retelling.is_some() {
            return Err(ServiceError::Forbidden);
        }
        let comment = match (comment.map(str::trim), &turn.feedback) {
            (None, Some(earlier)) => earlier.comment.clone(),
            (None | Some(""), _) => String::new(),
            (Some(comment), _) => checked_question(comment)?,
        };
        let feedback = Feedback { rating, comment };
        let (key, dataset_id) = (&opened.key, &opened.conversation.dataset);
        self.store.set_feedback(key, turn_id, &feedback).await?;
        let is_public = self.catalog.is_public(dataset_id);
        spans::feedback(
            &self.telemetry,
            &key.id,
            principal.id(),
            &turn,
            &feedback,
            is_public,
        );
        turn.feedback = Some(feedback);
        self.reviews.note(principal, key, dataset_id, &turn).await?;
        Ok(turn)
    }

    /// Saves the queries that the turn's answer rests on under `wording`, or else under the turn's whole question.
    pub async fn save_question(
        &self,
        principal: &Principal,
        conversation_id: &str,
        turn_id: &str,
        wording: Option<&str>,
        saving: Saving,
    ) -> Result<SavedQuestion> {
        let conversations = &self.conversations;
        let dataset = conversations.dataset(principal, conversation_id).await?;
        let turn = conversations
            .turn_outline(principal, conversation_id, turn_id)
            .await?;
        let mut saved = SavedQuestion {
            id: random_id(),
            question: checked_question(wording.unwrap_or(turn.whole_question()))?,
            queries: turn.queries_to_save(),
        };
        if saved.queries.is_empty() {
            return Err(ServiceError::NothingToSave);
        }
        let existing = self.saved_questions(principal, dataset.id()).await?;
        let is_same = |other: &&SavedQuestion| match saving {
            Saving::ByWording => other.question == saved.question,
            Saving::ByQueries => other.queries == saved.queries,
        };
        if let Some(same) = existing.iter().find(is_same) {
            saved.id.clone_from(&same.id);
        }
        self.write(principal, dataset.id(), saved, &existing).await
    }

    pub async fn reword_saved_question(
        &self,
        principal: &Principal,
        dataset_id: &str,
        id: &str,
        wording: &str,
    ) -> Result<SavedQuestion> {
        let existing = self.saved_questions(principal, dataset_id).await?;
        let found = existing.iter().find(|saved| saved.id == id);
        let saved = SavedQuestion {
            question: checked_question(wording)?,
            ..found.cloned().ok_or(ServiceError::NotFound)?
        };
        self.write(principal, dataset_id, saved, &existing).await
    }

    /// Saves again a question that was removed, unless that has been done already.
    pub async fn restore_saved_question(
        &self,
        principal: &Principal,
        dataset_id: &str,
        question: &str,
        queries: Vec<GivenQuery>,
    ) -> Result<SavedQuestion> {
        if queries.is_empty() {
            return Err(ServiceError::NothingToSave);
        }
        let question = checked_question(question)?;
        let queries: Vec<_> = queries.into_iter().map(GivenQuery::bare).collect();
        let existing = self.saved_questions(principal, dataset_id).await?;
        let same = existing
            .iter()
            .find(|other| other.question == question && other.queries == queries);
        let id = same.map_or_else(random_id, |same| same.id.clone());
        self.write(
            principal,
            dataset_id,
            SavedQuestion {
                id,
                question,
                queries,
            },
            &existing,
        )
        .await
    }

    async fn write(
        &self,
        principal: &Principal,
        dataset_id: &str,
        saved: SavedQuestion,
        existing: &[SavedQuestion],
    ) -> Result<SavedQuestion> {
        let others: Vec<_> = existing
            .iter()
            .filter(|other| other.id != saved.id)
            .collect();
        if others.iter().any(|other| other.question == saved.question) {
            return Err(ServiceError::WordingTaken(saved.question));
        }
        if others.len() >= MAX_SAVED_QUESTIONS {
            return Err(ServiceError::TooManySaved);
        }
        self.saved.save(principal.id(), dataset_id, &saved).await?;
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

    /// What serves the model as examples: the principal's saved questions, and those that are approved for everyone.
    pub(super) async fn examples(
        &self,
        principal: &Principal,
        dataset_id: &str,
    ) -> Result<Vec<SavedQuestion>> {
        let approved = self.reviews.approvals(principal, dataset_id).await?;
        let mut examples: Vec<_> = approved.into_iter().map(SavedQuestion::from).collect();
        let mut saved = self.saved_questions(principal, dataset_id).await?;
        saved.retain(|own| {
            examples
                .iter()
                .all(|approved| approved.question != own.question)
        });
        examples.extend(saved);
        Ok(examples)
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

    pub(super) async fn delete_saved_questions(
        &self,
        principal: &Principal,
        dataset_id: &str,
    ) -> Result<()> {
        Ok(self
            .saved
            .delete_all(Some(principal.id()), dataset_id)
            .await?)
    }
}
