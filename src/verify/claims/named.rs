//! A place where a text names rows: by their labels, by other values of the same columns, or by periods.

use std::ops::Range;

use super::evidence::Evidence;
use super::series::Tags;
use crate::language::when::When;

#[derive(Clone, Debug)]
pub struct Named {
    /// Indexes in the words of the text.
    pub words: Range<usize>,
    pub subject: Subject,
    /// It is what something else is compared with, as in « devant Brest ».
    pub is_reference: bool,
}

#[derive(Clone, Debug)]
pub enum Subject {
    /// Any of these, which are indexes in [`Evidence::names`].
    Names(Vec<usize>),
    /// A stored value of this dimension, which no result has.
    Absent(String),
    /// From the first to the last. They are the same for one period.
    Periods(When, When),
}

impl Named {
    /// What sort of thing it names. `None` for a period.
    pub fn dimension(&self, evidence: &Evidence) -> Option<String> {
        match &self.subject {
            Subject::Names(names) => Some(evidence.names[*names.first()?].dimension.clone()),
            Subject::Absent(dimension) => Some(dimension.clone()),
            Subject::Periods(..) => None,
        }
    }

    pub fn is_name(&self) -> bool {
        matches!(self.subject, Subject::Names(_))
    }

    pub fn is_period(&self) -> bool {
        matches!(self.subject, Subject::Periods(..))
    }

    pub fn is_range(&self) -> bool {
        matches!(self.subject, Subject::Periods(first, last) if first != last)
    }

    /// The first and the last period of a range, or else itself alone.
    pub fn ends(&self) -> Vec<Self> {
        let alone = |when: When| Self {
            subject: Subject::Periods(when, when),
            ..self.clone()
        };
        match self.subject {
            Subject::Periods(first, last) if first != last => vec![alone(first), alone(last)],
            _ => vec![self.clone()],
        }
    }

    /// Whether rows with these tags are among those that it names.
    pub fn matches(&self, tags: &Tags) -> bool {
        match &self.subject {
            Subject::Names(names) => names.iter().any(|name| tags.names.contains(name)),
            Subject::Absent(_) => false,
            Subject::Periods(first, last) => {
                let (Some(own), Some(start), Some(end)) = (
                    shared_parts(tags.when, *first),
                    shared_parts(*first, tags.when),
                    shared_parts(*last, tags.when),
                ) else {
                    return false;
                };
                // A range of months with no year can run over the new year.
                if start <= end {
                    start <= own && own <= end
                } else {
                    start <= own || own <= end
                }
            }
        }
    }
}

/// The parts of a period that another also fixes, if there are any.
fn shared_parts(when: When, other: When) -> Option<When> {
    let shared = When {
        year: other.year.and(when.year),
        half: other.half.and(when.half),
        quarter: other.quarter.and(when.quarter),
        month: other.month.and(when.month),
        day: other.day.and(when.day),
    };
    shared.is_set().then_some(shared)
}
