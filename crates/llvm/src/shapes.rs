//! Turns types into the shapes by which the runtime reads values.

use rustc_hash::FxHashMap;

use crate::abi::{Field, Form, Shape};
use crate::debug::{DiMember, DiNode, SearchBudget, SourceLang, TypeClass, without_generics};

/// A value is not read deeper than this, so types further away need no fields.
const DEEPEST: usize = 12;

#[derive(Default)]
pub struct ShapeTable {
    pub all: Vec<Shape>,
    /// By type: its shape, and the depth at which that was made.
    of_types: FxHashMap<u32, (u32, usize)>,
    scalars: FxHashMap<(u8, u64), u32>,
    is_x86: bool,
    is_rust: bool,
}

impl ShapeTable {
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

    pub fn of(&mut self, kind: DiNode) -> u32 {
        self.at_depth(kind, 0)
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

    fn at_depth(&mut self, kind: DiNode, depth: usize) -> u32 {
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
            _ => return self.composite(kind, depth),
        };
        self.scalar(form, size)
    }

    fn composite(&mut self, kind: DiNode, depth: usize) -> u32 {
        let number = kind.plain().unwrap_or(kind).number;
        let is_described = |id: u32| self.all[id as usize].form != Form::Opaque;
        let id = match self.of_types.get(&number) {
            Some(&(id, made_at)) if made_at <= depth || is_described(id) => return id,
            Some(&(id, _)) => id,
            None => self.opaque(""),
        };
        self.of_types.insert(number, (id, depth));
        let name = without_generics(&kind.type_name());
        let opaque =
            Shape { name, size: kind.size(), is_always_set: self.is_rust, ..Shape::default() };
        // Types that refer to this one need its size while it is being made.
        self.all[id as usize] = opaque.clone();
        if depth < DEEPEST {
            self.all[id as usize] = self.describe(kind, opaque, depth + 1);
        }
        id
    }

    fn describe(&mut self, kind: DiNode, opaque: Shape, depth: usize) -> Shape {
        match kind.class() {
            TypeClass::Pointer => {
                let target =
                    kind.target().and_then(|target| Some((target, target.plain()?.kind())));
                let item = match target {
                    Some((_, "!DISubroutineType")) => self.opaque("function"),
                    Some((target, _)) => self.at_depth(target, depth),
                    None => self.opaque("void"),
                };
                let is_reference =
                    kind.plain().is_some_and(|plain| plain.tag() != "DW_TAG_pointer_type")
                        || opaque.name.starts_with('&');
                let name = if is_reference { "&" } else { "" };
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
                let (mut size, mut item) = (item.size(), self.at_depth(item, depth));
                let array = Shape { form: Form::Array, name: "array".into(), ..opaque };
                for length in kind.dimensions().into_iter().skip(1).rev() {
                    size = size.saturating_mul(length);
                    item = self.add(Shape { item, size, ..array.clone() });
                }
                Shape { item, ..array }
            }
            TypeClass::Struct => self.describe_struct(kind, opaque, depth),
            // Which member of a union is in use cannot be known.
            _ => opaque,
        }
    }

    fn describe_struct(&mut self, kind: DiNode, opaque: Shape, depth: usize) -> Shape {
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
            let members = tag.into_iter().chain(variants).map(|member| self.field(member, depth));
            let form = if opaque.name == "Option" { Form::Option } else { Form::Choice };
            return Shape { form, fields: none.into_iter().chain(members).collect(), ..opaque };
        }
        let standard = StandardTypeReader { shapes: self, kind, opaque: &opaque, depth }.describe();
        standard.unwrap_or_else(|| {
            let name = if opaque.name.starts_with('(') { "tuple".into() } else { opaque.name };
            let fields = self.fields(kind, 0, &SearchBudget::default(), depth);
            Shape { form: Form::Struct, fields, name, ..opaque }
        })
    }

    /// Those of its bases count as its own.
    fn fields(
        &mut self,
        kind: DiNode,
        start: u64,
        budget: &SearchBudget,
        depth: usize,
    ) -> Vec<Field> {
        let mut fields = Vec::new();
        for member in kind.members() {
            let member = DiMember { offset: start + member.offset, ..member };
            match (member.name, member.kind.class()) {
                ("", TypeClass::Struct)
                    if depth < DEEPEST && budget.spend() && !is_standard(member.kind) =>
                {
                    fields.extend(self.fields(member.kind, member.offset, budget, depth + 1));
                }
                ("", _) => {}
                _ => fields.push(self.field(member, depth)),
            }
        }
        fields
    }

    fn field(&mut self, member: DiMember, depth: usize) -> Field {
        let DiMember { offset, bits, tag, kind, .. } = member;
        let name = member.written_name().into();
        Field { name, offset, bits, tag, shape: self.at_depth(kind, depth) }
    }
}

const NAMESPACES: [&str; 5] = ["std", "core", "alloc", "hashbrown", "__gnu_cxx"];
/// These are no more than their fields.
const PLAIN: [&str; 9] =
    ["pair", "Range", "RangeInclusive", "RangeFrom", "RangeTo", "Duration", "Some", "Ok", "Err"];
const DEEPEST_MEMBER: usize = 8;

/// The types of the standard libraries are read for what they stand for. Their raw fields hold
/// spare room, addresses and random seeds.
fn is_standard(kind: DiNode) -> bool {
    let scopes = kind.plain().into_iter().flat_map(DiNode::scopes);
    let outermost = scopes.filter(|scope| scope.kind() == "!DINamespace").last();
    outermost.and_then(|scope| scope.raw("name")).is_some_and(|name| NAMESPACES.contains(&name))
}

struct StandardTypeReader<'r, 'd> {
    shapes: &'r mut ShapeTable,
    kind: DiNode<'d>,
    opaque: &'r Shape,
    depth: usize,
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
        (!is_plain).then(|| self.known().unwrap_or_else(|| self.opaque.clone()))
    }

    /// Rust's `&[T]` and `&str`, boxed or not.
    fn slice(&mut self) -> Option<Shape> {
        let [start, length] = self.kind.members().collect::<Vec<_>>()[..] else { return None };
        (start.name == "data_ptr" && length.name == "length").then_some(())?;
        let name = self.kind.type_name();
        let is_text = name.ends_with("str") || name.contains("Box<str,");
        let item = if is_text { self.byte_of_text() } else { self.shape(start.kind.target()?) };
        Some(Shape { name: "slice".into(), ..self.items(Form::Span, item, [start, length]) })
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
        let [tag, content] =
            [is_engaged, content].map(|member| self.shapes.field(member, self.depth));
        let mut variant = |tag, fields| Field {
            tag,
            shape: self.shapes.add(Shape { form: Form::Struct, fields, ..Shape::default() }),
            ..Field::default()
        };
        let fields = vec![tag, variant(Some(0), vec![]), variant(Some(1), vec![content])];
        Some(Shape { form: Form::Option, fields, ..self.opaque.clone() })
    }

    fn shape(&mut self, kind: DiNode) -> u32 {
        self.shapes.at_depth(kind, self.depth)
    }

    fn byte_of_text(&mut self) -> u32 {
        self.shapes.scalar(Form::Char, 1)
    }

    fn items(&self, form: Form, item: u32, ends: [DiMember; 2]) -> Shape {
        let fields = ends.map(|member| Field { offset: member.offset, ..Field::default() }).into();
        Shape { form, item, fields, ..self.opaque.clone() }
    }

    fn around(&mut self, form: Form, member: DiMember) -> Option<Shape> {
        let fields = vec![self.shapes.field(member, self.depth)];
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
