//! The buttons that break down a change between two periods.

use leptos::prelude::*;

use super::context::TurnContext;
use super::fields::key_field;
use crate::domain::{Change, Turn};

const MAX_FIRST_BUTTONS: usize = 3;

/// The most telling change of each measure has a button, and the others are folded away.
pub fn why_buttons(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    let changes = &turn.answer.changes;
    let measure = |change: &Change| (change.cell.step, change.cell.column);
    let (mut measures, mut first, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (index, change) in changes.iter().enumerate() {
        let button = view! {
            <button class="outline" name="change" value=index.to_string()>
                <b>{t.get("why")}</b>
                " "
                {t.change(turn, change)}
            </button>
        };
        if measures.contains(&measure(change)) || measures.len() == MAX_FIRST_BUTTONS {
            others.push(button);
        } else {
            measures.push(measure(change));
            first.push(button);
        }
    }
    let others = (!others.is_empty()).then(|| view! { <details><summary class="link">{t.get("why-more")}</summary> {others}</details> });
    let form = view! {
        <form class="why" method="post" action=context.turn_path(turn, "why") data-in-place="">
            {key_field()}
            {first}
            {others}
        </form>
    };
    (!changes.is_empty()).then(|| form.into_any())
}
