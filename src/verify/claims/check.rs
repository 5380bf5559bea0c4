//! Goes through an answer, and finds for each figure its source, its calculation or its contradiction.

use std::ops::Range;

use super::binding::{Binding, Statement};
use super::calculations::{Explained, explain};
use super::claim::Claim;
use super::counts;
use super::cues::Cues;
use super::evidence::Point;
use super::named::{Named, Subject};
use super::operands::{Operand, Reach, Surroundings, small_count};
use super::prose::{Part, Prose};
use super::quantity::{Match, Quantity};
use super::scope::Scope;
use super::sources::Sources;
use super::statements::Reader;
use crate::domain::{Calculation, CellRef, Figure, Objected, Operation, Origin};
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mention, Mentioned, mentions, overlap};
use crate::language::when::When;
use crate::sql::prose::exact_sql_ranges;

/// How many figures on each side of one can be its operands.
const NEIGHBOURS: usize = 6;
/// How many sentences or lines back a calculated figure can still be an operand.
const RECENT_SENTENCES: usize = 2;
/// Once this many figures have no calculation, the answer is in doubt as a whole, and none is sought for the others.
const MAX_UNEXPLAINED: usize = 16;

#[derive(Default)]
pub struct Checked {
    /// In the order of the text.
    pub figures: Vec<Figure>,
    pub contradictions: Vec<Contradiction>,
    /// The cells of measures that the figures are, or are calculated from, in the order of the text.
    pub cited: Vec<Cited>,
    /// A cell of each row that the text names.
    pub named: Vec<Cited>,
}

#[derive(Clone, Copy)]
pub struct Cited {
    pub cell: CellRef,
    /// The period that it stands for in the text. It is not set for a cell that is only added to others.
    pub when: When,
}

/// A sentence that the rows contradict, where no figure carries the mark.
pub struct Contradiction {
    /// In bytes.
    pub range: Range<usize>,
    pub objected: Objected,
}

/// What is known of one figure.
#[derive(Default)]
struct Traced {
    figure: Figure,
    /// The cell of a measure that it is.
    point: Option<Point>,
    /// Those that it is calculated from.
    operands: Vec<Point>,
    /// Its value for other calculations, if it is no cell.
    as_operand: Option<Operand>,
    /// It is a label or a convention, and is left out.
    is_no_figure: bool,
}

/// `filled` holds the figures that were put into the text from known cells. Only their words are checked.
pub fn check(text: &str, filled: &[Figure], sources: &Sources) -> Checked {
    let mentions = figures_in(text);
    let prose = Prose::new(text, &mentions, &sources.evidence, &sources.values);
    let question_mentions = self::mentions(&sources.question);
    let question = Prose::new(
        &sources.question,
        &question_mentions,
        &sources.evidence,
        &sources.values,
    );
    let claims: Vec<_> = mentions
        .into_iter()
        .map(|mention| Claim::new(text, mention))
        .collect();
    let mut checker = Checker {
        sources,
        asked: asked_only(&question, &prose, sources),
        question: &question,
        question_figures: operands_in(&question, question_mentions),
        prose: &prose,
        first_words: claims
            .iter()
            .map(|claim| prose.words_in(&claim.range()).start)
            .collect(),
        claims: &claims,
        traced: Vec::new(),
    };
    for (index, claim) in claims.iter().enumerate() {
        let range = claim.range();
        let next = filled.partition_point(|figure| figure.range.end <= range.start);
        let known = filled
            .get(next)
            .filter(|figure| overlap(&figure.range, &range));
        let traced = checker.trace(index, known.and_then(Figure::cell));
        checker.traced.push(traced);
    }
    // A second pass lets a percentage rest on a total that comes later in the text.
    if checker.calculate_all() {
        checker.calculate_all();
    }
    checker.finish()
}

