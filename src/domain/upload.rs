//! A data set that a person sent, and who may see its values.

use serde::{Deserialize, Serialize};

use super::text::digest;
use super::{Notes, Privacy};

const DATASET_PREFIX: &str = "upload:";

/// A data set that a person sent. Its serialised form is the stored one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Upload {
    pub id: String,
    pub name: String,
    pub files: Vec<UploadedFile>,
    pub notes: Notes,
    pub sharing: Sharing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UploadedFile {
    /// New for each content, so that a file that is being read is never overwritten.
    pub id: String,
    pub name: String,
    /// The name of its table. It is kept when the file is replaced, so that notes and saved questions still apply.
    pub table: String,
    /// Whether the first sheet of a workbook is called `table` too, if no sheet matches an earlier table.
    pub names_its_sheet: bool,
    /// The tables of the file that this one replaced. A sheet that matches one takes its name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_tables: Vec<EarlierTable>,
    pub bytes: u64,
    /// The encoding to read this content in, unless the notes choose one. `None` leaves it to be detected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// It was stored in format 1, so its columns keep the names and types that saved questions were written for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_first_columns: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlierTable {
    pub name: String,
    /// `None` if its file was not a workbook.
    pub sheet: Option<String>,
    pub columns: Vec<String>,
}

/// Something that a change to an upload would cost its owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    /// A file of that name would be overwritten.
    File(String),
    /// The notes on that table or column would describe nothing.
    Notes(String),
    /// That saved question would no longer run.
    SavedQuestion(String),
    /// That metric or that join would no longer run.
    Definition(String),
}

/// The changes to an upload that its owner can still act on.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// What the change that awaits their answer would cost. It is empty if there is none.
    pub pending_losses: Vec<Loss>,
    pub can_undo: bool,
    /// If the last change removed a file, its place in the list and its name.
    pub removed_file: Option<(usize, String)>,
}

/// Which models the owner has allowed to see values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sharing {
    Nobody,
    LocalModel,
    /// This provider, or a local model.
    With(String),
}

impl Sharing {
    /// `recipient` is the provider, unless the model is local. If no choice was made, only a local model sees values.
    pub fn chosen(privacy: Option<Privacy>, recipient: Option<&str>) -> Self {
        match (privacy, recipient) {
            (Some(Privacy::Schema), _) => Self::Nobody,
            (Some(Privacy::Results), Some(recipient)) => Self::With(recipient.into()),
            _ => Self::LocalModel,
        }
    }

    /// Agreeing to one provider is not agreeing to the next.
    pub fn privacy(&self, recipient: Option<&str>) -> Privacy {
        match (self, recipient) {
            (Self::LocalModel | Self::With(_), None) => Privacy::Results,
            (Self::With(agreed), Some(recipient)) if agreed == recipient => Privacy::Results,
            _ => Privacy::Schema,
        }
    }
}

impl Upload {
    /// The id by which conversations and saved questions refer to an upload.
    pub fn dataset_id(id: &str) -> String {
        format!("{DATASET_PREFIX}{id}")
    }

    /// The id of the upload that a data set is, if it is one.
    pub fn id_in(dataset_id: &str) -> Option<&str> {
        dataset_id.strip_prefix(DATASET_PREFIX)
    }

    /// It changes whenever the upload does.
    pub fn version(&self) -> String {
        digest(&serde_json::to_string(self).unwrap_or_default())
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}
