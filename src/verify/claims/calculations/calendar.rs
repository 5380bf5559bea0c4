//! What a figure may be divided or multiplied by without writing it, such as the days of « par jour ».

use super::cost;
use super::operand::Operand;
use crate::language::lexicon::WordList;
use crate::language::units::Unit;

use crate::verify::claims::binding::Statement;
use crate::verify::claims::named::Subject;
use crate::verify::claims::quantity::Kind;
use crate::verify::claims::surroundings::Surroundings;

/// How many of each period the longer ones have.
const PERIODS_WITHIN: [(WordList, &[f64]); 5] = [
    (WordList::DayUnit, &[365.0, 7.0]),
    (WordList::WeekUnit, &[52.0]),
    (WordList::MonthUnit, &[12.0, 6.0, 3.0]),
    (WordList::QuarterUnit, &[4.0]),
    (WordList::YearUnit, &[12.0]),
];
/// Those that an answer uses without naming the period.
const USUAL_LENGTHS: [f64; 3] = [12.0, 52.0, 365.0];

/// `others` are the figure's other operands.
pub fn constants(statement: &Statement, around: &Surroundings, others: &[Operand]) -> Vec<Operand> {
    let cues = &statement.cues;
    let is_percent = statement.quantity.kind == Kind::Percent;
    let is_divisor = |unit: WordList| {
        let follows_per = cues.sentence.clone().any(|index| cues.is_per(index, unit));
        // As in « 27 % des jours de l'année ».
        follows_per || (is_percent && cues.prose.has(cues.after.clone(), unit))
    };
    let mut lengths = Vec::new();
    for (unit, within) in PERIODS_WITHIN {
        if is_divisor(unit) {
            lengths.extend(within);
            lengths.extend(around.counts.iter().map(|&count| count as f64));
        }
    }
    for length in statement.evidence.lengths() {
        let counts = [
            (WordList::DayUnit, length.days),
            (WordList::WeekUnit, length.weeks()),
            (WordList::MonthUnit, length.months),
            (WordList::YearUnit, length.years),
        ];
        for (unit, count) in counts {
            // As in « 84 jours de gel, soit 23 % de l'année ».
            let is_share_of_days =
                is_percent && unit == WordList::DayUnit && cues.sentence_has(unit);
            lengths.extend((is_divisor(unit) || is_share_of_days).then_some(count as f64));
        }
    }
    if is_divisor(WordList::DayUnit) {
        lengths.extend(days_of_periods(around, others));
    }
    lengths.retain(|&length| length > 1.0);
    lengths.sort_by(f64::total_cmp);
    lengths.dedup();

    let named = |&length: &f64| Operand::constant(length, cost::NAMED);
    let mut constants: Vec<_> = lengths.iter().map(named).collect();
    if is_percent {
        return constants;
    }
    if cues.sentence_has(WordList::OtherRow) {
        // « Les 11 autres » are what the rows that were listed leave.
        let listed = statement
            .evidence
            .results
            .iter()
            .map(|rows| rows.tags.len());
        let counts = listed.chain(around.counts.iter().copied());
        constants.extend(counts.map(Operand::count));
    }
    // As in « en caisses de six ».
    let counts = around.counts.iter();
    constants.extend(counts.map(|&count| Operand::constant(count as f64, cost::UNLIKELY)));
    let is_duration = statement
        .quantity
        .unit
        .is_some_and(|unit| unit.is_like(Unit::DAY));
    if around.speaks_of_period && !is_duration {
        constants.extend(USUAL_LENGTHS.map(|length| Operand::constant(length, cost::UNSAID)));
    }
    if cues.sentence_has(WordList::Half) || cues.sentence_has(WordList::Double) {
        constants.push(Operand::constant(2.0, cost::NAMED));
    }
    if cues.have(WordList::Dozen) {
        constants.push(Operand::constant(12.0, cost::NAMED));
    }
    constants
}

fn days_of_periods(around: &Surroundings, operands: &[Operand]) -> Vec<f64> {
    let mut lengths = Vec::new();
    for operand in operands {
        if operand.row_costs.as_subject <= Some(cost::IMPLIED) {
            lengths.extend(operand.tags.when.days().map(f64::from));
        }
    }
    // A month that stops on the 9th has nine days.
    lengths.extend(around.ordinals.iter().map(|&day| day as f64));
    for named in around.named.iter().chain(&around.named_earlier) {
        if let Subject::Periods(_, last) = named.subject {
            lengths.extend(last.day.map(f64::from));
            lengths.extend(last.days().map(f64::from));
        }
    }
    lengths
}
