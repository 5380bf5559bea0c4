use std::process::ExitCode;

use super::{console, load_dataset};
use crate::config::Settings;
use crate::domain::{Column, Language, Notes, Table, TableSchema};
use crate::render::{Translator, json, terminal};
use crate::service::Dataset;

const BRIEF_TABLES: usize = 12;
const BRIEF_WARNINGS: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(Arguments { json }: Arguments, settings: &Settings) -> anyhow::Result<ExitCode> {
    let dataset = load_dataset(settings, None).await?;
    let warnings = [dataset.warnings(), dataset.check_examples().await].concat();
    warnings.iter().for_each(console::warn);
    if json {
        Translator(Language::English)
            .reading_warnings(dataset.schema())
            .iter()
            .for_each(console::warn);
        console::print_json(&json::Schema::new(dataset.schema(), warnings))?;
        return Ok(ExitCode::SUCCESS);
    }
    let t = Translator(console::language().unwrap_or_default());
    let schema = dataset.schema();
    let about = |table: Option<&String>| -> std::io::Result<()> {
        for reading in schema
            .readings
            .iter()
            .filter(|reading| reading.table.as_ref() == table)
        {
            console::print(t.reading(reading, schema))?;
            for remark in &reading.remarks {
                console::print(format!(
                    "  {} {}",
                    if remark.is_warning() { '!' } else { '-' },
                    t.remark(remark)
                ))?;
            }
        }
        Ok(())
    };
    for table in &schema.tables {
        console::print(
            format!("{} · {}", table.name, t.size(table.rows)).trim_end_matches([' ', '·']),
        )?;
        console::print(terminal::table(
            &columns(t, table, &dataset.notes),
            usize::MAX,
            terminal::exact,
        ))?;
        about(Some(&table.name))?;
        console::print("")?;
    }
    about(None)?;
    if let Some(credit) = &dataset.notes.credit {
        console::print(credit.text(t.0))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// For the other commands, on standard error: a line for each table, and the first warnings.
pub fn report_briefly(dataset: &Dataset) {
    let (t, schema) = (Translator(Language::English), dataset.schema());
    let (tables, warnings): (Vec<_>, _) = (
        schema
            .readings
            .iter()
            .filter(|one| one.table.is_some())
            .collect(),
        t.reading_warnings(schema),
    );
    tables
        .iter()
        .take(BRIEF_TABLES)
        .for_each(|reading| console::aside(t.reading(reading, schema)));
    warnings
        .iter()
        .take(BRIEF_WARNINGS)
        .chain(&dataset.warnings())
        .for_each(console::warn);
    if tables.len() > BRIEF_TABLES || warnings.len() > BRIEF_WARNINGS {
        console::note(format!(
            "{} tables and {} warnings in all: `causette schema` shows them.",
            tables.len(),
            warnings.len()
        ));
    }
    if schema
        .readings
        .iter()
        .flat_map(|reading| &reading.remarks)
        .any(|remark| remark.is_doubt())
    {
        console::aside(
            "A --notes file changes how a table is read: see read_as and header_row in docs/files.md.",
        );
    }
}

fn columns(t: Translator, table: &TableSchema, notes: &Notes) -> Table {
    let headings = ["column", "type", "unit", "description"].map(|id| Column {
        name: t.get(id),
        sql_type: "VARCHAR".into(),
    });
    let rows = table.columns.iter().map(|described| {
        let Column { name, sql_type } = described.column.clone();
        let unit = notes
            .column(&table.name, &name)
            .and_then(|notes| notes.unit.clone());
        [
            name,
            sql_type,
            unit.unwrap_or_default(),
            t.column_description(&table.name, described, notes),
        ]
        .map(Into::into)
        .into()
    });
    Table {
        columns: headings.into(),
        rows: rows.collect(),
        ..Table::default()
    }
}
