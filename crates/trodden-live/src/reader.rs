//! Turns lines into rows, once enough have come to settle their layout.

use std::time::{Duration, Instant};

use trodden::record;
use trodden_io::{Decoded, LineDecoder, Message, ReadOptions};

use crate::{Result, records::v2, source::Piece};

/// A slow feed is judged by the lines that have come in this time.
const WAIT: Duration = Duration::from_secs(2);
/// Fewer lines that make no sense may only be a bad start.
const TELLING_LINES: usize = 10;

/// What a checkpoint keeps of a [`Reader`].
#[derive(Debug, Clone, Default)]
pub(crate) struct Kept {
    /// The lines that settled the layout.
    head: Vec<u8>,
    /// Those of a new file, while its layout is open.
    unsettled: Vec<Piece>,
}

record!(Kept => v2::Reader { head, unsettled });

pub(crate) struct Reader {
    name: String,
    options: ReadOptions,
    decoder: Option<LineDecoder>,
    pub kept: Kept,
    waiting_since: Option<Instant>,
}

impl Reader {
    pub fn new(name: String, options: ReadOptions, kept: Kept) -> Result<Self> {
        let decoder =
            (!kept.head.is_empty()).then(|| LineDecoder::new(&kept.head, &name, &options)).transpose()?;
        Ok(Self { name, options, decoder, kept, waiting_since: None })
    }

    /// How the lines are understood, once that is known.
    pub fn recognised(&self) -> Option<String> {
        self.decoder.as_ref().map(LineDecoder::recognised)
    }

    /// Where a column is not used as its name suggests.
    pub fn warnings(&self) -> &[Message] {
        self.decoder.as_ref().map_or(&[], LineDecoder::warnings)
    }

    pub fn is_unsettled(&self) -> bool {
        !self.kept.unsettled.is_empty()
    }

    /// The rows of each channel that can now be told. `is_all` says that no more lines will come.
    pub fn read(&mut self, pieces: Vec<Piece>, is_all: bool) -> Result<Vec<(usize, Decoded)>> {
        let mut rows = Vec::new();
        for piece in pieces.into_iter().filter(|piece| !piece.text.is_empty()) {
            if piece.starts_anew {
                self.settle(self.decoder.is_some(), &mut rows)?;
            }
            match &self.decoder {
                Some(decoder) if !piece.starts_anew && self.kept.unsettled.is_empty() => {
                    rows.push((piece.channel, decoder.decode(&piece.text)));
                }
                _ => self.kept.unsettled.push(piece),
            }
        }
        self.settle(is_all, &mut rows)?;
        Ok(rows)
    }

    fn settle(&mut self, is_all: bool, rows: &mut Vec<(usize, Decoded)>) -> Result<()> {
        if self.kept.unsettled.is_empty() {
            return Ok(());
        }
        let lines =
            self.kept.unsettled.iter().flat_map(|piece| piece.text.split_inclusive(|&byte| byte == b'\n'));
        let lines: Vec<&[u8]> = lines.take(LineDecoder::HEAD_LINES).collect();
        let has_waited = self.waiting_since.get_or_insert_with(Instant::now).elapsed() >= WAIT;
        if !(is_all || has_waited || lines.len() == LineDecoder::HEAD_LINES) {
            return Ok(());
        }
        let head = lines.concat();
        let decoder = match (LineDecoder::new(&head, &self.name, &self.options), &self.decoder) {
            (Ok(decoder), _) => {
                self.kept.head = head;
                decoder
            }
            // A file that was rotated need not repeat the header.
            (Err(_), Some(earlier)) if is_all || lines.len() > 1 => earlier.clone(),
            (Err(error), _) if is_all || lines.len() >= TELLING_LINES => return Err(error.into()),
            (Err(_), _) => return Ok(()),
        };
        for piece in self.kept.unsettled.drain(..) {
            rows.push((piece.channel, decoder.decode(&piece.text)));
        }
        (self.decoder, self.waiting_since) = (Some(decoder), None);
        Ok(())
    }
}
