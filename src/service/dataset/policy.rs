//! How much of a data set a principal may see.

use crate::domain::Principal;

/// Principals with equal policies see the same rows, so they can share everything that is derived from them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Policy {
    /// Every row of every table.
    Unrestricted,
}

impl Policy {
    /// The one place that decides a principal's policy. Whoever can open a data set sees all of it.
    pub fn of(_principal: &Principal) -> Self {
        Self::Unrestricted
    }
}
