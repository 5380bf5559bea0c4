//! The start of every request. It is the same bytes each time, so that providers can cache it. All
//! that depends on the question or the date comes after it.

use super::disclosure::Samples;
use super::knowledge::Knowledge;
use crate::domain::text::one_line;
use crate::domain::{Language, Notes};
use crate::language::calendar::month_name;
use crate::language::stemming::stems;
use crate::model::{Message, ToolDefinition};

const REFERENCE_RULE: &str = "You never see stored values. A result gives you references such as \
    {{A1}}: write them where the values go. Those of earlier answers no longer work. Spell names \
    as the user does.";
const LOOKUP_RULE: &str = "The schema is too large to show. Find tables with list_tables, and \
    read them with describe_tables before you query them.";

const MAX_LIKELY_TABLES: usize = 3;
/// With no more room than this, a table's description would be too short to help.
const MIN_LIKELY_TABLES_BYTES: usize = 500;

pub struct Prompt {
    pub system: String,
    /// Messages that come before the history, such as worked examples.
    pub preamble: Vec<Message>,
    pub tools: Vec<ToolDefinition>,
    /// See [`SchemaSection::likely_tables_bytes`].
    pub likely_tables_bytes: Option<usize>,
}

impl Prompt {
    /// Roughly how much of the context window it takes.
    pub fn bytes(&self) -> usize {
        let preamble: usize = self.preamble.iter().map(Message::bytes).sum();
        self.system.len() + preamble + self.likely_tables_bytes.unwrap_or(0)
    }

    /// Describes the tables that a question is probably about, if the schema is not in the prompt.
    /// That often spares the model a lookup. They are chosen by their names and notes alone, so the
    /// choice reveals no stored value.
    pub fn likely_tables(&self, knowledge: &Knowledge, question: &str) -> Vec<String> {
        let max_bytes = self.likely_tables_bytes.unwrap_or(0);
        if max_bytes <= MIN_LIKELY_TABLES_BYTES {
            return Vec::new();
        }
        let mut tables = knowledge.tables_about(question);
        tables.truncate(MAX_LIKELY_TABLES);
        let bytes_each = max_bytes / tables.len().max(1);
        let wanted = stems(question);
        tables
            .iter()
            .map(|table| knowledge.describe(table, &wanted, bytes_each))
            .collect()
    }
}

/// What the system prompt says of the tables.
pub struct SchemaSection {
    text: String,
    /// The room for the tables that come with each question. `None` when the text has them all.
    pub likely_tables_bytes: Option<usize>,
}

impl SchemaSection {
    /// The fullest of three forms that fits: tables with samples, tables alone, or their names.
    pub fn new(knowledge: &Knowledge, max_bytes: usize) -> Self {
        for samples in [Samples::Included, Samples::Omitted] {
            if let Some(text) = every_table(knowledge, samples, max_bytes) {
                return Self::whole(text);
            }
        }
        Self {
            text: table_names(knowledge, max_bytes / 3),
            likely_tables_bytes: Some(max_bytes / 4),
        }
    }

    pub fn whole(text: String) -> Self {
        Self {
            text,
            likely_tables_bytes: None,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.likely_tables_bytes.is_none()
    }
}

pub fn system_prompt(knowledge: &Knowledge, rules: &str, schema: &SchemaSection) -> String {
    let role = format!(
        "You answer questions about a {} database, for people who do not know SQL.",
        knowledge.dialect.name
    );
    let about = about_the_data(&knowledge.notes);
    let mut paragraphs = vec![role.as_str(), rules, knowledge.dialect.advice];
    if knowledge.disclosure.hides_values() {
        paragraphs.push(REFERENCE_RULE);
    }
    paragraphs.push(&about);
    paragraphs.push(&schema.text);
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n")
}

pub fn about_the_data(notes: &Notes) -> String {
    let texts = notes
        .title
        .iter()
        .chain(&notes.description)
        .chain(&notes.gaps);
    let mut lines: Vec<_> = texts
        .map(|text| format!("- {}", one_line(text.text(Language::French))))
        .collect();
    if notes.fiscal_year_starts.is_some() {
        let month = month_name(notes.first_month() as i8, Language::English).unwrap_or_default();
        lines.push(format!(
            "- The fiscal year starts on 1 {month}, and so does its first quarter."
        ));
    }
    lines.join("\n")
}

/// `None` if they do not fit.
fn every_table(knowledge: &Knowledge, samples: Samples, max_bytes: usize) -> Option<String> {
    let mut text = String::new();
    for table in &knowledge.schema.tables {
        if !text.is_empty() {
            text += "\n\n";
        }
        text += &knowledge.table_definition(table, samples);
        if text.len() > max_bytes {
            return None;
        }
    }
    Some(text)
}

fn table_names(knowledge: &Knowledge, max_bytes: usize) -> String {
    const SEPARATOR: &str = ", ";
    let tables = &knowledge.schema.tables;
    let mut names = Vec::new();
    let mut used = 0;
    for table in tables {
        let name = knowledge.dialect.table_name(table);
        used += name.len() + SEPARATOR.len();
        if used > max_bytes {
            break;
        }
        names.push(name);
    }
    let end = if names.len() < tables.len() {
        "…"
    } else {
        "."
    };
    format!(
        "{LOOKUP_RULE}\nThere are {} tables: {}{end}",
        tables.len(),
        names.join(SEPARATOR)
    )
}
