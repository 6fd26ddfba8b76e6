//! Reports and traces in other programs' formats.

mod atif;
mod html;
mod junit;
mod plot;

use std::fmt::{self, Display, Write};

pub use self::atif::atif;

/// Text as it must be written in HTML or XML, in an element or an attribute.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            '\n' | '\t' => f.write_char(c),
            // XML cannot hold the first kinds at all, and the others would steer a terminal or reorder a diff.
            '\0'..='\x1f'
            | '\u{fffe}'
            | '\u{ffff}'
            | '\x7f'..='\u{9f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => {
                write!(f, "{}", c.escape_unicode())
            }
            _ => f.write_char(c),
        })
    }
}
