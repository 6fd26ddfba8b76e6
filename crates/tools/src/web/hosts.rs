//! The allowlist, as pure decisions on URLs and addresses.

use std::net::IpAddr;

use url::{Host, Url};

use super::address::is_public;
use super::{Config, Error};

#[derive(Clone, Debug)]
pub(super) struct Allowlist(Vec<Rule>);

#[derive(Clone, Debug)]
struct Rule {
    written: String,
    hosts: Hosts,
    port: Option<u16>,
    private: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Hosts {
    Any,
    /// Names that end in this, which starts with a dot.
    Under(String),
    Name(String),
    Address(IpAddr),
}

impl Allowlist {
    pub(super) fn new(config: &Config) -> Result<Self, Error> {
        let mut rules = Vec::new();
        for (setting, entries, private) in
            [("allow", &config.allow, false), ("allow_private", &config.allow_private, true)]
        {
            for entry in entries {
                let rule = Rule::parse(entry, private);
                rules.push(rule.map_err(|why| Error::config(setting, format!("`{entry}` {why}")))?);
            }
        }
        Ok(Self(rules))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn describe(&self) -> String {
        let written: Vec<&str> = self.0.iter().map(|rule| rule.written.as_str()).collect();
        if written.is_empty() { "none".into() } else { written.join(", ") }
    }

    /// Runs before the name is resolved, since a lookup already tells its owner something.
    pub(super) fn check_url(&self, url: &Url) -> Result<(), Error> {
        let bad = |why: &str| Error::BadUrl { url: shown(url), why: why.to_owned() };
        if !matches!(url.scheme(), "http" | "https") {
            return Err(bad("only http and https are fetched"));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(bad("it holds a user name or password"));
        }
        if self.rules_for(url).next().is_none() {
            return Err(Error::HostNotAllowed { host: authority(url), allowed: self.describe() });
        }
        Ok(())
    }

    /// An allowed name is not enough for a private address: whoever owns the name chooses where
    /// it leads.
    pub(super) fn check_address(&self, url: &Url, address: IpAddr) -> Result<(), Error> {
        let address = address.to_canonical();
        let listed = |rule: &Rule| rule.hosts == Hosts::Address(address) && rule.has_port_of(url);
        let trusted = |rule: &Rule| {
            rule.private || address.is_loopback() && rule.hosts == Hosts::Name("localhost".into())
        };
        if is_public(address) || self.0.iter().any(listed) || self.rules_for(url).any(trusted) {
            return Ok(());
        }
        Err(Error::NotPublic { host: authority(url), address })
    }

    fn rules_for(&self, url: &Url) -> impl Iterator<Item = &Rule> {
        let host = url.host().map(|host| Hosts::exactly(host.to_owned()));
        self.0.iter().filter(move |rule| {
            rule.has_port_of(url)
                && match (&rule.hosts, &host) {
                    (_, None) => false,
                    (Hosts::Any, _) => true,
                    (Hosts::Under(suffix), Some(Hosts::Name(name))) => name.ends_with(suffix),
                    (allowed, Some(host)) => allowed == host,
                }
        })
    }
}

impl Rule {
    fn parse(entry: &str, private: bool) -> Result<Self, &'static str> {
        const FORM: &str = "is not a host: write it as docs.rs, *.python.org or 127.0.0.1:8080, \
                            with no scheme or path";
        let written = entry.trim();
        if let Ok(address) = written.parse::<IpAddr>() {
            let hosts = Hosts::Address(address.to_canonical());
            return Ok(Self { written: written.to_owned(), hosts, port: None, private });
        }
        let (host, port) = match written.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, Some(port.parse().or(Err(FORM))?)),
            _ => (written, None),
        };
        let exactly = |host: &str| match Host::parse(host) {
            Ok(parsed) if !host.contains(['*', ',']) => Ok(Hosts::exactly(parsed)),
            _ => Err(FORM),
        };
        let hosts = match host.strip_prefix("*.").map(exactly) {
            None if host == "*" => Hosts::Any,
            None => exactly(host)?,
            Some(Ok(Hosts::Name(parent))) => Hosts::Under(format!(".{parent}")),
            Some(_) => return Err(FORM),
        };
        if private && matches!(hosts, Hosts::Any | Hosts::Under(_)) {
            return Err("is a wildcard: name each private host in full");
        }
        Ok(Self { written: written.to_owned(), hosts, port, private })
    }

    fn has_port_of(&self, url: &Url) -> bool {
        self.port.is_none() || self.port == url.port_or_known_default()
    }
}

