//! Every value of a run taken apart: for each variable, field and element, the atoms that it held.
//!
//! Most families are about one sort of atom, and so apply wherever such an atom turns up.

use std::ops::Range;

use runsayer_trace::{SiteKind, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::code::{CodePlace, SiteFilter};
use super::description::quoted;
use super::id::{Phrase, PhraseText, TextHash, VariableId};
use super::variable::{FactVariable, VariableClass, VariableRole};
use crate::random::mix;

/// A part keeps this many distinct atoms, unless it is given more room.
const MOST_ATOMS: u32 = 96;
pub(super) const LENGTH: &str = "the length";
pub(super) const CHANGE: &str = "the change";
pub(super) const GROWTH: &str = "the growth";
pub(super) const NULLS: &str = "the number of nulls";

/// A value with no parts, or what is known of a larger value as a whole.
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
pub(crate) enum PathStep<'r> {
    /// The input or the output; it comes first, in place of a site.
    Document(&'static str),
    Field(&'r str),
    Key(&'r str),
    Index(i64),
    /// Any one of a container's parts, in words that "of" can follow: "an element".
    Any(&'static str),
    /// Something worked out from the value, in words that "of" can follow: "the length".
    Aspect(&'static str),
    /// A part of the input or output that has a name in words: "the message of the error".
    Named(&'r str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PartId(u32);

struct PartNode<'r> {
    place: Option<CodePlace<'r>>,
    parent: Option<(Option<PartId>, PathStep<'r>)>,
    path: TextHash,
    class: VariableClass,
    /// For how many more atoms.
    room: u32,
}

pub(crate) struct ValueParts<'r> {
    wanted: &'r SiteFilter,
    nodes: Vec<PartNode<'r>>,
    /// By a hash of the site, or of the parent and the step.
    ids: FxHashMap<u64, PartId>,
    atoms: Vec<(PartId, Atom<'r>)>,
    seen: FxHashSet<u64>,
    /// Each part that held anything, with where its atoms are.
    held: Vec<(VariableId, Range<usize>)>,
}

/// One variable, with what it held.
#[derive(Clone, Copy)]
pub(crate) struct ValuePart<'p, 'r> {
    parts: &'p ValueParts<'r>,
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

impl<'r> ValueParts<'r> {
    pub(super) fn new(wanted: &'r SiteFilter) -> Self {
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

    fn add_node(&mut self, key: u64, node: impl FnOnce(&Self) -> PartNode<'r>) -> PartId {
        if let Some(&id) = self.ids.get(&key) {
            return id;
        }
        let id = PartId(self.nodes.len() as u32);
        self.nodes.push(node(self));
        self.ids.insert(key, id);
        id
    }

    /// None if no fact is wanted of the place.
    pub(super) fn at(&mut self, place: CodePlace<'r>) -> Option<PartId> {
        if !self.wanted.may_have(place) {
            return None;
        }
        let class = VariableClass::at(place);
        let node = PartNode {
            place: Some(place),
            parent: None,
            path: TextHash::EMPTY,
            class,
            room: MOST_ATOMS,
        };
        Some(self.add_node(place.key().0.0, |_| node))
    }

    pub(super) fn document(&mut self, name: &'static str, role: VariableRole) -> PartId {
        let (step, class) = (PathStep::Document(name), VariableClass::of_run(role));
        let path = TextHash::EMPTY.then(&step);
        let node =
            PartNode { place: None, parent: Some((None, step)), path, class, room: MOST_ATOMS };
        self.add_node(role as u64, |_| node)
    }

    pub(super) fn then(&mut self, from: PartId, step: PathStep<'r>) -> PartId {
        self.then_down(from, step, u8::from(!matches!(step, PathStep::Aspect(_))))
    }

    /// The part counts as so many `levels` deeper, and so as less plausible. Its identity stays.
    pub(super) fn then_down(&mut self, from: PartId, step: PathStep<'r>, levels: u8) -> PartId {
        let path = self.node(from).path.then(&step);
        self.add_node(mix(from.0.into(), path.0), |parts| {
            let PartNode { place, class, .. } = *parts.node(from);
            let class = VariableClass { depth: class.depth + levels, ..class };
            PartNode { place, parent: Some((Some(from), step)), path, class, room: MOST_ATOMS }
        })
    }

    pub(super) fn add(&mut self, to: PartId, atom: Atom<'r>) {
        let node = &mut self.nodes[to.0 as usize];
        if node.room > 0 && self.seen.insert(mix(to.0.into(), atom.hash())) {
            node.room -= 1;
            self.atoms.push((to, atom));
        }
    }

    pub(super) fn make_room(&mut self, part: PartId, atoms: usize) {
        let room = &mut self.nodes[part.0 as usize].room;
        *room = (*room).max(atoms as u32);
    }

    pub(super) fn add_aspect(&mut self, of: PartId, aspect: &'static str, atom: Atom<'r>) {
        let part = self.then(of, PathStep::Aspect(aspect));
        self.add(part, atom);
    }

    pub(super) fn finish(mut self) -> Self {
        self.atoms.sort_by_key(|(part, _)| part.0);
        let mut start = 0;
        for atoms in self.atoms.chunk_by(|a, b| a.0 == b.0) {
            let PartNode { place, path, class, .. } = *self.node(atoms[0].0);
            let id = FactVariable::along(place, &"", path, class).id();
            self.held.push((id, start..start + atoms.len()));
            start += atoms.len();
        }
        self
    }

    pub(super) fn each(
        &self,
        is_wanted: impl Fn(&VariableId) -> bool,
        mut visit: impl FnMut(ValuePart<'_, 'r>, &FactVariable),
    ) {
        for (_, range) in self.held.iter().filter(|(id, _)| is_wanted(id)) {
            let atoms = &self.atoms[range.clone()];
            let part = ValuePart { parts: self, id: atoms[0].0, atoms };
            let node = self.node(part.id);
            visit(part, &FactVariable::along(node.place, &part, node.path, node.class));
        }
    }

    fn node(&self, id: PartId) -> &PartNode<'r> {
        &self.nodes[id.0 as usize]
    }
}

impl<'p, 'r> ValuePart<'p, 'r> {
    fn node(self) -> &'p PartNode<'r> {
        self.parts.node(self.id)
    }

    /// Each distinct one, in the order in which they first came.
    pub fn atoms(self) -> impl Iterator<Item = Atom<'r>> {
        self.atoms.iter().map(|&(_, atom)| atom)
    }

    pub fn texts(self) -> impl Iterator<Item = &'r str> {
        self.atoms().filter_map(|atom| if let Atom::Text(text) = atom { Some(text) } else { None })
    }

    /// Whether it is all that a site observes, so that the site's summary covers it exactly.
    pub fn is_summarised(self) -> bool {
        self.node().parent.is_none()
    }

    /// Whether it is the length of all that a site observes.
    pub fn is_summarised_length(self) -> bool {
        matches!(self.node().parent, Some((Some(id), PathStep::Aspect(LENGTH)))
            if Self { id, ..self }.is_summarised())
    }

    /// Whether the program had it in hand, or was given it. Deeper parts get only the plainer
    /// facts.
    pub fn is_shallow(self) -> bool {
        self.is_in_document() || self.node().class.depth == 0
    }

    pub fn is_field(self) -> bool {
        matches!(self.node().parent, Some((_, PathStep::Field(_))))
    }

    pub fn is_in_document(self) -> bool {
        self.node().place.is_none()
    }

    /// The part as the subject of a sentence.
    pub fn subject(self) -> String {
        let (code, words) = self.phrase(self.id);
        code.map_or(words, |code| quoted(&code))
    }

    /// The part as code if it can be written so, and otherwise in words.
    fn phrase(self, id: PartId) -> (Option<String>, String) {
        let node = self.parts.node(id);
        match (node.parent, node.place) {
            (Some((Some(from), step)), _) => {
                let text = step.text();
                match (step, self.phrase(from), Self { id: from, ..self }) {
                    // The sample may lack the assignments in between.
                    (PathStep::Aspect(aspect @ (CHANGE | GROWTH)), _, whole) => {
                        (None, format!("{aspect} seen in {}", whole.subject()))
                    }
                    (PathStep::Aspect(NULLS), _, whole) => {
                        (None, format!("{NULLS} in {}", whole.subject()))
                    }
                    (PathStep::Named(name), ..) => (None, name.to_owned()),
                    (PathStep::Aspect(aspect) | PathStep::Any(aspect), _, whole) => {
                        (None, format!("{aspect} of {}", whole.subject()))
                    }
                    (_, (Some(code), _), _) => (Some(code + &text), String::new()),
                    (_, (None, words), _) => (None, format!("{} of {words}", quoted(&text))),
                }
            }
            (Some((None, PathStep::Document(name))), _) => (Some(name.to_owned()), String::new()),
            (_, Some(place)) if !matches!(place.kind(), SiteKind::Function | SiteKind::Yield) => {
                (Some(place.site().text.clone()), String::new())
            }
            (_, place) => (None, place.map(CodePlace::subject).unwrap_or_default()),
        }
    }
}

impl Phrase for PathStep<'_> {
    #[inline]
    fn visit(&self, piece: &mut impl FnMut(&str)) {
        match *self {
            Self::Document(name) => piece(name),
            Self::Field(name) => (".", name).visit(piece),
            Self::Key(key) => ("[\"", key, "\"]").visit(piece),
            Self::Index(index) => ("[", index, "]").visit(piece),
            Self::Aspect(aspect) | Self::Any(aspect) => ("/", aspect).visit(piece),
            Self::Named(name) => ("/", name).visit(piece),
        }
    }
}

/// Its whole path.
impl PhraseText for ValuePart<'_, '_> {
    fn text(&self) -> String {
        let Some((from, step)) = self.node().parent else { return String::new() };
        from.map(|id| Self { id, ..*self }.text()).unwrap_or_default() + &step.text()
    }
}
