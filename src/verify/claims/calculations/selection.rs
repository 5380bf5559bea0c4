//! The rows and the groups of rows that a figure may be calculated from, each with its cost.

use std::collections::BTreeMap;

use super::cost::{self, Cost, FAR_FETCHED, IMPLIED, NAMED, UNLIKELY, UNSAID};
use super::operand::RowCosts;
use crate::language::lexicon::WordList;
use crate::verify::claims::binding::Statement;
use crate::verify::claims::direction::DirectionKind;
use crate::verify::claims::evidence::Point;
use crate::verify::claims::lines::Lines;
use crate::verify::claims::named::Named;
use crate::verify::claims::quantity::Kind;
use crate::verify::claims::surroundings::Surroundings;

/// More rows than this are taken as a group, and not one by one.
const MAX_NAMED_ROWS: usize = 8;
/// A result this small has no row that the answer is not about.
const FEW_ROWS: usize = 3;
/// In a longer result, a row that nothing points to is not tried.
const MAX_UNNAMED_ROWS: usize = 16;
/// The first rows that an answer may add up without saying how many.
const USUAL_TOPS: [usize; 6] = [2, 3, 4, 5, 6, 10];

/// The keys are rows, in their order in the result.
pub type Selections = BTreeMap<Vec<usize>, RowCosts>;

pub fn selections(statement: &Statement, around: &Surroundings, lines: &Lines) -> Selections {
    let scope = &statement.scope;
    let selected = lines.matching(|tags| scope.selects(tags));
    let is_named = !selected.is_empty() && selected.len() < lines.all.len();
    let mut selector = Selector {
        statement,
        around,
        lines,
        is_pinned: is_named && scope.is_sure(),
        selected: if is_named { selected } else { Vec::new() },
        restates: restates_a_cell(statement, around, lines),
        names_both_rows: compares_two_named_rows(statement, lines),
        in_sentence: rows_in(lines, &around.cited, &around.named),
        earlier: rows_in(lines, &around.cited_earlier, &around.named_earlier),
        found: Selections::new(),
    };
    selector.offer_rows();
    selector.offer_named_groups();
    selector.offer_runs();
    selector.offer_splits();
    selector.offer_couples();
    selector.offer_rests();
    selector.offer_whole();
    selector.found
}

/// As the share of « 412 k€, soit 43 % du total » does.
fn restates_a_cell(statement: &Statement, around: &Surroundings, lines: &Lines) -> bool {
    let cites_before = around.cited.len() > around.cited_next.len();
    statement.quantity.kind == Kind::Percent
        && statement.cues.restates_as_share()
        && cites_before
        && !lines.cited(&around.cited).is_empty()
}

/// As in « Lille devance Dijon de 125 k€ ».
fn compares_two_named_rows(statement: &Statement, lines: &Lines) -> bool {
    let cues = &statement.cues;
    let clause = cues.prose.clause_around(cues.figure.start);
    let named = cues.prose.named_in(clause).take(MAX_NAMED_ROWS);
    let mut rows: Vec<_> = named.map(|named| lines.named(named)).collect();
    rows.retain(|matching| matching.len() == 1);
    rows.dedup();
    let direction = cues.direction();
    rows.len() == 2
        && statement.scope.is_sure()
        && direction.is_some_and(|direction| direction.kind == DirectionKind::Comparison)
}

/// The rows that are cited, or that are named one by one.
fn rows_in(lines: &Lines, cited: &[Point], named: &[&Named]) -> Vec<usize> {
    let mut rows = lines.cited(cited);
    for named in named {
        let matching = lines.named(named);
        if matching.len() <= MAX_NAMED_ROWS && matching.len() < lines.all.len() {
            rows.extend(matching);
        } else if named.is_range() {
            rows.extend(matching.first().into_iter().chain(matching.last()));
        }
    }
    rows.sort_unstable();
    rows.dedup();
    rows
}

struct Selector<'a> {
    statement: &'a Statement<'a>,
    around: &'a Surroundings<'a>,
    lines: &'a Lines<'a>,
    /// The rows that the text gives the figure to, if those are not all of them.
    selected: Vec<usize>,
    /// The figure can be about no others.
    is_pinned: bool,
    /// It gives a cell that was just cited as a share, so it is about the rows of its sentence.
    restates: bool,
    /// Its clause names the two rows that it compares, so no third one can stand for either.
    names_both_rows: bool,
    in_sentence: Vec<usize>,
    /// In the sentences before, or in the question.
    earlier: Vec<usize>,
    found: Selections,
}

