//! The parts of a Vega-Lite specification that all charts share: colours, styles and locale.

use serde_json::json;

use crate::domain::{Language, Value};
use crate::language::lexicon::french;

/// Okabe and Ito's colours, which people with any common colour blindness can tell apart. Grey
/// replaces their black.
const PALETTE: [&str; 8] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c8c8c", "#f0e442",
];
/// Each series needs a colour of its own.
pub const MAX_SERIES: usize = PALETTE.len();
/// In pixels.
pub const DEFAULT_HEIGHT: usize = 260;

/// What differs from one chart to another.
pub struct Chart {
    pub title: String,
    pub height: usize,
    /// The data, with the fields `x`, `y`, `series` and `tip`.
    pub values: Vec<Value>,
    pub mark: Value,
    /// Without the tooltip and the colour, which are the same for every kind.
    pub encoding: Value,
}

impl Chart {
    pub fn into_specification(self, language: Language) -> Value {
        let mut encoding = self.encoding;
        encoding["tooltip"] = json!({"field": "tip", "type": "nominal"});
        encoding["description"] = json!({"field": "tip", "type": "nominal"});
        if self.values.iter().any(|datum| datum["series"].is_string()) {
            encoding["color"] =
                json!({"field": "series", "type": "nominal", "sort": null, "title": null});
        }
        json!({
            "title": self.title,
            "height": self.height,
            "data": {"values": self.values},
            "mark": self.mark,
            "encoding": encoding,
            "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
            "width": "container",
            "config": config(language),
        })
    }
}

fn config(language: Language) -> Value {
    let locale = match language {
        Language::French => french_locale(),
        // Vega's own locale is English.
        Language::English => json!({}),
    };
    json!({
        "locale": locale,
        "range": {"category": PALETTE},
        "mark": {"color": PALETTE[0], "invalid": "break-paths-show-domains"},
        "view": {"stroke": null},
        "title": {"anchor": "start", "fontSize": 13, "fontWeight": 600, "offset": 12},
        "axis": {
            "domain": false,
            "ticks": false,
            "labelFontSize": 12,
            "labelPadding": 6,
            "labelSeparation": 6,
            "labelLimit": 140,
            "titleFontWeight": 500,
            "titlePadding": 10,
        },
        "legend": {"orient": "bottom", "columns": 3, "labelFontSize": 12},
    })
}

fn french_locale() -> Value {
    json!({
        "number": {
            "decimal": ",",
            "thousands": "\u{202f}",
            "grouping": [3],
            "currency": ["", "\u{a0}€"],
        },
        "time": {
            "dateTime": "%A %e %B %Y à %X",
            "date": "%d/%m/%Y",
            "time": "%H:%M:%S",
            "periods": ["AM", "PM"],
            "days": french::WEEKDAY_NAMES,
            "shortDays": french::SHORT_WEEKDAY_NAMES,
            "months": french::MONTH_NAMES,
            "shortMonths": french::SHORT_MONTH_NAMES,
        },
    })
}
