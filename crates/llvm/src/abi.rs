//! What instrumented code, the runtime and the recorder agree on.
//!
//! The runtime compiles this file on its own, so it uses nothing but `std`.
//!
//! A module's constructor loads the runtime, if there is a recorder, and calls [`ATTACH`] with its
//! description, a slot for each of its functions and a slot for each [`Probe`]. The runtime asks
//! the recorder for a [`Briefing`], and fills the slots. A slot that stays 0 switches its probes
//! off.

#[path = "abi/ctest.rs"]
pub mod ctest;
#[path = "abi/frameworks.rs"]
pub mod frameworks;

/// Holds the path of the runtime.
pub const RUNTIME_VARIABLE: &str = "RUNSAYER_RUNTIME";
/// Holds the path of the socket at which the recorder gives briefings.
pub const SOCKET_VARIABLE: &str = "RUNSAYER_MODULES";
/// Holds the path of what rustdoc has printed. A doctest adds that file's length to its token.
pub const DOCTEST_LOG_VARIABLE: &str = "RUNSAYER_DOCTEST_LOG";
pub const ATTACH: &str = "runsayer_attach";
/// Begins a description, before its digest. It changes with anything in this file.
pub const VERSION: [u8; 8] = *b"runsay/7";
pub const DESCRIPTION_HEAD_BYTES: usize = 16;
/// The recorder's first answer to a description's head, if it needs the rest.
pub const SEND_THE_REST: u8 = 1;

/// Each traced call has this many words on its own stack. Its probes are off while the first is 0,
/// and those for more than calls and their values while the second is.
pub const FRAME_WORDS: usize = 5;
/// Loops that are nested deeper are not counted.
pub const DEEPEST_LOOP: usize = 8;
/// A function's first two sites.
pub const ENTRY_SITE: u32 = 0;
pub const RAISE_SITE: u32 = 1;

/// The runtime's functions. Each takes up to five words; those that have a site take the frame and
/// the site first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
    /// The frame, and the function's address on the stack.
    Enter,
    /// The frame.
    Leave,
    /// An argument or result, as a word.
    Pass,
    /// `this`, as a word.
    Receiver,
    /// An argument or result, by its address.
    PassAt,
    Value,
    ValueAt,
    /// An outcome.
    Count,
    /// Two words, for this site and the next.
    Operands,
    /// Two operands, and the outcome for the site after theirs.
    Compare,
    /// Two operands, whose result may overflow.
    Calculate,
    /// How deeply the loop is nested.
    StartLoop,
    TurnLoop,
    /// A function's address on the stack, and the exception that brought control back to it, or 0.
    Land,
    /// An object that C++ is about to throw, and its `type_info`.
    Throw,
    /// The start and size of memory that holds nothing yet.
    Declare,
    /// The start and size of a block from the allocator, how much of it is in use, and whether it
    /// is `malloc`'s.
    Allocate,
    /// A block that is about to be resized. Returns how much of it is in use.
    Resize,
    /// One of [`print`], the stream, and the two words that it names.
    Print,
    /// `argc`, `argv` and an address in the module, once every module beside it is attached.
    Ready,
    /// The name of a test that is the whole program, and its length.
    BeginTestProgram,
    /// 1 where a test framework begins to describe a failure, and 0 where it has done so.
    Pause,
    /// A framework, the table of its symbols, the size of a `std::string`, and the last and the
    /// third argument of the call that is about to register a test.
    RegisterCppTest,
    /// The name of a run, its length, and the length of the test's name at its end.
    IgnoreRustTest,
    /// A name and its length.
    BeginRustTest,
    /// The result or else the exception, whether a panic is expected, and its message and length.
    EndRustTest,
}

pub const PROBES: usize = Probe::EndRustTest as usize + 1;
/// The probes' slots are followed by one for [`Briefing::switch`].
pub const SLOTS: usize = PROBES + 1;