impl Selector<'_> {
    fn insert(&mut self, mut rows: Vec<usize>, mut costs: RowCosts) {
        let is_in_sentence = rows.iter().all(|row| self.in_sentence.contains(row));
        if self.names_both_rows && !is_in_sentence && rows.len() < self.lines.all.len() {
            return;
        }
        if self.restates && !is_in_sentence {
            costs.as_subject = None;
        }
        rows.sort_unstable();
        rows.dedup();
        if !rows.is_empty() {
            let known = self.found.entry(rows).or_insert(costs);
            *known = known.cheapest(costs);
        }
    }

    /// Offers some rows in both roles, unless the text gives the figure to others.
    fn offer(&mut self, rows: Vec<usize>, cost: Cost) {
        let is_selected = |row: &usize| self.selected.contains(row);
        let is_excluded = |&row: &usize| self.statement.scope.excludes(self.lines.tags(row));
        let is_ruled_out = if self.is_pinned {
            !rows.iter().all(is_selected)
        } else {
            rows.iter().all(is_excluded)
        };
        if is_ruled_out {
            self.insert(rows, RowCosts::base_only(cost));
        } else {
            self.insert(rows, RowCosts::both(cost));
        }
    }

    /// The same for a group that may have more rows than those which the figure's own words name.
    fn offer_around_selected(&mut self, rows: Vec<usize>, cost: Cost) {
        if self.is_pinned && self.selected.iter().all(|row| rows.contains(row)) {
            self.insert(rows, RowCosts::both(cost));
        } else {
            self.offer(rows, cost);
        }
    }

    fn offer_each(&mut self, rows: &[usize], cost: Cost) {
        for &row in rows.iter().take(MAX_UNNAMED_ROWS) {
            self.offer(vec![row], cost);
        }
    }

    fn offer_rows(&mut self) {
        let lines = self.lines;
        let is_group = self.selected.len() > MAX_NAMED_ROWS;
        self.offer_each(&self.selected.clone(), cost::unless(!is_group, UNSAID));
        self.offer_each(&self.in_sentence.clone(), NAMED);
        let has_no_other = self.in_sentence.is_empty();
        self.offer_each(&self.earlier.clone(), cost::unless(has_no_other, IMPLIED));

        let is_unsaid = has_no_other && self.earlier.is_empty();
        let is_likely = is_unsaid || !self.statement.scope.is_sure();
        self.offer_each(&lines.landmarks(), if is_likely { IMPLIED } else { UNSAID });
        if lines.all.len() <= FEW_ROWS {
            self.offer_each(
                &lines.all,
                cost::unless(lines.all.len() < FEW_ROWS, IMPLIED),
            );
        } else if lines.all.len() <= MAX_UNNAMED_ROWS {
            self.offer_each(&lines.all, UNLIKELY);
        }
        self.offer_subjects_before_figure();
    }

    /// In « en retrait de 3 % sur 2024 », the row that is named after the figure is not its subject.
    fn offer_subjects_before_figure(&mut self) {
        let cues = &self.statement.cues;
        let mut asserted = self.statement.scope.asserted();
        if !asserted.all(|named| named.words.start > cues.figure.start) {
            return;
        }
        let mut rows = self.lines.cited(&self.around.cited);
        let direction = cues.direction();
        if direction.is_some_and(|direction| direction.kind == DirectionKind::Comparison) {
            rows.extend(&self.in_sentence);
            // As in « Elle devance de 361 € la suivante ».
            if self.in_sentence.len() < 2 || cues.prose.is(cues.sentence.start, WordList::Pronoun) {
                rows.extend(&self.earlier);
            }
        }
        for row in rows {
            self.insert(vec![row], RowCosts::both(NAMED));
        }
    }

    fn offer_named_groups(&mut self) {
        let lines = self.lines;
        let around = self.around;
        self.offer(self.selected.clone(), NAMED);
        self.offer(self.in_sentence.clone(), NAMED);
        self.offer_around_selected(self.in_sentence.clone(), IMPLIED);
        self.offer(self.earlier.clone(), IMPLIED);
        // As in « avec Lille, on arrive à 76 % ».
        self.offer_around_selected([&self.earlier[..], &self.in_sentence].concat(), IMPLIED);
        self.offer(lines.cited(&around.cited), NAMED);
        let mut cited_before = around.cited.clone();
        cited_before.retain(|point| !around.cited_next.contains(point));
        self.offer(lines.cited(&cited_before), IMPLIED);
        self.offer(lines.cited(&around.cited_earlier), IMPLIED);
        let cited_lately = [&around.cited[..], &around.cited_earlier].concat();
        self.offer(lines.cited(&cited_lately), IMPLIED);
        // In « 314 mm, dont 148 en octobre et 166 en novembre », the parts follow their sum.
        let parts = lines.cited(&around.cited_next);
        if parts.iter().any(|&row| row != parts[0]) {
            self.insert(parts, RowCosts::both(NAMED));
        }

        for points in &around.added_up {
            self.offer_around_selected(lines.cited(points), IMPLIED);
        }

        let shared_names = lines.shared_tags(&self.selected).names;
        let has_shared_names = |&row: &usize| {
            let names = &lines.tags(row).names;
            shared_names.iter().all(|name| names.contains(name))
        };
        for (names, cost) in [(&around.named, NAMED), (&around.named_earlier, IMPLIED)] {
            for named in names {
                let rows = lines.named(named);
                let alike = rows.iter().copied().filter(has_shared_names);
                self.offer(alike.collect(), cost);
                let among_selected = rows.iter().filter(|row| self.selected.contains(row));
                self.offer(among_selected.copied().collect(), cost);
                self.offer(rows, cost);
            }
        }
        self.offer(lines.year_before(&self.selected), IMPLIED);
        for rows in lines.subtotals() {
            self.offer(rows, UNLIKELY);
        }
    }

    /// The first, the last and the largest few rows.
    fn offer_runs(&mut self) {
        let lines = self.lines;
        let cues = &self.statement.cues;
        let is_together = cues.sentence_has(WordList::Together);
        let usual_cost = if is_together { UNSAID } else { UNLIKELY };
        let mut lengths = USUAL_TOPS.map(|length| (length, usual_cost)).to_vec();
        // The last row may be that of the unknown values.
        lengths.push((lines.all.len().saturating_sub(1), UNLIKELY));
        lengths.extend(self.around.counts.iter().map(|&length| (length, NAMED)));
        for (length, cost) in lengths {
            let runs = [&self.selected, &lines.all].map(|rows| lines.runs(rows, length));
            for run in runs.into_iter().flatten() {
                if is_together {
                    self.offer_around_selected(run, cost);
                } else {
                    self.offer(run, cost);
                }
            }
        }

        if let [last] = self.selected[..] {
            let so_far = lines.all.iter().copied().filter(|&row| row <= last);
            let cost = if cues.have(WordList::RunningTotal) {
                NAMED
            } else if cues.have(WordList::SoFar)
                || cues.have(WordList::SumWord)
                || cues.have(WordList::AddsUp)
            {
                UNSAID
            } else {
                return;
            };
            self.insert(so_far.collect(), RowCosts::both(cost));
        }
    }

    /// The rows before or after a point of their order, as in « au moins deux visites ».
    fn offer_splits(&mut self) {
        let all = &self.lines.all;
        if all.len() > MAX_UNNAMED_ROWS {
            return;
        }
        let has_threshold = self.statement.cues.sentence_has(WordList::Condition);
        for middle in 1..all.len() {
            let (before, after) = all.split_at(middle);
            for rows in [before, after].into_iter().filter(|rows| rows.len() > 1) {
                self.offer(
                    rows.to_vec(),
                    if has_threshold { UNSAID } else { FAR_FETCHED },
                );
            }
        }
    }

    /// Two rows that the text names in words of its own.
    fn offer_couples(&mut self) {
        let all = &self.lines.all;
        if all.len() > MAX_NAMED_ROWS {
            return;
        }
        for (position, &first) in all.iter().enumerate() {
            for &second in &all[position + 1..] {
                self.offer_around_selected(vec![first, second], FAR_FETCHED);
            }
        }
    }

    /// The rows that are left besides those which the text lists.
    fn offer_rests(&mut self) {
        let cues = &self.statement.cues;
        let says_rest =
            cues.sentence_has(WordList::OtherRow) || cues.sentence_has(WordList::Excluding);
        let mut listed = vec![self.in_sentence.clone(), self.earlier.clone()];
        for &length in &self.around.counts {
            listed.extend(self.lines.runs(&self.lines.all, length));
        }
        let known = self.lines.known();
        if known.len() < self.lines.all.len() {
            self.insert(known, RowCosts::both(IMPLIED));
        }
        for listed in listed.into_iter().filter(|listed| !listed.is_empty()) {
            let mut rest = self.lines.all.clone();
            rest.retain(|row| !listed.contains(row));
            if says_rest {
                self.insert(rest, RowCosts::both(NAMED));
            } else {
                self.offer(rest, UNLIKELY);
            }
        }
    }

    fn offer_whole(&mut self) {
        let cues = &self.statement.cues;
        // As the second figure of « Lyon en a 112 sur 246 » is, though its clause names a row.
        let is_called_whole = self.around.counts.contains(&self.lines.all.len())
            || cues.follow(WordList::OutOf)
            || cues.prose.has(cues.before.clone(), WordList::Reference)
            || (cues.have(WordList::SumWord) && !self.around.cited.is_empty());
        let costs = if !self.is_pinned || is_called_whole {
            RowCosts::both(NAMED)
        } else {
            RowCosts::base_only(NAMED)
        };
        self.insert(self.lines.all.clone(), costs);
    }
}
