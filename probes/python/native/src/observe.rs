//! What a probe does when it fires: it counts always, and adds to the sample when that is due.

use crate::frames::Function;
use crate::interpreter::without_collection;
use crate::object::Object;
use crate::state::{State, Tallies};
use crate::wire::{Tally, flag, value as tag};
use crate::{api, glance, read};

/// How many events of a site are kept before the sample thins out.
const VALUE_BUDGET: u64 = 64;
const BRANCH_BUDGET: u64 = 512;
/// This many calls at the start of a run are all kept, so that small programs have every call.
const FIRST_CALLS: u64 = 2000;
/// Frames in which a loop has not reached its second turn are forgotten past this many.
const MOST_YOUNG_LOOPS: usize = 64;

pub const FALSE: usize = 0;
pub const TRUE: usize = 1;
pub const UNDECIDED: usize = 2;
const RAN: usize = 0;
const LEFT: usize = 1;

/// One or more consecutive sites that fire together.
pub struct Probe {
    pub tallies: Tallies,
    pub site: u32,
    pub count: u32,
    pub function: &'static Function,
    /// It is in a comprehension, lambda or class body, which may have a frame of its own.
    pub nested: bool,
    /// For a loop: the frames in which it has started, with their turns so far.
    pub young_loops: Vec<(Object, usize)>,
}

/// What an event carries.
#[derive(Clone, Copy)]
enum Payload {
    Nothing,
    Value(Object),
    Unreadable,
}

/// Counts an outcome, and says whether the sample takes this one: past the budget, four in each
/// doubling of the count.
#[inline(always)]
fn count(state: &State, tally: &mut Tally, outcome: usize, budget: u64) -> bool {
    tally.counts[outcome] += 1;
    let count = tally.counts[outcome];
    count <= budget || count >> count.trailing_zeros() < 8 || state.exact
}

#[inline(always)]
fn count_value(state: &State, tally: &mut Tally, value: Object) -> bool {
    count(state, tally, RAN, VALUE_BUDGET) | glance::tally(tally, value)
}

fn send(state: &mut State, frame: u32, tally: &Tally, outcome: usize, payload: Payload) {
    state.begin_event(tally, outcome, frame);
    match payload {
        Payload::Nothing => {}
        Payload::Value(value) => read::value(&mut state.record, value),
        Payload::Unreadable => state.record.push(tag::UNREADABLE),
    }
    state.send();
}

impl Probe {
    #[inline(always)]
    fn tallies<'a>(&mut self, state: &mut State) -> Option<&'a mut [Tally]> {
        state.tallies(&mut self.tallies, (self.function.unit, self.site, self.count))
    }

    fn number_frame(&self, state: &mut State, is_sampled_call: bool) -> u32 {
        let frame = state.frames.number_current(self.function, is_sampled_call, &mut state.record);
        state.send();
        frame.map_or(0, |frame| frame.number)
    }

    #[inline(never)]
    fn sample(&self, state: &mut State, events: &[(&Tally, usize, Payload)]) {
        without_collection(|| {
            let frame = if self.nested {
                state.frames.owner(self.function).map_or(0, |frame| frame.number)
            } else {
                let known = state.frames.current(self.function);
                known.map_or_else(|| self.number_frame(state, false), |frame| frame.number)
            };
            for &(tally, outcome, payload) in events {
                send(state, frame, tally, outcome, payload);
            }
        });
    }

    /// A mark, or the way that a branch went.
    #[inline(always)]
    pub fn outcome(&mut self, state: &mut State, outcome: usize) -> Option<()> {
        let tally = self.tallies(state)?.last_mut()?;
        if count(state, tally, outcome, BRANCH_BUDGET) {
            self.sample(state, &[(tally, outcome, Payload::Nothing)]);
        }
        Some(())
    }

    #[inline(always)]
    pub fn value(&mut self, state: &mut State, value: Object) -> Option<()> {
        let tally = self.tallies(state)?.last_mut()?;
        if count_value(state, tally, value) {
            self.sample(state, &[(tally, RAN, Payload::Value(value))]);
        }
        Some(())
    }

