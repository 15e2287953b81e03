//! Turns types into the shapes by which the runtime reads values.

mod whole;

use rustc_hash::FxHashMap;

use crate::abi::{Extent, Field, Form, Shape};
use crate::debug::{DiMember, DiNode, SearchBudget, SourceLang, TypeClass, without_generics};
use crate::lengths;

#[derive(Default)]
pub struct ShapeTable<'d> {
    pub all: Vec<Shape>,
    of_types: FxHashMap<u32, u32>,
    /// Types that have a shape with no more than a name and a size so far.
    pending: Vec<(u32, DiNode<'d>)>,
    scalars: FxHashMap<(u8, u64), u32>,
    is_x86: bool,
    is_rust: bool,
}

impl<'d> ShapeTable<'d> {
    pub fn new(is_x86: bool, language: SourceLang) -> Self {
        Self { is_x86, is_rust: language == SourceLang::Rust, ..Self::default() }
    }

    pub fn scalar(&mut self, form: Form, size: u64) -> u32 {
        if let Some(&known) = self.scalars.get(&(form as u8, size)) {
            return known;
        }
        let id = self.add(Shape { form, size, ..Shape::default() });
        self.scalars.insert((form as u8, size), id);
        id
    }

    pub fn of(&mut self, kind: DiNode<'d>) -> u32 {
        let id = self.refer_to(kind);
        while let Some((id, kind)) = self.pending.pop() {
            self.all[id as usize] = self.describe(kind, self.all[id as usize].clone());
        }
        id
    }

    fn add(&mut self, shape: Shape) -> u32 {
        self.all.push(Shape { is_always_set: self.is_rust, ..shape });
        self.all.len() as u32 - 1
    }

    /// A pointer to bytes, and then their number.
    pub fn buffer(&mut self) -> u32 {
        let fields = [0, 64].map(|offset| Field { offset, ..Field::default() }).into();
        let item = self.scalar(Form::Unsigned, 1);
        self.add(Shape { form: Form::Span, size: 16, item, fields, ..Shape::default() })
    }

    fn opaque(&mut self, name: &str) -> u32 {
        self.add(Shape { name: name.into(), ..Shape::default() })
    }

    /// The shape is complete once none is pending.
    fn refer_to(&mut self, kind: DiNode<'d>) -> u32 {
        let size = kind.size();
        let form = match kind.class() {
            _ if kind.is_address() => Form::Hidden,
            TypeClass::Unsigned if size == 0 => Form::Nothing,
            TypeClass::Bool => Form::Bool,
            TypeClass::Signed => Form::Signed,
            TypeClass::Unsigned => Form::Unsigned,
            TypeClass::Char => Form::Char,
            TypeClass::Float if self.is_x86 && kind.type_name() == "long double" => Form::Extended,
            TypeClass::Float if size == 4 || size == 8 => Form::Float,
            _ => return self.composite(kind),
        };
        self.scalar(form, size)
    }

    fn composite(&mut self, kind: DiNode<'d>) -> u32 {
        let number = kind.plain().unwrap_or(kind).number;
        if let Some(&id) = self.of_types.get(&number) {
            return id;
        }
        let name = without_generics(&kind.type_name());
        let id = self.add(Shape { name, size: kind.size(), ..Shape::default() });
        self.of_types.insert(number, id);
        self.pending.push((id, kind));
        id
    }

