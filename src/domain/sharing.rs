//! Who something is shared with, and what they may do with it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::principal::{Owner, Principal, folded_name};

/// As long as an e-mail address can be.
pub const MAX_NAME_BYTES: usize = 320;

/// People whom a grant or a rule names. It is written `everyone`, `user:NAME` or `group:NAME`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Audience {
    /// Everyone who is let in.
    Everyone,
    Group(String),
    Person(String),
}

#[derive(Debug, thiserror::Error)]
#[error("write everyone, user:NAME or group:NAME, with one name on one line")]
pub struct BadAudience;

impl Audience {
    pub fn includes(&self, principal: &Principal) -> bool {
        match self {
            Self::Everyone => true,
            Self::Group(name) => principal.groups().contains(name),
            Self::Person(name) => principal.id().name() == Some(name),
        }
    }
}

impl FromStr for Audience {
    type Err = BadAudience;

    fn from_str(text: &str) -> Result<Self, BadAudience> {
        let (kind, name) = text.split_once(':').unwrap_or((text, ""));
        let name = folded_name(name);
        let is_name =
            (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
        match kind.trim() {
            "everyone" if name.is_empty() => Ok(Self::Everyone),
            "group" if is_name => Ok(Self::Group(name)),
            "user" if is_name => Ok(Self::Person(name)),
            _ => Err(BadAudience),
        }
    }
}

impl fmt::Display for Audience {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Everyone => write!(formatter, "everyone"),
            Self::Group(name) => write!(formatter, "group:{name}"),
            Self::Person(name) => write!(formatter, "user:{name}"),
        }
    }
}

impl TryFrom<String> for Audience {
    type Error = BadAudience;

    fn try_from(text: String) -> Result<Self, BadAudience> {
        text.parse()
    }
}

impl From<Audience> for String {
    fn from(audience: Audience) -> Self {
        audience.to_string()
    }
}

/// Each may do all that those before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::IntoStaticStr,
)]
#[schema(as = Right)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Right {
    Read,
    Edit,
    /// To share and to delete. It cannot be granted.
    Own,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// `everyone`, `user:NAME` or `group:NAME`.
    #[schema(value_type = String)]
    pub to: Audience,
    pub right: Right,
}

/// The names of these variants are stored and are part of addresses, so they must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ResourceKind {
    /// An upload, by its own id.
    Dataset,
    Report,
    Conversation,
}

/// Something that a principal may use, with whose it is.
#[derive(Clone, Debug)]
pub struct Held<T> {
    pub item: T,
    pub owner: Owner,
    pub right: Right,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn an_audience_is_read_back_as_it_is_stored(text in "(everyone|user:|group:|)\\PC{0,12}") {
            if let Ok(audience) = text.parse::<Audience>() {
                prop_assert_eq!(audience.to_string().parse::<Audience>().unwrap(), audience);
            }
        }
    }
}
