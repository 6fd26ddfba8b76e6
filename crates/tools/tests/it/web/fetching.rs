use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use futures::{StreamExt, stream};
use jig_tools::web::{Config, Error, Fetcher, Resolver, tools_from_env};
use jig_tools::{ErrorKind, Permission, Policy, Registry, Role, Tool};
use serde_json::json;

use super::{Site, allowing, gzip};

/// Leads every name to this machine, and counts the lookups.
#[derive(Clone, Default)]
struct Loopback(Arc<AtomicUsize>);

#[async_trait::async_trait]
impl Resolver for Loopback {
    async fn resolve(&self, _: &str) -> std::io::Result<Vec<IpAddr>> {
        self.0.fetch_add(1, Ordering::SeqCst);
        Ok(vec![[127, 0, 0, 1].into()])
    }
}

fn fetcher(config: &Config) -> Fetcher {
    Fetcher::new(config).unwrap().resolver(Loopback::default())
}

/// Redirects `/to/URL` to URL, and otherwise says hello.
async fn redirector() -> Site {
    Site::start(|target| match target.strip_prefix("/to/") {
        Some(to) => Redirect::temporary(to).into_response(),
        None if target == "/loop" => Redirect::to("loop").into_response(),
        None if target == "/gone" => StatusCode::NOT_FOUND.into_response(),
        None => "hello".into_response(),
    })
    .await
}

#[tokio::test]
async fn a_host_that_is_not_allowed_is_not_even_looked_up() {
    let (site, resolver) = (redirector().await, Loopback::default());
    let fetcher = Fetcher::new(&allowing(&["docs.test"])).unwrap().resolver(resolver.clone());
    let error = fetcher.fetch(&format!("http://other.test:{}/", site.port)).await;
    assert!(error.unwrap_err().to_string().ends_with("The user allows (web.allow): docs.test"));
    assert!(matches!(fetcher.fetch(&site.url("/")).await, Err(Error::HostNotAllowed { .. })));
    let schemeless = fetcher.fetch("<other.test/page>").await;
    assert!(matches!(schemeless, Err(Error::HostNotAllowed { host, .. }) if host == "other.test"));
    let file = tempfile::NamedTempFile::new().unwrap();
    for url in [&format!("file://{}", file.path().display()), "data:,hello", "", "http://", "/a"] {
        assert!(matches!(fetcher.fetch(url).await, Err(Error::BadUrl { .. })), "{url}");
    }
    assert_eq!((site.requests().len(), resolver.0.load(Ordering::SeqCst)), (0, 0));
}

#[tokio::test]
async fn an_allowed_name_reaches_this_machine_only_by_the_users_word() {
    let site = redirector().await;
    let url = format!("http://wiki.test:{}/", site.port);
    for allow in ["wiki.test", "*.test", "*"] {
        let refused = fetcher(&allowing(&[allow])).fetch(&url).await;
        assert!(matches!(refused, Err(Error::NotPublic { .. })), "{refused:?}");
    }
    for spelling in ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost"] {
        let url = format!("http://{spelling}:{}/", site.port);
        let refused = fetcher(&allowing(&["*"])).fetch(&url).await;
        assert!(matches!(refused, Err(Error::NotPublic { .. })), "{refused:?}");
    }
    assert!(site.requests().is_empty());

    // Only the injected resolver knows this name, so the checked address was the one used.
    let (mut config, resolver) = (Config::default(), Loopback::default());
    config.allow_private = vec!["wiki.test".into()];
    let page = fetcher(&config).resolver(resolver.clone()).fetch(&url).await.unwrap();
    assert_eq!((page.text.as_str(), resolver.0.load(Ordering::SeqCst)), ("hello", 1));
    assert!(site.requests()[0].contains(&format!("\nhost: wiki.test:{}", site.port)));
}

