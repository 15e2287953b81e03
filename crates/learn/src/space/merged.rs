//! Literals that agree on every run of a pool, on their way to being one candidate.

use super::Candidate;
use crate::Literal;
use crate::facts::Class;

/// Their weights are added, then raised to this: they are not independent.
const AGREEMENT: f64 = 0.9;
/// All the sites of a piece of code agree that it ran, which makes it no more likely to be faulty.
const SPREAD: f64 = -0.5;

pub(super) struct Merged {
    weight: f64,
    /// Each site sets one bit.
    sites: u64,
    likeliest: (f64, Literal),
    clearest: (f64, Literal),
    by_site: [(f64, Option<(u32, Literal)>); 2],
}

impl Merged {
    pub fn new(first: Literal) -> Self {
        let (best, by_site) = ((0.0, first), [(0.0, None); 2]);
        Self { weight: 0.0, sites: 0, likeliest: best, clearest: best, by_site }
    }

    pub fn add(&mut self, literal: Literal, class: Class, weight: f64, clarity: f64) {
        self.weight += weight;
        self.sites |= 1 << (class.site % 64);
        for (best, score) in [(&mut self.likeliest, weight), (&mut self.clearest, clarity)] {
            if score > best.0 {
                *best = (score, literal);
            }
        }
        let rival = usize::from(self.by_site[0].1.is_none_or(|it| it.0 != class.site));
        if weight > self.by_site[rival].0 {
            self.by_site[rival] = (weight, Some((class.site, literal)));
            self.by_site.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
    }

    /// Its prior is still to be divided by the sum of all.
    pub fn finish(self) -> Candidate {
        // Linear counting: how many sites it takes to set so many bits.
        let sites = -64.0 * (1.0 - f64::from(self.sites.count_ones()) / 64.5).ln();
        Candidate {
            prior: self.weight.powf(AGREEMENT) * sites.powf(SPREAD),
            likeliest: self.likeliest.1,
            clearest: self.clearest.1,
            by_site: self.by_site.map(|it| it.1),
        }
    }
}
