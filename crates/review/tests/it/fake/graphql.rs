//! The GraphQL API. It knows an operation by a field's name; `schemas` checks the rest.

use serde_json::{Value, json};

use super::reviews::start_thread;
use super::world::{BOT, Thread, User, World};

pub(super) fn handle(world: &mut World, request: &Value) -> Value {
    let (query, given) = (request["query"].as_str().unwrap(), &request["variables"]);
    let named = |thread: &Thread| given["thread"] == *format!("T{}", thread.comments[0].id);
    let data = if query.contains("viewer {") {
        json!({"viewer": {"login": BOT.login, "databaseId": BOT.id}})
    } else if query.contains("reviewThreads") {
        let threads = world.threads.iter().map(|it| thread(world, it, &Value::Null)).collect();
        json!({"repository": {"pullRequest": {"reviewThreads": page(world, threads, &given["after"])}}})
    } else if query.contains("node(") {
        json!({"node": thread(world, world.threads.iter().find(|it| named(it)).unwrap(), &given["after"])})
    } else if query.contains("addPullRequestReviewThread") {
        let pending = world
            .reviews
            .iter()
            .find(|it| it.is_pending && given["review"] == *format!("N{}", it.id));
        let Some(review) = pending.map(|review| review.id) else { return failure("UNPROCESSABLE") };
        // A thread that has no place vanishes without an error.
        let has_place =
            world.files(&world.head).iter().any(|file| file["filename"] == given["path"]);
        if has_place {
            let place = format!("{} FILE", given["path"].as_str().unwrap());
            start_thread(world, review, place, given["body"].as_str().unwrap());
        }
        json!({"addPullRequestReviewThread": {"thread": has_place.then(|| json!({"id": "T"}))}})
    } else if !world.grants.contains("contents") {
        return failure("FORBIDDEN");
    } else {
        let Some(thread) = world.threads.iter_mut().find(|it| named(it)) else {
            return failure("NOT_FOUND");
        };
        thread.resolved_by = (!query.contains("unresolveReviewThread")).then_some(BOT);
        json!({"resolveReviewThread": {"thread": {"id": given["thread"]}}})
    };
    json!({"data": data})
}

fn failure(kind: &str) -> Value {
    json!({"data": null, "errors": [{"type": kind, "message": "Resource not accessible by integration"}]})
}

fn thread(world: &World, thread: &Thread, after: &Value) -> Value {
    let actor = |user: User| json!({"__typename": user.kind(), "login": user.login.trim_end_matches("[bot]")});
    let comments = thread.comments.iter().map(|comment| {
        json!({
            "fullDatabaseId": comment.id.to_string(),
            "body": comment.body,
            "state": if comment.is_pending { "PENDING" } else { "SUBMITTED" },
            "viewerDidAuthor": comment.user == BOT,
            "author": actor(comment.user),
            "editor": comment.editor.map(actor),
        })
    });
    json!({
        "id": format!("T{}", thread.comments[0].id),
        "isResolved": thread.resolved_by.is_some(),
        "resolvedBy": thread.resolved_by.map(|user| json!({"login": user.login})),
        "comments": page(world, comments.collect(), after),
    })
}

fn page(world: &World, nodes: Vec<Value>, after: &Value) -> Value {
    let start = after.as_str().map_or(0, |cursor| cursor.parse().unwrap());
    let end = nodes.len().min(start + world.page);
    json!({"nodes": nodes[start..end], "pageInfo": {"hasNextPage": end < nodes.len(), "endCursor": end.to_string()}})
}
