//! Azure OpenAI, where each customer has their own address and names their own deployments.

use url::Url;

use super::{ChatQuirks, Provider, UrlContext};
use crate::config::Api;
use crate::model::http::append_path;

pub const PROVIDER: Provider = Provider {
    name: "azure",
    label: "Azure OpenAI",
    telemetry_id: "azure.ai.openai",
    base_url_variable: Some("AZURE_OPENAI_ENDPOINT"),
    adjust_base_url,
    key_variable: Some("AZURE_OPENAI_API_KEY"),
    is_chosen_by_key: true,
    key_header: Some("api-key"),
    chat: ChatQuirks {
        token_limit_field: "max_completion_tokens",
        ..ChatQuirks::STANDARD
    },
    ..Provider::HOSTED
};

/// Azure has two forms of address: `/openai/v1`, and an older one that takes a dated `api-version`.
fn adjust_base_url(url: &mut Url, context: &UrlContext) {
    let is_dated = |version: &String| version.starts_with(char::is_numeric);
    let chosen_version = context.environment.get("AZURE_OPENAI_API_VERSION");
    let chosen_version = chosen_version.map(String::from);
    let pasted_version = url
        .query_pairs()
        .find_map(|(name, value)| (name == "api-version").then(|| value.into_owned()));
    let has_dated_query = pasted_version.as_ref().is_some_and(is_dated);
    let pasted_version = pasted_version.filter(|_| !url.path().ends_with("/v1"));
    let dated_version = chosen_version
        .filter(is_dated)
        .or(pasted_version.filter(is_dated));

    let names_deployment = url.path().contains("/openai/deployments/");
    if !names_deployment || context.api == Api::Responses {
        remove_api_path(url);
        match (&dated_version, context.api) {
            (None, _) => append_path(url, &["openai", "v1"]),
            (Some(_), Api::Chat) => append_path(url, &["openai", "deployments", context.model]),
            (Some(_), Api::Responses) => append_path(url, &["openai"]),
        }
    }
    if let Some(version) = dated_version {
        url.query_pairs_mut()
            .clear()
            .append_pair("api-version", &version);
    } else if has_dated_query {
        // The v1 API refuses one.
        url.set_query(None);
    }
}

/// The address may have been given with `/openai`, `/openai/v1` or a deployment at its end.
fn remove_api_path(url: &mut Url) {
    let path = url.path().to_owned();
    let resource = path.split("/openai/deployments/").next().unwrap_or(&path);
    url.set_path(resource.trim_end_matches("/v1").trim_end_matches("/openai"));
}
