//! Decides what becomes of an answer: it stands, goes back to the model, or is withheld.

use std::sync::Arc;

use super::Question;
use super::context::disclosure::Disclosure;
use super::context::turn::TurnContext;
use super::query::QueryOutcome;
use super::references::{Filled, fill};
use crate::domain::{Answer, Basis, Figure, Filter, Language, Origin, Step};
use crate::language::intent;
use crate::language::mentions::{Mentioned, Number, mentions};
use crate::language::periods::{Span, periods};
use crate::verify::claims::{Sources, showable_length};

/// Why an answer goes back to the model. Each is raised at most once in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Objection {
    UnsourcedFigure,
    NoQuery,
    BrokenReference,
}

pub enum Verdict {
    Stands(Answer),
    /// With the explanation for the model.
    SendBack(Objection, String),
    Withheld,
}

pub struct Review {
    disclosure: Disclosure,
    language: Language,
    sources: Sources,
    steps: Vec<Arc<Step>>,
    raised: Vec<Objection>,
    /// The message is a request, rather than a greeting or a statement.
    asks_something: bool,
    /// An earlier turn of the conversation was answered from the data.
    follows_data: bool,
    /// The digits of each number in the question and in earlier filters.
    condition_numbers: Vec<String>,
}

/// An answer with its references filled in and its figures traced.
struct Checked {
    answer: Answer,
    has_broken_reference: bool,
}

/// The answer that is only its table, with no sentence.
pub fn table_alone() -> Answer {
    Answer {
        basis: Basis::Table,
        as_written: "(The table was shown.)".into(),
        ..Answer::default()
    }
}

impl Review {
    pub fn new(turn: &TurnContext) -> Self {
        let question = turn.question;
        let is_data_word = |word: &str| turn.knowledge.vocabulary.knows(word);
        let follows_data = question
            .earlier
            .iter()
            .any(|turn| turn.main_step().is_some());
        let continues_request = follows_data && intent::goes_on(question.text, &is_data_word);
        Self {
            disclosure: turn.knowledge.disclosure,
            language: turn.language.unwrap_or_default(),
            sources: sources_before_any_query(turn),
            steps: Vec::new(),
            raised: Vec::new(),
            asks_something: intent::asks_something(question.text) || continues_request,
            follows_data,
            condition_numbers: condition_numbers(question),
        }
    }

    /// `rows_shown` is how many of the step's rows the model could read.
    pub fn add_step(&mut self, outcome: QueryOutcome, rows_shown: usize) -> Arc<Step> {
        for filter in &outcome.written_filters {
            self.sources.add_filter(filter);
        }
        if outcome.step.has_result() && !self.disclosure.hides_values() {
            self.sources
                .add_result(self.steps.len(), &outcome.step, rows_shown);
            for value in outcome.misses.iter().flat_map(|miss| miss.stored_values()) {
                self.sources.add_text(value, Origin::Notes);
            }
        }
        let step = Arc::new(outcome.step);
        self.steps.push(step.clone());
        step
    }

    pub fn steps(&self) -> &[Arc<Step>] {
        &self.steps
    }

    pub fn has_result(&self) -> bool {
        self.steps.iter().any(|step| step.has_result())
    }

    pub fn times_sent_back(&self) -> usize {
        self.raised.len()
    }

    /// The part of an unfinished answer that readers may see.
    pub fn showable_part(&self, written: &str) -> String {
        if written.is_empty() || self.expects_a_query() {
            return String::new();
        }
        let Answer {
            mut text, figures, ..
        } = self.check(written).answer;
        text.truncate(showable_length(&text, &figures));
        text
    }

    pub fn judge(&mut self, written: &str, may_send_back: bool) -> Verdict {
        let checked = self.check(written);
        let Some(objection) = self.objection(&checked) else {
            return Verdict::Stands(checked.answer);
        };
        if may_send_back && !self.raised.contains(&objection) {
            self.raised.push(objection);
            return Verdict::SendBack(objection, explanation(objection, &checked.answer));
        }
        match objection {
            Objection::NoQuery => Verdict::Stands(checked.answer),
            _ if !self.has_result() => Verdict::Withheld,
            Objection::UnsourcedFigure => Verdict::Stands(checked.answer),
            Objection::BrokenReference => Verdict::Stands(table_alone()),
        }
    }