/// A site's role is one of these, plus 256 times its shape or its operation.
pub mod role {
    pub const OFF: u32 = 0;
    pub const COUNTER: u32 = 1;
    pub const SIGNED: u32 = 2;
    pub const UNSIGNED: u32 = 3;
    /// The bits of a `double`.
    pub const FLOAT: u32 = 4;
    pub const BOOL: u32 = 5;
    pub const POINTER: u32 = 6;
    pub const OTHER: u32 = 7;
    pub const STEP: u32 = 256;

    /// In place of an entry's shape: the function may lie where its caller does on the stack.
    pub const IS_INLINED: u32 = 1;

    /// An operation is one of these, plus `IS_SIGNED` and `IS_WIDE` as they apply.
    pub const ADD: u32 = 0;
    pub const SUBTRACT: u32 = 1;
    pub const MULTIPLY: u32 = 2;
    pub const IS_SIGNED: u32 = 4;
    /// 64 bits, not 32.
    pub const IS_WIDE: u32 = 8;
}

/// What is about to be printed. All of this is idle unless calls become runs.
pub mod print {
    /// A start and a length.
    pub const BYTES: usize = 0;
    /// A C string, and 1 if a line ends after it.
    pub const TEXT: usize = 1;
    pub const BYTE: usize = 2;
    /// A format, and its `va_list`.
    pub const FORMATTED: usize = 3;
    /// The address of the `std::ostream` for this stream.
    pub const CPP_STREAM: usize = 4;
    /// Something that cannot be read.
    pub const UNKNOWN: usize = 5;
    /// Nothing: the probe returns a `dyn fmt::Write` to format into, or 0 outside a call.
    pub const RUST_WRITER: usize = 6;
    /// What was formatted into that writer. The probe returns its start, and stores its length at
    /// the second word.
    pub const RUST_TEXT: usize = 7;

    /// A stream is a file descriptor or a `FILE*`.
    pub const STDOUT: usize = 1;
    pub const STDERR: usize = 2;
}

/// How a type's bytes are read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub form: Form,
    pub name: String,
    pub size: u64,
    /// The language lets no such number go unset, so nothing in it is taken for garbage.
    pub is_always_set: bool,
    pub item: u32,
    pub fields: Vec<Field>,
    /// Its object begins with a table of virtual functions, and so may be of a derived class.
    pub is_polymorphic: bool,
    /// The shape that stands in for it where a value is read whole.
    pub whole: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    /// Without one, it is a part that only a whole value has, such as a nameless union.
    pub name: String,
    /// In bits.
    pub offset: u64,
    /// Of a bit-field; otherwise 0.
    pub bits: u64,
    pub shape: u32,
    /// The number that stands for a constant or a variant. A variant without one has all the rest.
    pub tag: Option<u64>,
    pub extent: Extent,
}

/// How many items a pointer leads to, or an array has in use, as far as the compiler can tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub usage: PointerUse,
    /// The position of the field or parameter beside it that has their number, or their end.
    pub length: Option<u32>,
}

/// The name of a last parameter that stands for any further arguments, and has no site.
pub const VARIADIC: &str = "...";

/// A function whose calls become runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub site: u32,
    pub extent: Extent,
    /// What it refers to is still the caller's when the call ends.
    pub is_lent: bool,
    /// It is a pointer or reference that the function may write through.
    pub is_writable: bool,
}

