//! Works out which exact values a rounded number can stand for.

use std::ops::RangeInclusive;

use crate::language::mentions::Reading;

/// From here on, a number with two significant digits or more may be rounded without saying so, like « 140 000 ».
const LARGE_NUMBER: f64 = 1000.0;
/// A number is never rounded to a step of more than a fifth of itself, so « environ 100 » means 90 to 110.
const MIN_ROUNDING_STEPS: f64 = 5.0;
/// A bound reaches at most a quarter past its number, so « plus de 100 » means up to 125.
const MIN_BOUND_STEPS: f64 = 4.0;
/// A relative margin for the errors of floating-point arithmetic.
const FLOAT_MARGIN: f64 = 1e-12;

/// How exactly a sentence means one of its numbers.
pub struct Precision {
    /// The sentence says « environ », or the like.
    pub is_approximate: bool,
    /// The zeros of a year such as 2010 do not come from rounding.
    pub is_year: bool,
    pub bound: Option<Bound>,
}

#[derive(Clone, Copy)]
pub enum Bound {
    /// « Plus de 40 ».
    MoreThan,
    /// « Moins de 40 ».
    LessThan,
}

impl Precision {
    /// The values that a reading of the number stands for.
    pub fn interval(&self, reading: Reading) -> RangeInclusive<f64> {
        let Reading { value, step } = reading;
        let round_step = step_of_last_nonzero_digit(reading);

        let rounded_to = if self.is_approximate {
            round_step.min(value / MIN_ROUNDING_STEPS).max(step)
        } else if self.is_year {
            step
        } else {
            silent_rounding_step(reading)
        };
        let margin = rounded_to / 2.0 + value * FLOAT_MARGIN;
        let low = value - margin;
        let high = value + margin;

        let reach = round_step.min(value / MIN_BOUND_STEPS).max(step);
        match self.bound {
            None => low..=high,
            Some(Bound::MoreThan) => low..=high + reach,
            Some(Bound::LessThan) => low - reach..=high,
        }
    }
}

/// The zeros of « 140 000 » may come from rounding. That of « 40 » does only if the sentence says so.
pub fn silent_rounding_step(reading: Reading) -> f64 {
    let round_step = step_of_last_nonzero_digit(reading);
    let has_two_significant_digits = reading.value / round_step >= 10.0;
    if reading.value >= LARGE_NUMBER && has_two_significant_digits {
        return round_step;
    }
    reading.step
}

/// 10 000 for « 140 000 ». A number with decimals keeps its own step, because its zeros were written on purpose.
fn step_of_last_nonzero_digit(reading: Reading) -> f64 {
    let Reading { value, mut step } = reading;
    if step >= 1.0 && value > 0.0 && value.is_finite() {
        while value % (step * 10.0) == 0.0 {
            step *= 10.0;
        }
    }
    step
}
