//! Who is asking, and who owns what is stored.

use serde::{Deserialize, Serialize};

use super::random_id;

const NAMED_PREFIX: &str = "user:";

/// The person or program that makes a request. Every use case takes one.
#[derive(Clone, Debug)]
pub struct Principal {
    id: Owner,
    groups: Vec<String>,
}

impl Principal {
    pub fn new(id: Owner) -> Self {
        Self::in_groups(id, &[])
    }

    pub fn in_groups(id: Owner, groups: &[String]) -> Self {
        let mut groups: Vec<_> = groups.iter().map(|group| folded_name(group)).collect();
        groups.retain(|group| !group.is_empty());
        groups.sort();
        groups.dedup();
        Self { id, groups }
    }

    /// The operator: the principal that the terminal and the server's own API token share.
    pub fn local() -> Self {
        Self::new(Owner::local())
    }

    /// The id that this principal's conversations, uploads and saved questions are stored under.
    pub fn id(&self) -> &Owner {
        &self.id
    }

    /// In lower case, and sorted.
    pub fn groups(&self) -> &[String] {
        &self.groups
    }
}

/// A principal's id. It is part of the stored formats, so its text must not change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner(String);

impl Owner {
    /// The id of the terminal and the server's own API token.
    pub fn local() -> Self {
        Self("local".into())
    }

    /// The id of a person who has signed in by name. It is the same on every device, and in any case of letters.
    pub fn named(name: &str) -> Self {
        Self::as_spelled(&folded_name(name))
    }

    /// The id that release 856fd24 gave to that name.
    pub fn as_spelled(name: &str) -> Self {
        Self(format!("{NAMED_PREFIX}{name}"))
    }

    /// An id for a new browser. It is not the cookie's own id, so it survives when the cookie is renewed.
    pub fn new_browser() -> Self {
        Self(format!("browser:{}", random_id()))
    }

    /// `None` for a browser or the operator.
    pub fn name(&self) -> Option<&str> {
        self.0.strip_prefix(NAMED_PREFIX)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The name of a person or a group, in lower case.
pub(super) fn folded_name(name: &str) -> String {
    name.trim().chars().map(folded_letter).collect()
}

/// Only a true capital is folded. The Kelvin sign also has `k` for its lower case, and must not give someone else's name.
fn folded_letter(letter: char) -> char {
    let is_its_small_letter = |small: &char| small.to_uppercase().eq([letter]);
    letter
        .to_lowercase()
        .find(is_its_small_letter)
        .unwrap_or(letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capitals_make_no_other_person_and_lookalikes_do() {
        assert_eq!(
            Owner::named(" Élise@Example.ORG"),
            Owner::named("élise@example.org")
        );
        assert_ne!(
            Owner::named("\u{212a}arl@example.org"),
            Owner::named("karl@example.org")
        );
        assert_ne!(
            Owner::named("İris@example.org"),
            Owner::named("iris@example.org")
        );
    }
}
