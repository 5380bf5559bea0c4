//! What a person should know before relying on an answer.

use leptos::prelude::*;

use super::context::TurnContext;
use super::icon::{self, Icon};
use super::paths;
use crate::domain::{Caution, Turn};

pub fn cautions(turn: &Turn, context: &TurnContext) -> Vec<AnyView> {
    let cautions = turn.answer.cautions.iter();
    cautions
        .map(|found| caution(found, turn, context))
        .collect()
}

fn caution(caution: &Caution, turn: &Turn, context: &TurnContext) -> AnyView {
    let t = context.t;
    let code = caution.doubt.check().code();
    let rows_button = caution.rows_sql.clone().map(|sql| {
        let title = t.with("caution-rows-title", [("check", t.get(&format!("check-{code}")).into())]);
        view! {
            <form method="post" action=paths::action(&context.conversation_id, "query") data-in-place="">
                <input type="hidden" name="sql" value=sql />
                <input type="hidden" name="title" value=title />
                <button class="link">{t.get("caution-rows")}</button>
            </form>
        }
    });
    view! {
        <div class="caution" role="note" data-code=code>
            <Icon shape=icon::WARNING />
            <div>
                <p><strong>{t.get("caution")}</strong> " " {t.caution(turn, caution)}</p>
                {rows_button}
            </div>
        </div>
    }
    .into_any()
}
