//! Reads a module's debug information: where code comes from, and the names and types in it.

mod names;
mod search;
mod types;

use std::cell::OnceCell;
use std::path::PathBuf;

pub use names::{own_name, without_generics};
use rustc_hash::FxHashMap;
pub use search::Search;
pub use types::{Class, Member};

use crate::ir::Module;
use crate::ir::syntax::{self, node_number, parts};

/// Chains of scopes or types are followed no further, in case one is a ring.
const LONGEST_CHAIN: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
    Rust,
}

pub struct Debug<'t> {
    nodes: Vec<(&'t str, OnceCell<Parsed<'t>>)>,
    pub language: Language,
    /// By symbol.
    subprograms: OnceCell<FxHashMap<&'t str, u32>>,
    /// By name; None where several have it.
    composites: OnceCell<FxHashMap<&'t str, Option<u32>>>,
}

struct Parsed<'t> {
    kind: &'t str,
    /// The items of a list have no names.
    fields: Vec<(&'t str, &'t str)>,
}

#[derive(Clone, Copy)]
pub struct Node<'d> {
    debug: &'d Debug<'d>,
    pub number: u32,
}

impl<'t> Debug<'t> {
    pub fn of(module: &Module<'t>) -> Self {
        let unit = module.metadata.iter().find(|it| it.starts_with("distinct !DICompileUnit("));
        let says = |language: &str| unit.is_some_and(|unit| unit.contains(language));
        let language = match (says("DW_LANG_Rust"), says("_C_plus_plus")) {
            (true, _) => Language::Rust,
            (_, true) => Language::Cpp,
            _ => Language::C,
        };
        let nodes = module.metadata.iter().map(|&text| (text, OnceCell::new())).collect();
        Self { nodes, language, subprograms: OnceCell::new(), composites: OnceCell::new() }
    }

    pub fn node(&'t self, number: u32) -> Option<Node<'t>> {
        self.nodes.get(number as usize).map(|_| Node { debug: self, number })
    }

    /// The function with this name in the object file.
    pub fn subprogram(&'t self, symbol: &str) -> Option<Node<'t>> {
        let named =
            |node: Node<'t>| Some((node.raw("linkageName").or(node.raw("name"))?, node.number));
        let all = || self.all("!DISubprogram(").filter_map(named).collect();
        self.node(*self.subprograms.get_or_init(all).get(symbol)?)
    }

    /// The only struct, class or union with this name.
    pub fn composite(&'t self, name: &str) -> Option<Node<'t>> {
        let all = || {
            let mut named = FxHashMap::default();
            let typedefs = self.all("!DIDerivedType(tag: DW_TAG_typedef");
            for node in self.all("!DICompositeType(").chain(typedefs) {
                let Some((name, kind)) = node.raw("name").zip(node.plain()) else { continue };
                let known = named.entry(name).or_insert(Some(kind.number));
                known.take_if(|known| *known != kind.number);
            }
            named
        };
        self.node((*self.composites.get_or_init(all).get(name)?)?)
    }

    fn all(&'t self, start: &'static str) -> impl Iterator<Item = Node<'t>> {
        let numbered = (0..).zip(&self.nodes);
        numbered
            .filter(move |(_, node)| node.0.trim_start_matches("distinct ").starts_with(start))
            .map(|(number, _)| Node { debug: self, number })
    }
}

impl<'d> Node<'d> {
    fn parsed(self) -> &'d Parsed<'d> {
        let (text, parsed) = &self.debug.nodes[self.number as usize];
        parsed.get_or_init(|| {
            let text = text.trim_start_matches("distinct ");
            if let Some(items) = text.strip_prefix("!{").and_then(|it| it.strip_suffix('}')) {
                return Parsed { kind: "", fields: parts(items).map(|it| ("", it)).collect() };
            }
            let (kind, inside) = syntax::split_call(text).unwrap_or_default();
            Parsed { kind, fields: parts(inside).filter_map(|it| it.split_once(": ")).collect() }
        })
    }

    /// Such as `!DISubprogram`.
    pub fn kind(self) -> &'d str {
        self.parsed().kind
    }

    /// A field as it is written, less its quotes.
    pub fn raw(self, field: &str) -> Option<&'d str> {
        self.parsed().fields.iter().find(|it| it.0 == field).map(|it| it.1.trim_matches('"'))
    }

    pub fn text(self, field: &str) -> String {
        String::from_utf8_lossy(&syntax::unescaped(self.raw(field).unwrap_or_default())).into()
    }

    /// A number, also after a type, in its lowest 64 bits.
    pub fn count(self, field: &str) -> Option<u64> {
        let digits = self.raw(field)?.rsplit(' ').next()?;
        digits.parse::<i128>().ok().map(|number| number as u64)
    }

    pub fn link(self, field: &str) -> Option<Self> {
        self.debug.node(node_number(self.raw(field)?)?)
    }

    /// The nodes in the list that a field names; None for each that is null.
    pub fn list(self, field: &str) -> impl Iterator<Item = Option<Self>> + use<'d> {
        let items = self.link(field).map_or(&[][..], |list| &list.parsed().fields);
        items.iter().map(move |item| self.debug.node(node_number(item.1)?))
    }

    pub fn has_flag(self, flag: &str) -> bool {
        self.raw("flags").is_some_and(|flags| flags.split(" | ").any(|it| it == flag))
    }

    /// This node, and the scopes around it from the innermost on.
    pub fn scopes(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.link("scope")).take(LONGEST_CHAIN)
    }

    /// The path of the file that a scope is in.
    pub fn path(self) -> Option<PathBuf> {
        let file = self.link("file")?;
        Some(PathBuf::from(file.text("directory")).join(file.text("filename")))
    }

    /// The types of a function's result and parameters; None for `void`.
    pub fn signature(self) -> impl Iterator<Item = Option<Self>> {
        self.link("type").into_iter().flat_map(|kind| kind.list("types"))
    }
}
