//! Figures that follow from others in the same answer.
//!
//! With enough operands and operations any number can be reached, so both are kept few.

use super::cells::Cells;
use super::written::Written;
use crate::domain::Origin;
use crate::domain::text::{folded_words, is_among};
use crate::language::mentions::{Mentioned, Number};

/// Pairs are taken among this many figures, the nearest to the one being explained.
const NEIGHBOURS: usize = 4;

struct Operand<'a> {
    position: usize,
    number: &'a Number,
    /// As written, and before rounding.
    values: [f64; 2],
    origin: Origin,
}

pub fn find(figures: &[Written], origins: &mut [Option<Origin>], cells: &Cells) {
    let mut operands: Vec<_> = (0..figures.len())
        .filter_map(|position| operand(position, &figures[position], origins[position]?, cells))
        .collect();
    // Twice, so that a percentage may rest on a difference that comes after it.
    for position in (0..figures.len()).chain(0..figures.len()) {
        let figure = &figures[position];
        let (Mentioned::Number(number), None) = (figure.value(), origins[position]) else {
            continue;
        };
        operands.sort_by_key(|operand| (operand.position.abs_diff(position), operand.position));
        if results(figure, number, &operands)
            .into_iter()
            .any(|result| figure.states(result))
        {
            origins[position] = Some(Origin::Computed);
            operands.extend(operand(position, figure, Origin::Computed, cells));
        }
    }
}

fn operand<'a>(
    position: usize,
    figure: &Written<'a>,
    origin: Origin,
    cells: &Cells,
) -> Option<Operand<'a>> {
    let Mentioned::Number(number) = figure.value() else {
        return None;
    };
    let exact = if let Origin::Cell(cell) = origin {
        cells.value_at(cell)
    } else {
        None
    };
    let exact = exact
        .into_iter()
        .flat_map(|value| [value, value * 100.0])
        .find(|&value| figure.states(value));
    let nearest =
        |reading: &f64| exact.is_none_or(|exact| (reading - exact).abs() <= exact / 2.0 + 0.5);
    let written = number
        .readings
        .iter()
        .map(|reading| reading.value)
        .find(nearest)?;
    Some(Operand {
        position,
        number,
        values: [written, exact.unwrap_or(written)],
        origin,
    })
}

fn results(figure: &Written, number: &Number, operands: &[Operand]) -> Vec<f64> {
    let words = folded_words(figure.sentence());
    let says = |cues: &str| words.iter().any(|word| is_among(word, cues));
    let (years, amounts): (Vec<_>, Vec<_>) = operands.iter().partition(|operand| {
        operand.number.year().is_some() && !matches!(operand.origin, Origin::Cell(_))
    });
    let mut results = Vec::new();
    if is_among(&number.unit, "an ans annees year years") {
        let spans = years.iter().flat_map(|one| {
            years
                .iter()
                .map(|other| (one.values[0] - other.values[0]).abs())
        });
        results.extend(spans.flat_map(|span| [span, span + 1.0]));
    }
    let is_ratio =
        is_among(&number.unit, "fois times x") || says("par per ratio moyenne moyen average");
    let is_product = says("chacun chacune each unitaire fois times soit")
        || figure.sentence().contains(['×', '*']);
    let near = &amounts[..amounts.len().min(NEIGHBOURS)];
    for version in 0..2 {
        for (one, other) in near
            .iter()
            .flat_map(|one| near.iter().map(move |other| (one, other)))
            .filter(|(one, other)| one.position != other.position)
        {
            let (a, b) = (one.values[version], other.values[version]);
            let are_alike = one.number.is_percent() == other.number.is_percent();
            if number.is_percent() && are_alike {
                results.extend([100.0 * a / b, 100.0 * (a - b) / b]);
            }
            if are_alike && (!number.is_percent() || one.number.is_percent()) {
                results.extend([a + b, a - b]);
            }
            results.extend((is_ratio && !number.is_percent()).then_some(a / b));
            results.extend((is_product && !number.is_percent()).then_some(
                if other.number.is_percent() {
                    a * b / 100.0
                } else {
                    a * b
                },
            ));
        }
        results.extend(
            near.iter()
                .filter(|share| number.is_percent() && share.number.is_percent())
                .map(|share| 100.0 - share.values[version]),
        );
        results.extend(totals(
            number,
            &amounts,
            version,
            says("moyenne moyen average mean"),
        ));
    }
    results
}

/// The sum, the mean or the shares of the figures cited from one column.
fn totals(number: &Number, amounts: &[&Operand], version: usize, is_mean: bool) -> Vec<f64> {
    let column = |operand: &Operand| {
        if let Origin::Cell(cell) = operand.origin {
            Some(cell.column)
        } else {
            None
        }
    };
    let mut results = Vec::new();
    for member in amounts.iter().take(NEIGHBOURS) {
        let group: Vec<_> = amounts
            .iter()
            .filter(|other| column(other) == column(member))
            .map(|other| other.values[version])
            .collect();
        let sum: f64 = group.iter().sum();
        if group.len() > 1 {
            results.push(if number.is_percent() && !member.number.is_percent() {
                100.0 * member.values[version] / sum
            } else {
                sum
            });
            results.extend(is_mean.then_some(sum / group.len() as f64));
        }
    }
    results
}
