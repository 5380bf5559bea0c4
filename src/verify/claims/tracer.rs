//! Goes through an answer, and finds for each figure its source, its calculation or its contradiction.

use super::binding::{Binding, Statement};
use super::calculations::{Explained, Operand, Reach, explain};
use super::claim::Claim;
use super::counts;
use super::evidence::Point;
use super::named::{Named, Subject};
use super::quantity::{Kind, Match};
use super::scope::Scope;
use super::sources::Sources;
use super::surroundings::{MAX_QUESTION_WORDS, Surroundings};
use super::text::Text;
use super::traced::Traced;
use crate::domain::{Calculation, CellRef, Figure, Operation, Origin};
use crate::language::mentions::overlap;

/// Once this many figures have no calculation, the answer is in doubt as a whole, and none is sought for the others.
const MAX_UNEXPLAINED: usize = 16;

pub struct Tracer<'a> {
    pub sources: &'a Sources,
    pub answer: &'a Text<'a>,
    pub question: &'a Text<'a>,
    /// What the question names, where the answer names nothing of the sort.
    pub asked: &'a [&'a Named],
    /// The first two claims of the answer that are neither names nor periods.
    pub first_figures: Vec<usize>,
}

impl<'a> Tracer<'a> {
    /// One item for each claim. `filled` holds the figures that were put into the text from known cells.
    pub fn trace(&self, filled: &[Figure]) -> Vec<Traced> {
        let mut all: Vec<Traced> = Vec::new();
        for (index, claim) in self.answer.claims.iter().enumerate() {
            let range = claim.range();
            let next = filled.partition_point(|figure| figure.range.end <= range.start);
            let known = filled
                .get(next)
                .filter(|figure| overlap(&figure.range, &range));
            let previous = all
                .last()
                .filter(|_| self.answer.sentence_of(index - 1) == self.answer.sentence_of(index))
                .and_then(|previous| previous.point);
            let mut traced = match known.and_then(Figure::cell) {
                Some(cell) => self.check_filled(index, cell, previous),
                None => self.find_source(index, previous),
            };
            traced.figure.range = range;
            all.push(traced);
        }
        // A second pass lets a percentage rest on a total that comes later in the text.
        if self.calculate_all(&mut all) {
            self.calculate_all(&mut all);
        }
        all
    }

