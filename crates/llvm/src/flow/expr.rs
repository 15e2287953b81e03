//! Values and places in memory as source code names them, with the members and items within them.

use std::rc::Rc;

use runsayer_trace::compiled::{Precedence, shortened};

use crate::debug::{DiMember, DiNode, SearchBudget, SourceLang, TypeClass};
use crate::ir::DataLayout;
use crate::ir::syntax::truncate;

const UNKNOWN: &str = "…";

/// A value in a register, as an expression of source code.
#[derive(Clone, Default)]
pub struct IrExpr<'d> {
    pub text: String,
    pub precedence: Precedence,
    pub kind: Option<DiNode<'d>>,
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
    pub place: Option<Box<IrPlace<'d>>>,
    /// It follows from the tag of an enum with data.
    pub tag: Option<Box<EnumTag>>,
    /// Storage that holds bit-fields, and which of its bits the value has: the first, and how many.
    pub bits: Option<(Box<IrPlace<'d>>, u64, u64)>,
}

impl<'d> IrExpr<'d> {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: shortened(text.into()), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self::new(UNKNOWN)
    }

    pub fn of_tag(tag: EnumTag) -> Self {
        Self { tag: Some(tag.into()), ..Self::unknown() }
    }

    pub fn literal(text: impl Into<String>) -> Self {
        Self { is_literal: true, ..Self::new(text) }
    }

    pub fn is_known(&self) -> bool {
        self.text != UNKNOWN
    }

    /// Whether it names something of the program's, and not just constants or the compiler's own.
    pub fn is_named(&self) -> bool {
        self.is_known() && !self.is_literal
    }

    /// Itself, unless it is a struct in a register, of which an instruction takes a nameless part.
    pub fn if_scalar(&self) -> Self {
        let is_struct = self.class() == Some(TypeClass::Struct) && self.place.is_none();
        if is_struct { Self::unknown() } else { self.clone() }
    }

    pub fn class(&self) -> Option<TypeClass> {
        self.kind.map(DiNode::class)
    }

    pub fn number(&self) -> Option<i128> {
        self.text.parse().ok().filter(|_| self.is_literal)
    }

    /// Its text as an operand of something that binds so tightly.
    pub fn as_operand(&self, precedence: Precedence) -> String {
        self.precedence.operand(&self.text, precedence)
    }

    /// Such as `self.name` or `self[0]`.
    pub fn followed_by(&self, rest: &str) -> Self {
        Self::new(self.as_operand(Precedence::Primary) + rest)
    }

    pub fn prefixed(&self, symbol: &str) -> Self {
        let text = symbol.to_owned() + &self.as_operand(Precedence::Prefix);
        match self.is_known() {
            true => Self { precedence: Precedence::Prefix, ..Self::new(text) },
            false => Self::unknown(),
        }
    }

    pub fn binary(&self, symbol: &str, right: &Self) -> Self {
        if !self.is_named() && !right.is_named() {
            return Self::unknown();
        }
        let operands = [self, right].map(|side| (side.text.as_str(), side.precedence));
        let (text, precedence) = Precedence::binary(symbol, operands);
        Self { precedence, ..Self::new(text) }
    }

    /// Instructions have only numbers for `'a'` and `RED`, so the type must come from their use.
    pub fn typed_as(&self, other: &Self, ir_kind: &str) -> Self {
        let Some(number) = self.number() else { return self.clone() };
        let bits: u32 = ir_kind.trim_start_matches('i').parse().unwrap_or(64);
        let is_same = |tag: u64| truncate(tag ^ number as u64, ir_kind) == 0;
        let text = match (other.kind, other.class()) {
            (Some(kind), Some(TypeClass::Enum)) => {
                kind.constants().find(|&(_, tag)| is_same(tag)).map(|(name, _)| name.to_owned())
            }
            (_, Some(TypeClass::Char)) => {
                u32::try_from(number).ok().and_then(char::from_u32).map(|c| format!("{c:?}"))
            }
            (_, Some(TypeClass::Bool)) => Some((number != 0).to_string()),
            (Some(kind), Some(TypeClass::Unsigned)) if kind.size() * 8 == u64::from(bits) => {
                Some(truncate(number as u64, ir_kind).to_string())
            }
            _ => None,
        };
        text.map_or_else(|| self.clone(), Self::literal)
    }
}

/// A value that follows from the tag of a Rust enum.
#[derive(Clone)]
pub struct EnumTag {
    pub subject: String,
    /// Each variant, with what the register holds for it.
    pub cases: Vec<(String, u64)>,
}

impl EnumTag {
    pub fn variants(&self, is_wanted: impl Fn(u64) -> bool) -> Vec<String> {
        let cases = self.cases.iter().filter(|&&(_, value)| is_wanted(value));
        cases.map(|(name, _)| name.clone()).collect()
    }
}

const DEEPEST_MEMBER: usize = 16;

