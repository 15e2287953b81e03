//! What is needed of the C library.

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_uint, c_void};
use std::ptr;

type Handler = extern "C" fn();

unsafe extern "C" {
    fn mmap(_: *mut c_void, _: usize, _: c_int, _: c_int, _: c_int, _: i64) -> *mut c_void;
    pub fn munmap(start: *mut c_void, length: usize) -> c_int;
    fn syscall(number: c_long, ...) -> c_long;
    fn dlsym(library: *const c_void, name: *const c_char) -> usize;
    safe fn dladdr(address: usize, about: &mut [usize; 4]) -> c_int;
    fn setenv(name: *const c_char, value: *const c_char, overwrite: c_int) -> c_int;
    pub safe fn __errno_location() -> *mut c_int;
    pub safe fn getauxval(kind: u64) -> usize;
    pub safe fn sbrk(increment: isize) -> usize;
    pub safe fn pthread_self() -> usize;
    pub safe fn pthread_setcancelstate(state: c_int, old: &mut c_int) -> c_int;
    pub safe fn pthread_atfork(before: Handler, parent: Handler, child: Handler) -> c_int;
    pub safe fn pthread_key_create(key: &mut c_uint, at_exit: extern "C" fn(usize)) -> c_int;
    pub safe fn pthread_key_delete(key: c_uint) -> c_int;
    pub safe fn pthread_getspecific(key: c_uint) -> usize;
    pub safe fn pthread_setspecific(key: c_uint, value: usize) -> c_int;
    pub safe static __libc_stack_end: usize;
    pub fn fork() -> c_int;
}

const READ_AND_WRITE: c_int = 1 | 2;
const PRIVATE_AND_ANONYMOUS: c_int = 2 | 0x20;
const PROCESS_VM_READV: c_long = if cfg!(target_arch = "x86_64") { 310 } else { 270 };

/// Zeroed pages, or null.
pub fn pages(bytes: usize) -> *mut u8 {
    // SAFETY: a new mapping changes no memory in use.
    let start =
        unsafe { mmap(ptr::null_mut(), bytes, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS, -1, 0) };
    if start.addr() == usize::MAX { ptr::null_mut() } else { start.cast() }
}

/// Copies from an address that may be bad. The kernel checks it, so no signal is raised.
pub fn copy_from(process: u32, address: usize, into: &mut [u8]) -> bool {
    let (local, remote) = ([into.as_mut_ptr().addr(), into.len()], [address, into.len()]);
    let (process, one, none): (c_long, c_long, c_long) = (process.into(), 1, 0);
    // SAFETY: it writes only to `into`.
    let copied = unsafe { syscall(PROCESS_VM_READV, process, &local, one, &remote, one, none) };
    copied == into.len() as c_long
}

/// The address of a function of the program or its libraries, or 0.
pub fn find(name: &CStr) -> usize {
    // SAFETY: the name ends in a NUL.
    unsafe { dlsym(ptr::null(), name.as_ptr()) }
}

/// Where the program or library that holds an address starts.
pub fn module_of(address: usize) -> Option<usize> {
    let mut about = [0; 4];
    (dladdr(address, &mut about) != 0).then_some(about[1])
}

/// The program's children inherit it. This may call `malloc`, so the state must not be held.
pub fn set_variable(name: &str, value: impl Into<Vec<u8>>) {
    if let (Ok(name), Ok(value)) = (CString::new(name), CString::new(value)) {
        // SAFETY: both end in a NUL.
        unsafe { setenv(name.as_ptr(), value.as_ptr(), 1) };
    }
}