    fn objection(&self, checked: &Checked) -> Option<Objection> {
        if checked.has_broken_reference {
            Some(Objection::BrokenReference)
        } else if checked.answer.unverified().next().is_some() {
            Some(Objection::UnsourcedFigure)
        } else if self.expects_a_query() && !self.recalls_a_figure(&checked.answer) {
            Some(Objection::NoQuery)
        } else {
            None
        }
    }

    /// Whether this looks like a follow-up about the data, for which the model has done nothing yet.
    fn expects_a_query(&self) -> bool {
        self.follows_data && self.asks_something && self.steps.is_empty() && self.raised.is_empty()
    }

    /// An answer that repeats an earlier figure, or one that the person gave, needs no new query.
    /// Echoing a year or a condition does not count.
    fn recalls_a_figure(&self, answer: &Answer) -> bool {
        let is_repeated =
            |figure: &&Figure| matches!(figure.origin, Some(Origin::Earlier | Origin::Message));
        answer
            .figures
            .iter()
            .filter(is_repeated)
            .flat_map(|figure| numbers_in(answer.text_of(figure)))
            .any(|number| {
                number.year().is_none() && !self.condition_numbers.contains(&number.digits)
            })
    }

    fn check(&self, written: &str) -> Checked {
        let filled = if self.disclosure.hides_values() {
            fill(written, &self.steps, self.language)
        } else {
            Filled {
                text: written.into(),
                ..Filled::default()
            }
        };
        let mut figures = self.sources.check(&filled.own_words());
        let as_written = without_unverified(written, &figures, &filled);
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
        Checked {
            answer,
            has_broken_reference: filled.is_broken,
        }
    }
}

fn sources_before_any_query(turn: &TurnContext) -> Sources {
    let knowledge = turn.knowledge;
    let question = turn.question;
    let mut sources = knowledge.figures_in_prompt.clone();
    sources.add_text(&question.today.to_string(), Origin::Notes);
    for earlier in question.earlier {
        sources.add_text(&earlier.question, Origin::Message);
    }
    sources.add_text(question.text, Origin::Message);
    for period in periods(question.text, question.today) {
        if let Span::Year(year) = period.span {
            sources.add_asked_year(year);
        }
    }
    // If hidden values were a source, being sent back or not would tell the model whether it had
    // guessed one.
    if !knowledge.disclosure.hides_values() {
        sources.add_earlier(question.earlier, question.text, &|word| {
            knowledge.vocabulary.knows(word)
        });
    }
    sources
}

fn condition_numbers(question: &Question) -> Vec<String> {
    let steps = question.earlier.iter().flat_map(|turn| &turn.steps);
    let filters = steps.flat_map(|step| step.filters.iter().flatten());
    let texts = filters.flat_map(Filter::constants).chain([question.text]);
    texts
        .flat_map(numbers_in)
        .map(|number| number.digits)
        .collect()
}

fn numbers_in(text: &str) -> Vec<Number> {
    let mut numbers = Vec::new();
    for mention in mentions(text) {
        if let Mentioned::Number(number) = mention.value {
            numbers.push(number);
        }
    }
    numbers
}

/// The answer as the model will remember it. An invented figure must not come back as history.
fn without_unverified(written: &str, figures: &[Figure], filled: &Filled) -> String {
    let mut text = written.to_owned();
    // From the last, so that a replacement does not move the figures that are still to do.
    for figure in figures
        .iter()
        .rev()
        .filter(|figure| figure.origin.is_none())
    {
        let start = filled.in_template(figure.range.start);
        text.replace_range(start..start + figure.range.len(), "(unverified)");
    }
    text
}

fn explanation(objection: Objection, answer: &Answer) -> String {
    match objection {
        Objection::BrokenReference => "A reference points to no cell. Use only those given with \
            this question's results; run a query if there is none."
            .into(),
        Objection::UnsourcedFigure => {
            let figures: Vec<_> = answer
                .unverified()
                .map(|figure| answer.text_of(figure))
                .collect();
            format!(
                "No result of this question holds: {}. Get each figure from a query, then answer \
                 again; or leave it out. Do not mention this message.",
                figures.join("; ")
            )
        }
        Objection::NoQuery => "You ran no query, and earlier results are gone. If the question is \
            about the data, run one now. If not, give the same answer again."
            .into(),
    }
}
