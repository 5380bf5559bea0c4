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
    key_header: Some("api-key"),
    chat: ChatQuirks {
        token_limit_field: "max_completion_tokens",
        ..ChatQuirks::STANDARD
    },
    ..Provider::HOSTED
};

/// Azure has two forms of address: `/openai/v1`, and an older one that takes a dated `api-version`.
fn adjust_base_url(url: &mut Url, context: &UrlContext) {
    let version = context.environment.get("AZURE_OPENAI_API_VERSION");
    let dated_version = version.filter(|version| *version != "v1");

    let names_deployment = url.path().contains("/openai/deployments/");
    if !names_deployment {
        remove_api_path(url);
        match (dated_version, context.api) {
            (None, _) => append_path(url, &["openai", "v1"]),
            (Some(_), Api::Chat) => append_path(url, &["openai", "deployments", context.model]),
            (Some(_), Api::Responses) => append_path(url, &["openai"]),
        }
    }
    if let Some(version) = dated_version {
        url.query_pairs_mut()
            .clear()
            .append_pair("api-version", version);
    }
}

/// The address may have been given with `/openai` or `/openai/v1` at its end.
fn remove_api_path(url: &mut Url) {
    let path = url.path().to_owned();
    url.set_path(path.trim_end_matches("/v1").trim_end_matches("/openai"));
}
