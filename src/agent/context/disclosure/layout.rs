//! How a result is put to the model.

use crate::domain::text::clip;
use crate::domain::{Language, Notes, Schema};

pub const MAX_COLUMN_NAME_BYTES: usize = 100;

#[derive(Clone, Copy)]
pub struct ResultLayout<'a> {
    /// The position of the result among the turn's steps.
    pub step: usize,
    pub max_bytes: usize,
    pub format: RowFormat,
    pub schema: &'a Schema,
    pub notes: &'a Notes,
}

#[derive(Clone, Copy)]
pub enum RowFormat {
    /// A JSON array of the column names, then one for each row.
    Json,
    /// `name = value unit`, as that language writes it, for a model that copies better than it reads.
    SpelledOut(Language),
}

pub struct ResultText {
    pub text: String,
    pub rows_shown: usize,
    /// Some rows were left out, or some values were cut.
    pub is_excerpt: bool,
}

impl ResultText {
    pub fn without_rows(text: String) -> Self {
        Self {
            text,
            rows_shown: 0,
            is_excerpt: false,
        }
    }
}

impl ResultLayout<'_> {
    /// `name = value`, followed by the unit if it is known.
    pub(super) fn named_value(&self, column_name: &str, value: &str) -> String {
        let name = column_name.replace("count_star()", "count");
        let unit = self.unit_of(&name).unwrap_or_default();
        let text = format!("{} = {value} {unit}", clip(&name, MAX_COLUMN_NAME_BYTES));
        text.trim_end().into()
    }

    /// The unit of the stored column that a result's column mentions, as in `avg(price)`.
    fn unit_of(&self, name: &str) -> Option<&str> {
        if name.contains("count") {
            return None;
        }
        let words: Vec<_> = name
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .collect();
        self.schema
            .columns()
            .filter(|(_, stored)| words.contains(&stored.name.as_str()))
            .find_map(|(table, stored)| {
                self.notes
                    .column(&table.name, &stored.name)?
                    .unit
                    .as_deref()
            })
    }
}
