//! pytest and unittest, read through a probe that every Python process of a check loads.
//!
//! What they print depends on flags and plug-ins, and says nothing of coverage. The probe needs
//! nothing installed and leaves the command line as it is.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::{env, fs};

use jig_sandbox::{Command, Scratch};
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;

use super::{NEVER_ENDED, steady};
use crate::{Coverage, Report, Scope, Test, TestOutcome};

const MOST_RECORD_BYTES: u64 = 512 << 20;

const FILES: &[(&str, &str)] = &[
    ("sitecustomize.py", include_str!("probe/sitecustomize.py")),
    ("jig_probe.py", include_str!("probe/jig_probe.py")),
    ("jig_probe_pytest.py", include_str!("probe/jig_probe_pytest.py")),
    ("jig_probe_unittest.py", include_str!("probe/jig_probe_unittest.py")),
    // pytest loads any plug-in that is announced this way on the import path.
    ("jig_probe-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: jig-probe\nVersion: 1\n"),
    ("jig_probe-1.dist-info/entry_points.txt", "[pytest11]\njig_probe = jig_probe_pytest\n"),
];

pub(crate) struct Probe {
    folder: TempDir,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    /// A runner has loaded the tests, running these lines on the way.
    Loaded(Coverage),
    Test(Progress),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Progress {
    Ended(Test),
    Started { id: String },
}

impl Probe {
    pub(crate) fn install(scratch: &Scratch, scope: &Scope) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("probe-").tempdir_in(scratch.temp_dir())?;
        fs::create_dir(folder.path().join("jig_probe-1.dist-info"))?;
        for (name, content) in FILES {
            fs::write(folder.path().join(name), content)?;
        }
        let settings = json!({
            "roots": [scratch.root().path().to_string_lossy(), scratch.origin().to_string_lossy()],
            "only": scope.only,
            "fail_fast": scope.fail_fast,
            "brief": scope.brief,
            "coverage": scope.coverage,
        });
        fs::write(folder.path().join("settings.json"), settings.to_string())?;
        Ok(Self { folder })
    }

    /// The folder that holds the probe and its settings, which Node's probe shares.
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn attach(&self, command: Command, scratch: &Scratch) -> Command {
        let mut path = OsString::from(self.folder.path());
        if let Some(rest) = command.variable("PYTHONPATH", scratch).filter(|rest| !rest.is_empty())
        {
            path.push(if env::consts::FAMILY == "windows" { ";" } else { ":" });
            path.push(rest);
        }
        // A fixed seed keeps the order of sets, and so ids and messages, the same in every run.
        let seed = command.variable("PYTHONHASHSEED", scratch).unwrap_or_else(|| "0".into());
        command.with_env("PYTHONPATH", path).with_env("PYTHONHASHSEED", seed)
    }

    /// Adds the recorded tests to `report`, and says whether a runner ran at all.
    pub(crate) fn read(&self, scratch: &Scratch, report: &mut Report) -> bool {
        let path = self.folder.path().join("records.jsonl");
        // The check could have left anything under this name, a pipe included.
        let is_file = fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_file());
        let Some(Ok(file)) = is_file.then(|| fs::File::open(path)) else { return false };
        let (mut positions, mut running) = (HashMap::new(), BTreeSet::new());
        let mut add = |test: Test| {
            let position = *positions.entry(test.id.clone()).or_insert(report.tests.len());
            // Set-up, subtests and tear-down report separately; the first failure stands.
            match report.tests.get_mut(position) {
                None => report.tests.push(test),
                Some(earlier) if earlier.is_failure() || test.outcome == TestOutcome::Skipped => {}
                Some(earlier) => *earlier = test,
            }
        };
        for line in BufReader::new(file.take(MOST_RECORD_BYTES)).lines().map_while(Result::ok) {
            match serde_json::from_str(&line) {
                Ok(Record::Loaded(lines)) => report.covered_on_load.extend(lines),
                Ok(Record::Test(Progress::Started { id })) => running.extend([id]),
                Ok(Record::Test(Progress::Ended(test))) => {
                    running.remove(&test.id);
                    add(Test { message: steady(&test.message, scratch), ..test });
                }
                // A timeout can cut the last line short.
                Err(_) => {}
            }
        }
        for id in running {
            add(Test { message: NEVER_ENDED.into(), ..Test::new(id, TestOutcome::Failed) });
        }
        true
    }
}
