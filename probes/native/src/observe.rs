//! What a probe does in full: it counts always, and adds to the sample when that is due.

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{ENTRY_SITE, Form, role};
use crate::exception::Thrown;
use crate::site::{BRANCH_BUDGET, CALLS_LEFT, Site, Tally, VALUE_BUDGET};
use crate::stack::{Frame, Stack};
use crate::wire::flag;
use crate::{garbage, quick, read, state};

/// What an event carries.
#[derive(Clone, Copy)]
enum Payload {
    Outcome(usize),
    Word(&'static Site, u64),
    At(&'static Site, usize),
}

#[inline(never)]
fn sample(frame: &Frame, events: &[(&Tally, Payload)]) {
    if state::IS_OVER.load(Relaxed) {
        return;
    }
    let stack = Stack::own();
    state::with(|state| {
        let number = stack.map_or(0, |stack| stack.number(frame, state));
        for &(tally, payload) in events {
            state.begin_event(
                tally,
                if let Payload::Outcome(it) = payload { it } else { 0 },
                number,
            );
            let mut reader = read::Reader::new(state, frame.function.shapes);
            match payload {
                Payload::Outcome(_) => {}
                Payload::Word(site, word) => reader.word(site.detail(), word),
                Payload::At(site, address) => reader.variable(site.detail(), address),
            }
            state.send();
        }
        Some(())
    });
}

/// Counts a value, adds it to the exact ranges and flags, and says whether the sample takes it.
#[inline(always)]
fn glance(frame: &Frame, site: &Site, tally: &Tally, word: u64) -> bool {
    let flags = match site.role() {
        role::SIGNED | role::UNSIGNED | role::FLOAT if garbage::is_word(word) => flag::UNREADABLE,
        role::SIGNED => tally.add_number(word as i64 as f64),
        role::UNSIGNED => tally.add_number(word as f64),
        role::FLOAT => tally.add_number(f64::from_bits(word)),
        role::BOOL => flag::of_bool(word & 1 != 0),
        role::POINTER if word == 0 => flag::NULL,
        role::POINTER => {
            let shapes = frame.function.shapes;
            let target =
                shapes.get(site.detail() as usize).and_then(|it| shapes.get(it.item as usize));
            if target.is_some_and(|it| matches!(it.form, Form::Struct | Form::Opaque)) {
                flag::OBJECT
            } else {
                0
            }
        }
        _ => 0,
    };
    let is_due = site.count(tally, 0, &VALUE_BUDGET) | tally.add_flags(flags);
    site.grow_familiar(tally, word, flags) | is_due
}

#[inline(never)]
pub extern "C" fn enter(frame: &Frame, stack: &Stack, position: usize) {
    let Some((site, tally)) = frame.function.site(ENTRY_SITE as usize) else { return };
    // Calls that an exception has ended are still here if untraced code caught it.
    stack.unwind(position + usize::from(site.detail() != role::IS_INLINED));
    let calls_left = CALLS_LEFT.load(Relaxed);
    CALLS_LEFT.store(calls_left.saturating_sub(1), Relaxed);
    let is_due = site.count(tally, 0, &VALUE_BUDGET) || calls_left > 0;
    stack.push(frame, position, is_due);
    if is_due {
        sample(frame, &[(tally, Payload::Outcome(0))]);
    }
}

pub extern "C" fn land(position: usize, exception: usize) {
    state::unlock_if_left(position);
    let Some(stack) = Stack::own() else { return };
    // What was describing a failure has been unwound.
    stack.pauses.set(0);
    stack.note_exception(|memory| (exception != 0).then(|| Thrown::at(exception, memory)));
    stack.unwind(position);
}

pub extern "C" fn throw(object: usize, kind: usize) {
    Stack::own()
        .inspect(|stack| stack.note_exception(|memory| Thrown::of_type(kind, object, memory)));
}

#[inline(never)]
pub extern "C" fn value(frame: &Frame, index: usize, word: u64, is_needed: bool) {
    let Some((site, tally)) = frame.function.site(index) else { return };
    if glance(frame, site, tally, word) || is_needed {
        sample(frame, &[(tally, Payload::Word(site, word))]);
    }
}

pub extern "C" fn pass_at(frame: &Frame, index: usize, address: usize) {
    variable(frame, index, address, frame.is_sampled.get());
}

pub extern "C" fn value_at(frame: &Frame, index: usize, address: usize) {
    variable(frame, index, address, false);
}

fn variable(frame: &Frame, index: usize, address: usize, is_needed: bool) {
    let Some((site, tally)) = frame.function.site(index) else { return };
    if site.count(tally, 0, &VALUE_BUDGET) || is_needed {
        sample(frame, &[(tally, Payload::At(site, address))]);
    }
}

#[inline(never)]
pub extern "C" fn count(frame: &Frame, index: usize, outcome: usize) {
    let Some((site, tally)) = frame.function.site(index) else { return };
    if site.count(tally, outcome, &BRANCH_BUDGET) {
        sample(frame, &[(tally, Payload::Outcome(outcome))]);
    }
}

/// The sample has both or neither.
pub extern "C" fn operands(frame: &Frame, index: usize, left: u64, right: u64) {
    let (Some(first), Some(second)) = (frame.function.site(index), frame.function.site(index + 1))
    else {
        return;
    };
    if glance(frame, first.0, first.1, left) | glance(frame, second.0, second.1, right) {
        sample(
            frame,
            &[(first.1, Payload::Word(first.0, left)), (second.1, Payload::Word(second.0, right))],
        );
    }
}

#[inline(never)]
pub extern "C" fn compare(frame: &Frame, index: usize, left: u64, right: u64, outcome: usize) {
    operands(frame, index, left, right);
    quick::count(frame, index + 2, outcome);
}

pub extern "C" fn calculate(frame: &Frame, index: usize, left: u64, right: u64) {
    let Some(operation) = frame.function.sites.get(index).map(Site::detail) else { return };
    let is_signed = operation & role::IS_SIGNED != 0;
    let [a, b] =
        [left, right].map(|word| if is_signed { i128::from(word as i64) } else { word.into() });
    let result = match operation % role::IS_SIGNED {
        role::ADD => a + b,
        role::SUBTRACT => a - b,
        _ => a.saturating_mul(b),
    };
    let bits = if operation & role::IS_WIDE != 0 { 64 } else { 32 };
    let least = if is_signed { -1 << (bits - 1) } else { 0 };
    if !(least..least + (1 << bits)).contains(&result)
        && !garbage::is_word(left)
        && !garbage::is_word(right)
    {
        count(frame, index, 0);
    }
}

pub extern "C" fn start_loop(frame: &Frame, index: usize, depth: usize) {
    frame.turns[depth].set(0);
    frame.function.site(index).map(|(_, tally)| tally.add(0));
}

pub extern "C" fn turn_loop(frame: &Frame, index: usize, depth: usize) {
    let turns = frame.turns[depth].get();
    if turns < 2 {
        frame.turns[depth].set(turns + 1);
        frame.function.site(index).map(|(_, tally)| tally.add(usize::from(turns) + 1));
    }
}
