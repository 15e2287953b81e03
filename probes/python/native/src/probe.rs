//! What a probe does when it fires: it counts always, and adds to the sample when that is due.

use runsayer_wire::limits::{FULL_SAMPLE, survives_thinning};
use runsayer_wire::outcome::{CALLED, FALSE, LEFT, RAN, TRUE};
use runsayer_wire::{AtomicTally, SendRecords, flag, tag};

use crate::api::Object;
use crate::frames::PyFunction;
use crate::interpreter::without_collection;
use crate::open_calls::HeldTallies;
use crate::state::ProbeState;
use crate::{summary, values};

/// Frames in which a loop has not reached its second turn are forgotten past this many.
const MOST_NEW_LOOPS: usize = 64;

/// One or more consecutive sites that fire together.
pub struct SiteProbe {
    pub tallies: HeldTallies,
    pub site: u32,
    pub count: u32,
    pub function: &'static PyFunction,
    /// It is in a comprehension, lambda or class body, which may have a frame of its own.
    pub nested: bool,
    /// For a loop: the frames in which it has started, with their turns so far.
    pub new_loops: Vec<(Object, usize)>,
}

/// One firing of a probe.
#[derive(Clone, Copy)]
pub enum Firing {
    Outcome(usize),
    Value(Object),
    Unreadable,
    Result(Object),
    Operands(Object, Object),
    /// With the tuple of arguments.
    Enter(Object),
    Leave,
    StartLoop,
    TurnLoop,
    ExhaustLoop,
}

impl Firing {
    /// Tells it from the other firings of its probe.
    #[inline(always)]
    pub fn number(self) -> usize {
        match self {
            Self::Outcome(outcome) => outcome,
            Self::Unreadable | Self::Leave | Self::TurnLoop => 3,
            Self::ExhaustLoop => 4,
            _ => 5,
        }
    }

    /// Visits what must stay alive for it to fire later.
    #[inline(always)]
    pub fn each_object(self, mut visit: impl FnMut(Object)) {
        match self {
            Self::Value(one) | Self::Result(one) | Self::Enter(one) => visit(one),
            Self::Operands(left, right) => {
                visit(left);
                visit(right);
            }
            _ => {}
        }
    }
}

/// What an event carries.
#[derive(Clone, Copy)]
enum EventValue {
    Nothing,
    Value(Object),
    Unreadable,
}

/// An event's tally, outcome and value.
type SampledEvent<'t> = (&'t AtomicTally, usize, EventValue);

/// Counts an outcome, and says whether the sample takes this one.
#[inline(always)]
fn count(state: &ProbeState, tally: &AtomicTally, outcome: usize, budget: u64) -> bool {
    let count = tally.add_alone(outcome);
    count <= budget || survives_thinning(count, FULL_SAMPLE.thinning) || state.exact
}

#[inline(always)]
fn count_value(state: &ProbeState, tally: &AtomicTally, value: Object) -> bool {
    count(state, tally, RAN, FULL_SAMPLE.values) | summary::add_value(tally, value)
}

fn send(state: &mut ProbeState, frame: u32, (tally, outcome, payload): SampledEvent) {
    let value = if let EventValue::Value(value) = payload { Some(value) } else { None };
    let call =
        state.open_calls.at_hand.as_mut().filter(|_| !matches!(payload, EventValue::Unreadable));
    if call.is_some_and(|call| call.hold_event(tally, outcome, frame, value)) {
        return;
    }
    state.start_event(tally, outcome, frame);
    match payload {
        EventValue::Nothing => {}
        EventValue::Value(value) => values::write(&mut state.record, value),
        EventValue::Unreadable => state.record.push(tag::UNREADABLE),
    }
    state.send();
}

impl SiteProbe {
    #[inline(always)]
    pub fn fire(&mut self, state: &mut ProbeState, firing: Firing) -> Option<()> {
        match firing {
            Firing::Outcome(outcome) => self.outcome(state, outcome),
            Firing::Value(value) => self.value(state, value),
            Firing::Unreadable => self.unreadable(state),
            Firing::Result(value) => self.result(state, value),
            Firing::Operands(left, right) => self.operands(state, [left, right]),
            Firing::Enter(arguments) => self.enter(state, arguments.tuple_items()),
            Firing::Leave => self.leave(state),
            Firing::StartLoop => self.start_loop(state),
            Firing::TurnLoop => self.turn_loop(state),
            Firing::ExhaustLoop => self.exhaust_loop(state),
        }
    }

    #[inline(always)]
    fn tallies<'a>(&mut self, state: &mut ProbeState) -> Option<&'a [AtomicTally]> {
        state.tallies(&mut self.tallies, (self.function.unit, self.site, self.count))
    }

    fn number_frame(&self, state: &mut ProbeState, is_sampled_call: bool) -> u32 {
        let frame = state.frames.number_current(self.function, is_sampled_call, &mut state.record);
        state.send();
        frame.map_or(0, |frame| frame.number)
    }

    /// Whether it is in the function of a call that becomes a run, which has called no other.
    #[inline(always)]
    fn is_in_only_frame(&self, state: &ProbeState) -> bool {
        state.frames.own.calls == 1 && !self.nested && self.function.parameters.get().is_some()
    }