    pub fn unreadable(&mut self, state: &mut State) -> Option<()> {
        let tally = self.tallies(state)?.first_mut()?;
        tally.flags |= flag::UNREADABLE;
        if count(state, tally, RAN, VALUE_BUDGET) {
            self.sample(state, &[(tally, RAN, Payload::Unreadable)]);
        }
        Some(())
    }

    /// What a function returns or raises.
    #[inline(always)]
    pub fn result(&mut self, state: &mut State, value: Object) -> Option<()> {
        let tally = self.tallies(state)?.first_mut()?;
        if count_value(state, tally, value)
            || self.function.numbered.get() > 0
                && without_collection(|| state.frames.current(self.function))
                    .is_some_and(|frame| frame.is_sampled_call)
        {
            self.sample(state, &[(tally, RAN, Payload::Value(value))]);
        }
        Some(())
    }

    /// The operands of a comparison or division. The sample has both or neither.
    #[inline(always)]
    pub fn operands(&mut self, state: &mut State, values: [Object; 2]) -> Option<()> {
        let [left, right, _] = self.tallies(state)? else { return None };
        if count_value(state, left, values[0]) | count_value(state, right, values[1]) {
            let values = values.map(Payload::Value);
            self.sample(state, &[(left, RAN, values[0]), (right, RAN, values[1])]);
        }
        Some(())
    }

    #[inline(always)]
    pub fn enter(&mut self, state: &mut State, arguments: &[Object]) -> Option<()> {
        state.join_running_test();
        let (function, parameters) = self.tallies(state)?.split_first_mut()?;
        state.calls += 1;
        let mut is_due = count(state, function, RAN, VALUE_BUDGET) | (state.calls <= FIRST_CALLS);
        for (tally, &argument) in parameters.iter_mut().zip(arguments) {
            tally.counts[RAN] += 1;
            is_due |= glance::tally(tally, argument);
        }
        if is_due {
            without_collection(|| {
                let frame = self.number_frame(state, true);
                send(state, frame, function, RAN, Payload::Nothing);
                for (tally, &argument) in parameters.iter().zip(arguments) {
                    send(state, frame, tally, RAN, Payload::Value(argument));
                }
            });
        }
        Some(())
    }

    #[inline(always)]
    pub fn leave(&mut self, state: &mut State) -> Option<()> {
        let tally = self.tallies(state)?.first_mut()?;
        tally.counts[LEFT] += 1;
        if self.function.numbered.get() > 0 {
            let frame = without_collection(|| state.frames.forget_current(self.function))?;
            send(state, frame.number, tally, LEFT, Payload::Nothing);
        }
        Some(())
    }

    /// `frame` tells this run of the loop from those in recursive calls and other coroutines.
    pub fn start_loop(&mut self, state: &mut State, frame: Object) -> Option<()> {
        self.tallies(state)?.first_mut()?.counts[0] += 1;
        self.young_loops.retain(|&(other, _)| other != frame);
        if self.young_loops.len() == MOST_YOUNG_LOOPS {
            self.young_loops.remove(0);
        }
        self.young_loops.push((frame, 0));
        Some(())
    }

    #[inline(always)]
    pub fn turn_loop(&mut self, state: &mut State) -> Option<()> {
        if let Some(at) = self.young_loop() {
            self.young_loops[at].1 += 1;
            let turns = self.young_loops[at].1;
            if turns == 2 {
                self.young_loops.remove(at);
            }
            self.tallies(state)?.first_mut()?.counts[turns] += 1;
        }
        self.loop_branch(state, TRUE)
    }

    pub fn exhaust_loop(&mut self, state: &mut State) -> Option<()> {
        if let Some(at) = self.young_loop() {
            self.young_loops.remove(at);
        }
        self.loop_branch(state, FALSE)
    }

    #[inline(always)]
    fn young_loop(&self) -> Option<usize> {
        self.young_loops.first()?;
        // This allocates nothing: the frame got its object when the loop started.
        let frame = api::PyEval_GetFrame()?;
        self.young_loops.iter().rposition(|&(other, _)| other == frame)
    }

    /// A `while` with a test has a branch of its own, so its probe is the loop alone.
    #[inline(always)]
    fn loop_branch(&mut self, state: &mut State, outcome: usize) -> Option<()> {
        if self.count > 1 { self.outcome(state, outcome) } else { None }
    }
}