    fn describe(&mut self, kind: DiNode<'d>, opaque: Shape) -> Shape {
        match kind.class() {
            TypeClass::Pointer => {
                let target =
                    kind.target().and_then(|target| Some((target, target.plain()?.kind())));
                let item = match target {
                    Some((_, "!DISubroutineType")) => self.opaque("function"),
                    Some((target, _)) => self.refer_to(target),
                    None => self.opaque("void"),
                };
                let is_reference =
                    kind.plain().is_some_and(|plain| plain.tag() != "DW_TAG_pointer_type")
                        || opaque.name.starts_with('&');
                let is_box = self.is_rust && opaque.name.ends_with("Box");
                let name = if is_reference {
                    "&"
                } else if is_box {
                    "Box"
                } else {
                    ""
                };
                Shape { form: Form::Pointer, item, name: name.into(), ..opaque }
            }
            TypeClass::Enum => {
                let form = if kind.is_signed() { Form::Signed } else { Form::Unsigned };
                let mut fields = Vec::new();
                for (name, tag) in kind.constants() {
                    fields.push(Field { name: name.into(), tag: Some(tag), ..Field::default() });
                }
                Shape { form: Form::Enum, item: self.scalar(form, opaque.size), fields, ..opaque }
            }
            TypeClass::Array => {
                let Some(item) = kind.target() else { return opaque };
                let (mut size, mut item) = (item.size(), self.refer_to(item));
                let array = Shape { form: Form::Array, name: "array".into(), ..opaque };
                for length in kind.dimensions().into_iter().skip(1).rev() {
                    size = size.saturating_mul(length);
                    item = self.add(Shape { item, size, ..array.clone() });
                }
                Shape { item, ..array }
            }
            TypeClass::Struct => self.describe_struct(kind, opaque),
            TypeClass::Union => Shape { form: Form::Union, fields: self.fields(kind), ..opaque },
            _ => opaque,
        }
    }

    fn describe_struct(&mut self, kind: DiNode<'d>, opaque: Shape) -> Shape {
        let names = [("{async", "future"), ("{closure", "closure")];
        let is_dynamic =
            kind.members().nth(1).is_some_and(|second| self.is_rust && second.name == "vtable");
        if let Some((_, name)) = names.iter().find(|(start, _)| opaque.name.starts_with(start)) {
            return Shape { name: (*name).into(), ..opaque };
        } else if is_dynamic {
            return Shape { name: "dyn".into(), ..opaque };
        }
        if let Some((tag, variants)) = kind.variants() {
            let shape = self.scalar(Form::Nothing, 0);
            let none = tag.is_none().then(|| Field { shape, ..Field::default() });
            let members = tag.into_iter().chain(variants).map(|member| self.field(member));
            let form = if opaque.name == "Option" { Form::Option } else { Form::Choice };
            return Shape { form, fields: none.into_iter().chain(members).collect(), ..opaque };
        }
        let standard = StandardTypeReader { shapes: self, kind, opaque: &opaque }.describe();
        standard.unwrap_or_else(|| {
            let name = if opaque.name.starts_with('(') { "tuple".into() } else { opaque.name };
            let is_polymorphic =
                kind.plain().is_some_and(|plain| plain.raw("vtableHolder").is_some());
            Shape { form: Form::Struct, fields: self.fields(kind), name, is_polymorphic, ..opaque }
        })
    }

    fn fields(&mut self, kind: DiNode<'d>) -> Vec<Field> {
        let mut members = Vec::new();
        let has_all = add_members(kind, 0, &SearchBudget::default(), DEEPEST_BASE, &mut members);
        let mut fields = Vec::from_iter(members.iter().map(|&member| self.field(member)));
        if !self.is_rust {
            let named = Vec::from_iter(members.iter().map(|member| (member.name, member.kind)));
            for (position, field) in fields.iter_mut().enumerate() {
                field.extent = lengths::of_field(&named, position);
            }
        }
        let missing = (!has_all).then(|| self.opaque("virtual base"));
        fields.extend(missing.map(|shape| Field { shape, ..Field::default() }));
        fields
    }

    fn field(&mut self, member: DiMember<'d>) -> Field {
        let DiMember { offset, bits, tag, kind, .. } = member;
        let name = member.written_name().into();
        Field { name, offset, bits, tag, shape: self.refer_to(kind), extent: Extent::default() }
    }
}

