//! The few words that are read in other languages, and the marks that belong to no language.

use super::list::WordList::{self, *};

/// The words of a list, separated by spaces.
pub fn words(list: WordList) -> &'static str {
    match list {
        ForeignWord => {
            "cual cuales cuanto cuanta cuantos cuantas fue los las del por hola gracias wie viel \
             viele welche welcher der die das und ist quale quali quanto quanti della nel grazie \
             qual quantos foi obrigado hoeveel wat het"
        }
        Courtesy => "gracias danke hola hallo",
        TenThousand => "万",
        Million => "Mio Million Millionen millones milioni",
        HundredMillion => "億",
        Billion => "Mrd Milliarden",
        ImportedCodeColumn => "konto",
        DefaultSheetName => "tabelle hoja foglio",
        Total => "totaal ergebnis gesamtergebnis summe zwischensumme gesamtsumme gesamt insgesamt",
        TotalSuffix => "合計 小計 総計 集計",
        OfWhich => "davon",
        AlwaysMissing => "\\n",
        MissingUnlessCode => "- – — --",
        MissingUnlessText => ". .. ... … ? /// :",
        _ => "",
    }
}

/// The months in Spanish, German and Italian, so that their dates are checked as dates.
pub const MONTH_NAMES: [&str; 12] = [
    "enero januar gennaio",
    "febrero februar febbraio",
    "marzo marz",
    "abril aprile",
    "mayo maggio",
    "junio juni giugno",
    "julio juli luglio",
    "agosto",
    "septiembre settembre",
    "octubre oktober ottobre",
    "noviembre",
    "diciembre dezember dicembre",
];
