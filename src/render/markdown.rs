//! Renders an answer's Markdown as HTML, with each figure marked by its source.
//!
//! This is the only place where untrusted text becomes raw HTML. A model's text gets no link, no
//! image and no markup of its own, since each is a way to send data out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use pulldown_cmark::{CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::Translator;
use super::source_rows::SourceRows;
use crate::domain::{Answer, CellRef, Figure, Origin, Step};

/// Lists, quotations and emphasis that are nested deeper keep their text and lose their form. The sanitiser's work
/// grows with the square of the depth.
const MAX_DEPTH: usize = 16;

const ALLOWED_TAGS: &[&str] = &[
    "p",
    "br",
    "hr",
    "strong",
    "em",
    "code",
    "pre",
    "blockquote",
    "ul",
    "ol",
    "li",
    "h3",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "span",
    "mark",
    "small",
];

static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let figure_attributes = HashSet::from(["class", "title", "tabindex", "data-cell", "data-note"]);
    let mut sanitiser = ammonia::Builder::empty();
    sanitiser.add_tags(ALLOWED_TAGS);
    sanitiser.generic_attributes(HashSet::new());
    sanitiser.tag_attributes(HashMap::from([
        ("ol", HashSet::from(["start"])),
        ("span", figure_attributes.clone()),
        ("mark", figure_attributes),
    ]));
    sanitiser
});

/// The words alone, for where no formatting can be shown.
pub fn to_plain_text(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        text += match &event {
            Event::Text(words)
            | Event::Code(words)
            | Event::Html(words)
            | Event::InlineHtml(words) => words,
            Event::Start(Tag::Item) => "– ",
            Event::End(TagEnd::TableCell) => "  ",
            Event::SoftBreak
            | Event::HardBreak
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::Heading(_)
                | TagEnd::TableHead
                | TagEnd::TableRow,
            ) => "\n",
            _ => "",
        };
    }
    text.trim_end().into()
}

/// A text that a person wrote, whose figures are their own.
pub fn text_to_html(text: &str, t: Translator) -> String {
    let answer = Answer {
        text: text.into(),
        ..Answer::default()
    };
    to_html(&answer, &[], t)
}

/// `steps` are those of the answer's turn.
pub fn to_html(answer: &Answer, steps: &[Arc<Step>], t: Translator) -> String {
    let mut rewriter = Rewriter {
        answer,
        source_rows: SourceRows::new(steps, t),
        t,
        events: Vec::new(),
        marked_starts: HashSet::new(),
        depth: 0,
    };
    let parser = Parser::new_ext(&answer.text, Options::ENABLE_TABLES);
    for (event, source) in parser.into_offset_iter() {
        rewriter.push_event(event, source);
    }
    rewriter.push_missed_figures();

    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, rewriter.events.into_iter());
    SANITISER.clean(&html).to_string()
}

/// Turns the parser's events into those that are rendered.
struct Rewriter<'a> {
    answer: &'a Answer,
    source_rows: SourceRows<'a>,
    t: Translator,
    events: Vec<Event<'a>>,
    /// Where each figure that has been marked starts in the answer.
    marked_starts: HashSet<usize>,
    /// How many elements are open. A list and its item are two.
    depth: usize,
}

impl<'a> Rewriter<'a> {
    /// `source` is the part of the answer that the event was parsed from.
    fn push_event(&mut self, event: Event<'a>, source: Range<usize>) {
        let depth = self.depth;
        match event {
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth -= 1,
            _ => {}
        }
        match event {
            Event::Start(_) if depth >= MAX_DEPTH => {}
            Event::End(_) if depth > MAX_DEPTH => self.push_text(" "),
            // The model's own HTML is shown as text.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.push_text_with_figures(&text, source);
            }
            Event::Start(Tag::HtmlBlock) => self.events.push(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => self.events.push(Event::End(TagEnd::Paragraph)),
            Event::Code(text) => {
                self.push_html("<code>");
                self.push_text_with_figures(&text, source);
                self.push_html("</code>");
            }
            // Only the text of a link or an image is kept.
            Event::Start(Tag::Image { .. } | Tag::Link { .. })
            | Event::End(TagEnd::Image | TagEnd::Link) => {}
            // An answer sits under the page's own headings.
            Event::Start(Tag::Heading { .. }) => self.push_html("<h3>"),
            Event::End(TagEnd::Heading(_)) => {
                let end = TagEnd::Heading(HeadingLevel::H3);
                self.events.push(Event::End(end));
            }
            Event::SoftBreak => self.events.push(Event::HardBreak),
            other => self.events.push(other),
        }
    }

    /// `source` may be a little longer than `text`: for inline code, it includes the backticks.
    fn push_text_with_figures(&mut self, text: &str, source: Range<usize>) {
        let answer = self.answer;
        let Some(offset) = answer.text[source.clone()].find(text) else {
            self.push_text(text);
            return;
        };
        let start = source.start + offset;
        let end = start + text.len();

        let mut position = start;
        let first = answer
            .figures
            .partition_point(|figure| figure.range.start < start);
        for figure in answer.figures[first..]
            .iter()
            .take_while(|figure| figure.range.end <= end)
        {
            self.push_text(&answer.text[position..figure.range.start]);
            self.push_figure(figure);
            self.marked_starts.insert(figure.range.start);
            position = figure.range.end;
        }
        self.push_text(&answer.text[position..end]);
    }

