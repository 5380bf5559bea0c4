//! The people who sign in by name: their groups, their API tokens, and what they stored under other spellings.

use std::sync::Arc;

use jiff::{Timestamp, ToSpan, ZonedDateTime};
use sha2::{Digest, Sha256};

use super::access::Authorizer;
use super::error::{Result, ServiceError};
use super::limits::MAX_TOKENS;
use super::text::{checked_question, title_from};
use super::uploads::Uploads;
use crate::domain::{ApiToken, Listed, Owner, Person, Principal, random_id};
use crate::store::{Collection, Filed, ONE_SCOPE, Store};

/// It lets a scanner of secrets tell a token from other text.
const TOKEN_PREFIX: &str = "causette_";
/// Nothing tells Causette that someone has left, so their tokens stop once they have not signed in for this long.
const MAX_ABSENCE_DAYS: i32 = 90;
const MAX_SPELLINGS: usize = 20;

pub struct People {
    store: Arc<dyn Store>,
    people: Collection<Person>,
    tokens: Collection<ApiToken>,
    authorizer: Arc<Authorizer>,
    uploads: Arc<Uploads>,
}

impl People {
    pub(super) fn new(
        store: Arc<dyn Store>,
        authorizer: Arc<Authorizer>,
        uploads: Arc<Uploads>,
    ) -> Self {
        Self {
            people: Collection::new(store.clone()),
            tokens: Collection::new(store.clone()),
            store,
            authorizer,
            uploads,
        }
    }

    /// Notes the visit of a person whom a provider or a proxy vouches for, with the groups that it gives.
    pub async fn welcome(&self, name: &str, groups: &[String]) -> Result<Principal> {
        let principal = Principal::in_groups(Owner::named(name), groups);
        let id = principal.id();
        let known = self
            .people
            .read(id.as_str())
            .await?
            .map(|filed| filed.record);
        let mut person = Person {
            groups: principal.groups().to_vec(),
            last_visit: ZonedDateTime::now().date(),
            spellings: known
                .iter()
                .flat_map(|known| known.spellings.clone())
                .collect(),
        };
        // The folder of someone's uploads has a digest for a name, so only the spelling itself leads to it.
        let spelled = Owner::as_spelled(name);
        if spelled != *id
            && person.spellings.len() < MAX_SPELLINGS
            && !person.spellings.iter().any(|known| known == name)
        {
            self.uploads.transfer(&spelled, id).await?;
            person.spellings.push(name.into());
        }
        if known.as_ref() != Some(&person) {
            self.people
                .overwrite(Filed::new(id.as_str(), id, ONE_SCOPE, person))
                .await?;
        }
        Ok(principal)
    }

    /// Gives each person what they stored under a name with capitals, when those made another person.
    pub async fn merge_namesakes(&self) -> Result<()> {
        for name in self.store.owner_names().await? {
            let (spelled, id) = (Owner::as_spelled(&name), Owner::named(&name));
            if spelled != id {
                // The uploads go first, since it is the store that remembers the spelling.
                self.uploads.transfer(&spelled, &id).await?;
                self.store.transfer(&spelled, &id).await?;
            }
        }
        Ok(())
    }

    /// An owner, in the groups of their last visit.
    pub async fn as_last_seen(&self, id: Owner) -> Result<Principal> {
        let person = self.people.read(id.as_str()).await?;
        Ok(Principal::in_groups(
            id,
            &person
                .map(|person| person.record.groups)
                .unwrap_or_default(),
        ))
    }

    pub fn is_admin(&self, principal: &Principal) -> bool {
        self.authorizer.is_admin(principal)
    }

    /// Returns the token too, which cannot be had again.
    pub async fn create_token(
        &self,
        principal: &Principal,
        name: &str,
    ) -> Result<(Listed<ApiToken>, String)> {
        if principal.id().name().is_none() {
            return Err(ServiceError::NoAccount);
        }
        let name = title_from(&checked_question(name)?);
        if self.tokens(principal).await?.len() >= MAX_TOKENS {
            return Err(ServiceError::TooManyTokens);
        }
        let secret = format!("{TOKEN_PREFIX}{}{}", random_id(), random_id());
        let token = ApiToken {
            name,
            created_at: Timestamp::now(),
        };
        let mut filed = Filed::new(&token_id(&secret), principal.id(), ONE_SCOPE, token);
        self.tokens.write(&mut filed).await?;
        Ok((filed.into(), secret))
    }

    /// The latest come first.
    pub async fn tokens(&self, principal: &Principal) -> Result<Vec<Listed<ApiToken>>> {
        let tokens = self.tokens.list(ONE_SCOPE, Some(principal.id())).await?;
        Ok(tokens.into_iter().map(Listed::from).collect())
    }

    pub async fn revoke_token(&self, principal: &Principal, id: &str) -> Result<()> {
        let token = self.tokens.read(id).await?;
        token
            .filter(|token| token.owner == *principal.id())
            .ok_or(ServiceError::NoToken)?;
        Ok(self.tokens.delete(id).await?)
    }

    /// The person that a token acts for, if it is a valid one.
    pub async fn holder_of(&self, secret: &str) -> Result<Option<Principal>> {
        let Some(token) = self.tokens.read(&token_id(secret)).await? else {
            return Ok(None);
        };
        let earliest_visit = ZonedDateTime::now()
            .date()
            .saturating_sub(MAX_ABSENCE_DAYS.days());
        let person = self
            .people
            .read(token.owner.as_str())
            .await?
            .filter(|person| person.record.last_visit >= earliest_visit);
        Ok(person.map(|person| Principal::in_groups(token.owner, &person.record.groups)))
    }
}

/// A token is too long to guess, so its digest needs no salt and no slowness.
fn token_id(secret: &str) -> String {
    format!("{:x}", Sha256::digest(secret))
}
