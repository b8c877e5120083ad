//! Times as files have them: numbers since an epoch, or dates in any usual spelling.

pub(in crate::read) mod digits;
pub(in crate::read) mod format;
pub(in crate::read) mod order;
pub(in crate::read) mod reader;
pub(in crate::read) mod spelling;
pub(in crate::read) mod typed;
pub(in crate::read) mod zone;
