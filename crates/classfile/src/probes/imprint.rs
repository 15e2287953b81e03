//! The fingerprints of methods and of static fields' initialisers, whatever the names in them.

use std::ops::Range;

use runsayer_trace::{Function, Imprint};

use crate::format::{Code, Op, simple_name};

pub fn of_method(code: &Code) -> Imprint {
    let mut imprint = Imprint::default();
    imprint.code(shape(code.method.descriptor.as_ref()));
    add(&mut imprint, code, 0..code.len());
    imprint
}

/// Each static field gets the code since the one before it; the last gets what follows it too.
pub fn of_constants(initialiser: &Code) -> Vec<Function> {
    let stored = |(index, op): (usize, &Op)| match op {
        Op::PutField { member, is_static: true } => {
            Some((index + 1, initialiser.class.pool.member(*member).ok()?.name))
        }
        _ => None,
    };
    let mut fields: Vec<_> = initialiser.ops().filter_map(stored).collect();
    if let Some((end, _)) = fields.last_mut() {
        // The final `return` would tell the last field from the others.
        *end = (initialiser.len() - 1).max(*end);
    }
    let (class, mut start) = (simple_name(initialiser.class.name()), 0);
    let constant = |(end, field)| {
        let mut imprint = Imprint::default();
        add(&mut imprint, initialiser, std::mem::replace(&mut start, end)..end);
        imprint.finish(format!("{class}.{field}"), initialiser.lines[end - 1])
    };
    fields.into_iter().map(constant).collect()
}

fn add(imprint: &mut Imprint, code: &Code, span: Range<usize>) {
    for index in span.clone() {
        let op = code.op(index);
        imprint.code([code.family(index)]);
        match *op {
            Op::Number(_, number) => imprint.code(number.to_le_bytes()),
            Op::Load(_, local) | Op::Store(_, local) => imprint.local(local.to_le_bytes()),
            Op::Increment(local, step) => {
                imprint.local(local.to_le_bytes());
                imprint.code(step.to_le_bytes());
            }
            Op::Switch { ref cases, .. } => {
                cases.iter().for_each(|case| imprint.code(case.0.to_le_bytes()));
            }
            Op::Invoke { member, .. }
            | Op::GetField { member, .. }
            | Op::PutField { member, .. } => {
                let arguments = code.class.bootstrap_arguments(member).iter();
                arguments.for_each(|&at| constant(imprint, code, at));
                if let Ok(member) = code.class.pool.member(member) {
                    // A field and a method may have one name.
                    let call = if member.descriptor.starts_with('(') { "()" } else { "" };
                    if is_captured_local(op, member.name) {
                        imprint.local(member.name);
                    } else {
                        imprint.name(&format!(
                            "{}.{}{call}",
                            simple_name(member.class),
                            member.name
                        ));
                    }
                    imprint.code(shape(member.descriptor));
                }
            }
            Op::Constant(at) | Op::New(at) | Op::InstanceOf(at) => constant(imprint, code, at),
            _ => {}
        }
        for target in op.targets().filter(|target| span.contains(target)) {
            imprint.code(((target - span.start) as u32).to_le_bytes());
        }
    }
    for handler in code.handlers.iter().filter(|handler| span.contains(&handler.start)) {
        imprint.code(((handler.start - span.start) as u32).to_le_bytes());
    }
}

/// javac and kotlinc keep the locals that an inner class uses in fields that are named after them.
fn is_captured_local(op: &Op, name: &str) -> bool {
    matches!(op, Op::GetField { is_static: false, .. } | Op::PutField { is_static: false, .. })
        && (name.starts_with("val$") || name.starts_with('$'))
}

fn constant(imprint: &mut Imprint, code: &Code, at: u16) {
    match code.class.pool.class(at) {
        Ok(class) => imprint.name(simple_name(class)),
        Err(_) => imprint.code(code.class.pool.literal(at).map(|it| it.1).unwrap_or_default()),
    }
}

/// A descriptor without the names of its classes.
fn shape(descriptor: &str) -> String {
    descriptor.split(';').map(|part| part.find('L').map_or(part, |at| &part[..=at])).collect()
}
