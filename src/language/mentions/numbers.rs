//! Numbers, in digits or in words, with their scale and their unit.

use std::ops::Range;
use std::sync::LazyLock;

use super::{Mention, Mentioned, Number, Reading};
use crate::domain::text::{is_among, words};

/// Latin, full-width, Arabic, Persian and Devanagari digits, as a Latin one.
pub fn digit(letter: char) -> Option<char> {
    ['0', '０', '٠', '۰', '०']
        .into_iter()
        .find_map(|zero| char::from_digit(u32::from(letter).checked_sub(zero.into())?, 10))
}

fn is_latin(letter: char) -> bool {
    letter.is_alphabetic() && letter < '\u{250}'
}

pub fn numbers(text: &str, within: Range<usize>, found: &mut Vec<Mention>) {
    let mut position = within.start;
    while let Some(offset) = text[position..within.end].find(|letter| digit(letter).is_some()) {
        let (before, rest) = (
            &text[..position + offset],
            &text[position + offset..within.end],
        );
        let is_code = before.ends_with(|letter| is_latin(letter) && !matches!(letter, 'x' | 'X'))
            || before.strip_suffix(['-', '_']).is_some_and(|start| {
                start.len() > 1
                    && start
                        .bytes()
                        .rev()
                        .take(2)
                        .all(|byte| byte.is_ascii_uppercase())
            });
        if is_code {
            position = before.len()
                + rest
                    .find(|letter: char| !letter.is_alphanumeric() && letter != '-')
                    .unwrap_or(rest.len());
            continue;
        }
        let (length, mut readings, digits) = read_digits(rest);
        position = before.len() + length;
        if is_rank_or_marker(before, &digits, &text[position..]) {
            continue;
        }
        if let Some((length, factor)) = scale(&text[position..within.end]) {
            let scaled = readings.iter().map(|reading| Reading {
                value: reading.value * factor,
                step: reading.step * factor,
            });
            readings = scaled.chain(readings.iter().copied()).collect();
            position += length;
        }
        let sign = before
            .strip_suffix(['-', '−'])
            .filter(|start| !start.ends_with(char::is_alphanumeric));
        let unit = before
            .chars()
            .next_back()
            .filter(|symbol| "€$£¥".contains(*symbol))
            .map_or_else(|| unit(&text[position..]), String::from);
        let start = sign
            .unwrap_or(before)
            .len()
            .max(found.last().map_or(0, |last| last.range.end));
        found.push(Mention {
            range: start..position,
            value: Mentioned::Number(Number {
                readings,
                digits,
                unit,
            }),
        });
    }
}

/// Reads the number that `text` begins with: its length in bytes, its readings and its digits.
fn read_digits(text: &str) -> (usize, Vec<Reading>, String) {
    let run = |text: &str| -> (usize, String) {
        let length = text
            .find(|letter| digit(letter).is_none())
            .unwrap_or(text.len());
        (length, text[..length].chars().filter_map(digit).collect())
    };
    let (mut length, mut whole) = run(text);
    let can_be_grouped = whole.len() <= 3 && !whole.starts_with('0');
    let (mut separators, mut decimals) = (Vec::new(), String::new());
    while let Some(separator) = text[length..]
        .chars()
        .next()
        .filter(|mark| " \u{a0}\u{202f}\u{2009}'’.,".contains(*mark))
    {
        let (bytes, group) = run(&text[length + separator.len_utf8()..]);
        let is_mark = matches!(separator, '.' | ',');
        let is_same = separators
            .first()
            .is_none_or(|&first| first == separator || (!is_mark && !matches!(first, '.' | ',')));
        let is_thousands = can_be_grouped && group.len() == 3 && is_same;
        if group.is_empty() || !(is_thousands || is_mark) {
            break;
        }
        length += separator.len_utf8() + bytes;
        if !is_thousands {
            decimals = group;
            break;
        }
        separators.push(separator);
        whole += &group;
    }
    let digits = whole + &decimals;
    let reading = |places: usize| {
        let value = format!("{digits}e-{places}")
            .parse()
            .unwrap_or(f64::INFINITY);
        Reading {
            value,
            step: 10_f64.powi(-(places.min(300) as i32)),
        }
    };
    let is_ambiguous = decimals.is_empty() && matches!(separators[..], ['.' | ',']);
    let readings = if is_ambiguous {
        vec![reading(0), reading(3)]
    } else {
        vec![reading(decimals.len())]
    };
    (length, readings, digits)
}

