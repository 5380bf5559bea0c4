//! Checks superlatives and ranks.

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::WordList;
use crate::language::units::Unit;

use crate::verify::claims::evidence::Point;
use crate::verify::claims::named::Named;
use crate::verify::claims::scope::Scope;
use crate::verify::claims::series::{Series, Tags};
use crate::verify::claims::superlative::{End, Rank, rank_at, superlative_at};
use crate::verify::claims::surroundings::{MAX_QUESTION_WORDS, NEIGHBOURS};

/// Words which say that changes or ratios are ranked, rather than amounts or means.
const DERIVED: [WordList; 5] = [
    WordList::Rise,
    WordList::Fall,
    WordList::Gap,
    WordList::RatioColumn,
    WordList::Proportion,
];

/// A word that gives a rank, with what stands around it.
struct Ranking<'a> {
    reader: &'a Reader<'a>,
    word: usize,
    rank: Rank,
    scope: Scope<'a>,
    clause: Range<usize>,
    passage: Range<usize>,
    sentence: Range<usize>,
}

impl Reader<'_> {
    pub(super) fn has_wrong_rank(&self, index: usize) -> bool {
        let prose = self.prose;
        let Some(rank) = rank_at(prose, index) else {
            return false;
        };
        let ranking = Ranking {
            reader: self,
            word: index,
            rank,
            scope: Scope::at(prose, index, self.evidence, self.asked),
            clause: prose.clause_around(index),
            passage: self.passage_around(index),
            sentence: prose.sentence_around(index),
        };
        if ranking.takes_other_end() {
            return true;
        }
        let subjects = ranking.subjects();
        !subjects.is_empty() && !subjects.iter().any(|&point| ranking.may_hold_for(point))
    }
}

