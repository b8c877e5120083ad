//! Numbers and times as text, the same in every format.

use core::fmt::NumBuffer;
use std::io::Write;

use jiff::{Timestamp, fmt::temporal::DateTimePrinter};
use trodden::Time;

use super::Value;

/// Appends a value with no quotes around it.
pub(super) fn push_value(out: &mut Vec<u8>, value: &Value<'_>) {
    match *value {
        Value::Empty => {}
        Value::Text(ref text) => out.extend_from_slice(text.as_bytes()),
        Value::Integer(number) => out.extend_from_slice(number.format_into(&mut NumBuffer::new()).as_bytes()),
        Value::Real(number, decimals) => push_real(out, number, decimals),
        Value::Flag(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
        Value::Time(time) => push_time(out, time),
    }
}

/// The number that [`push_real`] writes, so that binary formats agree with text.
pub(super) fn rounded(number: f64, decimals: u8) -> f64 {
    let scale = 10_u64.pow(decimals.into()) as f64;
    (number * scale).round() / scale
}

/// Appends a finite number with at most `decimals`, and at least one so that readers see a real.
pub(super) fn push_real(out: &mut Vec<u8>, number: f64, decimals: u8) {
    let scale = 10_u64.pow(decimals.into());
    let scaled = (number.abs() * scale as f64).round();
    if scaled >= 1e18 {
        let _ = write!(out, "{number:e}");
        return;
    }
    if number < 0.0 && scaled > 0.0 {
        out.push(b'-');
    }
    let mut digits = NumBuffer::new();
    out.extend_from_slice((scaled as u64 / scale).format_into(&mut digits).as_bytes());
    // Adding the scale keeps the fraction's leading zeros.
    let fraction = (scaled as u64 % scale + scale).format_into(&mut digits)[1..].trim_end_matches('0');
    out.push(b'.');
    out.extend_from_slice(if fraction.is_empty() { b"0" } else { fraction.as_bytes() });
}

fn push_time(out: &mut Vec<u8>, time: Time) {
    if let Some(instant) = time.micros().and_then(|micros| Timestamp::from_microsecond(micros).ok()) {
        // Writing to a vector cannot fail.
        let _ = DateTimePrinter::new().print_timestamp(&instant, out);
    }
}

/// A time in UTC, such as `2008-05-17T14:12:10Z`. Empty if it is unknown.
pub fn rfc3339(time: Time) -> String {
    let mut text = Vec::with_capacity(32);
    push_time(&mut text, time);
    String::from_utf8(text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reals_are_rounded_and_trimmed() {
        for (number, decimals, text) in [
            (12.0, 3, "12.0"),
            (-0.000_04, 4, "0.0"),
            (-0.05, 4, "-0.05"),
            (9.9996, 3, "10.0"),
            (1e30, 2, "1e30"),
        ] {
            assert_eq!(Value::Real(number, decimals).to_string(), text);
        }
    }
}
