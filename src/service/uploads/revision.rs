//! Changes to an upload's name, privacy mode and notes.

use crate::domain::{Notes, Privacy, Sharing, Upload};
use crate::service::error::Result;
use crate::service::text::{checked_question, title_from};

/// The notes are edited in place, under the owner's lock, so that an edit to another part of them is not lost.
type NotesEdit = Box<dyn FnOnce(&mut Notes) + Send>;

/// It refuses the revision if the upload is no longer as its author saw it.
type Precondition = Box<dyn FnOnce(&Upload) -> Result<()> + Send>;

/// Each part that is `None` stays as it is.
#[derive(Default)]
pub struct Revision {
    pub name: Option<String>,
    pub privacy: Option<Privacy>,
    pub notes: Option<NotesEdit>,
    pub precondition: Option<Precondition>,
    /// A new upload gets a number after its name if the owner has another of that name.
    pub wants_distinct_name: bool,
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

/// The name, or else the first of `name (2)`, `name (3)` and so on that no upload has.
pub(super) fn distinct_name(name: &str, uploads: &[Upload]) -> String {
    let numbered = (2..).map(|number| format!("{name} ({number})"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    let is_free = |name: &String| uploads.iter().all(|upload| upload.name != *name);
    names.find(is_free).unwrap_or_default()
}
