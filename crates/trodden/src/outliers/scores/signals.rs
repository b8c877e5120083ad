/// The evidence against a trip. Each signal is measured in what is usual for the trip's group, so
/// one that varies a lot there says little, and the numbers mean the same in every group.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Signals {
    /// How far its MiPo features lie from the nearest other trips'. A typical trip has 1.
    pub route: f32,
    /// Its length beyond the usual, or 0.
    pub length: f32,
    /// How much it loops or doubles back, or 0.
    pub doubling_back: f32,
    /// Its duration beyond the usual, or 0.
    pub duration: f32,
}

impl Signals {
    /// The base-2 logarithm of the summed evidence: a typical trip scores about 0, and each point
    /// more is twice the evidence.
    pub(super) fn score(self) -> f64 {
        f64::from(self.route + self.length + self.doubling_back + self.duration).log2()
    }
}
