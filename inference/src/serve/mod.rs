//! Loads a model, and then writes one reply after another.

mod grammar;
mod lookup;
mod sequence;
mod states;
mod template;
mod writer;

use std::num::NonZeroU32;
use std::thread::available_parallelism;
use std::time::Instant;

use anyhow::{Context, bail};
use causette_inference_protocol::{Command, Event, Fault, Generate, Generated, Load};
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;

use self::grammar::{Grammar, Pieces};
use self::sequence::{BATCH_TOKENS, Sequence, common_length};
use self::states::States;
use self::template::Template;
use self::writer::Writer;
use crate::channel::{Cancellation, Commands, Failure, report_failure, send};

struct Engine<'a> {
    model: &'a LlamaModel,
    template: Template<'a>,
    pieces: Pieces,
    sequence: Sequence<'a>,
    states: States,
}

pub fn serve(request: &Load, commands: &Commands) -> anyhow::Result<()> {
    let backend = LlamaBackend::init()?;
    let path = &request.model;
    let states = States::new(request).with_context(|| format!("Cannot read {}", path.display()))?;
    // The weights are rearranged for the processor as they are read. Mapping the file would hold them twice.
    let parameters = LlamaModelParams::default().with_use_mmap(false);
    let model = LlamaModel::load_from_file(&backend, path, &parameters).with_context(|| {
        format!(
            "{} is not a model that llama.cpp can load, or memory is short",
            path.display()
        )
    })?;

    let context_tokens = u32::try_from(request.context_tokens)?.min(model.n_ctx_train());
    let context = model.new_context(&backend, context_parameters(&backend, context_tokens)?);
    let context = context.context("Memory is short. Lower --context-tokens")?;
    let mut engine = Engine {
        template: Template::of(&model)?,
        pieces: Pieces::of(&model),
        sequence: Sequence::new(context),
        model: &model,
        states,
    };
    send(&Event::Loaded {
        context_tokens: context_tokens as usize,
    });

    loop {
        let (Command::Generate(request), cancellation) = commands.next()? else {
            bail!("A model is already loaded.");
        };
        match engine.generate(&request, &cancellation) {
            Ok(generated) => send(&Event::Generated(generated)),
            Err(error) => report_failure(&error),
        }
    }
}

fn context_parameters(
    backend: &LlamaBackend,
    context_tokens: u32,
) -> anyhow::Result<LlamaContextParams> {
    // Two threads on one core share its vector unit, and only wait for each other.
    let threads = available_parallelism()?.get().min(num_cpus::get_physical());
    let threads = i32::try_from(threads)?;
    // On a processor, flash attention takes half as long again for a short batch behind a long prompt.
    let attention = if backend.supports_gpu_offload() {
        llama_cpp_sys_2::LLAMA_FLASH_ATTN_TYPE_AUTO
    } else {
        llama_cpp_sys_2::LLAMA_FLASH_ATTN_TYPE_DISABLED
    };
    Ok(LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(context_tokens))
        .with_n_batch(BATCH_TOKENS as u32)
        .with_n_ubatch(BATCH_TOKENS as u32)
        .with_flash_attention_policy(attention)
        .with_n_threads(threads)
        .with_n_threads_batch(threads))
}

impl Engine<'_> {
    fn generate(
        &mut self,
        request: &Generate,
        cancellation: &Cancellation,
    ) -> anyhow::Result<Generated> {
        let started = Instant::now();
        let prompt = self.template.tokens(&request.messages)?;
        let capacity = self.sequence.capacity();
        let Some((&last, start)) = prompt.split_last().filter(|_| prompt.len() < capacity) else {
            let message = format!(
                "The prompt has {} tokens, and the context window {capacity}.",
                prompt.len()
            );
            bail!(Failure(Fault::PromptTooLong, message));
        };

        // The last token goes to the writer, which needs the model's prediction after it.
        let cached_tokens = self.read(start, request, cancellation)?;
        let reading = started.elapsed();
        let grammar = request.grammar.as_deref();
        let grammar = grammar
            .map(|text| Grammar::parse(text, self.model, &self.pieces))
            .transpose()?;
        let writer = Writer::new(
            self.model,
            &self.pieces,
            &mut self.sequence,
            grammar,
            request,
        );
        let written = writer.write(last, cancellation)?;
        Ok(Generated {
            prompt_tokens: prompt.len(),
            cached_tokens,
            reading_ms: reading.as_millis().try_into()?,
            writing_ms: (started.elapsed() - reading).as_millis().try_into()?,
            ..written
        })
    }

    /// Brings the model to the end of the tokens, and returns how many of them it did not have to read.
    fn read(
        &mut self,
        tokens: &[LlamaToken],
        request: &Generate,
        cancellation: &Cancellation,
    ) -> anyhow::Result<usize> {
        self.sequence.keep_what_starts(tokens);
        let mut cached_tokens = self.sequence.tokens().len();
        if let Some(start) = &request.stable_start {
            let stable = self.template.start(&request.messages, start.messages)?;
            let stable = &tokens[..common_length(tokens, &stable)];
            let file = self.states.file(&start.folder, stable)?;
            if cached_tokens < stable.len() {
                if self.states.restore(&file, &mut self.sequence, stable) {
                    cached_tokens = stable.len();
                } else {
                    cached_tokens = self.sequence.tokens().len();
                    self.sequence.read_up_to(stable, cancellation)?;
                    self.states.save(&file, &self.sequence);
                }
            }
        }
        self.sequence.read_up_to(tokens, cancellation)?;
        Ok(cached_tokens)
    }
}
