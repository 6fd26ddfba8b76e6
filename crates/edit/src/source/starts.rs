//! Where each line starts. Counting line feeds is many times faster than listing them, and most
//! edits look at few lines, so each stretch of the text is listed only when it is first needed.

use std::cell::OnceCell;

const STRETCH_BYTES: usize = 4096;

pub(super) struct Starts<'a> {
    bytes: &'a [u8],
    /// Where the first line starts: after a byte order mark.
    first: usize,
    /// For each stretch, and then for the end, how many line feeds come before it.
    feeds_before: Vec<usize>,
    stretches: Vec<OnceCell<Vec<usize>>>,
    all: OnceCell<Vec<usize>>,
    pub(super) lines: usize,
}

impl<'a> Starts<'a> {
    pub(super) fn new(bytes: &'a [u8], first: usize) -> Self {
        let (mut feeds_before, mut feeds) = (vec![0], 0);
        for stretch in bytes.chunks(STRETCH_BYTES) {
            feeds += memchr::memchr_iter(b'\n', stretch).count();
            feeds_before.push(feeds);
        }
        let lines = feeds + usize::from(bytes.len() > first && !bytes.ends_with(b"\n"));
        let stretches = vec![OnceCell::new(); feeds_before.len()];
        Self { bytes, first, feeds_before, stretches, all: OnceCell::new(), lines }
    }

    /// Makes every later look-up cheaper, for a caller that is about to read all the lines.
    pub(super) fn list_all(&self) {
        self.all.get_or_init(|| {
            let mut all = Vec::with_capacity(self.lines + 2);
            all.push(self.first);
            all.extend(memchr::memchr_iter(b'\n', self.bytes).map(|feed| feed + 1));
            all
        });
    }

    /// Past the last line, the end of the text.
    #[inline]
    pub(super) fn of(&self, line: usize) -> usize {
        match self.all.get() {
            _ if line >= self.lines => self.bytes.len(),
            Some(all) => all[line],
            None if line == 0 => self.first,
            None => {
                let stretch = self.feeds_before.partition_point(|&feeds| feeds < line) - 1;
                self.listed(stretch)[line - self.feeds_before[stretch] - 1]
            }
        }
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        let stretch = offset.min(self.bytes.len()) / STRETCH_BYTES;
        let within = self.listed(stretch).partition_point(|&start| start <= offset);
        (self.feeds_before[stretch] + within).min(self.lines.saturating_sub(1))
    }

    /// The offset after each line feed in a stretch.
    fn listed(&self, stretch: usize) -> &[usize] {
        self.stretches[stretch].get_or_init(|| {
            let start = stretch * STRETCH_BYTES;
            let bytes = self.bytes.chunks(STRETCH_BYTES).nth(stretch).unwrap_or_default();
            memchr::memchr_iter(b'\n', bytes).map(|feed| start + feed + 1).collect()
        })
    }
}
