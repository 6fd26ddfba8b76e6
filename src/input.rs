//! Reads the files that the command itself is given. `-` stands for standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use jig_files::Text;

pub(crate) const STDIN: &str = "-";

/// More than `most` bytes is an error of the kind [`FileTooLarge`](io::ErrorKind::FileTooLarge).
pub(crate) fn bytes(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == Path::new(STDIN) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(most as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() <= most {
        return Ok(bytes);
    }
    let limit = match most % (1 << 20) {
        0 => format!("{} MiB", most >> 20),
        _ => format!("{most} bytes"),
    };
    Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {limit}")))
}

/// The text in whichever encoding it has, with its own line endings.
pub(crate) fn exact_text(path: &Path, most: usize) -> io::Result<String> {
    Ok(Text::decode(&bytes(path, most)?).map_err(io::Error::other)?.into_string())
}

/// What somebody wrote, with each line ended by `\n`.
pub(crate) fn text(path: &Path, most: usize) -> io::Result<String> {
    Ok(exact_text(path, most)?.replace("\r\n", "\n").replace('\r', "\n"))
}

/// How a message refers to `path`.
pub(crate) fn name(path: &Path) -> String {
    if path == Path::new(STDIN) { "standard input".into() } else { format!("`{}`", path.display()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_the_same_however_it_was_saved() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let wide = "\u{feff}é\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in ["é\nb\n".into(), "\u{feff}é\r\nb\n".into(), "é\rb\r".into(), wide] {
            std::fs::write::<_, Vec<u8>>(&file, saved).unwrap();
            assert_eq!(text(file.path(), 14).unwrap(), "é\nb\n");
        }
        assert_eq!(text(file.path(), 13).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
