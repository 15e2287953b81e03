//! The things in a run that had values: variables, operands, and the results of functions.

use runsayer_trace::{Flags, Range, Site, SiteKey, SiteKind};
use rustc_hash::FxHashMap;

use super::{Context, Place, Sink, Variable, Words, shown};

/// A site that observes values; or a function, for all of its returns together.
#[derive(Clone, Copy)]
pub(crate) struct Holder<'r> {
    pub place: Place<'r>,
    /// Exact over the whole run.
    pub flags: Flags,
    pub numbers: Option<Range>,
    pub lengths: Option<Range>,
}

/// Something that a summary's flags tell of a value.
pub(crate) struct Trait {
    /// Any one of these is enough.
    pub flags: Flags,
    pub predicate: &'static str,
    /// Follows "was".
    pub complement: &'static str,
    /// Follows "was never".
    pub denied: &'static str,
    /// Whether a value would tell more than the sentence does.
    pub with_example: bool,
}

impl Trait {
    pub const fn new(flags: Flags, predicate: &'static str, complement: &'static str) -> Self {
        Self { flags, predicate, complement, denied: complement, with_example: false }
    }

    /// See [`Words::denying`].
    pub const fn denying(self, denied: &'static str) -> Self {
        Self { denied, ..self }
    }

    pub const fn with_example(self) -> Self {
        Self { with_example: true, ..self }
    }
}

impl<'r> Place<'r> {
    /// The place that this site's values count for. A literal's say nothing, unless returned.
    pub fn holder(self) -> Option<Self> {
        use SiteKind::*;
        match self.kind() {
            Return => self.entry().or(Some(self)),
            Argument | Yield | Local | Global | Field | Left | Right | Division | Expression => {
                (!self.site().literal).then_some(self)
            }
            Statement | Mark | Function | Raise | Branch | Condition | Loop | Overflow => None,
        }
    }

    /// A holder as the subject of a sentence.
    pub fn subject(self) -> String {
        match self.kind() {
            SiteKind::Function => format!("the result of {}", self.function()),
            SiteKind::Return => format!("the result of {} at this return", self.function()),
            SiteKind::Yield => format!("a value that {} yielded", self.function()),
            SiteKind::Argument => format!("the argument {} of {}", self.code(), self.function()),
            _ => self.code(),
        }
    }

    /// Like [`Self::subject`], for a fact that follows each of a function's returns by itself.
    pub fn subject_at_one_site(self) -> String {
        let is_return =
            |site: &&Site| site.kind == SiteKind::Return && site.function == self.site().function;
        let mut returns = self.unit().sites.iter().filter(is_return);
        match self.kind() {
            SiteKind::Function if returns.nth(1).is_some() => {
                format!("{} at one of its returns", self.subject())
            }
            _ => self.subject(),
        }
    }
}

impl<'r> Context<'r> {
    pub fn holders(&self) -> &[Holder<'r>] {
        self.holders.get_or_init(|| {
            let mut holders = Vec::<Holder>::new();
            let mut results = FxHashMap::<SiteKey, usize>::default();
            for (site, summary) in self.summaries() {
                let Some(place) = site.holder() else { continue };
                let index = match site.kind() {
                    SiteKind::Return => *results.entry(place.key()).or_insert(holders.len()),
                    _ => holders.len(),
                };
                let (flags, numbers, lengths) = (summary.flags, summary.numbers, summary.lengths);
                match holders.get_mut(index) {
                    Some(result) => {
                        result.flags = result.flags.with(flags);
                        result.numbers = Range::join(result.numbers, numbers);
                        result.lengths = Range::join(result.lengths, lengths);
                    }
                    None => holders.push(Holder { place, flags, numbers, lengths }),
                }
            }
            holders
        })
    }

    /// Emits each of the traits for each holder that had it.
    pub fn emit_traits(&self, traits: &[Trait], sink: &mut Sink) {
        for &Holder { place, flags, .. } in self.holders() {
            for it in traits.iter().filter(|it| flags.has_any(it.flags)) {
                sink.holds(&Variable::at(place), it.predicate, || {
                    let example = it.with_example.then(|| self.example(place, it.flags));
                    Words::was(place.subject(), it.complement)
                        .denying(it.denied)
                        .example(example.flatten())
                });
            }
        }
    }

    fn example(&self, holder: Place, flags: Flags) -> Option<String> {
        self.steps()
            .filter(|step| step.place.holder().is_some_and(|place| place.key() == holder.key()))
            .filter_map(|step| step.value)
            .find(|value| Flags::of(value).has_any(flags))
            .map(shown)
    }
}
