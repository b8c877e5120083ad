//! A Kafka topic, with a channel for each partition. The offsets live in the checkpoint, and no group is joined.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use rdkafka::{
    ClientConfig, ClientContext, Message, Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer, ConsumerContext, base_consumer::PartitionQueue},
    error::{KafkaError, RDKafkaErrorCode},
};

use super::{KafkaOptions, PATIENCE, POLL_BYTES, Piece, Poll, Position, Source};
use crate::{Error, Result};

const FIRST_ANSWER: Duration = Duration::from_secs(15);
/// How often to look for new partitions, and how long ingestion may wait for the answer.
const REFRESH: (Duration, Duration) = (Duration::from_secs(30), Duration::from_secs(1));
/// The user's settings can replace these.
const DEFAULTS: [(&str, &str); 4] = [
    ("group.id", "trodden"),
    ("client.id", "trodden"),
    // Both hold for each partition.
    ("queued.max.messages.kbytes", "4096"),
    ("fetch.queue.backoff.ms", "10"),
];
/// A replay would not be exact without these.
const FIXED: [(&str, &str); 4] = [
    ("enable.auto.commit", "false"),
    ("enable.auto.offset.store", "false"),
    ("enable.partition.eof", "true"),
    ("auto.offset.reset", "error"),
];

pub(super) struct Topic {
    options: KafkaOptions,
    partitions: Vec<Partition>,
    consumer: Arc<BaseConsumer<Context>>,
    refreshed: Instant,
    warnings: Vec<String>,
    last_warned: Option<Instant>,
}

struct Partition {
    queue: PartitionQueue<Context>,
    next_offset: i64,
    /// The offset of the checkpoint, until a message has come.
    resumed_at: Option<i64>,
    /// Since when it has had nothing more.
    at_end: Option<Instant>,
}

/// Keeps the client's latest complaint.
#[derive(Default)]
struct Context(Mutex<Option<String>>);

impl ClientContext for Context {
    fn error(&self, error: KafkaError, reason: &str) {
        // That all brokers are down says less than why the last one is.
        if !matches!(
            error.rdkafka_error_code(),
            Some(RDKafkaErrorCode::PartitionEOF | RDKafkaErrorCode::AllBrokersDown)
        ) {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(reason.to_owned());
        }
    }
}

impl ConsumerContext for Context {}

impl KafkaOptions {
    /// A message of the client, which may quote a setting.
    fn without_secrets(&self, text: impl std::fmt::Display) -> String {
        let is_secret = |key: &str| {
            ["pass", "secret", "key", "token", "jaas", "config"].iter().any(|word| key.contains(word))
        };
        let secrets = self.settings.iter().filter(|(key, value)| is_secret(key) && !value.is_empty());
        secrets.fold(text.to_string(), |text, (_, value)| text.replace(value, "…"))
    }

    fn stopped(&self, problem: impl std::fmt::Display) -> Error {
        Error::Stopped(format!("{self:?}: {}", self.without_secrets(problem)))
    }

    fn starts_at_end(&self) -> bool {
        self.settings.iter().any(|(key, value)| {
            key == "auto.offset.reset" && ["latest", "largest", "end"].contains(&&**value)
        })
    }
}

impl Topic {
    pub fn open(options: &KafkaOptions, position: &Position) -> Result<Self> {
        let mut config = ClientConfig::new();
        let own = options.settings.iter().map(|(key, value)| (&**key, &**value));
        for (key, value) in
            DEFAULTS.into_iter().chain([("bootstrap.servers", &*options.brokers)]).chain(own).chain(FIXED)
        {
            config.set(key, value);
        }
        let consumer = config.create_with_context(Context::default()).map_err(|error| {
            let problem = if let KafkaError::ClientConfig(_, problem, ..) = error {
                problem
            } else {
                error.to_string()
            };
            Error::usage(format!("a Kafka setting cannot be used: {}", options.without_secrets(problem)))
        })?;
        let mut topic = Self {
            options: options.clone(),
            partitions: Vec::new(),
            consumer: Arc::new(consumer),
            refreshed: Instant::now(),
            warnings: Vec::new(),
            last_warned: None,
        };
        let stored: &[i64] = match position {
            Position::Kafka { topic, offsets } if *topic == options.topic => offsets,
            _ => &[],
        };
        if let Err(error) =
            topic.add_partitions(stored, stored.is_empty() && options.starts_at_end(), FIRST_ANSWER)
        {
            topic.serve_events()?;
            let hint = "check the address, the topic, and the settings for TLS and SASL";
            return Err(options.stopped(format_args!(
                "{}; {hint}",
                topic.complaint().unwrap_or_else(|| error.to_string())
            )));
        }
        Ok(topic)
    }

