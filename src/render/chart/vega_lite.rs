//! The parts of a Vega-Lite specification that all charts share: colours, styles and locale.

use serde_json::json;

use crate::domain::{Language, Value};
use crate::language::lexicon::french;

/// Okabe and Ito's colours, which people with any common colour blindness can tell apart. Grey
/// replaces their black.
pub const PALETTE: [&str; 8] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c8c8c", "#f0e442",
];
/// Each series needs a colour of its own.
pub const MAX_SERIES: usize = PALETTE.len();
/// In pixels.
pub const DEFAULT_HEIGHT: usize = 260;

/// Roughly how wide a character of a label is, and the room between two labels, in pixels.
const CHARACTER_WIDTH: f64 = 5.8;
const LABEL_GAP: f64 = 3.0;
const POSITION_CHANNELS: [&str; 4] = ["x", "y", "xOffset", "yOffset"];

/// What differs from one chart to another.
pub struct Chart {
    /// What is drawn, such as "Rainfall (mm) by month".
    pub subject: String,
    pub height: usize,
    /// The data, with the fields `x`, `y`, `series` and `tip`, and `label` if it has labels.
    pub values: Vec<Value>,
    pub mark: Value,
    /// Without the tooltip, and the colour of the series, which are the same for every kind.
    pub encoding: Value,
    pub labels: Option<Labels>,
}

pub struct ChartHeading {
    pub title: String,
    /// The conditions that the title leaves out, and how the result was cut.
    pub notes: Vec<String>,
}

/// What the page needs to make an image that can be read away from its answer.
pub struct Annotations {
    pub cautions: Vec<String>,
    /// Makes the name of a file from the chart's title.
    pub file_name: Box<dyn Fn(&str) -> String>,
}

/// The layer that writes each value beside its mark.
pub struct Labels(Value);

impl Labels {
    /// `style` has properties of the text. The labels show only if `count` of them fit across the chart.
    pub fn new(chart: &Chart, mut style: Value, count: usize) -> Self {
        let lengths = chart
            .values
            .iter()
            .filter_map(|datum| datum["label"].as_str())
            .map(|label| label.chars().count());
        let width =
            count as f64 * (lengths.max().unwrap_or_default() as f64 * CHARACTER_WIDTH + LABEL_GAP);
        style["type"] = "text".into();
        style["fontSize"] = 11.into();
        style["aria"] = false.into();
        style["opacity"] = json!({"expr": format!("width >= {width:.0} ? 1 : 0")});
        let mut encoding = json!({"text": {"field": "label", "type": "nominal"}});
        for channel in POSITION_CHANNELS {
            if let Some(position) = chart.encoding.get(channel) {
                encoding[channel] = position.clone();
            }
        }
        Self(
            json!({"transform": [{"filter": "isValid(datum.label)"}], "mark": style, "encoding": encoding}),
        )
    }

    /// Above each point, or under one that is in a dip, where the line would cross its label.
    pub fn beside_points(chart: &Chart) -> Self {
        let style = json!({"baseline": "middle", "dy": {"expr": "datum.isDip ? 13 : -12"}});
        Self::new(chart, style, chart.values.len())
    }

    /// Past the end of each bar. A negative bar has its label on the other side of zero, where there is room.
    pub fn at_ends(chart: &Chart, is_vertical: bool) -> Self {
        let (mut labels, channel) = match is_vertical {
            true => (
                Self::new(
                    chart,
                    json!({"baseline": "bottom", "dy": -3}),
                    chart.values.len(),
                ),
                "y",
            ),
            false => (Self::new(chart, json!({"align": "left", "dx": 4}), 0), "x"),
        };
        let end =
            json!({"calculate": "isValid(datum.base) ? datum.y : max(datum.y, 0)", "as": "end"});
        labels.0["transform"] = json!([labels.0["transform"][0], end]);
        labels.0["encoding"][channel]["field"] = "end".into();
        labels
    }
}

/// The encoding of names, in the order of the data. Names that stand side by side are thinned out to fit.
pub fn names_channel(field: &str, is_across: bool) -> Value {
    let mut axis = json!({"labelAngle": 0, "labelOverlap": is_across});
    if is_across {
        axis["labelExpr"] = "split(datum.label, ' ')".into();
    }
    json!({
        "field": field,
        "type": "nominal",
        "sort": null,
        "title": null,
        "scale": {"paddingInner": 0.25},
        "axis": axis,
    })
}

impl Chart {
    pub fn into_specification(
        self,
        heading: ChartHeading,
        annotations: Option<Annotations>,
        language: Language,
    ) -> Value {
        let mut encoding = self.encoding;
        encoding["tooltip"] = json!({"field": "tip", "type": "nominal"});
        encoding["description"] = json!({"field": "tip", "type": "nominal"});
        let has_series = self.values.iter().any(|datum| datum["series"].is_string());
        if has_series && encoding.get("color").is_none() {
            encoding["color"] =
                json!({"field": "series", "type": "nominal", "sort": null, "title": null});
        }
        let mut specification = json!({
            "title": heading.title,
            "height": self.height,
            "data": {"values": self.values},
            "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
            "width": "container",
            // Vega underestimates how far a label runs past the longest bar.
            "padding": {"left": 5, "top": 5, "right": 16, "bottom": 5},
            "config": config(language),
            "usermeta": {"notes": heading.notes},
        });
        match self.labels.filter(|_| annotations.is_some()) {
            Some(Labels(labels)) => {
                specification["layer"] = json!([{"mark": self.mark, "encoding": encoding}, labels])
            }
            None => {
                specification["mark"] = self.mark;
                specification["encoding"] = encoding;
            }
        }
        if let Some(annotations) = annotations {
            specification["usermeta"]["cautions"] = annotations.cautions.into();
            specification["usermeta"]["fileName"] = (annotations.file_name)(&heading.title).into();
        }
        specification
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
        "title": {"anchor": "start", "frame": "bounds", "fontSize": 13, "fontWeight": 600, "subtitleFontSize": 12, "offset": 12},
        "axis": {
            "domain": false,
            "ticks": false,
            "labelFontSize": 12,
            "labelPadding": 6,
            "labelSeparation": 6,
            "labelLimit": 260,
            "titleFontWeight": 500,
            "titlePadding": 10,
        },
        "legend": {"orient": "bottom", "columns": 3, "labelFontSize": 12, "labelLimit": 0},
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
