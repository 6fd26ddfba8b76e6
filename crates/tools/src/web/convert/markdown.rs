use html2text::render::TextDecorator;
use url::Url;

/// What a base may add to a link. A long one, repeated for every link, would swell the text.
const MOST_ADDED_BYTES: usize = 300;

/// Writes links in place and in full, so that any page of a long text can be followed.
pub(super) struct Markdown<'a> {
    base: Option<&'a Url>,
    targets: Vec<Option<Url>>,
}

impl<'a> Markdown<'a> {
    /// Without a `base`, links are left as their words.
    pub(super) fn new(base: Option<&'a Url>) -> Self {
        Self { base, targets: Vec::new() }
    }
}

impl TextDecorator for Markdown<'_> {
    type Annotation = ();

    fn decorate_link_start(&mut self, url: &str) -> (String, ()) {
        let target = self.base.filter(|_| !url.starts_with('#')).and_then(|b| b.join(url).ok());
        let target = target.filter(|target| {
            matches!(target.scheme(), "http" | "https")
                && target.as_str().len() <= url.len() + MOST_ADDED_BYTES
        });
        let start = if target.is_some() { "[" } else { "" };
        self.targets.push(target);
        (start.into(), ())
    }

    fn decorate_link_end(&mut self) -> String {
        self.targets.pop().flatten().map(|target| format!("]({target})")).unwrap_or_default()
    }

    fn decorate_em_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_em_end(&self) -> String {
        String::new()
    }

    fn decorate_strong_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_strong_end(&self) -> String {
        String::new()
    }

    fn decorate_strikeout_start(&self) -> (String, ()) {
        ("~~".into(), ())
    }

    fn decorate_strikeout_end(&self) -> String {
        "~~".into()
    }

    fn decorate_code_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_code_end(&self) -> String {
        String::new()
    }

    fn decorate_preformat_first(&self) {}

    fn decorate_preformat_cont(&self) {}

    fn decorate_image(&mut self, _: &str, title: &str) -> (String, ()) {
        (format!("[image: {title}]"), ())
    }

    fn header_prefix(&self, level: usize) -> String {
        "#".repeat(level) + " "
    }

    fn quote_prefix(&self) -> String {
        "> ".into()
    }

    fn unordered_item_prefix(&self) -> String {
        "- ".into()
    }

    fn ordered_item_prefix(&self, number: i64) -> String {
        format!("{number}. ")
    }

    fn make_subblock_decorator(&self) -> Self {
        Self::new(self.base)
    }
}
