//! A rule during the search: an OR of a few ANDs of a few of a space's candidates.

pub(super) const TERMS: usize = 3;
pub(super) const WIDTH: usize = 3;

pub(super) type Slot = Option<u16>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Formula(pub [[Slot; WIDTH]; TERMS]);

impl Formula {
    /// Where it holds among 64 runs, given where each candidate does.
    #[inline]
    pub fn word(&self, candidates: &[u64]) -> u64 {
        self.terms().fold(0, |any, term| any | all_of(term, candidates))
    }

    /// Among 64 runs: those that the other terms cover, and those that this slot decides.
    #[inline]
    pub fn around(&self, (term, slot): (usize, usize), candidates: &[u64]) -> (u64, u64) {
        let mut rest = *self;
        let mut own = std::mem::take(&mut rest.0[term]);
        own[slot] = None;
        let covered = rest.word(candidates);
        (covered, all_of(&own, candidates) & !covered)
    }

    pub fn terms(&self) -> impl Iterator<Item = &[Slot; WIDTH]> {
        self.0.iter().filter(|term| term.iter().any(Option::is_some))
    }

    pub fn size(&self) -> usize {
        self.0.iter().flatten().flatten().count()
    }

    /// The slots worth a change: each one in use, and one spare in each term and in a new term.
    pub fn open_slots(&self) -> Vec<(usize, usize)> {
        let spare_term = self.0.iter().position(|term| term.iter().all(Option::is_none));
        let mut slots = Vec::new();
        for (index, term) in self.0.iter().enumerate() {
            if term.iter().any(Option::is_some) || spare_term == Some(index) {
                let spare = term.iter().position(Option::is_none);
                let open = (0..WIDTH).filter(|&slot| term[slot].is_some() || spare == Some(slot));
                slots.extend(open.map(|slot| (index, slot)));
            }
        }
        slots
    }

    /// The same for formulas that differ only in the order of their parts.
    pub fn sorted(mut self) -> Self {
        self.0.iter_mut().for_each(|term| term.sort_unstable_by_key(|it| it.unwrap_or(u16::MAX)));
        self.0.sort_unstable_by_key(|term| term.map(|it| it.unwrap_or(u16::MAX)));
        self
    }
}

#[inline]
fn all_of(term: &[Slot; WIDTH], candidates: &[u64]) -> u64 {
    term.iter().flatten().fold(u64::MAX, |all, &it| all & candidates[usize::from(it)])
}
