//! `causette doctor`: tries each thing that the settings name, and says what to change.

use std::io;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail};

use super::startup::{load_whole_dataset, open_sandbox, open_store};
use super::{console, model_setup};
use crate::config::{Access, Environment, Settings, ToolCalls};
use crate::domain::{Language, Principal, Readiness};
use crate::model::ModelHandle;
use crate::render::Translator;
use crate::service::try_model;
use crate::telemetry;
use crate::web::OidcProvider;

const ENGLISH: Translator = Translator(Language::English);

/// What was found, or else what is wrong and its remedy.
type Finding = anyhow::Result<String>;

/// A check that fails does not stop the others.
pub async fn run(settings: &Settings, principal: &Principal) -> anyhow::Result<ExitCode> {
    let environment = Environment::of_process();
    let mut is_well = report("data", check_data(settings, principal).await)?;
    is_well &= report("store", check_store(settings).await)?;
    is_well &= report("access", check_access(settings, &environment).await)?;
    is_well &= report("traces", check_collector(&environment).await)?;
    if settings.model.python {
        is_well &= report("python", check_python(settings).await)?;
    }
    is_well &= report("model", check_model(settings, &environment).await)?;
    Ok(if is_well {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Returns whether the check passed.
fn report(subject: &str, finding: Finding) -> io::Result<bool> {
    let (verdict, text) = match &finding {
        Ok(text) => ("ok", text.clone()),
        Err(error) => ("FAILED", error.to_string()),
    };
    console::print(format!("{subject:<7} {verdict:<7} {text}"))?;
    Ok(finding.is_ok())
}

async fn check_data(settings: &Settings, principal: &Principal) -> Finding {
    let dataset = load_whole_dataset(settings).await?;
    dataset.query(principal, "SELECT 1").await?;
    let mut warnings = ENGLISH.reading_warnings(dataset.schema());
    warnings.extend(dataset.warning_messages());
    warnings.extend(dataset.check_examples(principal).await);
    let tables = match &dataset.schema().tables[..] {
        [only] => format!("The table {} can be queried.", only.name),
        all => format!("{} tables can be queried.", all.len()),
    };
    Ok(match &warnings[..] {
        [] => tables,
        [only] => format!("{tables} Warning: {only}"),
        all => format!("{tables} `causette schema` shows {} warnings.", all.len()),
    })
}

async fn check_store(settings: &Settings) -> Finding {
    let store = open_store(settings).await?;
    // This is the one write that leaves nothing behind.
    store
        .add_to_counter("doctor", 1, Duration::from_secs(1))
        .await?;
    Ok(match settings.server.store {
        Some(_) => "Redis can be read and written.".into(),
        None => format!(
            "SQLite can be read and written, in {}.",
            settings.server.state_dir()?.display()
        ),
    })
}

async fn check_access(settings: &Settings, environment: &Environment) -> Finding {
    let address = settings.server.listen;
    let access = Access::new(&settings.access, environment, address)?;
    if let Some(oidc) = &access.oidc
        && let Err(error) = OidcProvider::discover(oidc).await
    {
        bail!("Nobody can sign in, because {error:#}.");
    }
    Ok(match access.is_set() {
        true => format!("People must identify themselves at {address}."),
        false => format!("Anyone who can reach {address} can read the data."),
    })
}

async fn check_collector(environment: &Environment) -> Finding {
    match telemetry::send_test_span(environment).await {
        Ok(true) => Ok("The collector took a test span.".into()),
        Ok(false) => Ok("They are off. OTEL_EXPORTER_OTLP_ENDPOINT turns them on.".into()),
        Err(problem) => bail!("{problem}."),
    }
}

async fn check_python(settings: &Settings) -> Finding {
    open_sandbox(settings).await?;
    Ok("The jail holds.".into())
}

async fn check_model(settings: &Settings, environment: &Environment) -> Finding {
    let handle = ModelHandle::start(&settings.model, environment)?;
    let spinner = console::spinner();
    let readiness = model_setup::follow(|| handle.readiness(), ENGLISH, &spinner).await;
    spinner.finish_and_clear();
    let finding = match readiness {
        Readiness::Unavailable(problem) => Err(anyhow!(problem)),
        _ => call_model(&handle).await,
    };
    handle.shut_down().await;
    finding
}

async fn call_model(handle: &ModelHandle) -> Finding {
    let model = handle
        .ready()
        .await
        .map_err(|failure| anyhow!(failure.detail))?;
    let profile = model.profile();
    let started = Instant::now();
    let reply = try_model(&*model).await.map_err(|failure| {
        anyhow!(
            "{} ({}): {}",
            profile.name,
            profile.provider,
            failure.detail
        )
    })?;
    let name = reply.model.as_ref().unwrap_or(&profile.name);
    let deed = match profile.tool_calls {
        ToolCalls::Native => "called a tool and read its result",
        ToolCalls::Text => "replied",
    };
    let seconds = started.elapsed().as_secs_f64();
    Ok(format!(
        "{name} ({}) {deed} in {seconds:.1} s.",
        profile.provider
    ))
}
