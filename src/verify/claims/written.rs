//! A figure with the words around it, which say how exactly it is meant.

use crate::domain::text::{folded_words, is_among};
use crate::language::mentions::{Date, Mention, Mentioned, Reading};

const ABOUT: &str = "environ env pres presque quasi quasiment approximativement autour ordre quelque \
                     about around roughly nearly almost approximately approx circa";

pub struct Written<'a> {
    text: &'a str,
    mention: &'a Mention,
    /// The last words before it, folded, the nearest first.
    before: Vec<String>,
}

impl<'a> Written<'a> {
    pub fn new(text: &'a str, mention: &'a Mention) -> Self {
        let start = mention.range.start;
        let before = folded_words(&text[text.floor_char_boundary(start.saturating_sub(40))..start]);
        Self {
            text,
            mention,
            before: before.into_iter().rev().take(3).collect(),
        }
    }

    pub fn value(&self) -> &'a Mentioned {
        &self.mention.value
    }

    /// Its sentence, or its line of a list or a table.
    pub fn sentence(&self) -> &'a str {
        sentence_around(self.text, self.mention.range.start, self.mention.range.end)
    }

    fn follows(&self, words: &str, within: usize) -> bool {
        self.before
            .iter()
            .take(within)
            .any(|word| is_among(word, words))
    }

    fn text_before(&self) -> &str {
        self.text[..self.mention.range.start].trim_end_matches([' ', '\u{a0}', '\u{202f}', '*'])
    }

    pub fn is_approximate(&self) -> bool {
        self.follows(ABOUT, 2) || self.text_before().ends_with(['~', '≈'])
    }

    /// « Plus de » is 1, « moins de » is -1.
    fn direction(&self) -> f64 {
        let compares = |adverbs, prepositions| {
            (self.follows("de d than", 1) && self.follows(adverbs, 2))
                || self.follows(prepositions, 1)
        };
        f64::from(
            i8::from(compares("plus more dessus", "over above depasse"))
                - i8::from(compares("moins less dessous", "under below sous")),
        )
    }

    /// The values that a reading stands for.
    pub fn span(&self, Reading { value, step }: Reading) -> (f64, f64) {
        // « 140 000 » may be rounded to its last digit that is not a zero. « 40 » is, only if the sentence says so.
        let mut coarse = step;
        while value > 0.0 && value.is_finite() && step >= 1.0 && value % (coarse * 10.0) == 0.0 {
            coarse *= 10.0;
        }
        let is_plainly_round = value >= 1000.0 && value / coarse >= 10.0 && !self.is_year();
        let slack = if is_plainly_round || self.is_approximate() {
            coarse.min(value / 5.0).max(step)
        } else {
            step
        } / 2.0;
        let (slack, reach) = (
            slack + value * 1e-12,
            coarse.min(value / 4.0).max(step) * self.direction(),
        );
        (
            value - slack + reach.min(0.0),
            value + slack + reach.max(0.0),
        )
    }

    fn is_year(&self) -> bool {
        matches!(self.value(), Mentioned::Number(number) if number.year().is_some())
    }

    /// Whether the figure is a fair way to write `value`.
    pub fn states(&self, value: f64) -> bool {
        let Mentioned::Number(number) = self.value() else {
            return false;
        };
        number
            .readings
            .iter()
            .map(|&reading| self.span(reading))
            .any(|(low, high)| (low..=high).contains(&value.abs()))
    }

    /// Whether the figure is the year of that date, or its day as in « du 3 au 14 août ».
    pub fn is_part_of(&self, date: &Date) -> bool {
        let Mentioned::Number(number) = self.value() else {
            return false;
        };
        let is_day = (number.unit.is_empty() || is_among(&number.unit, "au et a to and"))
            && self.follows("le les du au et the from to and", 1);
        (date.year.is_some() && number.year() == date.year)
            || (is_day && date.day.is_some() && number.integer() == date.day.map(i64::from))
    }

    /// Whether its sentence states a bound or a choice, as the conditions of a query do.
    pub fn is_a_condition(&self) -> bool {
        let cues = "plus moins dessus dessous dela sous entre seuil depasse depassent depassant superieur superieure superieures \
                    inferieur inferieure inferieures egal egale atteint more less least most above below over under between \
                    threshold exceeded exceeding";
        let follows_its_name = self.follows(
            "mois trimestre semaine code categorie rayon zone month quarter week category top",
            1,
        );
        follows_its_name
            || self.sentence().contains(['<', '>', '≤', '≥', '='])
            || folded_words(self.sentence())
                .iter()
                .any(|word| is_among(word, cues))
    }

    /// « Une baisse de 3 % » states -3, but « il a fait 3 °C » does not.
    pub fn is_plainly_above_zero(&self) -> bool {
        let cues = "sous dessous moins baisse baisser recule chute ecart difference inferieur inferieure que qu perdu negatif negative \
                    anomalie below minus less lower than colder cooler fell dropped drop down decrease difference";
        let is_temperature =
            matches!(self.value(), Mentioned::Number(number) if number.unit == "°");
        let is_signed = self.text[self.mention.range.clone()].starts_with(['-', '−'])
            || self.text_before().ends_with(['-', '−', '–']);
        is_temperature
            && !is_signed
            && !folded_words(self.sentence())
                .iter()
                .any(|word| is_among(word, cues))
    }

    /// Whether it is one end of a period.
    pub fn is_bound(&self) -> bool {
        let after = folded_words(
            &self.text
                [self.mention.range.end..self.text.ceil_char_boundary(self.mention.range.end + 12)],
        );
        let is_start = self.follows("du de entre from between", 2)
            && after
                .first()
                .is_some_and(|word| is_among(word, "au a et to and"));
        is_start || self.follows("au a et depuis to and since until through", 2)
    }

    pub fn is_rank(&self) -> bool {
        let line = self.text_before().rsplit('\n').next().unwrap_or_default();
        line.trim() == "|"
            || line.ends_with(['#', '°'])
            || self.follows("top rang rank numero number position place", 1)
    }

    /// As in « il y a 20 villes », which a result that was cut cannot support.
    pub fn claims_a_total(&self) -> bool {
        self.follows("y there total totalise compte contient existe contains", 3)
    }
}

pub fn sentence_around(text: &str, start: usize, end: usize) -> &str {
    let breaks = ["\n", ". ", "! ", "? "];
    let from = breaks
        .iter()
        .filter_map(|mark| text[..start].rfind(mark).map(|index| index + mark.len()))
        .max();
    let to = breaks
        .iter()
        .filter_map(|mark| text[end..].find(mark))
        .min();
    &text[from.unwrap_or(0)..to.map_or(text.len(), |length| end + length)]
}
