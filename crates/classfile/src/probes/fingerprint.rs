//! The hashes of sites, of methods and of static fields' initialisers.

use std::ops::Range;

use runsayer_trace::compiled::FingerprintBuilder;
use runsayer_trace::{Digest, Function};

use crate::flow::StackFlow;
use crate::format::{Bytecode, MemberRef, Op, simple_name};

/// Hashes a site's code by what it does, so that moving it or editing its neighbours changes nothing.
pub fn of_site(code: &Bytecode, flow: &StackFlow, span: Range<usize>) -> Digest {
    let mut bytes = Vec::new();
    for index in span.start..span.end.min(code.len()) {
        let op = code.op(index);
        bytes.push(code.base_opcode(index));
        match op {
            Op::Increment(_, step) => bytes.extend(step.to_le_bytes()),
            Op::Switch { cases, .. } => {
                bytes.extend(cases.iter().flat_map(|(key, _)| key.to_le_bytes()));
            }
            Op::Constant(at) => bytes.extend(code.class.pool.literal_text(*at).as_bytes()),
            _ => {}
        }
        if let Some(MemberRef { class, name, descriptor }) = code.member(index) {
            bytes.extend([class, name, descriptor].concat().as_bytes());
        }
        if let Op::Number(..) | Op::Load(..) | Op::New(_) | Op::InstanceOf(_) = op {
            bytes.extend(flow.output(index).map_or("", |expr| &expr.text).as_bytes());
        }
        if let Op::Store(..) | Op::Increment(..) = op {
            bytes.extend(flow.assigned(index).map_or("", |expr| &expr.text).as_bytes());
        }
        for target in op.targets().filter(|target| span.contains(target)) {
            bytes.extend(((target - span.start) as u32).to_le_bytes());
        }
    }
    Digest::of(&bytes)
}

/// It is the same whatever the names in the method.
pub fn of_method(code: &Bytecode) -> FingerprintBuilder {
    let mut builder = FingerprintBuilder::default();
    builder.code(erased(code.method.descriptor.as_ref()));
    add(&mut builder, code, 0..code.len());
    builder
}

/// Each static field gets the code since the one before it; the last gets what follows it too.
pub fn of_constants(initialiser: &Bytecode) -> Vec<Function> {
    let is_store = |&(_, op): &(usize, &Op)| matches!(op, Op::PutField { is_static: true, .. });
    let stored = |(index, _)| Some((index + 1, initialiser.member(index)?.name));
    let mut fields: Vec<_> = initialiser.ops().filter(is_store).filter_map(stored).collect();
    if let Some((end, _)) = fields.last_mut() {
        // The final `return` would tell the last field from the others.
        *end = (initialiser.len() - 1).max(*end);
    }
    let (class, mut start) = (simple_name(initialiser.class.name()), 0);
    let constant = |(end, field)| {
        let mut builder = FingerprintBuilder::default();
        add(&mut builder, initialiser, std::mem::replace(&mut start, end)..end);
        builder.finish(format!("{class}.{field}"), initialiser.lines[end - 1])
    };
    fields.into_iter().map(constant).collect()
}

fn add(builder: &mut FingerprintBuilder, code: &Bytecode, span: Range<usize>) {
    for index in span.clone() {
        let op = code.op(index);
        builder.code([code.base_opcode(index)]);
        match *op {
            Op::Number(_, number) => builder.code(number.to_le_bytes()),
            Op::Load(_, local) | Op::Store(_, local) => builder.local(local.to_le_bytes()),
            Op::Increment(local, step) => {
                builder.local(local.to_le_bytes());
                builder.code(step.to_le_bytes());
            }
            Op::Switch { ref cases, .. } => {
                cases.iter().for_each(|(key, _)| builder.code(key.to_le_bytes()));
            }
            Op::Constant(at) | Op::New(at) | Op::InstanceOf(at) => constant(builder, code, at),
            _ => {}
        }
        let arguments = op.member().map_or(&[][..], |at| code.class.bootstrap_arguments(at));
        arguments.iter().for_each(|&at| constant(builder, code, at));
        if let Some(MemberRef { class, name, descriptor }) = code.member(index) {
            // A field and a method may have one name.
            let call = if descriptor.starts_with('(') { "()" } else { "" };
            match is_captured_local(op, name) {
                true => builder.local(name),
                false => builder.name(&format!("{}.{name}{call}", simple_name(class))),
            }
            builder.code(erased(descriptor));
        }
        for target in op.targets().filter(|target| span.contains(target)) {
            builder.code(((target - span.start) as u32).to_le_bytes());
        }
    }
    for handler in code.handlers.iter().filter(|handler| span.contains(&handler.start)) {
        builder.code(((handler.start - span.start) as u32).to_le_bytes());
    }
}

/// javac and kotlinc keep the locals that an inner class uses in fields that are named after them.
fn is_captured_local(op: &Op, name: &str) -> bool {
    matches!(op, Op::GetField { is_static: false, .. } | Op::PutField { is_static: false, .. })
        && (name.starts_with("val$") || name.starts_with('$'))
}

fn constant(builder: &mut FingerprintBuilder, code: &Bytecode, at: u16) {
    match code.class.pool.class(at) {
        Ok(class) => builder.name(simple_name(class)),
        Err(_) => builder.code(code.class.pool.literal_text(at)),
    }
}

/// A descriptor without the names of its classes.
fn erased(descriptor: &str) -> String {
    descriptor.split(';').map(|part| part.find('L').map_or(part, |at| &part[..=at])).collect()
}
