//! Makes traced code read, compare and hash as the plain code that it stands for.
//!
//! So numba compiles, and cloudpickle saves, what the user wrote. The object itself stays the one
//! that runs, so `frame.f_code is function.__code__` holds.

use std::ffi::c_int;
use std::sync::OnceLock;

use crate::api::{self, Fallible, Object};
use crate::intercept::{self, CodeHandler};
use crate::object::PyType;
use crate::state::plain_code;

/// What the probes change. The handler decides which code these are read from.
const BYTECODE_ATTRIBUTES: [&[u8]; 12] = [
    b"co_code",
    b"co_consts",
    b"co_names",
    b"co_stacksize",
    b"co_exceptiontable",
    b"co_linetable",
    b"co_lnotab",
    b"co_lines",
    b"co_positions",
    b"co_branches",
    b"_co_code_adaptive",
    b"replace",
];

struct CodeSlots {
    getattro: api::GetAttribute,
    hash: api::Hash,
    richcompare: api::Compare,
}

static ORIGINAL: OnceLock<CodeSlots> = OnceLock::new();

pub fn install() -> Option<()> {
    if ORIGINAL.get().is_some() {
        return Some(());
    }
    // SAFETY: a built-in type is writable, and the program has no other thread yet.
    let body = unsafe { &mut *PyType::of(&api::PyCode_Type).body_pointer() };
    let slots = CodeSlots {
        getattro: body.getattro.replace(attribute)?,
        hash: body.hash.replace(hash)?,
        richcompare: body.richcompare.replace(compare)?,
    };
    ORIGINAL.set(slots).ok()
}

extern "C" fn attribute(code: Object, name: Object) -> Fallible {
    let word = name.ascii().unwrap_or_default();
    let mut source = code;
    if let Some(plain) = plain_code(code) {
        if !BYTECODE_ATTRIBUTES.contains(&word) {
            source = if word.starts_with(b"__") { code } else { plain };
        } else if let Some(value) = intercept::ask(CodeHandler::CodeAttribute, code, name)? {
            return value.into_returned();
        }
    }
    // SAFETY: it is code.
    unsafe { (ORIGINAL.get()?.getattro)(source, name) }
}

extern "C" fn hash(code: Object) -> isize {
    // SAFETY: it is code.
    ORIGINAL.get().map_or(0, |slots| unsafe { (slots.hash)(plain_code(code).unwrap_or(code)) })
}

extern "C" fn compare(left: Object, right: Object, operator: c_int) -> Fallible {
    let [left, right] = [left, right].map(|code| plain_code(code).unwrap_or(code));
    // SAFETY: the original checks the types itself.
    unsafe { (ORIGINAL.get()?.richcompare)(left, right, operator) }
}
