//! The model of last resort, built from its publisher's weights on Hugging Face.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail};
use reqwest::StatusCode;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use url::Url;

use super::Report;
use super::api::{OllamaApi, send};
use crate::config::Environment;
use crate::domain::SetupStage;
use crate::model::transport::{client_for, describe};

pub const NAME: &str = "smollm2";
const REPOSITORY: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const FILES: [&str; 5] = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "model.safetensors",
];
const ATTEMPTS: usize = 3;

/// ChatML. It has no tools, which this model cannot use dependably.
const TEMPLATE: &str = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";

pub async fn install(
    api: &OllamaApi,
    cache: &Path,
    models: &Path,
    environment: &Environment,
    report: Report<'_>,
) -> anyhow::Result<()> {
    let hub = environment
        .get("HF_ENDPOINT")
        .unwrap_or("https://huggingface.co")
        .trim_end_matches('/');
    let folder = cache.join("smollm2-download");
    tokio::fs::create_dir_all(&folder).await?;
    let http = client_for(&Url::parse(hub)?)
        .read_timeout(Duration::from_secs(300))
        .build()?;
    for file in FILES {
        let (url, path) = (
            format!("{hub}/{REPOSITORY}/resolve/main/{file}"),
            folder.join(file),
        );
        let mut attempts = 1;
        while let Err(error) = download(&http, &url, &path, report).await {
            attempts += 1;
            if attempts > ATTEMPTS {
                return Err(error.context(format!("downloading {file}")));
            }
        }
    }

    report(SetupStage::Converting { model: NAME.into() });
    let before = blobs(models);
    let mut digests = Map::new();
    for file in FILES {
        let path = if file == "tokenizer.json" {
            mended_tokenizer(&folder.join(file))?
        } else {
            folder.join(file)
        };
        let digest = digest(&path).await?;
        api.upload(&path, &digest).await?;
        digests.insert(file.into(), digest.into());
    }
    tokio::fs::remove_dir_all(&folder).await?;
    // SQL and figures are copied from the prompt, which a penalty on repetition would spoil.
    let parameters = json!({"stop": ["<|im_end|>"], "num_ctx": 8192, "repeat_penalty": 1.0});
    let recipe = json!({"model": NAME, "files": digests, "quantize": "q8_0", "template": TEMPLATE, "parameters": parameters});
    api.create(&recipe).await?;

    // Ollama keeps the weights that it was given and their first conversion, each twice the size of the model.
    if let Some(description) = api.describe(NAME).await? {
        let is_leftover = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_large = path.metadata().is_ok_and(|file| file.len() > 1 << 30);
            is_large
                && !before.contains(path)
                && !name.contains("partial")
                && description.contains("sha256-")
                && !description.contains(&*name)
        };
        blobs(models)
            .iter()
            .filter(|path| is_leftover(path))
            .for_each(|path| drop(std::fs::remove_file(path)));
    }
    Ok(())
}

fn blobs(models: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(models.join("blobs"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}

/// Ollama does not know how SmolLM2 splits text, and falls back on a rule that parts a space from the `=` or the quote
/// after it. The model never saw SQL cut that way, and it takes more tokens. This rule, Qwen2's, is one that Ollama
/// recognises, and it agrees with SmolLM2's on spaces, punctuation and digits.
fn mended_tokenizer(path: &Path) -> anyhow::Result<PathBuf> {
    const SPLIT: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
    let text = std::fs::read(path)?;
    // Removed first, so that a damaged file is fetched again rather than resumed.
    std::fs::remove_file(path)?;
    let mut tokenizer: Map<_, _> = serde_json::from_slice(&text)?;
    let split = json!({"type": "Split", "pattern": {"Regex": SPLIT}, "behavior": "Isolated", "invert": false});
    tokenizer.insert(
        "pre_tokenizer".into(),
        json!({"type": "Sequence", "pretokenizers": [split]}),
    );
    let mended = path.with_extension("mended");
    std::fs::write(&mended, serde_json::to_vec(&tokenizer)?)?;
    Ok(mended)
}

/// Fetches what is missing of a file, so that an interrupted download goes on where it stopped.
async fn download(
    http: &reqwest::Client,
    url: &str,
    path: &Path,
    report: Report<'_>,
) -> anyhow::Result<()> {
    let mut file = tokio::fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .await?;
    let mut done_bytes = file.metadata().await?.len();
    let request = if done_bytes == 0 {
        http.get(url)
    } else {
        http.get(url)
            .header("range", format!("bytes={done_bytes}-"))
    };
    let mut response = send(request).await?;
    match response.status() {
        StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
        StatusCode::PARTIAL_CONTENT => {}
        StatusCode::OK => {
            file.set_len(0).await?;
            done_bytes = 0;
        }
        status => bail!("the server answered {status}"),
    }
    let total_bytes = response
        .content_length()
        .map_or(0, |remaining| done_bytes + remaining);
    let copied = async {
        while let Some(chunk) = response
            .chunk()
            .await
            .map_err(|error| anyhow!(describe(error)))?
        {
            file.write_all(&chunk).await?;
            done_bytes += chunk.len() as u64;
            report(SetupStage::Downloading {
                model: NAME.into(),
                done_bytes,
                total_bytes,
            });
        }
        anyhow::Ok(())
    };
    let outcome = copied.await;
    // Even after an error: the next attempt starts from the file's length.
    file.flush().await?;
    outcome
}

async fn digest(path: &Path) -> anyhow::Result<String> {
    let mut file = std::fs::File::open(path)?;
    let hash = move || {
        let mut hasher = Sha256::new();
        std::io::copy(&mut file, &mut hasher).map(|_| format!("sha256:{:x}", hasher.finalize()))
    };
    Ok(tokio::task::spawn_blocking(hash).await??)
}
