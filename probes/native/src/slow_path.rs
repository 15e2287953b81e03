//! What a probe does in full: it counts always, and adds to the sample when that is due.

use std::sync::atomic::Ordering::Relaxed;

use runsayer_wire::outcome::{CALLED, RAN};
use runsayer_wire::{AtomicTally, SendRecords, flag};

use crate::abi::{ENTRY_SITE, Form, role};
use crate::exception::Exception;
use crate::garbage::is_garbage;
use crate::site::NativeSite;
use crate::stack::{CallFrame, CallStack};
use crate::state;
use crate::values::ValueWriter;

/// What an event carries.
#[derive(Clone, Copy)]
enum EventContent {
    Outcome(usize),
    Word(&'static NativeSite, u64),
    At(&'static NativeSite, usize),
}

#[inline(never)]
fn sample(frame: &CallFrame, events: &[(&AtomicTally, EventContent)]) {
    if state::HAS_STOPPED.load(Relaxed) {
        return;
    }
    let stack = CallStack::own();
    frame.function.target.state.with(|state| {
        let number = stack.map_or(0, |stack| stack.number(frame, state));
        for &(tally, content) in events {
            let outcome = if let EventContent::Outcome(outcome) = content { outcome } else { RAN };
            state.begin_event(tally, outcome, number);
            let mut writer = ValueWriter::new(state, frame.function.shapes);
            match content {
                EventContent::Outcome(_) => {}
                EventContent::Word(site, word) => writer.word(site.detail(), word),
                EventContent::At(site, address) => writer.variable(site.detail(), address),
            }
            state.send();
        }
        Some(())
    });
}

/// Counts a value, adds it to the exact ranges and flags, and says whether the sample takes it.
#[inline(always)]
fn count_value(frame: &CallFrame, site: &NativeSite, tally: &AtomicTally, word: u64) -> bool {
    let flags = match site.role() {
        role::SIGNED | role::UNSIGNED | role::FLOAT if is_garbage(word) => flag::UNREADABLE,
        role::SIGNED => tally.add_number(word as i64 as f64),
        role::UNSIGNED => tally.add_number(word as f64),
        role::FLOAT => tally.add_number(f64::from_bits(word)),
        role::BOOL => flag::of_bool(word & 1 != 0),
        role::POINTER if word == 0 => flag::NULL,
        role::POINTER => {
            let shape = |index: u32| frame.function.shapes.get(index as usize);
            let form = shape(site.detail()).and_then(|pointer| Some(shape(pointer.item)?.form));
            if matches!(form, Some(Form::Struct | Form::Opaque | Form::Union)) {
                flag::OBJECT
            } else {
                0
            }
        }
        _ => 0,
    };
    let budget = &frame.function.target.budget;
    let is_due = site.count(tally, RAN, &budget.values, budget) | tally.add_flags(flags);
    site.grow_known_range(tally, word, flags) | is_due
}

#[inline(never)]
pub extern "C" fn enter(frame: &CallFrame, stack: &CallStack, position: usize) {
    let Some((site, tally)) = frame.function.site(ENTRY_SITE as usize) else { return };
    // Calls that an exception has ended are still here if untraced code caught it.
    stack.unwind(position + usize::from(site.detail() != role::IS_INLINED));
    let budget = &frame.function.target.budget;
    let calls_left = budget.calls_left.load(Relaxed);
    budget.calls_left.store(calls_left.saturating_sub(1), Relaxed);
    let is_due = site.count(tally, CALLED, &budget.values, budget) || calls_left > 0;
    stack.push(frame, position, is_due);
    if is_due {
        sample(frame, &[(tally, EventContent::Outcome(CALLED))]);
    }
}

pub extern "C" fn land(position: usize, exception: usize) {
    arrive(position, exception).inspect(|stack| stack.unwind(position));
}

/// Notes that control has come back to a function, and by which exception.
pub fn arrive(position: usize, exception: usize) -> Option<&'static CallStack> {
    state::PROCESS.state.unlock_if_left(position);
    let stack = CallStack::own()?;
    // What was describing a failure has been unwound.
    stack.pauses.set(0);
    stack.note_exception(|memory| (exception != 0).then(|| Exception::at(exception, memory)));
    Some(stack)
}

pub extern "C" fn throw(object: usize, kind: usize) {
    CallStack::own()
        .inspect(|stack| stack.note_exception(|memory| Exception::of_type(kind, object, memory)));
}

#[inline(never)]
pub extern "C" fn value(frame: &CallFrame, index: usize, word: u64, is_needed: bool) {
    let Some((site, tally)) = frame.function.site(index) else { return };
    if count_value(frame, site, tally, word) || is_needed {
        sample(frame, &[(tally, EventContent::Word(site, word))]);
    }
}

pub extern "C" fn pass_at(frame: &CallFrame, index: usize, address: usize) {
    variable(frame, index, address, frame.is_sampled.get());
}

pub extern "C" fn value_at(frame: &CallFrame, index: usize, address: usize) {
    variable(frame, index, address, false);
}

fn variable(frame: &CallFrame, index: usize, address: usize, is_needed: bool) {
    let Some((site, tally)) = frame.function.site(index) else { return };
    let budget = &frame.function.target.budget;
    if site.count(tally, RAN, &budget.values, budget) || is_needed {
        sample(frame, &[(tally, EventContent::At(site, address))]);
    }
}

#[inline(never)]
pub extern "C" fn count(frame: &CallFrame, index: usize, outcome: usize) {
    let Some((site, tally)) = frame.function.site(index) else { return };
    let budget = &frame.function.target.budget;
    if site.count(tally, outcome, &budget.branches, budget) {
        sample(frame, &[(tally, EventContent::Outcome(outcome))]);
    }
}

/// The sample has both or neither.
pub extern "C" fn operands(frame: &CallFrame, index: usize, left: u64, right: u64) {
    let sites = (frame.function.site(index), frame.function.site(index + 1));
    let (Some((first, one)), Some((second, other))) = sites else { return };
    if count_value(frame, first, one, left) | count_value(frame, second, other, right) {
        let [left, right] = [EventContent::Word(first, left), EventContent::Word(second, right)];
        sample(frame, &[(one, left), (other, right)]);
    }
}

pub extern "C" fn calculate(frame: &CallFrame, index: usize, left: u64, right: u64) {
    let Some(operation) = frame.function.sites.get(index).map(NativeSite::detail) else { return };
    let is_signed = operation & role::IS_SIGNED != 0;
    let [first, second] =
        [left, right].map(|word| if is_signed { i128::from(word as i64) } else { word.into() });
    let result = match operation % role::IS_SIGNED {
        role::ADD => first + second,
        role::SUBTRACT => first - second,
        _ => first.saturating_mul(second),
    };
    let bits = if operation & role::IS_WIDE != 0 { 64 } else { 32 };
    let least = if is_signed { -1 << (bits - 1) } else { 0 };
    let overflows = !(least..least + (1 << bits)).contains(&result);
    if overflows && !is_garbage(left) && !is_garbage(right) {
        count(frame, index, 0);
    }
}

pub extern "C" fn start_loop(frame: &CallFrame, index: usize, depth: usize) {
    frame.turns[depth].set(0);
    frame.function.site(index).map(|(_, tally)| tally.add(0));
}

pub extern "C" fn turn_loop(frame: &CallFrame, index: usize, depth: usize) {
    let turns = frame.turns[depth].get();
    if turns < 2 {
        frame.turns[depth].set(turns + 1);
        frame.function.site(index).map(|(_, tally)| tally.add(usize::from(turns) + 1));
    }
}
