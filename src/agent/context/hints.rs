//! Fragments of SQL that a question seems to call for. They come with the question, and the model may ignore them.

use super::knowledge::{Knowledge, Linked};
use crate::domain::text::{Word, folded_words, is_among, words};
use crate::domain::{Column, identifier, literal};
use crate::language::mentions::{Mentioned, mentions};
use crate::language::periods::{Period, Span};

const LARGEST: &str = "haut haute hauts hautes eleve elevee eleves elevees fort forte forts fortes grand grande gros grosse";
const SMALLEST: &str = "bas basse basses faible faibles petit petite petits petites";

/// For any model: how the message's names are stored, and what its terms mean.
pub fn general(knowledge: &Knowledge, message: &Linked) -> Vec<String> {
    let terms = knowledge
        .vocabulary
        .terms(message.text)
        .into_iter()
        .map(|term| format!("{}: {}", term.name, term.meaning));
    spellings(knowledge, message).chain(terms).collect()
}

/// For a small model, which copies well and reasons badly: the columns, the aggregate and the periods too.
pub fn detailed(knowledge: &Knowledge, message: &Linked) -> Vec<String> {
    let (rest, terms) = (message.rest(), knowledge.vocabulary.terms(message.text));
    let wording = Wording {
        words: folded_words(&rest),
        is_one_day: matches!(
            message.periods[..],
            [Period {
                span: Span::Day(_),
                ..
            }]
        ),
    };
    let is_filtered = |column: &&Column| {
        message
            .values
            .iter()
            .any(|value| value.stored.column == column.name)
    };
    let columns = knowledge
        .vocabulary
        .columns(&rest, &terms, wording.superlative())
        .into_iter()
        .filter(|column| !is_filtered(column));
    let (measures, labels): (Vec<_>, Vec<_>) = columns
        .filter(|column| !column.is_date())
        .partition(|column| column.is_numeric());

    let mut hints: Vec<_> = labels.iter().map(|label| wording.label(label)).collect();
    match (&measures[..], threshold(&rest)) {
        ([measure], Some(bound)) => hints.push(format!("{} {bound}", identifier(&measure.name))),
        ([measure], None) if wording.asks_when() => {
            let direction = if wording.extreme() == Some("min") || wording.has("moins") {
                "ASC"
            } else {
                "DESC"
            };
            hints.extend(only_date(knowledge).map(|date| identifier(&date.name).into_owned()));
            hints.push(format!(
                "ORDER BY {} {direction} LIMIT 1",
                identifier(&measure.name)
            ));
        }
        ([measure], None) => hints.push(wording.measure(measure, !labels.is_empty())),
        (several, _) => hints.extend(
            several
                .iter()
                .map(|measure| identifier(&measure.name).into_owned()),
        ),
    }
    // Given a term's name, a small model takes it for a column.
    hints.extend(terms.iter().map(|term| term.meaning.to_owned()));
    hints.extend(
        spellings(knowledge, message)
            .chain(typed_names(knowledge, message))
            .chain(period_conditions(knowledge, message).into_iter().flatten()),
    );
    hints
}

fn spellings<'a>(
    knowledge: &'a Knowledge,
    message: &'a Linked,
) -> impl Iterator<Item = String> + 'a {
    message
        .values
        .iter()
        .filter_map(|value| knowledge.disclosure.spelling(&value.stored))
}

/// Names whose stored spelling is unknown or hidden, as they were typed, against the first text column. With no hint, a
/// small model drops the filter and answers for the whole table. The query's diagnosis finds the right column, or none.
fn typed_names(knowledge: &Knowledge, message: &Linked) -> Vec<String> {
    let Some((_, column)) = knowledge
        .schema
        .columns()
        .find(|(_, column)| column.is_text())
    else {
        return Vec::new();
    };
    let hidden = message
        .values
        .iter()
        .filter(|value| knowledge.disclosure.spelling(&value.stored).is_none());
    let mut ranges: Vec<_> = hidden.map(|value| value.range.clone()).collect();
    let (all, unlinked) = (words(message.text), words(&message.rest()));
    let is_name = |word: &Word| {
        word.is_capitalised
            && word.folded.len() > 2
            && unlinked.contains(word)
            && !knowledge.vocabulary.knows(&word.folded)
    };
    for (index, pair) in all
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| is_among(&pair[0].folded, "a de pour chez in at for"))
    {
        ranges.extend(
            all[index + 1..]
                .iter()
                .take_while(|word| is_name(word))
                .last()
                .map(|last| pair[1].range.start..last.range.end),
        );
    }
    ranges
        .into_iter()
        .map(|range| {
            format!(
                "{} = {}",
                identifier(&column.name),
                literal(&message.text[range])
            )
        })
        .collect()
}

/// The words of a message that say what to do with a column.
struct Wording {
    words: Vec<String>,
    is_one_day: bool,
}

impl Wording {
    fn has(&self, cues: &str) -> bool {
        self.words.iter().any(|word| is_among(word, cues))
    }

    fn has_pair(&self, first: &str, second: &str) -> bool {
        self.words
            .windows(2)
            .any(|pair| is_among(&pair[0], first) && is_among(&pair[1], second))
    }