    #[inline(never)]
    fn sample(&self, state: &mut ProbeState, events: &[SampledEvent]) {
        if self.is_in_only_frame(state) {
            return events.iter().for_each(|&event| send(state, 1, event));
        }
        without_collection(|| {
            let frame = if self.nested {
                state.frames.owner(self.function).map_or(0, |frame| frame.number)
            } else {
                let known = state.frames.current(self.function);
                known.map_or_else(|| self.number_frame(state, false), |frame| frame.number)
            };
            events.iter().for_each(|&event| send(state, frame, event));
        });
    }

    /// A mark, or the way that a branch went.
    #[inline(always)]
    fn outcome(&mut self, state: &mut ProbeState, outcome: usize) -> Option<()> {
        let tally = self.tallies(state)?.last()?;
        if count(state, tally, outcome, FULL_SAMPLE.branches) {
            self.sample(state, &[(tally, outcome, EventValue::Nothing)]);
        }
        Some(())
    }

    #[inline(always)]
    fn value(&mut self, state: &mut ProbeState, value: Object) -> Option<()> {
        let tally = self.tallies(state)?.last()?;
        if count_value(state, tally, value) {
            self.sample(state, &[(tally, RAN, EventValue::Value(value))]);
        }
        Some(())
    }

    fn unreadable(&mut self, state: &mut ProbeState) -> Option<()> {
        let tally = self.tallies(state)?.first()?;
        tally.add_flags(flag::UNREADABLE);
        if count(state, tally, RAN, FULL_SAMPLE.values) {
            self.sample(state, &[(tally, RAN, EventValue::Unreadable)]);
        }
        Some(())
    }

    /// What a function returns or raises.
    #[inline(always)]
    fn result(&mut self, state: &mut ProbeState, value: Object) -> Option<()> {
        let tally = self.tallies(state)?.first()?;
        if count_value(state, tally, value)
            || self.function.numbered.get() > 0
                && without_collection(|| state.frames.current(self.function))
                    .is_some_and(|frame| frame.is_sampled_call)
        {
            self.sample(state, &[(tally, RAN, EventValue::Value(value))]);
        }
        Some(())
    }

    /// The operands of a comparison or division. The sample has both or neither.
    #[inline(always)]
    fn operands(&mut self, state: &mut ProbeState, values: [Object; 2]) -> Option<()> {
        let [left, right, _] = self.tallies(state)? else { return None };
        if count_value(state, left, values[0]) | count_value(state, right, values[1]) {
            let values = values.map(EventValue::Value);
            self.sample(state, &[(left, RAN, values[0]), (right, RAN, values[1])]);
        }
        Some(())
    }

    #[inline(always)]
    fn enter(&mut self, state: &mut ProbeState, arguments: &[Object]) -> Option<()> {
        state.join_running_test();
        let (function, parameters) = self.tallies(state)?.split_first()?;
        state.frames.own.calls += 1;
        let mut is_due = count(state, function, CALLED, FULL_SAMPLE.values);
        is_due |= state.frames.own.calls <= FULL_SAMPLE.first_calls;
        for (tally, &argument) in parameters.iter().zip(arguments) {
            tally.add_alone(RAN);
            is_due |= summary::add_value(tally, argument);
        }
        if is_due {
            without_collection(|| {
                let frame = self.number_frame(state, true);
                send(state, frame, (function, CALLED, EventValue::Nothing));
                for (tally, &argument) in parameters.iter().zip(arguments) {
                    send(state, frame, (tally, RAN, EventValue::Value(argument)));
                }
            });
        }
        Some(())
    }

    #[inline(always)]
    fn leave(&mut self, state: &mut ProbeState) -> Option<()> {
        let tally = self.tallies(state)?.first()?;
        tally.add_alone(LEFT);
        if self.function.numbered.get() > 0 {
            let frame = without_collection(|| state.frames.forget_current(self.function))?;
            send(state, frame.number, (tally, LEFT, EventValue::Nothing));
        }
        Some(())
    }

    /// The frame tells this run of the loop from those in recursive calls and other coroutines.
    fn start_loop(&mut self, state: &mut ProbeState) -> Option<()> {
        let frame = state.frames.running()?;
        self.tallies(state)?.first()?.add_alone(0);
        self.new_loops.retain(|&(other, _)| other != frame);
        if self.new_loops.len() == MOST_NEW_LOOPS {
            self.new_loops.remove(0);
        }
        self.new_loops.push((frame, 0));
        Some(())
    }

    #[inline(always)]
    fn turn_loop(&mut self, state: &mut ProbeState) -> Option<()> {
        if let Some(at) = self.new_loop(state) {
            self.new_loops[at].1 += 1;
            let turns = self.new_loops[at].1;
            if turns == 2 {
                self.new_loops.remove(at);
            }
            self.tallies(state)?.first()?.add_alone(turns);
        }
        self.loop_branch(state, TRUE)
    }

    fn exhaust_loop(&mut self, state: &mut ProbeState) -> Option<()> {
        if let Some(at) = self.new_loop(state) {
            self.new_loops.remove(at);
        }
        self.loop_branch(state, FALSE)
    }

    #[inline(always)]
    fn new_loop(&self, state: &ProbeState) -> Option<usize> {
        self.new_loops.first()?;
        // This allocates nothing: the frame got its object when the loop started.
        let frame = state.frames.running()?;
        self.new_loops.iter().rposition(|&(other, _)| other == frame)
    }

    /// A `while` with a test has a branch of its own, so its probe is the loop alone.
    #[inline(always)]
    fn loop_branch(&mut self, state: &mut ProbeState, outcome: usize) -> Option<()> {
        if self.count > 1 { self.outcome(state, outcome) } else { None }
    }
}
