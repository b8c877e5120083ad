use trodden_io::LineDecoder;

/// Holds back the last line of a stream of bytes until it is whole.
#[derive(Debug, Default)]
pub(super) struct OpenLine(Vec<u8>);

impl OpenLine {
    /// Adds to `whole` the lines that `bytes` complete, and returns how many of `bytes` that took.
    pub fn push(&mut self, bytes: &[u8], whole: &mut Vec<u8>) -> usize {
        let end = memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |at| at + 1);
        if end > 0 {
            whole.append(&mut self.0);
            whole.extend_from_slice(&bytes[..end]);
        }
        self.0.extend_from_slice(&bytes[end..]);
        // This much is enough to have the line counted as too long.
        self.0.truncate(LineDecoder::LINE_LIMIT_BYTES + 1);
        end
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }
}
