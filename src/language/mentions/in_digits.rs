//! Finds the numbers that are written in digits, and tells them from codes, ranks and list markers.

use std::ops::Range;

use super::numeral::{Numeral, is_digit};
use super::units::{CURRENCY_SYMBOLS, Scale, is_latin_letter, read_unit};
use super::{Mention, Mentioned, Number};
use crate::language::lexicon::WordList;

const MINUS_SIGNS: [char; 2] = ['-', '−'];
/// A longer number is never taken for a rank or a list marker.
const MAX_RANK_DIGITS: usize = 2;
/// What Markdown can put before the number of a list item.
const LINE_PREFIXES: [char; 4] = [' ', '*', '#', '>'];

/// The numbers in one part of a text. The text around that part is read only for context.
pub fn find_numbers(text: &str, within: Range<usize>) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut position = within.start;
    while let Some(offset) = text[position..within.end].find(is_digit) {
        let digits_start = position + offset;
        let before = &text[..digits_start];
        let rest = &text[digits_start..within.end];
        if ends_with_code_prefix(before) {
            position = digits_start + code_length(rest);
            continue;
        }

        let numeral = Numeral::read(rest);
        position = digits_start + numeral.length;
        if is_rank_or_list_marker(before, &numeral, &text[position..]) {
            continue;
        }

        let mut readings = numeral.readings();
        let scale = Scale::read(
            &text[position..within.end],
            before.ends_with(CURRENCY_SYMBOLS),
        );
        if let Some(scale) = &scale {
            let scaled = readings.iter().map(|&reading| scale.apply(reading));
            readings = scaled.chain(readings.iter().copied()).collect();
            position += scale.length;
        }
        let number = Number {
            readings,
            scale: scale.map_or(1.0, |scale| scale.factor),
            is_grouped: numeral.is_grouped(),
            digits: numeral.digits,
            unit: unit(before, &text[position..]),
        };
        found.push(Mention {
            range: start_with_sign(before).max(within.start)..position,
            value: Mentioned::Number(number),
        });
    }
    found
}

/// Whether the digits that follow `before` belong to a code such as `T1` or `FAC-12`.
fn ends_with_code_prefix(before: &str) -> bool {
    // In `x3`, the letter is a multiplication sign.
    if before.ends_with(is_latin_letter) && !before.ends_with(['x', 'X']) {
        return true;
    }
    let Some(prefix) = before.strip_suffix(['-', '_']) else {
        return false;
    };
    // One capital is not enough, because of ranges such as `12°C-35°C`.
    matches!(prefix.as_bytes(), [.., b'A'..=b'Z', b'A'..=b'Z'])
}

/// How many bytes at the start of `text` continue a code.
fn code_length(text: &str) -> usize {
    text.find(|character: char| !character.is_alphanumeric() && character != '-')
        .unwrap_or(text.len())
}

fn is_rank_or_list_marker(before: &str, numeral: &Numeral, after: &str) -> bool {
    if numeral.digits.len() > MAX_RANK_DIGITS {
        return false;
    }
    let suffix_length = after.len() - after.trim_start_matches(char::is_alphabetic).len();
    if WordList::OrdinalSuffix.contains(&after[..suffix_length]) {
        return true;
    }
    let before = before.trim_end_matches(LINE_PREFIXES);
    let opens_line = before.is_empty() || before.ends_with('\n');
    opens_line && (after.starts_with(". ") || after.starts_with(") "))
}

/// Where the number that follows `before` starts, counting its minus sign. The hyphen of
/// `2010-2015` is not a sign.
fn start_with_sign(before: &str) -> usize {
    match before.strip_suffix(MINUS_SIGNS) {
        Some(before_sign) if !before_sign.ends_with(char::is_alphanumeric) => before_sign.len(),
        _ => before.len(),
    }
}

/// A currency can come before its amount. Any other unit comes after.
fn unit(before: &str, after: &str) -> String {
    match before.chars().next_back() {
        Some(symbol) if CURRENCY_SYMBOLS.contains(&symbol) => symbol.into(),
        _ => read_unit(after),
    }
}
