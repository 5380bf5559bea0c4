//! Derives worked examples from the schema, for data that has no notes. A small model copies
//! their shapes.

use super::knowledge::Knowledge;
use crate::domain::{Column, DatePart, Example};
use crate::language::outline::Outline;

/// How many tables get an example that counts their rows.
const COUNTED_TABLES: usize = 2;

pub fn derived(knowledge: &Knowledge) -> Vec<Example> {
    let outlines = Outline::of(&knowledge.schema);
    let mut examples = Vec::new();
    // The main table comes last, because a small model reuses what it read last.
    for outline in outlines.iter().take(COUNTED_TABLES).rev() {
        let table = knowledge.dialect.table_name(outline.table);
        examples.push(Example {
            question: format!("Combien de lignes dans {} ?", outline.table.name),
            sql: format!("SELECT count(*) FROM {table}"),
        });
    }
    if let Some(outline) = outlines.first() {
        let main_table = MainTable::new(knowledge, outline);
        match outline.measures.first() {
            Some(measure) => examples.extend(main_table.measuring_examples(measure)),
            None => examples.extend(main_table.counting_examples()),
        }
    }
    examples
}

/// The table that most examples are about.
struct MainTable<'a> {
    knowledge: &'a Knowledge,
    outline: &'a Outline<'a>,
    /// Its name in SQL.
    table: String,
}

/// A column or a condition, as a question and as a query write it.
struct Phrase {
    words: String,
    sql: String,
}

impl<'a> MainTable<'a> {
    fn new(knowledge: &'a Knowledge, outline: &'a Outline<'a>) -> Self {
        Self {
            knowledge,
            outline,
            table: knowledge.dialect.table_name(outline.table),
        }
    }

    /// The examples for a table that has nothing to add up.
    fn counting_examples(&self) -> Vec<Example> {
        let table = &self.table;
        let categories = &self.outline.categories;
        let mut examples = Vec::new();
        if let Some(category) = categories.first() {
            let Phrase { words, sql } = self.column(category);
            examples.push(Example {
                question: format!("Combien de lignes pour chaque {words} ?"),
                sql: format!("SELECT {sql}, count(*) FROM {table} GROUP BY {sql}"),
            });
        }
        if let Some(category) = categories.last()
            && let Some(filter) = self.filter_on_sample(category, 0)
        {
            examples.push(Example {
                question: format!("Combien de lignes pour {} ?", filter.words),
                sql: format!("SELECT count(*) FROM {table} WHERE {}", filter.sql),
            });
        }
        examples
    }

    /// The examples for a table that has a measure. Some use a second measure, if there is one.
    fn measuring_examples(&self, main: &Column) -> Vec<Example> {
        let table = &self.table;
        let second = self.outline.measures.get(1).copied().unwrap_or(main);
        let second = self.column(second);
        let main = self.column(main);

        let mut examples = vec![Example {
            question: format!("Combien de lignes ont {} sous 20 ?", second.words),
            sql: format!("SELECT count(*) FROM {table} WHERE {} < 20", second.sql),
        }];
        if let Some(category) = self.outline.categories.first() {
            examples.extend(self.totals_by_category(&main, category));
        }
        if let Some(date) = self.outline.date {
            examples.extend(self.totals_by_month(&main, date));
        }
        examples.extend(self.average_for_one_value(&second));
        examples.extend(self.total_for_one_value(&main));
        examples.push(Example {
            question: "Combien cela fait-il en tout ?".into(),
            sql: format!("SELECT sum({}) FROM {table}", main.sql),
        });
        examples
    }

    fn totals_by_category(&self, measure: &Phrase, category: &Column) -> [Example; 2] {
        let table = &self.table;
        let Phrase { words, sql } = self.column(category);
        let total = format!("sum({})", measure.sql);
        let ranking =
            format!("SELECT {sql}, {total} FROM {table} GROUP BY {sql} ORDER BY {total} DESC");
        [
            Example {
                question: format!("Donne {} pour chaque {words}.", measure.words),
                sql: ranking.clone(),
            },
            Example {
                question: format!("Quel {words} arrive en tête ?"),
                sql: format!("{ranking} LIMIT 1"),
            },
        ]
    }

    fn totals_by_month(&self, measure: &Phrase, date: &Column) -> [Example; 2] {
        let table = &self.table;
        let total = format!("sum({})", measure.sql);
        let date = self.column(date).sql;
        let month = format!("date_trunc('month', {date})");
        let month_number = self.knowledge.dialect.date_part(DatePart::Month, &date);
        [
            Example {
                question: format!("Trace {} mois par mois.", measure.words),
                sql: format!("SELECT {month} AS mois, {total} FROM {table} GROUP BY 1 ORDER BY 1"),
            },
            Example {
                question: format!("Cumul de {} en octobre ?", measure.words),
                sql: format!("SELECT {total} FROM {table} WHERE {month_number} = 10"),
            },
        ]
    }

    fn average_for_one_value(&self, measure: &Phrase) -> Option<Example> {
        let table = &self.table;
        let Phrase { words, sql } = measure;
        let filter = self.filter_on_sample(self.outline.categories.last()?, 0)?;
        Some(Example {
            question: format!("Moyenne de {words} pour {} ?", filter.words),
            sql: format!("SELECT avg({sql}) FROM {table} WHERE {}", filter.sql),
        })
    }

    /// This uses another category and another sample row than the average, for variety.
    fn total_for_one_value(&self, measure: &Phrase) -> Option<Example> {
        let table = &self.table;
        let Phrase { words, sql } = measure;
        let filter = self.filter_on_sample(self.outline.categories.first()?, 1)?;
        Some(Example {
            question: format!("Cumul de {words} pour {} ?", filter.words),
            sql: format!("SELECT sum({sql}) FROM {table} WHERE {}", filter.sql),
        })
    }

    fn column(&self, column: &Column) -> Phrase {
        Phrase {
            words: column.name.replace('_', " "),
            sql: self.knowledge.dialect.identifier(&column.name).into_owned(),
        }
    }

    /// A condition on the value that a column has in one sample row, if the model may see it.
    fn filter_on_sample(&self, column: &Column, row: usize) -> Option<Phrase> {
        let disclosure = &self.knowledge.disclosure;
        let value = disclosure.sample(self.outline.table, column, row)?;
        let literal = self.knowledge.dialect.literal(&value);
        Some(Phrase {
            sql: format!("{} = {literal}", self.column(column).sql),
            words: value,
        })
    }
}