impl Hosts {
    fn exactly(host: Host) -> Self {
        match host {
            Host::Domain(name) => Self::Name(name.trim_end_matches('.').to_owned()),
            Host::Ipv4(address) => Self::Address(address.into()),
            Host::Ipv6(address) => Self::Address(address.to_canonical()),
        }
    }
}

/// The host, with its port unless that is the scheme's own.
pub(super) fn authority(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}{port}", url.host_str().unwrap_or_default())
}

/// A URL for a message: short, and without credentials.
pub(super) fn shown(url: &Url) -> String {
    let mut url = url.clone();
    // These fail only for URLs that cannot hold credentials.
    let _ = (url.set_username(""), url.set_password(None));
    url.as_str().chars().take(300).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(allow: &str, private: &str) -> Result<Allowlist, Error> {
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect();
        Allowlist::new(&Config {
            allow: words(allow),
            allow_private: words(private),
            ..Config::default()
        })
    }

    #[test]
    fn a_host_matches_by_whole_labels_and_port() {
        let list = list("Docs.Test *.lang.test one.test:8080 bücher.test ::1", "").unwrap();
        for (url, allowed) in [
            ("https://docs.test/a", true),
            ("https://DOCS.test.:8443/", true),
            ("https://a.b.lang.test/", true),
            ("http://one.test:8080/", true),
            ("http://xn--bcher-kva.test/", true),
            ("http://[0:0::1]:81/", true),
            ("https://sub.docs.test/", false),
            ("https://docs.test.other.test/", false),
            ("https://lang.test/", false),
            ("https://slang.test/", false),
            ("http://one.test/", false),
            ("https://docs.test@other.test/", false),
            ("https://other.test\\@docs.test/", false),
            ("https://other.test#docs.test", false),
            ("https://me:word@docs.test/", false),
            ("ftp://docs.test/", false),
        ] {
            assert_eq!(list.check_url(&url.parse().unwrap()).is_ok(), allowed, "{url}");
        }
    }

    #[test]
    fn a_private_address_needs_that_very_host_or_address() {
        for (allow, private, url, address, allowed) in [
            ("*", "", "http://a.test/", "8.8.8.8", true),
            ("*", "", "http://a.test/", "10.0.0.1", false),
            ("*", "", "http://0x7f.1/", "127.0.0.1", false),
            ("*", "", "http://localhost/", "127.0.0.1", false),
            ("a.test", "", "http://a.test/", "10.0.0.1", false),
            ("a.test", "b.test", "http://a.test/", "10.0.0.1", false),
            ("", "a.test", "http://a.test/", "10.0.0.1", true),
            ("a.test 10.0.0.1", "", "http://a.test/", "::ffff:10.0.0.1", true),
            ("a.test 10.0.0.1:81", "", "http://a.test/", "10.0.0.1", false),
            ("localhost", "", "http://localhost:81/", "::1", true),
            ("localhost", "", "http://localhost:81/", "10.0.0.1", false),
        ] {
            let list = list(allow, private).unwrap();
            let verdict = list.check_address(&url.parse().unwrap(), address.parse().unwrap());
            assert_eq!(verdict.is_ok(), allowed, "{allow} / {private}: {url} at {address}");
        }
    }

    #[test]
    fn an_entry_that_could_never_match_is_refused() {
        for entry in ["https://a.test", "a.test/docs", "a*.test", "*.*", "*.1.2.3.4", "a,b", ":1"] {
            let error = list(entry, "").unwrap_err().to_string();
            assert!(error.starts_with(&format!("web.allow: `{entry}` is not a host")), "{error}");
        }
        assert!(list("", "*.corp.test").unwrap_err().to_string().contains("wildcard"));
    }
}