/// A piece of memory by its name in the source.
#[derive(Clone)]
pub struct IrPlace<'d> {
    pub name: IrExpr<'d>,
    /// Set while the name is `*pointer`.
    pointer: Option<IrExpr<'d>>,
    pub kind: Option<DiNode<'d>>,
    /// How many of an array's dimensions have been indexed.
    indexed: usize,
    /// Bytes into what is named.
    pub offset: i64,
    pub root: PlaceRoot<'d>,
    /// No member or item of the root has been chosen.
    pub is_whole: bool,
    language: SourceLang,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlaceRoot<'d> {
    /// With the register that holds its address.
    Local(&'d str),
    Global,
    Pointer,
}

impl<'d> IrPlace<'d> {
    pub fn variable(
        name: &str,
        kind: Option<DiNode<'d>>,
        root: PlaceRoot<'d>,
        language: SourceLang,
    ) -> Self {
        let name = IrExpr { is_path: true, ..IrExpr::new(name) };
        Self { name, pointer: None, kind, indexed: 0, offset: 0, root, is_whole: true, language }
    }

    pub fn behind(pointer: &IrExpr<'d>, language: SourceLang) -> Self {
        let known = pointer.kind.filter(|kind| kind.class() == TypeClass::Pointer);
        let is_reference =
            known.and_then(DiNode::plain).is_some_and(|kind| kind.tag().contains("reference"));
        let bare = IrExpr { place: None, ..pointer.clone() };
        let (name, pointer) = match is_reference {
            true => (IrExpr { kind: None, ..bare }, None),
            false => (bare.prefixed("*"), Some(bare)),
        };
        let target =
            Self::variable("", known.and_then(DiNode::target), PlaceRoot::Pointer, language);
        Self { name, pointer, is_whole: false, ..target }
    }

