//! Recognises the labels of the rows that sum a table up, other than its totals.

use super::row::Row;
use crate::domain::text::folded_words;
use crate::import::cell::Cell;
use crate::language::calendar;
use crate::language::lexicon::WordList;

const MAX_LABEL_BYTES: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum SummaryLabel {
    /// Such as « Moyenne » or « Maximum ».
    Statistic,
    /// Such as « TVA 20 % » or « Net à payer ».
    Charge,
    /// Such as « Solde au 31/03 ». « Solde facture 12 » is a payment.
    Balance,
}

impl SummaryLabel {
    /// The label, with its column.
    pub fn in_row(row: &Row) -> Option<(Self, usize)> {
        let mut texts = row
            .filled()
            .filter(|&column| *row.cell(column) == Cell::Text);
        texts.find_map(|column| Some((Self::of(row.text(column))?, column)))
    }

    fn of(text: &str) -> Option<Self> {
        if text.len() > MAX_LABEL_BYTES {
            return None;
        }
        let words = folded_words(text);
        let first = words.first()?;
        let is_about_balance = |word: &String| {
            WordList::BalanceLabel.contains(word)
                || WordList::BalanceQualifier.contains(word)
                || word.starts_with(char::is_numeric)
                || calendar::month_in_date(word).is_some()
        };
        if WordList::BalanceLabel.contains_any(&words) && words.iter().all(is_about_balance) {
            Some(Self::Balance)
        } else if WordList::AverageLabel.contains(first) || WordList::StatisticLabel.contains(first)
        {
            Some(Self::Statistic)
        } else {
            WordList::ChargeLabel
                .contains_any(&words)
                .then_some(Self::Charge)
        }
    }
}
