//! An answer or a question, with the figures that it states.

use super::claim::Claim;
use super::cues::Cues;
use super::prose::{Clause, Part, Prose};
use super::quantity::Quantity;
use super::sources::Sources;
use crate::domain::Language;
use crate::language::detection::language_of;
use crate::language::mentions::{Mention, Mentioned, mentions, overlap};
use crate::language::when::When;
use crate::sql::prose::exact_sql_ranges;

pub struct Text<'a> {
    pub prose: Prose<'a>,
    /// One for each number, date and time, in their order.
    pub claims: Vec<Claim<'a>>,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str, sources: &Sources) -> Self {
        let mentions = figures_in(text);
        let prose = Prose::new(text, &mentions, &sources.evidence, &sources.values);
        let claim = |mention| Claim::new(text, mention);
        Self {
            prose,
            claims: mentions.into_iter().map(claim).collect(),
        }
    }

    /// The index of the word that a claim starts at.
    pub fn first_word(&self, claim: usize) -> usize {
        self.prose.words_in(&self.claims[claim].range()).start
    }

    pub fn clause_of(&self, claim: usize) -> &Clause {
        &self.prose.clauses[self.prose.clause_of(self.first_word(claim))]
    }

    pub fn sentence_of(&self, claim: usize) -> usize {
        self.clause_of(claim).sentence
    }

    /// Whether a claim is a part of a name or of a period, as in « Blink 182 ».
    pub fn is_in_name(&self, claim: usize) -> bool {
        self.prose.parts.get(self.first_word(claim)) == Some(&Part::Name)
    }

    /// Whether a claim is the second part of the one before, as in « 6 min 34 s ».
    pub fn continues_previous(&self, claim: usize) -> bool {
        claim > 0 && Quantity::is_compound(&self.claims[claim - 1], &self.claims[claim])
    }

    pub fn cues(&self, claim: usize) -> Cues<'_> {
        Cues::new(
            &self.prose,
            self.prose.words_in(&self.claims[claim].range()),
        )
    }

    /// `None` for a date.
    pub fn quantity(&self, claim: usize) -> Option<Quantity> {
        Quantity::read(
            &self.claims[claim],
            self.claims.get(claim + 1),
            &self.cues(claim),
        )
    }

    /// The claims that are no part of a name or of a period.
    pub fn figures(&self) -> impl Iterator<Item = usize> {
        (0..self.claims.len()).filter(|&claim| !self.is_in_name(claim))
    }

    pub fn quantities(&self) -> impl Iterator<Item = Quantity> {
        self.figures().filter_map(|claim| self.quantity(claim))
    }
}

/// The numbers and the dates of a text, except those of quoted SQL and the second year of « 2009/10 ».
fn figures_in(text: &str) -> Vec<Mention> {
    let quoted_sql = exact_sql_ranges(text);
    let mut found: Vec<Mention> = Vec::new();
    let is_english = language_of(text) == Some(Language::English);
    for mut mention in mentions(text) {
        if let Mentioned::Number(number) = &mut mention.value
            && is_english
            && text[mention.range.clone()].contains(',')
        {
            number.keep_thousands_reading();
        }
        let next_sql = quoted_sql.partition_point(|sql| sql.end <= mention.range.start);
        let is_sql = quoted_sql
            .get(next_sql)
            .is_some_and(|sql| overlap(sql, &mention.range));
        if !is_sql && !ends_fiscal_label(text, &mention) {
            found.push(mention);
        }
    }
    found
}

fn ends_fiscal_label(text: &str, mention: &Mention) -> bool {
    const CENTURY: i64 = 100;
    let Mentioned::Number(end) = &mention.value else {
        return false;
    };
    let Some(before) = text[..mention.range.start].strip_suffix(['/', '-', '–']) else {
        return false;
    };
    let digits = &before[before
        .trim_end_matches(|digit: char| digit.is_ascii_digit())
        .len()..];
    let start = When::starting(&[digits]).and_then(|(when, _)| when.year);
    let years = start.zip(end.integer());
    years.is_some_and(|(start, end)| (i64::from(start) + 1) % CENTURY == end % CENTURY)
}
