//! Answers one question with a model, its tools and a limit on steps.
//!
//! The agent emits events and draws nothing. It knows nothing of HTTP or storage.

mod context;
mod given;
mod inspection;
mod marking;
mod model_calls;
mod outside;
mod query;
mod references;
mod review;
mod run;
pub mod spans;
mod statement;
mod strategy;
mod tools;
mod trial;
mod view;
mod why;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::{Mutex, OnceCell};

use self::context::disclosure::Disclosure;
use self::context::knowledge::Knowledge;
pub use self::outside::lookup_tools;
use self::query::QueryRunner;
use self::strategy::{Guided, Native, Strategy};
pub use self::trial::try_model;
use self::view::View;
pub use self::why::Explanation;
use crate::config::{ModelSettings, ToolCalls};
use crate::domain::{
    Answer, Event, Failure, Notes, Owner, Privacy, Purpose, Remark, SavedQuestion, Turn,
};
use crate::language::spelling;
use crate::model::{Message, Model, Profile, Request};
use crate::sandbox::Sandbox;
use crate::source::{QueryLimits, SharedSource, Source};
use crate::telemetry::Span;

pub struct Question<'a> {
    pub text: &'a str,
    /// Whose share of the engine, the model and the sandbox it takes.
    pub asker: &'a Owner,
    pub conversation_id: &'a str,
    /// The conversation's earlier turns, oldest first. Their steps need no rows.
    pub earlier: &'a [Turn],
    /// The person's saved questions, which serve as examples.
    pub saved: &'a [SavedQuestion],
    pub today: jiff::civil::Date,
    /// See [`Request::cache_key`].
    pub cache_key: &'a str,
    /// What its queries are for, if they come with it.
    pub given: Option<Purpose>,
}

pub enum Ending {
    Answered(Answer),
    OutOfSteps,
}

/// Sends an event to whoever follows the turn.
pub type Emit<'a> = &'a (dyn Fn(Event) + Sync);

pub struct Agent {
    /// The id of the data set.
    dataset: String,
    /// See [`Request::policy`].
    policy: String,
    source: SharedSource,
    notes: Arc<Notes>,
    limits: QueryLimits,
    audit_time: Option<Duration>,
    max_steps: usize,
    schema_tokens: usize,
    pub sandbox: Option<Sandbox>,
    disclosure: Disclosure,
    knowledge: OnceCell<Knowledge>,
    view: OnceCell<Arc<View>>,
    /// It is chosen on first use, because a local model is not known until it has been fetched.
    chosen: Mutex<Option<ChosenStrategy>>,
    has_been_asked: AtomicBool,
}

struct ChosenStrategy {
    for_model: Profile,
    strategy: Arc<dyn Strategy>,
}

impl Agent {
    #[expect(clippy::too_many_arguments)]
    pub fn new(
        dataset: String,
        policy: String,
        source: SharedSource,
        notes: Arc<Notes>,
        limits: QueryLimits,
        audit_time: Option<Duration>,
        privacy: Privacy,
        sandbox: Option<Sandbox>,
        settings: &ModelSettings,
    ) -> Self {
        Self {
            disclosure: Disclosure::new(privacy, source.whole().dialect()),
            dataset,
            policy,
            source,
            notes,
            limits,
            audit_time,
            max_steps: settings.max_steps,
            schema_tokens: settings.schema_tokens,
            sandbox,
            knowledge: OnceCell::new(),
            view: OnceCell::new(),
            chosen: Mutex::new(None),
            has_been_asked: AtomicBool::new(false),
        }
    }

    pub fn privacy(&self) -> Privacy {
        self.disclosure.privacy
    }

    /// Dropping the future stops the model and any query.
    pub async fn answer(
        &self,
        model: &dyn Model,
        question: &Question<'_>,
        span: &Span,
        emit: Emit<'_>,
    ) -> Result<Ending, Failure> {
        self.has_been_asked.store(true, Ordering::Relaxed);
        let knowledge = self.knowledge().await;
        let strategy = self.strategy(knowledge, model.profile()).await;
        let state = run::State::new(self, knowledge, &*strategy, model, question, span, emit);
        let ending = run::run(state).await;
        if strategy.is_too_hard() {
            tracing::warn!(
                "The model writes its tool calls as text, so --tool-calls text now applies."
            );
            emit(Event::SwitchedToText);
        }
        ending
    }

