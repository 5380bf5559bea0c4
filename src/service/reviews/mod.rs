//! The answers that await a reviewer: those that were marked wrong, withheld or given a caution.

mod approvals;

use std::sync::Arc;

use super::access::{Authorizer, Permit, Resource};
use super::catalog::Catalog;
use super::error::{Result, ServiceError};
use super::uploads::Uploads;
use crate::domain::{
    Approval, ConversationKey, Flag, Flagged, Principal, ResourceKind, ReviewPage, Reviewers,
    Right, Turn, Upload,
};
use crate::store::{Collection, Filed, Selection, Store};

const PAGE_SIZE: usize = 25;

pub struct Reviews {
    store: Arc<dyn Store>,
    flags: Collection<Flag>,
    approvals: Collection<Approval>,
    authorizer: Arc<Authorizer>,
    catalog: Arc<Catalog>,
    uploads: Arc<Uploads>,
}

impl Reviews {
    pub(super) fn new(
        store: Arc<dyn Store>,
        authorizer: Arc<Authorizer>,
        catalog: Arc<Catalog>,
        uploads: Arc<Uploads>,
    ) -> Self {
        Self {
            flags: Collection::new(store.clone()),
            approvals: Collection::new(store.clone()),
            store,
            authorizer,
            catalog,
            uploads,
        }
    }

    pub async fn reviewers(&self, principal: &Principal, dataset_id: &str) -> Result<Reviewers> {
        let permit = self
            .authorizer
            .authorize(principal, Resource::dataset(dataset_id), Right::Read)
            .await?;
        let has_owner = Upload::id_in(dataset_id).is_some() && permit.owner != *principal.id();
        Ok(Reviewers {
            owner: has_owner.then_some(permit.owner),
            has_admins: permit.is_reviewed_by_admins,
        })
    }

    /// Puts a turn before the reviewers of its data set if it needs that, and otherwise takes it away from them.
    pub(super) async fn note(
        &self,
        principal: &Principal,
        key: &ConversationKey,
        dataset_id: &str,
        turn: &Turn,
    ) -> Result<()> {
        if !turn.needs_review() {
            return Ok(self.flags.delete(&turn.id).await?);
        }
        let permit = self
            .authorizer
            .authorize(principal, Resource::dataset(dataset_id), Right::Read)
            .await?;
        let has_reviewer = permit.is_reviewed_by_admins || Upload::id_in(dataset_id).is_some();
        // A report's cautions would come back with each of its runs.
        if !has_reviewer || turn.purpose.is_block() {
            return Ok(());
        }
        let flag = Flag {
            conversation_id: key.id.clone(),
            is_marked_wrong: turn.is_marked_wrong(),
            is_for_admins: permit.is_reviewed_by_admins,
        };
        Ok(self
            .flags
            .overwrite(Filed::new(&turn.id, &key.owner, dataset_id, flag))
            .await?)
    }

    /// The data sets that the principal reviews, each with its upload unless it is the server's own.
    pub async fn datasets(&self, principal: &Principal) -> Result<Vec<(String, Option<Upload>)>> {
        let mut uploads = self.uploads.of_owner(principal.id()).await;
        if self.authorizer.is_admin(principal) {
            for (id, share) in self.authorizer.shared(ResourceKind::Dataset).await? {
                if share.owner != *principal.id() {
                    uploads.extend(
                        self.uploads
                            .read(principal, &id)
                            .await
                            .ok()
                            .map(|upload| upload.item),
                    );
                }
            }
        }
        let server_id = self.catalog.server_data_id();
        let server_data = self
            .permit(principal, &server_id)
            .await
            .ok()
            .map(|_| (server_id, None));
        let uploads = uploads
            .into_iter()
            .map(|upload| (Upload::dataset_id(&upload.id), Some(upload)));
        Ok(server_data.into_iter().chain(uploads).collect())
    }

    async fn permit(&self, principal: &Principal, dataset_id: &str) -> Result<Permit> {
        let permit = match Upload::id_in(dataset_id) {
            Some(id) => self.uploads.find(principal, id, Right::Read).await?.0,
            None => {
                self.authorizer
                    .authorize(principal, Resource::ServerData, Right::Read)
                    .await?
            }
        };
        if !permit.may_review {
            return Err(ServiceError::Forbidden);
        }
        Ok(permit)
    }

    /// In each data set the latest come first, and those that a person marked wrong come before all the others.
    pub async fn list(&self, principal: &Principal, offset: usize) -> Result<ReviewPage> {
        let mut flags = Vec::new();
        for (dataset_id, _) in self.datasets(principal).await? {
            let permit = self.permit(principal, &dataset_id).await?;
            let listed = self.flags.list(&dataset_id, None).await?;
            flags.extend(
                listed
                    .into_iter()
                    .filter(|flag| is_for(&permit, &flag.record)),
            );
        }
        flags.sort_by_key(|flag| !flag.record.is_marked_wrong);

        let mut page = ReviewPage {
            flagged: Vec::new(),
            next_offset: None,
        };
        for flag in flags.into_iter().skip(offset) {
            if page.flagged.len() == PAGE_SIZE {
                page.next_offset = Some(offset + PAGE_SIZE);
                break;
            }
            page.flagged.extend(self.follow(flag).await?);
        }
        Ok(page)
    }

    pub async fn read(&self, principal: &Principal, turn_id: &str) -> Result<Flagged> {
        let flag = self
            .flags
            .read(turn_id)
            .await?
            .ok_or(ServiceError::NotFound)?;
        match self.permit(principal, &flag.scope).await {
            Ok(permit) if is_for(&permit, &flag.record) => {
                self.follow(flag).await?.ok_or(ServiceError::NotFound)
            }
            Err(error @ ServiceError::Store(_)) => Err(error),
            _ => Err(ServiceError::NotFound),
        }
    }

    /// Takes an answer off the list. It comes back if its rating changes.
    pub async fn dismiss(&self, principal: &Principal, turn_id: &str) -> Result<()> {
        self.read(principal, turn_id).await?;
        Ok(self.flags.delete(turn_id).await?)
    }

    /// `None` if its turn has been deleted. The flag then goes too.
    async fn follow(&self, flag: Filed<Flag>) -> Result<Option<Flagged>> {
        let key = ConversationKey {
            owner: flag.owner,
            id: flag.record.conversation_id,
        };
        let Some(turn) = self
            .store
            .turns(&key, Selection::One(flag.id.clone()))
            .await?
            .pop()
        else {
            self.flags.delete(&flag.id).await?;
            return Ok(None);
        };
        Ok(Some(Flagged {
            dataset_id: flag.scope,
            asker: turn.asked_by.clone().unwrap_or(key.owner),
            turn,
        }))
    }
}

/// Administrators never get what was asked while the data set was its owner's alone.
fn is_for(reviewer: &Permit, flag: &Flag) -> bool {
    flag.is_for_admins || reviewer.right == Right::Own
}
