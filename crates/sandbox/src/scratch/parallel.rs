//! Spreads work on a tree over the machine's cores.
//!
//! The threads are its own: callers hold locks meanwhile, which a work-stealing pool could turn
//! into a deadlock.

use std::{
    panic,
    sync::{Condvar, LazyLock, Mutex, PoisonError},
    thread,
};

use crate::Error;

/// Beyond this, threads only queue for the file system's locks.
const MOST_THREADS: usize = 8;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS));

struct Queue<T> {
    tasks: Vec<T>,
    running: usize,
    idle: usize,
    error: Option<Error>,
}

/// Does `tasks`, and the further ones that `work` returns, in no fixed order. Each thread gathers
/// its findings in an `R` of its own.
pub(super) fn spread<T: Send, R: Default + Send>(
    tasks: Vec<T>,
    work: impl Fn(T, &mut R) -> Result<Vec<T>, Error> + Sync,
) -> Result<Vec<R>, Error> {
    if tasks.is_empty() {
        return Ok(Vec::new());
    }
    let (shared, changed) =
        (Mutex::new(Queue { tasks, running: 0, idle: 0, error: None }), Condvar::new());
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let worker = || {
        let (mut findings, mut queue) = (R::default(), lock());
        while queue.error.is_none() && (queue.running > 0 || !queue.tasks.is_empty()) {
            let Some(task) = queue.tasks.pop() else {
                queue.idle += 1;
                queue = changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                queue.idle -= 1;
                continue;
            };
            queue.running += 1;
            drop(queue);
            let result = work(task, &mut findings);
            queue = lock();
            queue.running -= 1;
            match result {
                Ok(further) => queue.tasks.extend(further),
                Err(error) => queue.error = Some(error),
            }
            if queue.idle > 0 {
                changed.notify_all();
            }
        }
        findings
    };
    let findings = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..*THREADS).filter_map(spawn).collect();
        let own = worker();
        let joined = helpers.into_iter().map(|helper| helper.join());
        joined
            .map(|it| it.unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .chain([own])
            .collect()
    });
    lock().error.take().map_or(Ok(findings), Err)
}
