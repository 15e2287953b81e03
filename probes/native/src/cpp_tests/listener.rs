//! C++ objects made by hand, through which a test framework tells of its tests, and the
//! reading of its own objects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use crate::abi::frameworks::string_size;
use crate::memory::{LONGEST_TEXT, MemoryReader};
use crate::state;
use crate::test_runs::{self, add_alias};

/// An object of a class that derives from one of the framework's interfaces.
#[repr(C)]
pub struct CppObject<T> {
    vtable: usize,
    /// The interface's own members, such as Catch2's preferences. Zero asks for nothing.
    inherited: [usize; 7],
    pub own: T,
}

impl<T> CppObject<T> {
    /// Returns its address. It lives for ever, so its destructors must do nothing. The sanitizer
    /// for undefined behaviour looks for `type_info`.
    pub fn create(type_info: usize, methods: &[*const ()], own: T) -> usize {
        let addresses = methods.iter().map(|method| method.expose_provenance());
        let vtable = Vec::from_iter([0, type_info].into_iter().chain(addresses)).leak();
        let vtable = vtable[2..].as_ptr().expose_provenance();
        Box::into_raw(Box::new(Self { vtable, inherited: [0; 7], own })).expose_provenance()
    }
}

pub trait CppListener: Sized {
    /// The virtual method in this slot was called. `argument` is its first, if it has any.
    fn event(&self, slot: usize, argument: usize);

    /// Returns the address of an object that hands all its calls to `event`.
    fn into_object(self, type_info: usize) -> usize {
        macro_rules! methods {
            ($($slot:literal)*) => { [$(method::<Self, $slot> as *const ()),*] };
        }
        let methods = methods!(
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
        );
        CppObject::create(type_info, &methods, self)
    }
}

extern "C" fn method<T: CppListener, const SLOT: usize>(
    this: &CppObject<T>,
    argument: usize,
) -> usize {
    this.own.event(SLOT, argument);
    0
}

/// Calls a function of the framework's that takes up to four words.
///
/// # Safety
/// It must be such a function, and these its arguments. What it does not return is garbage.
pub unsafe fn call(function: usize, arguments: &[usize]) -> usize {
    type CppFunction = extern "C" fn(usize, usize, usize, usize) -> usize;
    let argument = |at: usize| arguments.get(at).copied().unwrap_or(0);
    // SAFETY: the caller vouches for it, and a function ignores registers that it has no use for.
    let function = unsafe { std::mem::transmute::<usize, CppFunction>(function) };
    function(argument(0), argument(1), argument(2), argument(3))
}

/// Reads from the framework's objects. Their layout may be another than is expected.
fn read<T>(work: impl FnOnce(&mut MemoryReader) -> Option<T>) -> Option<T> {
    state::with(|state| {
        state.memory.forget(0..0, true);
        work(&mut state.memory)
    })
}

pub fn read_word(address: usize) -> Option<usize> {
    read(|memory| memory.word(address)).map(|word| word as usize)
}

pub fn read_int(address: usize) -> Option<u32> {
    read(|memory| memory.number(address, 4)).map(|number| number as u32)
}

/// Up to a NUL, or to `most` bytes.
pub fn read_text(start: usize, most: usize) -> Option<String> {
    let mut bytes = Vec::new();
    read(|memory| memory.text(start, most.min(LONGEST_TEXT), &mut bytes))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The `const char*` at this address.
pub fn read_c_string(address: usize) -> Option<String> {
    read_text(read_word(address)?, usize::MAX)
}

/// The `std::string` at this address.
pub fn read_string(address: usize, size: usize) -> Option<String> {
    match size {
        string_size::LIBCXX if read_word(address)? & 1 == 0 => read_text(address + 1, usize::MAX),
        string_size::LIBCXX => read_c_string(address + 16),
        _ => read_c_string(address),
    }
}

/// By the name of a run: the files and lines of the cases that would have it.
static LOCATIONS: Mutex<BTreeMap<String, BTreeSet<(String, u32)>>> = Mutex::new(BTreeMap::new());

/// A test case of Catch2 or doctest, whose own name need not be unique.
pub struct CppTestCase {
    pub file: String,
    pub line: u32,
    /// Empty if it is in none.
    pub suite: String,
    pub name: String,
}

impl CppTestCase {
    /// The path of a file depends on where it was built.
    fn run_name(&self) -> String {
        let file = self.file.rsplit('/').next().unwrap_or_default();
        let separator = if self.suite.is_empty() { "" } else { "::" };
        format!("{file}::{}{separator}{}", self.suite, self.name)
    }

    pub fn register(self) {
        let mut locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
        locations.entry(self.run_name()).or_default().insert((self.file, self.line));
    }

    /// Cases of one name are numbered as they are written, since they may run in any order.
    pub fn begin(self) {
        let (mut name, own) = (self.run_name(), (self.file, self.line));
        let locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
        let places = locations.get(&name).filter(|places| places.contains(&own));
        let earlier = places.map_or(0, |places| places.range(..&own).count());
        drop(locations);
        if earlier > 0 {
            name += &format!(" ({})", earlier + 1);
        }
        test_runs::begin(name.as_bytes());
        add_alias(&own.0, &self.name);
        add_alias("", &self.name);
    }
}
