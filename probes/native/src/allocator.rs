//! An allocator and memory functions that the program cannot see. Its own may be traced, and a
//! sanitizer's would report what is done here as the program's faults.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_int;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::system;

const ARENA_BYTES: usize = 1 << 20;
const LARGEST_IN_ARENA: usize = 1 << 14;

/// By size, in steps of 16 bytes: the first of a list of freed blocks, or 0.
static FREE: [AtomicUsize; LARGEST_IN_ARENA / 16 + 1] =
    [const { AtomicUsize::new(0) }; LARGEST_IN_ARENA / 16 + 1];
static ARE_LISTS_IN_USE: AtomicBool = AtomicBool::new(false);

/// It never waits: while the lists are in use, blocks are not reused.
fn with_list<T>(size: usize, work: impl FnOnce(&AtomicUsize) -> Option<T>) -> Option<T> {
    (!ARE_LISTS_IN_USE.swap(true, Acquire)).then_some(())?;
    let result = work(&FREE[size.div_ceil(16)]);
    ARE_LISTS_IN_USE.store(false, Release);
    result
}

struct Allocator(AtomicUsize);

#[global_allocator]
static ALLOCATOR: Allocator = Allocator(AtomicUsize::new(0));

// SAFETY: each block is a range of fresh pages that is handed out again only once it is freed.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let size = layout.size().next_multiple_of(16);
        if layout.size() > LARGEST_IN_ARENA || layout.align() > 16 {
            return system::pages(size);
        }
        let reuse = |list: &AtomicUsize| {
            let block = Some(list.load(Relaxed)).filter(|&block| block != 0)?;
            // SAFETY: a freed block begins with the address of the next.
            list.store(unsafe { (block as *const usize).read() }, Relaxed);
            Some(block as *mut u8)
        };
        if let Some(block) = with_list(size, reuse) {
            return block;
        }
        // An arena is aligned to its size, so a position tells how much room is left.
        let fits = |next: usize| {
            !next.is_multiple_of(ARENA_BYTES) && next % ARENA_BYTES + size <= ARENA_BYTES
        };
        let taken = self.0.fetch_update(Relaxed, Relaxed, |next| fits(next).then_some(next + size));
        taken.unwrap_or_else(|_| {
            let start =
                system::pages(2 * ARENA_BYTES).expose_provenance().next_multiple_of(ARENA_BYTES);
            self.0.store(if start == 0 { 0 } else { start + size }, Relaxed);
            start
        }) as *mut u8
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        if layout.size() > LARGEST_IN_ARENA || layout.align() > 16 {
            // SAFETY: such a block is a mapping of its own.
            unsafe { system::munmap(start.cast(), layout.size()) };
            return;
        }
        with_list(layout.size(), |list| {
            // SAFETY: the block is no longer in use, and has room for a word.
            unsafe { start.cast::<usize>().write(list.load(Relaxed)) };
            list.store(start.expose_provenance(), Relaxed);
            Some(())
        });
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned(u128);

// Volatile accesses keep the compiler from turning these loops into calls of themselves.

#[unsafe(no_mangle)]
unsafe extern "C" fn memcpy(to: *mut u8, from: *const u8, count: usize) -> *mut u8 {
    let whole = count / 16 * 16;
    // SAFETY: the caller gives that many bytes at both ends.
    unsafe {
        for at in (0..whole).step_by(16) {
            to.add(at).cast::<Unaligned>().write_volatile(from.add(at).cast::<Unaligned>().read());
        }
        (whole..count).for_each(|at| to.add(at).write_volatile(from.add(at).read()));
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memmove(to: *mut u8, from: *const u8, count: usize) -> *mut u8 {
    // SAFETY: the caller gives that many bytes at both ends.
    let copy = |at| unsafe { to.add(at).write_volatile(from.add(at).read()) };
    if to.addr() < from.addr() {
        (0..count).for_each(copy)
    } else {
        (0..count).rev().for_each(copy)
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memset(to: *mut u8, byte: c_int, count: usize) -> *mut u8 {
    let (whole, pattern) = (count / 16 * 16, u128::from_ne_bytes([byte as u8; 16]));
    // SAFETY: the caller gives that many bytes.
    unsafe {
        for at in (0..whole).step_by(16) {
            to.add(at).cast::<Unaligned>().write_volatile(Unaligned(pattern));
        }
        (whole..count).for_each(|at| to.add(at).write_volatile(byte as u8));
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, count: usize) -> c_int {
    // SAFETY: the caller gives that many bytes on both sides.
    let byte = |side: *const u8, at| c_int::from(unsafe { side.add(at).read_volatile() });
    (0..count).map(|at| byte(left, at) - byte(right, at)).find(|&order| order != 0).unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bcmp(left: *const u8, right: *const u8, count: usize) -> c_int {
    // SAFETY: as for `memcmp`.
    unsafe { memcmp(left, right, count) }
}
