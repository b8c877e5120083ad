use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use trodden::Period;
use trodden_live::{KafkaOptions, SourceOptions};
use trodden_pipeline::{
    Error, Message, Result, options,
    options::{Value, ValueKind},
};

const IDLE_S: f64 = 10.0;

options! {
    /// How a live feed is followed.
    pub(crate) struct Feed: "Source" {
        /// Wait at the end of a file, for more lines or for a new file of its name
        follow: bool => short('f'),
        /// A setting of librdkafka. Other users can see a command line, so keep secrets in --kafka-config
        kafka: Vec<KafkaSetting>,
        /// A file with such a setting on each line
        kafka_config: Option<PathBuf>,
        /// Stop waiting for a partition that has had nothing new for this long
        idle: Option<Period> => by_default(format_args!("{IDLE_S}s")),
        /// End once every partition is read to its end
        stop_at_end: bool,
    }
}

/// It may be secret, so nothing shows it.
#[derive(Clone)]
pub(crate) struct KafkaSetting(String);

impl std::fmt::Debug for KafkaSetting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("…")
    }
}

impl Value for KafkaSetting {
    const KIND: ValueKind = ValueKind::Text;
    const PLACEHOLDER: &str = "KEY=VALUE";
    const IS_SPLIT_AT_COMMAS: bool = false;

    fn parse(text: &str) -> Result<Self, Message> {
        Ok(Self(text.to_owned()))
    }
}

impl Feed {
    pub fn options(&self, source: &Path) -> Result<SourceOptions> {
        let usage = |problem: &str| Error::Option(problem.into());
        let Some(address) = source.to_str().and_then(|source| source.strip_prefix("kafka://")) else {
            if !self.kafka.is_empty() || self.kafka_config.is_some() {
                return Err(usage("Kafka settings need a source such as kafka://localhost:9092/TOPIC"));
            }
            let file = SourceOptions::File { path: source.to_owned(), follow: self.follow };
            return Ok(if *source == *"-" { SourceOptions::Stdin } else { file });
        };
        let is_plain = |text: &str| !text.is_empty() && !text.contains(['@', '?', '/']);
        let (brokers, topic) = address.split_once('/').filter(|(brokers, topic)| is_plain(brokers) && is_plain(topic)).ok_or_else(|| {
            usage("write the source as kafka://HOST:PORT/TOPIC, and give a user and a password in --kafka-config")
        })?;
        Ok(SourceOptions::Kafka(KafkaOptions {
            brokers: brokers.to_owned(),
            topic: topic.to_owned(),
            settings: self.settings()?,
            idle: Duration::from_secs_f64(self.idle.map_or(IDLE_S, Period::seconds)),
            stop_at_end: self.stop_at_end,
        }))
    }

    fn settings(&self) -> Result<Vec<(String, String)>> {
        let read = |path: &PathBuf| {
            std::fs::read_to_string(path).map_err(|cause| Error::Io {
                action: "read",
                name: path.display().to_string(),
                cause,
            })
        };
        let file = self.kafka_config.as_ref().map(read).transpose()?.unwrap_or_default();
        let lines = file
            .trim_start_matches('\u{feff}')
            .lines()
            .chain(self.kafka.iter().map(|setting| &*setting.0))
            .map(str::trim);
        let setting = |(line, number): (&str, usize)| {
            let pair = line.split_once('=').map(|(key, value)| (key.trim_end(), value.trim_start()));
            // What is no name may be part of a secret, and the client would quote it.
            let is_name = |key: &str| {
                key.bytes()
                    .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"._".contains(&byte))
            };
            let pair =
                pair.filter(|(key, _)| is_name(key)).map(|(key, value)| (key.to_owned(), value.to_owned()));
            pair.ok_or_else(|| {
                Error::Option(format!("Kafka setting number {number} is not written as KEY=VALUE").into())
            })
        };
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).zip(1..).map(setting).collect()
    }
}
