//! The envelope of models and checkpoints, which lets a foreign, damaged or newer one be told from a good one.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | The magic number of its kind |
//! | 4 | The format version, little-endian |
//! | 4 | The CRC-32 of the version and the rest, little-endian |
//! | the rest | The value, in the postcard format |

use std::{fs::File, io::Read, path::Path};

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Output, Result};

const HEAD_BYTES: usize = 16;

/// A value that can be kept in a file.
pub trait Stored: Serialize + DeserializeOwned {
    /// What messages call it.
    const NOUN: &str;
    /// What to do about a damaged one.
    const REMEDY: &str;
    /// The first bytes of its files.
    const MAGIC: [u8; 8];
    /// It goes up with any change to the types within, and the older versions must then be migrated.
    const VERSION: u32;

    /// The content of its file.
    fn to_bytes(&self) -> Vec<u8> {
        let head = [&Self::MAGIC[..], &Self::VERSION.to_le_bytes(), &[0; 4]].concat();
        let mut bytes =
            postcard::to_extend(self, head).expect("all lengths are known, and a vector has room");
        let checksum = checksum(&bytes);
        bytes[12..HEAD_BYTES].copy_from_slice(&checksum);
        bytes
    }

    /// Reads the content of a file, which messages call `name`.
    ///
    /// # Errors
    /// If it is of another kind, damaged, or from a later release.
    fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        let (noun, known) = (Self::NOUN, Self::VERSION);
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
        let is_whole = version == known && head[12..] == checksum(bytes);
        match is_whole.then(|| postcard::take_from_bytes(body)) {
            Some(Ok((value, []))) => Ok(value),
            _ => Err(damaged()),
        }
    }

    /// Replaces the file at once, and waits until it is on the disk.
    ///
    /// # Errors
    /// If it cannot be written. The old file is then as it was.
    fn save(&self, output: &Output) -> Result<()> {
        output.write_durably(&self.to_bytes())
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, or as [`Self::from_bytes`] does.
    fn load(path: &Path) -> Result<Self> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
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

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&bytes[8..12]);
    hasher.update(&bytes[HEAD_BYTES..]);
    hasher.finalize().to_le_bytes()
}
