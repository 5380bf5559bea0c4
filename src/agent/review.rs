//! Decides what becomes of an answer: it stands, goes back to the model, or is withheld.

use std::sync::Arc;

use super::Question;
use super::context::disclosure::Disclosure;
use super::query::Outcome;
use super::references::{Filled, fill};
use crate::domain::{Answer, Basis, Filter, Language, Origin, Step};
use crate::language::intent;
use crate::language::mentions::{Mention, Mentioned, mentions};
use crate::language::periods::{Span, periods};
use crate::verify::claims::{Sources, showable_length};

/// Why an answer goes back. Each can happen once in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Objection {
    UnsourcedFigure,
    NoQuery,
    BrokenReference,
}

pub enum Verdict {
    Stands(Answer),
    SendBack(Objection, String),
    Withheld,
}

pub struct Review {
    disclosure: Disclosure,
    language: Language,
    sources: Sources,
    pub steps: Vec<Arc<Step>>,
    pub raised: Vec<Objection>,
    asks_something: bool,
    follows_data: bool,
    /// The numbers of the question and of earlier filters. An answer that echoes them recalls nothing.
    conditions: Vec<Mentioned>,
}

impl Review {
    /// `stated` is all that the model was told of the data without a query.
    pub fn new(
        disclosure: Disclosure,
        question: &Question,
        language: Language,
        stated: &Sources,
        is_measure: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut sources = stated.clone();
        sources.add_text(&question.today.to_string(), Origin::Notes);
        for message in question
            .earlier
            .iter()
            .map(|turn| turn.question.as_str())
            .chain([question.text])
        {
            sources.add_text(message, Origin::Message);
        }
        for period in periods(question.text, question.today) {
            if let Span::Year(year) = period.span {
                sources.add_asked_year(year);
            }
        }
        let follows_data = question
            .earlier
            .iter()
            .any(|turn| turn.main_step().is_some());
        let filters = question
            .earlier
            .iter()
            .flat_map(|turn| &turn.steps)
            .flat_map(|step| step.filters.iter().flatten());
        // Were hidden values a source, being sent back or not would tell the model whether it had guessed one.
        if !disclosure.hides_values() {
            sources.add_earlier(question.earlier, question.text, is_measure);
        }
        Self {
            disclosure,
            language,
            sources,
            steps: Vec::new(),
            raised: Vec::new(),
            asks_something: intent::asks_something(question.text)
                || (follows_data && intent::goes_on(question.text, is_measure)),
            follows_data,
            conditions: filters
                .flat_map(Filter::constants)
                .chain([question.text])
                .flat_map(mentions)
                .map(|mention| mention.value)
                .collect(),
        }
    }

    /// `rows_read` is how many of the rows the model was shown.
    pub fn add_step(&mut self, outcome: Outcome, rows_read: usize) -> Arc<Step> {
        let Outcome {
            step,
            written_filters,
            misses,
            ..
        } = outcome;
        written_filters
            .iter()
            .for_each(|filter| self.sources.add_filter(filter));
        if step.error.is_none() && !self.disclosure.hides_values() {
            self.sources.add_result(self.steps.len(), &step, rows_read);
            misses
                .iter()
                .flat_map(|miss| miss.stored_values())
                .for_each(|value| self.sources.add_text(value, Origin::Notes));
        }
        let step = Arc::new(step);
        self.steps.push(step.clone());
        step
    }

    pub fn add_lookup(&mut self, step: Step) -> Arc<Step> {
        let step = Arc::new(step);
        self.steps.push(step.clone());
        step
    }

    pub fn has_result(&self) -> bool {
        self.steps.iter().any(|step| step.has_result())
    }

    /// The part of an unfinished answer that may be shown.
    pub fn draft(&self, written: &str) -> String {
        if written.is_empty() || self.deserves_second_chance() {
            return String::new();
        }
        let Answer {
            mut text, figures, ..
        } = self.check(written).0;
        text.truncate(showable_length(&text, &figures));
        text
    }

    pub fn judge(&mut self, written: &str, may_send_back: bool) -> Verdict {
        let (answer, is_broken) = self.check(written);
        let unsourced: Vec<_> = answer
            .unverified()
            .map(|figure| answer.text_of(figure))
            .collect();
        let objection = if is_broken {
            Some((Objection::BrokenReference, "A reference points to no cell. Use only those given with this question's results; run a query if there is none.".into()))
        } else if !unsourced.is_empty() {
            let advice = "Get each figure from a query, then answer again; or leave it out. Do not mention this message.";
            Some((
                Objection::UnsourcedFigure,
                format!(
                    "No result of this question holds: {}. {advice}",
                    unsourced.join("; ")
                ),
            ))
        } else if self.deserves_second_chance() && !self.recalls_a_figure(&answer) {
            let advice = "If the question is about the data, run one now. If not, give the same answer again.";
            Some((
                Objection::NoQuery,
                format!("You ran no query, and earlier results are gone. {advice}"),
            ))
        } else {
            None
        };
        match objection {
            Some((objection, message)) if may_send_back && !self.raised.contains(&objection) => {
                self.raised.push(objection);
                Verdict::SendBack(objection, message)
            }
            Some((Objection::BrokenReference | Objection::UnsourcedFigure, _))
                if !self.has_result() =>
            {
                Verdict::Withheld
            }
            Some((Objection::BrokenReference, _)) => Verdict::Stands(Self::table_alone()),
            _ => Verdict::Stands(answer),
        }
    }

    pub fn table_alone() -> Answer {
        Answer {
            basis: Basis::Table,
            as_written: "(The table was shown.)".into(),
            ..Answer::default()
        }
    }

    fn deserves_second_chance(&self) -> bool {
        self.follows_data && self.asks_something && self.steps.is_empty() && self.raised.is_empty()
    }

    /// An answer that repeats what was established, or what the person said before, needs no new query.
    fn recalls_a_figure(&self, answer: &Answer) -> bool {
        let is_echo = |digits: &str| {
            self.conditions
                .iter()
                .any(|known| matches!(known, Mentioned::Number(number) if number.digits == digits))
        };
        let is_recalled = |mention: &Mention| matches!(&mention.value, Mentioned::Number(number) if number.year().is_none() && !is_echo(&number.digits));
        let mut repeated = answer
            .figures
            .iter()
            .filter(|figure| matches!(figure.origin, Some(Origin::Earlier | Origin::Message)));
        repeated.any(|figure| mentions(answer.text_of(figure)).iter().any(is_recalled))
    }

    /// The answer with its figures traced, and whether it has a broken reference.
    fn check(&self, written: &str) -> (Answer, bool) {
        let filled = match self.disclosure.hides_values() {
            true => fill(written, &self.steps, self.language),
            false => Filled {
                text: written.into(),
                ..Filled::default()
            },
        };
        let mut figures = self.sources.check(&filled.own_words());
        let mut as_written = written.to_owned();
        for figure in figures
            .iter()
            .rev()
            .filter(|figure| figure.origin.is_none())
        {
            let start = filled.in_template(figure.range.start);
            as_written.replace_range(start..start + figure.range.len(), "(unverified)");
        }
        figures.extend(filled.figures);
        figures.sort_by_key(|figure| figure.range.start);
        let mut answer = Answer {
            text: filled.text,
            figures,
            basis: Basis::Conversation,
            as_written,
        };
        if self.has_result() {
            answer.basis = Basis::Data;
        } else if self.asks_something && !self.recalls_a_figure(&answer) {
            answer.basis = Basis::NotFromData;
        }
        (answer, filled.is_broken)
    }
}
