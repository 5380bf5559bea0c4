//! Decides what becomes of an answer: it stands, goes back to the model, or is withheld.

mod metrics;

use std::ops::Range;
use std::sync::Arc;

use self::metrics::NamedMetrics;
use super::Question;
use super::context::disclosure::Disclosure;
use super::context::history::TABLE_SHOWN;
use super::context::turn::TurnContext;
use super::marking::{with_filled_figures, without_unverified};
use super::query::QueryOutcome;
use super::references::{Filled, fill};
use super::statement::statement;
use crate::domain::{
    Answer, Basis, Doubt, Figure, Filter, Language, Origin, Purpose, Schema, Step, Uncertainty,
};
use crate::language::intent;
use crate::language::mentions::{Mentioned, Number, mentions};
use crate::language::periods::{Span, periods};
use crate::verify::audit::{Conditions, Finding};
use crate::verify::cautions::{Answered, is_same_fault};
use crate::verify::cited::cited_steps;
use crate::verify::claims::{self, Sources, showable_length};

/// The model is told of this many doubts of one kind.
const MAX_DOUBTS_OF_ONE_KIND: usize = 3;
/// A longer text takes long enough to check that other tasks should not wait for it.
const MAX_INLINE_BYTES: usize = 600;

/// Why an answer goes back to the model. Each is raised at most once in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Objection {
    UnsourcedFigure,
    Contradiction,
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
    schema: Arc<Schema>,
    /// What the model has been told. Only this decides what it is told next.
    sources: Sources,
    /// The same with the rows that were hidden from the model, if any can be.
    with_hidden_rows: Option<Sources>,
    steps: Vec<Arc<Step>>,
    /// One list for each step.
    findings: Vec<Vec<Finding>>,
    conditions: Conditions,
    metrics: NamedMetrics,
    /// What the queries are for, if they came with the question. The answer then rests on them all.
    given: Option<Purpose>,
    /// What the model was unsure of in its latest query.
    pub uncertainty: Option<Uncertainty>,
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
    /// What the model may be told is wrong: its figures with no source, those that the rows contradict, and its
    /// sentences that they do.
    unsourced: Vec<String>,
    contradicted: Vec<String>,
    sentences: Vec<String>,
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
        let knowledge = turn.knowledge;
        let sources = sources_before_any_query(turn);
        Self {
            schema: knowledge.schema.clone(),
            with_hidden_rows: knowledge.disclosure.hides_values().then(|| sources.clone()),
            findings: Vec::new(),
            uncertainty: None,
            conditions: Conditions::of(
                &turn.with_inherited_conditions(),
                question.today,
                knowledge.notes.fiscal_year_starts,
                &knowledge.values,
                &is_data_word,
            ),
            metrics: NamedMetrics::of(turn),
            given: question.given,
            disclosure: knowledge.disclosure,
            language: turn.language.unwrap_or_default(),
            sources,
            steps: Vec::new(),
            raised: Vec::new(),
            asks_something: intent::asks_something(question.text) || continues_request,
            follows_data,
            condition_numbers: condition_numbers(question),
        }
    }

    /// `rows_shown` is how many of the step's rows the model could read.
    pub fn add_step(&mut self, outcome: QueryOutcome, rows_shown: usize) -> Arc<Step> {
        let step = Arc::new(outcome.step);
        let index = self.steps.len();
        for filter in &outcome.written_filters {
            self.sources.add_filter(filter);
        }
        if step.has_result() {
            // Python may have filtered and reshaped the rows of the query.
            let analysis = outcome.analysis.as_deref().filter(|_| step.code.is_none());
            self.conditions.apply(analysis, &step.table, &self.schema);
            if let Some(sources) = &mut self.with_hidden_rows {
                sources.add_result(index, &step, step.table.rows.len(), analysis);
            } else {
                self.sources.add_result(index, &step, rows_shown, analysis);
                for value in outcome.misses.iter().flat_map(|miss| miss.stored_values()) {
                    self.sources.add_text(value, Origin::Notes);
                }
                for finding in outcome
                    .findings
                    .iter()
                    .take(MAX_DOUBTS_OF_ONE_KIND * MAX_DOUBTS_OF_ONE_KIND)
                {
                    self.sources.add_doubt(&finding.doubt);
                }
            }
        }
        self.findings.push(outcome.findings);
        self.metrics.add_step(outcome.metric_uses);
        self.steps.push(step.clone());
        step
    }

    /// What the model should know about the query that it has just run.
    pub fn doubts_about_last_step(&self) -> Vec<Doubt> {
        if !self.steps.last().is_some_and(|step| step.has_result()) {
            return Vec::new();
        }
        let found = self
            .findings
            .last()
            .into_iter()
            .flatten()
            .map(|finding| finding.doubt.clone());
        let mut doubts: Vec<Doubt> = Vec::new();
        let with_result: Vec<_> = (0..self.steps.len())
            .filter(|&step| self.steps[step].has_result())
            .collect();
        for doubt in found
            .chain(self.conditions.ignored())
            .chain(self.metrics.doubts(&with_result))
        {
            let of_same_kind = doubts.iter().filter(|known| known.check() == doubt.check());
            if of_same_kind.count() < MAX_DOUBTS_OF_ONE_KIND
                && !doubts.iter().any(|known| is_same_fault(known, &doubt))
            {
                doubts.push(doubt);
            }
        }
        doubts
    }

    pub fn table_alone(&self) -> Answer {
        Answer {
            basis: Basis::Table,
            as_written: TABLE_SHOWN.into(),
            ..self.with_cautions("", &claims::Checked::default())
        }
    }

    /// An answer that has only the steps that a text rests on, and their cautions.
    fn with_cautions(&self, text: &str, checked: &claims::Checked) -> Answer {
        let cited = match self.given {
            Some(_) => (0..self.steps.len()).collect(),
            None => cited_steps(checked, &self.steps),
        };
        let is_report = self.given.is_some_and(Purpose::is_block);
        // The wording of a saved question, or the title of a person's own query, need not say what it does.
        let doubts = if self.given.is_none() || is_report {
            self.doubts_about_question(&cited)
        } else {
            Vec::new()
        };
        let answered = Answered {
            text,
            checked,
            steps: &self.steps,
            cited: &cited,
            findings: &self.findings,
            is_report,
        };
        Answer {
            cautions: answered.cautions(doubts.into_iter()),
            steps: cited,
            ..Answer::default()
        }
    }

    /// The reasons to think that the queries answer another question than the one that was asked.
    fn doubts_about_question(&self, cited: &[usize]) -> Vec<Doubt> {
        let uncertain = self
            .uncertainty
            .map(|about| Doubt::UncertainQuery { about });
        let doubts = self.metrics.doubts(cited).into_iter();
        doubts
            .chain(self.conditions.ignored())
            .chain(uncertain)
            .collect()
    }

    /// The last result in plain words, or else its table alone.
    pub fn stated_result(&self) -> Answer {
        let last = self
            .steps
            .iter()
            .enumerate()
            .rfind(|(_, step)| step.has_result());
        let Some(mut written) =
            last.and_then(|(index, step)| statement(step, index, self.language))
        else {
            return self.table_alone();
        };
        if !self.disclosure.hides_values() {
            written = fill(&written, &self.steps, self.language).text;
        }
        let checked = self.check(&written);
        if self.objection(&checked).is_some() {
            return self.table_alone();
        }
        let mut answer = checked.answer;
        if self.disclosure.hides_values() {
            // The name of a column may be a stored value.
            answer.as_written = self.table_alone().as_written;
        }
        answer
    }

    pub fn objects_to(&self, written: &str) -> bool {
        self.objection(&self.check(written)).is_some()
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
        // A parenthesis may open a copy of a placeholder.
        if written.is_empty() || written.starts_with('(') || self.expects_a_query() {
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
        // A wrong figure costs one more call, whichever way it is wrong.
        let is_about_figures = |objection: &Objection| {
            matches!(
                objection,
                Objection::UnsourcedFigure | Objection::Contradiction
            )
        };
        let was_raised = self.raised.contains(&objection)
            || (is_about_figures(&objection) && self.raised.iter().any(is_about_figures));
        if may_send_back && !was_raised {
            self.raised.push(objection);
            return Verdict::SendBack(objection, explanation(objection, &checked));
        }
        match objection {
            Objection::NoQuery => Verdict::Stands(checked.answer),
            _ if !self.has_result() => Verdict::Withheld,
            Objection::UnsourcedFigure | Objection::Contradiction => {
                Verdict::Stands(checked.answer)
            }
            Objection::BrokenReference => Verdict::Stands(self.table_alone()),
        }
    }

    fn objection(&self, checked: &Checked) -> Option<Objection> {
        if checked.has_broken_reference {
            Some(Objection::BrokenReference)
        } else if !checked.unsourced.is_empty() {
            Some(Objection::UnsourcedFigure)
        } else if !checked.contradicted.is_empty() || !checked.sentences.is_empty() {
            Some(Objection::Contradiction)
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
        if written.len() > MAX_INLINE_BYTES {
            return tokio::task::block_in_place(|| self.check_now(written));
        }
        self.check_now(written)
    }

    fn check_now(&self, written: &str) -> Checked {
        let filled = if self.disclosure.hides_values() {
            fill(written, &self.steps, self.language)
        } else {
            Filled {
                text: written.into(),
                ..Filled::default()
            }
        };
        let mut told = claims::check(&filled.own_words(), &[], &self.sources);
        let as_written = without_unverified(written, &told, &filled);
        let text_of = |range: &Range<usize>| filled.text[range.clone()].to_owned();
        let unverified = told.figures.iter().filter(|figure| figure.origin.is_none());
        let (contradicted, unsourced): (Vec<_>, Vec<_>) =
            unverified.partition(|figure| figure.is_contradicted);
        let [contradicted, unsourced] = [contradicted, unsourced].map(|figures| {
            figures
                .iter()
                .map(|figure| text_of(&figure.range))
                .collect()
        });
        let sentences = told
            .contradictions
            .iter()
            .map(|found| text_of(&found.range))
            .collect();
        if let Some(sources) = &self.with_hidden_rows {
            told = with_filled_figures(told, &filled, sources);
        }

        let rest = self.with_cautions(&filled.text, &told);
        let mut answer = Answer {
            text: filled.text,
            figures: told.figures,
            as_written,
            ..rest
        };
        if self.has_result() {
            answer.basis = Basis::Data;
        } else if self.asks_something && !self.recalls_a_figure(&answer) {
            answer.basis = Basis::NotFromData;
        }
        Checked {
            answer,
            has_broken_reference: filled.is_broken,
            unsourced,
            contradicted,
            sentences,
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
    sources.set_fiscal_year(knowledge.notes.fiscal_year_starts, question.today);
    sources.set_question(question.text, knowledge.values.clone());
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

fn explanation(objection: Objection, checked: &Checked) -> String {
    match objection {
        Objection::BrokenReference => "A reference points to no cell. Use only those given with \
            this question's results; run a query if there is none."
            .into(),
        Objection::UnsourcedFigure => format!(
            "No result of this question holds: {}. Get each figure from a query, then answer \
             again; or leave it out. Do not mention this message.",
            [&checked.unsourced[..], &checked.contradicted]
                .concat()
                .join("; ")
        ),
        Objection::Contradiction => format!(
            "The rows contradict: {}. Check the row, the column and the direction of each, then \
             answer again. Do not mention this message.",
            [&checked.contradicted[..], &checked.sentences]
                .concat()
                .join("; ")
        ),
        Objection::NoQuery => "You ran no query, and earlier results are gone. If the question is \
            about the data, run one now. If not, give the same answer again."
            .into(),
    }
}
