//! The words for fields, elements and calls.

use super::{Precedence, Shape, Term};
use crate::format::{Code, Member, Result, Signature, Type, simple_name};

/// What a call returns, if anything.
pub fn call(
    code: &Code,
    member: Member,
    has_receiver: bool,
    inputs: &[&Term],
) -> Result<Option<Term>> {
    let Some(kind) = Signature::of(member.descriptor)?.result else { return Ok(None) };
    let (receiver, arguments) = inputs.split_at(has_receiver.into());
    let call = format!("{}{}", member.name, argument_list(member, arguments)?);
    Ok(Some(match (receiver, inputs) {
        (_, [boxed]) if member.is_boxing() => Term { kind, ..(*boxed).clone() },
        _ if member.name.starts_with("makeConcat") && member.class.is_empty() => {
            let parts: Vec<_> = inputs.iter().map(|it| it.within(Precedence::Product)).collect();
            Term::new(kind, parts.join(" + ") + " + …").binding(Precedence::Sum)
        }
        ([receiver], _) if receiver.text != "this" => {
            receiver.followed_by(kind, &format!(".{call}"))
        }
        ([], _) => Term::new(kind, qualified(code, member.class, &call)),
        _ => Term::new(kind, call),
    }))
}

/// A field of `owner`, or a static one.
pub fn field(code: &Code, member: Member, owner: Option<&Term>) -> Term {
    let kind = Type::of(member.descriptor);
    match (owner, member.name.strip_prefix("val$")) {
        // A variable that an anonymous class has captured.
        (_, Some(captured)) => Term::new(kind, captured).shaped(Shape::Path),
        (None, _) => {
            Term::new(kind, qualified(code, member.class, member.name)).shaped(Shape::Path)
        }
        (Some(owner), _) => {
            let is_path = matches!(owner.shape, Shape::Path | Shape::Uninitialised);
            let shape = if is_path { Shape::Path } else { Shape::Other };
            owner.followed_by(kind, &format!(".{}", member.name)).shaped(shape)
        }
    }
}

pub fn element(kind: Type, array: &Term, index: &Term) -> Term {
    let kind = if array.kind == Type::Bools { kind.refined(Type::Bool) } else { kind };
    array.followed_by(kind, &format!("[{}]", index.text))
}

fn qualified(code: &Code, class: &str, name: &str) -> String {
    if class.is_empty() || class == code.class.name() {
        name.to_owned()
    } else {
        format!("{}.{name}", simple_name(class))
    }
}

pub fn argument_list(member: Member, arguments: &[&Term]) -> Result<String> {
    let parameters = Signature::of(member.descriptor)?.parameters;
    let texts: Vec<_> =
        arguments.iter().zip(parameters).map(|(it, kind)| it.taken_as(kind).text).collect();
    Ok(format!("({})", texts.join(", ")))
}
