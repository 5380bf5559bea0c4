//! « Pourquoi ? »: breaks down a change between two periods by each label of its rows. No model is called.

mod changes;
mod figures;
mod labels;
mod measure;
mod queries;
mod wording;

use self::labels::{Label, labels};
use self::queries::Breakdown;
use self::wording::Look;
pub use self::wording::summarise;
use super::Agent;
use crate::domain::{Change, GivenQuery, Owner, Turn, cell_number};
use crate::language::lexicon::WordList;
use crate::language::units::name_words;
use crate::source::{QueryRequest, Source};

const MAX_TRIED_LABELS: usize = 30;
const MAX_SHOWN_LABELS: usize = 8;
/// The number of an invoice is new in each period, so it tells the periods apart and explains nothing.
const MIN_SHARE_IN_BOTH_PERIODS: f64 = 0.2;
const TOLERANCE: f64 = 1e-6;

/// The queries that break a change down, with the question that they answer.
pub struct Explanation {
    pub question: String,
    /// The two figures first, and then one query for each label, the most telling first.
    pub queries: Vec<GivenQuery>,
}

struct Ranked {
    labels: [Label; 2],
    /// Of its strongest value.
    effect: f64,
    weight: f64,
}

impl Agent {
    /// Those that the cited results of a turn show.
    pub fn changes(&self, turn: &Turn) -> Vec<Change> {
        let found = changes::find(turn, self.source.whole(), &self.notes);
        found.into_iter().map(|found| found.change).collect()
    }

    /// `None` if the data no longer gives the two figures, or has no label that could explain them.
    pub async fn explain(
        &self,
        asker: &Owner,
        turn: &Turn,
        change: &Change,
    ) -> Option<Explanation> {
        let source = self.source.share_of(asker);
        let found = changes::find(turn, &source, &self.notes)
            .into_iter()
            .find(|found| found.change == *change)?;
        let look = Look::of(turn, &found);
        let breakdown = Breakdown {
            before: &found.before.rows,
            after: &found.after.rows,
            scale: look.scale,
            dialect: source.dialect(),
        };
        let [before, after, difference] = self.numbers(&source, breakdown.totals()).await?;
        if difference == 0.0
            || !found.agrees_with(turn, [before, after].map(|figure| figure / look.scale))
        {
            return None;
        }

        let direction = if difference < 0.0 { "ASC" } else { "DESC" };
        let ranked = self.rank(&source, &breakdown, difference, direction).await;
        let mut queries = vec![look.totals(breakdown.totals())];
        for Ranked {
            labels: [before, after],
            ..
        } in &ranked
        {
            let is_namesake = |other: &&Ranked| other.labels[1].column == after.column;
            let name = look.label_name(
                after,
                ranked.iter().filter(is_namesake).count() > 1,
                &self.notes,
            );
            let sql = breakdown.waterfall(
                [before, after],
                direction,
                &look.t.get("why-missing"),
                &look.t.get("why-others"),
            );
            queries.push(look.waterfall(sql, name));
        }
        (queries.len() > 1).then(|| Explanation {
            question: look.question(turn, change),
            queries,
        })
    }

    /// Every label accounts for the whole change. One explains it if a value of it has a larger share of the change
    /// than of the rows.
    async fn rank(
        &self,
        source: &dyn Source,
        breakdown: &Breakdown<'_>,
        change: f64,
        direction: &str,
    ) -> Vec<Ranked> {
        let lookups = self.view().await.lookups();
        let [of_before, mut of_after] = [breakdown.before, breakdown.after]
            .map(|rows| labels(rows, &lookups, source.dialect()));
        of_after.truncate(MAX_TRIED_LABELS);
        // Of two labels that say the same, the one that is not a code is kept.
        of_after.sort_by_key(|label| WordList::CodeColumn.contains_any(name_words(&label.column)));
        let is_close =
            |one: f64, other: f64| (one - other).abs() <= TOLERANCE * one.abs().max(other.abs());
        let mut ranked: Vec<Ranked> = Vec::new();
        for after in of_after {
            let is_same = |label: &&Label| {
                (&label.table, &label.column, &label.path)
                    == (&after.table, &after.column, &after.path)
            };
            let Some(before) = of_before.iter().find(is_same) else {
                continue;
            };
            let Some([effect, weight, total, values, shared]) = self
                .numbers(source, breakdown.strongest([before, &after], direction))
                .await
            else {
                continue;
            };
            let is_known = ranked.iter().any(|other| {
                is_close(other.effect, effect)
                    && is_close(other.weight, weight)
                    && other.labels[1].table != after.table
            });
            if is_close(total, change)
                && values > 1.0
                && shared >= MIN_SHARE_IN_BOTH_PERIODS
                && !is_known
            {
                ranked.push(Ranked {
                    labels: [before.clone(), after],
                    effect,
                    weight,
                });
            }
        }
        let excess = |label: &Ranked| label.effect / change - label.weight;
        ranked.sort_by(|one, other| excess(other).total_cmp(&excess(one)));
        ranked.truncate(MAX_SHOWN_LABELS);
        self.with_distinct_causes_first(source, breakdown, ranked)
            .await
    }

    /// The family of the product at fault stands out too, and says nothing new.
    async fn with_distinct_causes_first(
        &self,
        source: &dyn Source,
        breakdown: &Breakdown<'_>,
        ranked: Vec<Ranked>,
    ) -> Vec<Ranked> {
        let (mut distinct, mut nested) = (Vec::<Ranked>::new(), Vec::new());
        'labels: for label in ranked {
            for better in &distinct {
                let sql = breakdown.nesting([&better.labels[1], &label.labels[1]]);
                if self.numbers(source, sql).await == Some([1.0]) {
                    nested.push(label);
                    continue 'labels;
                }
            }
            distinct.push(label);
        }
        distinct.append(&mut nested);
        distinct
    }

    /// The first row of a query, if it works and has only numbers.
    async fn numbers<const N: usize>(&self, source: &dyn Source, sql: String) -> Option<[f64; N]> {
        let table = source
            .query(QueryRequest::new(sql, self.limits))
            .await
            .ok()?;
        let numbers: Option<Vec<_>> = table.rows.first()?.iter().map(cell_number).collect();
        numbers?.try_into().ok()
    }
}
