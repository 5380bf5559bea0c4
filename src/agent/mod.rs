//! Answers one question: a model, its tools and a limit on steps. It emits events and draws nothing, and knows nothing
//! of HTTP or storage.

mod catalog;
mod context;
mod query;
mod references;
mod review;
mod run;
pub mod spans;

use std::sync::{Arc, OnceLock};

use tokio::sync::OnceCell;

use self::context::disclosure::Disclosure;
use self::context::knowledge::Knowledge;
use self::context::prompt::Prompt;
use self::query::Queries;
use self::review::Review;
use self::run::Run;
use crate::config::{ModelSettings, ToolCalls};
use crate::domain::{
    Activity, Answer, Event, Failure, FailureKind, Notes, Privacy, SavedQuestion, Turn,
};
use crate::model::{Message, Model, Profile, Request};
use crate::sandbox::Sandbox;
use crate::source::{QueryLimits, Source};
use crate::telemetry::Span;

/// Cautious for French and for SQL, where tokens are short.
const BYTES_PER_TOKEN: usize = 3;

pub struct Question<'a> {
    pub text: &'a str,
    pub conversation_id: &'a str,
    /// Oldest first. Their steps need no rows.
    pub earlier: &'a [Turn],
    /// The owner's own examples.
    pub saved: &'a [SavedQuestion],
    pub today: jiff::civil::Date,
    pub cache_key: &'a str,
}

pub enum Ending {
    Answered(Answer),
    OutOfSteps,
}

pub type Emit<'a> = &'a (dyn Fn(Event) + Sync);

pub struct Agent {
    source: Arc<dyn Source>,
    notes: Arc<Notes>,
    limits: QueryLimits,
    max_steps: usize,
    schema_tokens: usize,
    pub sandbox: Option<Sandbox>,
    disclosure: Disclosure,
    knowledge: OnceCell<Knowledge>,
    /// One for each way of calling tools, since a local model is not known until it has been fetched.
    prompts: [OnceLock<Prompt>; 2],
}

impl Agent {
    pub fn new(
        source: Arc<dyn Source>,
        notes: Arc<Notes>,
        limits: QueryLimits,
        privacy: Privacy,
        sandbox: Option<Sandbox>,
        settings: &ModelSettings,
    ) -> Self {
        let (
            &ModelSettings {
                max_steps,
                schema_tokens,
                ..
            },
            disclosure,
        ) = (settings, Disclosure::new(privacy));
        Self {
            source,
            notes,
            limits,
            max_steps,
            schema_tokens,
            sandbox,
            disclosure,
            knowledge: OnceCell::new(),
            prompts: Default::default(),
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
        let knowledge = self.knowledge().await;
        Run::new(
            self,
            knowledge,
            self.prompt(knowledge, model.profile()),
            model,
            question,
            span,
            emit,
        )
        .finish()
        .await
    }

    /// Runs a query that needs no model, and lets its table stand as the answer.
    pub async fn run_given(
        &self,
        sql: &str,
        span: &Span,
        emit: Emit<'_>,
    ) -> Result<Ending, Failure> {
        emit(Event::Activity(Activity::Querying { sql: sql.into() }));
        let (source, values) = (&*self.source, &self.knowledge().await.values);
        let queries = Queries {
            source,
            notes: &self.notes,
            values,
            limits: self.limits,
            mends_spelling: false,
            mends_slips: false,
        };
        let step = queries.run(sql, span).await.step;
        let failure = step.error.as_ref().map(|error| {
            Failure::new(
                FailureKind::QueryFailed,
                format!("{}: {error}", error.code()),
            )
        });
        emit(Event::Step(step.into()));
        failure.map_or(Ok(Ending::Answered(Review::table_alone())), Err)
    }

    /// Indexes the data, and has a model that costs nothing read the unchanging start of the prompt.
    pub async fn warm_up(&self, free_model: Option<&dyn Model>) {
        let knowledge = self.knowledge().await;
        let Some(model) = free_model else { return };
        let prompt = self.prompt(knowledge, model.profile());
        let messages = [
            prompt.preamble.clone(),
            vec![Message::User("Bonjour".into())],
        ]
        .concat();
        let request = Request {
            system: &prompt.system,
            messages: &messages,
            tools: &prompt.tools,
            max_output_tokens: Some(1),
            cache_key: "",
        };
        if let Err(failure) = model.reply(&request, &mut |_| {}).await {
            tracing::warn!("The local model does not answer: {}", failure.detail);
        }
    }

    async fn knowledge(&self) -> &Knowledge {
        self.knowledge
            .get_or_init(|| Knowledge::gather(&*self.source, self.notes.clone(), self.disclosure))
            .await
    }

    fn prompt(&self, knowledge: &Knowledge, profile: &Profile) -> &Prompt {
        // Every example is read before the first answer, which takes a processor a few seconds each.
        let example_bytes = (profile.context_tokens * BYTES_PER_TOKEN / 5).min(5000);
        let schema_bytes = self.schema_tokens.min(profile.context_tokens * 2 / 5) * BYTES_PER_TOKEN;
        let build = || {
            let mut prompt =
                Prompt::new(knowledge, profile.tool_calls, example_bytes, schema_bytes);
            prompt
                .tools
                .extend(self.sandbox.is_some().then(run::python::tool));
            prompt
        };
        self.prompts[usize::from(profile.tool_calls == ToolCalls::Text)].get_or_init(build)
    }
}
