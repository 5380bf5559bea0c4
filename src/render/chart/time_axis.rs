//! The axis of a chart over time.

use serde_json::json;

use super::timeline::{TimeScale, Timeline};
use crate::domain::{Language, Value};
use crate::render::Translator;

/// Up to this many periods, each has its own tick.
const MAX_TICKS: usize = 24;
/// In pixels. It leaves room for the labels of the first and the last point.
const PADDING: usize = 18;

pub fn time_channel(timeline: &Timeline, t: Translator) -> Value {
    let letter = Value::from(t.get("quarter-letter"));
    let label = match timeline.scale {
        TimeScale::Months if own_ticks(timeline).is_some() => {
            "[utcFormat(datum.value, '%b'), utcFormat(datum.value, '%Y')]".into()
        }
        TimeScale::Instants | TimeScale::Months => return date_channel(t.language()),
        TimeScale::Numbers => "format(datum.value, 'd')".into(),
        TimeScale::MonthsOfYear => "monthAbbrevFormat((datum.value - 1) % 12)".into(),
        TimeScale::QuartersOfYear => format!("{letter} + ((datum.value - 1) % 4 + 1)"),
        TimeScale::Quarters => {
            format!("[{letter} + (datum.value % 4 + 1), '' + floor(datum.value / 4)]")
        }
    };
    let mut axis = json!({"grid": false, "labelExpr": label, "tickMinStep": 1, "tickCount": 12, "labelOverlap": true, "labelFlush": false});
    if let Some(ticks) = own_ticks(timeline).filter(|_| timeline.scale != TimeScale::Numbers) {
        axis["values"] = ticks.into();
    }
    json!({
        "field": "x",
        "type": "quantitative",
        "title": null,
        "scale": {"zero": false, "nice": false, "padding": PADDING},
        "axis": axis,
    })
}

fn own_ticks(timeline: &Timeline) -> Option<Vec<f64>> {
    let mut positions: Vec<_> = timeline.positions.iter().flatten().copied().collect();
    positions.sort_by(f64::total_cmp);
    positions.dedup();
    (positions.len() <= MAX_TICKS).then_some(positions)
}

fn date_channel(language: Language) -> Value {
    let day = match language {
        Language::French => "%-d %b",
        Language::English => "%b %-d",
    };
    let formats = json!({
        "year": "%Y",
        "quarter": "%b %Y",
        "month": "%b %Y",
        "week": day,
        "date": day,
        "hours": "%H:%M",
        "minutes": "%H:%M",
    });
    let axis = json!({"grid": false, "tickCount": 7, "format": formats, "labelOverlap": true, "labelFlush": false});
    json!({
        "field": "x",
        "type": "temporal",
        "title": null,
        // The browser's time zone must not move a date to another day.
        "scale": {"type": "utc", "padding": PADDING},
        "axis": axis,
    })
}
