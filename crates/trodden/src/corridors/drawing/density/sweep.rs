//! The representative line of TRACLUS: sweep along a cluster's mean direction, and mark the mean
//! of the lines that are crossed wherever there are enough.

use crate::{
    base::{
        Point, Space,
        geo::{Frame, Vec3},
        stats::{median, weighted_quantile},
    },
    corridors::{drawing::Corridor, micro::MicroCluster},
};

/// A member on the cluster's map, from its low to its high x.
struct Laid<'a> {
    low: Point,
    high: Point,
    member: &'a MicroCluster,
}

/// Marks lie at least `spacing_m` apart. `None` if there are under two.
pub(super) fn represent(
    lines: &[MicroCluster],
    group: &[usize],
    space: Space,
    min_lines: usize,
    spacing_m: f64,
) -> Option<Corridor> {
    let members = || group.iter().map(|&id| &lines[id]);
    let segments: f64 = members().map(|member| member.count).sum();
    let centre =
        members().fold(Vec3::default(), |sum, member| sum + member.line.centre * (member.count / segments));
    let frame = Frame::new(space, centre, direction(&members().collect::<Vec<_>>()));
    let lay = |id: &usize| {
        let member = &lines[*id];
        let [a, b] = member.line.ends().map(|end| frame.flatten_place(end));
        if a.x <= b.x { Laid { low: a, high: b, member } } else { Laid { low: b, high: a, member } }
    };
    let laid: Vec<Laid<'_>> = group.iter().map(lay).collect();
    // At one x, lines open before any closes.
    let mut events: Vec<(f64, bool, usize)> = laid
        .iter()
        .enumerate()
        .flat_map(|(id, line)| [(line.low.x, false, id), (line.high.x, true, id)])
        .collect();
    events.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let mut open = Vec::new();
    let mut count = 0.0;
    let mut last_x = f64::NEG_INFINITY;
    let mut places = Vec::new();
    let mut variances = Vec::new();
    // The lines crossed between two events, and their length there.
    let mut counts = Vec::new();
    let mut swept = 0;
    for at_x in events.chunk_by(|a, b| a.0 == b.0) {
        let x = at_x[0].0;
        let (opening, closing) = at_x.split_at(at_x.partition_point(|event| !event.1));
        let weight = |events: &[(f64, bool, usize)]| {
            events.iter().map(|event| laid[event.2].member.count).sum::<f64>()
        };
        open.extend(opening.iter().map(|event| &laid[event.2]));
        count += weight(opening);
        if count >= min_lines as f64 - 1e-6 && x - last_x >= spacing_m {
            open.retain(|line| line.high.x >= x);
            let mean = |value: &dyn Fn(&Laid<'_>) -> f64| {
                open.iter().map(|line| value(line) * line.member.count / count).sum::<f64>()
            };
            let y = mean(&|line| line.y_at(x));
            variances.push(mean(&|line| (line.y_at(x) - y).powi(2) + line.member.across_variance_m2()));
            places.push(space.embed(frame.lift(Point::new(x, y))));
            last_x = x;
        }
        count -= weight(closing);
        swept += at_x.len();
        counts.extend(events.get(swept).map(|next| (count, count * (next.0 - x))));
    }

    let members: Vec<_> = members().map(|member| (member, 1.0)).collect();
    let corridor =
        || Corridor::new(space, &places, weighted_quantile(&mut counts, 0.5), median(variances), &members);
    (places.len() > 1).then(|| corridor().with_timeline(&members))
}

/// The sum of the members' vectors. Where opposite ones cancel, they are first turned to agree with
/// the longest.
fn direction(members: &[&MicroCluster]) -> Vec3 {
    let vectors = || members.iter().map(|member| member.line.heading * (member.line.length_m * member.count));
    let sum = vectors().fold(Vec3::default(), |sum, vector| sum + vector);
    if sum.norm() > 0.01 * vectors().map(Vec3::norm).sum::<f64>() {
        return sum;
    }
    let longest = vectors().max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default();
    vectors().fold(
        Vec3::default(),
        |sum, vector| if vector.dot(longest) < 0.0 { sum - vector } else { sum + vector },
    )
}

impl Laid<'_> {
    fn y_at(&self, x: f64) -> f64 {
        let run = self.high.x - self.low.x;
        self.low.towards(self.high, if run > 0.0 { (x - self.low.x) / run } else { 0.5 }).y
    }
}