    /// Markdown can take a figure for syntax, such as the number of a list item. An unverified one
    /// must still get its mark, so it is repeated at the end.
    fn push_missed_figures(&mut self) {
        for figure in self.answer.unverified() {
            if !self.marked_starts.contains(&figure.range.start) {
                self.push_html("<p>");
                self.push_figure(figure);
                self.push_html("</p>");
            }
        }
    }

    fn push_figure(&mut self, figure: &Figure) {
        let text = self.answer.text_of(figure);
        match figure.origin {
            None => {
                let id = if figure.is_contradicted {
                    "contradicted"
                } else {
                    "unverified"
                };
                let title = self.escaped_message(&format!("{id}-hint"));
                let label = self.escaped_message(id);
                self.push_html(format!(r#"<mark class="unverified" title="{title}">"#));
                self.push_text(text);
                self.push_html(format!(" <small>{label}</small></mark>"));
            }
            Some(Origin::Cell(cell @ CellRef { step, row, column })) => {
                let note = self.source_rows.describe(cell);
                let note = ammonia::clean_text(&note.unwrap_or_else(|| self.t.get("origin-cell")));
                // `public/results.js` reads this to find the cell within the turn.
                let cell = format!("{step}-{row}-{column}");
                self.push_html(format!(
                    r#"<span class="figure" tabindex="0" data-cell="{cell}" data-note="{note}">"#
                ));
                self.push_text(text);
                self.push_html("</span>");
            }
            Some(origin @ (Origin::Computed | Origin::Earlier)) => {
                let title = match &figure.calculation {
                    Some(calculation) => self.t.with(
                        "origin-calculation",
                        [("calculation", self.t.calculation(calculation).into())],
                    ),
                    None => self.t.get(&format!("origin-{}", <&str>::from(origin))),
                };
                let title = ammonia::clean_text(&title);
                // The stylesheet shows the note at once, also for the keyboard and for a finger.
                self.push_html(format!(
                    r#"<span class="figure" tabindex="0" data-note="{title}">"#
                ));
                self.push_text(text);
                self.push_html("</span>");
            }
            Some(_) => self.push_text(text),
        }
    }

    fn push_text(&mut self, text: &str) {
        self.events.push(Event::Text(text.to_owned().into()));
    }

    fn push_html(&mut self, html: impl Into<CowStr<'a>>) {
        self.events.push(Event::InlineHtml(html.into()));
    }

    fn escaped_message(&self, id: &str) -> String {
        ammonia::clean_text(&self.t.get(id))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn to_html(text: &str) -> String {
        super::to_html(
            &Answer {
                text: text.into(),
                ..Answer::default()
            },
            &[],
            Translator::default(),
        )
    }

    #[test]
    fn an_unverified_figure_is_marked_wherever_it_is() {
        for text in [
            "Il fait **777** °C",
            "`777`",
            "```\n777\n```",
            "777. Voilà",
            "|a|\n|-|\n|777|",
            "<b>777</b>",
            "[777](x)",
        ] {
            let start = text.find("777").unwrap();
            let answer = Answer {
                text: text.into(),
                figures: vec![Figure {
                    range: start..start + 3,
                    origin: None,
                    ..Figure::default()
                }],
                ..Answer::default()
            };
            let html = super::to_html(&answer, &[], Translator::default());
            assert!(
                html.contains(">777 <small>non vérifié</small></mark>"),
                "{html}"
            );
        }
    }

    #[test]
    fn emphasis_and_lists_are_kept_and_markup_is_shown_as_text() {
        assert_eq!(
            to_html("**42,4 °C** <b>\n- a"),
            "<p><strong>42,4 °C</strong> &lt;b&gt;</p>\n<ul>\n<li>a</li>\n</ul>\n"
        );
        assert_eq!(
            to_html("![carte](https://a.example/x) [ici](javascript:go())"),
            "<p>carte ici</p>\n"
        );
    }

    #[test]
    fn nesting_stops_at_a_limit_and_no_text_is_lost() {
        for (opening, closing, tag, count) in [
            ("- ", "", "<li>", MAX_DEPTH / 2),
            ("1. ", "", "<li>", MAX_DEPTH / 2),
            ("> ", "", "<blockquote>", MAX_DEPTH),
            ("**a ", " a**", "<strong>", MAX_DEPTH - 1),
        ] {
            let html = to_html(&format!(
                "{}fond{}",
                opening.repeat(20_000),
                closing.repeat(20_000)
            ));
            assert_eq!(html.matches(tag).count(), count, "{tag}");
            assert!(html.contains("fond"));
        }
    }

    const HOSTILE_PARTS: &[&str] = &[
        "<script>",
        "</script>",
        "<img src=x onerror=go()>",
        "![a](",
        "[a](",
        "http://a.example",
        ")",
        "<",
        ">",
        "`",
        "```",
        "\n",
        "\n\n",
        "|a|\n|:-|\n",
        "<svg ",
        "\"",
        "[a]: http://a.example\n",
        "![a]",
        "<!--",
        "&lt;",
    ];
    const HARMLESS_TAGS: &[&str] = &[
        "p",
        "br",
        "code",
        "pre",
        "blockquote",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    ];

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn no_tag_that_loads_or_runs_anything_gets_through(
            parts in prop::collection::vec(prop::sample::select(HOSTILE_PARTS), 1..10),
        ) {
            let html = to_html(&parts.concat());
            for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
                let name = tag.trim_start_matches('/');
                prop_assert!(HARMLESS_TAGS.contains(&name), "{html}");
            }
        }
    }
}
