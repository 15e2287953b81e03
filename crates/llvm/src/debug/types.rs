//! What a node says of a type.

use std::cell::Cell;

use super::{DiNode, LONGEST_CHAIN};
use crate::ir::DataLayout;

const QUALIFIERS: [&str; 5] = [
    "DW_TAG_typedef",
    "DW_TAG_const_type",
    "DW_TAG_volatile_type",
    "DW_TAG_restrict_type",
    "DW_TAG_atomic_type",
];
const ADDRESSES: [&str; 3] = ["uintptr_t", "intptr_t", "pthread_t"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeClass {
    Bool,
    Signed,
    Unsigned,
    Float,
    Char,
    Enum,
    Pointer,
    Array,
    Struct,
    Union,
    Other,
}

#[derive(Clone, Copy)]
pub struct DiMember<'d> {
    /// Empty for a base class, and for a struct or union whose members count as its parent's.
    pub name: &'d str,
    pub kind: DiNode<'d>,
    /// In bits.
    pub offset: u64,
    /// Of a bit-field; otherwise 0.
    pub bits: u64,
    /// For a variant.
    pub tag: Option<u64>,
}

impl<'d> DiNode<'d> {
    fn aliases(self) -> impl Iterator<Item = Self> {
        let next = |node: &Self| node.link("baseType").filter(|_| node.is_alias());
        std::iter::successors(Some(self), next).take(LONGEST_CHAIN)
    }

    fn is_alias(self) -> bool {
        QUALIFIERS.contains(&self.tag())
    }

