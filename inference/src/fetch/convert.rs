//! Writes a model's safetensors files as one GGUF file, a tensor at a time, with no loss.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, ensure};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use super::architecture::{Architecture, CANNOT_CONVERT};
use super::gguf::{Gguf, Precision};
use super::tokenizer;

/// A safetensors file starts with the length of its header, in this many bytes.
const LENGTH_BYTES: usize = 8;

/// The name of each tensor in Hugging Face's files and in llama.cpp's. A layer's tensors have its number in front.
const NAMES: &[(&str, &str)] = &[
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("lm_head", "output"),
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

struct Tensor<'a> {
    /// As llama.cpp knows it.
    name: String,
    file: &'a File,
    /// Where the file's tensors start.
    data_start: u64,
    info: TensorInfo,
}

/// All that describes the model but its tensors.
pub fn metadata(architecture: &Architecture, folder: &Path) -> anyhow::Result<Gguf> {
    let mut gguf = Gguf::new();
    architecture.describe(&mut gguf)?;
    tokenizer::describe(architecture, folder, &mut gguf)?;
    Ok(gguf)
}

pub fn convert(folder: &Path, weights: &[&str], destination: &Path) -> anyhow::Result<()> {
    let architecture = Architecture::read(folder)?;
    let mut gguf = metadata(&architecture, folder)?;
    let files = weights.iter().map(|name| File::open(folder.join(name)));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let mut tensors = Vec::new();
    for file in &files {
        tensors.extend(list_tensors(file)?);
    }
    for tensor in &tensors {
        gguf.add_tensor(&tensor.name, &tensor.info.shape, tensor.precision())?;
    }

    let mut output = gguf.write_header(destination)?;
    for tensor in &tensors {
        let mut data = tensor.data(&architecture)?;
        data.resize(data.len().next_multiple_of(gguf.alignment()), 0);
        output
            .write_all(&data)
            .context("Check that the disk has room for twice the weights")?;
    }
    Ok(())
}

fn list_tensors(mut file: &File) -> anyhow::Result<Vec<Tensor<'_>>> {
    let mut length = [0; LENGTH_BYTES];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let header: Metadata = serde_json::from_reader(std::io::BufReader::new(file.take(length)))?;

    let mut tensors = Vec::new();
    for (name, info) in header.tensors() {
        ensure!(info.dtype == Dtype::BF16, CANNOT_CONVERT);
        tensors.push(Tensor {
            name: gguf_name(&name).context(CANNOT_CONVERT)?,
            file,
            data_start: LENGTH_BYTES as u64 + length,
            info: info.clone(),
        });
    }
    tensors.sort_by_key(|tensor| tensor.info.data_offsets);
    Ok(tensors)
}

fn gguf_name(name: &str) -> Option<String> {
    let mut name = name.strip_suffix(".weight")?;
    let mut prefix = String::new();
    if let Some(in_layer) = name.strip_prefix("model.layers.") {
        let (layer, rest) = in_layer.split_once('.')?;
        prefix = format!("blk.{layer}.");
        name = rest;
    }
    let (_, renamed) = NAMES.iter().find(|(original, _)| *original == name)?;
    Some(format!("{prefix}{renamed}.weight"))
}

impl Tensor<'_> {
    /// llama.cpp needs the weights of a normalisation in full precision.
    fn precision(&self) -> Precision {
        match self.info.shape.len() {
            1 => Precision::F32,
            _ => Precision::Bf16,
        }
    }

    fn data(&self, architecture: &Architecture) -> anyhow::Result<Vec<u8>> {
        let (start, end) = self.info.data_offsets;
        let mut data = vec![0; end - start];
        self.file
            .read_exact_at(&mut data, self.data_start + start as u64)?;
        if self.precision() == Precision::F32 {
            // A bfloat16 is the upper half of a float.
            let halves = data.as_chunks().0.iter();
            return Ok(halves.flat_map(|&[low, high]| [0, 0, low, high]).collect());
        }
        let heads = match self.name.split('.').nth(2) {
            Some("attn_q") => architecture.num_attention_heads,
            Some("attn_k") => architecture.num_key_value_heads,
            _ => return Ok(data),
        };
        Ok(interleave_rows(&data, self.info.shape[0], heads as usize))
    }
}

/// Positions are encoded by rotating pairs of rows. Hugging Face pairs the two halves of each head, and llama.cpp
/// pairs neighbours.
fn interleave_rows(data: &[u8], rows: usize, heads: usize) -> Vec<u8> {
    let row_bytes = data.len() / rows;
    let mut interleaved = Vec::with_capacity(data.len());
    for head in data.chunks(data.len() / heads) {
        let (first_half, second_half) = head.split_at(head.len() / 2);
        for (first, second) in first_half
            .chunks(row_bytes)
            .zip(second_half.chunks(row_bytes))
        {
            interleaved.extend_from_slice(first);
            interleaved.extend_from_slice(second);
        }
    }
    interleaved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_halves_of_each_head_are_interleaved() {
        assert_eq!(
            interleave_rows(b"aabbccddAABBCCDD", 8, 2),
            b"aaccbbddAACCBBDD"
        );
    }

    #[test]
    fn a_tensor_that_llama_lacks_has_no_name() {
        let name = gguf_name("model.layers.12.self_attn.q_proj.weight");
        assert_eq!(name.as_deref(), Some("blk.12.attn_q.weight"));
        assert_eq!(gguf_name("model.layers.12.self_attn.q_proj.bias"), None);
    }
}