    /// Indexes the data and finds its keys. A model that costs nothing also reads the unchanging start of the prompt,
    /// so that the first question does not wait for that.
    pub async fn warm_up(&self, free_model: Option<&dyn Model>) {
        let knowledge = self.knowledge().await;
        self.view().await;
        let Some(model) = free_model else { return };
        let strategy = self.strategy(knowledge, model.profile()).await;
        // That turn reads the prompt anyway. A request between two of its steps would make it read them again.
        if self.has_been_asked.load(Ordering::Relaxed) {
            return;
        }
        let prompt = strategy.prompt();
        let mut messages = prompt.preamble.clone();
        messages.push(Message::User("Bonjour".into()));
        let request = Request {
            system: &prompt.system,
            messages: &messages,
            tools: &prompt.tools,
            max_output_tokens: Some(1),
            asker: &Owner::local(),
            cache_key: "",
            dataset: &self.dataset,
            policy: &self.policy,
            stable_messages: prompt.preamble.len(),
            grammar: None,
        };
        if let Err(failure) = strategy.adapt(model).reply(&request, &mut |_| {}).await {
            tracing::warn!("The local model does not answer: {}", failure.detail);
        }
    }

    /// What would mislead a join or a filter, each with the name of its table.
    pub async fn inspect(&self) -> Vec<(String, Remark)> {
        let mut findings = inspection::spellings(self.knowledge().await);
        findings
            .extend(inspection::keys(self.source.whole(), self.view().await, self.limits).await);
        findings
    }

    /// Whether a text is one of the stored values, as far as the index of values goes.
    pub async fn knows_value(&self, text: &str) -> bool {
        !self
            .knowledge()
            .await
            .values
            .with_key(&spelling::key(text))
            .is_empty()
    }

    async fn view(&self) -> &Arc<View> {
        let find = async || Arc::new(View::of(self.source.whole(), &self.notes).await);
        self.view.get_or_init(find).await
    }

    async fn knowledge(&self) -> &Knowledge {
        let gather = || Knowledge::gather(self.source.whole(), self.notes.clone(), self.disclosure);
        self.knowledge.get_or_init(gather).await
    }

    async fn strategy(&self, knowledge: &Knowledge, profile: &Profile) -> Arc<dyn Strategy> {
        let mut chosen = self.chosen.lock().await;
        let mut tool_calls = profile.tool_calls;
        if let Some(chosen) = &*chosen
            && chosen.for_model == *profile
        {
            if !chosen.strategy.is_too_hard() {
                return chosen.strategy.clone();
            }
            tool_calls = ToolCalls::Text;
        }
        let setup = strategy::Setup {
            knowledge,
            profile,
            schema_tokens: self.schema_tokens,
            has_sandbox: self.sandbox.is_some(),
        };
        let view = self.view().await;
        let strategy: Arc<dyn Strategy> = match tool_calls {
            ToolCalls::Native => Arc::new(Native::new(&setup, view)),
            ToolCalls::Text => Arc::new(Guided::new(&setup, view.clone())),
        };
        *chosen = Some(ChosenStrategy {
            for_model: profile.clone(),
            strategy: strategy.clone(),
        });
        strategy
    }

    /// Runs queries exactly as they are written.
    fn queries<'a>(&'a self, source: &'a dyn Source, knowledge: &'a Knowledge) -> QueryRunner<'a> {
        QueryRunner {
            source,
            notes: &self.notes,
            values: &knowledge.values,
            facts: &knowledge.facts,
            definitions: &knowledge.definitions,
            limits: self.limits,
            audit_time: self.audit_time,
            corrects_spelling: false,
            adds_missing_clauses: false,
            is_for_report: false,
        }
    }
}