/// The numbers and the dates of a text, except those of quoted SQL and the second year of « 2009/10 ».
fn figures_in(text: &str) -> Vec<Mention> {
    const CENTURY: i64 = 100;
    let quoted_sql = exact_sql_ranges(text);
    let mut found: Vec<Mention> = Vec::new();
    for mention in mentions(text) {
        let next_sql = quoted_sql.partition_point(|sql| sql.end <= mention.range.start);
        let is_sql = quoted_sql
            .get(next_sql)
            .is_some_and(|sql| overlap(sql, &mention.range));
        let ends_fiscal_label = found.last().is_some_and(|last| {
            let (Mentioned::Number(first), Mentioned::Number(second)) =
                (&last.value, &mention.value)
            else {
                return false;
            };
            let is_joined = ["/", "-", "–"].contains(&&text[last.range.end..mention.range.start]);
            let years = first.year().zip(second.integer());
            is_joined
                && years
                    .is_some_and(|(start, end)| (i64::from(start) + 1) % CENTURY == end % CENTURY)
        });
        if !is_sql && !ends_fiscal_label {
            found.push(mention);
        }
    }
    found
}

/// What the question alone names: the values of a sort, where the answer names none.
fn asked_only<'a>(question: &'a Prose, answer: &Prose, sources: &Sources) -> Vec<&'a Named> {
    let sort = |named: &Named| named.dimension(&sources.evidence);
    let has_unknown_name = (0..answer.words.len()).any(|index| answer.is_unknown_name(index));
    let is_only = |named: &&Named| {
        let is_of_same_sort = |other: &&Named| sort(other) == sort(named);
        let is_compared = question
            .named
            .iter()
            .filter(is_of_same_sort)
            .any(|other| other.is_reference);
        !is_compared && !answer.named.iter().any(|other| is_of_same_sort(&other))
    };
    question
        .named
        .iter()
        .take(NEIGHBOURS)
        .filter(|_| !has_unknown_name)
        .filter(is_only)
        .collect()
}

/// The quantities of the question, such as a target.
fn operands_in(question: &Prose, mentions: Vec<Mention>) -> Vec<Operand> {
    let mut operands = Vec::new();
    for mention in mentions.into_iter().take(NEIGHBOURS) {
        let claim = Claim::new(question.text, mention);
        let words = question.words_in(&claim.range());
        if matches!(question.parts.get(words.start), Some(Part::Figure(_)))
            && let Some(quantity) = Quantity::read(&claim, None, &Cues::new(question, words))
        {
            operands.push(as_operand(&quantity));
        }
    }
    operands
}

fn as_operand(quantity: &Quantity) -> Operand {
    Operand {
        unit: quantity.unit,
        is_in_sight: true,
        ..Operand::figure(quantity.value)
    }
}

struct Checker<'a> {
    sources: &'a Sources,
    prose: &'a Prose<'a>,
    question: &'a Prose<'a>,
    question_figures: Vec<Operand>,
    asked: Vec<&'a Named>,
    claims: &'a [Claim<'a>],
    /// For each claim, the index of its first word.
    first_words: Vec<usize>,
    /// One for each claim.
    traced: Vec<Traced>,
}

impl<'a> Checker<'a> {
    fn sentence_of(&self, claim: usize) -> usize {
        self.prose.clauses[self.prose.clause_of(self.first_words[claim])].sentence
    }

