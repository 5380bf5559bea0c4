//! Finds the calculation that gives a figure which is in no cell.
//!
//! With enough operands any number can be reached. So the words around the figure choose the operands and the
//! operation, and a wider search counts only if the figure is too precise to have matched by chance.

use super::binding::Statement;
use super::evidence::Point;
use super::named::Subject;
use super::operands::{Operand, Operands, Reach, Shape, Surroundings};
use super::pairs::{Outcome, PERCENT, Pair, Wording};
use super::quantity::Kind;
use super::relation::Relation;
use super::series::Series;
use crate::domain::{Calculation, Operation};
use crate::language::lexicon::WordList;
use crate::language::when::When;

/// The wider search is refused if a figure drawn at random would match this often.
const MAX_CHANCE: f64 = 0.1;
/// How many weeks, months or quarters a longer period has.
const PERIODS_WITHIN: [(WordList, &[f64]); 3] = [
    (WordList::WeekUnit, &[52.0]),
    (WordList::MonthUnit, &[12.0, 6.0, 3.0]),
    (WordList::QuarterUnit, &[4.0]),
];
const USUAL_DAYS: [f64; 2] = [365.0, 7.0];

pub struct Explanation {
    pub calculation: Calculation,
    /// The cells that it uses.
    pub points: Vec<Point>,
    /// The result, as an operand of other calculations.
    pub result: Operand,
}

pub enum Explained {
    By(Explanation),
    /// A change of that size exists, but it goes the other way.
    Reversed,
    Not,
}

struct Candidate<'a> {
    outcome: Outcome,
    first: &'a Operand,
    second: Option<&'a Operand>,
}

/// `furthest` is how far the search may go.
pub fn explain(statement: &Statement, around: &Surroundings, furthest: Reach) -> Explained {
    let mut explained = Explained::Not;
    for reach in [Reach::Near, Reach::Far] {
        let mut operands = Operands::gather(statement, around, reach);
        let constants = calendar_constants(statement, around, &operands.subjects);
        operands.others.extend(constants);
        let search = Search {
            statement,
            around,
            operands: &operands,
            wording: Wording::of(statement, reach, around),
        };
        let candidates = search.candidates(reach);
        if reach == Reach::Far && search.chance(&candidates) > MAX_CHANCE {
            break;
        }
        for candidate in candidates
            .iter()
            .filter(|candidate| search.gives_figure(candidate))
        {
            if search.goes_the_right_way(candidate) {
                return Explained::By(search.explanation(candidate));
            }
            explained = Explained::Reversed;
        }
        if reach == furthest {
            break;
        }
    }
    explained
}

/// The divisors of « par jour » and « des jours de l'année ».
fn calendar_constants(
    statement: &Statement,
    around: &Surroundings,
    subjects: &[Operand],
) -> Vec<Operand> {
    let cues = &statement.cues;
    let is_percent = statement.quantity.kind == Kind::Percent;
    let is_divisor = |unit: WordList| {
        let follows_per = |index: usize| cues.is_per(index, unit);
        cues.sentence.clone().any(follows_per)
            || (is_percent && cues.prose.has(cues.after.clone(), unit))
    };
    let periods = PERIODS_WITHIN.iter().filter(|(unit, _)| is_divisor(*unit));
    let mut counts: Vec<f64> = periods.flat_map(|(_, counts)| *counts).copied().collect();
    if !counts.is_empty() || is_divisor(WordList::DayUnit) {
        counts.extend(around.counts.iter().map(|&count| count as f64));
    }
    if is_divisor(WordList::DayUnit) {
        counts.extend(USUAL_DAYS);
        counts.extend(
            subjects
                .iter()
                .filter_map(|subject| subject.tags.when.days())
                .map(f64::from),
        );
        // A month that stops on the 9th has nine days.
        for named in &around.named {
            if let Subject::Periods(_, When { day: Some(day), .. }) = named.subject {
                counts.push(day.into());
            }
        }
    }
    counts.sort_by(f64::total_cmp);
    counts.dedup();
    let constant = |count| Operand {
        shape: Shape::Constant,
        ..Operand::figure(count)
    };
    counts.into_iter().map(constant).collect()
}

