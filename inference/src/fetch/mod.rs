//! Gets a model from Hugging Face as one GGUF file: its publisher's, or else one built from its weights.

mod architecture;
mod convert;
mod gguf;
mod hub;
mod tokenizer;

use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use causette_inference_protocol::{Event, Fault, Fetch, Repository};

use self::architecture::Architecture;
use self::hub::Snapshot;
use crate::channel::{fault_of, send};

/// What a conversion reads beside the weights.
const DESCRIPTIONS: &[&str] = &[
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
];

pub fn fetch(request: &Fetch) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    // It outlives a failure, so that the next attempt resumes.
    let workspace = request.destination.with_extension("download");
    let mut last_error = anyhow!("The model has no source.");
    for source in &request.sources {
        match runtime.block_on(fetch_from(source, request, &workspace)) {
            Ok(()) => {
                fs::remove_dir_all(&workspace)?;
                send(&Event::Fetched);
                return Ok(());
            }
            Err(error) if fault_of(&error) == Fault::NotOnHub => last_error = error,
            Err(error) => return Err(error),
        }
    }
    Err(last_error)
}

async fn fetch_from(source: &Repository, request: &Fetch, workspace: &Path) -> anyhow::Result<()> {
    let snapshot = Snapshot::open(source).await?;
    let folder = workspace.join(&snapshot.revision);
    fs::create_dir_all(&folder).with_context(|| format!("Cannot write {}", folder.display()))?;

    let file = if snapshot.files.iter().any(|file| file.ends_with(".gguf")) {
        let file = gguf_file(&snapshot.files, &request.quantisation)?;
        snapshot.download(&[file], &folder).await?;
        folder.join(file)
    } else {
        let quantisation = gguf::quantisation(&request.quantisation)?;
        let weights = download_weights(&snapshot, &folder).await?;
        send(&Event::Converting);
        let converted = folder.join("converted.gguf");
        convert::convert(&folder, &weights, &converted)?;
        // They go before the next file is written, to keep the need for disk space down.
        for file in weights {
            fs::remove_file(folder.join(file))?;
        }
        let quantised = folder.join("quantised.gguf");
        gguf::quantise(&converted, &quantised, quantisation)?;
        quantised
    };
    Ok(fs::rename(file, &request.destination)?)
}

/// Returns the names of the files of weights.
async fn download_weights<'a>(
    snapshot: &'a Snapshot,
    folder: &Path,
) -> anyhow::Result<Vec<&'a str>> {
    let files = snapshot.files.iter().map(String::as_str);
    let weights: Vec<_> = files
        .clone()
        .filter(|file| file.starts_with("model") && file.ends_with(".safetensors"))
        .collect();
    if weights.is_empty() {
        bail!("It has no GGUF file. Give the name of a repository that has one.");
    }
    let descriptions: Vec<_> = files.filter(|file| DESCRIPTIONS.contains(file)).collect();
    snapshot.download(&descriptions, folder).await?;
    // A model that cannot be converted is refused before its gigabytes are downloaded.
    convert::metadata(&Architecture::read(folder)?, folder)?;
    snapshot.download(&weights, folder).await?;
    Ok(weights)
}

/// The file that has the wanted quantisation. A model in several parts is not supported.
fn gguf_file<'a>(files: &'a [String], quantisation: &str) -> anyhow::Result<&'a str> {
    let models: Vec<_> = files
        .iter()
        .map(String::as_str)
        .filter(|file| {
            file.ends_with(".gguf") && !file.contains("mmproj") && !file.contains("-of-")
        })
        .collect();
    let ending = format!("{quantisation}.gguf").to_lowercase();
    let wanted = models
        .iter()
        .find(|file| file.to_lowercase().ends_with(&ending));
    wanted.copied().with_context(|| {
        format!(
            "It has no {quantisation} file. Add a colon and the end of one of these to its name: {}",
            models.join(", ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_chosen_by_its_quantisation_in_any_case() {
        let files = [
            "README.md",
            "mmproj-Q8_0.gguf",
            "m-q4_k_m.gguf",
            "m-Q8_0.gguf",
        ]
        .map(String::from);
        assert_eq!(gguf_file(&files, "Q4_K_M").unwrap(), "m-q4_k_m.gguf");
        assert_eq!(gguf_file(&files, "q8_0").unwrap(), "m-Q8_0.gguf");
        let error = gguf_file(&files, "Q2_K").unwrap_err().to_string();
        assert!(error.ends_with("m-q4_k_m.gguf, m-Q8_0.gguf"), "{error}");
    }
}
