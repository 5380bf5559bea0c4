//! The page on which the owner of an upload sets its row rules, and tries them.

use axum::Router;
use axum::extract::{Form, Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use serde::Deserialize;

use super::chat::show_welcome_error;
use super::repeated_fields::RepeatedFields;
use super::views::page_with_error;
use super::visitor::Visitor;
use crate::domain::{Audience, Principal, ResourceKind, ValueRule};
use crate::service::{Service, ServiceError};
use crate::ui::{RowRulesView, RuleDraft, TypedAudience, paths, row_rules_page};
use crate::web::{AppRouter, AppState};

pub fn routes() -> AppRouter {
    Router::new().route(&paths::upload("{id}", "rows"), get(page).post(change))
}

#[derive(Deserialize)]
struct Parameters {
    table: Option<String>,
    column: Option<String>,
    #[serde(rename = "as")]
    viewer: Option<Audience>,
}

async fn page(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Query(given): Query<Parameters>,
) -> Response {
    let draft = given
        .table
        .zip(given.column)
        .map(|(table, column)| RuleDraft {
            table,
            column,
            ..RuleDraft::default()
        });
    show(&service, &visitor, id, draft, given.viewer, None).await
}

async fn change(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<RepeatedFields>,
) -> Response {
    let (shares, principal) = (&service.shares, &visitor.principal);
    let (table, column) = (fields.one("table"), fields.one("column"));
    let mut draft = None;
    let outcome = if let Ok(audience) = fields.one("remove").parse() {
        shares
            .remove_rule(principal, &id, &table, &column, &audience)
            .await
    } else if let Ok(is_whole) = fields.one("whole").parse() {
        shares.set_whole(principal, &id, &table, is_whole).await
    } else {
        let typed_values = fields.one("values");
        let mut values = fields.all("value");
        values.extend(
            typed_values
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(String::from),
        );
        let typed = TypedAudience {
            kind: fields.one("kind"),
            name: fields.one("name"),
        };
        match rules(
            draft.insert(RuleDraft {
                table,
                column,
                offered: None,
                values,
                typed,
            }),
            fields.all("also"),
        ) {
            Some(rules) => shares.add_rules(principal, &id, &rules).await,
            None => Err(ServiceError::BadGrant),
        }
    };
    match outcome {
        Ok(_) => Redirect::to(&paths::upload(&id, "rows")).into_response(),
        Err(error) => show(&service, &visitor, id, draft, None, Some(error)).await,
    }
}

/// The rule of a draft, and the same on other tables. `None` if it names nobody.
fn rules(draft: &RuleDraft, other_tables: Vec<String>) -> Option<Vec<ValueRule>> {
    let to = draft.typed.audience()?;
    let rule = |table| ValueRule {
        table,
        to: to.clone(),
        column: draft.column.clone(),
        values: draft.values.clone(),
    };
    Some(
        [draft.table.clone()]
            .into_iter()
            .chain(other_tables)
            .map(rule)
            .collect(),
    )
}

async fn show(
    service: &Service,
    visitor: &Visitor,
    id: String,
    draft: Option<RuleDraft>,
    viewer: Option<Audience>,
    error: Option<ServiceError>,
) -> Response {
    match read(service, &visitor.principal, id, draft, viewer).await {
        Ok(view) => {
            page_with_error(visitor, error, move |t, notice| {
                row_rules_page(t, RowRulesView { notice, ..view })
            })
            .await
        }
        Err(error) => show_welcome_error(service, visitor, None, error).await,
    }
}

async fn read(
    service: &Service,
    principal: &Principal,
    id: String,
    mut draft: Option<RuleDraft>,
    viewer: Option<Audience>,
) -> Result<RowRulesView, ServiceError> {
    let shares = &service.shares;
    let shareable = shares.read(principal, ResourceKind::Dataset, &id).await?;
    if let Some(draft) = &mut draft {
        draft.offered = shares
            .values_of(principal, &id, &draft.table, &draft.column)
            .await?;
    }
    let mut preview = None;
    if let Some(audience) = viewer {
        let tables = shares.preview(principal, &id, &audience).await?;
        preview = Some((audience, tables));
    }
    Ok(RowRulesView {
        schema: service
            .catalog
            .open(principal, Some(&id))
            .await?
            .schema()
            .clone(),
        upload_id: id,
        name: shareable.title,
        share: shareable.share,
        draft,
        preview,
        notice: None,
    })
}
