//! The questions whose queries a reviewer has vouched for.

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::Reviews;
use crate::domain::text::{digest, words};
use crate::domain::{Approval, FiscalStart, Listed, MONTHS_IN_YEAR, Principal, Right, Table};
use crate::language::fiscal::fiscal_periods;
use crate::language::intent::depends_on_today;
use crate::language::timespan::named_periods;
use crate::service::access::Resource;
use crate::service::error::{Result, ServiceError};
use crate::service::limits::MAX_APPROVALS;
use crate::service::text::checked_question;
use crate::store::Filed;

/// They do not change what a question asks, unlike `<`, `-`, `%` or a comma between digits.
const IDLE_PUNCTUATION: &str = "?!'’«»\"“”";

impl Reviews {
    /// Runs a reviewer's queries on all the rows. Those that are blank are left out.
    pub async fn try_queries(
        &self,
        principal: &Principal,
        dataset_id: &str,
        queries: &[String],
    ) -> Result<Vec<Table>> {
        self.permit(principal, dataset_id).await?;
        let dataset = self
            .catalog
            .open_by_dataset_id(principal, dataset_id)
            .await?;
        let mut tables = Vec::new();
        for sql in written(queries) {
            tables.push(dataset.query(principal, &sql).await?);
        }
        if tables.is_empty() {
            return Err(ServiceError::NoQuery);
        }
        Ok(tables)
    }

    /// It replaces the approval of the same question. Queries that do not run are refused.
    pub async fn approve(
        &self,
        principal: &Principal,
        dataset_id: &str,
        question: &str,
        queries: &[String],
    ) -> Result<Listed<Approval>> {
        self.try_queries(principal, dataset_id, queries).await?;
        let record = Approval {
            question: checked_question(question)?,
            queries: written(queries),
            approved_by: principal.id().clone(),
            approved_on: ZonedDateTime::now().date(),
        };
        let id = approval_id(dataset_id, question);
        let others = self
            .approvals
            .list(dataset_id, None)
            .await?
            .into_iter()
            .filter(|other| other.id != id);
        if others.count() >= MAX_APPROVALS {
            return Err(ServiceError::TooManyApprovals);
        }
        self.approvals
            .overwrite(Filed::new(&id, principal.id(), dataset_id, record.clone()))
            .await?;
        Ok(Listed { id, record })
    }

    /// Approves the question of an answer that awaits review, and takes that answer off the list.
    pub async fn correct(
        &self,
        principal: &Principal,
        turn_id: &str,
        question: &str,
        queries: &[String],
    ) -> Result<Listed<Approval>> {
        let flagged = self.read(principal, turn_id).await?;
        let approval = self
            .approve(principal, &flagged.dataset_id, question, queries)
            .await?;
        self.flags.delete(turn_id).await?;
        Ok(approval)
    }

    pub async fn withdraw(&self, principal: &Principal, id: &str) -> Result<()> {
        let approval = self
            .approvals
            .read(id)
            .await?
            .ok_or(ServiceError::NotFound)?;
        self.permit(principal, &approval.scope).await?;
        Ok(self.approvals.delete(id).await?)
    }

    /// The latest come first. Whoever may read the data set has them.
    pub async fn approvals(
        &self,
        principal: &Principal,
        dataset_id: &str,
    ) -> Result<Vec<Listed<Approval>>> {
        match Resource::dataset(dataset_id) {
            Resource::Upload(id) => self
                .uploads
                .find(principal, id, Right::Read)
                .await
                .map(drop)?,
            resource => self
                .authorizer
                .authorize(principal, resource, Right::Read)
                .await
                .map(drop)?,
        }
        Ok(self
            .approvals
            .list(dataset_id, None)
            .await?
            .into_iter()
            .map(Listed::from)
            .collect())
    }

