//! HTML to light Markdown, without the parts of a page that are not its content.

use std::io::{self, Read};

use html2text::{Element, Handle, RcDom, config};
use url::Url;

use super::markdown::Markdown;
use super::worker::Wanted;

/// Wide enough that no paragraph and no line of code is wrapped.
const WIDTH: usize = 1_000_000;
/// Browsers stop nesting at the same depth.
const MOST_DEPTH: usize = 512;
/// Each of these lengthens every line within it, so a small page could become a huge text.
const INDENTING: [&str; 10] = ["blockquote", "ul", "ol", "dl", "h1", "h2", "h3", "h4", "h5", "h6"];
const MOST_INDENTS: usize = 16;
const HOLDING_ITEMS: [&str; 8] = ["ul", "ol", "dl", "table", "thead", "tbody", "tfoot", "tr"];
const NOT_CONTENT: [&str; 11] = [
    "head", "script", "style", "template", "svg", "nav", "iframe", "select", "canvas", "dialog",
    "noscript",
];

pub(super) fn to_text(html: &str, url: &Url, wanted: &Wanted) -> Result<String, String> {
    let document = parse(Interruptible { rest: html.as_bytes(), wanted })?;
    let named = |name| descendants(&document).filter(move |node| is(node, name));
    let base = named("base").find_map(|node| url.join(&attribute(&node, "href")?).ok());
    let base = base.as_ref().unwrap_or(url);
    let title = named("head").next().and_then(|head| descendants(&head).find(|n| is(n, "title")));
    let title = render(title.map(|node| node.children.take()).unwrap_or_default(), Some(base))?;
    let noscript: Vec<Handle> = named("noscript").flat_map(|node| node.children.take()).collect();

    prune(&document)?;
    let is_main =
        |node: &Handle| is(node, "main") || attribute(node, "role").is_some_and(|r| r == "main");
    let main = descendants(&document).find(is_main);
    let mut text = render(main.map(|node| node.children.take()).unwrap_or_default(), Some(base))?;
    if text.is_empty() {
        text = render(document.children.take(), Some(base))?;
    }
    if text.is_empty() {
        // A page that scripts would fill in usually says so here.
        document.children.replace(noscript);
        prune(&document)?;
        text = render(document.children.take(), Some(base))?;
    }
    Ok(if title.is_empty() { text } else { format!("Title: {title}\n\n{text}") })
}

/// The words of a short piece of HTML.
pub(in crate::web) fn fragment_text(html: &str) -> String {
    let rendered = parse(html.as_bytes()).and_then(|document| {
        prune(&document)?;
        render(document.children.take(), None)
    });
    rendered.unwrap_or_else(|_| html.to_owned())
}

fn parse(html: impl Read) -> Result<Handle, String> {
    Ok(config::plain().parse_html(html).map_err(|error| error.to_string())?.document)
}

fn render(nodes: Vec<Handle>, base: Option<&Url>) -> Result<String, String> {
    let dom = RcDom::default();
    dom.document.children.replace(nodes);
    let config = config::with_decorator(Markdown::new(base));
    let config =
        config.raw_mode(true).allow_width_overflow().link_footnotes(false).unicode_strikeout(false);
    let text =
        config.dom_to_render_tree(&dom).and_then(|tree| config.render_to_string(tree, WIDTH));
    text.map(|text| super::tidy(&text)).map_err(|error| error.to_string())
}

/// Removes what is not content, and makes each table row one line of cells.
fn prune(root: &Handle) -> Result<(), String> {
    let sample = parse(&b"<body> | "[..])?;
    let body = descendants(&sample).find(|node| is(node, "body"));
    let separator = body.map(|body| body.children.take()).unwrap_or_default();
    let mut pending = vec![(root.clone(), 0, 0)];
    while let Some((node, depth, indents)) = pending.pop() {
        let mut children = node.children.take();
        children.retain(|child| {
            let hidden = attribute(child, "hidden").is_some_and(|how| how != "until-found");
            let navigation = attribute(child, "role").is_some_and(|role| role == "navigation");
            !(hidden || navigation || NOT_CONTENT.iter().any(|name| is(child, name)))
        });
        if is(&node, "tr") {
            children = one_cell(children, &separator);
        }
        if let Element { attrs, .. } = &node.data {
            // The renderer's arithmetic overflows on the largest list numbers.
            attrs.borrow_mut().retain(|it| &*it.name.local != "start" || it.value.len() < 10);
        }
        let indents = indents + usize::from(INDENTING.iter().any(|name| is(&node, name)));
        // Lists and tables show only text that is inside their items, so those come first.
        let grace = if HOLDING_ITEMS.iter().any(|name| is(&node, name)) { 4 } else { 0 };
        if depth >= MOST_DEPTH + grace || indents >= MOST_INDENTS + grace {
            children = flattened(children);
        }
        pending.extend(children.iter().map(|child| (child.clone(), depth + 1, indents)));
        node.children.replace(children);
    }
    Ok(())
}

/// The renderer would pad columns to equal widths, or else put each cell on a line of its own.
fn one_cell(mut cells: Vec<Handle>, separator: &[Handle]) -> Vec<Handle> {
    cells.retain(|cell| is(cell, "td") || is(cell, "th"));
    let contents: Vec<Vec<Handle>> = cells.iter().map(|cell| cell.children.take()).collect();
    cells.truncate(1);
    if let Some(cell) = cells.first() {
        let mut row = Vec::new();
        for (column, content) in contents.into_iter().enumerate() {
            row.extend(separator.iter().filter(|_| column > 0).cloned());
            row.extend(content);
        }
        cell.children.replace(row);
    }
    cells
}

/// The text under `nodes`, without the elements around it.
fn flattened(mut nodes: Vec<Handle>) -> Vec<Handle> {
    let mut leaves = Vec::new();
    nodes.reverse();
    while let Some(node) = nodes.pop() {
        if !matches!(node.data, Element { .. }) {
            leaves.push(node);
        } else if !NOT_CONTENT.iter().any(|name| is(&node, name)) {
            nodes.extend(node.children.take().into_iter().rev());
        }
    }
    leaves
}

/// In document order, starting with `root`.
fn descendants(root: &Handle) -> impl Iterator<Item = Handle> + use<> {
    let mut pending = vec![root.clone()];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        pending.extend(node.children.borrow().iter().rev().cloned());
        Some(node)
    })
}

fn is(node: &Handle, tag: &str) -> bool {
    matches!(&node.data, Element { name, .. } if &*name.local == tag)
}

fn attribute(node: &Handle, key: &str) -> Option<String> {
    let Element { attrs, .. } = &node.data else { return None };
    attrs.borrow().iter().find(|each| &*each.name.local == key).map(|each| each.value.to_string())
}

/// Parsing takes time that grows with the square of the nesting, so it must be possible to stop.
struct Interruptible<'a> {
    rest: &'a [u8],
    wanted: &'a Wanted,
}

impl Read for Interruptible<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wanted.check().map_err(io::Error::other)?;
        self.rest.read(buffer)
    }
}
