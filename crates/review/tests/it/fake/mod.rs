//! A stateful GitHub Enterprise Server on loopback, with one repository and one pull request.
//!
//! It enforces what GitHub documents and its schemas cannot say: anchors, pending reviews, sizes,
//! pages, rate limits and permissions.
#![allow(dead_code, unused_imports, reason = "two test binaries share it, and each uses a part")]

mod graphql;
mod rest;
mod reviews;
mod world;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

pub(crate) use self::world::{ANN, BOT, EVE, LOOKALIKE, User, World};

pub(crate) const TOKEN: &str = "the-workflow-token";
pub(crate) const REPOSITORY: &str = "acme/shop";

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) method: String,
    pub(crate) path: String,
    pub(crate) query: BTreeMap<String, String>,
    pub(crate) body: Value,
}

impl Request {
    pub(crate) fn is_write(&self) -> bool {
        let query = self.body["query"].as_str();
        query.map_or(self.method != "GET", |query| query.starts_with("mutation"))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) body: Value,
}

pub(crate) fn answer(status: u16, body: Value) -> Response {
    Response { status, headers: Vec::new(), body }
}

pub(crate) fn refuse(status: u16, message: &str) -> Response {
    answer(status, json!({"message": message}))
}

/// What becomes of a request.
pub(crate) enum Fault {
    /// It is answered with this, and has no effect.
    Instead(Response),
    /// It takes effect, and the connection then drops.
    Lost,
    /// It takes effect, and the answer comes too late.
    Late,
}

type Hook = Box<dyn FnMut(&mut World, &Request) -> Option<Fault> + Send>;

#[derive(Default)]
struct Shared {
    world: Mutex<World>,
    log: Mutex<Vec<Request>>,
    hook: Mutex<Option<Hook>>,
}

#[derive(Clone)]
pub(crate) struct Fake {
    pub(crate) url: String,
    shared: Arc<Shared>,
}

impl Fake {
    pub(crate) fn start(base: &[(&str, &str)]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let fake = Self { shared: Arc::default(), url: url.clone() };
        *fake.world() = World::new(url, base);
        let shared = Arc::clone(&fake.shared);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || serve(socket, &shared));
            }
        });
        fake
    }

    pub(crate) fn api(&self) -> String {
        format!("{}/api/v3", self.url)
    }

    pub(crate) fn world(&self) -> MutexGuard<'_, World> {
        self.shared.world.lock().unwrap()
    }

    /// The requests since this was last called.
    pub(crate) fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.log.lock().unwrap())
    }

    /// Sees each request first, and may change the world or spoil the request.
    pub(crate) fn hook(
        &self,
        hook: impl FnMut(&mut World, &Request) -> Option<Fault> + Send + 'static,
    ) {
        *self.shared.hook.lock().unwrap() = Some(Box::new(hook));
    }
}

fn serve(socket: TcpStream, shared: &Shared) -> Option<()> {
    socket.set_nodelay(true).ok()?;
    let mut socket = BufReader::new(socket);
    loop {
        let (request, head) = read(&mut socket)?;
        shared.log.lock().unwrap().push(request.clone());
        let mut world = shared.world.lock().unwrap();
        let fault =
            shared.hook.lock().unwrap().as_mut().and_then(|hook| hook(&mut world, &request));
        let has = |header: &str| head.contains(&format!("\r\n{header}"));
        let response = match &fault {
            Some(Fault::Instead(response)) => response.clone(),
            _ if !has(&format!("authorization: Bearer {TOKEN}\r")) => {
                refuse(401, "Bad credentials")
            }
            _ if !has("user-agent: ") => refuse(403, "Request forbidden by administrative rules"),
            _ if !has("x-github-api-version: 2022-11-28")
                || !has("accept: application/vnd.github") =>
            {
                refuse(400, "Unsupported version or media type")
            }
            _ if request.body["body"].as_str().is_some_and(world::is_too_long) => {
                refuse(422, "Body is too long (maximum is 65536 characters)")
            }
            _ if request.path == "/api/graphql" => {
                answer(200, graphql::handle(&mut world, &request.body))
            }
            _ => rest::handle(&mut world, &request),
        };
        drop(world);
        match fault {
            Some(Fault::Lost) => return None,
            // Until the client gives up and closes the connection.
            Some(Fault::Late) => return socket.read(&mut [0]).ok().map(drop),
            _ => {}
        }
        let Response { status, headers, body } = response;
        let headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let body = body.to_string();
        let text =
            format!("HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n{body}", body.len());
        socket.get_mut().write_all(text.as_bytes()).ok()?;
    }
}

fn read(socket: &mut BufReader<TcpStream>) -> Option<(Request, String)> {
    let mut head = String::new();
    while socket.read_line(&mut head).ok()? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    socket.read_exact(&mut body).ok()?;
    let mut words = head.split(' ');
    let (method, target) = (words.next()?.to_owned(), words.next()?);
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let query = query.split('&').filter_map(|pair| pair.split_once('='));
    let query = query.map(|(name, value)| (name.to_owned(), decode(value))).collect();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    Some((Request { method, path: decode(path), query, body }, head))
}

fn decode(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap().as_bytes().to_vec();
    for part in parts {
        bytes.push(u8::from_str_radix(&part[..2], 16).unwrap());
        bytes.extend(part[2..].bytes());
    }
    String::from_utf8(bytes).unwrap()
}
