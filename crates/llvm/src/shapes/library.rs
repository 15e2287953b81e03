//! The types of the standard libraries, which are read for what they stand for. Their raw fields
//! hold spare room, addresses and random seeds.

use super::Shapes;
use crate::abi::{Field, Form, Shape};
use crate::debug::{Class, Member, Node, Search};

const NAMESPACES: [&str; 5] = ["std", "core", "alloc", "hashbrown", "__gnu_cxx"];
/// These are no more than their fields.
const PLAIN: [&str; 9] =
    ["pair", "Range", "RangeInclusive", "RangeFrom", "RangeTo", "Duration", "Some", "Ok", "Err"];
const DEEPEST_MEMBER: usize = 8;

pub fn owns(kind: Node) -> bool {
    let outermost =
        kind.plain().and_then(|it| it.scopes().filter(|it| it.kind() == "!DINamespace").last());
    outermost.and_then(|it| it.raw("name")).is_some_and(|name| NAMESPACES.contains(&name))
}

/// None for a struct that is read field by field.
pub fn describe(shapes: &mut Shapes, kind: Node, opaque: &Shape, depth: usize) -> Option<Shape> {
    let mut reader = Reader { shapes, kind, opaque, depth };
    if let Some(slice) = reader.slice() {
        return Some(slice);
    }
    let is_variant = kind.plain()?.link("scope").is_some_and(|it| it.variants().is_some());
    let is_plain = !owns(kind) || is_variant || PLAIN.contains(&opaque.name.as_str());
    (!is_plain).then(|| reader.known().unwrap_or_else(|| opaque.clone()))
}

struct Reader<'r, 'd> {
    shapes: &'r mut Shapes,
    kind: Node<'d>,
    opaque: &'r Shape,
    depth: usize,
}

impl<'d> Reader<'_, 'd> {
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
                let item = self.shape(self.kind.parameter().filter(|it| it.size() == 1)?);
                Some(Shape { form: Form::ShortString, item, ..self.opaque.clone() })
            }
            "Vec" | "basic_string" | "basic_string_view" | "span" | "initializer_list" => {
                let names = ["len", "_M_string_length", "_M_len", "_M_extent_value", "__size_"];
                let item = self.shape(self.kind.parameter()?);
                Some(self.items(Form::Span, item, [self.pointer()?, self.find(&names)?]))
            }
            "vector" => {
                let ends = [["_M_start", "__begin_"], ["_M_finish", "__end_"]];
                let [start, end] =
                    ends.map(|it| self.find(&it).filter(|it| it.kind.class() == Class::Pointer));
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
        let content = Member { kind: self.kind.parameter()?, offset: 0, ..is_engaged };
        let [tag, content] = [is_engaged, content].map(|it| self.shapes.field(it, self.depth));
        let mut variant = |tag, fields| Field {
            tag,
            shape: self.shapes.add(Shape { form: Form::Struct, fields, ..Shape::default() }),
            ..Field::default()
        };
        let fields = vec![tag, variant(Some(0), vec![]), variant(Some(1), vec![content])];
        Some(Shape { form: Form::Option, fields, ..self.opaque.clone() })
    }

    fn shape(&mut self, kind: Node) -> u32 {
        self.shapes.at_depth(kind, self.depth)
    }

    fn byte_of_text(&mut self) -> u32 {
        self.shapes.scalar(Form::Char, 1)
    }

    fn items(&self, form: Form, item: u32, ends: [Member; 2]) -> Shape {
        let fields = ends.map(|member| Field { offset: member.offset, ..Field::default() }).into();
        Shape { form, item, fields, ..self.opaque.clone() }
    }

    fn around(&mut self, form: Form, member: Member) -> Option<Shape> {
        let fields = vec![self.shapes.field(member, self.depth)];
        Some(Shape { form, fields, ..self.opaque.clone() })
    }

    fn pointer(&self) -> Option<Member<'d>> {
        let is_it = |member: &Member| member.kind.class() == Class::Pointer;
        first(self.kind, &is_it, &Search::default(), DEEPEST_MEMBER)
    }

    fn find(&self, names: &[&str]) -> Option<Member<'d>> {
        first(self.kind, &|member| names.contains(&member.name), &Search::default(), DEEPEST_MEMBER)
    }
}

/// The first such member, however deep, with its offset in the whole.
fn first<'d>(
    kind: Node<'d>,
    is_it: &dyn Fn(&Member) -> bool,
    search: &Search,
    depth: usize,
) -> Option<Member<'d>> {
    search.goes_on().then_some(())?;
    kind.members().find(is_it).or_else(|| {
        let mut structs = kind.members().filter(|it| depth > 0 && it.kind.class() == Class::Struct);
        structs.find_map(|outer| {
            let inner = first(outer.kind, is_it, search, depth - 1)?;
            Some(Member { offset: outer.offset + inner.offset, ..inner })
        })
    })
}
