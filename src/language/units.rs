//! Units of measure: the one that follows a figure, the one that a column's name gives, and conversions.

use super::lexicon::WordList;
use crate::domain::text::{folded_words, words};

/// Only this much of the text after a number is read for its unit.
const MAX_UNIT_BYTES: usize = 32;
/// Spaces, the stars of Markdown's emphasis, and the hyphen of "12-month".
const PADDING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '*', '_', '-'];
const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;
const YEAR: f64 = 365.25 * DAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// With the symbol of its currency, if that is known.
    Money(Option<char>),
    Percent,
    Count,
    Temperature,
    Time,
    Length,
    Area,
    Speed,
    Mass,
    Volume,
    Energy,
    Pressure,
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub dimension: Dimension,
    /// What one of it is worth in the base unit of its dimension.
    pub factor: f64,
    /// Its value at the zero of the base unit.
    offset: f64,
}

const fn unit(dimension: Dimension, factor: f64) -> Unit {
    Unit {
        dimension,
        factor,
        offset: 0.0,
    }
}

const EURO: Dimension = Dimension::Money(Some('€'));
const DOLLAR: Dimension = Dimension::Money(Some('$'));
const POUND: Dimension = Dimension::Money(Some('£'));
const MILLIMETRE: Unit = unit(Dimension::Length, 1e-3);
const SQUARE_METRE: Unit = unit(Dimension::Area, 1.0);
const HECTARE: Unit = unit(Dimension::Area, 1e4);
const SQUARE_FOOT: Unit = unit(Dimension::Area, 0.092_903);
const HECTOLITRE: Unit = unit(Dimension::Volume, 1e2);
const FAHRENHEIT: Unit = Unit {
    offset: 32.0,
    ..unit(Dimension::Temperature, 5.0 / 9.0)
};

/// In lower case. A symbol comes before any shorter one that it starts with.
const SYMBOLS: &[(&str, Unit)] = &[
    ("%", Unit::PERCENT),
    ("c€", unit(EURO, 1e-2)),
    ("€k", unit(EURO, 1e3)),
    ("€m", unit(EURO, 1e6)),
    ("€", unit(EURO, 1.0)),
    ("k€", unit(EURO, 1e3)),
    ("keur", unit(EURO, 1e3)),
    ("m€", unit(EURO, 1e6)),
    ("meur", unit(EURO, 1e6)),
    ("$k", unit(DOLLAR, 1e3)),
    ("$m", unit(DOLLAR, 1e6)),
    ("$", unit(DOLLAR, 1.0)),
    ("k$", unit(DOLLAR, 1e3)),
    ("m$", unit(DOLLAR, 1e6)),
    ("£k", unit(POUND, 1e3)),
    ("£m", unit(POUND, 1e6)),
    ("£", unit(POUND, 1.0)),
    ("°f", FAHRENHEIT),
    ("°c", Unit::CELSIUS),
    ("°", Unit::CELSIUS),
    ("km/h", unit(Dimension::Speed, 1.0 / 3.6)),
    ("kmh", unit(Dimension::Speed, 1.0 / 3.6)),
    ("m/s", unit(Dimension::Speed, 1.0)),
    ("mph", unit(Dimension::Speed, 0.447_04)),
    // Of rain.
    ("l/m²", MILLIMETRE),
    ("litres par m²", MILLIMETRE),
    ("litres par mètre carré", MILLIMETRE),
    ("m²", SQUARE_METRE),
    ("m2", SQUARE_METRE),
    ("km²", unit(Dimension::Area, 1e6)),
    ("ha", HECTARE),
    ("sq ft", SQUARE_FOOT),
    ("sqft", SQUARE_FOOT),
    ("square feet", SQUARE_FOOT),
    ("pieds carrés", SQUARE_FOOT),
    ("square metres", SQUARE_METRE),
    ("square meters", SQUARE_METRE),
    ("mètres carrés", SQUARE_METRE),
    ("sqm", SQUARE_METRE),
    ("hl", HECTOLITRE),
    ("cl", unit(Dimension::Volume, 1e-2)),
    ("lb", unit(Dimension::Mass, 0.453_592)),
    ("mm", MILLIMETRE),
    ("cm", unit(Dimension::Length, 1e-2)),
    ("km", unit(Dimension::Length, 1e3)),
    ("m³", unit(Dimension::Volume, 1e3)),
    ("m3", unit(Dimension::Volume, 1e3)),
    ("m", unit(Dimension::Length, 1.0)),
    ("g", unit(Dimension::Mass, 1e-3)),
    ("kg", unit(Dimension::Mass, 1.0)),
    ("t", unit(Dimension::Mass, 1e3)),
    ("ms", unit(Dimension::Time, 1e-3)),
    ("s", unit(Dimension::Time, 1.0)),
    ("min", Unit::MINUTE),
    ("h", Unit::HOUR),
    ("wh", unit(Dimension::Energy, 1.0)),
    ("kwh", unit(Dimension::Energy, 1e3)),
    ("mwh", unit(Dimension::Energy, 1e6)),
    ("gwh", unit(Dimension::Energy, 1e9)),
    ("mj", unit(Dimension::Energy, 1e6 / HOUR)),
    ("gj", unit(Dimension::Energy, 1e9 / HOUR)),
    ("hpa", unit(Dimension::Pressure, 1.0)),
    ("ko", unit(Dimension::Data, 1e3)),
    ("kb", unit(Dimension::Data, 1e3)),
    ("mo", unit(Dimension::Data, 1e6)),
    ("mb", unit(Dimension::Data, 1e6)),
    ("go", unit(Dimension::Data, 1e9)),
    ("gb", unit(Dimension::Data, 1e9)),
    ("tb", unit(Dimension::Data, 1e12)),
];

