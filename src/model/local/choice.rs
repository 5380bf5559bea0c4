//! What `--model` names, for Causette's own engine.

use std::path::{Path, PathBuf};

use causette_inference_protocol::{Fetch, Repository};

const DEFAULT_QUANTISATION: &str = "Q4_K_M";

/// A model that has a short name.
struct Known {
    name: &'static str,
    quantisation: &'static str,
    /// Repositories at pinned commits: the publisher's GGUF files, and then the weights that they were made from.
    sources: &'static [(&'static str, &'static str)],
}

/// The first is the default.
const KNOWN: &[Known] = &[
    Known {
        name: "smollm3",
        quantisation: DEFAULT_QUANTISATION,
        sources: &[
            (
                "ggml-org/SmolLM3-3B-GGUF",
                "4965cb60b150737b68a0408c36aeefb65078f894",
            ),
            (
                "HuggingFaceTB/SmolLM3-3B",
                "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
            ),
        ],
    },
    Known {
        name: "granite",
        quantisation: DEFAULT_QUANTISATION,
        sources: &[
            (
                "ibm-granite/granite-3.3-2b-instruct-GGUF",
                "7cdf86ccd1f1bb3491c9b7017b033f2e51367397",
            ),
            (
                "ibm-granite/granite-3.3-2b-instruct",
                "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
            ),
        ],
    },
    // Its publisher has no 8-bit file, and so small a model loses too much at 4 bits.
    Known {
        name: "smollm2",
        quantisation: "Q8_0",
        sources: &[(
            "HuggingFaceTB/SmolLM2-1.7B-Instruct",
            "31b70e2e869a7173562077fd711b654946d38674",
        )],
    },
];

#[derive(Debug, PartialEq)]
pub struct Choice {
    /// As it is shown to people.
    pub name: String,
    origin: Origin,
    /// Whether Ollama can stand in for a missing engine, with the same `--model`.
    pub may_be_in_ollama: bool,
}

#[derive(Debug, PartialEq)]
enum Origin {
    File(PathBuf),
    Hub {
        sources: Vec<Repository>,
        quantisation: String,
    },
}

impl Choice {
    /// `None` for one of Ollama's names, such as `qwen3.5:4b`.
    pub fn named(name: Option<&str>) -> Option<Self> {
        let Some(name) = name else {
            return Some(Self::known(&KNOWN[0], true));
        };
        if let Some(known) = KNOWN.iter().find(|known| known.name == name) {
            return Some(Self::known(known, name == "smollm2"));
        }
        if name.to_lowercase().ends_with(".gguf") {
            let path = PathBuf::from(name);
            return Some(Self {
                name: path.file_stem()?.to_string_lossy().into(),
                origin: Origin::File(path),
                may_be_in_ollama: false,
            });
        }
        let (repository, quantisation) =
            name.split_once(':').unwrap_or((name, DEFAULT_QUANTISATION));
        let (owner, model) = repository.split_once('/')?;
        if ![owner, model, quantisation].into_iter().all(is_plain_name) {
            return None;
        }
        let source = Repository {
            name: repository.into(),
            revision: None,
        };
        Some(Self {
            name: name.into(),
            origin: Origin::Hub {
                sources: vec![source],
                quantisation: quantisation.into(),
            },
            may_be_in_ollama: true,
        })
    }

    fn known(known: &Known, may_be_in_ollama: bool) -> Self {
        let pinned = |&(name, revision): &(&str, &str)| Repository {
            name: name.into(),
            revision: Some(revision.into()),
        };
        Self {
            name: known.name.into(),
            origin: Origin::Hub {
                sources: known.sources.iter().map(pinned).collect(),
                quantisation: known.quantisation.into(),
            },
            may_be_in_ollama,
        }
    }

    /// Hugging Face and Ollama both have names such as `owner/model:tag`.
    pub fn is_ambiguous(&self) -> bool {
        self.name.contains('/')
    }

    /// The model's file, and how to fetch it unless the person gave it.
    pub fn file(&self, cache_dir: &Path) -> (PathBuf, Option<Fetch>) {
        let (sources, quantisation) = match &self.origin {
            Origin::File(path) => return (path.clone(), None),
            Origin::Hub {
                sources,
                quantisation,
            } => (sources, quantisation),
        };
        let mut parts = vec![sources[0].name.replace('/', "--")];
        parts.extend(sources[0].revision.clone());
        parts.push(quantisation.to_uppercase());
        let path = cache_dir.join("gguf").join(parts.join("--") + ".gguf");
        let fetch = Fetch {
            quantisation: quantisation.clone(),
            sources: sources.clone(),
            destination: path.clone(),
        };
        (path, Some(fetch))
    }
}

fn is_plain_name(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    name.starts_with(|first: char| first.is_ascii_alphanumeric()) && name.chars().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(name: &str) -> Option<String> {
        let (path, _) = Choice::named(Some(name))?.file(Path::new("c"));
        Some(path.display().to_string())
    }

    #[test]
    fn a_name_is_a_file_or_a_repository_or_else_is_ollamas() {
        assert_eq!(file("../m.GGUF").unwrap(), "../m.GGUF");
        assert_eq!(file("a/b-GGUF").unwrap(), "c/gguf/a--b-GGUF--Q4_K_M.gguf");
        assert_eq!(file("a/b:q8_0").unwrap(), "c/gguf/a--b--Q8_0.gguf");
        for name in [
            "qwen3.5:4b",
            "smollm2:135m",
            "hf.co/a/b",
            "../b",
            "a/b:../c",
        ] {
            assert_eq!(file(name), None, "{name}");
        }
    }
}
