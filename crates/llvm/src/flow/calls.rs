//! The terms for what calls return.

use std::rc::Rc;

use super::{Place, Program, Term};
use crate::debug::{Class, Language, Node, own_name, without_generics};
use crate::ir::{Call, syntax};

const RUST_OPERATORS: [(&str, &str); 6] =
    [("eq", "=="), ("ne", "!="), ("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")];
const CHECKED: [(&str, &str); 3] = [("add.with", "+"), ("sub.with", "-"), ("mul.with", "*")];

pub fn result<'d>(
    program: Program<'d>,
    call: &Call<'d>,
    inputs: &[Rc<Term<'d>>],
) -> Option<Term<'d>> {
    let symbol = call.callee.strip_prefix('@').map(syntax::symbol)?;
    if let Some(intrinsic) = symbol.strip_prefix("llvm.") {
        return of_intrinsic(intrinsic, inputs);
    }
    let (language, function) = (program.debug.language, program.debug.subprogram(symbol));
    let name =
        function.map(|it| without_generics(&it.text("name"))).or_else(|| own_name(symbol))?;
    let mut arguments: Vec<_> =
        inputs.iter().skip(call.has_result_argument.into()).map(|it| Term::clone(it)).collect();
    if language == Language::Rust {
        // A slice is passed as two values, and a caller's location as one more.
        arguments.dedup_by(|length, start| {
            length.text == format!("{}.len()", start.text)
                || start.text.starts_with('"') && length.is_literal
        });
        let parameters = function.map_or(usize::MAX, |it| it.signature().count().saturating_sub(1));
        arguments.truncate(parameters);
    }
    let parameters: Vec<_> = function.into_iter().flat_map(|it| it.signature().skip(1)).collect();
    if parameters.len() == arguments.len() {
        arguments
            .iter_mut()
            .zip(parameters)
            .for_each(|(argument, kind)| _ = narrow(argument, kind));
    }
    let kind = function.and_then(|it| it.signature().next().flatten());
    let term = written(&name, language, function.is_some_and(Node::is_method), &arguments);
    let term = Term { kind, is_path: false, is_literal: false, truth: None, place: None, ..term };
    let is_item =
        language == Language::Rust && (name.starts_with("index") || name.starts_with("deref"));
    let place = (term.class() == Some(Class::Pointer)).then(|| {
        let mut place = Place::behind(&term, language);
        if is_item {
            place.name = Term::new(&term.text);
        }
        Box::new(place)
    });
    Some(Term { place, ..term })
}

/// An object and its first member have one address. The parameter's type tells which is meant.
fn narrow<'d>(argument: &mut Term<'d>, parameter: Option<Node<'d>>) -> Option<()> {
    let wanted = parameter.filter(|it| it.class() == Class::Pointer)?.target()?.plain()?;
    let is_it = |place: &Place| {
        place.offset == 0
            && place.kind.and_then(Node::plain).is_some_and(|it| it.number == wanted.number)
    };
    let whole = argument.place.as_deref().filter(|place| !is_it(place))?;
    *argument = whole.clone().narrowed(is_it)?.address();
    Some(())
}

fn written<'d>(
    name: &str,
    language: Language,
    is_method: bool,
    arguments: &[Term<'d>],
) -> Term<'d> {
    let list =
        |terms: &[Term]| terms.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(", ");
    let operator = match (language, name) {
        (Language::Rust, "index" | "index_mut") => Some("[]"),
        (Language::Rust, "deref" | "deref_mut" | "into_iter") => Some("->"),
        (Language::Rust, _) => RUST_OPERATORS.iter().find(|it| it.0 == name).map(|it| it.1),
        (Language::Cpp, _) => {
            name.strip_prefix("operator").filter(|it| !it.starts_with(['_', 's']))
        }
        (Language::C, _) => None,
    };
    match (operator, arguments) {
        (Some("[]"), [owner, index, ..]) => owner.followed_by(&format!("[{}]", index.text)),
        (Some("()"), [owner, rest @ ..]) => owner.followed_by(&format!("({})", list(rest))),
        (Some(symbol), [only]) if symbol == "->" || symbol.starts_with(' ') => only.clone(),
        (Some(symbol), [only]) => only.after(symbol),
        (Some(symbol), [left, right]) => left.binary(symbol, right),
        (_, [owner, rest @ ..]) if is_method => {
            let joint = if language == Language::Cpp
                && owner
                    .kind
                    .and_then(Node::plain)
                    .is_some_and(|it| it.tag() == "DW_TAG_pointer_type")
            {
                "->"
            } else {
                "."
            };
            owner.followed_by(&format!("{joint}{name}({})", list(rest)))
        }
        _ => Term::new(format!("{name}({})", list(arguments))),
    }
}

fn of_intrinsic<'d>(name: &str, inputs: &[Rc<Term<'d>>]) -> Option<Term<'d>> {
    let checked =
        CHECKED.iter().find(|it| name.get(1..).is_some_and(|name| name.starts_with(it.0)));
    Some(match (name.split('.').next()?, inputs, checked) {
        ("expect" | "threadlocal", [term, ..], _) => Term::clone(term),
        (_, [left, right], Some((_, symbol))) => {
            Term { kind: left.kind.or(right.kind), ..left.binary(symbol, right) }
        }
        ("fmuladd", [left, right, addend], _) => left.binary("*", right).binary("+", addend),
        (name, [only], _) => Term::new(format!("{name}({})", only.text)),
        _ => return None,
    })
}
