//! Changes to the list of an upload's files. Nothing here touches the disk.

use std::sync::Arc;

use super::intake::ReceivedFile;
use crate::domain::{Schema, Upload, UploadedFile};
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
        bytes: file.bytes,
        encoding: None,
    }
}

/// Gives an entry new content. Its table keeps its name, so that notes and saved questions still apply.
fn replace(entry: &mut UploadedFile, file: &ReceivedFile, schema: &Schema) {
    // A workbook's table is named after its sheet, and next month's sheet may have another name.
    if let Some(table) = only_table_of(&entry.name, schema) {
        entry.table = table.to_owned();
        entry.names_its_sheet = true;
    }
    entry.id = file.id.clone();
    entry.name = file.name.clone();
    entry.bytes = file.bytes;
    entry.encoding = None;
}

/// The table that was read from a file, if there is exactly one.
fn only_table_of<'a>(file_name: &str, schema: &'a Schema) -> Option<&'a str> {
    let tables: Vec<&str> = schema
        .readings
        .iter()
        .filter(|reading| reading.file == file_name)
        .filter_map(|reading| reading.table.as_deref())
        .collect();
    match tables[..] {
        [table] => Some(table),
        _ => None,
    }
}