    /// The approval that answers a question today. The caller must still open the data set as the asker.
    pub(in crate::service) async fn answer_to(
        &self,
        dataset_id: &str,
        question: &str,
    ) -> Result<Option<Approval>> {
        let approval = self
            .approvals
            .read(&approval_id(dataset_id, question))
            .await?;
        Ok(approval
            .map(|filed| filed.record)
            .filter(|approval| still_holds(approval, ZonedDateTime::now().date())))
    }
}

fn written(queries: &[String]) -> Vec<String> {
    let queries = queries.iter().map(|sql| sql.trim().replace("\r\n", "\n"));
    queries.filter(|sql| !sql.is_empty()).collect()
}

/// « Le mois dernier » is another month by now, and the query may name the one that it was.
fn still_holds(approval: &Approval, today: Date) -> bool {
    let follows_the_clock = |sql: &String| {
        ["current_date", "current_timestamp", "today()", "now()"]
            .iter()
            .any(|call| sql.to_lowercase().contains(call))
    };
    let (question, then) = (&approval.question, approval.approved_on);
    let periods = named_periods(question, today);
    let is_unclear = periods.is_empty() && depends_on_today(question);
    // The fiscal year is tried with every start, so that this needs no notes.
    let mut starts = (1..=MONTHS_IN_YEAR).map(|month| FiscalStart::try_from(month).ok());
    let has_moved = periods != named_periods(question, then)
        || starts.any(|start| {
            fiscal_periods(question, start, today) != fiscal_periods(question, start, then)
        });
    then == today || !(is_unclear || has_moved) || approval.queries.iter().all(follows_the_clock)
}

/// It is the same for questions that differ only by case, accents, spaces and idle punctuation.
fn approval_id(dataset_id: &str, question: &str) -> String {
    let question = question.trim_end().trim_end_matches('.');
    let signs = |text: &str| {
        text.replace(
            |sign: char| sign.is_whitespace() || IDLE_PUNCTUATION.contains(sign),
            "",
        )
    };
    let mut key = String::new();
    let mut end = 0;
    for word in words(question) {
        key += &format!(
            "{} {} ",
            signs(&question[end..word.range.start]),
            word.folded
        );
        end = word.range.end;
    }
    digest(&format!("{dataset_id}\n{key}{}", signs(&question[end..])))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::domain::Owner;

    #[test]
    fn only_what_cannot_change_the_meaning_is_ignored() {
        let id = |question| approval_id("data", question);
        assert_eq!(
            id("Quel est le CA de l'été ?"),
            id("quel est le  ca de l’ete")
        );
        assert_eq!(id("Donne le total."), id("Donne le total\u{a0}!"));
        for (one, other) in [
            ("CA > 10", "CA < 10"),
            ("sous -5", "sous 5"),
            ("marge en %", "marge en €"),
            ("1,5", "15"),
            ("1 5", "15"),
        ] {
            assert_ne!(id(one), id(other));
        }
        assert_ne!(id("CA ?"), approval_id("other", "CA ?"));
    }

    #[test]
    fn a_relative_period_is_approved_only_while_it_is_the_same() {
        let holds = |question: &str, sql: &str, today| {
            let approval = Approval {
                question: question.into(),
                queries: vec![sql.into()],
                approved_by: Owner::local(),
                approved_on: date(2026, 12, 3),
            };
            still_holds(&approval, today)
        };
        let (same_month, next_month) = (date(2026, 12, 30), date(2027, 1, 4));
        assert!(holds("Le CA du mois dernier ?", "… '2026-11'", same_month));
        assert!(holds("Le CA de novembre 2026 ?", "… '2026-11'", next_month));
        assert!(holds(
            "Le CA du mois dernier ?",
            "… CURRENT_DATE",
            next_month
        ));
        for question in [
            "Le CA du mois dernier ?",
            "Le CA de cette année ?",
            "Sales yesterday?",
            "Le CA depuis le début de l'exercice ?",
            "Le CA des 30 derniers jours ?",
            "Le CA de cette semaine ?",
            "Le CA du dernier trimestre ?",
            "Le CA d'aujourd'hui ?",
        ] {
            assert!(!holds(question, "… '2026-11'", next_month), "{question}");
        }
    }
}
