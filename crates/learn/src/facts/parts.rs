//! Every value of a run taken apart: for each variable, field and element, the atoms that it held.
//!
//! Most families are about one sort of atom, and so apply wherever such an atom turns up.

use std::ops::Range;

use runsayer_trace::{SiteKind, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::id::{TextHash, mix};
use super::phrase::Phrase;
use super::relations::{CHANGE, GROWTH};
use super::selection::Sites;
use super::words::quoted;
use super::{Class, Context, Place, Role, Variable, VariableId};

/// A part keeps this many distinct atoms.
const MOST_ATOMS: u32 = 96;

#[derive(Clone, Copy)]
pub(crate) enum Atom<'r> {
    Null,
    Bool(bool),
    Int(i64),
    /// Any other number.
    Real(f64),
    Text(&'r str),
    /// The name of an enum's member.
    Member(&'r str),
    /// The name of the type of a container or object.
    Type(&'r str),
    /// The first elements of a sequence.
    Items(&'r [Value]),
}

/// From a value to a part of it.
#[derive(Clone, Copy)]
pub(crate) enum Step<'r> {
    /// The input or the output; it comes first, in place of a site.
    Document(&'static str),
    Field(&'r str),
    Key(&'r str),
    Index(i64),
    /// Any one of a container's parts, in words that "of" can follow: "an element".
    Any(&'static str),
    /// Something worked out from the value, in words that "of" can follow: "the length".
    Aspect(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PartId(u32);

struct Node<'r> {
    place: Option<Place<'r>>,
    way: Option<(Option<PartId>, Step<'r>)>,
    path: TextHash,
    class: Class,
    atoms: u32,
}

pub(crate) struct Parts<'r> {
    wanted: &'r Sites,
    nodes: Vec<Node<'r>>,
    /// By a hash of the site, or of the parent and the step.
    ids: FxHashMap<u64, PartId>,
    atoms: Vec<(PartId, Atom<'r>)>,
    seen: FxHashSet<u64>,
    /// Each part that held anything, with where its atoms are.
    held: Vec<(VariableId, Range<usize>)>,
}

/// One variable, with what it held.
#[derive(Clone, Copy)]
pub(crate) struct Part<'p, 'r> {
    parts: &'p Parts<'r>,
    id: PartId,
    atoms: &'p [(PartId, Atom<'r>)],
}

impl Atom<'_> {
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(int as f64),
            Self::Real(real) => Some(real),
            _ => None,
        }
    }

    fn hash(self) -> u64 {
        let of_text = |text: &str| runsayer_trace::Digest::of(text.as_bytes()).0;
        match self {
            Self::Null => 0,
            Self::Bool(truth) => mix(1, truth.into()),
            Self::Int(int) => mix(2, int as u64),
            Self::Real(real) => mix(3, real.to_bits()),
            Self::Text(text) => of_text(text),
            Self::Member(name) | Self::Type(name) => !of_text(name),
            Self::Items(items) => mix(4, items.as_ptr().addr() as u64),
        }
    }
}

impl<'r> Parts<'r> {
    pub(super) fn new(wanted: &'r Sites) -> Self {
        /// Enough for a short run, which would otherwise spend its time growing these.
        const ROOM: usize = 448;
        Self {
            wanted,
            nodes: Vec::with_capacity(ROOM),
            ids: FxHashMap::with_capacity_and_hasher(ROOM, FxBuildHasher),
            atoms: Vec::with_capacity(2 * ROOM),
            seen: FxHashSet::with_capacity_and_hasher(2 * ROOM, FxBuildHasher),
            held: Vec::with_capacity(ROOM),
        }
    }

    fn add_node(&mut self, key: u64, node: impl FnOnce(&Self) -> Node<'r>) -> PartId {
        if let Some(&id) = self.ids.get(&key) {
            return id;
        }
        let id = PartId(self.nodes.len() as u32);
        self.nodes.push(node(self));
        self.ids.insert(key, id);
        id
    }

    /// None if no fact is wanted of the place.
    pub(super) fn at(&mut self, place: Place<'r>) -> Option<PartId> {
        if !self.wanted.may_have(place) {
            return None;
        }
        let class = Class::at(place);
        let node = Node { place: Some(place), way: None, path: TextHash::EMPTY, class, atoms: 0 };
        Some(self.add_node(place.key().0.0, |_| node))
    }

    pub(super) fn document(&mut self, name: &'static str, role: Role) -> PartId {
        let (step, class) = (Step::Document(name), Class::of_run(role));
        let path = step.hash_after(TextHash::EMPTY);
        self.add_node(role as u64, |_| Node {
            place: None,
            way: Some((None, step)),
            path,
            class,
            atoms: 0,
        })
    }

    pub(super) fn then(&mut self, from: PartId, step: Step<'r>) -> PartId {
        let path = step.hash_after(self.node(from).path);
        self.add_node(mix(from.0.into(), path.bits()), |parts| {
            let Node { place, class, .. } = *parts.node(from);
            let is_deeper = !matches!(step, Step::Aspect(_));
            let class = Class { depth: class.depth + u8::from(is_deeper), ..class };
            Node { place, way: Some((Some(from), step)), path, class, atoms: 0 }
        })
    }

    pub(super) fn add(&mut self, to: PartId, atom: Atom<'r>) {
        let node = &mut self.nodes[to.0 as usize];
        if node.atoms < MOST_ATOMS && self.seen.insert(mix(to.0.into(), atom.hash())) {
            node.atoms += 1;
            self.atoms.push((to, atom));
        }
    }

    pub(super) fn add_aspect(&mut self, of: PartId, aspect: &'static str, atom: Atom<'r>) {
        let part = self.then(of, Step::Aspect(aspect));
        self.add(part, atom);
    }

    pub(super) fn finish(mut self) -> Self {
        self.atoms.sort_by_key(|(part, _)| part.0);
        let mut start = 0;
        for atoms in self.atoms.chunk_by(|a, b| a.0 == b.0) {
            let Node { place, path, class, .. } = *self.node(atoms[0].0);
            let id = Variable::along(place, &"", path, class).id();
            self.held.push((id, start..start + atoms.len()));
            start += atoms.len();
        }
        self
    }

    fn node(&self, id: PartId) -> &Node<'r> {
        &self.nodes[id.0 as usize]
    }
}

impl<'r> Context<'r> {
    /// Visits each part that held anything. Its facts must be about the variable that comes with
    /// it.
    pub fn each_part(&self, mut visit: impl FnMut(Part<'_, 'r>, &Variable)) {
        let parts = self.parts.get_or_init(|| super::dissection::dissect(self));
        let is_wanted = |id| self.wanted.is_none_or(|wanted| wanted.variables.contains(id));
        for (_, range) in parts.held.iter().filter(|it| is_wanted(&it.0)) {
            let atoms = &parts.atoms[range.clone()];
            let part = Part { parts, id: atoms[0].0, atoms };
            let node = parts.node(part.id);
            visit(part, &Variable::along(node.place, &part, node.path, node.class));
        }
    }
}

impl<'r> Part<'_, 'r> {
    /// Each distinct one, in the order in which they first came.
    pub fn atoms(self) -> impl Iterator<Item = Atom<'r>> {
        self.atoms.iter().map(|&(_, atom)| atom)
    }

    pub fn texts(self) -> impl Iterator<Item = &'r str> {
        self.atoms().filter_map(|atom| if let Atom::Text(text) = atom { Some(text) } else { None })
    }

    /// Whether it is all that a site observes, so that the site's summary covers it exactly.
    pub fn is_summarised(self) -> bool {
        self.parts.node(self.id).way.is_none()
    }

    /// Whether it is the length of all that a site observes.
    pub fn is_summarised_length(self) -> bool {
        matches!(self.parts.node(self.id).way,
            Some((Some(whole), Step::Aspect(super::dissection::LENGTH))) if self.parts.node(whole).way.is_none())
    }

    /// Whether the program had it in hand, or was given it. Deeper parts get only the plainer
    /// facts.
    pub fn is_shallow(self) -> bool {
        self.is_in_document() || self.parts.node(self.id).class.depth == 0
    }

    pub fn is_field(self) -> bool {
        matches!(self.parts.node(self.id).way, Some((_, Step::Field(_))))
    }

    pub fn is_in_document(self) -> bool {
        self.parts.node(self.id).place.is_none()
    }

    /// The part as the subject of a sentence.
    pub fn subject(self) -> String {
        let (code, words) = self.phrase(self.id);
        code.map_or(words, |code| quoted(&code))
    }

    /// The part as code if it can be written so, and otherwise in words.
    fn phrase(self, id: PartId) -> (Option<String>, String) {
        let node = self.parts.node(id);
        match (node.way, node.place) {
            (Some((Some(from), step)), _) => {
                let mut text = String::new();
                step.write(&mut text);
                match (step, self.phrase(from), Self { id: from, ..self }) {
                    // The sample may lack the assignments in between.
                    (Step::Aspect(aspect @ (CHANGE | GROWTH)), _, whole) => {
                        (None, format!("{aspect} seen in {}", whole.subject()))
                    }
                    (Step::Aspect(aspect) | Step::Any(aspect), _, whole) => {
                        (None, format!("{aspect} of {}", whole.subject()))
                    }
                    (_, (Some(code), _), _) => (Some(code + &text), String::new()),
                    (_, (None, words), _) => (None, format!("{} of {words}", quoted(&text))),
                }
            }
            (Some((None, Step::Document(name))), _) => (Some(name.to_owned()), String::new()),
            (_, Some(place)) if !matches!(place.kind(), SiteKind::Function | SiteKind::Yield) => {
                (Some(place.site().text.clone()), String::new())
            }
            (_, place) => (None, place.map(Place::subject).unwrap_or_default()),
        }
    }
}

