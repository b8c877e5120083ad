//! Cuts a stream of text into blocks of whole records, for threads to parse.

use std::{
    io::{self, BufRead, Read},
    sync::atomic::{AtomicBool, Ordering},
};

use rayon::prelude::*;

use crate::{
    Error, Result,
    read::{
        options::ReadOptions,
        origin::Origin,
        rows::chunk::Chunk,
        source::{HELD_LIMIT_BYTES, Stream},
    },
};

/// Small enough to stay in a core's cache while it is parsed.
const BLOCK_BYTES: usize = 1 << 20;
/// The longest line, field or record. It holds a line of a million positions.
const RECORD_LIMIT_BYTES: usize = 64 << 20;

/// Decodes by the byte order mark, else by the user's encoding, else passes UTF-8 through.
pub(super) fn decode<'a>(stream: Stream<'a>, options: &ReadOptions) -> Stream<'a> {
    let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    Box::new(
        builder
            .encoding(options.encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(stream),
    )
}

/// Whole records.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    /// Tells it from the other blocks of its file, by more than their rows.
    pub place: u64,
    pub text: &'a [u8],
    pub is_last: bool,
}

pub(super) struct Blocks<'a> {
    stream: Stream<'a>,
    origin: &'a Origin,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    ended: bool,
}

impl<'a> Blocks<'a> {
    /// Reads the first block, so that a format can look for its header there.
    pub fn new(stream: Stream<'a>, origin: &'a Origin) -> Result<Self> {
        let mut blocks = Self { stream, origin, pending: Vec::new(), ended: false };
        blocks.read_more()?;
        Ok(blocks)
    }

    /// The text not yet handed out, and whether that is all there is.
    pub fn ahead(&self) -> (&[u8], bool) {
        (&self.pending, self.ended)
    }

    pub fn skip(&mut self, bytes: usize) {
        self.pending.drain(..bytes);
    }

    /// Doubles the text ahead, so that a long record is scanned only a few times over.
    pub fn read_more(&mut self) -> Result<()> {
        let held = self.pending.len();
        if held > RECORD_LIMIT_BYTES {
            let problem =
                format!("a line or record is longer than the limit of {} MiB", RECORD_LIMIT_BYTES >> 20);
            return Err(Error::input(&self.origin.name, problem));
        }
        let wanted = BLOCK_BYTES.max(held).min(RECORD_LIMIT_BYTES + 1 - held);
        self.pending.reserve_exact(wanted);
        let read = self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.pending);
        self.ended = read.map_err(|cause| Error::reading(&self.origin.name, cause))? < wanted;
        Ok(())
    }

    /// Holds all the rest, for what only the end of a text can tell.
    pub fn read_all(&mut self) -> Result<()> {
        let read = self.stream.by_ref().take(HELD_LIMIT_BYTES as u64).read_to_end(&mut self.pending);
        self.ended = read.map_err(|cause| Error::reading(&self.origin.name, cause))? < HELD_LIMIT_BYTES;
        Ok(())
    }

    fn next_block(&mut self, whole_records: &mut impl FnMut(&[u8]) -> usize) -> Result<Option<Vec<u8>>> {
        loop {
            let end = if self.ended { self.pending.len() } else { whole_records(&self.pending) };
            if end > 0 {
                let rest = self.pending[end..].to_vec();
                self.pending.truncate(end);
                return Ok(Some(std::mem::replace(&mut self.pending, rest)));
            }
            if self.ended {
                return Ok(None);
            }
            self.read_more()?;
        }
    }

    /// The whole text, for XML. Blocks end at tags, so the limit on records holds for those too.
    pub fn into_reader(self) -> impl BufRead {
        TagBlocks { blocks: self, block: io::Cursor::default() }
    }

    /// Parses all blocks in parallel, and returns their chunks in order.
    ///
    /// `whole_records` says how many bytes at the start of some text are whole records.
    pub fn parse(
        mut self,
        mut whole_records: impl FnMut(&[u8]) -> usize + Send,
        parse: impl Fn(Block<'_>) -> Chunk + Sync,
    ) -> Result<Vec<Chunk>> {
        let stopped = AtomicBool::new(false);
        let blocks = std::iter::from_fn(|| {
            let block =
                if stopped.load(Ordering::Relaxed) { Ok(None) } else { self.next_block(&mut whole_records) };
            stopped.fetch_or(block.is_err(), Ordering::Relaxed);
            block.transpose().map(|block| (block, self.ended))
        });
        let parse_block = |(index, (text, is_last)): (usize, (Result<Vec<u8>>, bool))| {
            let chunk = parse(Block { place: (index as u64) << 32, text: &text?, is_last });
            stopped.fetch_or(chunk.fatal.is_some(), Ordering::Relaxed);
            Ok((index, chunk))
        };
        let mut chunks: Vec<_> = blocks.enumerate().par_bridge().map(parse_block).collect::<Result<_>>()?;
        chunks.sort_unstable_by_key(|&(index, _)| index);
        Ok(chunks.into_iter().map(|(_, chunk)| chunk).collect())
    }
}

struct TagBlocks<'a> {
    blocks: Blocks<'a>,
    block: io::Cursor<Vec<u8>>,
}

impl BufRead for TagBlocks<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.block.fill_buf()?.is_empty() {
            let next = self.blocks.next_block(&mut |text| memchr::memrchr(b'>', text).map_or(0, |at| at + 1));
            self.block = io::Cursor::new(next.map_err(io::Error::other)?.unwrap_or_default());
        }
        self.block.fill_buf()
    }

    fn consume(&mut self, bytes: usize) {
        self.block.consume(bytes);
    }
}

impl Read for TagBlocks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.block.read(buffer)
    }
}

/// The length of the whole lines at the start of `text`. A final CR may yet be half a CRLF.
pub(in crate::read) fn whole_lines(text: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text)).map_or(0, |at| at + 1)
}

/// The number of line ends in `text`, be they LF, CRLF or a lone CR.
pub(super) fn count_line_ends(text: &[u8]) -> u64 {
    let lone_returns = memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

pub(super) fn is_binary(start: &[u8]) -> bool {
    /// A logger that loses power leaves a NUL here and there. More at the start of a file are not text.
    const STRAY_NULS: usize = 4;
    memchr::memchr_iter(0, &start[..start.len().min(1024)]).count() > STRAY_NULS
}
