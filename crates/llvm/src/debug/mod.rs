//! Reads a module's debug information: where code comes from, and the names and types in it.

mod names;
mod types;

use std::cell::OnceCell;
use std::path::PathBuf;

pub use names::{own_name, without_generics};
use rustc_hash::FxHashMap;

pub use types::{DiMember, SearchBudget, TypeClass};

use crate::ir::Module;
use crate::ir::syntax::{self, node_number, parts};

/// Chains of scopes or types are followed no further, in case one is a cycle.
const LONGEST_CHAIN: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceLang {
    C,
    Cpp,
    Rust,
}

pub struct DebugInfo<'t> {
    nodes: Vec<(&'t str, OnceCell<ParsedNode<'t>>)>,
    pub language: SourceLang,
    /// By symbol.
    subprograms: OnceCell<FxHashMap<&'t str, u32>>,
    /// By name; None where several have it.
    composites: OnceCell<FxHashMap<&'t str, Option<u32>>>,
}

struct ParsedNode<'t> {
    kind: &'t str,
    /// The items of a list have no names.
    fields: Vec<(&'t str, &'t str)>,
}

/// A node of a module's debug information: a scope, a type, a variable or a location.
#[derive(Clone, Copy)]
pub struct DiNode<'d> {
    debug: &'d DebugInfo<'d>,
    pub number: u32,
}

impl<'t> DebugInfo<'t> {
    pub fn of(module: &Module<'t>) -> Self {
        let unit = module.metadata.iter().find(|node| node.starts_with("distinct !DICompileUnit("));
        let says = |language: &str| unit.is_some_and(|unit| unit.contains(language));
        let language = match (says("DW_LANG_Rust"), says("_C_plus_plus")) {
            (true, _) => SourceLang::Rust,
            (_, true) => SourceLang::Cpp,
            _ => SourceLang::C,
        };
        let nodes = module.metadata.iter().map(|&text| (text, OnceCell::new())).collect();
        Self { nodes, language, subprograms: OnceCell::new(), composites: OnceCell::new() }
    }

    pub fn node(&'t self, number: u32) -> Option<DiNode<'t>> {
        self.nodes.get(number as usize).map(|_| DiNode { debug: self, number })
    }

    /// The function with this name in the object file.
    pub fn subprogram(&'t self, symbol: &str) -> Option<DiNode<'t>> {
        let named =
            |node: DiNode<'t>| Some((node.raw("linkageName").or(node.raw("name"))?, node.number));
        let all = || self.all("!DISubprogram(").filter_map(named).collect();
        self.node(*self.subprograms.get_or_init(all).get(symbol)?)
    }

    /// The only struct, class or union with this name.
    pub fn composite(&'t self, name: &str) -> Option<DiNode<'t>> {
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

    fn all(&'t self, start: &'static str) -> impl Iterator<Item = DiNode<'t>> {
        let numbered = (0..).zip(&self.nodes);
        numbered
            .filter(move |(_, node)| node.0.trim_start_matches("distinct ").starts_with(start))
            .map(|(number, _)| DiNode { debug: self, number })
    }
}

impl<'d> DiNode<'d> {
    fn parsed(self) -> &'d ParsedNode<'d> {
        let (text, parsed) = &self.debug.nodes[self.number as usize];
        parsed.get_or_init(|| {
            let text = text.trim_start_matches("distinct ");
            if let Some(items) = text.strip_prefix("!{").and_then(|rest| rest.strip_suffix('}')) {
                let fields = parts(items).map(|item| ("", item)).collect();
                return ParsedNode { kind: "", fields };
            }
            let (kind, inside) = syntax::split_call(text).unwrap_or_default();
            let fields = parts(inside).filter_map(|field| field.split_once(": ")).collect();
            ParsedNode { kind, fields }
        })
    }

    /// Such as `!DISubprogram`.
    pub fn kind(self) -> &'d str {
        self.parsed().kind
    }

    /// A field as it is written, less its quotes.
    pub fn raw(self, field: &str) -> Option<&'d str> {
        let (_, value) = self.parsed().fields.iter().find(|&&(name, _)| name == field)?;
        Some(value.trim_matches('"'))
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
        self.raw("flags").is_some_and(|flags| flags.split(" | ").any(|set| set == flag))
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