/// Those of its bases count as its own. False if some have no fixed place.
fn add_members<'d>(
    kind: DiNode<'d>,
    start: u64,
    budget: &SearchBudget,
    depth: usize,
    members: &mut Vec<DiMember<'d>>,
) -> bool {
    let mut has_all = !kind.has_virtual_base();
    for member in kind.members() {
        let member = DiMember { offset: start + member.offset, ..member };
        match (member.name, member.kind.class()) {
            ("", TypeClass::Struct) if !is_standard(member.kind) => {
                has_all &= depth > 0
                    && budget.spend()
                    && add_members(member.kind, member.offset, budget, depth - 1, members);
            }
            ("", _) if member.bits > 0 => {}
            _ => members.push(member),
        }
    }
    has_all
}

const NAMESPACES: [&str; 5] = ["std", "core", "alloc", "hashbrown", "__gnu_cxx"];
/// These are no more than their fields.
const PLAIN: [&str; 9] =
    ["pair", "Range", "RangeInclusive", "RangeFrom", "RangeTo", "Duration", "Some", "Ok", "Err"];
const DEEPEST_BASE: usize = 12;
const DEEPEST_MEMBER: usize = 8;

/// The types of the standard libraries are read for what they stand for. Their raw fields hold
/// spare room, addresses and random seeds.
fn is_standard(kind: DiNode) -> bool {
    let scopes = kind.plain().into_iter().flat_map(DiNode::scopes);
    let outermost = scopes.filter(|scope| scope.kind() == "!DINamespace").last();
    outermost.and_then(|scope| scope.raw("name")).is_some_and(|name| NAMESPACES.contains(&name))
}

struct StandardTypeReader<'r, 'd> {
    shapes: &'r mut ShapeTable<'d>,
    kind: DiNode<'d>,
    opaque: &'r Shape,
}

