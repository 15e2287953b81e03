//! A piece of memory by its name in the source, and the members and items within it.

use super::Term;
use crate::debug::{Class, Language, Member, Node, Search};
use crate::ir::Layout;

const DEEPEST_MEMBER: usize = 16;

#[derive(Clone)]
pub struct Place<'d> {
    pub name: Term<'d>,
    /// Set while the name is `*pointer`.
    pointer: Option<Term<'d>>,
    pub kind: Option<Node<'d>>,
    /// How many of an array's dimensions have been indexed.
    indexed: usize,
    /// Bytes into what is named.
    pub offset: i64,
    pub root: Root<'d>,
    /// No member or item of the root has been chosen.
    pub is_whole: bool,
    language: Language,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root<'d> {
    /// With the register that holds its address.
    Local(&'d str),
    Global,
    Pointer,
}

impl<'d> Place<'d> {
    pub fn variable(
        name: &str,
        kind: Option<Node<'d>>,
        root: Root<'d>,
        language: Language,
    ) -> Self {
        let name = Term { is_path: true, ..Term::new(name) };
        Self { name, pointer: None, kind, indexed: 0, offset: 0, root, is_whole: true, language }
    }

    pub fn behind(pointer: &Term<'d>, language: Language) -> Self {
        let known = pointer.kind.filter(|kind| kind.class() == Class::Pointer);
        let is_reference =
            known.and_then(Node::plain).is_some_and(|it| it.tag().contains("reference"));
        let bare = Term { place: None, ..pointer.clone() };
        Self {
            name: if is_reference { Term { kind: None, ..bare.clone() } } else { bare.after("*") },
            pointer: (!is_reference).then_some(bare),
            is_whole: false,
            ..Self::variable("", known.and_then(Node::target), Root::Pointer, language)
        }
    }