    /// A pointer to it.
    pub fn address(self) -> IrExpr<'d> {
        let whole = self.clone().narrowed(|place| place.offset == 0);
        let expr = match &whole {
            None => IrExpr::unknown(),
            Some(Self { pointer: Some(pointer), .. }) => pointer.clone(),
            Some(whole) if self.language == SourceLang::C && !whole.is_array() => {
                whole.name.prefixed("&")
            }
            Some(whole) => whole.name.clone(),
        };
        IrExpr { place: Some(Box::new(self)), ..expr }
    }

    pub fn class(&self) -> Option<TypeClass> {
        self.kind.map(DiNode::class)
    }

    fn is_array(&self) -> bool {
        self.class() == Some(TypeClass::Array)
    }

    /// Whether it is the start of an object of this type, which has no typedefs or qualifiers.
    pub fn is_start_of(&self, plain: DiNode<'d>) -> bool {
        self.offset == 0 && self.kind.is_some_and(|kind| kind.is_type(plain))
    }

    pub fn size(&self) -> u64 {
        let Some(kind) = self.kind else { return 0 };
        match kind.target().filter(|_| self.indexed > 0) {
            Some(item) => {
                let lengths = kind.dimensions().into_iter().skip(self.indexed);
                lengths.fold(item.size(), u64::saturating_mul).min(DataLayout::LARGEST)
            }
            None => kind.size(),
        }
    }

    /// So many bytes further on. None if that is beyond any object.
    pub fn moved(self, distance: i64) -> Option<Self> {
        let offset = self.offset.checked_add(distance)?;
        (offset.unsigned_abs() <= DataLayout::LARGEST).then_some(Self { offset, ..self })
    }

    /// The same memory, as the type that the code has cast it to.
    pub fn retyped(self, kind: DiNode<'d>) -> Self {
        Self { kind: Some(kind), indexed: 0, ..self }
    }

    /// The outermost part that is wanted, among those that the offset lies in.
    pub fn narrowed(self, is_wanted: impl Fn(&Self) -> bool) -> Option<Self> {
        self.search(&is_wanted, &SearchBudget::default(), DEEPEST_MEMBER)
    }

    fn search(
        self,
        is_wanted: &dyn Fn(&Self) -> bool,
        budget: &SearchBudget,
        depth: usize,
    ) -> Option<Self> {
        if is_wanted(&self) {
            return Some(self);
        }
        let (size, depth) = (self.size() as i64, depth.checked_sub(1).filter(|_| budget.spend())?);
        let is_beyond = size > 0 && !(0..size).contains(&self.offset);
        // A struct may end in an array that is longer than it is declared.
        let is_struct = self.class() == Some(TypeClass::Struct) && self.offset > 0;
        if is_beyond && self.pointer.is_some() && (!is_struct || self.offset % size == 0) {
            let index = IrExpr::literal(self.offset.div_euclid(size).to_string());
            let offset = self.offset.rem_euclid(size);
            return Self { offset, ..self.beside(&index)? }.search(is_wanted, budget, depth);
        }
        if self.is_array() {
            let stride = self.item(&IrExpr::unknown())?.size().max(1) as i64;
            let index = IrExpr::literal((self.offset / stride).to_string());
            return Self { offset: self.offset % stride, ..self.item(&index)? }
                .search(is_wanted, budget, depth);
        }
        let has_offset = |member: &DiMember| {
            let (start, size) = ((member.offset / 8) as i64, member.kind.size() as i64);
            let is_open = member.kind.class() == TypeClass::Array && size <= 16;
            member.bits == 0 && self.offset >= start && (self.offset - start < size || is_open)
        };
        let mut members: Vec<_> = self.kind?.members().filter(has_offset).collect();
        members.sort_by_key(|member| std::cmp::Reverse(member.offset));
        members.into_iter().find_map(|member| self.member(member).search(is_wanted, budget, depth))
    }

    pub fn member(&self, member: DiMember<'d>) -> Self {
        let offset = self.offset - (member.offset / 8) as i64;
        let inner = Self { kind: Some(member.kind), indexed: 0, offset, ..self.clone() };
        let (is_rust, field) = (self.language == SourceLang::Rust, member.written_name());
        if field.is_empty() || is_rust && field == "data_ptr" {
            return Self { is_whole: false, ..inner };
        }
        let owner = self.pointer.as_ref().unwrap_or(&self.name);
        let joint = if self.pointer.is_some() && !is_rust { "->" } else { "." };
        let is_length = is_rust && field == "length" && offset == 0;
        let name = match is_length && self.name.is_known() && self.is_slice() {
            true => owner.followed_by(".len()"),
            false => {
                IrExpr { is_path: owner.is_path, ..owner.followed_by(&format!("{joint}{field}")) }
            }
        };
        Self { name, pointer: None, is_whole: false, ..inner }
    }

    fn is_slice(&self) -> bool {
        self.kind.is_some_and(|kind| kind.members().any(|member| member.name == "data_ptr"))
    }

    /// An array's item.
    pub fn item(&self, index: &IrExpr<'d>) -> Option<Self> {
        let array = self.kind.filter(|_| self.is_array())?;
        let (kind, indexed) = match self.indexed + 1 < array.dimensions().len() {
            true => (Some(array), self.indexed + 1),
            false => (array.target(), 0),
        };
        let name = self.name.followed_by(&format!("[{}]", index.text));
        let whole = self.clone();
        Some(Self { name, pointer: None, kind, indexed, offset: 0, is_whole: false, ..whole })
    }

    /// What lies so many places after the one that a pointer points to.
    pub fn beside(&self, index: &IrExpr<'d>) -> Option<Self> {
        let pointer = self.pointer.as_ref()?;
        let name = pointer.followed_by(&format!("[{}]", index.text));
        Some(Self { name, pointer: None, offset: 0, ..self.clone() })
    }

    /// Its content.
    pub fn value(&self) -> IrExpr<'d> {
        let is_address = self.kind.is_some_and(DiNode::is_address);
        let expr = IrExpr { kind: self.kind, is_address, ..self.name.clone() };
        let is_pointer = self.class() == Some(TypeClass::Pointer);
        IrExpr { place: is_pointer.then(|| Box::new(Self::behind(&expr, self.language))), ..expr }
    }

    /// The scalar that an access of this IR type reaches.
    pub fn scalar(self, ir_kind: &str, size: u64) -> Option<Self> {
        use TypeClass::*;
        let classes: &[TypeClass] = match ir_kind {
            _ if ir_kind == "ptr" || ir_kind.ends_with('*') => &[Pointer],
            _ if ir_kind.starts_with('i') => &[Bool, Signed, Unsigned, Char, Enum],
            _ => &[Float],
        };
        self.narrowed(|place| {
            let fits = place.class().is_some_and(|class| classes.contains(&class));
            fits && place.offset == 0 && place.size() == size
        })
    }

    /// The bit-field that has these bits of the storage at the offset.
    pub fn bit_field(self, first: u64, count: u64) -> Option<IrExpr<'d>> {
        let member = |place: &Self| {
            let start = place.offset as u64 * 8 + first;
            place.kind?.members().find(|member| member.bits == count && member.offset == start)
        };
        let owner = self.narrowed(|place| place.offset >= 0 && member(place).is_some())?;
        Some(owner.member(member(&owner)?).value())
    }

    /// The enum with data whose tag lies at the offset.
    pub fn tagged(self) -> Option<Self> {
        self.narrowed(|place| {
            let tag = place.kind.and_then(DiNode::variants).and_then(|(tag, _)| tag);
            tag.is_some_and(|tag| (tag.offset / 8) as i64 == place.offset)
        })
    }

    /// Rust follows references by itself.
    pub fn plain_name(&self) -> IrExpr<'d> {
        let name = self.pointer.as_ref().filter(|_| self.language == SourceLang::Rust);
        let IrExpr { text, precedence, .. } = name.unwrap_or(&self.name);
        IrExpr { precedence: *precedence, ..IrExpr::new(text) }
    }
}

/// The expressions of an instruction's operands.
pub type Inputs<'d> = [Rc<IrExpr<'d>>];
