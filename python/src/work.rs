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
use trodden::Progress;
use trodden_pipeline::{Listener, Result, on_threads};

use crate::error::exception;

const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// Cancels the work once Ctrl-C has come.
#[derive(Default)]
pub(crate) struct Interrupt(AtomicBool);

impl Progress for Interrupt {
    fn begin(&self, _: &'static str, _: u64) {}

    fn advance(&self, _: u64) -> trodden::Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(trodden::Error::Cancelled) } else { Ok(()) }
    }
}

impl Listener for Interrupt {}

/// After an interrupt, `work` runs on alone until it next reports its progress, or ends.
pub(crate) fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Interrupt) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, receiver) = mpsc::channel();
    let interrupt = Arc::new(Interrupt::default());
    let listener = Arc::clone(&interrupt);
    std::thread::Builder::new().spawn(move || sender.send(work(&listener)).ok())?;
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
                        .inspect_err(|_| interrupt.0.store(true, Ordering::Relaxed))?;
                }
            }
        }
    })
}

/// The same on all cores, for work that cannot be cancelled.
pub(crate) fn in_parallel<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    interruptible(py, |_| on_threads(None, work))
}

/// For a short call. The shared pool of threads lives on, and would hang a forked process.
pub(crate) fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    on_threads(Some(std::num::NonZeroUsize::MIN), work).map_err(exception)
}
