//! Hashes a site's code by what it does, so that moving it or editing its neighbours changes nothing.

use std::ops::Range;

use runsayer_trace::Digest;

use crate::flow::Flow;
use crate::format::{Code, Op};

pub fn of(code: &Code, flow: &Flow, span: Range<usize>) -> Digest {
    let mut bytes = Vec::new();
    for index in span.start..span.end.min(code.len()) {
        let op = code.op(index);
        bytes.push(code.family(index));
        match op {
            Op::Increment(_, step) => bytes.extend(step.to_le_bytes()),
            Op::Switch { cases, .. } => {
                bytes.extend(cases.iter().flat_map(|it| it.0.to_le_bytes()))
            }
            Op::Invoke { member, .. }
            | Op::GetField { member, .. }
            | Op::PutField { member, .. } => {
                if let Ok(member) = code.class.pool.member(*member) {
                    [member.class, member.name, member.descriptor]
                        .iter()
                        .for_each(|it| bytes.extend(it.as_bytes()));
                }
            }
            Op::Constant(constant) => {
                bytes.extend(
                    code.class
                        .pool
                        .literal(*constant)
                        .map(|it| it.1)
                        .unwrap_or_default()
                        .as_bytes(),
                );
            }
            _ => {}
        }
        if let Op::Number(..) | Op::Load(..) | Op::New(_) | Op::InstanceOf(_) = op {
            bytes.extend(flow.output(index).map_or("", |term| &term.text).as_bytes());
        }
        if let Op::Store(..) | Op::Increment(..) = op {
            bytes.extend(flow.assigned(index).map_or("", |term| &term.text).as_bytes());
        }
        for target in op.targets().filter(|target| span.contains(target)) {
            bytes.extend(((target - span.start) as u32).to_le_bytes());
        }
    }
    Digest::of(&bytes)
}
