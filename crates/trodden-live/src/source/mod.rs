//! Where the lines of a feed come from.

mod file;
#[cfg(feature = "kafka")]
mod kafka;
mod lines;
mod pipe;
mod rotation;

use std::{path::PathBuf, time::Duration};

use trodden::{record, stored::is_count};

use crate::{Error, Result, records::v2};

/// How long a source waits for data, before the loop sees to its other duties.
const PATIENCE: Duration = Duration::from_millis(50);
/// About the most text that a source hands over at a time.
const POLL_BYTES: usize = 4 << 20;

/// What to read.
#[derive(Debug, Clone)]
pub enum SourceOptions {
    /// Standard input, until it is closed.
    Stdin,
    /// A file.
    File {
        /// Its name.
        path: PathBuf,
        /// Whether to wait at its end, for more lines or for a new file of that name.
        follow: bool,
    },
    /// All partitions of a topic.
    Kafka(KafkaOptions),
}

/// How to read a Kafka topic.
#[derive(Clone)]
pub struct KafkaOptions {
    /// `HOST:PORT`, or several with commas.
    pub brokers: String,
    /// The topic.
    pub topic: String,
    /// Settings of librdkafka. Their values are never shown.
    pub settings: Vec<(String, String)>,
    /// A partition that has had nothing new for this long is no longer waited for.
    pub idle: Duration,
    /// Whether the feed ends once every partition is read to its end.
    pub stop_at_end: bool,
}

impl std::fmt::Debug for KafkaOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "kafka://{}/{}", self.brokers, self.topic)
    }
}

/// Some whole lines of one channel.
#[derive(Debug, Clone, Default)]
pub(crate) struct Piece {
    pub channel: usize,
    pub text: Vec<u8>,
    /// Whether they start a new file, which may have other columns.
    pub starts_anew: bool,
}

impl Piece {
    /// More than any topic has partitions. Each channel up to a piece's own takes memory.
    const MOST_CHANNELS: usize = 100_000;

    fn is_sound(&self) -> bool {
        self.channel < Self::MOST_CHANNELS
    }
}

record!(Piece => v2::Lines { channel, text, starts_anew } if Self::is_sound);

/// Where the next line of a source is.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Position {
    #[default]
    Unknown,
    File {
        offset: u64,
        /// The bytes before the offset. They tell the file from another of its name, and find it under a new one.
        tail: Vec<u8>,
    },
    Kafka {
        topic: String,
        offsets: Vec<i64>,
    },
}

impl Position {
    pub fn is_sound(&self) -> bool {
        match self {
            Self::Unknown => true,
            Self::File { offset, tail } => is_count(*offset) && tail.len() as u64 <= *offset,
            Self::Kafka { offsets, .. } => offsets.iter().all(|offset| is_count(offset.unsigned_abs())),
        }
    }
}

record!(enum Position => v2::Position { Unknown, File { offset, tail }, Kafka { topic, offsets } });

/// What one look at a source gave.
#[derive(Debug, Default)]
pub(crate) struct Poll {
    pub pieces: Vec<Piece>,
    pub warnings: Vec<String>,
    /// For how long each channel has had nothing more. It is empty for a source of one channel.
    pub caught_up: Vec<Option<Duration>>,
    pub has_ended: bool,
}

pub(crate) trait Source {
    /// Waits briefly for more lines, from the channels that are `wanted`.
    fn poll(&mut self, wanted: &dyn Fn(usize) -> bool) -> Result<Poll>;

    /// After all lines that have been handed over.
    fn position(&self) -> Position;

    /// The number of channels, which can grow.
    fn channels(&self) -> usize {
        1
    }

    /// A last line with no end. It is in no checkpoint, since its writer may yet complete it.
    fn open_line(&mut self) -> Option<Piece> {
        None
    }

    /// Lines that have left the source, and would be lost if the watch stopped now.
    fn drain(&mut self) -> Result<Poll> {
        Ok(Poll::default())
    }
}

impl SourceOptions {
    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "standard input".to_owned(),
            Self::File { path, .. } => path.display().to_string(),
            Self::Kafka(options) => format!("{options:?}"),
        }
    }

    /// A channel that brings nothing new for this long is not waited for.
    pub(crate) fn idle_after(&self) -> Duration {
        match self {
            Self::Kafka(options) if !options.stop_at_end => options.idle,
            _ => Duration::ZERO,
        }
    }

    pub(crate) fn open(&self, position: &Position) -> Result<Box<dyn Source>> {
        Ok(match self {
            Self::Stdin => {
                let input =
                    pipe::standard_input().map_err(|cause| Error::system("read", self.name(), cause))?;
                Box::new(pipe::Pipe::open(input, self.name()))
            }
            Self::File { path, follow } => return file::open(path, *follow, position),
            #[cfg(feature = "kafka")]
            Self::Kafka(options) => Box::new(kafka::Topic::open(options, position)?),
            #[cfg(not(feature = "kafka"))]
            Self::Kafka(_) => {
                return Err(Error::usage(
                    "this build has no Kafka client; install it with `--features kafka`",
                ));
            }
        })
    }
}
