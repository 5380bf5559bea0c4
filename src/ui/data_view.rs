//! What the pages know about a data set.

use std::sync::Arc;

use super::paths;
use crate::domain::{
    Notes, Privacy, Reading, RemarkKind, ResourceKind, Right, Schema, TableSchema, Upload, Warning,
};
use crate::render::Translator;

#[derive(Clone)]
pub struct DataView {
    /// `None` for the server's own data.
    pub upload: Option<Upload>,
    pub schema: Arc<Schema>,
    pub notes: Arc<Notes>,
    pub warnings: Vec<Warning>,
    pub privacy: Privacy,
    pub right: Right,
    /// Whether the server has a sign-in, and so anyone to share with.
    pub has_colleagues: bool,
    /// Row rules keep some of its rows from the reader.
    pub is_restricted: bool,
}

impl DataView {
    pub fn upload_id(&self) -> Option<&str> {
        self.upload.as_ref().map(|upload| upload.id.as_str())
    }

    /// The upload, if the reader may change it.
    pub fn editable(&self) -> Option<&Upload> {
        self.upload.as_ref().filter(|_| self.right >= Right::Edit)
    }

    /// The page on which it is shared, if the reader can share it.
    pub fn sharing_path(&self) -> Option<String> {
        let id = self
            .upload_id()
            .filter(|_| self.right == Right::Own && self.has_colleagues)?;
        Some(paths::sharing(ResourceKind::Dataset.into(), id))
    }

    /// The name of the upload, or else the title that the notes give.
    pub fn title(&self, t: Translator) -> Option<String> {
        match &self.upload {
            Some(upload) => Some(upload.name.clone()),
            None => self.notes.title.as_ref().map(|title| t.wording(title)),
        }
    }

    /// The accounts of how a table was read.
    pub fn table_readings(&self, table: &TableSchema) -> impl Iterator<Item = &Reading> {
        let readings = self.schema.readings.iter();
        readings.filter(|reading| reading.table.as_ref() == Some(&table.name))
    }

    /// The accounts that are about a whole file instead of one table.
    pub fn file_readings(&self) -> impl Iterator<Item = &Reading> {
        let readings = self.schema.readings.iter();
        readings.filter(|reading| reading.table.is_none())
    }

    pub fn has_remark(&self, table: &TableSchema, kind: RemarkKind) -> bool {
        self.table_readings(table)
            .any(|reading| reading.has_remark(kind))
    }

    pub fn is_part_of_a_stack(&self, table: &TableSchema) -> bool {
        let mut wholes = self
            .schema
            .tables
            .iter()
            .filter(|whole| whole.read_from.contains(&table.name));
        wholes.any(|whole| self.has_remark(whole, RemarkKind::Stacked))
    }

    /// Whether a person can correct how a table is read, as they can for text files and sheets.
    pub fn takes_choices(&self, table: &TableSchema) -> bool {
        self.table_readings(table)
            .any(|reading| reading.takes_choices())
    }
}
