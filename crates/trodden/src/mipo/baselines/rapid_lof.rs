use crate::{
    base::Point,
    mipo::tabular::{Detector, DetectorOptions, Matrix},
};

pub(super) fn scores(lines: &[Vec<Point>], options: DetectorOptions) -> Vec<f64> {
    let picks: [fn(usize) -> usize; 3] = [|_| 0, |fixes| fixes / 2, |fixes| fixes - 1];
    let factors = picks.map(|pick| {
        let points = lines.iter().map(|line| line[pick(line.len())]).flat_map(|point| [point.x, point.y]);
        Detector::Lof.fit(&Matrix::from_values(2, points), options)
    });
    (0..lines.len()).map(|trip| factors.iter().map(|fitted| fitted.scores()[trip]).sum()).collect()
}
