//! Fits a detector to a table on standard input, a row a line. Prints the best seconds, and then the scores.

use std::{error::Error, time::Instant};

use trodden::mipo::tabular::{Detector, DetectorOptions, Matrix};

fn main() -> Result<(), Box<dyn Error>> {
    let detector: Detector = std::env::args().nth(1).unwrap_or_default().parse()?;
    let text = std::io::read_to_string(std::io::stdin())?;
    let values = text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    let table = Matrix::new(values.len() / text.lines().count().max(1), values)?;
    let timed_fit = |_| {
        let started = Instant::now();
        let fitted = detector.fit(&table, DetectorOptions::default());
        (started.elapsed(), fitted)
    };
    let (time, fitted) = (0..5).map(timed_fit).min_by_key(|&(time, _)| time).ok_or("no fit ran")?;
    println!("{}", time.as_secs_f64());
    for score in fitted.scores() {
        println!("{score:e}");
    }
    Ok(())
}
