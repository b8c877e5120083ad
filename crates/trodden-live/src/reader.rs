//! Turns lines into rows, once enough have come to settle their layout.

use std::time::{Duration, Instant};

use trodden::record;
use trodden_io::{Decoded, LineDecoder, Message, ReadOptions};

use crate::{Error, Result, records::v2, source::Piece};

/// A slow feed is judged by the lines that have come in this time.
const WAIT: Duration = Duration::from_secs(2);
/// Fewer lines that make no sense may only be a bad start.
const TELLING_LINES: usize = 10;

/// What a checkpoint keeps of a [`Reader`].
#[derive(Debug, Clone, Default)]
pub(crate) struct Kept {
    /// The lines that settled the layout.
    head: Vec<u8>,
    /// The lines of a new file, while its layout is open.
    unsettled: Vec<Piece>,
    /// What [`LineDecoder::settings`] gave for the head.
    settings: Vec<(String, String)>,
}

record!(Kept => v2::Reader { head, unsettled, settings });

impl Kept {
    /// The decoder of the head, if `options` read it as before.
    fn decoder(&self, name: &str, options: &ReadOptions) -> Result<Option<LineDecoder>> {
        if self.head.is_empty() {
            return Ok(None);
        }
        let decoder = match LineDecoder::new(&self.head, name, options) {
            Ok(decoder) => decoder,
            // The options are for a new file with other columns.
            Err(_) if self.unsettled.first().is_some_and(|piece| piece.starts_anew) => return Ok(None),
            Err(error) => {
                return Err(Error::usage(format!(
                    "the options do not fit the lines that the checkpoint was made from ({error}); pass the same as then, or choose a new --state"
                )));
            }
        };
        let settings = decoder.settings();
        let mut kept = self.settings.iter();
        match kept.find(|(option, value)| settings.iter().any(|new| new.0 == *option && new.1 != *value)) {
            None => Ok(Some(decoder)),
            Some((option, value)) => Err(Error::usage(format!(
                "the checkpoint was made with another --{option} ({value}); pass the same as then, or choose a new --state"
            ))),
        }
    }
}

pub(crate) struct Reader {
    name: String,
    options: ReadOptions,
    decoder: Option<LineDecoder>,
    recognised: Option<String>,
    pub kept: Kept,
    waiting_since: Option<Instant>,
}

impl Reader {
    /// # Errors
    /// If `options` would read the feed in another way than before.
    pub fn new(name: String, options: ReadOptions, kept: Kept) -> Result<Self> {
        let decoder = kept.decoder(&name, &options)?;
        let mut reader = Self { name, options, decoder: None, recognised: None, kept, waiting_since: None };
        if let Some(decoder) = decoder {
            reader.go_on_with(decoder);
        }
        Ok(reader)
    }

    fn go_on_with(&mut self, decoder: LineDecoder) {
        self.kept.settings = decoder.settings();
        self.recognised = Some(decoder.recognised());
        self.decoder = Some(decoder);
        self.waiting_since = None;
    }

    /// How the lines are understood, once that is known.
    pub fn recognised(&self) -> Option<&str> {
        self.recognised.as_deref()
    }

    /// Where a column is not used as its name suggests.
    pub fn warnings(&self) -> &[Message] {
        self.decoder.as_ref().map_or(&[], LineDecoder::warnings)
    }

    /// The rows of each channel that can now be told, and why the rest make no sense, if so. `is_all` says
    /// that no more lines will come.
    pub fn read(&mut self, pieces: Vec<Piece>, is_all: bool) -> (Vec<(usize, Decoded)>, Option<Error>) {
        let mut rows = Vec::new();
        let mut outcome = Ok(());
        for piece in pieces.into_iter().filter(|piece| !piece.text.is_empty()) {
            if piece.starts_anew {
                outcome = outcome.and_then(|()| self.settle(self.decoder.is_some(), &mut rows));
            }
            match &self.decoder {
                Some(decoder) if !piece.starts_anew && self.kept.unsettled.is_empty() => {
                    rows.push((piece.channel, decoder.decode(&piece.text)));
                }
                _ => self.kept.unsettled.push(piece),
            }
        }
        let outcome = outcome.and_then(|()| self.settle(is_all, &mut rows));
        (rows, outcome.err())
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
            // A file that was rotated need not repeat the header. Under one that is not known, though, the columns
            // may be in any order.
            (Err(_), Some(earlier)) if (is_all || lines.len() > 1) && !earlier.has_other_header(&head) => {
                earlier.clone()
            }
            (Err(error), Some(_)) if is_all || lines.len() > 1 => {
                return Err(Error::Stopped(format!(
                    "the feed goes on with other columns: {error}. Restart with the options that name them"
                )));
            }
            (Err(error), _) if is_all || lines.len() >= TELLING_LINES => return Err(error.into()),
            (Err(_), _) => return Ok(()),
        };
        for piece in self.kept.unsettled.drain(..) {
            rows.push((piece.channel, decoder.decode(&piece.text)));
        }
        self.go_on_with(decoder);
        Ok(())
    }
}
