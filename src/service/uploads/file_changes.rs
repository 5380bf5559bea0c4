//! Changes to the list of an upload's files. Nothing here touches the disk.

use std::sync::Arc;

use super::intake::ReceivedFile;
use crate::domain::{EarlierTable, Loss, Reading, RemarkKind, Schema, Upload, UploadedFile};
use crate::import::table_for_file;
use crate::service::error::{Result, ServiceError};
use crate::service::text::title_from;

pub enum FileChange {
    /// The files of a new upload, which is named after the first.
    Create(Vec<ReceivedFile>),
    Add {
        files: Vec<ReceivedFile>,
        /// The file that the first new one replaces. Any other replaces the file that has its name.
        replaced_id: Option<String>,
        /// The upload's tables before the change.
        schema: Arc<Schema>,
    },
    Remove {
        file_id: String,
    },
}

impl FileChange {
    /// The files that would be replaced only because a new one has their name.
    pub fn overwritten(&self, upload: &Upload) -> Vec<Loss> {
        let Self::Add {
            files, replaced_id, ..
        } = self
        else {
            return Vec::new();
        };
        let added = files.iter().skip(usize::from(replaced_id.is_some()));
        added
            .filter(|file| upload.files.iter().any(|old| old.name == file.name))
            .map(|file| Loss::File(file.name.clone()))
            .collect()
    }

    /// Returns the files whose content must now be stored.
    pub fn apply(self, upload: &mut Upload) -> Result<Vec<ReceivedFile>> {
        match self {
            Self::Create(files) => {
                if let Some(first) = files.first() {
                    upload.name = title_from(&first.name);
                }
                upload.files.extend(files.iter().map(new_entry));
                Ok(files)
            }
            Self::Add {
                files,
                mut replaced_id,
                schema,
            } => {
                for file in &files {
                    let position = match replaced_id.take() {
                        Some(id) => Some(position_of(upload, &id)?),
                        None => upload.files.iter().position(|old| old.name == file.name),
                    };
                    match position {
                        Some(position) => replace(&mut upload.files[position], file, &schema),
                        None => upload.files.push(new_entry(file)),
                    }
                }
                Ok(files)
            }
            Self::Remove { file_id } => {
                let position = position_of(upload, &file_id)?;
                if upload.files.len() == 1 {
                    return Err(ServiceError::LastFile);
                }
                upload.files.remove(position);
                Ok(Vec::new())
            }
        }
    }
}

fn position_of(upload: &Upload, file_id: &str) -> Result<usize> {
    let position = upload.files.iter().position(|file| file.id == file_id);
    position.ok_or(ServiceError::NoDataset)
}

fn new_entry(file: &ReceivedFile) -> UploadedFile {
    UploadedFile {
        id: file.id.clone(),
        name: file.name.clone(),
        table: table_for_file(&file.name),
        names_its_sheet: false,
        earlier_tables: Vec::new(),
        bytes: file.bytes,
        encoding: None,
        keeps_first_columns: false,
    }
}

/// Gives an entry new content. Its table keeps its name, so that notes and saved questions still apply.
fn replace(entry: &mut UploadedFile, file: &ReceivedFile, schema: &Schema) {
    // A workbook's table is named after its sheet, and next month's sheet may have another name.
    let tables = tables_of(&entry.name, schema);
    // An upload that no longer loads has no tables to go by.
    if !tables.is_empty() {
        entry.names_its_sheet = tables.len() == 1;
        if entry.names_its_sheet {
            entry.table = tables[0].name.clone();
        }
        entry.earlier_tables = tables;
    }
    entry.id = file.id.clone();
    entry.name = file.name.clone();
    entry.bytes = file.bytes;
    entry.encoding = None;
    entry.keeps_first_columns = false;
}

/// The table that each sheet of a file is known by. Any others in a sheet are named after it.
fn tables_of(file_name: &str, schema: &Schema) -> Vec<EarlierTable> {
    let readings = schema.readings.iter();
    let readings: Vec<_> = readings
        .filter(|reading| reading.file == file_name && reading.table.is_some())
        .collect();
    let table = |of_sheet: &[&Reading]| {
        let whole = of_sheet
            .iter()
            .find(|reading| reading.has_remark(RemarkKind::SideBySide));
        let reading = whole.or(of_sheet.first())?;
        let table = schema.table(reading.table.as_ref()?)?;
        Some(EarlierTable {
            name: table.name.clone(),
            sheet: reading.sheet().map(String::from),
            columns: table
                .columns
                .iter()
                .map(|described| described.column.name.clone())
                .collect(),
        })
    };
    let are_of_one_sheet =
        |one: &&Reading, other: &&Reading| one.takes_choices() && one.format == other.format;
    readings
        .chunk_by(are_of_one_sheet)
        .filter_map(table)
        .collect()
}
