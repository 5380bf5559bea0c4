//! Puts a model's byte-pair tokenizer and its chat template in GGUF's terms.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, bail};
use llama_cpp_sys_2::{
    LLAMA_TOKEN_TYPE_CONTROL, LLAMA_TOKEN_TYPE_NORMAL, LLAMA_TOKEN_TYPE_UNUSED,
    LLAMA_TOKEN_TYPE_USER_DEFINED,
};
use serde::Deserialize;

use super::architecture::{Architecture, CANNOT_CONVERT, Family, read_json};
use super::gguf::Gguf;

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    pre_tokenizer: serde_json::Value,
    model: BytePairs,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct BytePairs {
    vocab: HashMap<String, usize>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair(String, String),
}

#[derive(Deserialize)]
struct Settings {
    bos_token: Option<String>,
    eos_token: String,
    #[serde(default)]
    add_bos_token: bool,
    chat_template: Option<String>,
}

pub fn describe(architecture: &Architecture, folder: &Path, gguf: &mut Gguf) -> anyhow::Result<()> {
    let tokenizer: Tokenizer = read_json(folder, "tokenizer.json")?;
    let settings: Settings = read_json(folder, "tokenizer_config.json")?;
    gguf.set_text("tokenizer.ggml.model", "gpt2")?;
    gguf.set_text(
        "tokenizer.ggml.pre",
        split_rule(architecture.family, &tokenizer)?,
    )?;

    let (tokens, kinds) = vocabulary(&tokenizer, architecture.vocab_size);
    gguf.set_texts("tokenizer.ggml.tokens", &tokens)?;
    gguf.set_integers("tokenizer.ggml.token_type", &kinds)?;
    let merges = tokenizer.model.merges.into_iter().map(|merge| match merge {
        Merge::Joined(merge) => merge,
        Merge::Pair(left, right) => format!("{left} {right}"),
    });
    gguf.set_texts("tokenizer.ggml.merges", &merges.collect::<Vec<_>>())?;

    for (role, token) in [
        ("bos", settings.bos_token),
        ("eos", Some(settings.eos_token)),
    ] {
        if let Some(id) = tokens
            .iter()
            .position(|known| Some(known) == token.as_ref())
        {
            gguf.set_count(&format!("tokenizer.ggml.{role}_token_id"), id.try_into()?)?;
        }
    }
    gguf.set_flag("tokenizer.ggml.add_bos_token", settings.add_bos_token)?;

    let own_file = fs::read_to_string(folder.join("chat_template.jinja")).ok();
    let template = own_file.or(settings.chat_template);
    let template =
        template.context("It has no chat template. Take a model that is tuned for chat.")?;
    gguf.set_text("tokenizer.chat_template", &template)
}

/// llama.cpp's name for the way that text is split before its pairs are merged.
fn split_rule(family: Family, tokenizer: &Tokenizer) -> anyhow::Result<&'static str> {
    let first_step = &tokenizer.pre_tokenizer["pretokenizers"][0]["type"];
    match family {
        Family::Granite => Ok("refact"),
        Family::Smollm3 => Ok("smaug-bpe"),
        // Many models have Llama's layout, each with a rule of its own. This one is SmolLM2's.
        Family::Llama if first_step == "Digits" => Ok("smollm"),
        Family::Llama => bail!(CANNOT_CONVERT),
    }
}

/// The text and the kind of each token, by its id.
fn vocabulary(tokenizer: &Tokenizer, size: usize) -> (Vec<String>, Vec<i32>) {
    let mut known = HashMap::new();
    for (text, &id) in &tokenizer.model.vocab {
        known.insert(id, (text.clone(), LLAMA_TOKEN_TYPE_NORMAL));
    }
    for token in &tokenizer.added_tokens {
        let kind = if token.special {
            LLAMA_TOKEN_TYPE_CONTROL
        } else {
            LLAMA_TOKEN_TYPE_USER_DEFINED
        };
        known.insert(token.id, (token.content.clone(), kind));
    }
    let token = |id| {
        let unused = || (format!("[PAD{id}]"), LLAMA_TOKEN_TYPE_UNUSED);
        let (text, kind) = known.remove(&id).unwrap_or_else(unused);
        (text, kind.cast_signed())
    };
    (0..size).map(token).unzip()
}
