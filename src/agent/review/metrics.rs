//! Follows what the queries of a turn do with the metrics that its question names.

use crate::agent::context::turn::TurnContext;
use crate::domain::Doubt;
use crate::verify::audit::MetricUse;

pub struct NamedMetrics {
    /// The position of each among the data set's definitions, and the doubt to raise if it is not used.
    named: Vec<(usize, Doubt)>,
    /// For each step, what it does with each definition.
    uses: Vec<Vec<MetricUse>>,
}

impl NamedMetrics {
    pub fn of(turn: &TurnContext) -> Self {
        let terms = turn.named_metrics();
        let definitions = turn.knowledge.definitions.iter().enumerate();
        let named = definitions.filter(|(_, definition)| {
            terms
                .iter()
                .any(|term| term.metric.as_ref() == Some(&definition.key))
        });
        Self {
            named: named
                .map(|(position, definition)| (position, definition.doubt()))
                .collect(),
            uses: Vec::new(),
        }
    }

    pub fn add_step(&mut self, uses: Vec<MetricUse>) {
        self.uses.push(uses);
    }

    /// One for each metric that these steps compute in another way, and never in the agreed one.
    pub fn doubts(&self, steps: &[usize]) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        for (position, doubt) in &self.named {
            // A query that was not analysed may compute anything.
            let use_in = |&step: &usize| {
                self.uses[step]
                    .get(*position)
                    .copied()
                    .unwrap_or(MetricUse::Faithful)
            };
            let uses: Vec<_> = steps.iter().map(use_in).collect();
            if uses.contains(&MetricUse::Different) && !uses.contains(&MetricUse::Faithful) {
                doubts.push(doubt.clone());
            }
        }
        doubts
    }
}
