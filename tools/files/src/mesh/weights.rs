//! Brings each vertex to the four weights that engines and pages skin with.

use throng_asset::Report;

/// A vertex that loses less than this share of its weight moves by about a millimetre at most.
const SLIGHT_LOSS: f32 = 0.01;

/// Counts what was changed, to tell the user once.
#[derive(Default)]
pub(super) struct WeightTally {
    /// How many vertices had more than four.
    crowded: usize,
    /// The largest share that one of them lost.
    most_lost: f32,
    unweighted: usize,
}

impl WeightTally {
    /// The four heaviest of a vertex's joints, and their weights as shares of 1. A vertex without
    /// weight follows the first of its joints, as it does in three.js.
    pub fn heaviest(&mut self, all: impl Iterator<Item = (u16, f32)>) -> ([u16; 4], [f32; 4]) {
        let mut own = Vec::from_iter(all);
        let first = own.first().map_or(0, |&(joint, _)| joint);
        own.retain(|&(_, weight)| weight.is_normal() && weight > 0.0);
        // glTF forbids a vertex to name a joint twice, but exporters do.
        own.sort_by_key(|&(joint, _)| joint);
        own.dedup_by(|later, earlier| {
            let is_repeat = later.0 == earlier.0;
            earlier.1 = (earlier.1 + if is_repeat { later.1 } else { 0.0 }).min(f32::MAX);
            is_repeat
        });
        own.sort_by(|a, b| b.1.total_cmp(&a.1));
        if own.is_empty() {
            self.unweighted += 1;
            own.push((first, 1.0));
        }
        let sum = |some: &[(u16, f32)]| some.iter().map(|one| f64::from(one.1)).sum::<f64>();
        if own.len() > 4 {
            self.crowded += 1;
            self.most_lost = self.most_lost.max((sum(&own[4..]) / sum(&own)) as f32);
        }
        own.resize(4, (0, 0.0));
        let total = sum(&own);
        let weights = [0, 1, 2, 3].map(|rank| (f64::from(own[rank].1) / total) as f32);
        ([0, 1, 2, 3].map(|rank| if weights[rank] > 0.0 { own[rank].0 } else { 0 }), weights)
    }

    pub fn tell(&self, report: &dyn Report) {
        if self.crowded > 0 {
            let text = format!(
                "{} of its vertices have more than four weights; each keeps its heaviest four, \
                 and loses at most {:.1}% of its weight",
                self.crowded,
                self.most_lost * 100.0
            );
            if self.most_lost < SLIGHT_LOSS {
                report.note(&text);
            } else {
                report.warn(&format!("{text}; limit them to four in the source to choose which"));
            }
        }
        if self.unweighted > 0 {
            report.warn(&format!(
                "{} of its vertices have no weight, and follow their first joint; weight them",
                self.unweighted
            ));
        }
    }
}
