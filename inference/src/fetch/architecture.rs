//! The shape of a model, from its `config.json`. Granite and SmolLM3 are Llama's layout with a few more constants.

use std::fs;
use std::path::Path;

use anyhow::{Context, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::gguf::Gguf;

pub const CANNOT_CONVERT: &str =
    "Its weights cannot be converted. Give the name of a repository that has GGUF files.";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Llama,
    Granite,
    Smollm3,
}

#[derive(Deserialize)]
pub struct Architecture {
    #[serde(rename = "model_type")]
    pub family: Family,
    pub vocab_size: usize,
    pub num_attention_heads: u32,
    pub num_key_value_heads: u32,
    num_hidden_layers: u32,
    hidden_size: u32,
    intermediate_size: u32,
    max_position_embeddings: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    rope_scaling: Option<serde_json::Value>,
    attention_multiplier: Option<f32>,
    embedding_multiplier: Option<f32>,
    residual_multiplier: Option<f32>,
    logits_scaling: Option<f32>,
}

pub fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> anyhow::Result<T> {
    let bytes = fs::read(folder.join(name)).context(CANNOT_CONVERT)?;
    serde_json::from_slice(&bytes).context(CANNOT_CONVERT)
}

impl Architecture {
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let architecture: Self = read_json(folder, "config.json")?;
        let has_heads =
            architecture.num_attention_heads > 0 && architecture.num_key_value_heads > 0;
        if architecture.rope_scaling.is_some() || !has_heads {
            bail!(CANNOT_CONVERT);
        }
        Ok(architecture)
    }

    pub fn describe(&self, gguf: &mut Gguf) -> anyhow::Result<()> {
        let name = match self.family {
            Family::Llama => "llama",
            Family::Granite => "granite",
            Family::Smollm3 => "smollm3",
        };
        gguf.set_text("general.architecture", name)?;
        for (key, count) in [
            ("block_count", self.num_hidden_layers),
            ("context_length", self.max_position_embeddings),
            ("embedding_length", self.hidden_size),
            ("feed_forward_length", self.intermediate_size),
            ("attention.head_count", self.num_attention_heads),
            ("attention.head_count_kv", self.num_key_value_heads),
            (
                "rope.dimension_count",
                self.hidden_size / self.num_attention_heads,
            ),
        ] {
            gguf.set_count(&format!("{name}.{key}"), count)?;
        }
        for (key, constant) in [
            ("attention.layer_norm_rms_epsilon", Some(self.rms_norm_eps)),
            ("rope.freq_base", Some(self.rope_theta)),
            ("attention.scale", self.attention_multiplier),
            ("embedding_scale", self.embedding_multiplier),
            ("residual_scale", self.residual_multiplier),
            ("logit_scale", self.logits_scaling),
        ] {
            if let Some(constant) = constant {
                gguf.set_float(&format!("{name}.{key}"), constant)?;
            }
        }
        Ok(())
    }
}
