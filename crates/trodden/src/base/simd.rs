//! Chooses the vector instructions that the kernels run with.

use fearless_simd::Level;

#[cfg(test)]
thread_local! {
    /// Tests set it on their own threads.
    pub(crate) static FORCED: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) };
}

/// The widest that this processor has.
#[inline]
pub(crate) fn instruction_set() -> Level {
    #[cfg(test)]
    if let Some(forced) = FORCED.get() {
        return forced;
    }
    Level::new()
}