struct Search<'a> {
    statement: &'a Statement<'a>,
    around: &'a Surroundings<'a>,
    operands: &'a Operands,
    wording: Wording,
}

impl<'a> Search<'a> {
    fn series(&self, operand: &Operand) -> Option<&'a Series> {
        Some(&self.statement.evidence.series[operand.series?])
    }

    fn candidates(&self, reach: Reach) -> Vec<Candidate<'a>> {
        let Operands { subjects, others } = self.operands;
        let mut found = Vec::new();
        for first in subjects {
            let alone = self.total(first).into_iter().chain(self.complement(first));
            found.extend(alone.map(|outcome| Candidate {
                outcome,
                first,
                second: None,
            }));
        }
        let likely = self.likely_series();
        let words = self.statement.cues.words();
        let names_series = self
            .statement
            .evidence
            .series
            .iter()
            .any(|series| series.is_named_by(&words));
        let is_likely = |operand: &Operand| {
            reach == Reach::Far
                || operand
                    .series
                    .is_some_and(|series| operand.is_in_sight || likely.contains(&series))
        };
        for first in subjects {
            for second in subjects.iter().chain(others) {
                let are_figures = first.series.is_none() && second.series.is_none();
                // A row has few shares, so one of any column will do unless the words name a column.
                let is_own_share = !names_series
                    && first.series == second.series
                    && matches!(second.shape, Shape::Whole(_));
                if std::ptr::eq(first, second)
                    || !(is_likely(first) || is_likely(second) || are_figures || is_own_share)
                {
                    continue;
                }
                let pair = Pair {
                    statement: self.statement,
                    wording: &self.wording,
                    first,
                    second,
                    relation: Relation::between(first, second, self.statement.evidence),
                    are_both_in_sight: first.is_in_sight && second.is_in_sight,
                };
                found.extend(pair.outcomes().into_iter().map(|outcome| Candidate {
                    outcome,
                    first,
                    second: Some(second),
                }));
            }
        }
        found.retain(|candidate| candidate.outcome.value.is_finite());
        found
    }

    /// The series that the text names or cites, with those that measure the same. If there are none, any will do.
    fn likely_series(&self) -> Vec<usize> {
        let series = &self.statement.evidence.series;
        let words = self.statement.cues.words();
        let is_cited = |index: usize| self.around.cited.iter().any(|point| point.series == index);
        let all = 0..series.len();
        let mut named: Vec<_> = all
            .clone()
            .filter(|&index| series[index].is_named_by(&words) || is_cited(index))
            .collect();

        // « Chacun a 7 factures, et 3 $ les séparent » is not about the invoices.
        let quantity = &self.statement.quantity;
        named.retain(|&index| quantity.kind != Kind::Amount || quantity.suits(&series[index]));
        let is_like_named = |&index: &usize| {
            named
                .iter()
                .any(|&own| series[own].measures_same_as(&series[index]))
        };
        all.filter(|index| named.is_empty() || is_like_named(index))
            .collect()
    }

    /// A sum or a mean that is stated as it is.
    fn total(&self, total: &Operand) -> Option<Outcome> {
        let (Shape::Group(operation) | Shape::Whole(operation)) = total.shape else {
            return None;
        };
        let cues = &self.statement.cues;
        let is_called_mean = cues.prose.has(cues.before.clone(), WordList::MeanWord)
            && !cues.follow(WordList::OutOf);
        let is_misnamed = match operation {
            Operation::Mean | Operation::WeightedMean => {
                cues.have(WordList::Total) && !cues.have(WordList::MeanWord)
            }
            _ => is_called_mean && !cues.have(WordList::SumWord),
        };
        // The total of a result that was cut is not the total, unless the text says which rows it adds up.
        let is_false_total = total.is_cut_total(self.statement.evidence)
            && cues.have(WordList::SumWord)
            && !cues.sentence_has(WordList::Together)
            && !cues.sentence_has(WordList::Listed);
        let is_fair = !is_misnamed
            && !is_false_total
            && !self
                .statement
                .names_other_column(total.series?, &total.rows);
        is_fair.then_some(Outcome {
            operation,
            operands: [total.value; 2],
            value: total.value,
            keeps_unit: true,
        })
    }

    /// What a share leaves of the whole.
    fn complement(&self, share: &Operand) -> Option<Outcome> {
        let is_share = self.series(share).map_or(
            share.unit.is_some_and(|unit| unit.is_percent()),
            Series::is_share,
        );
        let whole = if share.value <= 1.0 { 1.0 } else { PERCENT };
        (is_share && self.statement.quantity.kind == Kind::Percent).then_some(Outcome {
            operation: Operation::Remainder,
            operands: [share.value, whole],
            value: (whole - share.value) * PERCENT / whole,
            keeps_unit: false,
        })
    }

    fn gives_figure(&self, candidate: &Candidate) -> bool {
        let outcome = &candidate.outcome;
        let quantity = &self.statement.quantity;
        let series = self
            .series(candidate.first)
            .or(candidate.second.and_then(|second| self.series(second)));
        match series.filter(|_| outcome.keeps_unit) {
            Some(series) => quantity
                .matches(
                    outcome.value,
                    series,
                    outcome.operation == Operation::Difference,
                )
                .is_some(),
            None => quantity.is(outcome.value),
        }
    }

    fn goes_the_right_way(&self, candidate: &Candidate) -> bool {
        let outcome = &candidate.outcome;
        let is_change = matches!(outcome.operation, Operation::Difference | Operation::Change);
        // Which of a target and a result is the subject is not known.
        let is_ordered = candidate.first.series.is_some()
            && candidate
                .second
                .is_some_and(|second| second.series.is_some());
        match self.wording.direction {
            Some(direction) if is_change && is_ordered && outcome.value != 0.0 => {
                direction.is_up == (outcome.value > 0.0)
            }
            _ => true,
        }
    }

    /// How often a figure of this size and this precision would match one of the candidates, if it were made up.
    fn chance(&self, candidates: &[Candidate]) -> f64 {
        /// The figure could as well have been anywhere from half to twice itself.
        const SPREAD: f64 = 2.0;
        let quantity = &self.statement.quantity;
        let nearby = quantity.value / SPREAD..=quantity.value * SPREAD;
        let values = candidates
            .iter()
            .map(|candidate| candidate.outcome.value.abs());
        let mut values: Vec<_> = values.filter(|value| nearby.contains(value)).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        values.len().max(1) as f64 * quantity.looseness() / (SPREAD - 1.0 / SPREAD)
    }

    fn explanation(&self, candidate: &Candidate) -> Explanation {
        let Candidate {
            outcome,
            first,
            second,
        } = candidate;
        let mut operands = outcome.operands.to_vec();
        let mut result = Operand {
            unit: self.statement.quantity.unit,
            ..Operand::figure(outcome.value.abs())
        };
        if let Some(series) = self
            .series(first)
            .filter(|_| second.is_none() && outcome.keeps_unit)
        {
            operands = first
                .rows
                .iter()
                .filter_map(|&row| series.values[row])
                .collect();
            result = (*first).clone();
        }
        let used = [Some(*first), *second].into_iter().flatten();
        Explanation {
            calculation: Calculation {
                operation: outcome.operation,
                operands,
            },
            points: used.flat_map(Operand::points).collect(),
            result: Operand {
                is_in_sight: true,
                ..result
            },
        }
    }
}
