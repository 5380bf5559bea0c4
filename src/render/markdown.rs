//! The only source of raw HTML. A model's text gets no link, no image and no markup of its own, since each is a way to
//! send data out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::Translator;
use crate::domain::{Answer, CellRef, Figure, Origin};

static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let tags = "p br hr strong em code pre blockquote ul ol li h3 table thead tbody tr th td span mark small";
    let marks = HashSet::from(["class", "title", "tabindex", "data-cell"]);
    let mut sanitiser = ammonia::Builder::empty();
    sanitiser
        .tags(tags.split(' ').collect())
        .generic_attributes(HashSet::new());
    sanitiser.tag_attributes(HashMap::from([
        ("ol", HashSet::from(["start"])),
        ("span", marks.clone()),
        ("mark", marks),
    ]));
    sanitiser
});

/// How a figure and its cell find each other within a turn.
pub fn cell_id(CellRef { step, row, column }: CellRef) -> String {
    format!("{step}-{row}-{column}")
}

pub fn to_html(answer: &Answer, t: Translator) -> String {
    let (mut events, mut marked) = (Vec::new(), Vec::new());
    let parser = Parser::new_ext(&answer.text, Options::ENABLE_TABLES).into_offset_iter();
    for (event, range) in parser {
        let mut with_marks =
            |text: CowStr| mark_figures(&text, range.clone(), answer, t, &mut marked);
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                events.extend(with_marks(text))
            }
            Event::Code(text) => events.extend(
                [
                    vec![markup("<code>")],
                    with_marks(text),
                    vec![markup("</code>")],
                ]
                .concat(),
            ),
            Event::Start(Tag::HtmlBlock) => events.push(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::Paragraph)),
            Event::Start(Tag::Image { .. } | Tag::Link { .. })
            | Event::End(TagEnd::Image | TagEnd::Link) => {}
            // An answer sits under the page's own headings.
            Event::Start(Tag::Heading { .. }) => events.push(markup("<h3>")),
            Event::End(TagEnd::Heading(_)) => {
                events.push(Event::End(TagEnd::Heading(HeadingLevel::H3)))
            }
            Event::SoftBreak => events.push(Event::HardBreak),
            other => events.push(other),
        }
    }
    // Markdown can swallow a figure, as the number of a list for example. It must not escape its mark that way.
    for figure in answer
        .unverified()
        .filter(|figure| !marked.contains(&figure.range.start))
    {
        events.extend(
            [
                vec![markup("<p>")],
                marked_figure(answer.text_of(figure), figure, t),
                vec![markup("</p>")],
            ]
            .concat(),
        );
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    SANITISER.clean(&html).to_string()
}

fn markup(html: impl Into<CowStr<'static>>) -> Event<'static> {
    Event::InlineHtml(html.into())
}

/// `text` is what the parser made of `source`, which may be a little longer: inline code has its backticks.
fn mark_figures(
    text: &str,
    source: Range<usize>,
    answer: &Answer,
    t: Translator,
    marked: &mut Vec<usize>,
) -> Vec<Event<'static>> {
    let plain = |text: &str| Event::Text(text.to_owned().into());
    let Some(start) = answer.text[source.clone()]
        .find(text)
        .map(|offset| source.start + offset)
    else {
        return vec![plain(text)];
    };
    let (mut events, mut copied) = (Vec::new(), 0);
    for figure in answer
        .figures
        .iter()
        .filter(|figure| start <= figure.range.start && figure.range.end <= start + text.len())
    {
        events.push(plain(&text[copied..figure.range.start - start]));
        events.extend(marked_figure(answer.text_of(figure), figure, t));
        marked.push(figure.range.start);
        copied = figure.range.end - start;
    }
    events.push(plain(&text[copied..]));
    events
}

fn marked_figure(text: &str, figure: &Figure, t: Translator) -> Vec<Event<'static>> {
    let text = Event::Text(text.to_owned().into());
    let hint = |id: &str| ammonia::clean_text(&t.get(id));
    let (open, close) = match figure.origin {
        None => (
            format!(
                r#"<mark class="unverified" title="{}">"#,
                hint("unverified-hint")
            ),
            format!(" <small>{}</small></mark>", hint("unverified")),
        ),
        Some(Origin::Cell(cell)) => (
            format!(
                r#"<span class="figure" tabindex="0" data-cell="{}" title="{}">"#,
                cell_id(cell),
                hint("origin-cell")
            ),
            "</span>".into(),
        ),
        Some(origin @ (Origin::Computed | Origin::Earlier)) => (
            format!(
                r#"<span class="figure" title="{}">"#,
                hint(&format!("origin-{}", <&str>::from(origin)))
            ),
            "</span>".into(),
        ),
        Some(_) => return vec![text],
    };
    vec![markup(open), text, markup(close)]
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
                }],
                ..Answer::default()
            };
            let html = super::to_html(&answer, Translator::default());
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

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn no_tag_that_loads_or_runs_anything_gets_through(
            parts in prop::collection::vec(prop::sample::select(vec![
                "<script>", "</script>", "<img src=x onerror=go()>", "![a](", "[a](", "http://a.example", ")", "<", ">", "`",
                "```", "\n", "\n\n", "|a|\n|:-|\n", "<svg ", "\"", "[a]: http://a.example\n", "![a]", "<!--", "&lt;",
            ]), 1..10),
        ) {
            let html = to_html(&parts.concat());
            for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
                let name = tag.trim_start_matches('/');
                prop_assert!(["p", "br", "code", "pre", "blockquote", "table", "thead", "tbody", "tr", "th", "td"].contains(&name), "{html}");
            }
        }
    }
}