impl Phrase for Step<'_> {
    #[inline]
    fn hash_after(&self, hash: TextHash) -> TextHash {
        match *self {
            Self::Document(name) => name.hash_after(hash),
            Self::Field(name) => (".", name).hash_after(hash),
            Self::Key(key) => ("[\"", key, "\"]").hash_after(hash),
            Self::Index(index) => ("[", index, "]").hash_after(hash),
            Self::Aspect(aspect) | Self::Any(aspect) => ("/", aspect).hash_after(hash),
        }
    }

    fn write(&self, text: &mut String) {
        match *self {
            Self::Document(name) => name.write(text),
            Self::Field(name) => (".", name).write(text),
            Self::Key(key) => ("[\"", key, "\"]").write(text),
            Self::Index(index) => ("[", index, "]").write(text),
            Self::Aspect(aspect) | Self::Any(aspect) => ("/", aspect).write(text),
        }
    }
}

impl Phrase for Part<'_, '_> {
    fn hash_after(&self, hash: TextHash) -> TextHash {
        let mut path = String::new();
        self.write(&mut path);
        hash.then(path.as_bytes())
    }

    fn write(&self, text: &mut String) {
        if let Some((from, step)) = self.parts.node(self.id).way {
            from.into_iter().for_each(|id| Self { id, ..*self }.write(text));
            step.write(text);
        }
    }
}
