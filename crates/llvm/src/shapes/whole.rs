//! The types of the standard libraries that a sample leaves closed, but a call's input and result
//! must show whole.

use super::StandardTypeReader;
use crate::abi::{Field, Form, Shape};
use crate::debug::{DiMember, DiNode};

/// Where a node of libstdc++ has its value, in bits.
const IN_TREE_NODE: u64 = 256;
const IN_LIST_NODE: u64 = 128;
const IN_HASH_NODE: u64 = 64;

/// The names of some types, and of the member that each stands for.
const WRAPPERS: [(&[&str], &[&str]); 8] = [
    (&["stack", "queue", "priority_queue"], &["c"]),
    (&["atomic"], &["_M_i"]),
    (&["duration", "time_point"], &["__r", "__d"]),
    (&["path"], &["_M_pathname"]),
    (&["Mutex", "RwLock", "BinaryHeap"], &["data"]),
    (&["Pin"], &["pointer", "__pointer"]),
    (&["OnceCell"], &["inner"]),
    (&["NonZero"], &["__0"]),
];
/// These say nothing about their owner.
const EMPTY: [&str; 7] = [
    "PhantomData",
    "mutex",
    "recursive_mutex",
    "shared_mutex",
    "condition_variable",
    "monostate",
    "enable_shared_from_this",
];

fn place(offset: u64) -> Field {
    Field { offset, ..Field::default() }
}

fn member<'d>(kind: DiNode<'d>, name: &str) -> Option<DiMember<'d>> {
    kind.members().find(|member| member.name == name)
}