    pub fn tag(self) -> &'d str {
        self.raw("tag").unwrap_or_default()
    }

    /// The type behind its typedefs and qualifiers; None for `void`.
    pub fn plain(self) -> Option<Self> {
        self.aliases().last().filter(|node| !node.is_alias())
    }

    /// Whether it is this type behind its typedefs and qualifiers.
    pub fn is_type(self, plain: Self) -> bool {
        self.plain().is_some_and(|own| own.number == plain.number)
    }

    /// Whether it is an integer that is meant to hold an address.
    pub fn is_address(self) -> bool {
        self.aliases().any(|node| node.raw("name").is_some_and(|name| ADDRESSES.contains(&name)))
    }

    /// The name nearest to the type itself, which for a nameless struct is a typedef's.
    pub fn type_name(self) -> String {
        let named = self.aliases().filter(|node| node.raw("name").is_some()).last();
        named.map(|node| node.text("name")).unwrap_or_default()
    }

    pub fn class(self) -> TypeClass {
        let Some(node) = self.plain() else { return TypeClass::Other };
        match (node.tag(), node.raw("encoding").unwrap_or_default()) {
            (_, "DW_ATE_boolean") => TypeClass::Bool,
            (_, "DW_ATE_UTF") => TypeClass::Char,
            _ if matches!(node.raw("name"), Some("char" | "wchar_t")) => TypeClass::Char,
            (_, "DW_ATE_signed" | "DW_ATE_signed_char") => TypeClass::Signed,
            (_, "DW_ATE_unsigned" | "DW_ATE_unsigned_char") => TypeClass::Unsigned,
            (_, "DW_ATE_float") => TypeClass::Float,
            ("DW_TAG_enumeration_type", _) => TypeClass::Enum,
            ("DW_TAG_pointer_type", _) => TypeClass::Pointer,
            ("DW_TAG_reference_type" | "DW_TAG_rvalue_reference_type", _) => TypeClass::Pointer,
            ("DW_TAG_array_type", _) => TypeClass::Array,
            ("DW_TAG_structure_type" | "DW_TAG_class_type", _) => TypeClass::Struct,
            ("DW_TAG_union_type", _) => TypeClass::Union,
            _ => TypeClass::Other,
        }
    }

    pub fn is_signed(self) -> bool {
        match self.class() {
            TypeClass::Enum => self.target().is_none_or(|base| base.class() == TypeClass::Signed),
            class => class == TypeClass::Signed,
        }
    }

    /// A size or an offset.
    fn bits(self, field: &str) -> Option<u64> {
        self.count(field).filter(|&bits| bits / 8 <= DataLayout::LARGEST)
    }

    /// In bytes.
    pub fn size(self) -> u64 {
        let bits = self.plain().and_then(|node| node.bits("size"));
        bits.map_or(if self.class() == TypeClass::Pointer { 8 } else { 0 }, |bits| bits / 8)
    }

    /// What a pointer points to, an array holds or an enum is stored as.
    pub fn target(self) -> Option<Self> {
        self.plain()?.link("baseType")
    }

    fn elements(self) -> impl Iterator<Item = Self> {
        self.plain().into_iter().flat_map(|node| node.list("elements")).flatten()
    }

    /// An array's lengths, the outermost first; 0 where one is not known.
    pub fn dimensions(self) -> Vec<u64> {
        let length =
            |range: Self| range.count("count").filter(|&count| count as i64 > 0).unwrap_or(0);
        self.elements().map(length).collect()
    }

    /// An enum's names, with their numbers.
    pub fn constants(self) -> impl Iterator<Item = (&'d str, u64)> {
        self.elements().filter_map(|node| node.raw("name").zip(node.count("value")))
    }

    /// The members that lie in an object at a fixed place, with its bases.
    pub fn members(self) -> impl Iterator<Item = DiMember<'d>> {
        let is_inside = |node: &Self| {
            ["DW_TAG_member", "DW_TAG_inheritance"].contains(&node.tag())
                && !["DIFlagStaticMember", "DIFlagVirtual"].iter().any(|flag| node.has_flag(flag))
                && !node.raw("name").is_some_and(|name| name.starts_with("_vptr"))
        };
        self.elements().filter(is_inside).filter_map(Self::member)
    }

    fn member(self) -> Option<DiMember<'d>> {
        Some(DiMember {
            name: self.raw("name").unwrap_or_default(),
            kind: self.link("baseType")?,
            offset: if self.raw("offset").is_some() { self.bits("offset")? } else { 0 },
            bits: self.bits("size").filter(|_| self.has_flag("DIFlagBitField")).unwrap_or(0),
            tag: self.count("extraData"),
        })
    }

    /// For an enum with data: the member that has the tag, unless there is no choice, and the variants.
    pub fn variants(self) -> Option<(Option<DiMember<'d>>, Vec<DiMember<'d>>)> {
        let part = self.elements().find(|node| node.tag() == "DW_TAG_variant_part")?;
        Some((part.link("discriminator").and_then(Self::member), part.members().collect()))
    }

    /// A generic type's first parameter.
    pub fn parameter(self) -> Option<Self> {
        self.parameter_at(0)
    }

    pub fn parameter_at(self, position: usize) -> Option<Self> {
        self.plain()?.list("templateParams").nth(position)??.link("type")
    }

    pub fn is_const(self) -> bool {
        self.aliases().any(|node| node.tag() == "DW_TAG_const_type")
    }

    pub fn has_virtual_base(self) -> bool {
        self.elements()
            .any(|node| node.tag() == "DW_TAG_inheritance" && node.has_flag("DIFlagVirtual"))
    }
}

impl DiMember<'_> {
    /// As source code has it: Rust numbers the fields of a tuple.
    pub fn written_name(&self) -> &str {
        let number = self.name.strip_prefix("__").filter(|rest| rest.parse::<u32>().is_ok());
        number.unwrap_or(self.name)
    }
}

/// Each level of unions or bases multiplies the ways down, so a bound on the depth is not enough.
const MOST_STEPS: usize = 2000;

/// Bounds a search through the members of a type.
#[derive(Default)]
pub struct SearchBudget {
    steps: Cell<usize>,
}

impl SearchBudget {
    /// Takes one step from the budget. False if none was left.
    pub fn spend(&self) -> bool {
        self.steps.replace(self.steps.get() + 1) < MOST_STEPS
    }
}
