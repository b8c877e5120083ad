//! Hashes that pick samples. They are spelled out here because results depend on them, and a
//! library's hash may change between its releases.

/// The `SplitMix64` finaliser: every input bit reaches every output bit.
pub(crate) fn mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// FNV-1a over `text`, chained onto `seed`.
pub(crate) fn text(seed: u64, text: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    mix(text.bytes().fold(mix(seed), step))
}

/// The at most `limit` items with the lowest hashes, lowest first: a sample that the order of
/// `items` does not change.
pub(crate) fn sample(
    items: impl Iterator<Item = usize>,
    limit: usize,
    hash: impl Fn(usize) -> u64,
) -> Vec<usize> {
    let mut hashed: Vec<(u64, usize)> = items.map(|item| (hash(item), item)).collect();
    if hashed.len() > limit {
        hashed.select_nth_unstable(limit);
        hashed.truncate(limit);
    }
    hashed.sort_unstable();
    hashed.into_iter().map(|(_, item)| item).collect()
}

/// Leaves the at most `limit` items with the lowest hashes, in no particular order. Unlike other samples,
/// those of several sets make the sample of their union.
pub(crate) fn keep_lowest<T>(hashed: &mut Vec<(u64, T)>, limit: usize) {
    if hashed.len() > limit {
        hashed.select_nth_unstable_by_key(limit, |(hash, _)| *hash);
        hashed.truncate(limit);
    }
}
