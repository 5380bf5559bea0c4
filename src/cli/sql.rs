//! `causette sql`: runs one read-only query, with no model.

use std::io;
use std::process::ExitCode;

use super::startup::open_dataset;
use super::{console, signals};
use crate::config::Settings;
use crate::domain::{Principal, Table, cell_text};
use crate::render::{csv, json, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// One SELECT statement
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    Table,
    Csv,
    Json,
}

pub async fn run(
    arguments: Arguments,
    settings: &Settings,
    principal: &Principal,
) -> anyhow::Result<ExitCode> {
    let dataset = open_dataset(settings).await?;
    // Dropping the query stops it on its server, which the end of the process might not.
    let table = tokio::select! {
        table = dataset.query(principal, &arguments.query) => table?,
        () = signals::ctrl_c_or_sigterm()? => return Ok(ExitCode::FAILURE),
    };
    match arguments.format {
        Format::Table => print_table(&table)?,
        Format::Csv => print_csv(&table)?,
        Format::Json => console::print_json(&json::Table::from(&table))?,
    }
    if table.truncated {
        warn_of_missing_rows(table.rows.len(), settings.data.max_rows);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_table(table: &Table) -> io::Result<()> {
    console::print(terminal::exact_table(table))?;
    let mut cells = table.rows.iter().flatten();
    if cells.any(|cell| cell_text(cell).len() > terminal::MAX_CELL_BYTES) {
        console::warn("long cells were cut. --format csv or json prints them whole.");
    }
    Ok(())
}

fn print_csv(table: &Table) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    csv::write(
        &mut bytes,
        &table.columns,
        table.rows.iter(),
        csv::Audience::Program,
    )?;
    Ok(console::print_file_content(&String::from_utf8(bytes)?)?)
}

fn warn_of_missing_rows(rows: usize, max_rows: usize) {
    if rows == max_rows {
        console::warn(format!(
            "the result was cut at {rows} rows. Raise --max-rows for more."
        ));
    } else {
        console::warn(format!(
            "the result was cut at {rows} rows, for its size. Select fewer or shorter columns."
        ));
    }
}
