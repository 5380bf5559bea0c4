//! `causette schema`: shows the tables as they were loaded, with no model.

use std::io;
use std::process::ExitCode;

use super::console;
use super::startup::load_whole_dataset;
use crate::config::Settings;
use crate::domain::{Column, Language, Notes, Principal, Schema, Table, TableSchema};
use crate::render::{Translator, json, terminal};

/// The ids of the messages that head the description of a table.
const HEADINGS: [&str; 4] = ["column", "type", "unit", "description"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(
    arguments: Arguments,
    settings: &Settings,
    principal: &Principal,
) -> anyhow::Result<ExitCode> {
    let dataset = load_whole_dataset(settings).await?;
    let schema = dataset.inspected_schema().await;
    let mut warnings = dataset.warning_messages();
    warnings.extend(dataset.check_examples(principal).await);
    for warning in &warnings {
        console::warn(warning);
    }

    if arguments.json {
        for warning in Translator(Language::English).reading_warnings(schema) {
            console::warn(warning);
        }
        console::print_json(&json::Schema::new(schema, warnings))?;
    } else {
        print_schema(console::translator(), schema, dataset.notes())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print_schema(t: Translator, schema: &Schema, notes: &Notes) -> io::Result<()> {
    for table in &schema.tables {
        let size = t.size(table.rows);
        // The size is empty when the number of rows is not known.
        console::print(format!("{} · {size}", table.name).trim_end_matches([' ', '·']))?;
        let columns = describe_columns(t, table, notes);
        console::print(terminal::exact_table(&columns))?;
        print_readings(t, schema, Some(&table.name))?;
        console::print("")?;
    }
    for hidden in &schema.hidden_tables {
        print_readings(t, schema, Some(&hidden.name))?;
    }
    print_readings(t, schema, None)?;
    if let Some(credit) = &notes.credit {
        console::print(credit.text(t.0))?;
    }
    Ok(())
}

/// Says how a table was read from its file. With no table, it covers the files and sheets that gave none.
fn print_readings(t: Translator, schema: &Schema, table: Option<&str>) -> io::Result<()> {
    for reading in &schema.readings {
        if reading.table.as_deref() != table {
            continue;
        }
        console::print(t.reading(reading, schema))?;
        for remark in &reading.remarks {
            let bullet = if remark.is_warning() { '!' } else { '-' };
            console::print(format!("  {bullet} {}", t.remark(remark)))?;
        }
    }
    Ok(())
}

/// Makes a table with one row for each column of `table`.
fn describe_columns(t: Translator, table: &TableSchema, notes: &Notes) -> Table {
    let mut description = Table::default();
    for heading in HEADINGS {
        description.columns.push(Column {
            name: t.get(heading),
            sql_type: "VARCHAR".into(),
        });
    }
    for column_schema in &table.columns {
        let Column { name, sql_type } = column_schema.column.clone();
        let column_notes = notes.column(&table.name, &name);
        let unit = column_notes
            .and_then(|notes| notes.unit.clone())
            .unwrap_or_default();
        let about = t.column_description(&table.name, column_schema, notes);
        let row = vec![name.into(), sql_type.into(), unit.into(), about.into()];
        description.rows.push(row);
    }
    description
}
