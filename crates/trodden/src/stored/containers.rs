//! The records of numbers, text and containers.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, VecDeque},
    hash::{BuildHasher, Hash},
    num::NonZeroUsize,
    ops::RangeInclusive,
    sync::Arc,
};

use indexmap::{IndexMap, IndexSet};

use super::{Damaged, Recorded, checked, is_count};

macro_rules! own_record {
    ($($type:ty: $is_sound:expr),+) => {$(
        impl Recorded for $type {
            type Record = Self;

            fn to_record(&self) -> Self {
                self.to_owned()
            }

            fn from_record(record: Self) -> Result<Self, Damaged> {
                checked(record, $is_sound)
            }
        }
    )+};
}

// These may be hashes or bits, so whoever holds a count or an index checks it.
own_record!(bool: |_| true, u8: |_| true, u32: |_| true, u64: |_| true, i64: |_| true, String: |_| true);
// Far beyond any real value, and small enough that squares stay finite.
own_record!(f32: |value| value.abs() <= 1e18, f64: |value| value.abs() <= 1e60);

impl Recorded for usize {
    type Record = u64;

    fn to_record(&self) -> Self::Record {
        *self as u64
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        checked(record, |&count| is_count(count))?.try_into().map_err(|_| Damaged)
    }
}

impl Recorded for NonZeroUsize {
    type Record = u64;

    fn to_record(&self) -> Self::Record {
        self.get() as u64
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        usize::try_from(record).ok().and_then(Self::new).ok_or(Damaged)
    }
}

impl Recorded for Box<str> {
    type Record = String;

    fn to_record(&self) -> Self::Record {
        self.to_string()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Ok(record.into())
    }
}

impl<T: Recorded> Recorded for Option<T> {
    type Record = Option<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.as_ref().map(T::to_record)
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        record.map(T::from_record).transpose()
    }
}

impl<T: Recorded> Recorded for Box<T> {
    type Record = T::Record;

    fn to_record(&self) -> Self::Record {
        T::to_record(self)
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        T::from_record(record).map(Self::new)
    }
}

impl<T: Recorded> Recorded for Arc<T> {
    type Record = T::Record;

    fn to_record(&self) -> Self::Record {
        T::to_record(self)
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        T::from_record(record).map(Self::new)
    }
}

impl<T: Recorded + Clone> Recorded for Cow<'_, T> {
    type Record = T::Record;

    fn to_record(&self) -> Self::Record {
        T::to_record(self)
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        T::from_record(record).map(Self::Owned)
    }
}

impl<T: Recorded> Recorded for Reverse<T> {
    type Record = T::Record;

    fn to_record(&self) -> Self::Record {
        self.0.to_record()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        T::from_record(record).map(Self)
    }
}

impl<T: Recorded> Recorded for Vec<T> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        record.into_iter().map(T::from_record).collect()
    }
}

impl<T: Recorded> Recorded for Box<[T]> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        record.into_iter().map(T::from_record).collect()
    }
}

impl<T: Recorded + Ord> Recorded for BinaryHeap<T> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        record.into_iter().map(T::from_record).collect()
    }
}

impl<T: Recorded, const N: usize> Recorded for [T; N] {
    type Record = [T::Record; N];

    fn to_record(&self) -> Self::Record {
        self.each_ref().map(T::to_record)
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Vec::<T>::from_record(record.into())?.try_into().map_err(|_| Damaged)
    }
}

impl<T: Recorded + Hash + Eq, Hasher: BuildHasher + Default> Recorded for IndexSet<T, Hasher> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        // A repeated value would shift the indices of those after it.
        let count = record.len();
        let set: Self = record.into_iter().map(T::from_record).collect::<Result<_, _>>()?;
        checked(set, |set| set.len() == count)
    }
}

impl<T: Recorded> Recorded for VecDeque<T> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Vec::from_record(record).map(Self::from)
    }
}

impl<Key, Value, Hasher> Recorded for IndexMap<Key, Value, Hasher>
where
    Key: Recorded + Hash + Eq,
    Value: Recorded,
    Hasher: BuildHasher + Default,
{
    type Record = Vec<(Key::Record, Value::Record)>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(|(key, value)| (key.to_record(), value.to_record())).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        record.into_iter().map(Recorded::from_record).collect()
    }
}

impl<Key: Recorded + Ord, Value: Recorded> Recorded for BTreeMap<Key, Value> {
    type Record = Vec<(Key::Record, Value::Record)>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(|(key, value)| (key.to_record(), value.to_record())).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        let entries = Vec::<(Key, Value)>::from_record(record)?;
        checked(entries, |entries| entries.is_sorted_by(|a, b| a.0 < b.0)).map(Self::from_iter)
    }
}

impl<T: Recorded> Recorded for RangeInclusive<T> {
    type Record = (T::Record, T::Record);

    fn to_record(&self) -> Self::Record {
        (self.start().to_record(), self.end().to_record())
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Ok(T::from_record(record.0)?..=T::from_record(record.1)?)
    }
}

impl<A: Recorded, B: Recorded> Recorded for (A, B) {
    type Record = (A::Record, B::Record);

    fn to_record(&self) -> Self::Record {
        (self.0.to_record(), self.1.to_record())
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Ok((A::from_record(record.0)?, B::from_record(record.1)?))
    }
}

impl<A: Recorded, B: Recorded, C: Recorded> Recorded for (A, B, C) {
    type Record = (A::Record, B::Record, C::Record);

    fn to_record(&self) -> Self::Record {
        (self.0.to_record(), self.1.to_record(), self.2.to_record())
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Ok((A::from_record(record.0)?, B::from_record(record.1)?, C::from_record(record.2)?))
    }
}
