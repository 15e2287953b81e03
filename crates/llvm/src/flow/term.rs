//! A value in a register, with the words that source code would have for it.

use runsayer_trace::notation::{Precedence, shortened};

use super::{Place, Tag, cut};
use crate::debug::{Class, Node};

const UNKNOWN: &str = "…";

#[derive(Clone)]
pub struct Term<'d> {
    pub text: String,
    pub precedence: Precedence,
    pub kind: Option<Node<'d>>,
    pub is_literal: bool,
    /// A variable, or a chain of fields from one.
    pub is_path: bool,
    /// An integer that was computed from an address.
    pub is_address: bool,
    /// It was widened as one without a sign.
    pub is_unsigned: bool,
    /// The instruction whose truth it is, and whether it is the opposite.
    pub truth: Option<(usize, bool)>,
    /// What it points to.
    pub place: Option<Box<Place<'d>>>,
    /// It follows from the tag of an enum with data.
    pub tag: Option<Box<Tag>>,
    /// Storage that holds bit-fields, and which of its bits the value has: the first, and how many.
    pub bits: Option<(Box<Place<'d>>, u64, u64)>,
}

impl<'d> Term<'d> {
    pub fn new(text: impl Into<String>) -> Self {
        let text = shortened(text.into());
        Self {
            text,
            precedence: Precedence::Primary,
            kind: None,
            is_literal: false,
            is_path: false,
            is_address: false,
            is_unsigned: false,
            truth: None,
            place: None,
            tag: None,
            bits: None,
        }
    }

    pub fn unknown() -> Self {
        Self::new(UNKNOWN)
    }

    pub fn of_tag(tag: Tag) -> Self {
        Self { tag: Some(tag.into()), ..Self::unknown() }
    }

    pub fn literal(text: impl Into<String>) -> Self {
        Self { is_literal: true, ..Self::new(text) }
    }

    pub fn is_known(&self) -> bool {
        self.text != UNKNOWN
    }

    /// Whether it names something of the program's, and not just constants or the compiler's own.
    pub fn is_telling(&self) -> bool {
        self.is_known() && !self.is_literal
    }

    /// Itself, unless it is a struct in a register, of which an instruction takes a nameless part.
    pub fn if_scalar(&self) -> Self {
        if self.class() == Some(Class::Struct) && self.place.is_none() {
            Self::unknown()
        } else {
            self.clone()
        }
    }

    pub fn class(&self) -> Option<Class> {
        self.kind.map(Node::class)
    }

    pub fn number(&self) -> Option<i128> {
        self.text.parse().ok().filter(|_| self.is_literal)
    }

    /// Its text as an operand of something that binds so tightly.
    pub fn within(&self, precedence: Precedence) -> String {
        self.precedence.operand(&self.text, precedence)
    }

    /// Such as `self.name` or `self[0]`.
    pub fn followed_by(&self, rest: &str) -> Self {
        Self::new(self.within(Precedence::Primary) + rest)
    }

    pub fn after(&self, symbol: &str) -> Self {
        let text = symbol.to_owned() + &self.within(Precedence::Prefix);
        if self.is_known() {
            Self { precedence: Precedence::Prefix, ..Self::new(text) }
        } else {
            Self::unknown()
        }
    }

    pub fn binary(&self, symbol: &str, right: &Self) -> Self {
        if !self.is_telling() && !right.is_telling() {
            return Self::unknown();
        }
        let (own, needed) = Precedence::of_binary(symbol);
        let (left, right) = (self.within(needed[0]), right.within(needed[1]));
        Self { precedence: own, ..Self::new(format!("{left} {symbol} {right}")) }
    }

    /// Instructions have only numbers for `'a'` and `RED`, so the type must come from their use.
    pub fn taken_as(&self, other: &Self, ir_kind: &str) -> Self {
        let Some(number) = self.number() else { return self.clone() };
        let bits: u32 = ir_kind.trim_start_matches('i').parse().unwrap_or(64);
        let is_it = |tag: u64| cut(tag ^ number as u64, ir_kind) == 0;
        let text = match (other.kind, other.class()) {
            (Some(kind), Some(Class::Enum)) => {
                kind.constants().find(|it| is_it(it.1)).map(|it| it.0.to_owned())
            }
            (_, Some(Class::Char)) => {
                u32::try_from(number).ok().and_then(char::from_u32).map(|it| format!("{it:?}"))
            }
            (_, Some(Class::Bool)) => Some((number != 0).to_string()),
            (Some(kind), Some(Class::Unsigned)) if kind.size() * 8 == bits.into() => {
                Some(cut(number as u64, ir_kind).to_string())
            }
            _ => None,
        };
        text.map_or_else(|| self.clone(), Self::literal)
    }
}