    /// A pointer to it.
    pub fn address(self) -> Term<'d> {
        let whole = self.clone().narrowed(|place| place.offset == 0);
        let term = match &whole {
            None => Term::unknown(),
            Some(Self { pointer: Some(pointer), .. }) => pointer.clone(),
            Some(it) if self.language == Language::C && !it.is_array() => it.name.after("&"),
            Some(it) => it.name.clone(),
        };
        Term { place: Some(Box::new(self)), ..term }
    }

    pub fn class(&self) -> Option<Class> {
        self.kind.map(Node::class)
    }

    fn is_array(&self) -> bool {
        self.class() == Some(Class::Array)
    }

    pub fn size(&self) -> u64 {
        let Some(kind) = self.kind else { return 0 };
        match kind.target().filter(|_| self.indexed > 0) {
            Some(item) => {
                let lengths = kind.dimensions().into_iter().skip(self.indexed);
                lengths.fold(item.size(), u64::saturating_mul).min(Layout::LARGEST)
            }
            None => kind.size(),
        }
    }

    /// So many bytes further on. None if that is beyond any object.
    pub fn moved(self, distance: i64) -> Option<Self> {
        let offset = self.offset.checked_add(distance)?;
        (offset.unsigned_abs() <= Layout::LARGEST).then_some(Self { offset, ..self })
    }

    /// The same memory, as the type that the code has cast it to.
    pub fn retyped(self, kind: Node<'d>) -> Self {
        Self { kind: Some(kind), indexed: 0, ..self }
    }

    /// The outermost part that is wanted, among those that the offset lies in.
    pub fn narrowed(self, is_wanted: impl Fn(&Self) -> bool) -> Option<Self> {
        self.search(&is_wanted, &Search::default(), DEEPEST_MEMBER)
    }

    fn search(
        self,
        is_wanted: &dyn Fn(&Self) -> bool,
        search: &Search,
        depth: usize,
    ) -> Option<Self> {
        if is_wanted(&self) {
            return Some(self);
        }
        let (size, depth) =
            (self.size() as i64, depth.checked_sub(1).filter(|_| search.goes_on())?);
        let is_beyond = size > 0 && !(0..size).contains(&self.offset);
        // A struct may end in an array that is longer than it is declared.
        let is_struct = self.class() == Some(Class::Struct) && self.offset > 0;
        if is_beyond && self.pointer.is_some() && (!is_struct || self.offset % size == 0) {
            let index = Term::literal(self.offset.div_euclid(size).to_string());
            let offset = self.offset.rem_euclid(size);
            return Self { offset, ..self.beside(&index)? }.search(is_wanted, search, depth);
        }
        if self.is_array() {
            let stride = self.item(&Term::unknown())?.size().max(1) as i64;
            let index = Term::literal((self.offset / stride).to_string());
            return Self { offset: self.offset % stride, ..self.item(&index)? }
                .search(is_wanted, search, depth);
        }
        let holds_it = |member: &Member| {
            let (start, size) = ((member.offset / 8) as i64, member.kind.size() as i64);
            let is_open = member.kind.class() == Class::Array && size <= 16;
            member.bits == 0 && self.offset >= start && (self.offset - start < size || is_open)
        };
        let mut members: Vec<_> = self.kind?.members().filter(holds_it).collect();
        members.sort_by_key(|member| std::cmp::Reverse(member.offset));
        members.into_iter().find_map(|member| self.member(member).search(is_wanted, search, depth))
    }

    pub fn member(&self, member: Member<'d>) -> Self {
        let offset = self.offset - (member.offset / 8) as i64;
        let inner = Self { kind: Some(member.kind), indexed: 0, offset, ..self.clone() };
        let (is_rust, field) = (self.language == Language::Rust, member.written_name());
        let name = match (&self.pointer, field) {
            (_, "") => return Self { is_whole: false, ..inner },
            (_, "data_ptr") if is_rust => return Self { is_whole: false, ..inner },
            (pointer, "length")
                if is_rust && self.name.is_known() && offset == 0 && self.is_slice() =>
            {
                pointer.as_ref().unwrap_or(&self.name).followed_by(".len()")
            }
            (Some(pointer), _) => {
                let joint = if is_rust { "." } else { "->" };
                Term { is_path: pointer.is_path, ..pointer.followed_by(&format!("{joint}{field}")) }
            }
            _ => Term { is_path: self.name.is_path, ..self.name.followed_by(&format!(".{field}")) },
        };
        Self { name, pointer: None, is_whole: false, ..inner }
    }

    fn is_slice(&self) -> bool {
        self.kind.is_some_and(|kind| kind.members().any(|member| member.name == "data_ptr"))
    }

    /// An array's item.
    pub fn item(&self, index: &Term<'d>) -> Option<Self> {
        let array = self.kind.filter(|_| self.is_array())?;
        let (kind, indexed) = match self.indexed + 1 < array.dimensions().len() {
            true => (Some(array), self.indexed + 1),
            false => (array.target(), 0),
        };
        let name = self.name.followed_by(&format!("[{}]", index.text));
        Some(Self {
            name,
            pointer: None,
            kind,
            indexed,
            offset: 0,
            is_whole: false,
            ..self.clone()
        })
    }

    /// What lies so many places after the one that a pointer points to.
    pub fn beside(&self, index: &Term<'d>) -> Option<Self> {
        let pointer = self.pointer.as_ref()?;
        let name = pointer.followed_by(&format!("[{}]", index.text));
        Some(Self { name, pointer: None, offset: 0, ..self.clone() })
    }

    /// Its content.
    pub fn value(&self) -> Term<'d> {
        let is_address = self.kind.is_some_and(Node::is_address);
        let term = Term { kind: self.kind, is_address, ..self.name.clone() };
        let is_pointer = self.class() == Some(Class::Pointer);
        Term { place: is_pointer.then(|| Box::new(Self::behind(&term, self.language))), ..term }
    }

    /// The scalar that an access of this IR type reaches.
    pub fn scalar(self, ir_kind: &str, size: u64) -> Option<Self> {
        use Class::*;
        let classes: &[Class] = match ir_kind {
            _ if ir_kind == "ptr" || ir_kind.ends_with('*') => &[Pointer],
            _ if ir_kind.starts_with('i') => &[Bool, Signed, Unsigned, Char, Enum],
            _ => &[Float],
        };
        self.narrowed(|place| {
            let fits = place.class().is_some_and(|class| classes.contains(&class));
            fits && place.offset == 0 && place.size() == size
        })
    }

    /// The bit-field that has these bits of the storage at the offset.
    pub fn bit_field(self, first: u64, count: u64) -> Option<Term<'d>> {
        let member = |place: &Self| {
            let start = place.offset as u64 * 8 + first;
            place.kind?.members().find(|it| it.bits == count && it.offset == start)
        };
        let owner = self.narrowed(|place| place.offset >= 0 && member(place).is_some())?;
        Some(owner.member(member(&owner)?).value())
    }

    /// The enum with data whose tag lies at the offset.
    pub fn tagged(self) -> Option<Self> {
        self.narrowed(|place| {
            let tag = place.kind.and_then(Node::variants).and_then(|it| it.0);
            tag.is_some_and(|tag| (tag.offset / 8) as i64 == place.offset)
        })
    }

    /// Rust follows references by itself.
    pub fn plain_name(&self) -> Term<'d> {
        let name = self.pointer.as_ref().filter(|_| self.language == Language::Rust);
        let Term { text, precedence, .. } = name.unwrap_or(&self.name);
        Term { precedence: *precedence, ..Term::new(text) }
    }
}
