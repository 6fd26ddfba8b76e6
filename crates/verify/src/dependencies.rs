//! Tells a package that comes from a registry from a module of the project's own.

use crate::words::is_among;

const PYTHON_MANIFESTS: &[&str] = &[
    "Pipfile",
    "dev-requirements.txt",
    "environment.yml",
    "pyproject.toml",
    "requirements-dev.txt",
    "requirements-test.txt",
    "requirements.in",
    "requirements.txt",
    "requirements/base.txt",
    "requirements/dev.txt",
    "requirements/test.txt",
    "setup.cfg",
    "setup.py",
];

/// Packages that many projects import without declaring them, or declare under another name.
const WELL_KNOWN: &str = "
    aiohttp attr boto3 bs4 celery click cryptography cv2 dateutil django dotenv fastapi flask grpc
    httpx hypothesis jinja2 jsonschema jwt lxml matplotlib numpy openai pandas PIL psutil psycopg2
    pydantic pymongo pytest pytz redis requests scipy six sklearn sqlalchemy tensorflow toml tomli
    torch tqdm typing_extensions urllib3 yaml";

/// Whether importing `module` in Python or Node asks for an installed package. `read` gives a file of
/// the project.
pub(crate) fn is_third_party(module: &str, read: &dyn Fn(&str) -> Option<String>) -> bool {
    let plain = |name: &str| name.to_ascii_lowercase().replace('-', "_");
    let wanted = plain(module);
    let manifests: Vec<String> = PYTHON_MANIFESTS.iter().filter_map(|path| read(path)).collect();
    let (mut is_declared, mut is_own) = (false, false);
    for line in manifests.iter().flat_map(|text| text.lines()) {
        let line = plain(line.split('#').next().unwrap_or_default());
        let line = line.trim().trim_start_matches("_ ");
        let key = line.split('=').next().unwrap_or_default().trim();
        let names_it = |text: &str| {
            let rest = text.strip_prefix(&*wanted).map(str::trim_start);
            rest.is_some_and(|it| {
                it.is_empty() || it.starts_with(['=', '<', '>', '~', '!', '[', ';'])
            })
        };
        if names_it(line) || line.split(['"', '\'']).skip(1).step_by(2).any(names_it) {
            let is_about_self = is_among(key, "name packages py_modules module source include");
            is_own |= is_about_self;
            is_declared |= !is_about_self;
        }
    }
    let package = read("package.json").and_then(|it| serde_json::from_str(&it).ok());
    let package: serde_json::Value = package.unwrap_or_default();
    let is_installed = ["dependencies", "devDependencies", "peerDependencies"]
        .iter()
        .any(|section| package.get(section).is_some_and(|it| it.get(module).is_some()));
    !is_own && (is_declared || is_installed || is_among(module, WELL_KNOWN))
}
