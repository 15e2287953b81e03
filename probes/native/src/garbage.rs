//! Tells what must not become a fact: addresses, and memory that is not yet set or was freed.
//!
//! New memory is filled with a pattern, and a value that still has it is unreadable. In a block from
//! the allocator, words that are zero stay so, since programs come to depend on that by accident.

use std::ffi::c_void;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::system::{self, find, module_of};

/// It is in no UTF-8 text, and as a pointer it leads nowhere.
pub const UNSET: u8 = 0xf7;
const UNSET_WORD: u64 = u64::from_ne_bytes([UNSET; 8]);
const MOST_BYTES_FILLED: usize = 1 << 16;
/// How far from a known address an integer counts as an address, and a piece of one as such a piece.
const NEAR: usize = 1 << 36;
const VERY_NEAR: usize = 1 << 26;

/// Addresses in the stack, the heap, the libraries and the program.
static KNOWN_ADDRESSES: [AtomicUsize; 4] = [const { AtomicUsize::new(0) }; 4];
/// What glibc writes into the second word of a small block that is freed.
static FREED_MARK: AtomicUsize = AtomicUsize::new(0);
/// Functions that the process may have, or 0.
static USABLE_SIZE: AtomicUsize = AtomicUsize::new(0);
static IS_POISONED: AtomicUsize = AtomicUsize::new(0);
static TEST_SHADOW: AtomicUsize = AtomicUsize::new(0);
static SWITCH_CHECKS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

unsafe extern "C" {
    fn malloc(size: usize) -> *mut usize;
    fn free(block: *mut c_void);
}

pub fn prepare(program: usize) {
    let (stack, library) = ((&raw const program).addr(), (&raw const KNOWN_ADDRESSES).addr());
    let addresses = [stack, system::sbrk(0), library, program];
    KNOWN_ADDRESSES.iter().zip(addresses).for_each(|(slot, address)| slot.store(address, Relaxed));
    IS_POISONED.store(find(c"__asan_address_is_poisoned"), Relaxed);
    TEST_SHADOW.store(find(c"__msan_test_shadow"), Relaxed);
    SWITCH_CHECKS[0].store(find(c"__msan_scoped_disable_interceptor_checks"), Relaxed);
    SWITCH_CHECKS[1].store(find(c"__msan_scoped_enable_interceptor_checks"), Relaxed);
    let [allocator, usable_size, library] =
        [c"malloc", c"malloc_usable_size", c"gnu_get_libc_version"].map(find);
    if module_of(allocator) == module_of(usable_size) {
        USABLE_SIZE.store(usable_size, Relaxed);
    }
    if module_of(allocator) == module_of(library) {
        // SAFETY: glibc keeps a block this small mapped when it is freed.
        unsafe {
            let block = std::hint::black_box(malloc(16));
            free(block.cast());
            FREED_MARK.store(std::hint::black_box(block).add(1).read_volatile(), Relaxed);
        }
    }
    // A name that was not found would otherwise be the program's next `dlerror`.
    find(c"malloc");
}

/// Calls a function that was looked up, if it was found.
fn call(function: &AtomicUsize, first: usize, second: usize) -> Option<isize> {
    // SAFETY: it is 0, or a function that takes up to two words and only looks at memory's state.
    let function: Option<extern "C" fn(usize, usize) -> isize> =
        unsafe { std::mem::transmute(function.load(Relaxed)) };
    Some(function?(first, second))
}

/// MemorySanitizer does not see this library's stores, so it would take its buffers for unset.
pub fn unchecked<T>(work: impl FnOnce() -> T) -> T {
    call(&SWITCH_CHECKS[0], 0, 0);
    let result = work();
    call(&SWITCH_CHECKS[1], 0, 0);
    result
}

fn is_within(distance: usize, word: u64) -> bool {
    let is_near = |known: usize| known.abs_diff(word as usize) < distance && known > NEAR * 2;
    word >> 32 != 0 && KNOWN_ADDRESSES.iter().any(|known| is_near(known.load(Relaxed)))
}

/// Whether a number is an address, or was never set.
#[inline(always)]
pub fn is_garbage(word: u64) -> bool {
    word as u32 == UNSET_WORD as u32 || (1..1 << 8).contains(&(word >> 40)) && is_within(NEAR, word)
}

/// Whether these bits of a bit-field's storage were never set. A few have the pattern by chance.
pub fn is_unset_bit_field(storage: u128, first: u64, count: u64) -> bool {
    let differences = (storage ^ u128::from_ne_bytes([UNSET; 16])) >> first;
    count > 4 && u64::from(differences.trailing_zeros()) >= count
}

/// Whether the pieces of this word in memory are those of an address.
pub fn holds_an_address(word: u64) -> bool {
    is_within(VERY_NEAR, word)
}

/// Whether a sanitizer knows these bytes to be freed, out of bounds or unset.
pub fn is_known_bad(address: usize, size: usize) -> bool {
    call(&IS_POISONED, address, 0).is_some_and(|answer| answer as i32 != 0)
        || call(&TEST_SHADOW, address, size).is_some_and(|offset| offset >= 0)
}

/// Whether blocks come from glibc, which keeps each one's size before it.
pub fn is_glibcs_allocator() -> bool {
    FREED_MARK.load(Relaxed) != 0
}

/// Whether glibc has the block in one of its lists of free ones.
pub fn is_freed(block: usize, mut word_at: impl FnMut(usize) -> Option<u64>) -> bool {
    let mark = FREED_MARK.load(Relaxed) as u64;
    let mut check = || {
        (mark != 0 && block.is_multiple_of(16)).then_some(())?;
        let (first, second) = (word_at(block)?, word_at(block + 8)?);
        let mut is_linked = || {
            holds_an_address(first)
                && holds_an_address(second)
                && word_at(first as usize + 24) == Some(block as u64 - 16)
        };
        Some(second == mark || first == block as u64 >> 12 || is_linked())
    };
    check().unwrap_or(false)
}

pub extern "C" fn declare(start: *mut u8, size: usize) {
    // SAFETY: the variable has that many bytes, and nothing in them yet.
    unsafe { start.write_bytes(UNSET, size.min(MOST_BYTES_FILLED)) };
}

pub extern "C" fn resize(block: usize) -> usize {
    match block {
        0 => 0,
        _ => call(&USABLE_SIZE, block, 0).map_or(usize::MAX, |size| size as usize),
    }
}

pub extern "C" fn allocate(block: *mut u8, size: usize, in_use: usize, is_mallocs: usize) {
    if block.is_null() {
        return;
    }
    // A later `realloc` keeps the spare room at the end too.
    let usable = (is_mallocs != 0).then(|| call(&USABLE_SIZE, block.addr(), 0)).flatten();
    let size = usable.map_or(size, |usable| usable as usize);
    let end = size.min(in_use.saturating_add(MOST_BYTES_FILLED));
    for at in (in_use..end).step_by(8) {
        // SAFETY: these bytes of the block are new, and nothing else has seen it yet.
        unsafe {
            let (start, count) = (block.add(at), (end - at).min(8));
            if count == 8 && start.cast::<u64>().read_unaligned() != 0 {
                start.cast::<u64>().write_unaligned(UNSET_WORD);
            } else if count < 8 && (0..count).any(|at| start.add(at).read() != 0) {
                start.write_bytes(UNSET, count);
            }
        }
    }
}
