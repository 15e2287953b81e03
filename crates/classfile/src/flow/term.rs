//! A value on the operand stack, with the words that source code would have for it.

use runsayer_trace::notation::{Precedence, shortened};

use crate::format::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TermId(pub(super) usize);

#[derive(Clone)]
pub struct Term {
    pub kind: Type,
    pub text: String,
    pub precedence: Precedence,
    pub shape: Shape,
    /// The instruction that takes it from the stack.
    pub consumer: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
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

impl Term {
    pub fn new(kind: Type, text: impl Into<String>) -> Self {
        let text = shortened(text.into());
        Self { kind, text, precedence: Precedence::Primary, shape: Shape::Other, consumer: None }
    }

    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn binding(self, precedence: Precedence) -> Self {
        Self { precedence, ..self }
    }

    pub fn is_literal(&self) -> bool {
        self.shape == Shape::Literal
    }

    pub fn can_be_observed(&self) -> bool {
        !matches!(self.shape, Shape::Uninitialised | Shape::ReturnAddress)
    }

    /// Its text as an operand of something that binds so tightly.
    pub fn within(&self, precedence: Precedence) -> String {
        self.precedence.operand(&self.text, precedence)
    }

    /// `self.name`, where `name` may be a call or an index too.
    pub fn followed_by(&self, kind: Type, rest: &str) -> Self {
        Self::new(kind, self.within(Precedence::Primary) + rest)
    }

    pub fn binary(&self, kind: Type, symbol: &str, right: &Self) -> Self {
        let (own, needed) = Precedence::of_binary(symbol);
        let (left, right) = (self.within(needed[0]), right.within(needed[1]));
        Self::new(kind, format!("{left} {symbol} {right}")).binding(own)
    }

    /// Instructions have only numbers for `'a'` and `true`, so the type must come from their use.
    pub fn taken_as(&self, kind: Type) -> Self {
        let number = self.text.parse::<u32>().ok().filter(|_| self.is_literal());
        let text = match (self.kind.refined(kind), number) {
            (Type::Bool, Some(number)) => (number != 0).to_string(),
            (Type::Char, Some(number)) => match char::from_u32(number) {
                Some(character) => format!("{character:?}"),
                None => return self.clone(),
            },
            _ => return self.clone(),
        };
        Self::new(kind, text).shaped(Shape::Literal)
    }
}
