//! Turns types into the shapes by which the runtime reads values.

mod library;

use rustc_hash::FxHashMap;

use crate::abi::{Field, Form, Shape};
use crate::debug::{Class, Language, Member, Node, Search, without_generics};

/// A value is not read deeper than this, so types further away need no fields.
const DEEPEST: usize = 12;

#[derive(Default)]
pub struct Shapes {
    pub all: Vec<Shape>,
    /// By type: its shape, and the depth at which that was made.
    of_types: FxHashMap<u32, (u32, usize)>,
    scalars: Vec<(Form, u64, u32)>,
    is_x86: bool,
    is_rust: bool,
}

impl Shapes {
    pub fn new(is_x86: bool, language: Language) -> Self {
        Self { is_x86, is_rust: language == Language::Rust, ..Self::default() }
    }

    pub fn scalar(&mut self, form: Form, size: u64) -> u32 {
        if let Some(known) = self.scalars.iter().find(|it| (it.0, it.1) == (form, size)) {
            return known.2;
        }
        let id = self.add(Shape { form, size, ..Shape::default() });
        self.scalars.push((form, size, id));
        id
    }

    pub fn of(&mut self, kind: Node) -> u32 {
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

    fn at_depth(&mut self, kind: Node, depth: usize) -> u32 {
        let size = kind.size();
        let form = match kind.class() {
            _ if kind.is_address() => Form::Hidden,
            Class::Unsigned if size == 0 => Form::Nothing,
            Class::Bool => Form::Bool,
            Class::Signed => Form::Signed,
            Class::Unsigned => Form::Unsigned,
            Class::Char => Form::Char,
            Class::Float if self.is_x86 && kind.type_name() == "long double" => Form::Extended,
            Class::Float if size == 4 || size == 8 => Form::Float,
            _ => return self.composite(kind, depth),
        };
        self.scalar(form, size)
    }

    fn composite(&mut self, kind: Node, depth: usize) -> u32 {
        let number = kind.plain().unwrap_or(kind).number;
        let id = match self.of_types.get(&number) {
            Some(&(id, made_at))
                if made_at <= depth || self.all[id as usize].form != Form::Opaque =>
            {
                return id;
            }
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

    fn describe(&mut self, kind: Node, opaque: Shape, depth: usize) -> Shape {
        match kind.class() {
            Class::Pointer => {
                let target = kind.target().and_then(|target| target.plain().map(|_| target));
                let item = match target {
                    Some(it) if it.plain().is_some_and(|it| it.kind() == "!DISubroutineType") => {
                        self.opaque("function")
                    }
                    Some(target) => self.at_depth(target, depth),
                    None => self.opaque("void"),
                };
                let is_reference = kind.plain().is_some_and(|it| it.tag() != "DW_TAG_pointer_type")
                    || opaque.name.starts_with('&');
                let name = if is_reference { "&" } else { "" };
                Shape { form: Form::Pointer, item, name: name.into(), ..opaque }
            }
            Class::Enum => {
                let form = if kind.is_signed() { Form::Signed } else { Form::Unsigned };
                let constant = |(name, tag): (&str, u64)| Field {
                    name: name.into(),
                    tag: Some(tag),
                    ..Field::default()
                };
                let (item, fields) =
                    (self.scalar(form, opaque.size), kind.constants().map(constant));
                Shape { form: Form::Enum, item, fields: fields.collect(), ..opaque }
            }
            Class::Array => {
                let Some(item) = kind.target() else { return opaque };
                let (mut size, mut item) = (item.size(), self.at_depth(item, depth));
                let array = Shape { form: Form::Array, name: "array".into(), ..opaque };
                for length in kind.dimensions().into_iter().skip(1).rev() {
                    size = size.saturating_mul(length);
                    item = self.add(Shape { item, size, ..array.clone() });
                }
                Shape { item, ..array }
            }
            Class::Struct => self.describe_struct(kind, opaque, depth),
            // Which member of a union is in use cannot be known.
            _ => opaque,
        }
    }

    fn describe_struct(&mut self, kind: Node, opaque: Shape, depth: usize) -> Shape {
        let names = [("{async", "future"), ("{closure", "closure")];
        let is_dynamic =
            kind.members().nth(1).is_some_and(|it| self.is_rust && it.name == "vtable");
        if let Some((_, name)) = names.iter().find(|it| opaque.name.starts_with(it.0)) {
            return Shape { name: (*name).into(), ..opaque };
        } else if is_dynamic {
            return Shape { name: "dyn".into(), ..opaque };
        }
        if let Some((tag, variants)) = kind.variants() {
            let shape = self.scalar(Form::Nothing, 0);
            let none = tag.is_none().then(|| Field { shape, ..Field::default() });
            let members = tag.into_iter().chain(variants).map(|it| self.field(it, depth));
            let form = if opaque.name == "Option" { Form::Option } else { Form::Choice };
            return Shape { form, fields: none.into_iter().chain(members).collect(), ..opaque };
        }
        library::describe(self, kind, &opaque, depth).unwrap_or_else(|| {
            let name = if opaque.name.starts_with('(') { "tuple".into() } else { opaque.name };
            let fields = self.fields(kind, 0, &Search::default(), depth);
            Shape { form: Form::Struct, fields, name, ..opaque }
        })
    }

    /// Those of its bases count as its own.
    fn fields(&mut self, kind: Node, start: u64, search: &Search, depth: usize) -> Vec<Field> {
        let mut fields = Vec::new();
        for member in kind.members() {
            let member = Member { offset: start + member.offset, ..member };
            match (member.name, member.kind.class()) {
                ("", Class::Struct)
                    if depth < DEEPEST && search.goes_on() && !library::owns(member.kind) =>
                {
                    fields.extend(self.fields(member.kind, member.offset, search, depth + 1));
                }
                ("", _) => {}
                _ => fields.push(self.field(member, depth)),
            }
        }
        fields
    }

    fn field(&mut self, member: Member, depth: usize) -> Field {
        let Member { offset, bits, tag, kind, .. } = member;
        let name = member.written_name().into();
        Field { name, offset, bits, tag, shape: self.at_depth(kind, depth) }
    }
}
