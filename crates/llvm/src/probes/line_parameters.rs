//! The parameters that are given `__LINE__`, which the compiler has turned into a number like any other.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::debug::Debug;
use crate::ir::{Body, Op};

/// Each is a callee and a position.
pub struct LineParameters<'d>(FxHashSet<(&'d str, usize)>);

/// The lines of the calls that give a parameter a number.
#[derive(Default)]
struct Calls {
    with_own_line: BTreeSet<u64>,
    with_another_number: BTreeSet<u64>,
}

impl<'d> LineParameters<'d> {
    pub fn of(bodies: &[Body<'d>], debug: &'d Debug<'d>) -> Self {
        let mut calls = FxHashMap::<_, Calls>::default();
        for instruction in bodies.iter().flat_map(|body| &body.instructions) {
            let Op::Call(call) = &instruction.op else { continue };
            for (position, argument) in call.arguments.iter().enumerate() {
                if let Ok(number) = argument.value.parse::<u64>()
                    && let Some(line) =
                        instruction.location.and_then(|it| debug.node(it)?.count("line"))
                {
                    let calls = calls.entry((call.callee, position)).or_default();
                    match number == line {
                        true => calls.with_own_line.insert(line),
                        false => calls.with_another_number.insert(line),
                    };
                }
            }
        }
        // One such call may be chance. One that is spread over lines passes the last of them.
        calls.retain(|_, it| it.with_own_line.len() > it.with_another_number.len().max(1));
        Self(calls.into_keys().collect())
    }

    pub fn has(&self, callee: &'d str, position: usize) -> bool {
        self.0.contains(&(callee, position))
    }
}
