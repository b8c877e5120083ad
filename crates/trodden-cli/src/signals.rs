//! Ctrl-C and SIGTERM end the program at once, but for the moments in which it has something to put in order.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

/// The default has no handlers, and so never catches one.
#[derive(Default)]
pub(crate) struct Signals {
    ends_at_once: Arc<AtomicBool>,
    caught: Arc<AtomicBool>,
}

impl Signals {
    pub fn install() -> io::Result<Self> {
        let signals = Self { ends_at_once: Arc::new(true.into()), caught: Arc::default() };
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&signals.ends_at_once))?;
            flag::register_conditional_default(signal, Arc::clone(&signals.caught))?;
            flag::register(signal, Arc::clone(&signals.caught))?;
        }
        Ok(signals)
    }

    /// During `work`, the first signal only sets a flag. Also returns whether one came.
    pub fn held<T>(&self, work: impl FnOnce(&AtomicBool) -> T) -> (T, bool) {
        self.ends_at_once.store(false, Ordering::SeqCst);
        let outcome = work(&self.caught);
        self.ends_at_once.store(true, Ordering::SeqCst);
        (outcome, self.caught.swap(false, Ordering::SeqCst))
    }
}