#[tokio::test]
async fn every_redirect_is_checked_again() {
    let (site, other) = (redirector().await, redirector().await);
    let fetcher = fetcher(&allowing(&[&format!("127.0.0.1:{}", site.port), "named.test"]));
    let page = fetcher.fetch(&site.url("/to//end")).await.unwrap();
    assert_eq!((page.url, page.text), (site.url("/end"), "hello".into()));
    for (path, expected) in [
        (format!("/to/{}", other.url("/")), "is not an allowed host"),
        (format!("/to/http://named.test:{}/", other.port), "is not a public address"),
        (format!("/to/ftp://127.0.0.1:{}/", site.port), "only http and https"),
        (format!("/to/http://me:word@127.0.0.1:{}/", site.port), "user name or password"),
        ("/loop".into(), "gave up after 10 redirects"),
        ("/gone".into(), "answered HTTP 404 Not Found"),
    ] {
        let error = fetcher.fetch(&site.url(&path)).await.unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("me:word"), "{error}");
    }
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn size_and_time_are_capped_however_the_body_comes() {
    let site = Site::start(|target| {
        let chunks = stream::repeat_with(|| Ok::<_, std::io::Error>("x".repeat(100)));
        let zipped = |size| ([("content-encoding", "gzip")], gzip(&vec![b'x'; size]));
        match target {
            "/declared" => "x".repeat(1001).into_response(),
            "/endless" => Body::from_stream(chunks).into_response(),
            "/zipped" => zipped(1001).into_response(),
            "/fits" => zipped(1000).into_response(),
            _ => Body::from_stream(chunks.take(1).chain(stream::pending())).into_response(),
        }
    })
    .await;
    let mut config = allowing(&["127.0.0.1"]);
    config.max_bytes = 1000;
    for path in ["/declared", "/endless", "/zipped"] {
        let fetched = fetcher(&config).fetch(&site.url(path)).await;
        assert!(matches!(fetched, Err(Error::TooLarge(1000))), "{path}: {fetched:?}");
    }
    assert_eq!(fetcher(&config).fetch(&site.url("/fits")).await.unwrap().text, "x".repeat(1000));
    config.timeout_seconds = 1;
    assert!(matches!(fetcher(&config).fetch(&site.url("/stalls")).await, Err(Error::TimedOut(_))));
}

#[tokio::test]
async fn a_proxy_carries_only_what_passes_the_checks() {
    let (proxy, site) = (redirector().await, redirector().await);
    let mut config = allowing(&["outer.test"]);
    config.allow_private = vec!["inner.test".into()];
    let fetcher = fetcher(&config).proxy(&proxy.url("").replace("//", "//me:hunter22@")).unwrap();
    let url = |host| format!("http://{host}.test:{}/", site.port);
    assert_eq!(fetcher.fetch(&url("inner")).await.unwrap().text, "hello");
    assert!(matches!(fetcher.fetch(&url("outer")).await, Err(Error::NotPublic { .. })));
    assert_eq!((proxy.requests().len(), site.requests().len()), (1, 0));
    assert!(proxy.requests()[0].starts_with(&url("inner")));
    assert!(!format!("{fetcher:?}").contains("hunter22"));
}

#[tokio::test]
async fn the_tool_pages_one_download_and_loses_nothing() {
    let text: String = (1..=2000).map(|n| format!("Zeile {n} äöü\n")).collect();
    let body = text.clone();
    let site = Site::start(move |_| body.clone().into_response()).await;
    let tools = Registry::new().with(fetcher(&allowing(&["127.0.0.1"])).into_tool());
    let read = |page| tools.call("fetch", json!({"url": site.url("/"), "page": page}));
    let (mut lines, mut footers) = (Vec::new(), Vec::new());
    for page in 1..=3 {
        let output = read(page).await.unwrap();
        lines.extend(output.text().lines().skip(1).map(str::to_owned));
        footers.extend(lines.pop());
    }
    assert_eq!(lines.join("\n") + "\n", text);
    assert_eq!(footers[1..], ["[page 2 of 3; continue with page 3]", "[page 3 of 3]"]);
    assert_eq!(read(4).await.unwrap_err().to_string(), "there is no page 4; the last is 3");
    assert_eq!(site.requests().len(), 1);

    let refused = tools.call("fetch", json!({"url": "https://other.test"})).await.unwrap_err();
    assert_eq!((refused.kind(), refused.cause()), (ErrorKind::Refused, Some("host")));
}

#[test]
fn settings_decide_which_tools_exist_and_the_policy_who_gets_them() {
    let names = |tools: Registry| tools.iter().map(Tool::name).collect::<Vec<_>>().join(" ");
    assert_eq!(names(tools_from_env(&Config::default()).unwrap()), "");

    let text = "allow = ['docs.test']\nsearch = { service = 'searxng', url = 'http://a.test' }";
    let config: Config = toml::from_str(text).unwrap();
    assert_eq!(toml::from_str::<Config>(&toml::to_string(&config).unwrap()).unwrap(), config);
    let tools = tools_from_env(&config).unwrap();
    assert_eq!(names(tools.clone()), "fetch web_search");
    let tools = tools.role(Role::Planner);
    assert_eq!(names(tools.clone()), "");
    assert_eq!(names(tools.policy(Policy::new().grant(Permission::Allow, "fetch"))), "fetch");

    for wrong in ["alow = []", "search = { service = 'brave', key = 'BSA1' }"] {
        assert!(toml::from_str::<Config>(wrong).unwrap_err().to_string().contains("unknown field"));
    }
}
