//! The envelope of models and checkpoints, which lets a foreign, damaged or newer one be told from a good one.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | The magic number of its kind |
//! | 4 | The format version, little-endian |
//! | 4 | The CRC-32 of the version and the rest, little-endian |
//! | the rest | The value's [record](trodden::stored), in the postcard format |

use std::{
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};
use trodden::stored::Recorded;

use crate::{Error, Output, Result};

const HEAD_BYTES: usize = 16;
const BUFFER_BYTES: usize = 1 << 16;

/// A value that can be kept in a file.
pub trait Stored: Recorded<Record: Serialize + DeserializeOwned> {
    /// What messages call it.
    const NOUN: &str;
    /// What to do about a damaged one.
    const REMEDY: &str;
    /// The first bytes of its files.
    const MAGIC: [u8; 8];
    /// The format that is written. It goes up with any change to a record.
    const VERSION: u32 = 2;
    /// Its record in format 1.
    type Format1: DeserializeOwned + Into<Self::Record>;

    /// The content of its file.
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        write::<Self>(&self.to_record(), &mut bytes).expect("all lengths are known, and a vector has room");
        bytes
    }

    /// Reads the content of a file, which messages call `name`.
    ///
    /// # Errors
    /// If it is of another kind, damaged, or from a later release.
    fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        let noun = Self::NOUN;
        let known = Self::VERSION;
        let damaged = || Error::input(name, format!("the {noun} is damaged or cut off; {}", Self::REMEDY));
        if !Self::MAGIC.starts_with(&bytes[..bytes.len().min(8)]) {
            return Err(Error::input(name, format!("it is not a Trodden {noun}")));
        }
        let (head, body) = bytes.split_first_chunk::<HEAD_BYTES>().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(head.as_chunks().0[2]);
        if version > known {
            let problem = format!(
                "the {noun} has format version {version}, and this release reads up to {known}; upgrade Trodden"
            );
            return Err(Error::input(name, problem));
        }
        let mut checksum = Checksum::of_version(version);
        checksum.0.update(body);
        if head[12..] != checksum.0.finalize().to_le_bytes() {
            return Err(damaged());
        }
        let record = match version {
            1 => decode::<Self::Format1>(body).map(Into::into),
            2 => decode(body),
            _ => None,
        };
        record.and_then(|record| Self::from_record(record).ok()).ok_or_else(damaged)
    }

    /// Replaces the file at once, and waits until it is on the disk. Only its owner can read it.
    ///
    /// # Errors
    /// If it cannot be written. The old file is then as it was.
    fn save(&self, output: &Output) -> Result<()> {
        output.write_stored(|out| write::<Self>(&self.to_record(), out))
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, or as [`Self::from_bytes`] does.
    fn load(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        let mut read = || {
            let mut file = File::open(path)?;
            (&file).take(8).read_to_end(&mut bytes)?;
            // What is of another kind may be huge, or have no end.
            if bytes == Self::MAGIC { file.read_to_end(&mut bytes) } else { Ok(0) }
        };
        read().map_err(|cause| Error::reading(&name, cause))?;
        Self::from_bytes(&bytes, &name)
    }
}

fn decode<Record: DeserializeOwned>(body: &[u8]) -> Option<Record> {
    match postcard::take_from_bytes(body) {
        Ok((record, [])) => Some(record),
        _ => None,
    }
}

/// Encodes twice, first for the checksum, so that the bytes need not be in memory beside the record.
fn write<T: Stored>(record: &T::Record, out: &mut dyn Write) -> io::Result<()> {
    let mut checksum = Checksum::of_version(T::VERSION);
    encode(record, &mut checksum)?;
    out.write_all(
        &[&T::MAGIC[..], &T::VERSION.to_le_bytes(), &checksum.0.finalize().to_le_bytes()].concat(),
    )?;
    encode(record, out)
}

fn encode(record: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut sink = Sink { out: BufWriter::with_capacity(BUFFER_BYTES, out), failure: None };
    let encoded = postcard::to_io(record, &mut sink).map(drop);
    encoded.map_err(|error| sink.failure.take().unwrap_or_else(|| io::Error::other(error)))?;
    sink.out.flush()
}

/// Keeps the cause of a failure, such as a full disk, which postcard would discard.
struct Sink<'a> {
    out: BufWriter<&'a mut dyn Write>,
    failure: Option<io::Error>,
}

impl Write for Sink<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out
            .write_all(bytes)
            .map(|()| bytes.len())
            .map_err(|cause| self.failure.insert(cause).kind().into())
    }

    /// [`encode`] flushes, and so sees the cause itself.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Checksum(crc32fast::Hasher);

impl Checksum {
    fn of_version(version: u32) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&version.to_le_bytes());
        Self(hasher)
    }
}

impl Write for Checksum {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
