//! Decides what a principal may do with a data set, a report or a conversation. Every use case asks
//! [`Authorizer::authorize`], and nothing is cached, so a change applies to the next request on every replica.

use std::sync::Arc;

use crate::config::AccessFile;
use crate::domain::{
    Audience, ConversationKey, Held, Owner, Policy, Principal, Report, ResourceKind, Right,
    RowRule, Run, Share, Upload, UploadRules, ValueRule, is_linked_id,
};
use crate::service::error::{Result, ServiceError};
use crate::sql::DUCKDB;
use crate::store::{Collection, Filed, Store};

/// What is shared with nobody is filed apart, so that nobody's list of shared things has to read it.
const UNSHARED_SCOPE: &str = "unshared";
const MAX_SEPARATE_VALUES: usize = 20;

#[derive(Clone, Copy)]
pub enum Resource<'a> {
    /// The server's own data.
    ServerData,
    Upload(&'a str),
    Report(&'a str),
    Conversation(&'a str),
}

impl<'a> Resource<'a> {
    /// The data set that a conversation or a report refers to.
    pub fn dataset(id: &'a str) -> Self {
        Upload::id_in(id).map_or(Self::ServerData, Self::Upload)
    }

    pub fn new(kind: ResourceKind, id: &'a str) -> Self {
        match kind {
            ResourceKind::Dataset => Self::Upload(id),
            ResourceKind::Report => Self::Report(id),
            ResourceKind::Conversation => Self::Conversation(id),
        }
    }

    /// Someone with no right to it must not learn that it exists.
    fn not_found(self) -> ServiceError {
        match self {
            Self::ServerData | Self::Upload(_) => ServiceError::NoDataset,
            Self::Report(_) => ServiceError::NoReport,
            Self::Conversation(_) => ServiceError::NotFound,
        }
    }
}

pub struct Permit {
    /// Whose it is, and so where it is stored.
    pub owner: Owner,
    pub right: Right,
    /// For a data set, the rows that the principal may see.
    pub policy: Policy,
    /// For a data set, whether the principal reviews the answers on it.
    pub may_review: bool,
    /// For a data set, whether the administrators review them too.
    pub is_reviewed_by_admins: bool,
    /// For an upload that was never shared. It is then looked for among the principal's own, and may not be there.
    pub is_presumed: bool,
}

impl Permit {
    fn new(owner: &Owner, right: Right) -> Self {
        Self {
            owner: owner.clone(),
            right,
            policy: Policy::default(),
            may_review: false,
            is_reviewed_by_admins: false,
            is_presumed: false,
        }
    }

    pub fn hold<T>(&self, item: T) -> Held<T> {
        Held {
            item,
            owner: self.owner.clone(),
            right: self.right,
        }
    }
}

pub struct Authorizer {
    file: AccessFile,
    store: Arc<dyn Store>,
    shares: Collection<Share>,
    reports: Collection<Report>,
    runs: Collection<Run>,
}

impl Authorizer {
    pub fn new(file: AccessFile, store: Arc<dyn Store>) -> Self {
        Self {
            file,
            shares: Collection::new(store.clone()),
            reports: Collection::new(store.clone()),
            runs: Collection::new(store.clone()),
            store,
        }
    }

    pub async fn authorize(
        &self,
        principal: &Principal,
        resource: Resource<'_>,
        needed: Right,
    ) -> Result<Permit> {
        let permit = match resource {
            Resource::ServerData => Some(self.on_server_data(principal)),
            Resource::Upload(id) => self.on_upload(principal, id).await?,
            Resource::Report(id) => self.on_report(principal, id).await?,
            Resource::Conversation(id) => self.on_conversation(principal, id).await?,
        };
        match permit {
            None => Err(resource.not_found()),
            Some(permit) if permit.right < needed => Err(ServiceError::Forbidden),
            Some(permit) => Ok(permit),
        }
    }

    pub fn is_admin(&self, principal: &Principal) -> bool {
        self.file
            .admins
            .iter()
            .any(|admin| admin.includes(principal))
    }

    pub fn has_admins(&self) -> bool {
        !self.file.admins.is_empty()
    }

    fn on_server_data(&self, principal: &Principal) -> Permit {
        // The operator can read the files themselves.
        let sees_all = self.is_admin(principal) || *principal.id() == Owner::local();
        Permit {
            policy: if sees_all {
                Policy::default()
            } else {
                Policy::of(principal, &self.file.rows)
            },
            may_review: sees_all,
            is_reviewed_by_admins: self.has_admins(),
            ..Permit::new(&Owner::local(), Right::Read)
        }
    }

    async fn on_upload(&self, principal: &Principal, id: &str) -> Result<Option<Permit>> {
        let Some(share) = self.share(ResourceKind::Dataset, id).await? else {
            return Ok(Some(Permit {
                may_review: true,
                is_presumed: true,
                ..Permit::new(principal.id(), Right::Own)
            }));
        };
        // What is shared with nobody is closed to the administrators too.
        let is_shared = !share.record.grants.is_empty();
        let is_admin = is_shared && self.is_admin(principal);
        let Some(right) = granted(principal, &share).or(is_admin.then_some(Right::Read)) else {
            return Ok(None);
        };
        // An editor handles whole files, so no rule could keep a row from them.
        let sees_all = is_admin || right >= Right::Edit;
        Ok(Some(Permit {
            policy: if sees_all {
                Policy::default()
            } else {
                upload_policy(principal, &share.record.row_rules)
            },
            may_review: is_admin || right == Right::Own,
            is_reviewed_by_admins: is_shared && self.has_admins(),
            ..Permit::new(&share.owner, right)
        }))
    }

    async fn on_report(&self, principal: &Principal, id: &str) -> Result<Option<Permit>> {
        match self.reports.read(id).await? {
            Some(report) if report.owner == *principal.id() => {
                Ok(Some(Permit::new(&report.owner, Right::Own)))
            }
            Some(_) => self.by_grant(principal, ResourceKind::Report, id).await,
            None => Ok(None),
        }
    }

    async fn on_conversation(&self, principal: &Principal, id: &str) -> Result<Option<Permit>> {
        if self
            .store
            .conversation(&ConversationKey::new(principal, id))
            .await?
            .is_some()
        {
            return Ok(Some(Permit::new(principal.id(), Right::Own)));
        }
        // No browser is the operator, so the link that the operator's MCP client was given is the right to read.
        let operator = Principal::local();
        if is_linked_id(id)
            && self
                .store
                .conversation(&ConversationKey::new(&operator, id))
                .await?
                .is_some()
        {
            return Ok(Some(Permit::new(operator.id(), Right::Read)));
        }
        // The results of a report's run are a conversation, which the readers of the report may read.
        if let Some(run) = self
            .runs
            .read(id)
            .await?
            .filter(|run| !run.record.is_private)
        {
            let on_report = self.on_report(principal, &run.record.report_id).await?;
            return Ok(on_report.map(|_| Permit::new(&run.owner, Right::Read)));
        }
        self.by_grant(principal, ResourceKind::Conversation, id)
            .await
    }

    async fn by_grant(
        &self,
        principal: &Principal,
        kind: ResourceKind,
        id: &str,
    ) -> Result<Option<Permit>> {
        let share = self.share(kind, id).await?;
        Ok(share.and_then(|share| Some(Permit::new(&share.owner, granted(principal, &share)?))))
    }

    /// The ids of what others have shared with the principal, the latest first.
    pub async fn shared_with(
        &self,
        principal: &Principal,
        kind: ResourceKind,
    ) -> Result<Vec<Held<String>>> {
        let of_others = self
            .shared(kind)
            .await?
            .into_iter()
            .filter(|(_, share)| share.owner != *principal.id());
        let held = |(item, share): (String, Filed<Share>)| {
            Some(Held {
                item,
                right: granted(principal, &share)?,
                owner: share.owner,
            })
        };
        Ok(of_others.filter_map(held).collect())
    }

    /// All that is shared with anyone, each with its id.
    pub async fn shared(&self, kind: ResourceKind) -> Result<Vec<(String, Filed<Share>)>> {
        let prefix = share_id(kind, "");
        let shares = self.shares.list(kind.into(), None).await?.into_iter();
        Ok(shares
            .filter_map(|share| Some((share.id.strip_prefix(&prefix)?.to_owned(), share)))
            .collect())
    }

    pub async fn share(&self, kind: ResourceKind, id: &str) -> Result<Option<Filed<Share>>> {
        Ok(self.shares.read(&share_id(kind, id)).await?)
    }

    /// Applies a change to a share as it now stands. The caller has checked that `owner` has the thing itself.
    pub async fn change_share(
        &self,
        owner: &Owner,
        kind: ResourceKind,
        id: &str,
        apply: impl Fn(&mut Share) -> Result<()>,
    ) -> Result<Share> {
        loop {
            let stored = self.share(kind, id).await?;
            let mut share = stored
                .unwrap_or_else(|| Filed::new(&share_id(kind, id), owner, "", Share::default()));
            if share.owner != *owner {
                return Err(Resource::new(kind, id).not_found());
            }
            apply(&mut share.record)?;
            share.scope = if share.record.grants.is_empty() {
                UNSHARED_SCOPE
            } else {
                kind.into()
            }
            .into();
            if self.shares.write(&mut share).await? {
                return Ok(share.record);
            }
        }
    }

    /// Takes back the grants on something that is being deleted.
    pub async fn unshare(&self, owner: &Owner, kind: ResourceKind, id: &str) -> Result<()> {
        let Some(share) = self
            .share(kind, id)
            .await?
            .filter(|share| share.owner == *owner)
        else {
            return Ok(());
        };
        if kind != ResourceKind::Dataset {
            return Ok(self.shares.delete(&share.id).await?);
        }
        // The conversations about an upload outlive it, and this still says whose rows they hold.
        let clear = |share: &mut Share| {
            *share = Share::default();
            Ok(())
        };
        self.change_share(owner, kind, id, clear).await.map(drop)
    }
}

fn share_id(kind: ResourceKind, id: &str) -> String {
    format!("{}:{id}", <&str>::from(kind))
}

fn granted(principal: &Principal, share: &Filed<Share>) -> Option<Right> {
    if share.owner == *principal.id() {
        return Some(Right::Own);
    }
    let grants = share
        .record
        .grants
        .iter()
        .filter(|grant| grant.to.includes(principal));
    grants.map(|grant| grant.right).max()
}

/// The policy of a reader of an upload.
pub fn upload_policy(principal: &Principal, rules: &UploadRules) -> Policy {
    if rules.rules.is_empty() {
        return Policy::default();
    }
    let in_sql: Vec<_> = rules.rules.iter().flat_map(row_rules).collect();
    Policy {
        whole_tables: Some(rules.whole_tables.clone()),
        ..Policy::of(principal, &in_sql)
    }
}

/// A few values each get a condition of their own, so that a rule that gains one still covers what it showed before.
fn row_rules(rule: &ValueRule) -> impl Iterator<Item = RowRule> {
    let size = if rule.values.len() <= MAX_SEPARATE_VALUES {
        1
    } else {
        rule.values.len()
    };
    rule.values.chunks(size).map(|values| {
        let values: Vec<_> = values.iter().map(|value| DUCKDB.literal(value)).collect();
        RowRule {
            table: rule.table.clone(),
            to: vec![rule.to.clone()],
            condition: format!(
                "{}::VARCHAR IN ({})",
                DUCKDB.quoted_identifier(&rule.column),
                values.join(", ")
            ),
        }
    })
}

/// Someone who is in that audience and in no other.
pub fn member_of(audience: &Audience) -> Principal {
    match audience {
        Audience::Person(name) => Principal::new(Owner::named(name)),
        Audience::Group(name) => {
            Principal::in_groups(Owner::new_browser(), std::slice::from_ref(name))
        }
        Audience::Everyone => Principal::new(Owner::new_browser()),
    }
}
