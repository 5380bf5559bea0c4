//! One page of a result's table. Sorting and paging are links, which the script follows in place.

use leptos::prelude::*;

use super::context::StepContext;
use super::icon::{self, Icon};
use super::table::{alignment, column_label, table_body};
use crate::render::field::Field;
use crate::render::paging::{Paging, ROWS_PER_PAGE, TablePage};

pub fn grid(
    result: &StepContext,
    fields: &[Field],
    paging: Paging,
    caption: Option<String>,
) -> AnyView {
    let t = result.context.t;
    let table = &result.step.table;
    let page = paging.apply(table, fields);
    let headings = fields
        .iter()
        .enumerate()
        .map(|(index, field)| heading(result, index, field, page.paging));
    let is_cut = table.truncated || table.limit_reached;
    let partial_sort = (is_cut && paging.sort.is_some()).then(|| {
        view! { <p class="partial-sort" role="status">{t.count("partial-sort", table.rows.len())}</p> }
    });
    view! {
        <div class="grid">
            {partial_sort}
            <div class="rows" tabindex="0" role="group" aria-label=t.get("result")>
                <table>
                    {caption.map(|text| view! { <caption class="hint">{text}</caption> })}
                    <thead>
                        <tr>{headings.collect_view()}</tr>
                    </thead>
                    {table_body(t, table, fields, &page.rows)}
                </table>
            </div>
            {pager(result, &page)}
        </div>
    }
    .into_any()
}

fn page_url(result: &StepContext, paging: Paging) -> String {
    format!("{}?{}", result.path(), paging.to_query())
}

/// A column's heading. Clicking it sorts by that column, and clicking again reverses the order.
fn heading(result: &StepContext, index: usize, field: &Field, paging: Paging) -> AnyView {
    let step = &result.step;
    let column = &step.table.columns[index];
    let is_sorted = paging.sort == Some(index);
    let sort_order = if !is_sorted {
        None
    } else if paging.descending {
        Some("descending")
    } else {
        Some("ascending")
    };

    let label = column_label(field);
    let content = if step.table.rows.len() > 1 {
        let sorted = Paging {
            sort: Some(index),
            descending: is_sorted && !paging.descending,
            ..Paging::default()
        };
        let href = page_url(result, sorted);
        view! { <a href=href data-key=format!("sort-{index}")>{label}</a> }.into_any()
    } else {
        label.into_any()
    };
    view! {
        <th scope="col" class=alignment(field) aria-sort=sort_order title=column.name.clone()>
            {content}
        </th>
    }
    .into_any()
}

/// `None` if the table fits on one page.
fn pager(result: &StepContext, page: &TablePage) -> Option<AnyView> {
    let t = result.context.t;
    let total_rows = result.step.table.rows.len();
    if total_rows <= ROWS_PER_PAGE {
        return None;
    }
    let number = page.paging.page;
    let first_row = number * ROWS_PER_PAGE + 1;
    let last_row = number * ROWS_PER_PAGE + page.rows.len();
    let range = [
        ("first", first_row.into()),
        ("last", last_row.into()),
        ("rows", t.count("rows", total_rows).into()),
    ];
    let link = |name, number| {
        let target = Paging {
            page: number,
            ..page.paging
        };
        pager_link(result, name, target)
    };
    let has_previous = number > 0;
    let has_next = last_row < total_rows;
    let pager = view! {
        <p class="pager hint">
            {has_previous.then(|| link("previous-page", number - 1))}
            <span>{t.with("page-range", range)}</span>
            {has_next.then(|| link("next-page", number + 1))}
        </p>
    };
    Some(pager.into_any())
}

/// `name` is the link's class, and also the id of its label's message.
fn pager_link(result: &StepContext, name: &'static str, target: Paging) -> AnyView {
    view! {
        <a
            class=format!("button quiet {name}")
            href=page_url(result, target)
            data-key=name
            aria-label=result.context.t.get(name)
        >
            <Icon shape=icon::CHEVRON />
        </a>
    }
    .into_any()
}
