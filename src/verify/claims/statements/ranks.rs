//! Checks superlatives and ranks.

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::WordList;
use crate::language::units::Unit;
use crate::sql::analysis::Form;
use crate::verify::claims::evidence::Point;
use crate::verify::claims::named::Named;
use crate::verify::claims::scope::Scope;
use crate::verify::claims::series::Tags;
use crate::verify::claims::superlative::{End, Rank, rank_at, superlative_at};

/// Words which say that changes or ratios are ranked, rather than amounts.
const DERIVED: [WordList; 6] = [
    WordList::Rise,
    WordList::Fall,
    WordList::Gap,
    WordList::AsksGroups,
    WordList::RatioColumn,
    WordList::Proportion,
];

/// A word that gives a rank, with what stands around it.
struct Ranking<'a> {
    reader: &'a Reader<'a>,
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
            rank,
            scope: Scope::at(prose, index, self.evidence, self.asked),
            clause: prose.clause_around(index),
            passage: self.passage_around(index),
            sentence: prose.sentence_around(index),
        };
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
        if is_narrowed || !self.scope.is_sure() {
            return Vec::new();
        }

        // Nor do they rank their changes or their ratios, unless the query worked those out.
        let is_derived = prose.has_any(self.passage.clone(), &DERIVED);
        let has_calculation = self.reader.has_calculation_in(self.passage.clone());
        let mut cited = self.reader.cited_in(self.passage.clone());
        cited.retain(|&point| !is_derived || self.is_ratio_or_difference(point));
        if cited.is_empty() && (is_derived || has_calculation) {
            return Vec::new();
        }

        let mut subjects = self.cells_of_named_row();
        let names_series = subjects.iter().any(|&point| self.names_series_of(point));
        cited.retain(|&point| !names_series || self.names_series_of(point));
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

    fn is_ratio_or_difference(&self, point: Point) -> bool {
        let form = self.reader.evidence.series[point.series].meaning.form;
        matches!(form, Form::Ratio | Form::Difference)
    }

    fn names_series_of(&self, point: Point) -> bool {
        let mut words = self.reader.prose.plain(self.clause.clone());
        words.retain(|word| Unit::named(word).is_none());
        self.reader.evidence.series[point.series].is_named_by(&words)
    }

    /// The cells of the row that the text names, or else those that the clause cites.
    fn cells_of_named_row(&self) -> Vec<Point> {
        let Reader {
            prose, evidence, ..
        } = self.reader;
        let points = evidence.all_points();
        let named: Vec<_> = points.filter(|&point| self.names_row_of(point)).collect();
        let Some(first) = named.first() else {
            return self.reader.cited_in(self.clause.clone());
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
        let passage = self.passage.clone();
        let superlatives = passage.filter_map(|index| superlative_at(prose, index));
        if superlatives.count() > 1 || !cited.iter().any(|point| subjects.contains(point)) {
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

    fn may_hold_for(&self, point: Point) -> bool {
        let evidence = self.reader.evidence;
        let rows = evidence.rows_of(point.series);
        let Rank { position, end } = self.rank;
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
        for named in prose.named_in(self.sentence.clone()) {
            if named.matches(own) {
                fields.push(field(&|tags| named.matches(tags)));
            }
        }
        fields.retain(|field| field.len() > 1);
        fields
    }
}
