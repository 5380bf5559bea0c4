//! The questions that an empty conversation suggests.

use super::Translator;
use crate::domain::{Column, Notes, Schema};
use crate::language::outline::Outline;

const MAX_STARTERS: usize = 4;
/// How many tables get a question about their number of rows.
const MAX_COUNTED_TABLES: usize = 2;

impl Translator {
    /// The starters of the notes. If they have none, some are made up from the schema.
    pub fn starters(self, schema: &Schema, notes: &Notes) -> Vec<String> {
        if !notes.starters.is_empty() {
            let starters = notes.starters.iter();
            return starters.map(|starter| self.wording(starter)).collect();
        }

        let outlines = Outline::of(schema);
        let mut starters = Vec::new();
        if let Some(main_table) = outlines.first() {
            starters = self.table_starters(main_table);
        }
        for outline in outlines.iter().take(MAX_COUNTED_TABLES) {
            let table = &outline.table.name;
            starters.push(self.with("starter-count", [("table", table.into())]));
        }
        starters.push(self.get("starter-describe"));
        starters.truncate(MAX_STARTERS);
        starters
    }

    fn table_starters(self, outline: &Outline) -> Vec<String> {
        let measure = outline.measures.first().copied();
        let first_category = outline.categories.first().copied();
        let second_category = outline.categories.get(1).copied();
        let question = |id: &str, category: Option<&Column>| {
            let arguments = [
                ("table", outline.table.name.as_str().into()),
                ("measure", name_in_words(measure).into()),
                ("category", name_in_words(category).into()),
            ];
            self.with(id, arguments)
        };

        let mut starters = Vec::new();
        if measure.is_none() {
            if first_category.is_some() {
                starters.push(question("starter-count-by", first_category));
            }
            return starters;
        }
        if first_category.is_some() {
            starters.push(question("starter-by", first_category));
        } else {
            starters.push(question("starter-total", None));
        }
        if outline.date.is_some() {
            starters.push(question("starter-trend", None));
        }
        if second_category.is_some() {
            starters.push(question("starter-top", second_category));
        }
        starters
    }
}

fn name_in_words(column: Option<&Column>) -> String {
    column.map_or_else(String::new, |column| column.name.replace('_', " "))
}
