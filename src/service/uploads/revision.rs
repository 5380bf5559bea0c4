//! Changes to an upload's name, privacy mode and notes.

use crate::domain::{Notes, Privacy, Sharing, Upload};
use crate::service::error::Result;
use crate::service::text::{checked_question, title_from};

/// The notes are edited in place, under the owner's lock, so that an edit to another part of them is not lost.
type NotesEdit = Box<dyn FnOnce(&mut Notes) + Send>;

/// Each part that is `None` stays as it is.
#[derive(Default)]
pub struct Revision {
    pub name: Option<String>,
    pub privacy: Option<Privacy>,
    pub notes: Option<NotesEdit>,
}

impl Revision {
    /// `recipient` is the provider that the owner would be agreeing to, unless the model is local.
    pub(super) fn apply(self, upload: &mut Upload, recipient: Option<&str>) -> Result<()> {
        if let Some(name) = self.name {
            upload.name = title_from(&checked_question(&name)?);
        }
        if self.privacy.is_some() {
            upload.sharing = Sharing::chosen(self.privacy, recipient);
        }
        if let Some(edit) = self.notes {
            edit(&mut upload.notes);
        }
        Ok(())
    }
}