    /// Starts to read the partitions that are new, at their `stored` offsets if they have them.
    fn add_partitions(
        &mut self,
        stored: &[i64],
        at_end: bool,
        patience: Duration,
    ) -> rdkafka::error::KafkaResult<()> {
        let name = &self.options.topic;
        let metadata = self.consumer.fetch_metadata(Some(name), patience)?;
        let unknown = KafkaError::MetadataFetch(RDKafkaErrorCode::UnknownTopicOrPartition);
        let about = metadata.topics().first().ok_or(unknown.clone())?;
        about.error().map_or(Ok(()), |code| Err(KafkaError::MetadataFetch(code.into())))?;
        // All are asked for first, since a query waits behind any fetch that is running.
        let new = self.partitions.len()..about.partitions().len();
        let ask = |number: usize| self.consumer.fetch_watermarks(name, number as i32, patience);
        let ends: Vec<(i64, i64)> = new.clone().map(ask).collect::<rdkafka::error::KafkaResult<_>>()?;
        for (number, (low, high)) in new.zip(ends) {
            let wanted = stored.get(number).copied().unwrap_or(if at_end { high } else { low });
            let next_offset = if (low..=high).contains(&wanted) { wanted } else { low };
            if next_offset != wanted {
                self.warnings.push(format!("partition {number} no longer has offset {wanted} of the checkpoint, and is read from {low}"));
            }
            // The queue is split off first, so that no message can land in the common one.
            let queue = self.consumer.split_partition_queue(name, number as i32).ok_or(unknown.clone())?;
            let mut assignment = TopicPartitionList::new();
            assignment.add_partition_offset(name, number as i32, Offset::Offset(next_offset))?;
            self.consumer.incremental_assign(&assignment)?;
            self.partitions.push(Partition {
                queue,
                next_offset,
                resumed_at: stored.get(number).map(|_| next_offset),
                at_end: None,
            });
        }
        if self.partitions.is_empty() { Err(unknown) } else { Ok(()) }
    }

    fn complaint(&self) -> Option<String> {
        self.consumer.context().0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The client mends a broken connection by itself, so its errors are only passed on.
    fn serve_events(&self) -> Result<()> {
        for _ in 0..100 {
            match self.consumer.poll(Duration::ZERO) {
                Some(Ok(_)) => {
                    return Err(self.options.stopped("a message came outside its partition's queue"));
                }
                Some(Err(error @ KafkaError::MessageConsumptionFatal(_))) => {
                    return Err(self.options.stopped(error));
                }
                Some(Err(_)) | None => {}
            }
        }
        Ok(())
    }
}

impl Partition {
    fn read(
        &mut self,
        most_bytes: usize,
        warnings: &mut Vec<String>,
    ) -> std::result::Result<Vec<u8>, KafkaError> {
        let mut text = Vec::new();
        while text.len() < most_bytes {
            match self.queue.poll(Duration::ZERO) {
                Some(Ok(message)) => {
                    // The end of a transaction takes up one offset.
                    if let Some(wanted) =
                        self.resumed_at.take().filter(|wanted| message.offset() > wanted + 1)
                    {
                        let number = message.partition();
                        let found = message.offset();
                        warnings.push(format!("partition {number} went on at offset {found}, and not at {wanted}; unless those between were compacted or aborted, they are lost"));
                    }
                    push_message(message.payload().unwrap_or_default(), &mut text);
                    self.next_offset = message.offset() + 1;
                    self.at_end = None;
                }
                Some(Err(KafkaError::PartitionEOF(_))) => self.at_end = self.at_end.or(Some(Instant::now())),
                Some(Err(error)) if is_lasting(&error) => return Err(error),
                Some(Err(_)) | None => break,
            }
        }
        Ok(text)
    }
}

fn is_lasting(error: &KafkaError) -> bool {
    use RDKafkaErrorCode::{AutoOffsetReset, NotImplemented, TopicAuthorizationFailed};
    matches!(error.rdkafka_error_code(), Some(AutoOffsetReset | NotImplemented | TopicAuthorizationFailed))
}

/// A message holds some lines, or one JSON record on several.
fn push_message(payload: &[u8], text: &mut Vec<u8>) {
    let is_one_record = payload.starts_with(b"{") && memchr::memmem::find(payload, b"\n{").is_none();
    text.extend(
        payload.iter().map(|&byte| if is_one_record && matches!(byte, b'\n' | b'\r') { b' ' } else { byte }),
    );
    text.push(b'\n');
}

impl Source for Topic {
    fn poll(&mut self, wanted: &dyn Fn(usize) -> bool) -> Result<Poll> {
        self.serve_events()?;
        let mut poll = Poll::default();
        let share_bytes = POLL_BYTES / self.partitions.len();
        for (channel, partition) in
            self.partitions.iter_mut().enumerate().filter(|&(channel, _)| wanted(channel))
        {
            let text = partition.read(share_bytes, &mut self.warnings).map_err(|error| {
                self.options.stopped(format_args!("partition {channel}: {error}; if messages were deleted unread, a restart goes on with the oldest"))
            })?;
            poll.pieces.extend((!text.is_empty()).then_some(Piece { channel, text, starts_anew: false }));
        }
        if poll.pieces.is_empty() {
            std::thread::sleep(PATIENCE / 5);
        }
        if self.refreshed.elapsed() > REFRESH.0 {
            // If the brokers do not answer, the next look will do.
            let _ = self.add_partitions(&[], false, REFRESH.1);
            self.refreshed = Instant::now();
        }
        if self.last_warned.is_none_or(|when| when.elapsed() > REFRESH.0)
            && let Some(complaint) = self.complaint()
        {
            self.warnings.push(format!("Kafka: {}", self.options.without_secrets(complaint)));
            self.last_warned = Some(Instant::now());
        }
        poll.caught_up = self.partitions.iter().map(|partition| Some(partition.at_end?.elapsed())).collect();
        poll.has_ended = self.options.stop_at_end && !poll.caught_up.contains(&None);
        Ok(Poll { warnings: std::mem::take(&mut self.warnings), ..poll })
    }

    fn position(&self) -> Position {
        let offsets = self.partitions.iter().map(|partition| partition.next_offset).collect();
        Position::Kafka { topic: self.options.topic.clone(), offsets }
    }

    fn channels(&self) -> usize {
        self.partitions.len()
    }
}