fn is_rank_or_marker(before: &str, digits: &str, after: &str) -> bool {
    let suffix = after
        .split(|letter: char| !letter.is_alphabetic())
        .next()
        .unwrap_or_default();
    let opens_line = before
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .trim_matches([' ', '*', '#', '>'])
        .is_empty();
    let is_marker = opens_line && (after.starts_with(". ") || after.starts_with(") "));
    digits.len() <= 2 && (is_marker || is_among(suffix, "e er re ère ème eme nd nde st rd th ᵉ ᵉʳ"))
}

/// A word such as « millions » at the start of `text`: the bytes up to its end, and what it multiplies by.
fn scale(text: &str) -> Option<(usize, f64)> {
    let rest = text
        .strip_prefix([' ', '\u{a0}', '\u{202f}'])
        .unwrap_or(text);
    let word = rest
        .split(|letter| !is_latin(letter))
        .next()
        .filter(|word| !word.is_empty())
        .or(rest.get(..3))?;
    let factor = [
        ("k K mille milliers thousand", 1e3),
        ("万", 1e4),
        (
            "M Mio million millions Million Millionen millones milioni",
            1e6,
        ),
        ("億", 1e8),
        (
            "Md Mds Mrd bn B milliard milliards Milliarden billion billions",
            1e9,
        ),
        ("trillion", 1e12),
    ];
    let (_, factor) = factor
        .into_iter()
        .find(|(names, _)| is_among(word, names))?;
    Some((text.len() - rest.len() + word.len(), factor))
}

fn unit(after: &str) -> String {
    let after = after.trim_start_matches([' ', '\u{a0}', '\u{202f}', '*', '_']);
    let word = words(&after[..after.floor_char_boundary(24)])
        .into_iter()
        .next()
        .filter(|word| word.range.start == 0);
    match word.map(|word| word.folded) {
        Some(word)
            if is_among(&word, "percent pourcent pct")
                || after.starts_with("pour cent")
                || after.starts_with("per cent") =>
        {
            "%".into()
        }
        Some(word) if is_among(&word, "degre degres degree degrees") => "°".into(),
        Some(word) if is_among(&word, "euro euros eur") => "€".into(),
        Some(word) => word,
        None => after
            .chars()
            .next()
            .filter(|symbol| "%°€$£¥".contains(*symbol))
            .map(String::from)
            .unwrap_or_default(),
    }
}

/// Numbers above ten that are written in words. Smaller ones are more often grammar than figures (« les deux »).
pub fn spelled_numbers(text: &str) -> Vec<Mention> {
    static LANGUAGES: LazyLock<[text2num::Language; 2]> =
        LazyLock::new(|| [text2num::Language::french(), text2num::Language::english()]);
    const LONGEST: usize = 12;
    let words = words(text);
    let (mut found, mut index) = (Vec::new(), 0);
    while index < words.len() {
        let follows_per = index > 0 && is_among(&words[index - 1].folded, "pour per");
        let value = |end: usize| {
            let phrase = text[words[index].range.start..words[end].range.end].to_lowercase();
            LANGUAGES.iter().find_map(|language| {
                text2num::text2digits(&phrase, language)
                    .ok()?
                    .parse::<u64>()
                    .ok()
            })
        };
        // Alone, these are vague (« des millions ») or another word (« 5 per cent »).
        let can_begin = !follows_per
            && !is_among(
                &words[index].folded,
                "million millions milliard milliards billion cents",
            );
        let mut candidates = (index..words.len().min(index + LONGEST))
            .rev()
            .filter(|&end| !is_among(&words[end].folded, "et and"));
        let longest = (can_begin && value(index).is_some())
            .then(|| candidates.find_map(|end| Some((end, value(end)?))))
            .flatten();
        let Some((end, value)) = longest else {
            index += 1;
            continue;
        };
        if value > 10 {
            let (range, readings) = (
                words[index].range.start..words[end].range.end,
                vec![Reading {
                    value: value as f64,
                    step: 1.0,
                }],
            );
            let number = Number {
                readings,
                digits: value.to_string(),
                unit: unit(&text[range.end..]),
            };
            found.push(Mention {
                range,
                value: Mentioned::Number(number),
            });
        }
        index = end + 1;
    }
    found
}
