//! Tests of how single cells are read.

use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn number(text: &str, mark: DecimalMark) -> Option<f64> {
    if let Cell::Number(number) = Cell::of_text(text) {
        Some(number.value(mark))
    } else {
        None
    }
}

fn moment(text: &str, order: DateOrder) -> Option<String> {
    let Cell::Moment(moment) = Cell::of_text(text) else {
        return None;
    };
    Some(
        jiff::Timestamp::from_microsecond(moment.microseconds(order)?)
            .unwrap()
            .to_string(),
    )
}

#[test]
fn a_number_with_one_reading_gets_it_under_either_mark() {
    for (text, value) in [
        ("1 234,5 €", 1234.5),
        ("-$1,234.50", -1234.5),
        ("(12,5 €)", -12.5),
        ("12-", -12.0),
        ("−0,125", -0.125),
        ("1'234.5", 1234.5),
        ("1.234.567", 1_234_567.0),
        ("4,417,08", 4417.08),
        ("1,5E+03", 1500.0),
        ("65%", 65.0),
        ("１２", 12.0),
    ] {
        assert_eq!(
            [
                number(text, DecimalMark::Point),
                number(text, DecimalMark::Comma)
            ],
            [Some(value); 2],
            "{text}"
        );
    }
    assert_eq!(
        [
            number("1.234", DecimalMark::Point),
            number("1.234", DecimalMark::Comma)
        ],
        [Some(1.234), Some(1234.0)]
    );
}

#[test]
fn codes_are_neither_numbers_nor_dates() {
    for text in ["01400", "+33612345678", "01.11"] {
        assert_eq!(Cell::of_text(text), Cell::Code, "{text}");
    }
    for text in [
        "06 12 34 56 78",
        "12E45",
        "2A",
        "1.2.10",
        "1,2,3",
        "--5",
        "31/02/2024",
        "25:00",
        "12 rue 2024",
    ] {
        assert_eq!(Cell::of_text(text), Cell::Text, "{text}");
    }
}

#[test]
fn dates_are_read_in_their_usual_forms() {
    for text in [
        "3/4/2024",
        "03.04.24",
        "2024/04/03",
        "3 avr. 2024",
        "Apr 3, 2024",
        "03-Apr-24",
        "2024年4月3日",
    ] {
        assert_eq!(
            moment(text, DateOrder::DayFirst).as_deref(),
            Some("2024-04-03T00:00:00Z"),
            "{text}"
        );
    }
    assert_eq!(
        moment("1er août 99", DateOrder::MonthFirst).unwrap(),
        "1999-08-01T00:00:00Z"
    );
    assert_eq!(
        moment("4/3/2024 12:05 AM", DateOrder::MonthFirst).unwrap(),
        "2024-04-03T00:05:00Z"
    );
    assert_eq!(
        moment("2024-04-03T01:00:00.25+02:00", DateOrder::DayFirst).unwrap(),
        "2024-04-03T01:00:00.25Z"
    );
    assert_eq!(moment("13/04/2024", DateOrder::MonthFirst), None);
}

#[test]
fn the_short_cuts_miss_no_word_of_the_lexicon() {
    use crate::language::lexicon::WordList::{self, *};
    let lists = [
        AlwaysMissing,
        SpreadsheetError,
        MissingUnlessCode,
        MissingUnlessText,
        True,
        False,
        TraceAmount,
    ];
    for word in lists.into_iter().flat_map(WordList::words) {
        assert_ne!(Cell::of_text(word), Cell::Text, "{word}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_is_read_without_a_panic(text in "[-+(<0-9.,/: eE€%'TZ年é]{0,45}", origin in prop::sample::select(&[Origin::Text, Origin::Typed][..])) {
        if let Cell::Number(number) = Cell::read(text.trim(), origin) {
            prop_assert!(number.value(DecimalMark::Comma).is_finite());
        }
    }

    #[test]
    fn the_short_cut_for_numbers_reads_as_the_long_way_does(text in "-|-?[0-9.,]{1,8}") {
        let short = number::read_plain(text.as_bytes(), Origin::Text).map(Cell::Number);
        prop_assert!(short.is_none() || short == number::read(&text, Origin::Text));
    }

    #[test]
    fn the_short_cut_for_dates_reads_as_the_long_way_does(
        text in "[0-3][0-9]/[0-3][0-9]/[0-9]{4}|[0-9]{4}-[01][0-9]-[0-3][0-9]"
    ) {
        prop_assert_eq!(date::read_plain(text.as_bytes()).map(Cell::Moment), date::read(&text));
    }

    #[test]
    fn days_are_counted_as_in_the_calendar(days in -719_162..2_932_897) {
        let date = jiff::civil::date(1970, 1, 1) + jiff::Span::new().days(days);
        let moment = date::read_plain(date.to_string().as_bytes());
        prop_assert_eq!(moment.and_then(|moment| moment.days.day_first), Some(days));
    }

    #[test]
    fn an_amount_survives_any_locale(cents in -10_i64.pow(14)..10_i64.pow(14), locale in 0_usize..4) {
        let (thousands, decimal, mark) =
            [(",", '.', DecimalMark::Point), ("\u{202f}", ',', DecimalMark::Comma), (".", ',', DecimalMark::Comma), ("", '.', DecimalMark::Point)][locale];
        let whole = (cents.abs() / 100).to_string();
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
        let text = format!("{}{}{decimal}{:02}", if cents < 0 { "-" } else { "" }, groups.join(thousands), cents.abs() % 100);
        prop_assert_eq!(number(&text, mark), Some(cents as f64 / 100.0));
    }

    #[test]
    fn a_float_is_read_back_exactly(value in -1e6_f64..1e6) {
        prop_assert_eq!(number(&value.to_string(), DecimalMark::Point), Some(value));
    }
}
