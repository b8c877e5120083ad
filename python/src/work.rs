//! Runs long work without the GIL, and lets Ctrl-C stop the wait for it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};

use crate::error::exception;

const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// After an interrupt, `work` runs on alone until it sees that its flag is set, or ends.
pub(crate) fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Arc<AtomicBool>) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let ((sender, receiver), cancel) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
    let flag = Arc::clone(&cancel);
    std::thread::Builder::new().spawn(move || sender.send(work(flag)).ok())?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_CHECKS) {
                Ok(outcome) => return outcome.map_err(exception),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("Trodden has a bug; please report it"));
                }
                Err(RecvTimeoutError::Timeout) => {
                    #[expect(
                        clippy::redundant_closure_for_method_calls,
                        reason = "the method is not general enough"
                    )]
                    Python::attach(|py| py.check_signals())
                        .inspect_err(|_| cancel.store(true, Ordering::Relaxed))?;
                }
            }
        }
    })
}

/// The same on all cores, for work that cannot be cancelled.
pub(crate) fn in_parallel<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    interruptible(py, |_| trodden_cli::on_threads(None, work)?)
}
