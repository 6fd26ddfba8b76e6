//! Publishes one native review.

use reqwest::Method;
use serde_json::{Value, json};

use super::{GitHub, id};
use crate::error::unless;
use crate::marker::{Marker, ReviewMarker};
use crate::{Anchor, Draft, DraftComment, Error, ErrorKind, Forge};

const ADD_THREAD: &str = "\
mutation($review: ID!, $path: String!, $body: String!) {
  addPullRequestReviewThread(input: {pullRequestReviewId: $review, path: $path, body: $body, subjectType: FILE}) {
    thread { id }
  }
}";

impl GitHub {
    pub(super) async fn submit(&self, review: &Draft) -> Result<(), Error> {
        self.discard_pending().await?;
        let (path, files) = (format!("pulls/{}/reviews", self.number), review.comments.iter());
        let files: Vec<_> = files.filter(|comment| comment.anchor == Anchor::File).collect();
        let comments: Vec<_> = review.comments.iter().filter_map(on_lines).collect();
        let mut request =
            json!({"commit_id": review.head, "body": review.body, "comments": comments});
        if files.is_empty() {
            request["event"] = "COMMENT".into();
            return self.client.send(Method::POST, &path, Some(request)).await.map(drop);
        }

        // Only GraphQL can put a comment on a whole file, and only into a review that is pending.
        let pending = self.client.send(Method::POST, &path, Some(request)).await?;
        let path = format!("{path}/{}", id(&pending["id"])?);
        let completed = self.complete(review, &files, &pending["node_id"], &path).await;
        if completed.is_err() {
            // If this fails too, the next publication clears it. A submitted review refuses.
            let _ = self.client.send(Method::DELETE, &path, None).await;
        }
        completed
    }

    async fn complete(
        &self,
        review: &Draft,
        files: &[&DraftComment],
        node: &Value,
        path: &str,
    ) -> Result<(), Error> {
        for comment in files {
            let variables = json!({"review": node, "path": comment.path, "body": comment.body});
            let data = self.client.graphql(ADD_THREAD, variables, false).await?;
            if data["addPullRequestReviewThread"]["thread"].is_null() {
                return Err(Error::new(
                    ErrorKind::Rejected,
                    format!("GitHub dropped the comment on {}", comment.path),
                ));
            }
        }
        if self.change().await?.head != review.head {
            return Err(Error::superseded());
        }
        let event = json!({"event": "COMMENT", "body": review.body});
        self.client.send(Method::POST, &format!("{path}/events"), Some(event)).await.map(drop)
    }

    /// A pending review that a crashed run left blocks every other review and reply. One without a
    /// marker is a person's draft under the same token, and is not Jig's to delete.
    pub(super) async fn discard_pending(&self) -> Result<(), Error> {
        let (viewer, path) = (self.viewer().await?, format!("pulls/{}/reviews", self.number));
        for review in self.client.list(&path, None).await? {
            let body = review["body"].as_str().unwrap_or_default();
            let is_marked = ReviewMarker::all(body).next().is_some();
            if review["state"] == "PENDING"
                && viewer.wrote(&review)
                && (is_marked || viewer.is_bot())
            {
                let path = format!("{path}/{}", id(&review["id"])?);
                unless(ErrorKind::NotFound, self.client.send(Method::DELETE, &path, None).await)?;
            }
        }
        Ok(())
    }
}

fn on_lines(comment: &DraftComment) -> Option<Value> {
    let DraftComment { path, body, anchor } = comment;
    Some(match *anchor {
        Anchor::Lines(first, last) if first < last => json!({
            "path": path, "body": body, "start_line": first, "start_side": "RIGHT", "line": last, "side": "RIGHT",
        }),
        Anchor::Lines(_, line) => {
            json!({"path": path, "body": body, "line": line, "side": "RIGHT"})
        }
        Anchor::Deleted(line) => json!({"path": path, "body": body, "line": line, "side": "LEFT"}),
        Anchor::File => return None,
    })
}
