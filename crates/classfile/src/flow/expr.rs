//! A value on the operand stack as an expression of source code, with its fields, elements and calls.

use runsayer_trace::compiled::{Precedence, shortened};

use crate::format::{Bytecode, MemberRef, MethodType, Result, Type, simple_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ExprId(pub(super) usize);

#[derive(Clone)]
pub struct JvmExpr {
    pub kind: Type,
    pub text: String,
    pub precedence: Precedence,
    pub origin: ExprOrigin,
    /// The instruction that takes it from the stack.
    pub consumer: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExprOrigin {
    Literal,
    /// A variable, or a chain of fields from one.
    Path,
    /// A local that the compiler made for itself.
    Temporary,
    /// An array that is being filled by its initialiser.
    FreshArray,
    /// An object before its constructor has run. No method may be given it.
    Uninitialised,
    ReturnAddress,
    Other,
}

impl JvmExpr {
    pub fn new(kind: Type, text: impl Into<String>) -> Self {
        let (text, origin) = (shortened(text.into()), ExprOrigin::Other);
        Self { kind, text, precedence: Precedence::Primary, origin, consumer: None }
    }

    pub fn literal(kind: Type, text: impl Into<String>) -> Self {
        Self::new(kind, text).with_origin(ExprOrigin::Literal)
    }

    pub fn path(kind: Type, text: impl Into<String>) -> Self {
        Self::new(kind, text).with_origin(ExprOrigin::Path)
    }

    pub fn with_origin(self, origin: ExprOrigin) -> Self {
        Self { origin, ..self }
    }

    pub fn with_precedence(self, precedence: Precedence) -> Self {
        Self { precedence, ..self }
    }

    pub fn is_literal(&self) -> bool {
        self.origin == ExprOrigin::Literal
    }

    pub fn can_be_observed(&self) -> bool {
        !matches!(self.origin, ExprOrigin::Uninitialised | ExprOrigin::ReturnAddress)
    }

    /// Its text as an operand of something that binds so tightly.
    pub fn as_operand(&self, precedence: Precedence) -> String {
        self.precedence.operand(&self.text, precedence)
    }

    /// `self.name`, where `name` may be a call or an index too.
    pub fn followed_by(&self, kind: Type, rest: &str) -> Self {
        Self::new(kind, self.as_operand(Precedence::Primary) + rest)
    }

    pub fn binary(&self, kind: Type, symbol: &str, right: &Self) -> Self {
        let operands = [self, right].map(|side| (side.text.as_str(), side.precedence));
        let (text, precedence) = Precedence::binary(symbol, operands);
        Self::new(kind, text).with_precedence(precedence)
    }

    /// Instructions have only numbers for `'a'` and `true`, so the type must come from their use.
    pub fn typed_as(&self, kind: Type) -> Self {
        let number = self.text.parse::<u32>().ok().filter(|_| self.is_literal());
        let text = match self.kind.refined(kind) {
            Type::Bool => number.map(|number| (number != 0).to_string()),
            Type::Char => number.and_then(char::from_u32).map(|c| format!("{c:?}")),
            _ => None,
        };
        text.map_or_else(|| self.clone(), |text| Self::literal(kind, text))
    }
}

/// What a call returns, if anything.
pub fn call(code: &Bytecode, member: MemberRef, inputs: &[&JvmExpr]) -> Result<Option<JvmExpr>> {
    let MethodType { parameters, result } = MethodType::of(member.descriptor)?;
    let Some(kind) = result else { return Ok(None) };
    let (receiver, arguments) = inputs.split_at(inputs.len() - parameters.len());
    let call = format!("{}{}", member.name, argument_list(member, arguments)?);
    Ok(Some(match (receiver, inputs) {
        (_, [boxed]) if member.is_boxing() => JvmExpr { kind, ..(*boxed).clone() },
        _ if member.name.starts_with("makeConcat") && member.class.is_empty() => {
            let parts: Vec<_> =
                inputs.iter().map(|input| input.as_operand(Precedence::Product)).collect();
            JvmExpr::new(kind, parts.join(" + ") + " + …").with_precedence(Precedence::Sum)
        }
        ([receiver], _) if receiver.text != "this" => {
            receiver.followed_by(kind, &format!(".{call}"))
        }
        ([], _) => JvmExpr::new(kind, qualified(code, member.class, &call)),
        _ => JvmExpr::new(kind, call),
    }))
}

/// A field of `owner`, or a static one.
pub fn field(code: &Bytecode, member: MemberRef, owner: Option<&JvmExpr>) -> JvmExpr {
    let kind = Type::of(member.descriptor);
    match (owner, member.name.strip_prefix("val$")) {
        // A variable that an anonymous class has captured.
        (_, Some(captured)) => JvmExpr::path(kind, captured),
        (None, _) => JvmExpr::path(kind, qualified(code, member.class, member.name)),
        (Some(owner), _) => {
            let is_path = matches!(owner.origin, ExprOrigin::Path | ExprOrigin::Uninitialised);
            let origin = if is_path { ExprOrigin::Path } else { ExprOrigin::Other };
            owner.followed_by(kind, &format!(".{}", member.name)).with_origin(origin)
        }
    }
}

pub fn element(kind: Type, array: &JvmExpr, index: &JvmExpr) -> JvmExpr {
    let kind = if array.kind == Type::Bools { kind.refined(Type::Bool) } else { kind };
    array.followed_by(kind, &format!("[{}]", index.text))
}

fn qualified(code: &Bytecode, class: &str, name: &str) -> String {
    if class.is_empty() || class == code.class.name() {
        name.to_owned()
    } else {
        format!("{}.{name}", simple_name(class))
    }
}

pub fn argument_list(member: MemberRef, arguments: &[&JvmExpr]) -> Result<String> {
    let parameters = MethodType::of(member.descriptor)?.parameters;
    let typed = arguments.iter().zip(parameters).map(|(expr, kind)| expr.typed_as(kind).text);
    Ok(format!("({})", Vec::from_iter(typed).join(", ")))
}
