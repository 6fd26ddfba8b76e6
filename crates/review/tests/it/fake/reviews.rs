//! Reviews, and the rules for their anchors.

use serde_json::{Value, json};

use super::rest::post;
use super::world::{BOT, Thread, World, is_too_long};
use super::{Response, answer};

const ONE_PENDING: &str = "User can only have one pending review per pull request";

fn unprocessable(why: &str) -> Option<Response> {
    Some(answer(422, json!({"message": "Unprocessable Entity", "errors": [why]})))
}

pub(super) fn write(
    world: &mut World,
    method: &str,
    route: &[&str],
    body: &Value,
) -> Option<Response> {
    let has_pending = world.reviews.iter().any(|review| review.is_pending && review.user == BOT);
    let find = |id: &str| world.reviews.iter().position(|review| review.id.to_string() == id);
    match (method, route) {
        ("POST", ["reviews"] | ["comments", _, "replies"]) if has_pending => {
            unprocessable(ONE_PENDING)
        }
        ("POST", ["reviews"]) => create(world, body),
        ("POST", ["comments", id, "replies"]) => {
            let reply = world.write(BOT, body["body"].as_str()?);
            let thread =
                world.threads.iter_mut().find(|it| it.comments[0].id.to_string() == *id)?;
            thread.comments.push(reply.clone());
            Some(answer(201, post(&reply)))
        }
        (_, ["reviews", id, ..]) if !world.reviews[find(id)?].is_pending => {
            unprocessable("Can not change a non-pending pull request review")
        }
        ("POST", ["reviews", id, "events"]) if body["event"] == "COMMENT" => {
            let at = find(id)?;
            let review = &mut world.reviews[at];
            (review.is_pending, review.body) = (false, body["body"].as_str()?.to_owned());
            let own = world.threads.iter_mut().filter(|thread| thread.review == review.id);
            own.for_each(|thread| thread.comments[0].is_pending = false);
            Some(answer(200, post(review)))
        }
        ("DELETE", ["reviews", id]) => {
            let at = find(id)?;
            let review = world.reviews.remove(at);
            world.threads.retain(|thread| thread.review != review.id);
            Some(answer(200, post(&review)))
        }
        _ => None,
    }
}

fn create(world: &mut World, request: &Value) -> Option<Response> {
    let commit = request["commit_id"].as_str().unwrap_or(&world.head).to_owned();
    if !world.history.contains(&commit) {
        return unprocessable("The commitOID is not part of the pull request");
    }
    let (files, comments) = (world.files(&commit), request["comments"].as_array()?);
    let places: Result<Vec<_>, _> = comments.iter().map(|comment| place(&files, comment)).collect();
    // One bad anchor fails the whole review, and the error does not say which.
    let places = match places {
        Ok(places) => places,
        Err(why) => return unprocessable(why),
    };
    let mut review = world.write(BOT, request["body"].as_str()?);
    review.is_pending = request["event"].is_null();
    world.reviews.push(review.clone());
    for (comment, place) in comments.iter().zip(places) {
        start_thread(world, review.id, place, comment["body"].as_str()?);
    }
    Some(answer(200, post(&review)))
}

pub(super) fn start_thread(world: &mut World, review: u64, place: String, body: &str) {
    let mut comment = world.write(BOT, body);
    comment.is_pending = world.reviews.iter().any(|it| it.id == review && it.is_pending);
    world.threads.push(Thread { review, place, resolved_by: None, comments: vec![comment] });
}

fn place(files: &[Value], comment: &Value) -> Result<String, &'static str> {
    if !comment["subject_type"].is_null() || !comment["in_reply_to"].is_null() {
        return Err("Field is not defined on DraftPullRequestReviewComment");
    }
    if comment["body"].as_str().is_none_or(is_too_long) {
        return Err("Body is too long (maximum is 65536 characters)");
    }
    let file = files.iter().find(|file| file["filename"] == comment["path"]);
    let patch = file.and_then(|file| file["patch"].as_str()).ok_or("Path could not be resolved")?;
    let side = comment["side"].as_str().unwrap_or("RIGHT");
    let hunk_of = |line: u64| {
        let mut headers = patch.lines().filter(|line| line.starts_with("@@ "));
        headers.position(|header| {
            let range = &header.split(' ').nth(if side == "LEFT" { 1 } else { 2 }).unwrap()[1..];
            let (start, length) = range.split_once(',').unwrap_or((range, "1"));
            let start: u64 = start.parse().unwrap();
            (start..start + length.parse::<u64>().unwrap()).contains(&line)
        })
    };
    let line = comment["line"].as_u64().ok_or("Line could not be resolved")?;
    let hunk = hunk_of(line).ok_or("Line could not be resolved")?;
    let path = comment["path"].as_str().unwrap();
    match comment["start_line"].as_u64() {
        None => Ok(format!("{path} {side} {line}")),
        Some(start) if start >= line => Err("Start line must precede the end line"),
        Some(start) if hunk_of(start) != Some(hunk) => {
            Err("Start line must be part of the same hunk as the line")
        }
        Some(start) => Ok(format!("{path} {side} {start}-{line}")),
    }
}
