//! What an owner shares, and with whom.

mod row_rules;

use std::sync::Arc;

use super::access::Authorizer;
use super::conversations::Conversations;
use super::error::{Result, ServiceError};
use super::limits::MAX_GRANTS;
use super::reports::Reports;
use super::uploads::Uploads;
use crate::domain::{Audience, Grant, Principal, ResourceKind, Right, Share, Shareable, Upload};

pub struct Shares {
    authorizer: Arc<Authorizer>,
    uploads: Arc<Uploads>,
    reports: Arc<Reports>,
    conversations: Arc<Conversations>,
}

impl Shares {
    pub(super) fn new(
        authorizer: Arc<Authorizer>,
        uploads: Arc<Uploads>,
        reports: Arc<Reports>,
        conversations: Arc<Conversations>,
    ) -> Self {
        Self {
            authorizer,
            uploads,
            reports,
            conversations,
        }
    }

    /// It fails for anyone but the owner.
    pub async fn read(
        &self,
        principal: &Principal,
        kind: ResourceKind,
        id: &str,
    ) -> Result<Shareable> {
        let (title, dataset_id) = match kind {
            ResourceKind::Dataset => (
                self.uploads.find(principal, id, Right::Own).await?.1.name,
                Upload::dataset_id(id),
            ),
            ResourceKind::Report => {
                let report = self.reports.read_for(principal, id, Right::Own).await?.item;
                (report.title, report.dataset)
            }
            ResourceKind::Conversation => {
                let conversation = self
                    .conversations
                    .open(principal, id, Right::Own)
                    .await?
                    .conversation;
                (conversation.title, conversation.dataset)
            }
        };
        let share = self
            .authorizer
            .share(kind, id)
            .await?
            .filter(|share| share.owner == *principal.id());
        Ok(Shareable {
            title,
            upload_id: Upload::id_in(&dataset_id).map(String::from),
            share: share.map(|share| share.record).unwrap_or_default(),
        })
    }

    /// Who a conversation is shared with, which whoever writes in it should know.
    pub async fn readers_of(
        &self,
        principal: &Principal,
        conversation_id: &str,
    ) -> Result<Vec<Audience>> {
        let owner = self
            .conversations
            .open(principal, conversation_id, Right::Edit)
            .await?
            .key
            .owner;
        let share = self
            .authorizer
            .share(ResourceKind::Conversation, conversation_id)
            .await?;
        let grants = share
            .filter(|share| share.owner == owner)
            .map(|share| share.record.grants);
        let other_owner = owner
            .name()
            .filter(|_| owner != *principal.id())
            .map(|name| Audience::Person(name.into()));
        Ok(other_owner
            .into_iter()
            .chain(grants.into_iter().flatten().map(|grant| grant.to))
            .collect())
    }

    pub fn has_admins(&self) -> bool {
        self.authorizer.has_admins()
    }

    /// Replaces all the grants.
    pub async fn replace_grants(
        &self,
        principal: &Principal,
        kind: ResourceKind,
        id: &str,
        grants: &[Grant],
    ) -> Result<Share> {
        self.change(principal, kind, id, |share| {
            share.grants.clear();
            grants.iter().try_for_each(|grant| add(share, grant))
        })
        .await
    }

    /// Replaces any grant to the same audience.
    pub async fn grant(
        &self,
        principal: &Principal,
        kind: ResourceKind,
        id: &str,
        grant: &Grant,
    ) -> Result<Share> {
        self.change(principal, kind, id, |share| add(share, grant))
            .await
    }

    pub async fn revoke(
        &self,
        principal: &Principal,
        kind: ResourceKind,
        id: &str,
        audience: &Audience,
    ) -> Result<Share> {
        self.change(principal, kind, id, |share| {
            share.grants.retain(|grant| grant.to != *audience);
            Ok(())
        })
        .await
    }

    async fn change(
        &self,
        principal: &Principal,
        kind: ResourceKind,
        id: &str,
        apply: impl Fn(&mut Share) -> Result<()>,
    ) -> Result<Share> {
        self.read(principal, kind, id).await?;
        self.authorizer
            .change_share(principal.id(), kind, id, apply)
            .await
    }
}

fn add(share: &mut Share, grant: &Grant) -> Result<()> {
    if grant.right == Right::Own {
        return Err(ServiceError::BadGrant);
    }
    share.grants.retain(|other| other.to != grant.to);
    if share.grants.len() >= MAX_GRANTS {
        return Err(ServiceError::TooManyGrants);
    }
    share.grants.push(grant.clone());
    share.grants.sort_by(|one, other| one.to.cmp(&other.to));
    Ok(())
}