impl Ranking<'_> {
    /// The cells that the rank may be given to. There are none if the rows cannot settle it.
    fn subjects(&self) -> Vec<Point> {
        let Reader {
            prose, evidence, ..
        } = self.reader;
        // The rows do not say which of them are set aside.
        let is_narrowed = prose.has(self.sentence.start..self.passage.end, WordList::Narrowing);
        let is_one_of =
            |word: usize| prose.is(word, WordList::One) && prose.is(word + 1, WordList::Of);
        if is_narrowed || self.passage.clone().any(is_one_of) || !self.scope.is_sure() {
            return Vec::new();
        }

        // Nor do they rank their changes or their ratios, unless the query worked those out.
        let is_change_or_rate = prose.has_any(self.passage.clone(), &DERIVED);
        let is_derived = is_change_or_rate || prose.has(self.passage.clone(), WordList::AsksGroups);
        let is_worked_out = |series: usize| {
            let series = &evidence.series[series];
            series.is_derived() || (series.is_mean() && !is_change_or_rate)
        };
        let has_calculation = self.reader.has_calculation_in(self.passage.clone());
        let mut cited = self.reader.cited_in(self.passage.clone());
        cited.retain(|point| !evidence.series[point.series].is_class());
        cited.retain(|point| !is_derived || is_worked_out(point.series));
        let named_series = self.named_series();
        let names_ratio = named_series.iter().copied().any(is_worked_out);
        if cited.is_empty() && (has_calculation || (is_derived && !names_ratio)) {
            return Vec::new();
        }

        let mut subjects = self.cells_of_named_row();
        let is_named = |point: &Point| named_series.contains(&point.series);
        let names_series = subjects.iter().any(is_named);
        if names_series && cited.is_empty() {
            subjects.retain(is_named);
        }
        cited.retain(|point| !names_series || is_named(point));
        // « L'indépendant le moins cher (580 €) » is the least of its own group.
        let is_extreme = |point: &Point| evidence.series[point.series].is_extreme_of_group();
        if self.follows_name() && cited.iter().any(is_extreme) {
            return Vec::new();
        }
        if !has_calculation {
            self.keep_cited_column(&mut subjects, &cited, names_series);
        }

        // With no figure, it may rank what the answer has calculated for each row.
        let is_vague = self.rank.end == End::Either || !names_series;
        let is_compared = |point: &Point| self.reader.compared.contains(point);
        if cited.is_empty() && is_vague && subjects.iter().any(is_compared) {
            return Vec::new();
        }
        subjects.retain(|point| evidence.series[point.series].values.len() > 1);
        subjects
    }

    /// The series that the clause names best. If it names none and opens the answer, those that the question does.
    fn named_series(&self) -> Vec<usize> {
        let Reader {
            prose, question, ..
        } = self.reader;
        let named = self.best_named(prose.plain(self.clause.clone()));
        if !named.is_empty() || self.sentence.start > 0 || !self.is_only_ranking() {
            return named;
        }
        let words = 0..question.words.len().min(MAX_QUESTION_WORDS);
        if !words
            .clone()
            .any(|index| superlative_at(question, index).is_some())
        {
            return Vec::new();
        }
        self.best_named(question.plain(words))
    }

    fn best_named(&self, mut words: Vec<&str>) -> Vec<usize> {
        words.retain(|word| Unit::named(word).is_none());
        let all = self.reader.evidence.series.iter();
        let score = |series: &Series| {
            if series.is_class() {
                0
            } else {
                series.likeness_to(&words)
            }
        };
        let scores: Vec<_> = all.map(score).collect();
        let best = scores.iter().max().filter(|&&best| best > 0);
        (0..scores.len())
            .filter(|&series| Some(&scores[series]) == best)
            .collect()
    }

    fn follows_name(&self) -> bool {
        let mut named = self.reader.prose.named_in(self.clause.start..self.word);
        named.any(|named| named.words.end + 1 >= self.word)
    }

    fn is_only_ranking(&self) -> bool {
        let words = self.passage.clone();
        let superlatives = words.filter_map(|index| superlative_at(self.reader.prose, index));
        superlatives.count() <= 1
    }

    /// The cells of the row that the text names, or else those that the clause cites.
    fn cells_of_named_row(&self) -> Vec<Point> {
        let Reader {
            prose, evidence, ..
        } = self.reader;
        let points = evidence.all_points();
        let named: Vec<_> = points.filter(|&point| self.names_row_of(point)).collect();
        let Some(first) = named.first() else {
            return self.cells_that_clause_cites();
        };

        // The result does not rank the total of the several rows that one name stands for.
        let rows = named.iter().filter(|point| point.series == first.series);
        let names_group = rows.count() > self.scope.asserted().count().max(1);
        let in_sentence = prose.named_in(self.sentence.clone());
        let candidates = in_sentence.filter(|named| !named.is_reference && !named.is_range());
        let is_unclear =
            candidates.count() > 1 && prose.named_in(self.passage.clone()).next().is_none();
        if names_group || is_unclear {
            return Vec::new();
        }
        named
    }

    /// A number that labels a row, as in « le délai de 7 jours », stands for all the cells of that row.
    fn cells_that_clause_cites(&self) -> Vec<Point> {
        let evidence = self.reader.evidence;
        let cited = self.reader.cited_in(self.clause.clone());
        let stands_for = |own: &Point, point: Point| {
            let series = &evidence.series[own.series];
            let is_in_row =
                own.row == point.row && series.result == evidence.series[point.series].result;
            *own == point || (series.is_class() && is_in_row)
        };
        let points = evidence.all_points();
        points
            .filter(|&point| cited.iter().any(|own| stands_for(own, point)))
            .collect()
    }

    /// As when `ORDER BY rate DESC LIMIT 1` is said to give the lowest rate.
    fn takes_other_end(&self) -> bool {
        let Reader {
            prose, evidence, ..
        } = self.reader;
        let [rows] = &evidence.results[..] else {
            return false;
        };
        let mut named = self
            .best_named(prose.plain(self.clause.clone()))
            .into_iter();
        let Some(order) = named.find_map(|series| evidence.order_by(series)) else {
            return false;
        };
        let other_end = if order.is_descending {
            End::Lowest
        } else {
            End::Highest
        };
        let is_negative = |point| evidence.value(point).is_some_and(|value| value < 0.0);
        // The largest fall is the lowest change.
        let hedges = [WordList::Fall, WordList::Gap, WordList::Narrowing];
        rows.is_cut
            && rows.tags.len() == 1
            && self.rank.end == other_end
            && self.is_only_ranking()
            && !evidence.all_points().any(is_negative)
            && !prose.has_any(self.sentence.clone(), &hedges)
    }

    /// Whether the text names the row itself, and not only a condition of its query.
    fn names_row_of(&self, point: Point) -> bool {
        let evidence = self.reader.evidence;
        let rows = &evidence.rows_of(point.series).tags;
        let tells_it_apart = |named: &Named| {
            named.matches(&rows[point.row])
                && !named.is_range()
                && rows.iter().any(|tags| !named.matches(tags))
        };
        self.scope.selects(&evidence.tags(point)) && self.scope.asserted().any(tells_it_apart)
    }

    /// A superlative that comes with its figure is about that figure's column.
    fn keep_cited_column(&self, subjects: &mut Vec<Point>, cited: &[Point], names_series: bool) {
        let Reader {
            prose, evidence, ..
        } = self.reader;
        if !self.is_only_ranking() || !cited.iter().any(|point| subjects.contains(point)) {
            return;
        }
        // « En tête avec seulement 44 contrats » leads by what the rows are sorted by.
        let may_be_other_column = self.rank.end == End::Either
            && (!names_series || prose.has(self.sentence.clone(), WordList::Despite));
        subjects.retain(|point| {
            let is_sorted_by = evidence.order_by(point.series).is_some();
            cited.contains(point) || (may_be_other_column && is_sorted_by)
        });
    }

    /// « En tête » is at the end that the question asks for.
    fn end(&self) -> End {
        let Reader {
            prose, question, ..
        } = self.reader;
        let answers_question = self.sentence.start == 0 && prose.is(self.word, WordList::Leads);
        if self.rank.end != End::Either || !answers_question {
            return self.rank.end;
        }
        let words = 0..question.words.len().min(MAX_QUESTION_WORDS);
        let asked: Vec<_> = words
            .filter_map(|index| superlative_at(question, index))
            .collect();
        match asked[..] {
            [End::Highest] => End::Highest,
            _ => End::Either,
        }
    }

    fn may_hold_for(&self, point: Point) -> bool {
        let evidence = self.reader.evidence;
        let rows = evidence.rows_of(point.series);
        let (position, end) = (self.rank.position, self.end());
        // The query may have ranked more rows than it shows.
        let mut rank_columns = rows.ranks.iter();
        let is_in_result = rank_columns.any(|ranks| ranks[point.row] == Some(position as f64));
        if is_in_result || position > rows.tags.len() {
            return true;
        }

        // Where a limit cut the rows, the last one shown is not the last.
        let cut = evidence.order_by(point.series).filter(|_| rows.is_cut);
        let may_be_high = end != End::Lowest && cut.is_none_or(|order| order.is_descending);
        let may_be_low = end != End::Highest && cut.is_none_or(|order| !order.is_descending);
        let value = evidence.value(point).unwrap_or_default();
        // The largest fall is the lowest number.
        let is_negative = value < 0.0;
        self.fields(point).iter().any(|field| {
            let above = field.iter().filter(|&&other| other > value).count();
            let below = field.iter().filter(|&&other| other < value).count();
            let ties = field.len() - above - below;
            let has_rank = |ahead: usize| (ahead + 1..=ahead + ties).contains(&position);
            ((may_be_high || is_negative) && has_rank(above))
                || ((may_be_low || is_negative) && has_rank(below))
        })
    }

    /// The values that a cell may be ranked among: its whole column, or the rows that share a name or a period with it.
    fn fields(&self, point: Point) -> Vec<Vec<f64>> {
        let Reader {
            prose, evidence, ..
        } = self.reader;
        let rows = &evidence.rows_of(point.series).tags;
        let own = &rows[point.row];
        let field = |has_row: &dyn Fn(&Tags) -> bool| -> Vec<f64> {
            let points = evidence.points(point.series);
            let kept = points.filter(|other| has_row(&rows[other.row]));
            kept.filter_map(|other| evidence.value(other)).collect()
        };
        let mut fields = vec![
            field(&|_| true),
            field(&|tags| tags.when == own.when),
            field(&|tags| tags.when.year == own.when.year),
        ];
        for name in &own.names {
            fields.push(field(&|tags| tags.names.contains(name)));
        }
        let asked = self.reader.question.named.iter().take(NEIGHBOURS);
        for named in prose.named_in(self.sentence.clone()).chain(asked) {
            if named.matches(own) {
                fields.push(field(&|tags| named.matches(tags)));
            }
        }
        fields.retain(|field| field.len() > 1);
        fields
    }
}
