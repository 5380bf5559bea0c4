//! Words for people, groups and rights, and for how a turn came to its reader.

use super::Translator;
use crate::domain::{Audience, Owner, Reviewers, Right, Turn};

impl Translator {
    pub fn person(self, owner: &Owner) -> String {
        match owner.name() {
            Some(name) => name.into(),
            None if *owner == Owner::local() => self.get("the-operator"),
            None => self.get("a-colleague"),
        }
    }

    /// It starts in lower case.
    pub fn audience(self, audience: &Audience) -> String {
        match audience {
            Audience::Everyone => self.get("audience-everyone"),
            Audience::Group(name) => self.with("audience-group", [("name", name.into())]),
            Audience::Person(name) => name.clone(),
        }
    }

    pub fn right(self, right: Right) -> String {
        self.get(&format!("right-{}", <&str>::from(right)))
    }

    pub fn approval(self, turn: &Turn) -> Option<String> {
        let reviewer = self.person(turn.approved_by.as_ref()?);
        Some(self.with("approved-by", [("person", reviewer.into())]))
    }

    /// Says whose rows a turn's figures come from, unless that is all of them.
    pub fn whose_rows(self, turn: &Turn) -> Option<String> {
        if turn.is_running() {
            return None;
        }
        if let Some(retelling) = turn.retelling {
            return Some(self.get(&format!("retelling-{}", <&str>::from(retelling))));
        }
        let is_partial = !turn.clearance.is_unrestricted() && !turn.cited_steps().is_empty();
        is_partial.then(|| self.get("restricted-rows"))
    }

    /// Why a turn awaits review.
    pub fn review_reasons(self, turn: &Turn) -> Vec<String> {
        turn.review_reasons()
            .into_iter()
            .map(|reason| self.get(&format!("review-{reason}")))
            .collect()
    }

    /// Tells a person who can see what they ask. `readers` are those that the conversation is shared with.
    pub fn onlookers(self, readers: &[Audience], reviewers: &Reviewers, is_traced: bool) -> String {
        let readers: Vec<_> = readers
            .iter()
            .map(|audience| self.audience(audience))
            .collect();
        let mut sentences = vec![match readers[..] {
            [] => self.get("onlookers-none"),
            _ => self.with(
                "onlookers-readers",
                [("people", self.list(&readers).into())],
            ),
        }];
        let owner = reviewers.owner.iter().map(|owner| self.person(owner));
        let reviewers: Vec<_> = owner
            .chain(reviewers.has_admins.then(|| self.get("the-admins")))
            .collect();
        if !reviewers.is_empty() {
            sentences.push(self.with(
                "onlookers-reviewers",
                [("people", self.list(&reviewers).into())],
            ));
        }
        sentences.extend(is_traced.then(|| self.get("onlookers-traces")));
        sentences.join(" ")
    }
}