/// The symbols that are shown beside a value, as they are properly written.
const SHOWN_SYMBOLS: &[&str] = &[
    "%", "€", "k€", "M€", "$", "k$", "M$", "£", "°C", "°F", "km/h", "m/s", "m²", "km²", "ha", "mm",
    "cm", "m", "km", "m³", "g", "kg", "t", "ms", "s", "min", "h", "Wh", "kWh", "MWh", "GWh", "hPa",
];

const NAMES: &[(WordList, Unit)] = &[
    (WordList::Percent, Unit::PERCENT),
    (WordList::Degree, Unit::CELSIUS),
    (WordList::Euro, unit(EURO, 1.0)),
    (WordList::Dollar, unit(DOLLAR, 1.0)),
    (WordList::Pound, unit(POUND, 1.0)),
    (WordList::Cent, unit(Dimension::Money(None), 0.01)),
    (WordList::Millisecond, unit(Dimension::Time, 1e-3)),
    (WordList::Second, unit(Dimension::Time, 1.0)),
    (WordList::Minute, Unit::MINUTE),
    (WordList::Hour, Unit::HOUR),
    (WordList::DayUnit, Unit::DAY),
    (WordList::WeekUnit, Unit::WEEK),
    (WordList::MonthUnit, unit(Dimension::Time, YEAR / 12.0)),
    (WordList::YearUnit, unit(Dimension::Time, YEAR)),
    (WordList::Millimetre, MILLIMETRE),
    (WordList::Metre, unit(Dimension::Length, 1.0)),
    (WordList::Kilometre, unit(Dimension::Length, 1e3)),
    (WordList::Mile, unit(Dimension::Length, 1609.344)),
    (WordList::Knot, unit(Dimension::Speed, 1852.0 / HOUR)),
    (WordList::Inch, unit(Dimension::Length, 0.0254)),
    (WordList::Gram, unit(Dimension::Mass, 1e-3)),
    (WordList::Kilogram, unit(Dimension::Mass, 1.0)),
    (WordList::Quintal, unit(Dimension::Mass, 1e2)),
    (WordList::Tonne, unit(Dimension::Mass, 1e3)),
    (WordList::Litre, unit(Dimension::Volume, 1.0)),
    (WordList::Hectolitre, HECTOLITRE),
    (WordList::Hectare, HECTARE),
    (WordList::Byte, unit(Dimension::Data, 1.0)),
];

impl Unit {
    pub const COUNT: Self = unit(Dimension::Count, 1.0);
    pub const PERCENT: Self = unit(Dimension::Percent, 1.0);
    pub const MINUTE: Self = unit(Dimension::Time, 60.0);
    pub const HOUR: Self = unit(Dimension::Time, HOUR);
    pub const DAY: Self = unit(Dimension::Time, DAY);
    const WEEK: Self = unit(Dimension::Time, 7.0 * DAY);
    const CELSIUS: Self = unit(Dimension::Temperature, 1.0);
    const MONEY: Self = unit(Dimension::Money(None), 1.0);

    /// Reads the unit that a text starts with, and gives how many bytes it takes.
    pub fn starting(text: &str) -> Option<(Self, usize)> {
        let trimmed = text.trim_start_matches(PADDING);
        let padding = text.len() - trimmed.len();
        let start = &trimmed[..trimmed.floor_char_boundary(MAX_UNIT_BYTES)];
        let (unit, length) = Self::symbol_at(start).or_else(|| Self::name_at(start))?;
        Some((unit, padding + length))
    }

    fn symbol_at(text: &str) -> Option<(Self, usize)> {
        SYMBOLS.iter().find_map(|&(symbol, unit)| {
            let (start, rest) = text.split_at_checked(symbol.len())?;
            // « s'ajoutent » does not start with seconds.
            let goes_on =
                rest.starts_with(|next: char| next.is_alphanumeric() || "'’".contains(next));
            (start.eq_ignore_ascii_case(symbol) && !goes_on).then_some((unit, symbol.len()))
        })
    }

    fn name_at(text: &str) -> Option<(Self, usize)> {
        let words = words(text);
        let first = words.first().filter(|word| word.range.start == 0)?;
        if let Some(unit) = Self::named(&first.folded) {
            return Some((unit, first.range.end));
        }
        // As in « 2 millions d'euros ».
        let second = words
            .get(1)
            .filter(|_| WordList::Of.contains(&first.folded))?;
        let unit = Self::named(&second.folded).filter(|unit| unit.is_money())?;
        Some((unit, second.range.end))
    }

