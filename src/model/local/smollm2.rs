//! Installs SmolLM2, the model of last resort, from its publisher's weights on Hugging Face.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tokio::task::spawn_blocking;
use url::Url;

use super::OnStage;
use super::api::OllamaApi;
use super::download::Downloader;
use crate::config::Environment;
use crate::domain::SetupStage;

pub const NAME: &str = "smollm2";

const DEFAULT_HUB: &str = "https://huggingface.co";
const REPOSITORY: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const TOKENIZER_FILE: &str = "tokenizer.json";
const FILES: &[&str] = &[
    "config.json",
    TOKENIZER_FILE,
    "tokenizer_config.json",
    "special_tokens_map.json",
    "model.safetensors",
];

/// The ChatML template, without tools, which this model cannot use dependably.
const TEMPLATE: &str = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";

/// Qwen2's rule for splitting text before it is tokenised.
const QWEN2_SPLIT_RULE: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";

/// Only a file of weights is larger than this.
const MIN_WEIGHTS_BYTES: u64 = 1024 * 1024 * 1024;

pub async fn install(
    api: &OllamaApi,
    cache_dir: &Path,
    models_dir: &Path,
    environment: &Environment,
    on_stage: OnStage<'_>,
) -> anyhow::Result<()> {
    let download_dir = cache_dir.join("smollm2-download");
    download_files(&download_dir, environment, on_stage).await?;

    on_stage(SetupStage::Converting { model: NAME.into() });
    let earlier_blobs = list_blobs(models_dir);
    let digests = upload_files(api, &download_dir).await?;
    tokio::fs::remove_dir_all(&download_dir).await?;
    api.create(&model_definition(digests)).await?;

    if let Some(modelfile) = api.modelfile(NAME).await? {
        remove_unused_weights(models_dir, &earlier_blobs, &modelfile);
    }
    Ok(())
}

async fn download_files(
    download_dir: &Path,
    environment: &Environment,
    on_stage: OnStage<'_>,
) -> anyhow::Result<()> {
    let hub = environment.get("HF_ENDPOINT").unwrap_or(DEFAULT_HUB);
    let hub = hub.trim_end_matches('/');
    tokio::fs::create_dir_all(download_dir).await?;
    let downloader = Downloader::new(&Url::parse(hub)?, NAME, on_stage)?;
    for file in FILES {
        let url = format!("{hub}/{REPOSITORY}/resolve/main/{file}");
        downloader
            .download(&url, &download_dir.join(file))
            .await
            .with_context(|| format!("downloading {file}"))?;
    }
    Ok(())
}

/// Returns the digest of each file, by its name.
async fn upload_files(api: &OllamaApi, download_dir: &Path) -> anyhow::Result<Map<String, Value>> {
    let mut digests = Map::new();
    for &file in FILES {
        let mut path = download_dir.join(file);
        if file == TOKENIZER_FILE {
            path = patch_tokenizer(&path)?;
        }
        let digest = file_digest(&path).await?;
        api.upload(&path, &digest).await?;
        digests.insert(file.into(), digest.into());
    }
    Ok(digests)
}

/// Replaces the tokenizer's rule for splitting text, and returns the path of the patched file.
///
/// Ollama does not recognise SmolLM2's rule. It falls back on one that separates a space from the `=` or the quote
/// after it. The model never saw SQL split that way, and it takes more tokens. Ollama does recognise Qwen2's rule,
/// which agrees with SmolLM2's on spaces, punctuation and digits.
fn patch_tokenizer(path: &Path) -> anyhow::Result<PathBuf> {
    let original = fs::read(path)?;
    // The file is removed before it is parsed, so that a damaged one is downloaded again rather than resumed.
    fs::remove_file(path)?;
    let mut tokenizer: Map<String, Value> = serde_json::from_slice(&original)?;

    let pre_tokenizer = json!({
        "type": "Sequence",
        "pretokenizers": [{
            "type": "Split",
            "pattern": {"Regex": QWEN2_SPLIT_RULE},
            "behavior": "Isolated",
            "invert": false,
        }],
    });
    tokenizer.insert("pre_tokenizer".into(), pre_tokenizer);

    let patched_path = path.with_extension("patched");
    fs::write(&patched_path, serde_json::to_vec(&tokenizer)?)?;
    Ok(patched_path)
}

async fn file_digest(path: &Path) -> anyhow::Result<String> {
    let file = File::open(path)?;
    let digest = spawn_blocking(move || sha256(file)).await??;
    Ok(digest)
}

fn sha256(mut file: File) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut file, &mut hasher)?;
    Ok(format!("sha256:{:x}", hasher.finalize()))
}

fn model_definition(digests: Map<String, Value>) -> Value {
    json!({
        "model": NAME,
        "files": digests,
        "quantize": "q8_0",
        "template": TEMPLATE,
        "parameters": {
            "stop": ["<|im_end|>"],
            "num_ctx": 8192,
            // The model has to copy SQL and figures from the prompt, so repetition is not penalised.
            "repeat_penalty": 1.0,
        },
    })
}

/// The files in which Ollama stores its models, each named after its digest.
fn list_blobs(models_dir: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(models_dir.join("blobs")) else {
        return Vec::new();
    };
    entries.flatten().map(|entry| entry.path()).collect()
}

/// Ollama keeps the uploaded weights and their first conversion, each of which is twice the size of the final model.
fn remove_unused_weights(models_dir: &Path, earlier_blobs: &[PathBuf], modelfile: &str) {
    // If the Modelfile names no blob, there is no telling which one is in use.
    if !modelfile.contains("sha256-") {
        return;
    }
    for blob in list_blobs(models_dir) {
        if !earlier_blobs.contains(&blob) && is_unused_weights(&blob, modelfile) {
            // A failure only wastes disk space.
            let _ = fs::remove_file(blob);
        }
    }
}

fn is_unused_weights(blob: &Path, modelfile: &str) -> bool {
    let name = blob.file_name().unwrap_or_default().to_string_lossy();
    let is_weights = blob
        .metadata()
        .is_ok_and(|file| file.len() > MIN_WEIGHTS_BYTES);
    let is_being_downloaded = name.contains("partial");
    let is_in_use = modelfile.contains(&*name);
    is_weights && !is_being_downloaded && !is_in_use
}