impl<'d> StandardTypeReader<'_, 'd> {
    /// None where the shape for the sample tells all that can be known.
    pub(super) fn whole(&mut self) -> Option<Shape> {
        let name = self.opaque.name.as_str();
        if let Some((_, members)) = WRAPPERS.iter().find(|(names, _)| names.contains(&name)) {
            return self.around(Form::Wrapper, self.find(members)?);
        }
        match name {
            "map" | "multimap" | "set" | "multiset" => {
                let entry =
                    self.entry(self.find(&["_M_t"])?.kind.parameter_at(1)?, IN_TREE_NODE)?;
                self.collection(Form::Tree, entry, &["_M_node_count", "_M_left"])
            }
            "unordered_map" | "unordered_set" | "unordered_multimap" | "unordered_multiset" => {
                let entry =
                    self.entry(self.find(&["_M_h"])?.kind.parameter_at(1)?, IN_HASH_NODE)?;
                self.collection(Form::Chain, entry, &["_M_element_count", "_M_before_begin"])
            }
            "list" => {
                let entry = self.entry(self.kind.parameter()?, IN_LIST_NODE)?;
                self.collection(Form::Chain, entry, &["_M_size", "_M_next"])
            }
            "deque" => {
                let entry = self.entry(self.kind.parameter()?, 0)?;
                self.collection(Form::Blocks, entry, &["_M_finish", "_M_start"])
            }
            "VecDeque" => {
                let entry = self.entry(self.kind.parameter()?, 0)?;
                self.collection(Form::Ring, entry, &["len", "ptr", "head", "cap"])
            }
            "HashMap" | "HashSet" => {
                let pair = self.find(&["table"])?.kind.parameter()?;
                let (entry, item) = (self.pair(pair, 0)?, self.shape(pair));
                let table = self.collection(Form::Table, entry, &["items", "ctrl", "bucket_mask"]);
                Some(Shape { item, ..table? })
            }
            "BTreeMap" | "BTreeSet" => self.b_tree(),
            "tuple" => self.tuple(),
            "unique_ptr" | "shared_ptr" | "reference_wrapper"
                if !self.kind.type_name().contains("[]") =>
            {
                let pointer = self.pointer()?;
                let item = self.shape(pointer.kind.target()?);
                Some(self.reference(pointer, item))
            }
            "Rc" | "Arc" => self.counted(),
            "PathBuf" | "OsString" => {
                let item = self.byte_of_text();
                Some(self.items(Form::Span, item, [self.pointer()?, self.find(&["len"])?]))
            }
            _ if EMPTY.contains(&name) => Some(Shape { form: Form::Struct, ..self.opaque.clone() }),
            _ if name.starts_with("Atomic") => self.around(Form::Wrapper, self.find(&["value"])?),
            _ if name.starts_with("NonZero") => self.around(Form::Wrapper, self.find(&["__0"])?),
            _ if name.ends_with("Error") && name != "Error" => {
                let fields = self.shapes.fields(self.kind);
                Some(Shape { form: Form::Struct, fields, ..self.opaque.clone() })
            }
            _ => None,
        }
    }

    /// The key and the value of an entry that lies at `offset`. Only a map has a value.
    fn entry(&mut self, kind: DiNode<'d>, offset: u64) -> Option<[Field; 2]> {
        if self.opaque.name.ends_with("map") {
            return self.pair(kind, offset);
        }
        Some([Field { shape: self.shape(kind), ..place(offset) }, Field::default()])
    }

    fn pair(&mut self, pair: DiNode<'d>, offset: u64) -> Option<[Field; 2]> {
        let [key, value] = [["first", "__0"], ["second", "__1"]].map(|names| {
            let half = pair.members().find(|half| names.contains(&half.name))?;
            Some(self.shapes.field(DiMember { offset: offset + half.offset, ..half }))
        });
        Some([key?, value?])
    }

    fn collection(&self, form: Form, entry: [Field; 2], members: &[&str]) -> Option<Shape> {
        let places = members.iter().map(|&name| Some(place(self.find(&[name])?.offset)));
        let fields = entry.into_iter().map(Some).chain(places).collect::<Option<_>>()?;
        Some(Shape { form, fields, ..self.opaque.clone() })
    }

    fn b_tree(&mut self) -> Option<Shape> {
        let root = self.find(&["root"])?;
        let some = root.kind.variants()?.1.into_iter().find(|variant| variant.name == "Some")?;
        let reference = some.kind.members().next()?.kind;
        let (node, height) = (member(reference, "node")?, member(reference, "height")?);
        let leaf = node.kind.parameter()?;
        let [keys, values] = [("keys", 0), ("vals", 1)].map(|(name, position)| {
            let shape = self.shape(leaf.parameter_at(position)?);
            Some(Field { shape, ..place(member(leaf, name)?.offset) })
        });
        let mut tree = self.collection(Form::BTree, [keys?, values?], &["length"])?;
        let in_node = [member(leaf, "len")?.offset, leaf.size() * 8];
        let in_root = [node, height].map(|member| root.offset + member.offset);
        tree.fields.extend(in_root.into_iter().chain(in_node).map(place));
        Some(tree)
    }

    /// Each level of libstdc++ derives from the rest of the tuple, and then from its first item.
    fn tuple(&mut self) -> Option<Shape> {
        let (mut fields, mut offset) = (Vec::new(), 0);
        let mut level = self.kind.members().next();
        while let Some(rest) = level.filter(|_| fields.len() < 64) {
            offset += rest.offset;
            let head = rest.kind.members().last()?;
            let item = member(head.kind, "_M_head_impl")?;
            let item = DiMember { offset: offset + head.offset + item.offset, ..item };
            fields.push(self.shapes.field(item));
            level = rest.kind.members().next().filter(|_| rest.kind.members().count() > 1);
        }
        Some(Shape { form: Form::Struct, fields, ..self.opaque.clone() })
    }

    fn counted(&mut self) -> Option<Shape> {
        let pointer = self.pointer()?;
        let content = pointer.kind.target()?.members().last()?;
        if self.kind.type_name().contains("<str,") && self.kind.size() == 16 {
            let item = self.byte_of_text();
            let mut text = self.items(Form::Span, item, [pointer, self.find(&["length"])?]);
            text.fields.push(place(content.offset));
            return Some(text);
        }
        let inner = self.around(Form::Wrapper, content).filter(|_| self.kind.size() == 8)?;
        let item = self.shapes.add(inner);
        Some(self.reference(pointer, item))
    }

    /// A type that holds a pointer to exactly one `item`.
    fn reference(&mut self, pointer: DiMember, item: u32) -> Shape {
        let name = "&".into();
        let reference = Shape { form: Form::Pointer, name, size: 8, item, ..Shape::default() };
        let fields = vec![Field { shape: self.shapes.add(reference), ..place(pointer.offset) }];
        Shape { form: Form::Wrapper, fields, ..self.opaque.clone() }
    }
}