    /// The unit that a folded word names.
    pub fn named(word: &str) -> Option<Self> {
        let (_, unit) = NAMES.iter().find(|(names, _)| names.contains(word))?;
        Some(*unit)
    }

    /// A unit that is written alone, as in the notes.
    pub fn written(text: &str) -> Option<Self> {
        let (unit, length) = Self::starting(text)?;
        (length == text.len()).then_some(unit)
    }

    /// The unit that a column's name gives, as `duree_ms` and `nb_clients` do.
    pub fn in_name(name: &str) -> Option<Self> {
        let words = name_words(name);
        if WordList::Percent.contains_any(&words) {
            return Some(Self::PERCENT);
        }
        if WordList::RatioColumn.contains_any(&words) {
            return None;
        }
        // In `cost_per_km`, what follows "per" is not the unit.
        let before_per = words
            .split(|word| WordList::AsksGroups.contains(word))
            .next()?;
        // Of two units in a row, as in `kwh_m2`, the second is a divisor.
        let units = before_per.iter().rev().map(|word| Self::in_word(word));
        let last_run = units.skip_while(Option::is_none).map_while(|unit| unit);
        let stated = last_run.last();
        if WordList::MoneyColumn.contains_any(before_per) {
            // `budget_hours` is not money, and `revenue_30_days` is not time.
            return match stated {
                Some(unit) if !unit.is_money() => None,
                _ => Some(stated.unwrap_or(Self::MONEY)),
            };
        }
        let is_count = WordList::CountColumn.contains_any(before_per);
        stated.or(is_count.then_some(Self::COUNT))
    }

    /// The unit of a name such as `retard_s`. That of `duree_min` may be none, if it is a minimum.
    pub fn of_duration(name: &str) -> Option<Self> {
        let words = name_words(name);
        let (last, others) = words.split_last()?;
        let is_duration = WordList::DurationColumn.contains_any(others);
        Self::written(last).filter(|unit| {
            is_duration
                && unit.is_like(Self::MINUTE)
                && unit.factor <= HOUR
                && last.len() <= "min".len()
        })
    }

    fn in_word(word: &str) -> Option<Self> {
        // One letter could be anything, and `min` is more often a minimum.
        let is_ambiguous = word.len() == 1 || word == "min";
        let unit = Self::written(word).filter(|_| !is_ambiguous)?;
        // `sales_day` is not a number of days.
        let is_period = unit.factor >= HOUR && unit.dimension == Dimension::Time;
        let is_plural = word.ends_with('s') && !WordList::MonthUnit.contains(word);
        (!is_period || is_plural).then_some(unit)
    }

    pub fn symbol(self) -> Option<&'static str> {
        let mut symbols = SHOWN_SYMBOLS.iter().copied();
        symbols.find(|symbol| Self::written(symbol) == Some(self))
    }

    pub fn is_percent(self) -> bool {
        self.dimension == Dimension::Percent
    }

    pub fn is_money(self) -> bool {
        matches!(self.dimension, Dimension::Money(_))
    }

    /// Whether a value of one unit can be written in the other.
    pub fn is_like(self, other: Self) -> bool {
        match (self.dimension, other.dimension) {
            (Dimension::Money(Some(one)), Dimension::Money(Some(other))) => one == other,
            (Dimension::Money(_), Dimension::Money(_)) => true,
            (one, other) => one == other,
        }
    }

    /// A value of this unit, in a unit that is like it.
    pub fn convert(self, value: f64, to: Self) -> f64 {
        (value - self.offset) * self.factor / to.factor + to.offset
    }
}

/// The folded words of a column's name. `UnitPrice` has two.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    folded_words(&spaced)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_converted_between_units_that_are_alike() {
        for (value, from, to, expected) in [
            (36.0, "km/h", "m/s", 10.0),
            (100.0, "°C", "°F", 212.0),
            (90.0, "minutes", "h", 1.5),
            (2.5, "k€", "euros", 2500.0),
        ] {
            let [from, to] = [from, to].map(|text| Unit::written(text).unwrap());
            assert!(from.is_like(to));
            assert!((from.convert(value, to) - expected).abs() < 1e-9, "{value}");
        }
    }

    #[test]
    fn the_start_of_a_word_is_no_unit() {
        for text in [" s'ajoutent", " maisons", " tickets"] {
            assert_eq!(Unit::starting(text), None, "{text}");
        }
    }

    #[test]
    fn a_name_gives_its_unit_only_when_it_is_clear() {
        for (name, expected) in [
            ("poids_kg", Some(Dimension::Mass)),
            ("UnitPrice", Some(Dimension::Money(None))),
            ("cout_par_km", Some(Dimension::Money(None))),
            ("nb_heures", Some(Dimension::Time)),
            ("nb_clients", Some(Dimension::Count)),
            ("budget_hours", None),
            ("stock_min", None),
            ("part_ca", None),
        ] {
            assert_eq!(
                Unit::in_name(name).map(|unit| unit.dimension),
                expected,
                "{name}"
            );
        }
    }
}