    fn scope(&self, index: usize) -> Scope<'a> {
        Scope::at(
            self.prose,
            self.first_words[index],
            &self.sources.evidence,
            &self.asked,
        )
    }

    fn statement(&self, index: usize) -> Option<Statement<'a>> {
        let claim = &self.claims[index];
        let cues = Cues::new(self.prose, self.prose.words_in(&claim.range()));
        Some(Statement {
            quantity: Quantity::read(claim, self.claims.get(index + 1), &cues)?,
            cues,
            scope: self.scope(index),
            evidence: &self.sources.evidence,
        })
    }

    /// Whether a claim is the second part of the one before, as in « 6 min 34 s ».
    fn continues_previous(&self, index: usize) -> bool {
        index > 0 && Quantity::is_compound(&self.claims[index - 1], &self.claims[index])
    }

    /// Looks for the figure as it is: in the cell that its words name, in a label, or in a text.
    fn trace(&self, index: usize, known_cell: Option<CellRef>) -> Traced {
        let claim = &self.claims[index];
        let evidence = &self.sources.evidence;
        let mut traced = Traced::default();
        traced.figure.range = claim.range();
        let is_in_name = self.prose.parts[self.first_words[index]] == Part::Name;
        let statement = self.statement(index).filter(|_| !is_in_name);
        let previous = index
            .checked_sub(1)
            .filter(|&previous| self.sentence_of(previous) == self.sentence_of(index));
        let previous = previous.and_then(|previous| self.traced[previous].point);

        if let Some(cell) = known_cell {
            traced.point = evidence.point(cell);
            traced.figure.is_contradicted =
                statement
                    .zip(traced.point)
                    .is_some_and(|(statement, point)| {
                        let is_misread = statement.quantity.unit.is_some()
                            && statement
                                .quantity
                                .matches(
                                    evidence.value(point).unwrap_or_default(),
                                    &evidence.series[point.series],
                                    true,
                                )
                                .is_none();
                        is_misread || !statement.agrees_with(point, previous)
                    });
            traced.figure.origin =
                Some(Origin::Cell(cell)).filter(|_| !traced.figure.is_contradicted);
            return traced;
        }
        if let Some(statement) = &statement {
            match statement.bind(previous) {
                Binding::Bound(point, found) => return self.bound(traced, point, found),
                Binding::Contradicted => traced.figure.is_contradicted = true,
                Binding::Unbound => {}
            }
        }
        let scope = self.scope(index);
        let support = |cell: CellRef| scope.support(&evidence.row_tags(cell));
        let is_bare = statement
            .as_ref()
            .is_none_or(|statement| statement.quantity.is_bare());
        traced.figure.origin = self
            .sources
            .origin(claim, is_bare, &support)
            .or_else(|| self.in_name(index));
        if traced.figure.origin.is_some() {
            traced.figure.is_contradicted = false;
            traced.as_operand = statement.map(|statement| as_operand(&statement.quantity));
        } else if is_in_name
            && let Some(statement) = self.statement(index)
            && let Binding::Bound(point, found) = statement.bind(previous)
        {
            // A count can look like a year, and a year can be in a column of unknown meaning.
            return self.bound(traced, point, found);
        }
        traced
    }

    fn bound(&self, mut traced: Traced, point: Point, found: Match) -> Traced {
        let evidence = &self.sources.evidence;
        traced.point = Some(point);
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

    /// The label that a number is a part of, as in « Blink 182 ».
    fn in_name(&self, index: usize) -> Option<Origin> {
        let word = self.first_words[index];
        let named = self
            .prose
            .named_in(0..word + 1)
            .next_back()
            .filter(|named| named.words.contains(&word))?;
        let Subject::Names(names) = &named.subject else {
            return None;
        };
        let cell = names
            .iter()
            .find_map(|&name| self.sources.evidence.names[name].cell);
        Some(cell.map_or(Origin::Filter, Origin::Cell))
    }

    /// Says whether any figure was explained.
    fn calculate_all(&mut self) -> bool {
        let mut has_explained = false;
        let mut unexplained = 0;
        for index in 0..self.claims.len() {
            if unexplained == MAX_UNEXPLAINED {
                break;
            }
            if self.lacks_source(index) {
                self.calculate(index);
                has_explained |= !self.lacks_source(index);
                unexplained += usize::from(self.lacks_source(index));
            }
        }
        has_explained
    }

    fn lacks_source(&self, index: usize) -> bool {
        let traced = &self.traced[index];
        let is_settled =
            traced.figure.origin.is_some() || traced.is_no_figure || traced.point.is_some();
        !is_settled && !self.continues_previous(index)
    }

    /// Looks for a calculation that gives a figure which has no source yet.
    fn calculate(&mut self, index: usize) {
        let traced = &self.traced[index];

        let Some(statement) = self.statement(index) else {
            return;
        };
        let claim = &self.claims[index];
        let mut around = self.surroundings(index);
        if traced.figure.is_contradicted {
            // A difference that was made from the other row would give that row's figure back.
            around.figures.clear();
        }
        let mut result = as_operand(&statement.quantity);
        let mut operands = Vec::new();
        let mut calculation = None;
        let mut origin = Origin::Computed;
        if counts::is_convention(claim, &statement) {
            self.traced[index].is_no_figure = true;
            self.traced[index].as_operand = Some(result);
            return;
        } else if counts::counts_rows(claim, &statement, &around) {
            origin = Origin::RowCount;
        } else {
            // A figure that belongs to another row is not excused by a far-fetched calculation.
            let furthest = if traced.figure.is_contradicted {
                Reach::Near
            } else {
                Reach::Far
            };
            let explained = explain(&statement, &around, furthest);
            let is_reversed = matches!(explained, Explained::Reversed);
            if let Explained::By(explanation) = explained {
                (calculation, operands, result) = (
                    Some(explanation.calculation),
                    explanation.points,
                    explanation.result,
                );
            } else if let Some((point, found)) = counts::beyond_threshold(claim, &statement) {
                (calculation, operands) = (Some(found), vec![point]);
            } else {
                calculation = counts::length_of_period(claim, &around)
                    .or_else(|| counts::count_beyond(&statement, &around));
            }
            if calculation.is_none() {
                self.traced[index].figure.is_contradicted |= is_reversed;
                return;
            }
        }
        let traced = &mut self.traced[index];
        traced.figure = Figure {
            range: claim.range(),
            origin: Some(origin),
            calculation,
            is_contradicted: false,
        };
        traced.operands = operands;
        traced.as_operand = Some(result);
    }

    fn surroundings(&self, index: usize) -> Surroundings<'a> {
        let prose = self.prose;
        let sentence = self.sentence_of(index);
        let words = prose.words_of_sentence(sentence);
        let is_in_table = prose.clauses[prose.sentences[sentence].start]
            .header
            .is_some();
        let mut around = Surroundings {
            named: prose.named_in(words.clone()).take(NEIGHBOURS * 2).collect(),
            ..Surroundings::default()
        };
        let previous_words = sentence
            .checked_sub(1)
            .map(|previous| prose.words_of_sentence(previous))
            .unwrap_or_default();
        around
            .named_earlier
            .extend(prose.named_in(previous_words).take(NEIGHBOURS));
        around
            .named_earlier
            .extend(self.question.named.iter().take(NEIGHBOURS));
        if let Some(header) = prose.clauses[prose.clause_of(self.first_words[index])]
            .header
            .clone()
        {
            around.named.extend(prose.named_in(prose.words_of(header)));
        }

        let mut cited_later = Vec::new();
        let mut others: Vec<_> = (index.saturating_sub(NEIGHBOURS * 2)
            ..self.claims.len().min(index + NEIGHBOURS + 1))
            .collect();
        others.sort_by_key(|other| other.abs_diff(index));
        for other in others.into_iter().filter(|&other| other != index) {
            let traced = &self.traced[other];
            let is_in_sentence = self.sentence_of(other) == sentence;
            let operation = traced
                .figure
                .calculation
                .as_ref()
                .map(|calculation| calculation.operation);
            around.has_ratio |= operation == Some(Operation::Ratio)
                && self.claims[other]
                    .number()
                    .is_some_and(|number| number.unit != "%");
            let points = traced
                .point
                .filter(|_| traced.figure.origin.is_some())
                .into_iter();
            if is_in_sentence {
                around
                    .cited_next
                    .extend(points.clone().filter(|_| other > index));
                around.cited.extend(points);
            } else if other < index {
                around.cited_earlier.extend(points);
            } else {
                cited_later.extend(points);
            }
            let distance = sentence.checked_sub(self.sentence_of(other));
            if let Some(operand) = &traced.as_operand
                && let Some(distance) = distance.filter(|&distance| distance <= RECENT_SENTENCES)
                && around.figures.len() < NEIGHBOURS
            {
                around.figures.push(Operand {
                    is_in_sight: distance == 0 || (distance == 1 && !is_in_table),
                    ..operand.clone()
                });
            }
        }
        if around.cited_earlier.is_empty() {
            around.cited_earlier = cited_later;
        }
        around.figures.extend(self.question_figures.iter().cloned());
        let asked = 0..self.question.words.len().min(NEIGHBOURS * NEIGHBOURS);
        around.has_ratio |= self.question.has(asked.clone(), WordList::Ratio);
        around.asks_gap = self.question.has(asked, WordList::Gap);
        around.asks_what_if = !self.question_figures.is_empty();
        let nearby_words = prose.words[words]
            .iter()
            .chain(self.question.words.iter().take(NEIGHBOURS * NEIGHBOURS));
        around.counts = nearby_words
            .filter(|word| self.may_count_rows(&word.folded))
            .filter_map(|word| small_count(&word.folded))
            .take(NEIGHBOURS)
            .collect();
        around
    }

    /// A number in digits counts rows only if it was traced as that, or if the person wrote it.
    fn may_count_rows(&self, word: &str) -> bool {
        let is_row_count = |traced: &Traced| {
            matches!(
                traced.figure.origin,
                Some(Origin::RowCount | Origin::Message)
            ) && &self.prose.text[traced.figure.range.clone()] == word
        };
        !word.starts_with(char::is_numeric)
            || self
                .traced
                .iter()
                .take(NEIGHBOURS * NEIGHBOURS)
                .any(is_row_count)
    }

    fn finish(self) -> Checked {
        let evidence = &self.sources.evidence;
        let mut checked = Checked::default();
        let mut cited = Vec::new();
        let mut calculated = Vec::new();
        let mut compared = Vec::new();
        let mut marked_sentences = Vec::new();
        for (index, traced) in self.traced.iter().enumerate() {
            let points = traced.point.iter().chain(&traced.operands);
            let operation = traced
                .figure
                .calculation
                .as_ref()
                .map(|calculation| calculation.operation);
            let is_merged = matches!(
                operation,
                Some(Operation::Sum | Operation::Ratio | Operation::Remainder)
            );
            checked.cited.extend(points.map(|&point| Cited {
                cell: evidence.cell(point),
                when: if is_merged {
                    When::default()
                } else {
                    evidence.tags(point).when
                },
            }));
            cited.extend(traced.point.map(|point| (self.first_words[index], point)));
            if traced.operands.len() == 2 {
                compared.extend(&traced.operands);
            }
            if !traced.operands.is_empty() {
                calculated.push(self.first_words[index]);
            }
            if self.continues_previous(index) {
                if let Some(whole) = checked.figures.last_mut() {
                    whole.range.end = traced.figure.range.end;
                }
            } else if !traced.is_no_figure {
                checked.figures.push(traced.figure.clone());
                marked_sentences.extend(
                    traced
                        .figure
                        .is_contradicted
                        .then(|| self.sentence_of(index)),
                );
            }
        }
        checked.named = self.named_cells();

        let reader = Reader {
            prose: self.prose,
            evidence,
            asked: &self.asked,
            question: &self.sources.question,
            cited: &cited,
            calculated: &calculated,
            compared: &compared,
        };
        for sentence in 0..self.prose.sentences.len() {
            if marked_sentences.binary_search(&sentence).is_err()
                && let Some(objected) = reader.objection(sentence)
            {
                let words = self.prose.words_of_sentence(sentence);
                let range = self.prose.words[words.start].range.start
                    ..self.prose.words[words.end - 1].range.end;
                checked
                    .contradictions
                    .push(Contradiction { range, objected });
            }
        }
        checked
    }

    fn named_cells(&self) -> Vec<Cited> {
        let mut cells = Vec::new();
        for rows in &self.sources.evidence.results {
            let tells_rows_apart = |named: &&Named| {
                rows.tags.len() == 1 || !rows.tags.iter().all(|tags| named.matches(tags))
            };
            let named: Vec<_> = self
                .prose
                .named
                .iter()
                .take(NEIGHBOURS * NEIGHBOURS)
                .filter(tells_rows_apart)
                .collect();
            for (row, tags) in rows.tags.iter().enumerate() {
                if named.iter().any(|named| named.matches(tags)) {
                    let cell = CellRef {
                        step: rows.step,
                        row,
                        column: 0,
                    };
                    cells.push(Cited {
                        cell,
                        when: tags.when,
                    });
                }
            }
        }
        cells
    }
}
