//! Checks superlatives, ranks and the order in which rows are listed.

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::{self, WordList};
use crate::language::units::Unit;
use crate::sql::analysis::Form;
use crate::verify::claims::evidence::Point;
use crate::verify::claims::named::{Named, Subject};
use crate::verify::claims::prose::Part;
use crate::verify::claims::scope::Scope;
use crate::verify::claims::superlative::{End, superlative_at};

impl Reader<'_> {
    pub(super) fn has_wrong_rank(&self, index: usize, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let Some((rank, end)) = self.rank_at(index) else {
            return false;
        };
        let passage = self.passage_around(index);
        // The rows do not rank their changes or their ratios, nor say which of them are set aside.
        let is_derived = [
            WordList::Rise,
            WordList::Fall,
            WordList::Gap,
            WordList::AsksGroups,
            WordList::RatioColumn,
            WordList::Proportion,
        ]
        .iter()
        .any(|list| prose.has(passage.clone(), *list));
        let is_narrowed = prose.has(sentence.start..passage.end, WordList::Narrowing);
        let scope = Scope::at(prose, index, self.evidence, self.asked);
        let mut in_passage = self.cited_in(passage.clone());
        in_passage.retain(|point| {
            !is_derived
                || matches!(
                    self.evidence.series[point.series].meaning.form,
                    Form::Ratio | Form::Difference
                )
        });
        if is_narrowed
            || !scope.is_sure()
            || (is_derived && in_passage.is_empty())
            || (self.has_calculation_in(passage.clone()) && in_passage.is_empty())
        {
            return false;
        }
        let mut subjects: Vec<_> = self
            .evidence
            .all_points()
            .filter(|&point| self.names_row(&scope, point))
            .collect();
        let has_many_subjects = prose
            .named_in(sentence.clone())
            .filter(|named| !named.is_reference && !named.is_range())
            .count()
            > 1
            && prose.named_in(passage.clone()).next().is_none();
        if subjects.is_empty() {
            subjects = self.cited_in(prose.clauses[prose.clause_of(index)].words.clone());
        } else if has_many_subjects || self.names_group(&subjects, &scope) {
            return false;
        }
        let mut clause_words = prose.plain(prose.clauses[prose.clause_of(index)].words.clone());
        clause_words.retain(|word| Unit::named(word).is_none());
        let is_named =
            |point: &Point| self.evidence.series[point.series].is_named_by(&clause_words);
        let names_series = subjects.iter().any(is_named);
        in_passage.retain(|point| !names_series || is_named(point));
        // A superlative that comes with its figure is about that figure's column.
        let is_own = |point: &&Point| subjects.contains(point);
        let cited: Vec<_> = in_passage.iter().filter(is_own).copied().collect();
        let is_single_claim = passage
            .clone()
            .filter(|&other| superlative_at(prose, other).is_some())
            .count()
            <= 1;
        if !cited.is_empty() && is_single_claim && !self.has_calculation_in(passage) {
            // « En tête avec seulement 44 contrats » leads by what the rows are sorted by.
            let is_sorted_by = |point: &Point| {
                let order = self.evidence.rows_of(point.series).order;
                order.is_some_and(|order| {
                    order.column == Some(self.evidence.series[point.series].column)
                })
            };
            let may_be_other_column = end == End::Either
                && (!names_series || prose.has(sentence.clone(), WordList::Despite));
            subjects.retain(|point| {
                cited.contains(point) || (may_be_other_column && is_sorted_by(point))
            });
        }
        // With no figure, it may rank what the answer has calculated for each row.
        if in_passage.is_empty()
            && (end == End::Either || !names_series)
            && subjects.iter().any(|point| self.compared.contains(point))
        {
            return false;
        }
        subjects.retain(|point| self.evidence.series[point.series].values.len() > 1);
        !subjects.is_empty()
            && !subjects
                .iter()
                .any(|&point| self.may_have_rank(point, rank, end, &scope))
    }

    /// Whether « A, suivi de B, puis de C » follows no column of the result.
    pub(super) fn lists_rows_out_of_order(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let evidence = self.evidence;
        let Some(link) = sentence
            .clone()
            .find(|&index| prose.is(index, WordList::Precedes))
        else {
            return false;
        };
        let unsure = [
            WordList::Narrowing,
            WordList::Negation,
            WordList::Rise,
            WordList::Fall,
            WordList::Gap,
            WordList::AsksGroups,
            WordList::Proportion,
            WordList::Opposition,
        ];
        if unsure.iter().any(|list| prose.has(sentence.clone(), *list))
            || self.has_calculation_in(sentence.clone())
        {
            return false;
        }
        let is_name = |named: &&Named| matches!(named.subject, Subject::Names(_));
        let mut verdicts = Vec::new();
        for series in 0..evidence.series.len() {
            let only_row = |named: &Named| {
                let mut rows = evidence
                    .points(series)
                    .filter(|point| named.matches(&evidence.rows_of(series).tags[point.row]));
                rows.next().filter(|_| rows.next().is_none())
            };
            let leader = prose
                .named_in(sentence.start..link)
                .filter(is_name)
                .rev()
                .find_map(only_row);
            let followers = prose
                .named_in(link..sentence.end)
                .filter(is_name)
                .filter_map(only_row);
            let listed: Vec<_> = leader
                .into_iter()
                .chain(followers)
                .filter_map(|point| evidence.value(point))
                .collect();
            // With two rows, either order is that of some ranking, unless the query chose one.
            let order = evidence
                .rows_of(series)
                .order
                .filter(|order| order.column == Some(evidence.series[series].column));
            let may_fall = order.is_none_or(|order| order.is_descending) || listed.len() > 2;
            let may_rise = order.is_none_or(|order| !order.is_descending) || listed.len() > 2;
            if listed.len() > 1 {
                verdicts.push(
                    (may_fall && listed.is_sorted_by(|a, b| a >= b))
                        || (may_rise && listed.is_sorted()),
                );
            }
        }
        !verdicts.is_empty() && !verdicts.contains(&true)
    }

    /// Whether the scope names the row itself, and not only a condition of its query.
    fn names_row(&self, scope: &Scope, point: Point) -> bool {
        let rows = &self.evidence.rows_of(point.series).tags;
        let tells_rows_apart = |named: &Named| {
            named.matches(&rows[point.row])
                && !named.is_range()
                && (!named.matches(&rows[0])
                    || !named.matches(&rows[rows.len() - 1])
                    || rows.iter().any(|tags| !named.matches(tags)))
        };
        scope.selects(&self.evidence.tags(point)) && scope.asserted().any(tells_rows_apart)
    }

    /// Whether one name stands for several rows, whose total the result does not rank.
    fn names_group(&self, subjects: &[Point], scope: &Scope) -> bool {
        let first = subjects[0];
        let rows = subjects
            .iter()
            .filter(|point| point.series == first.series)
            .count();
        rows > 1 && rows > scope.asserted().count()
    }

    /// The rank that a word gives to its subject, and the end that it is counted from.
    fn rank_at(&self, index: usize) -> Option<(usize, End)> {
        let prose = self.prose;
        let ordinal_at = |index: usize| {
            lexicon::ordinal(&prose.words.get(index)?.folded)
                .filter(|_| prose.parts[index] == Part::Plain)
        };
        if let Some(end) = superlative_at(prose, index) {
            let clause_start = prose.clauses[prose.clause_of(index)].words.start;
            let mut before = (clause_start..index).rev().take(3);
            let is_counted = |other: usize| {
                lexicon::small_number(&prose.words[other].folded).is_some()
                    || matches!(prose.parts[other], Part::Figure(_))
            };
            // « Les trois meilleurs » and "top 5" are several rows.
            let is_several = before.clone().any(is_counted)
                || (index + 1 < prose.words.len()
                    && prose.gap_before(index + 1) == " "
                    && is_counted(index + 1));
            return Some((before.find_map(ordinal_at).unwrap_or(1), end)).filter(|_| !is_several);
        }
        let rank = ordinal_at(index)?;
        let is_beside_noun = prose.is(index + 1, WordList::RankNoun)
            || (index > 0 && prose.is(index - 1, WordList::RankNoun));
        let follows_copula = index > 1
            && prose.is(index - 1, WordList::DefiniteArticle)
            && prose.is(index - 2, WordList::Copula);
        let is_of_time = [
            WordList::YearUnit,
            WordList::MonthUnit,
            WordList::DayOrDate,
            WordList::YearOrMonth,
            WordList::TimesUnit,
            WordList::To,
        ]
        .iter()
        .any(|list| prose.is(index + 1, *list));
        let is_beside_noun = is_beside_noun || (follows_copula && !is_of_time);
        let is_suffixed = prose.words[index].folded.starts_with(char::is_numeric) && rank > 1;
        let is_before_superlative = (index + 1..prose.words.len())
            .take(3)
            .any(|next| superlative_at(prose, next).is_some());
        ((is_beside_noun || is_suffixed) && !is_before_superlative).then_some((rank, End::Either))
    }

    /// Whether a cell has that rank among all the rows, or among those that share a name or a period with it.
    fn may_have_rank(&self, point: Point, rank: usize, end: End, scope: &Scope) -> bool {
        let evidence = self.evidence;
        let series = &evidence.series[point.series];
        let rows = evidence.rows_of(point.series);
        let own = &rows.tags[point.row];
        let value = evidence.value(point).unwrap_or_default();
        let mut fields: Vec<Vec<Point>> = vec![evidence.points(point.series).collect()];
        let sharing = |shares: &dyn Fn(usize) -> bool| {
            evidence
                .points(point.series)
                .filter(|other| shares(other.row))
                .collect::<Vec<_>>()
        };
        fields.extend(
            own.names
                .iter()
                .map(|name| sharing(&|row| rows.tags[row].names.contains(name))),
        );
        fields.push(sharing(&|row| rows.tags[row].when == own.when));
        fields.push(sharing(&|row| rows.tags[row].when.year == own.when.year));
        let in_sentence = self.prose.named_in(self.prose.words_of_sentence(
            self.prose.clauses[self.prose.clause_of(scope.words.start)].sentence,
        ));
        fields.extend(
            in_sentence
                .filter(|named| named.matches(own))
                .map(|named| sharing(&|row| named.matches(&rows.tags[row]))),
        );

        // The query may have ranked more rows than it shows.
        if rows
            .ranks
            .iter()
            .any(|ranks| ranks[point.row] == Some(rank as f64))
            || rank > series.values.len()
        {
            return true;
        }
        // Where a limit cut the rows, the last one shown is not the last.
        let order = rows
            .order
            .filter(|order| rows.is_cut && order.column == Some(series.column));
        let may_be_high = end != End::Lowest && order.is_none_or(|order| order.is_descending);
        let may_be_low = end != End::Highest && order.is_none_or(|order| !order.is_descending);
        fields.iter().filter(|field| field.len() > 1).any(|field| {
            let values = || field.iter().filter_map(|&other| evidence.value(other));
            let ties = values().filter(|&other| other == value).count();
            let has_rank = |ahead: usize| (ahead + 1..=ahead + ties).contains(&rank);
            let is_negative = value < 0.0;
            ((may_be_high || is_negative)
                && has_rank(values().filter(|&other| other > value).count()))
                || ((may_be_low || is_negative)
                    && has_rank(values().filter(|&other| other < value).count()))
        })
    }
}
