use trodden::{
    Watch,
    stored::{Damaged, Recorded, v1, v2},
};
use trodden_io::Stored;

/// Nearly all of a checkpoint.
pub struct State(pub Watch);

impl Stored for State {
    const NOUN: &str = "state";
    const REMEDY: &str = "";
    const MAGIC: [u8; 8] = *b"TRODDENT";
    type Format1 = v1::Watch;
}

impl Recorded for State {
    type Record = v2::Watch;

    fn to_record(&self) -> Self::Record {
        self.0.to_record()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Watch::from_record(record).map(Self)
    }
}
