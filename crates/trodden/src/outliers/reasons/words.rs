//! An explanation as a sentence.

use std::fmt;

use super::{EXPLAINS, Explanation, Fault, Kind, SAME_LENGTH};
use crate::base::{Length, Period, stats::two_digits};

/// A delay is worth a mention from this share of the usual duration.
const NOTABLE_DELAY: f64 = 0.5;

fn length(metres: f64) -> String {
    if metres < 0.5 { "0 m".to_owned() } else { Length::derived(two_digits(metres)).to_string() }
}

fn period(seconds: f64) -> String {
    let size = [86_400.0, 3600.0, 60.0].into_iter().find(|&size| seconds >= size).unwrap_or(1.0);
    Period::derived(two_digits(seconds / size) * size).to_string()
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = if self.stretch_m.start < 0.5 {
            "from the start".to_owned()
        } else {
            format!("after {}", length(self.stretch_m.start))
        };
        let over = length(self.stretch_m.end - self.stretch_m.start);
        let usual = length(self.usual_length_m);
        let share = self.extra_length_m / self.usual_length_m;
        let lengths = if share.abs() < SAME_LENGTH / 2.0 {
            format!("about the usual {usual}")
        } else {
            let word = if share > 0.0 { "longer" } else { "shorter" };
            format!(
                "{} ({:.0}%) {word} than the usual {usual}",
                length(self.extra_length_m.abs()),
                100.0 * share.abs()
            )
        };
        let is_about_time = matches!(self.kind, Kind::LongStop | Kind::Slow);
        let delay = self
            .usual_and_extra_s
            .filter(|(usual_s, extra_s)| is_about_time || *extra_s > NOTABLE_DELAY * usual_s);
        let delay = delay.map(|(usual_s, extra_s)| {
            format!("took {} against the usual {}", period(usual_s + extra_s), period(usual_s))
        });

        let in_all = if self.standing_s > self.longest_stop_s { " in all" } else { "" };
        let stood = format!("stood for {}{in_all}", period(self.standing_s));
        let has_stood =
            self.usual_and_extra_s.is_some_and(|(_, extra_s)| self.standing_s >= EXPLAINS * extra_s);
        let delay = delay.map(|delay| {
            if has_stood && self.kind != Kind::LongStop { format!("{delay}, and {stood}") } else { delay }
        });
        let notable_lengths = (share.abs() > SAME_LENGTH).then(|| lengths.clone());

        let clauses = match (self.kind, self.same_way) {
            (Kind::DataFault(Fault::Jump), _) => {
                vec![Some(format!("the position jumps at an impossible speed {at}, over {over}"))]
            }
            (Kind::DataFault(Fault::Gap), _) => {
                vec![Some(format!("fixes are missing {at}, so the way over {over} is unknown")), delay]
            }
            (Kind::DataFault(Fault::Noise), _) => {
                vec![Some(format!("the position zigzags {at}, over {over}"))]
            }
            (Kind::LongStop, _) => {
                vec![
                    Some(format!("{stood}{} {at}", if in_all.is_empty() { "" } else { ", the longest" })),
                    delay,
                    notable_lengths,
                ]
            }
            (Kind::Slow, _) => vec![delay, Some(lengths)],
            (Kind::DoublingBack, _) => {
                vec![Some(lengths), Some(format!("went back or round {at}, over {over}")), delay]
            }
            (_, None) => vec![
                Some(lengths),
                Some(format!("kept near ways that others take, and differs most {at} for {over}")),
                delay,
            ],
            (_, Some(same_way)) => {
                let how_many = if same_way == 0 { "none".to_owned() } else { same_way.to_string() };
                let company = format!("{how_many} of {} similar trips went this way", self.compared);
                vec![
                    Some(lengths),
                    Some(format!("left the usual route {at} for {over}")),
                    Some(company),
                    delay,
                ]
            }
        };
        f.write_str(&clauses.into_iter().flatten().collect::<Vec<_>>().join("; "))
    }
}
