//! The engine on a real model, which `CAUSETTE_TEST_MODEL` names.

use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::{env, fs, process};

use causette_inference_protocol::{
    Command, Event, Fault, Generate, Generated, Load, Message, Role, StableStart,
};

struct Engine {
    child: Child,
    events: Lines<BufReader<ChildStdout>>,
}

impl Engine {
    fn load(states: &Path) -> Self {
        let mut child = process::Command::new(env!("CARGO_BIN_EXE_causette-inference"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let events = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut engine = Self { child, events };
        engine.send(&Command::Load(Load {
            model: env::var("CAUSETTE_TEST_MODEL")
                .expect("CAUSETTE_TEST_MODEL names a GGUF file")
                .into(),
            context_tokens: 512,
            states: states.into(),
            max_state_bytes: u64::MAX,
        }));
        assert_eq!(
            engine.outcome().1,
            Event::Loaded {
                context_tokens: 512
            }
        );
        engine
    }

    fn send(&mut self, command: &Command) {
        let line = serde_json::to_string(command).unwrap();
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn outcome(&mut self) -> (String, Event) {
        let mut text = String::new();
        loop {
            match serde_json::from_str(&self.events.next().unwrap().unwrap()).unwrap() {
                Event::Text(more) => text += &more,
                outcome => return (text, outcome),
            }
        }
    }

    fn capital(&mut self) -> Generated {
        self.send(&question("What is the capital of Italy?"));
        let (text, Event::Generated(generated)) = self.outcome() else {
            panic!("it failed");
        };
        assert_eq!(text, "Réponse : « Rome ».");
        generated
    }

    /// Waiting closes its input.
    fn end(mut self) {
        assert!(self.child.wait().unwrap().success());
    }
}

fn question(text: &str) -> Command {
    let message = |role, content: &str| Message {
        role,
        content: content.into(),
    };
    Command::Generate(Generate {
        messages: vec![
            message(Role::System, "You answer questions of geography."),
            message(Role::User, text),
        ],
        stable_start: Some(StableStart {
            messages: 1,
            folder: "atlas".into(),
        }),
        grammar: Some(r#"root ::= "Réponse : « " ("Oslo" | "Rome" | "Riga") " ».""#.into()),
        max_tokens: 30,
        temperature: 0.0,
    })
}

#[test]
#[ignore = "needs a model"]
fn it_keeps_to_a_grammar_cancels_and_restores_its_state() {
    let states = tempfile::tempdir().unwrap();
    let mut engine = Engine::load(states.path());
    assert_eq!(engine.capital().cached_tokens, 0);

    engine.send(&question(&"word ".repeat(400)));
    engine.send(&Command::Cancel);
    assert!(matches!(
        engine.outcome().1,
        Event::Failed {
            kind: Fault::Cancelled,
            ..
        }
    ));
    engine.send(&question(&"word ".repeat(600)));
    assert!(matches!(
        engine.outcome().1,
        Event::Failed {
            kind: Fault::PromptTooLong,
            ..
        }
    ));
    engine.end();

    let state = fs::read_dir(states.path().join("atlas"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(state.metadata().unwrap().permissions().mode() & 0o077, 0);
    let mut engine = Engine::load(states.path());
    assert!(engine.capital().cached_tokens > 0);
    engine.end();

    fs::write(state.path(), "damaged").unwrap();
    let mut engine = Engine::load(states.path());
    assert_eq!(engine.capital().cached_tokens, 0);
    engine.end();
}
