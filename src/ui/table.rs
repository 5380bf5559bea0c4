use leptos::prelude::*;

use super::icon::{self, Icon};
use super::result::Shown;
use crate::domain::text::clip;
use crate::domain::{Column, Value};
use crate::language::numbers;
use crate::render::Translator;
use crate::render::paging::{Paging, ROWS_PER_PAGE};

const MAX_CELL_BYTES: usize = 1000;

/// One page of a result. Sorting and paging are links, which the script follows in place.
#[component]
pub fn Grid(shown: Shown, paging: Paging) -> impl IntoView {
    let (t, step) = (shown.context.t, &shown.step);
    let table = &step.table;
    let (paging, rows) = paging.apply(table);
    let address = |paging: Paging| format!("{}?{}", shown.path(), paging.to_query());

    let heading = |(index, column): (usize, &Column)| {
        let is_sorted = paging.sort == Some(index);
        let order = is_sorted.then_some(if paging.descending {
            "descending"
        } else {
            "ascending"
        });
        let next = Paging {
            sort: Some(index),
            descending: is_sorted && !paging.descending,
            ..Paging::default()
        };
        let unit = step
            .unit(index)
            .map(|unit| view! { " " <span class="hint">{unit.to_owned()}</span> });
        let name = view! { {t.heading(step, index)} {unit} };
        let name = match table.rows.len() {
            0 | 1 => name.into_any(),
            _ => view! { <a href=address(next) data-key=format!("sort-{index}")>{name}</a> }
                .into_any(),
        };
        view! { <th scope="col" class=alignment(column) aria-sort=order title=column.name.clone()>{name}</th> }
    };

    let (first, last) = (
        paging.page * ROWS_PER_PAGE + 1,
        paging.page * ROWS_PER_PAGE + rows.len(),
    );
    let turn_to = |page: Option<usize>, key: &'static str| {
        page.map(|page| {
            let address = address(Paging { page, ..paging });
            view! { <a class=format!("button quiet {key}") href=address data-key=key aria-label=t.get(key)><Icon shape=icon::CHEVRON /></a> }
        })
    };
    let pager = (table.rows.len() > ROWS_PER_PAGE).then(|| {
        view! {
            <p class="pager hint">
                {turn_to(paging.page.checked_sub(1), "previous-page")}
                <span>{t.with("page-range", [("first", first.into()), ("last", last.into()), ("rows", t.count("rows", table.rows.len()).into())])}</span>
                {turn_to((last < table.rows.len()).then_some(paging.page + 1), "next-page")}
            </p>
        }
    });
    view! {
        <div class="grid" data-page=address(paging)>
            <div class="rows" tabindex="0" role="group" aria-label=t.get("result")>
                <table>
                    <thead>
                        <tr>{table.columns.iter().enumerate().map(heading).collect_view()}</tr>
                    </thead>
                    {body(t, rows.iter().map(|&index| (index, &table.rows[index])), &table.columns)}
                </table>
            </div>
            {pager}
        </div>
    }
    .into_any()
}

pub fn cuts(shown: &Shown) -> Vec<String> {
    shown
        .context
        .t
        .cuts(&shown.step, usize::MAX, MAX_CELL_BYTES)
}

pub fn alignment(column: &Column) -> &'static str {
    if column.is_numeric() {
        "number"
    } else {
        "text"
    }
}

/// The rows of the table, or of one page of it, each with its index.
pub fn body<'a>(
    t: Translator,
    rows: impl Iterator<Item = (usize, &'a Vec<Value>)>,
    columns: &[Column],
) -> AnyView {
    let rows: Vec<_> = rows.collect();
    let decimals = |index: usize| {
        numbers::shared_decimals(rows.iter().map(|(_, row)| &row[index]))
            .filter(|_| columns[index].is_float())
    };
    let decimals: Vec<_> = (0..columns.len()).map(decimals).collect();
    let cell = |(index, value): (usize, &Value)| {
        let column = &columns[index];
        let class = if value.is_null() {
            format!("null {}", alignment(column))
        } else {
            alignment(column).into()
        };
        let exact = (column.is_float() && value.is_number()).then(|| value.to_string());
        let text = value.as_f64().zip(decimals[index]).map_or_else(
            || t.cell(value, column),
            |(number, places)| t.decimal(number, places),
        );
        view! { <td class=class title=exact>{clip(&text, MAX_CELL_BYTES).into_owned()}</td> }
    };
    let row = |(index, row): &(usize, &Vec<Value>)| view! { <tr data-row=index.to_string()>{row.iter().enumerate().map(cell).collect_view()}</tr> };
    view! { <tbody>{rows.iter().map(row).collect_view()}</tbody> }.into_any()
}
