//! Keeps the model's state after the stable start of each prompt. Restoring one is a thousand times quicker than
//! reading the prompt again.
//!
//! A state holds the prompt's stored values, so only its owner can read it. A state that is lost or damaged only costs
//! time, so no failure here fails a reply.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, ensure};
use causette_inference_protocol::Load;
use llama_cpp_2::token::LlamaToken;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::sequence::Sequence;

const OWNER_ONLY: u32 = 0o700;

pub struct States {
    root: PathBuf,
    max_bytes: u64,
    /// Changes whenever the model's file does.
    model: String,
}

impl States {
    pub fn new(request: &Load) -> io::Result<Self> {
        let file = fs::metadata(&request.model)?;
        Ok(Self {
            root: request.states.clone(),
            max_bytes: request.max_state_bytes,
            model: format!(
                "{} {} {:?}",
                request.model.display(),
                file.len(),
                file.modified()?
            ),
        })
    }

    pub fn file(&self, folder: &str, tokens: &[LlamaToken]) -> anyhow::Result<PathBuf> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        ensure!(
            !folder.is_empty() && folder.chars().all(is_plain),
            "{folder} cannot name a folder."
        );
        let mut hasher = Sha256::new_with_prefix(&self.model);
        for token in tokens {
            hasher.update(token.0.to_le_bytes());
        }
        Ok(self
            .root
            .join(folder)
            .join(format!("{:x}", hasher.finalize())))
    }

    pub fn restore(&self, file: &Path, sequence: &mut Sequence, tokens: &[LlamaToken]) -> bool {
        let Ok(opened) = File::open(file) else {
            return false;
        };
        // The date tells which states were used last.
        let _ = opened.set_modified(SystemTime::now());
        sequence.load(file, tokens)
    }

    pub fn save(&self, file: &Path, sequence: &Sequence) {
        let outcome = write_privately(file, sequence).and_then(|()| Ok(self.remove_oldest()?));
        if let Err(error) = outcome {
            eprintln!("The prompt's state was not kept: {error:#}");
        }
    }

    fn remove_oldest(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for folder in fs::read_dir(&self.root)?.flatten() {
            for entry in fs::read_dir(folder.path()).into_iter().flatten().flatten() {
                let file = entry.metadata()?;
                files.push((Reverse(file.modified()?), file.len(), entry.path()));
            }
        }
        files.sort();
        let mut total_bytes = 0;
        for (_, bytes, path) in files {
            total_bytes += bytes;
            if total_bytes > self.max_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

fn write_privately(file: &Path, sequence: &Sequence) -> anyhow::Result<()> {
    let folder = file.parent().context("it has no folder")?;
    DirBuilder::new()
        .recursive(true)
        .mode(OWNER_ONLY)
        .create(folder)?;
    let unfinished = NamedTempFile::new_in(folder)?;
    sequence.save(unfinished.path())?;
    unfinished.persist(file)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn past_the_limit_the_states_that_were_used_longest_ago_go() {
        let root = tempfile::tempdir().unwrap();
        let states = States {
            root: root.path().into(),
            max_bytes: 25,
            model: "m".into(),
        };
        let files = [("a", 1), ("b", 2), ("a", 3)].map(|(folder, age)| {
            let file = states.file(folder, &[LlamaToken(age)]).unwrap();
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, [0; 10]).unwrap();
            let used = SystemTime::now() - Duration::from_hours(age as u64);
            File::open(&file).unwrap().set_modified(used).unwrap();
            file
        });

        states.remove_oldest().unwrap();

        assert_eq!(files.map(|file| file.exists()), [true, true, false]);
        assert!(states.file("../a", &[]).is_err());
    }
}