/// Declares an enum that is [`Plain`], as the position of its variant.
macro_rules! plain_enum {
    ($(#[$outer:meta])* pub enum $name:ident { $($(#[$inner:meta])* $variant:ident,)* }) => {
        $(#[$outer])* pub enum $name { $($(#[$inner])* $variant,)* }

        impl Plain for $name {
            fn write(&self, into: &mut Vec<u8>) {
                into.push(*self as u8);
            }

            fn read(from: &mut &[u8]) -> Option<Self> {
                [$(Self::$variant),*].get(usize::from(u8::read(from)?)).copied()
            }
        }
    };
}

plain_enum! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Form {
        /// Only its name is told.
        #[default]
        Opaque,
        /// An address, or the like.
        Hidden,
        Nothing,
        Bool,
        Signed,
        Unsigned,
        Float,
        /// A `long double` of the x87.
        Extended,
        Char,
        /// An `item`, with a field for each constant.
        Enum,
        Pointer,
        Struct,
        /// It reads as its only field.
        Wrapper,
        Array,
        /// Items; its fields are where they start and how many there are.
        Span,
        /// Items; its fields are where they start and end.
        Range,
        /// The string of libc++.
        ShortString,
        /// Its only field is its length.
        Map,
        Set,
        /// Its first field has the tag of one of the others.
        Choice,
        /// A choice that reads as its content, or as null.
        Option,
        Union,
        // The rest are only read whole. A collection's fields are a key or an item, a map's value,
        // the length, where its storage starts, and then those that are named here.
        /// The red-black tree of libstdc++.
        Tree,
        /// Nodes that each begin with a pointer to the next.
        Chain,
        /// The table of hashbrown, with its mask. `item` is an entry.
        Table,
        /// Rust's B-tree, with its height, and the length and the edges within a node.
        BTree,
        /// A ring buffer, with its head and its capacity.
        Ring,
        /// The deque of libstdc++. Its length is the place of its end.
        Blocks,
    }
}

plain_enum! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum PointerUse {
        #[default]
        Unknown,
        One,
        Array,
    }
}

/// What the recorder wants of one module.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Briefing {
    /// One for each of the module's functions.
    pub functions: Vec<Assignment>,
    pub shapes: Vec<Shape>,
    /// The fault to turn on, or 0.
    pub switch: u64,
}

/// Where a function's sites lie, and what each observes. With no roles, it is not traced.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assignment {
    pub unit: u64,
    pub function: u32,
    pub first_site: u32,
    /// Whether more than its calls and their values are wanted.
    pub has_details: bool,
    pub roles: Vec<u32>,
    /// Only if its calls become runs.
    pub split: Option<Signature>,
}

/// Encodes itself. The runtime has no library for that.
pub trait Plain: Sized {
    fn write(&self, into: &mut Vec<u8>);
    fn read(from: &mut &[u8]) -> Option<Self>;
}

macro_rules! plain_numbers {
    ($($number:ty),*) => {$(
        impl Plain for $number {
            fn write(&self, into: &mut Vec<u8>) {
                into.extend(self.to_le_bytes());
            }

            fn read(from: &mut &[u8]) -> Option<Self> {
                let (bytes, rest) = from.split_first_chunk()?;
                *from = rest;
                Some(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}
plain_numbers!(u8, u32, u64);

macro_rules! plain_structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Plain for $name {
            fn write(&self, into: &mut Vec<u8>) {
                $(self.$field.write(into);)*
            }

            fn read(from: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Plain::read(from)?),* })
            }
        }
    )*};
}
plain_structs! {
    Shape { form, name, size, is_always_set, item, fields, is_polymorphic, whole }
    Field { name, offset, bits, shape, tag, extent }
    Extent { usage, length }
    Signature { name, parameters }
    Parameter { name, site, extent, is_lent, is_writable }
    Assignment { unit, function, first_site, has_details, roles, split }
    Briefing { functions, shapes, switch }
}

impl<T: Plain> Plain for Vec<T> {
    fn write(&self, into: &mut Vec<u8>) {
        (self.len() as u32).write(into);
        self.iter().for_each(|item| item.write(into));
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        let length = u32::read(from)? as usize;
        let mut items = Self::with_capacity(length.min(from.len()));
        (0..length).try_for_each(|_| T::read(from).map(|item| items.push(item)))?;
        Some(items)
    }
}

impl<T: Plain> Plain for Option<T> {
    fn write(&self, into: &mut Vec<u8>) {
        self.is_some().write(into);
        self.iter().for_each(|content| content.write(into));
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        if bool::read(from)? { T::read(from).map(Some) } else { Some(None) }
    }
}

impl Plain for String {
    fn write(&self, into: &mut Vec<u8>) {
        self.as_bytes().to_vec().write(into);
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(Plain::read(from)?).ok()
    }
}

impl Plain for bool {
    fn write(&self, into: &mut Vec<u8>) {
        into.push((*self).into());
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        Some(u8::read(from)? != 0)
    }
}
