//! The REST API, but for reviews.

use serde_json::{Value, json};

use super::world::{BOT, Comment, World, sha};
use super::{REPOSITORY, Request, Response, answer, refuse, reviews};

pub(super) fn handle(world: &mut World, request: &Request) -> Response {
    let Some(path) = request.path.strip_prefix(&format!("/api/v3/repos/{REPOSITORY}/")) else {
        return refuse(404, "Not Found");
    };
    let route: Vec<_> = path.split('/').collect();
    let needs = match route[0] {
        "check-runs" => "checks",
        "issues" if route.contains(&"labels") || !world.has_pull_request => "issues",
        _ => "pull_requests",
    };
    if request.is_write() && !world.grants.contains(needs) {
        let headers = vec![("x-accepted-github-permissions", format!("{needs}=write"))];
        return Response { headers, ..refuse(403, "Resource not accessible by integration") };
    }
    world.sync();
    let found = match request.method.as_str() {
        "GET" => read(world, request, &route),
        method => write(world, method, &route, &request.body),
    };
    found.unwrap_or_else(|| refuse(404, "Not Found"))
}

fn read(world: &World, request: &Request, route: &[&str]) -> Option<Response> {
    let list = |items: Vec<Value>| Some(page(world, request, &items));
    let one = |item: Value| Some(answer(200, item));
    match route {
        ["pulls"] => {
            let is_wanted = world.has_pull_request && request.query["head"].starts_with("acme:");
            list(is_wanted.then(|| world.pull()).into_iter().collect())
        }
        ["pulls", ..] if !world.has_pull_request => None,
        ["pulls", "7"] => one(world.pull()),
        ["pulls", "7", "files"] => list(world.files(&world.head)),
        ["pulls", "7", "reviews"] => list(world.reviews.iter().map(post).collect()),
        ["issues", "7"] => one(json!({"number": 7, "state": "open"})),
        ["issues", "7", "comments"] => list(world.comments.iter().map(post).collect()),
        ["issues", "7", "labels"] => {
            list(world.labels.iter().map(|name| json!({"name": name})).collect())
        }
        ["compare", range] => one(json!({"files": world.files(range.split_once("...")?.1)})),
        ["collaborators", user, "permission"] => {
            one(json!({"permission": world.permissions.get(user)?}))
        }
        ["git", "ref", "heads", "main"] => one(json!({"object": {"sha": world.base}})),
        ["git", "ref", "heads", ..] => one(json!({"object": {"sha": world.head}})),
        ["git", "trees", commit] => {
            let files = world.commits.get(*commit)?.iter();
            let tree = files.map(|(path, text)| {
                json!({"path": path, "type": "blob", "mode": "100644", "sha": sha(text), "size": text.len()})
            });
            one(json!({"tree": tree.collect::<Value>(), "truncated": false}))
        }
        ["contents", path @ ..] => {
            let text = world.commits.get(&request.query["ref"])?.get(&path.join("/"))?;
            one(
                json!({"path": path.join("/"), "encoding": "base64", "content": base64(text.as_bytes())}),
            )
        }
        ["commits", commit, "check-runs"] => {
            let runs = world.checks.iter().filter(|run| run["head_sha"] == *commit);
            let mut response = list(
                runs.filter(|run| run["name"] == *request.query["check_name"]).cloned().collect(),
            )?;
            response.body = json!({"check_runs": response.body});
            Some(response)
        }
        _ => None,
    }
}

fn write(world: &mut World, method: &str, route: &[&str], body: &Value) -> Option<Response> {
    let text = body["body"].as_str();
    if body["output"]["summary"].as_str().is_some_and(|it| it.chars().count() > 65_535) {
        return Some(refuse(422, "Only 65535 characters are allowed"));
    }
    match (method, route) {
        ("POST", ["issues", "7", "comments"]) => {
            let comment = world.write(BOT, text?);
            world.comments.push(comment.clone());
            Some(answer(201, post(&comment)))
        }
        ("PATCH", ["issues", "comments", id]) => edit(world.comments.iter_mut(), id, text?),
        ("PATCH", ["pulls", "comments", id]) => {
            edit(world.threads.iter_mut().flat_map(|it| &mut it.comments), id, text?)
        }
        ("PUT", ["pulls", "7", "reviews", id]) => edit(world.reviews.iter_mut(), id, text?),
        ("POST", ["issues", "7", "labels"]) => {
            world.labels.extend(
                body["labels"].as_array()?.iter().map(|it| it.as_str().unwrap().to_owned()),
            );
            Some(answer(200, json!([])))
        }
        ("DELETE", ["issues", "7", "labels", name]) => {
            world.labels.remove(*name).then(|| answer(200, json!([])))
        }
        ("POST", ["check-runs"]) => {
            let mut run = body.clone();
            run["id"] = world.write(BOT, "").id.into();
            world.checks.push(run.clone());
            Some(answer(201, run))
        }
        ("PATCH", ["check-runs", id]) => {
            let run = world.checks.iter_mut().find(|run| run["id"].as_u64() == id.parse().ok())?;
            run.as_object_mut()?.extend(body.as_object()?.clone());
            Some(answer(200, run.clone()))
        }
        (_, ["pulls", "7", rest @ ..]) if world.has_pull_request => {
            reviews::write(world, method, rest, body)
        }
        _ => None,
    }
}

pub(super) fn post(comment: &Comment) -> Value {
    let Comment { id, user, body, is_pending, .. } = comment;
    let state = if *is_pending { "PENDING" } else { "COMMENTED" };
    json!({"id": id, "node_id": format!("N{id}"), "user": user.json(), "body": body, "state": state})
}

fn edit<'a>(
    mut comments: impl Iterator<Item = &'a mut Comment>,
    id: &str,
    body: &str,
) -> Option<Response> {
    let comment = comments.find(|comment| comment.id.to_string() == id)?;
    (comment.body, comment.editor) = (body.to_owned(), Some(BOT));
    Some(answer(200, post(comment)))
}

fn page(world: &World, request: &Request, items: &[Value]) -> Response {
    let number =
        |name: &str, default| request.query.get(name).map_or(default, |it| it.parse().unwrap());
    let (size, page): (usize, usize) = (number("per_page", 30).min(world.page), number("page", 1));
    let mut response =
        answer(200, items.iter().skip((page - 1) * size).take(size).cloned().collect());
    if items.len() > page * size {
        let query = request.query.iter().filter(|(name, _)| *name != "page");
        let query: String =
            query.map(|(name, value)| format!("{name}={}&", value.replace(' ', "%20"))).collect();
        let url = format!("{}{}?{query}page=", world.url, request.path);
        response
            .headers
            .push(("link", format!("<{url}1>; rel=\"first\", <{url}{}>; rel=\"next\"", page + 1)));
    }
    response
}

/// In lines of 60 characters, as GitHub sends it.
fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let group =
        |group: &[u8]| -> String {
            let bits = (0..3)
                .fold(0, |bits, at| bits << 8 | usize::from(group.get(at).copied().unwrap_or(0)));
            (0..4)
                .map(|at| {
                    if at <= group.len() { DIGITS[bits >> (18 - 6 * at) & 63] as char } else { '=' }
                })
                .collect()
        };
    bytes.chunks(45).map(|line| line.chunks(3).map(group).collect::<String>() + "\n").collect()
}
