//! C++ objects made by hand, through which a test framework tells of its tests.

use crate::abi::frameworks::string_size;
use crate::memory::Memory;
use crate::state;

/// An object of a class that derives from one of the framework's interfaces.
#[repr(C)]
pub struct Object<T> {
    vtable: usize,
    /// The interface's own members, such as Catch2's preferences. Zero asks for nothing.
    inherited: [usize; 7],
    pub own: T,
}

impl<T> Object<T> {
    /// Returns its address. It lives for ever, so its destructors must do nothing. The sanitizer
    /// for undefined behaviour looks for `type_info`.
    pub fn create(type_info: usize, methods: &[*const ()], own: T) -> usize {
        let addresses = methods.iter().map(|method| method.expose_provenance());
        let vtable = Vec::from_iter([0, type_info].into_iter().chain(addresses)).leak();
        let vtable = vtable[2..].as_ptr().expose_provenance();
        Box::into_raw(Box::new(Self { vtable, inherited: [0; 7], own })).expose_provenance()
    }
}

pub trait Listener: Sized {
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
        Object::create(type_info, &methods, self)
    }
}

extern "C" fn method<T: Listener, const SLOT: usize>(this: &Object<T>, argument: usize) -> usize {
    this.own.event(SLOT, argument);
    0
}

/// Calls a function of the framework's that takes up to four words.
///
/// # Safety
/// It must be such a function, and these its arguments. What it does not return is garbage.
pub unsafe fn call(function: usize, arguments: &[usize]) -> usize {
    type Function = extern "C" fn(usize, usize, usize, usize) -> usize;
    let argument = |at: usize| arguments.get(at).copied().unwrap_or(0);
    // SAFETY: the caller vouches for it, and a function ignores registers that it has no use for.
    let function = unsafe { std::mem::transmute::<usize, Function>(function) };
    function(argument(0), argument(1), argument(2), argument(3))
}

/// Reads the framework's objects. Their layout may be another than is expected.
pub fn read<T>(work: impl FnOnce(&mut Reader) -> Option<T>) -> Option<T> {
    state::with(|state| {
        state.memory.forget(0..0, true);
        work(&mut Reader(&mut state.memory))
    })
}

pub struct Reader<'m>(&'m mut Memory);

impl Reader<'_> {
    pub fn word(&mut self, address: usize) -> Option<usize> {
        self.0.word(address).map(|word| word as usize)
    }

    pub fn int(&mut self, address: usize) -> Option<u32> {
        self.0.number(address, 4).map(|number| number as u32)
    }

    /// Up to a NUL, or to `most` bytes.
    pub fn characters(&mut self, start: usize, most: usize) -> Option<String> {
        let mut bytes = Vec::new();
        self.0.text(start, most, &mut bytes)?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The `const char*` at this address.
    pub fn c_string(&mut self, address: usize) -> Option<String> {
        let start = self.word(address)?;
        self.characters(start, usize::MAX)
    }

    /// The `std::string` at this address.
    pub fn string(&mut self, address: usize, size: usize) -> Option<String> {
        match size {
            string_size::LIBCXX if self.word(address)? & 1 == 0 => {
                self.characters(address + 1, usize::MAX)
            }
            string_size::LIBCXX => self.c_string(address + 16),
            _ => self.c_string(address),
        }
    }
}
