use crate::base::error::Result;

/// Watches long work, and can stop it. Worker threads call it many times a second.
pub trait Progress: Sync {
    /// A stage of `total` units of work starts. A total of 0 is unknown.
    fn begin(&self, stage: &'static str, total: u64);

    /// Another `done` units of the current stage are finished.
    ///
    /// # Errors
    /// Return [`Error::Cancelled`](crate::base::error::Error::Cancelled) to stop the work.
    fn advance(&self, done: u64) -> Result<()>;
}

/// Shows nothing and never cancels.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str, _: u64) {}

    fn advance(&self, _: u64) -> Result<()> {
        Ok(())
    }
}
