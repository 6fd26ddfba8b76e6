//! The label and the check run.

use reqwest::Method;
use serde_json::json;

use super::client::encode;
use super::{GitHub, id};
use crate::error::unless;
use crate::{Change, Error, ErrorKind, Projection};

const CHECK: &str = "Jig review";

impl GitHub {
    pub(super) async fn label(&self, projection: &Projection) -> Result<(), Error> {
        let path = format!("issues/{}/labels", self.number);
        let present = self.client.list(&path, None).await?;
        for &label in Projection::LABELS {
            match (present.iter().any(|it| it["name"] == label), label == projection.label) {
                (false, true) => {
                    self.client.send(Method::POST, &path, Some(json!({"labels": [label]}))).await?;
                }
                (true, false) => {
                    let path = format!("{path}/{}", encode(label));
                    unless(
                        ErrorKind::NotFound,
                        self.client.send(Method::DELETE, &path, None).await,
                    )?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// One run for each head. Its `external_id` tells it from a job of the same name, and from the
    /// run of another pull request at the same commit.
    pub(super) async fn check(
        &self,
        change: &Change,
        projection: &Projection,
    ) -> Result<(), Error> {
        let own = format!("jig-review-{}", self.number);
        let path =
            format!("commits/{}/check-runs?check_name={}&filter=all", change.head, encode(CHECK));
        let runs = self.client.list(&path, Some("check_runs")).await?;
        let output = json!({"title": projection.title, "summary": projection.summary});
        let mut request =
            json!({"status": "completed", "conclusion": projection.conclusion, "output": output});
        let (method, path) = match runs.iter().find(|run| run["external_id"] == own.as_str()) {
            Some(run)
                if run["conclusion"] == request["conclusion"]
                    && run["output"]["summary"] == output["summary"] =>
            {
                return Ok(());
            }
            Some(run) => (Method::PATCH, format!("check-runs/{}", id(&run["id"])?)),
            None => {
                request["name"] = CHECK.into();
                request["head_sha"] = change.head.as_str().into();
                request["external_id"] = own.into();
                (Method::POST, "check-runs".to_owned())
            }
        };
        self.client.send(method, &path, Some(request)).await.map(drop)
    }
}
