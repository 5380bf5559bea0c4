use std::process::ExitCode;

use super::{console, open_dataset};
use crate::config::Settings;
use crate::domain::cell_text;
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
    Arguments { query, format }: Arguments,
    settings: &Settings,
) -> anyhow::Result<ExitCode> {
    let table = open_dataset(settings).await?.query(&query).await?;
    match format {
        Format::Json => console::print_json(&json::Table::from(&table))?,
        Format::Csv => {
            let mut bytes = Vec::new();
            csv::write(&mut bytes, &table.columns, table.rows.iter(), None)?;
            console::write_exact(&String::from_utf8(bytes)?)?;
        }
        Format::Table => {
            console::print(terminal::table(&table, usize::MAX, terminal::exact))?;
            if table
                .rows
                .iter()
                .flatten()
                .any(|cell| cell_text(cell).len() > terminal::MAX_CELL_BYTES)
            {
                console::warn("long cells were cut. --format csv or json prints them whole.");
            }
        }
    }
    match table.rows.len() {
        _ if !table.truncated => {}
        rows if rows == settings.data.max_rows => console::warn(format!(
            "the result was cut at {rows} rows. Raise --max-rows for more."
        )),
        rows => console::warn(format!(
            "the result was cut at {rows} rows, for its size. Select fewer or shorter columns."
        )),
    }
    Ok(ExitCode::SUCCESS)
}
