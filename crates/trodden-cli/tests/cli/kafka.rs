//! Against librdkafka's mock cluster, on loopback.

use std::time::Duration;

use trodden_live::rdkafka::{
    ClientConfig,
    mocking::MockCluster,
    producer::{BaseProducer, BaseRecord, DefaultProducerContext, Producer},
};

use crate::{
    support::Folder,
    watch::{Running, SETTLED, survives_kills, wait_until, with_feed},
};

const COLUMNS: &str = "--columns object,time,lon,lat,occupied";

fn cluster(partitions: i32) -> MockCluster<'static, DefaultProducerContext> {
    let cluster = MockCluster::new(2).unwrap();
    cluster.create_topic("fixes", partitions, 1).unwrap();
    cluster
}

/// Sends each row of the feed to the partition of its cab, as `message` writes it.
fn produce(folder: &Folder, brokers: &str, partitions: i32, message: impl Fn(&[&str]) -> String) {
    let mut config = ClientConfig::new();
    config
        .set("bootstrap.servers", brokers)
        .set("compression.type", "zstd")
        .set("enable.idempotence", "true");
    let producer: BaseProducer = config.set("queue.buffering.max.messages", "0").create().unwrap();
    for row in folder.read("feed.csv").lines().skip(1) {
        let fields: Vec<&str> = row.split(',').collect();
        let partition = fields[0][4..].parse::<i32>().unwrap() % partitions;
        producer
            .send(BaseRecord::<(), _>::to("fixes").partition(partition).payload(&message(&fields)))
            .unwrap();
    }
    wait_until(|| producer.flush(Duration::from_secs(1)).is_ok());
}

#[test]
fn partitions_merge_into_the_corridors_of_the_file_and_an_empty_one_holds_nothing_up() {
    let folder = with_feed(300);
    let cluster = cluster(5);
    let brokers = cluster.bootstrap_servers();
    produce(&folder, &brokers, 4, |row| {
        format!(
            "{{\n \"object\": \"{}\",\n \"time\": {}, \"lon\": {}, \"lat\": {}\n}}",
            row[0], row[1], row[2], row[3]
        )
    });
    let file = folder.run(&format!("corridors feed.csv {SETTLED} -o file.geojson"));
    let live = folder.run(&format!("watch kafka://{brokers}/fixes --stop-at-end {SETTLED} -o live.geojson"));
    assert_eq!(folder.read("live.geojson"), folder.read("file.geojson"));
    assert_eq!(live.count("rows_read"), file.count("rows_read"));

    let running =
        Running::start(&folder, folder.command(&format!("watch kafka://{brokers}/fixes --idle 0.2s")));
    wait_until(|| folder.read("notes").contains("Now reporting"));
    running.terminate();
}

#[test]
fn kills_change_nothing() {
    let folder = with_feed(1500);
    let cluster = cluster(3);
    produce(&folder, &cluster.bootstrap_servers(), 3, |row| row.join(","));
    let watch = format!(
        "watch kafka://{}/fixes --stop-at-end {COLUMNS} --kafka max.partition.fetch.bytes=1000",
        cluster.bootstrap_servers()
    );
    survives_kills(&folder, &watch, 15, 400);
}

#[test]
fn no_message_shows_a_secret() {
    let folder = Folder::with("typo.conf", "sasl.password hunter2==");
    let cluster = cluster(1);
    let brokers = cluster.bootstrap_servers();
    for arguments in [
        format!("kafka://me:hunter2@{brokers}/fixes"),
        format!("kafka://{brokers}/fixes --kafka sasl.pasword=hunter2"),
        format!("kafka://{brokers}/fixes --kafka-config typo.conf"),
        format!("kafka://{brokers}/fixes --kafka security.protocol=ssl --kafka ssl.key.location=hunter2"),
    ] {
        let output = folder.command(&format!("watch {arguments}")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && !message.contains("hunter2"), "{message}");
    }
}
