//! Names tables after their files and sheets.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use crate::language::lexicon::WordList;

const MAX_NAME_CHARACTERS: usize = 100;

/// `Ventes 2024.csv.gz` gives `Ventes_2024`.
pub fn table_for_file(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let name = name.strip_suffix(".gz").unwrap_or(name);
    match name.rsplit_once('.') {
        Some((stem, _)) if !stem.is_empty() => table_name(stem),
        _ => table_name(name),
    }
}

/// The words of a text, joined by underscores.
pub fn table_name(text: &str) -> String {
    let text: String = text.nfc().take(MAX_NAME_CHARACTERS).collect();
    let words: Vec<_> = text
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        "data".into()
    } else {
        words.join("_")
    }
}

/// A name such as « Feuil1 », which says less than the name of its file.
pub fn is_default_sheet(name: &str) -> bool {
    let name = name.to_lowercase();
    let without_number = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    WordList::DefaultSheetName.contains(without_number.trim())
}

/// The names that tables have been given so far, in lower case.
#[derive(Default)]
pub struct TableNames(BTreeSet<String>);

impl TableNames {
    /// Reserves `wanted`. If that is taken, it tries with the file's name in front, and then with a number.
    pub fn reserve(&mut self, wanted: &str, file: &str) -> String {
        if wanted.eq_ignore_ascii_case(file) {
            return self.reserve_or(wanted, wanted);
        }
        self.reserve_or(wanted, &format!("{file}_{wanted}"))
    }

    /// Reserves `wanted`, or else `other`, or else `wanted` with a number.
    pub fn reserve_or(&mut self, wanted: &str, other: &str) -> String {
        if let Some(name) = [wanted, other]
            .into_iter()
            .find(|name| self.try_reserve(name))
        {
            return name.into();
        }
        (2_u32..)
            .map(|number| format!("{wanted}_{number}"))
            .find(|numbered| self.try_reserve(numbered))
            .unwrap_or_default()
    }

    fn try_reserve(&mut self, name: &str) -> bool {
        self.0.insert(name.to_lowercase())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn sorted(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }
}
