//! One call in progress, kept apart from its caller so that it can hang or panic alone.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc as blocking};
use std::task::Poll;
use std::time::Duration;

use futures::channel::{mpsc, oneshot};
use futures::future::{self, Either, Shared};
use futures::{FutureExt, StreamExt};
use futures_timer::Delay;
use serde_json::Value;

use crate::{Error, ErrorKind, Output, Tool};

/// How long a stopped call gets to let go of what it holds, such as a child process.
const GRACE: Duration = Duration::from_secs(1);
/// Longer limits overflow the clock on some platforms.
const FOREVER: Duration = Duration::from_secs(365 * 24 * 60 * 60);
/// A tool that reports without pause must not keep its caller from seeing the deadline.
const MOST_REPORTS_AT_ONCE: usize = 64;
/// As much as a main thread has, since parsers recurse.
const STACK_BYTES: usize = 8 << 20;

/// A tool's link to its caller, for the length of one call.
///
/// When a call is cancelled or times out, its future is polled once more and then dropped. Only a
/// tool that blocks, or that hands work to another task, needs to watch for that.
///
/// The default is never cancelled and discards progress, which suits a test.
#[derive(Clone, Debug, Default)]
pub struct Call {
    link: Option<Link>,
}

#[derive(Clone, Debug)]
struct Link {
    progress: mpsc::UnboundedSender<String>,
    is_over: Arc<AtomicBool>,
    over: Shared<oneshot::Receiver<()>>,
}

impl Call {
    /// Tells whoever watches the run how the call is going. The model does not see it.
    pub fn progress(&self, text: impl Into<String>) {
        if let Some(link) = &self.link {
            // It fails only when nobody is listening any more.
            let _ = link.progress.unbounded_send(text.into());
        }
    }

    /// Whether the caller has stopped waiting for the result.
    pub fn is_cancelled(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.is_over.load(Ordering::SeqCst))
    }

    /// Resolves when the caller stops waiting for the result.
    pub async fn cancelled(&self) {
        match &self.link {
            Some(link) => drop(link.over.clone().await),
            None => future::pending().await,
        }
    }
}

/// The caller's end of a call. Dropping it cancels the call.
struct Running {
    is_over: Arc<AtomicBool>,
    over: Option<oneshot::Sender<()>>,
    /// Disconnects when the tool's future is gone. Taken once that has been waited for.
    gone: Option<blocking::Receiver<()>>,
}

impl Running {
    fn cancel(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        self.over = None;
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // A caller that drops a future expects its work to have stopped, and may exit next.
        self.cancel();
        if let Some(gone) = &self.gone {
            let _ = gone.recv_timeout(GRACE);
        }
    }
}

/// Runs a call on a thread of its own, until it ends, `limit` passes or `stop` resolves.
///
/// Tokio's blocking pool would not do: a runtime waits for that pool when it shuts down, so one
/// stuck tool would hang the program.
pub(crate) async fn run(
    tool: Arc<dyn Tool>,
    arguments: Value,
    limit: Duration,
    stop: impl Future<Output = ()>,
    on_progress: impl Fn(&str),
) -> Result<Output, Error> {
    let name = tool.name().to_owned();
    let (progress, mut reports) = mpsc::unbounded();
    let (end, over) = oneshot::channel();
    let (answer, mut answered) = oneshot::channel();
    let (alive, gone) = blocking::channel();
    let is_over = Arc::new(AtomicBool::new(false));
    let link = Link { progress, is_over: Arc::clone(&is_over), over: over.shared() };

    let runtime = tokio::runtime::Handle::try_current().ok();
    std::thread::Builder::new().name("tool".into()).stack_size(STACK_BYTES).spawn(move || {
        let outcome = drive(&*tool, arguments, &Call { link: Some(link) }, runtime);
        drop((tool, alive));
        let _ = answer.send(outcome);
    })?;
    let mut running = Running { is_over, over: Some(end), gone: Some(gone) };

    let mut stop = pin!(stop);
    let mut deadline = Delay::new(limit.min(FOREVER));
    let ended = future::poll_fn(|context| {
        // Read first, so that all progress which came before the result is reported.
        let outcome = answered.poll_unpin(context);
        for count in 1.. {
            let Poll::Ready(Some(text)) = reports.poll_next_unpin(context) else { break };
            on_progress(&text);
            if outcome.is_ready() {
                reports.close();
            } else if count == MOST_REPORTS_AT_ONCE {
                context.waker().wake_by_ref();
                break;
            }
        }
        if let Poll::Ready(outcome) = outcome {
            Poll::Ready(Ok(outcome.ok().flatten()))
        } else if stop.poll_unpin(context).is_ready() {
            Poll::Ready(Err(cancelled(&name)))
        } else {
            deadline.poll_unpin(context).map(|()| Err(timed_out(&name, limit)))
        }
    })
    .await;
    running.cancel();
    drop(reports);
    match ended {
        Ok(outcome) => outcome.unwrap_or_else(|| Err(cancelled(&name))),
        Err(interruption) => {
            future::select(answered, Delay::new(GRACE)).await;
            running.gone.take();
            Err(interruption)
        }
    }
}

/// Blocks on the tool. Gives nothing if it was cancelled.
fn drive(
    tool: &dyn Tool,
    arguments: Value,
    call: &Call,
    runtime: Option<tokio::runtime::Handle>,
) -> Option<Result<Output, Error>> {
    let work = async {
        match future::select(tool.call(arguments, call.clone()), pin!(call.cancelled())).await {
            Either::Left((outcome, _)) => Some(outcome),
            Either::Right(_) => None,
        }
    };
    catch_unwind(AssertUnwindSafe(|| match runtime {
        Some(runtime) => runtime.block_on(work),
        None => futures::executor::block_on(work),
    }))
    .unwrap_or_else(|panic| Some(Err(crashed(tool.name(), &*panic))))
}

fn crashed(name: &str, panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let why = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
    Error::new(format!("{name} crashed: {why}")).because("panic")
}

fn cancelled(name: &str) -> Error {
    Error::of(ErrorKind::Cancelled, format!("{name} was cancelled before it ended"))
}

fn timed_out(name: &str, limit: Duration) -> Error {
    Error::of(ErrorKind::TimedOut, format!("{name} timed out after {limit:?}"))
}