    fn scope(&self, index: usize) -> Scope<'a> {
        let word = self.answer.first_word(index);
        Scope::at(&self.answer.prose, word, &self.sources.evidence, self.asked)
    }

    fn statement(&self, index: usize) -> Option<Statement<'a>> {
        let question = &self.question.prose;
        let is_first_figure = self.first_figures.first() == Some(&index);
        Some(Statement {
            asked_words: question.plain(0..question.words.len().min(MAX_QUESTION_WORDS)),
            is_first_figure,
            is_only_figure: self.first_figures.len() == 1,
            quantity: self.answer.quantity(index)?,
            cues: self.answer.cues(index),
            scope: self.scope(index),
            evidence: &self.sources.evidence,
        })
    }

    /// The value of a figure that was filled in is right, so only its words are checked.
    fn check_filled(&self, index: usize, cell: CellRef, previous: Option<Point>) -> Traced {
        let mut traced = Traced {
            point: self.sources.evidence.point(cell),
            ..Traced::default()
        };
        if let Some((statement, point)) = self.statement(index).zip(traced.point)
            && !self.answer.is_in_name(index)
            && (statement.misreads_unit_of(point) || !statement.agrees_with(point, previous))
        {
            traced.figure.is_contradicted = true;
        } else {
            traced.figure.origin = Some(Origin::Cell(cell));
        }
        traced
    }

    /// Looks for the figure as it is: in the cell that its words name, in a label, or in a text.
    fn find_source(&self, index: usize, previous: Option<Point>) -> Traced {
        let statement = self.statement(index);
        let binding = statement
            .as_ref()
            .map_or(Binding::Unbound, |statement| statement.bind(previous));
        let is_in_name = self.answer.is_in_name(index);
        if let Binding::Bound(point, found) = binding
            && !is_in_name
        {
            return self.bound(point, found);
        }

        let quantity = statement.map(|statement| statement.quantity);
        let quantity = quantity.filter(|_| !is_in_name);
        let is_bare = quantity.as_ref().is_none_or(|quantity| quantity.is_bare());
        let mut traced = Traced::default();
        traced.figure.origin = self.origin_outside_measures(index, is_bare);
        if traced.figure.origin.is_some() {
            traced.as_operand = quantity.map(|quantity| Operand::figure(quantity.value, &quantity));
            return traced;
        }
        match binding {
            // A count can look like a year, and a year can be in a column of unknown meaning.
            Binding::Bound(point, found) => return self.bound(point, found),
            Binding::Contradicted => traced.figure.is_contradicted = !is_in_name,
            Binding::Unbound => {
                return self.bound_in_unit_before(index, previous).unwrap_or(traced);
            }
        }
        traced
    }

    /// In « 1,9 hectare, dont 0,5 à Lille », the second figure has the unit of the first.
    fn bound_in_unit_before(&self, index: usize, previous: Option<Point>) -> Option<Traced> {
        let mut statement = self.statement(index)?;
        let before = self.answer.quantity(index.checked_sub(1)?)?;
        if !statement.quantity.is_bare() || before.kind != Kind::Amount {
            return None;
        }
        statement.quantity.unit = before.unit;
        match statement.bind(previous) {
            Binding::Bound(point, found) => Some(self.bound(point, found)),
            Binding::Contradicted | Binding::Unbound => None,
        }
    }

    fn bound(&self, point: Point, found: Match) -> Traced {
        let evidence = &self.sources.evidence;
        let mut traced = Traced {
            point: Some(point),
            ..Traced::default()
        };
        traced.figure.origin = Some(Origin::Cell(evidence.cell(point)));
        if found == Match::Converted {
            traced.figure.origin = Some(Origin::Computed);
            traced.figure.calculation = Some(Calculation {
                operation: Operation::Conversion,
                operands: evidence.value(point).into_iter().collect(),
            });
        }
        traced
    }

    fn origin_outside_measures(&self, index: usize, is_bare: bool) -> Option<Origin> {
        let scope = self.scope(index);
        let support = |cell: CellRef| scope.support(&self.sources.evidence.row_tags(cell));
        let claim = &self.answer.claims[index];
        let origin = self.sources.origin(claim, is_bare, &support);
        origin.or_else(|| self.origin_in_name(index))
    }

    /// The label that a number is a part of, as in « Blink 182 ».
    fn origin_in_name(&self, index: usize) -> Option<Origin> {
        let word = self.answer.first_word(index);
        let last_named = self.answer.prose.named_in(0..word + 1).next_back();
        let named = last_named.filter(|named| named.words.contains(&word))?;
        let Subject::Names(names) = &named.subject else {
            return None;
        };
        let known = &self.sources.evidence.names;
        let cell = names.iter().find_map(|&name| known[name].cell);
        Some(cell.map_or(Origin::Filter, Origin::Cell))
    }

    /// Says whether any figure was explained.
    fn calculate_all(&self, all: &mut [Traced]) -> bool {
        let mut has_explained = false;
        let mut unexplained = 0;
        for index in 0..all.len() {
            if all[index].is_settled() || self.answer.continues_previous(index) {
                continue;
            }
            if let Some(statement) = self.statement(index) {
                let around = Surroundings::new(self.answer, self.question, all, index);
                self.calculate(index, &statement, around, &mut all[index]);
            }
            if all[index].is_settled() {
                all[index].figure.is_contradicted = false;
                has_explained = true;
            } else {
                unexplained += 1;
            }
            if unexplained == MAX_UNEXPLAINED {
                break;
            }
        }
        has_explained
    }

    /// Looks for a count or a calculation that gives a figure which has no source yet.
    fn calculate(
        &self,
        index: usize,
        statement: &Statement,
        around: Surroundings,
        traced: &mut Traced,
    ) {
        let claim = &self.answer.claims[index];
        if counts::is_convention(claim, statement) {
            traced.is_no_figure = true;
        } else if counts::counts_rows(claim, statement, &around) {
            traced.figure.origin = Some(Origin::RowCount);
        } else if self.sources.is_constant_of_a_query(claim)
            || counts::is_length_of_query(claim, statement)
        {
            traced.figure.origin = Some(Origin::Filter);
        } else {
            search(claim, statement, around, traced);
        }
        if traced.is_settled() && traced.as_operand.is_none() {
            let quantity = &statement.quantity;
            traced.as_operand = Some(Operand::figure(quantity.value, quantity));
        }
    }
}

fn search(claim: &Claim, statement: &Statement, mut around: Surroundings, traced: &mut Traced) {
    // A figure that belongs to another row is not excused by a far-fetched calculation, nor by a difference that was
    // itself made from that row.
    let mut reach = Reach::Far;
    if traced.figure.is_contradicted {
        reach = Reach::Near;
        around.figures.clear();
    }
    match explain(statement, &around, reach) {
        Explained::By(explanation) => {
            traced.set_calculation(explanation.calculation, explanation.points);
            traced.subject = explanation.subject;
            traced.as_operand = Some(explanation.result);
            return;
        }
        Explained::Reversed => traced.figure.is_contradicted = true,
        Explained::Not => {}
    }
    if let Some((point, bound)) = counts::beyond_threshold(claim, statement) {
        traced.set_calculation(bound, vec![point]);
    } else if let Some(length) = counts::length_of_period(claim, &around) {
        traced.set_calculation(length, Vec::new());
    } else if let Some(count) = counts::count_beyond(statement, &around) {
        traced.set_calculation(count, Vec::new());
    }
}
