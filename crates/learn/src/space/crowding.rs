//! In a large program, most facts are about a few big structures, and about code that many runs go
//! through together. Their number would drown the rest, so each crowd weighs only as its root.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::facts::{Class, Role, mix};
use crate::{FactId, Matrix};

/// A program counts as large, little by little, from so many sites that tell runs apart to twice that.
const MANY_SITES: f64 = 1000.0;
/// More than this is a crowd: of the variables of one site, and of sites that the same runs reach.
const FEW_VARIABLES: f64 = 20.0;
const FEW_SITES: f64 = 30.0;

/// By site: what the weight of its facts is multiplied by.
#[derive(Default)]
pub(super) struct Crowding(FxHashMap<u32, f64>);

impl Crowding {
    pub fn new(
        matrix: &Matrix,
        rows: &[usize],
        telling: impl Iterator<Item = (FactId, Class)>,
    ) -> Self {
        let (mut seen, mut variables) = (FxHashSet::default(), FxHashMap::<u32, f64>::default());
        for (fact, class) in telling.filter(|it| !matches!(it.1.role, Role::Input | Role::Output)) {
            if seen.insert((fact.family, fact.variable)) {
                *variables.entry(class.site).or_default() += 1.0;
            }
        }
        let largeness = (variables.len() as f64 / MANY_SITES - 1.0).min(1.0);
        if largeness <= 0.0 {
            return Self::default();
        }
        let reach = reach(matrix, rows);
        let mut companions = FxHashMap::<_, f64>::default();
        variables.keys().for_each(|site| *companions.entry(reach.get(site)).or_default() += 1.0);
        let factor = |(site, variables): (u32, f64)| {
            let crowds = [variables / FEW_VARIABLES, companions[&reach.get(&site)] / FEW_SITES];
            (site, crowds.map(|it| it.max(1.0).powf(-largeness / 2.0)).iter().product())
        };
        Self(variables.into_iter().map(factor).collect())
    }

    pub fn factor(&self, class: Class) -> f64 {
        self.0.get(&class.site).copied().unwrap_or(1.0)
    }
}

/// By site: a hash of the rows that have any fact about it.
fn reach(matrix: &Matrix, rows: &[usize]) -> FxHashMap<u32, u64> {
    let mut sites = IndexSet::<u32, FxBuildHasher>::default();
    let site_of: Vec<_> = matrix.facts.values().map(|it| sites.insert_full(it.site).0).collect();
    let mut reach = vec![(0, usize::MAX); sites.len()];
    for &row in rows {
        for &fact in &matrix.rows[row] {
            let (hash, last_row) = &mut reach[site_of[fact as usize]];
            if *last_row != row {
                (*hash, *last_row) = (mix(*hash, row as u64 + 1), row);
            }
        }
    }
    sites.into_iter().zip(reach.into_iter().map(|it| it.0)).collect()
}

#[cfg(test)]
mod tests {
    use runsayer_trace::{Outcome, SiteKind};

    use super::*;
    use crate::fixture::Script;
    use crate::{Facts, Family};

    /// The factors of a site that both runs reach with so many others, and of one that only one does.
    fn factors(common: u32) -> [f64; 2] {
        let mut matrix = Matrix::default();
        for count in [common, common + 1] {
            let mut script = Script::default();
            for line in 0..count {
                script.event(SiteKind::Branch, line, &format!("x > {line}"), Outcome::TRUE, None);
            }
            let (run, code) = script.finish();
            let branches: Vec<_> =
                Family::all().iter().copied().filter(|it| it.name == "branch").collect();
            matrix.push(&Facts::of(&run, &code, &branches));
        }
        let crowding =
            Crowding::new(&matrix, &[0, 1], matrix.facts.iter().map(|it| (*it.0, *it.1)));
        [matrix.facts.first(), matrix.facts.last()].map(|it| crowding.factor(*it.unwrap().1))
    }

    #[test]
    fn common_code_weighs_less_only_in_a_large_program() {
        assert_eq!(factors(900), [1.0, 1.0]);
        let [common, rare] = factors(3000);
        assert!((common - 0.1).abs() < 1e-3 && rare == 1.0, "{common} {rare}");
    }
}