impl<'d> StandardTypeReader<'_, 'd> {
    /// None for a struct that is read field by field.
    fn describe(&mut self) -> Option<Shape> {
        if let Some(slice) = self.slice() {
            return Some(slice);
        }
        let (kind, name) = (self.kind, self.opaque.name.as_str());
        let is_variant =
            kind.plain()?.link("scope").is_some_and(|scope| scope.variants().is_some());
        let is_plain = !is_standard(kind) || is_variant || PLAIN.contains(&name);
        (!is_plain).then(|| {
            let whole = self.whole().map(|whole| self.shapes.add(whole));
            Shape { whole, ..self.known().unwrap_or_else(|| self.opaque.clone()) }
        })
    }

    /// Rust's `&[T]` and `&str`, boxed or not.
    fn slice(&mut self) -> Option<Shape> {
        let [start, length] = self.kind.members().collect::<Vec<_>>()[..] else { return None };
        (start.name == "data_ptr" && length.name == "length").then_some(())?;
        let name = self.kind.type_name();
        let ends = ["str", "std::path::Path", "::OsStr", "::CStr"];
        let is_text = ends.iter().any(|end| name.ends_with(end)) || name.contains("Box<str,");
        let item = if is_text { self.byte_of_text() } else { self.shape(start.kind.target()?) };
        // Anything else is a struct that ends in a slice.
        let whole = (!is_text && !name.contains('[')).then(|| self.shapes.opaque(&name));
        Some(Shape { name: "slice".into(), whole, ..self.items(Form::Span, item, [start, length]) })
    }

    fn known(&mut self) -> Option<Shape> {
        let lengths = ["_M_node_count", "_M_element_count", "items", "length"];
        match self.opaque.name.as_str() {
            "String" => {
                let item = self.byte_of_text();
                Some(self.items(Form::Span, item, [self.pointer()?, self.find(&["len"])?]))
            }
            "basic_string" if self.find(&["_M_p"]).is_none() => {
                let item = self.shape(self.kind.parameter().filter(|item| item.size() == 1)?);
                Some(Shape { form: Form::ShortString, item, ..self.opaque.clone() })
            }
            "Vec" | "basic_string" | "basic_string_view" | "span" | "initializer_list" => {
                let names = ["len", "_M_string_length", "_M_len", "_M_extent_value", "__size_"];
                let item = self.shape(self.kind.parameter()?);
                Some(self.items(Form::Span, item, [self.pointer()?, self.find(&names)?]))
            }
            "vector" => {
                let ends = [["_M_start", "__begin_"], ["_M_finish", "__end_"]];
                let [start, end] = ends.map(|names| {
                    self.find(&names).filter(|end| end.kind.class() == TypeClass::Pointer)
                });
                let item = self.shape(self.kind.parameter()?);
                Some(self.items(Form::Range, item, [start?, end?]))
            }
            "array" => self.around(Form::Wrapper, self.find(&["_M_elems", "__elems_"])?),
            "unique_ptr" | "shared_ptr" => self.around(Form::Wrapper, self.pointer()?),
            "Cell" | "RefCell" | "UnsafeCell" => self.around(Form::Wrapper, self.find(&["value"])?),
            "Wrapping" | "Reverse" => self.around(Form::Wrapper, self.find(&["__0"])?),
            "map" | "multimap" | "unordered_map" | "HashMap" | "BTreeMap" => {
                self.around(Form::Map, self.find(&lengths)?)
            }
            "set" | "multiset" | "unordered_set" | "HashSet" | "BTreeSet" => {
                self.around(Form::Set, self.find(&lengths)?)
            }
            "optional" => self.optional(),
            _ => None,
        }
    }

    fn optional(&mut self) -> Option<Shape> {
        let is_engaged = self.find(&["_M_engaged", "__engaged_"])?;
        let content = DiMember { kind: self.kind.parameter()?, offset: 0, ..is_engaged };
        let [tag, content] = [is_engaged, content].map(|member| self.shapes.field(member));
        let mut variant = |tag, fields| Field {
            tag,
            shape: self.shapes.add(Shape { form: Form::Struct, fields, ..Shape::default() }),
            ..Field::default()
        };
        let fields = vec![tag, variant(Some(0), vec![]), variant(Some(1), vec![content])];
        Some(Shape { form: Form::Option, fields, ..self.opaque.clone() })
    }

    fn shape(&mut self, kind: DiNode<'d>) -> u32 {
        self.shapes.refer_to(kind)
    }

    fn byte_of_text(&mut self) -> u32 {
        self.shapes.scalar(Form::Char, 1)
    }

    fn items(&self, form: Form, item: u32, ends: [DiMember; 2]) -> Shape {
        let fields = ends.map(|member| Field { offset: member.offset, ..Field::default() }).into();
        Shape { form, item, fields, ..self.opaque.clone() }
    }

    fn around(&mut self, form: Form, member: DiMember<'d>) -> Option<Shape> {
        let fields = vec![self.shapes.field(member)];
        Some(Shape { form, fields, ..self.opaque.clone() })
    }

    fn pointer(&self) -> Option<DiMember<'d>> {
        let is_wanted = |member: &DiMember| member.kind.class() == TypeClass::Pointer;
        first_member(self.kind, &is_wanted, &SearchBudget::default(), DEEPEST_MEMBER)
    }

    fn find(&self, names: &[&str]) -> Option<DiMember<'d>> {
        let is_wanted = |member: &DiMember| names.contains(&member.name);
        first_member(self.kind, &is_wanted, &SearchBudget::default(), DEEPEST_MEMBER)
    }
}

/// The first such member, however deep, with its offset in the whole.
fn first_member<'d>(
    kind: DiNode<'d>,
    is_wanted: &dyn Fn(&DiMember) -> bool,
    budget: &SearchBudget,
    depth: usize,
) -> Option<DiMember<'d>> {
    budget.spend().then_some(())?;
    kind.members().find(is_wanted).or_else(|| {
        let mut structs =
            kind.members().filter(|member| depth > 0 && member.kind.class() == TypeClass::Struct);
        structs.find_map(|outer| {
            let inner = first_member(outer.kind, is_wanted, budget, depth - 1)?;
            Some(DiMember { offset: outer.offset + inner.offset, ..inner })
        })
    })
}
