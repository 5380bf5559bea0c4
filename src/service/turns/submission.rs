//! Starts the turn that a form asks for, once however many times the form is sent.

use super::{Task, Turns};
use crate::domain::text::digest;
use crate::domain::{Principal, random_id};
use crate::service::error::Result;
use crate::telemetry::RemoteParent;

/// Where a turn goes.
pub enum Destination<'a> {
    Conversation(&'a str),
    /// A new conversation about that upload, or else about the server's own data.
    New {
        upload_id: Option<&'a str>,
    },
}

impl Turns {
    /// Returns the id of the conversation. The same task with the same `key` is taken for a repeat, as when its reply
    /// was lost, and starts nothing.
    pub async fn submit(
        &self,
        principal: &Principal,
        destination: Destination<'_>,
        task: Task,
        key: Option<&str>,
        parent: RemoteParent,
    ) -> Result<String> {
        let submission_id = match key {
            Some(key) => submission_id(principal, key, &task),
            None => random_id(),
        };
        let id = match destination {
            Destination::Conversation(id) => id.to_owned(),
            Destination::New { .. } => submission_id.clone(),
        };
        if self.ends_with(principal, &id, &submission_id).await? {
            return Ok(id);
        }
        let mut request = self.request(principal, &id, task, parent).await?;
        request.submission_id = Some(submission_id.clone());
        if let Destination::New { upload_id } = destination {
            self.conversations
                .create_if_missing(principal, &id, upload_id)
                .await?;
        }
        let Err(error) = self.begin(principal, &id, request).await else {
            return Ok(id);
        };
        match self.conversations.last_turn(principal, &id).await {
            // Its twin came in at the same moment, and was first.
            Ok(Some(last)) if last.submission_id == Some(submission_id) => return Ok(id),
            // A question that is refused must not leave an empty conversation behind.
            Ok(None) if matches!(destination, Destination::New { .. }) => {
                let _ = self.conversations.delete(principal, &id).await;
            }
            _ => {}
        }
        Err(error)
    }

    async fn ends_with(
        &self,
        principal: &Principal,
        conversation_id: &str,
        submission_id: &str,
    ) -> Result<bool> {
        let last = self
            .conversations
            .last_turn(principal, conversation_id)
            .await?;
        Ok(last.is_some_and(|last| last.submission_id.as_deref() == Some(submission_id)))
    }
}

/// A page without scripts has one key for all that it can ask.
fn submission_id(principal: &Principal, key: &str, task: &Task) -> String {
    let content = match task {
        Task::Question(text) | Task::Trial(text) | Task::Retry(text) => text.clone(),
        Task::Queries { queries, .. } => queries.iter().map(|query| query.sql.as_str()).collect(),
        Task::Explanation(explanation) => explanation.question.clone(),
    };
    digest(&format!("{} {key} {content}", principal.id().as_str()))
}
