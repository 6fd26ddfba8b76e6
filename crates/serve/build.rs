//! Lists the page's files for `src/ui/assets.rs` to embed, so that none can be forgotten.

use std::path::Path;
use std::{env, fs, io};

const TYPES: [(&str, &str); 6] = [
    ("css", "text/css; charset=utf-8"),
    ("html", "text/html; charset=utf-8"),
    ("js", "text/javascript; charset=utf-8"),
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
    ("woff2", "font/woff2"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=page");
    let mut rows = Vec::new();
    list(Path::new("page"), "", &mut rows)?;
    rows.sort();
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&out).join("assets.rs"), format!("&[{}]", rows.join(",\n")))
}

fn list(folder: &Path, route: &str, rows: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, route) = (entry.path(), format!("{route}/{}", entry.file_name().display()));
        let known =
            TYPES.iter().find(|(ending, _)| path.extension().is_some_and(|it| it == *ending));
        if path.is_dir() {
            list(&path, &route, rows)?;
        } else if let Some((_, kind)) = known {
            let file = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/page\", {route:?})");
            rows.push(format!("({route:?}, {kind:?}, include_bytes!({file}))"));
        }
    }
    Ok(())
}
