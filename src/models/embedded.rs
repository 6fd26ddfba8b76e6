//! The embedded model, and the progress of its first download.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use jig_llm::{Embedded, Error, ErrorKind, Loading};
use jig_orchestrate::internal::{Notice, User};

use crate::folders;
use crate::terminal::{DIM, PLAIN, Terminal};

pub(crate) fn embedded(name: &str, terminal: &Terminal) -> Result<Embedded, Error> {
    let (name, cache) = place(name)?;
    let (terminal, notice) = (terminal.clone(), format!("{name} into {}", cache.display()));
    let quarters_shown = AtomicU64::new(0);
    let show = move |loading| match loading {
        Loading::WillDownload { bytes, .. } => {
            terminal.say(PLAIN, &format!("• downloading {}, once: {notice}", size(bytes)));
        }
        Loading::Downloading { done, total, .. } => {
            terminal.bar("downloading", done, total);
            // Without a terminal there is no bar, and a log should still show signs of life.
            let quarters = done / total.div_ceil(4).max(1);
            if !terminal.is_live() && quarters > quarters_shown.fetch_max(quarters, Relaxed) {
                terminal.say(DIM, &format!("  {} of {}", size(done), size(total)));
            }
        }
        Loading::Quantising { done: 0, .. } => terminal.say(PLAIN, "• quantising the model, once"),
        Loading::Quantising { done, total, .. } => terminal.bar("quantising", done, total),
        _ => terminal.busy("loading the model"),
    };
    Embedded::builder(name, cache).hub_from_env().on_loading(show).build()
}

/// As [`embedded`], for a user who is not at the terminal.
pub(crate) fn telling(name: &str, user: Arc<dyn User>) -> Result<Embedded, Error> {
    let (name, cache) = place(name)?;
    let tell = move |loading| {
        user.notify(Notice::Busy(match loading {
            Loading::Downloading { done, total, .. } => {
                format!("downloading the model, once: {} of {}", size(done), size(total))
            }
            Loading::Quantising { done, total, .. } => {
                format!("quantising the model, once: {}%", done.saturating_mul(100) / total.max(1))
            }
            _ => "loading the model".into(),
        }));
    };
    Embedded::builder(name, cache).hub_from_env().on_loading(tell).build()
}

/// The model's full name, and the folder that it is kept in.
fn place(name: &str) -> Result<(&str, PathBuf), Error> {
    let cache = folders::cache().map_err(|it| Error::new(ErrorKind::Config, it.message))?;
    Ok((if name.is_empty() { Embedded::DEFAULT_MODEL } else { name }, cache.join("models")))
}

fn size(bytes: u64) -> String {
    let megabytes = bytes as f64 / 1e6;
    if megabytes < 1000.0 {
        format!("{megabytes:.0} MB")
    } else {
        format!("{:.1} GB", megabytes / 1e3)
    }
}
