//! Runs the queries that come with a question: a saved one, a person's own SQL, or a block of a report.

use super::context::knowledge::Knowledge;
use super::context::turn::TurnContext;
use super::query::{QueryOutcome, QueryRunner};
use super::review::Review;
use super::tools::{run_python, run_sql};
use super::{Agent, Emit, Ending, Question, run, why};
use crate::domain::{
    Activity, Doubt, Event, Failure, FailureKind, GivenQuery, Purpose, QueryError, QueryErrorKind,
    Step,
};
use crate::model::Model;
use crate::telemetry::Span;

impl Agent {
    /// With no `commentator`, their tables stand as the answer.
    pub async fn run_given(
        &self,
        question: &Question<'_>,
        given: &[GivenQuery],
        commentator: Option<&dyn Model>,
        span: &Span,
        emit: Emit<'_>,
    ) -> Result<Ending, Failure> {
        let knowledge = self.knowledge().await;
        let mut outcomes = Vec::new();
        for query in given {
            emit(Event::Activity(Activity::Querying {
                sql: query.sql.clone(),
            }));
            outcomes.push(self.run_one(query, question, knowledge, span).await);
            if let Some(error) = outcomes
                .last()
                .and_then(|outcome| outcome.step.error.clone())
            {
                outcomes
                    .into_iter()
                    .for_each(|outcome| emit(Event::Step(outcome.step.into())));
                return Err(Failure::new(
                    FailureKind::QueryFailed,
                    format!("{}: {error}", error.code()),
                ));
            }
        }

        // With no rows, there is nothing to comment on.
        if let Some(model) =
            commentator.filter(|_| outcomes.iter().any(|outcome| !outcome.step.nothing_matched))
        {
            let strategy = self.strategy(knowledge, model.profile()).await;
            let state = run::State::new(self, knowledge, &*strategy, model, question, span, emit);
            return Ok(Ending::Answered(run::comment(state, outcomes).await));
        }
        let turn = TurnContext::new(knowledge, question);
        let mut review = Review::new(&turn);
        for outcome in outcomes {
            emit(Event::Step(review.add_step(outcome, 0)));
        }
        let mut answer = review.table_alone();
        if question.given == Some(Purpose::Explanation) {
            why::summarise(
                &mut answer,
                review.steps(),
                turn.language.unwrap_or_default(),
            );
        }
        Ok(Ending::Answered(answer))
    }

    async fn run_one(
        &self,
        query: &GivenQuery,
        question: &Question<'_>,
        knowledge: &Knowledge,
        span: &Span,
    ) -> QueryOutcome {
        let source = self.source.share_of(question.asker);
        let queries = QueryRunner {
            is_for_report: question.given.is_some_and(Purpose::is_block),
            ..self.queries(&source, knowledge)
        };
        let mut outcome = match (&query.code, &self.sandbox) {
            (None, _) => queries.run(&query.sql, span).await,
            (Some(code), Some(sandbox)) => {
                queries
                    .run_python(&query.sql, code, sandbox, question.asker, span)
                    .await
                    .outcome
            }
            (Some(_), None) => without_python(query),
        };
        outcome.step.tool = if query.code.is_some() {
            run_python::NAME
        } else {
            run_sql::NAME
        }
        .into();
        // The audit sees only the conditions that the two periods of a breakdown share, such as their year. No breakdown
        // is offered for a period that it found incomplete in the answer itself.
        if question.given == Some(Purpose::Explanation) {
            outcome
                .findings
                .retain(|finding| !matches!(finding.doubt, Doubt::PartialPeriod { .. }));
        }
        query.dress(&mut outcome.step);
        outcome
    }
}

fn without_python(query: &GivenQuery) -> QueryOutcome {
    let message =
        "This result is computed in Python, which is turned off. Start Causette with --python.";
    QueryOutcome {
        step: Step {
            sql: query.sql.clone(),
            code: query.code.clone(),
            error: Some(QueryError::new(QueryErrorKind::Refused, message)),
            ..Step::default()
        },
        ..QueryOutcome::default()
    }
}
