//! Tells when a small model's query deserves a caution. Most of its wrong queries are ones that it nearly did not write.

use causette_inference_protocol::Fork;

use crate::domain::Uncertainty;

/// An alternative with this share of the probability is a real hesitation.
const MIN_SHARE: f32 = 0.25;
const CLAUSES: [(&str, Uncertainty); 4] = [
    (" WHERE", Uncertainty::Filters),
    (" GROUP", Uncertainty::Groups),
    (" HAVING", Uncertainty::Filters),
    (" ORDER", Uncertainty::Order),
];

pub fn of(sql: &str, forks: &[Fork]) -> Option<Uncertainty> {
    if !sql.starts_with("SELECT") {
        return Some(Uncertainty::Whole);
    }
    let closest = forks.iter().filter(|fork| !fork.was_refused()).max_by(|one, other| one.share.total_cmp(&other.share))?;
    (closest.share >= MIN_SHARE).then(|| clause_at(sql, closest))
}

/// The clause that a fork is in, or that one of its branches begins.
fn clause_at(sql: &str, fork: &Fork) -> Uncertainty {
    let started = CLAUSES.iter().filter_map(|&(keyword, about)| {
        let start = sql.find(keyword).filter(|&start| start <= fork.offset);
        let start = start.or((fork.alternative == keyword).then_some(fork.offset))?;
        Some((start, about))
    });
    started.max_by_key(|(start, _)| *start).map_or(Uncertainty::Measure, |(_, about)| about)
}
