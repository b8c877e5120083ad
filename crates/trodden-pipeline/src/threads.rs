use std::{io, num::NonZeroUsize};

use crate::{Error, Result};

/// Does some work on threads of its own, one for each core unless their number is given. Unlike a pool
/// that lives on, they leave nothing behind that a forked process would wait for.
///
/// # Errors
/// If the system has no more threads, or if `work` fails.
pub fn on_threads<T: Send, Failure: From<Error> + Send>(
    threads: Option<NonZeroUsize>,
    work: impl FnOnce() -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    let threads = threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let failed =
        |cause| Error::Io { action: "start", name: "the threads".into(), cause: io::Error::other(cause) };
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(failed)?.install(work)
}