    fn superlative(&self) -> Option<&'static str> {
        if self.has_pair("plus", SMALLEST)
            || self.has_pair("moins", LARGEST)
            || self.has("lowest smallest")
        {
            Some("min")
        } else {
            (self.has_pair("plus", LARGEST) || self.has("highest largest biggest strongest"))
                .then_some("max")
        }
    }

    fn extreme(&self) -> Option<&'static str> {
        let named = |short: &'static str| {
            self.words
                .iter()
                .any(|word| word == short || word.starts_with(&format!("{short}im")))
        };
        self.superlative()
            .or(["max", "min"].into_iter().find(|short| named(short)))
    }

    fn asks_when(&self) -> bool {
        !self.is_one_day
            && (self.has("quand when") || self.has_pair("quel quelle what which", "jour date day"))
    }

    fn label(&self, column: &Column) -> String {
        let name = identifier(&column.name);
        let counts = self.has("combien many nombre") && !self.has("par chaque each per");
        if counts {
            format!("count(DISTINCT {name})")
        } else {
            name.into()
        }
    }

    fn measure(&self, column: &Column, has_label: bool) -> String {
        let name = identifier(&column.name);
        let is_ranking =
            has_label || self.has_pair("quel quelle which what l", "annee mois year month");
        let extreme = self.extreme();
        let pooled = [
            ("avg", "moyen moyenne moyens moyennes average mean"),
            (
                "sum",
                "total totale cumul cumule somme quantite combien much",
            ),
        ];
        let pooled = pooled
            .into_iter()
            .find(|(_, cues)| self.has(cues))
            .map(|(function, _)| function);
        // In a ranking, « le plus fort » orders the groups; elsewhere it is the aggregate.
        match if is_ranking {
            pooled.or(extreme)
        } else {
            extreme.or(pooled)
        } {
            _ if self.is_one_day => name.into(),
            Some(function) => format!("{function}({name})"),
            None => name.into(),
        }
    }
}

/// `> 20` for « plus de 20 », when the message has one such bound.
fn threshold(message: &str) -> Option<String> {
    let bound = |mention: &crate::language::mentions::Mention| {
        let Mentioned::Number(number) = &mention.value else {
            return None;
        };
        let before = folded_words(&message[..mention.range.start]);
        let follows = |cues: &str| before.iter().rev().take(3).any(|word| is_among(word, cues));
        let operator = if before.ends_with(&["au".into(), "moins".into()]) || follows("least") {
            ">="
        } else if follows(
            "plus depasse depassent depassant dessus dela superieur superieure over above more exceed exceeded",
        ) {
            ">"
        } else {
            follows("moins sous dessous inferieur inferieure under below less").then_some("<")?
        };
        let sign = if message[mention.range.clone()].starts_with(['-', '−']) {
            "-"
        } else {
            ""
        };
        Some(format!(
            "{operator} {sign}{}",
            number.readings.first()?.value
        ))
    };
    let [bound] = mentions(message)
        .iter()
        .filter_map(bound)
        .collect::<Vec<_>>()
        .try_into()
        .ok()?;
    Some(bound)
}

fn only_date(knowledge: &Knowledge) -> Option<&Column> {
    let mut dates = knowledge
        .schema
        .columns()
        .map(|(_, column)| column)
        .filter(|column| column.is_date());
    dates.next().filter(|_| dates.next().is_none())
}

/// Only when there is no doubt about the column, or about how the periods combine.
fn period_conditions(knowledge: &Knowledge, message: &Linked) -> Option<Vec<String>> {
    let column = only_date(knowledge)?;
    let date = identifier(&column.name);
    let day = if column.sql_type == "DATE" {
        date.to_string()
    } else {
        format!("CAST({date} AS DATE)")
    };
    let [in_year, in_month] = [
        crate::domain::DatePart::Year,
        crate::domain::DatePart::Month,
    ]
    .map(|part| knowledge.dialect.date_part(part, &date));
    let follows = |period: &Period, cues| {
        folded_words(&message.text[..period.range.start])
            .pop()
            .is_some_and(|word| is_among(&word, cues))
    };
    let (first, last) = (message.periods.first()?, message.periods.last()?);
    let operator = [
        ("depuis since", ">="),
        ("apres after", ">"),
        ("avant before", "<"),
    ]
    .into_iter()
    .find(|(cues, _)| follows(first, cues));
    let spans: Vec<_> = message.periods.iter().map(|period| period.span).collect();
    Some(
        match (&spans[..], operator.map_or("=", |(_, operator)| operator)) {
            ([Span::Day(one)], operator) => vec![format!(
                "{day} {operator} {}",
                knowledge.dialect.date_literal(*one)
            )],
            ([Span::Year(year)], operator) => vec![format!("{in_year} {operator} {year}")],
            ([Span::Month(month)], "=") => vec![format!("{in_month} = {month}")],
            (
                [Span::Month(month), Span::Year(year)] | [Span::Year(year), Span::Month(month)],
                "=",
            ) => {
                vec![
                    format!("{in_year} = {year}"),
                    format!("{in_month} = {month}"),
                ]
            }
            ([Span::Year(from), Span::Year(to)], "=")
                if follows(first, "entre between") || follows(last, "a to") =>
            {
                vec![format!("{in_year} BETWEEN {from} AND {to}")]
            }
            _ => return None,
        },
    )
}
