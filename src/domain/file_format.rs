//! The format that a table was read from, as it is shown to people.

use std::fmt;

use serde::{Deserialize, Serialize};

/// It is displayed as `CSV · UTF-8 · ";"` or `xlsx · Ventes`, for instance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum FileFormat {
    /// For a reading that is about a file as a whole, and not about a table. It is displayed as nothing.
    #[default]
    Unspecified,
    Csv {
        is_gzipped: bool,
        encoding: String,
        /// `None` for a single column.
        separator: Option<char>,
    },
    Sheet {
        workbook: WorkbookFormat,
        name: String,
    },
    Json,
    Parquet,
    Sqlite,
    Duckdb,
    /// Several files or sheets, one under the other. It is displayed as nothing too.
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum WorkbookFormat {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

impl fmt::Display for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unspecified | Self::Stack => Ok(()),
            Self::Csv {
                is_gzipped,
                encoding,
                separator,
            } => {
                let packing = if *is_gzipped { " · gzip" } else { "" };
                write!(f, "CSV{packing} · {encoding}")?;
                match separator {
                    None => Ok(()),
                    Some('\t') => f.write_str(" · tab"),
                    Some(separator) => write!(f, " · \"{separator}\""),
                }
            }
            Self::Sheet { workbook, name } => write!(f, "{workbook} · {name}"),
            Self::Json => f.write_str("JSON"),
            Self::Parquet => f.write_str("Parquet"),
            Self::Sqlite => f.write_str("SQLite"),
            Self::Duckdb => f.write_str("DuckDB"),
        }
    }
}
