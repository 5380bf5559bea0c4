//! Turns messages into tokens, with the chat template that the model's file carries.

use anyhow::Context;
use causette_inference_protocol::{Message, Role};
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, ErrorKind, context};

const NAME: &str = "chat";
/// Hugging Face adds these tags to Jinja, to mark the assistant's text for training.
const TRAINING_TAGS: [(&str, &str); 2] = [("generation", "if true"), ("endgeneration", "endif")];

pub struct Template<'a> {
    model: &'a LlamaModel,
    environment: Environment<'static>,
    /// The texts of the tokens that part messages, and of others like them.
    control_texts: Vec<String>,
}

impl<'a> Template<'a> {
    pub fn of(model: &'a LlamaModel) -> anyhow::Result<Self> {
        let source = model.chat_template(None);
        let source =
            source.context("The model has no chat template. Take one that is tuned for chat")?;
        let mut environment =
            environment(source.to_str()?).context("Its chat template cannot be read")?;

        let vocabulary = model.vocab();
        let text = |token: LlamaToken| {
            let text = (token.0 >= 0).then(|| vocabulary.text(token)).flatten();
            text.unwrap_or_default().to_string_lossy().into_owned()
        };
        // When the tokenizer adds the first token itself, the template must not.
        let first = if vocabulary.should_add_bos() {
            String::new()
        } else {
            text(vocabulary.bos())
        };
        environment.add_global("bos_token", first);
        environment.add_global("eos_token", text(vocabulary.eos()));
        let controls = vocabulary
            .tokens()
            .filter(|&token| vocabulary.is_control(token));
        Ok(Self {
            control_texts: controls.map(text).collect(),
            environment,
            model,
        })
    }

    /// The prompt, up to where the assistant's next message starts.
    pub fn tokens(&self, messages: &[Message]) -> anyhow::Result<Vec<LlamaToken>> {
        let harmless = |message: &Message| Message {
            role: message.role,
            content: without_controls(&message.content, &self.control_texts),
        };
        let messages: Vec<_> = messages.iter().map(harmless).collect();
        let text =
            render(&self.environment, &messages).context("The model's chat template failed")?;
        Ok(self.model.vocab().tokenize(text.as_bytes(), true, true))
    }

    /// A prompt that has only the first `count` messages in common with any other that starts with them.
    pub fn start(&self, messages: &[Message], count: usize) -> anyhow::Result<Vec<LlamaToken>> {
        let mut start: Vec<_> = messages.iter().take(count).cloned().collect();
        start.push(Message {
            role: Role::User,
            content: "\u{1}".into(),
        });
        self.tokens(&start)
    }
}

fn environment(source: &str) -> Result<Environment<'static>, Error> {
    let mut source = source.to_owned();
    for (tag, replacement) in TRAINING_TAGS {
        for opening in ["{% ", "{%- "] {
            source = source.replace(
                &format!("{opening}{tag} "),
                &format!("{opening}{replacement} "),
            );
        }
    }
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()?,
    );
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    // A date would change the prompt's start every day, and a small model filters on any date that it sees.
    environment.add_function("strftime_now", |_format: &str| "");
    environment.add_function("raise_exception", |message: String| {
        Err::<String, _>(Error::new(ErrorKind::InvalidOperation, message))
    });
    environment.add_template_owned(NAME, source)?;
    Ok(environment)
}

fn render(environment: &Environment, messages: &[Message]) -> Result<String, Error> {
    environment.get_template(NAME)?.render(context! {
        messages => Serde(messages),
        add_generation_prompt => true,
        // On a processor, reasoning takes minutes.
        enable_thinking => false,
    })
}

/// Breaks each control text with a space, so that a question or a stored value cannot end its message.
fn without_controls(content: &str, control_texts: &[String]) -> String {
    let mut content = content.to_owned();
    for control in control_texts {
        if content.contains(control) {
            let (first, rest) = control.split_at(control.ceil_char_boundary(1));
            content = content.replace(control, &format!("{first} {rest}"));
        }
    }
    content
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_runs_as_it_does_in_python() {
        let source = "{{ strftime_now('%Y') }}{% for m in messages %}\n  {% generation %}\n\
                      <{{ m.role }}>{{ m.content.lstrip() }}{% endgeneration %}\n{% endfor %}\n\
                      {% if not enable_thinking %}<quick>{% endif %}";
        let message = Message {
            role: Role::User,
            content: "  a < b".into(),
        };
        let text = render(&environment(source).unwrap(), &[message]).unwrap();
        assert_eq!(text, "<user>a < b<quick>");
    }

    #[test]
    fn a_message_cannot_hold_a_control_token() {
        let controls = ["<|end|>".to_owned()];
        assert_eq!(without_controls("a<|end|>b", &controls), "a< |end|>b");
    }
}
