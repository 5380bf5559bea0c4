//! Names tables after their files and sheets.

use unicode_normalization::UnicodeNormalization;

use crate::domain::text::is_among;

/// `Ventes 2024.csv.gz` gives `Ventes_2024`.
pub fn table_for_file(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let name = name.strip_suffix(".gz").unwrap_or(name);
    plain(
        name.rsplit_once('.')
            .filter(|(stem, _)| !stem.is_empty())
            .map_or(name, |(stem, _)| stem),
    )
}

pub fn plain(name: &str) -> String {
    let name: String = name.nfc().take(100).collect();
    let words: Vec<_> = name
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        "data".into()
    } else {
        words.join("_")
    }
}

/// « Feuil1 » says less than the name of its file.
pub fn is_default_sheet(name: &str) -> bool {
    is_among(
        name.to_lowercase()
            .trim_end_matches(|letter: char| letter.is_ascii_digit())
            .trim(),
        "feuil feuille sheet tabelle hoja foglio",
    )
}

#[derive(Default)]
pub struct Names(std::collections::HashSet<String>);

impl Names {
    /// `wanted`, or else with the file's name in front, or else with a number.
    pub fn take(&mut self, wanted: &str, file: &str) -> String {
        let prefixed = (!wanted.eq_ignore_ascii_case(file)).then(|| format!("{file}_{wanted}"));
        let mut candidates = [wanted.to_owned()]
            .into_iter()
            .chain(prefixed)
            .chain((2_u32..).map(|number| format!("{wanted}_{number}")));
        candidates
            .find(|name| self.0.insert(name.to_lowercase()))
            .unwrap_or_default()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn all(&self) -> Vec<&str> {
        let mut all: Vec<_> = self.0.iter().map(String::as_str).collect();
        all.sort_unstable();
        all
    }
}
