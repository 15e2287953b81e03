//! The Python type whose operators are the probes.
//!
//! An operator on a constant is the cheapest way into native code. Unlike a call, it does not count
//! against the recursion limit, show in a profile, or need a name that the program could see.
//! `rewriter/placeholders.py` says which operator each action is used with.

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use runsayer_wire::call_end;
use runsayer_wire::outcome::{FALSE, RAN, TRUE, UNDECIDED};

use crate::api::{self, Fallible, Object, Owned, PySlot, TypeSpec};
use crate::frames::PyFunction;
use crate::probe::{Firing, SiteProbe};
use crate::{calls, interpreter, journal, state, summary};

mod action {
    pub const MARK: u8 = 0;
    pub const VALUE: u8 = 1;
    pub const VALUE_AS_FILTER: u8 = 2;
    pub const FIELD: u8 = 3;
    pub const TEST: u8 = 4;
    pub const OPERAND: u8 = 5;
    pub const FUNCTION: u8 = 6;
    pub const RESULT: u8 = 7;
    pub const RAISE: u8 = 8;
    pub const LOOP: u8 = 9;
    pub const COMPARE: u8 = 10;
    pub const COMPARE_AS_TEST: u8 = 11;
    pub const DIVIDE: u8 = 12;
    pub const PAUSE: u8 = 13;
    pub const RESUME: u8 = 14;
    pub const DELEGATE: u8 = 15;
}

/// After the six rich comparisons.
const IN: u8 = 6;
const NOT_IN: u8 = 7;
/// Bits of the operator of a result or a raise.
const ALSO_LEAVES: u8 = 1;
const SKIPS_ASSERTION_ERRORS: u8 = 2;
/// Bits of the operator of a function.
const SPLITS: u8 = 1;
const IS_GENERATOR: u8 = 2;
const IS_ASYNC: u8 = 4;

/// What follows the header of a site object.
pub struct SiteObject {
    pub probe: SiteProbe,
    pub action: u8,
    pub operator: u8,
    /// The names that lead to a field, or those of a function's parameters, as a tuple.
    pub path: Object,
}

pub fn create_type() -> Fallible {
    let slots = [
        PySlot(5, subscript as *const c_void),
        PySlot(30, negative as *const c_void),
        PySlot(32, positive as *const c_void),
        PySlot(0, ptr::null()),
    ];
    let spec = TypeSpec {
        name: c"_runsayer.Site".as_ptr(),
        basicsize: (interpreter::get().header + size_of::<SiteObject>()) as c_int,
        itemsize: 0,
        flags: 1 << 18,
        slots: slots.as_ptr(),
    };
    // SAFETY: each slot's function has that slot's signature, and the name is never freed.
    unsafe { api::PyType_FromSpec(&spec) }
}

/// # Safety
/// `kind` is what `create_type` made.
pub unsafe fn create(kind: Object, site: SiteObject) -> Fallible {
    api::Py_IncRef(site.path);
    // SAFETY: the type has room for it.
    unsafe {
        let object = api::PyType_GenericAlloc(kind, 0)?;
        if site.action == action::FUNCTION {
            site.probe.function.entry.set(object.returned());
            site.probe
                .function
                .parameters
                .set(Some(site.path).filter(|_| site.operator & SPLITS != 0));
        }
        object.body::<SiteObject>(0).write(site);
        Some(object)
    }
}

#[inline(always)]
fn fire(site: Object, firing: Firing) {
    // SAFETY: it is a site object, and whoever has the state has every probe.
    unsafe {
        let mut probe = NonNull::new_unchecked(&raw mut (*site.body::<SiteObject>(0)).probe);
        if !(journal::is_open() && journal::takes(probe, firing)) {
            state::with(
                #[inline(always)]
                move |state| probe.as_mut().fire(state, firing),
            );
        }
    }
}

#[inline(always)]
fn action_of(site: Object) -> (u8, u8) {
    // SAFETY: it is a site object, and these two never change.
    unsafe { ((*site.body::<SiteObject>(0)).action, (*site.body::<SiteObject>(0)).operator) }
}

#[inline(always)]
fn test(site: Object, value: Object) -> Fallible {
    let truth = value == Object::bool(true)
        || value != Object::bool(false) && u32::try_from(api::PyObject_IsTrue(value)).ok()? != 0;
    fire(site, Firing::Outcome(usize::from(truth)));
    Object::bool(truth).returned()
}

fn note_truth(site: Object, value: Object) {
    let outcome = summary::truth(value).map_or(UNDECIDED, usize::from);
    fire(site, Firing::Outcome(outcome));
}

extern "C" fn subscript(site: Object, value: Object) -> Fallible {
    match action_of(site).0 {
        action::COMPARE | action::COMPARE_AS_TEST | action::DIVIDE => return operate(site, value),
        action::VALUE => fire(site, Firing::Value(value)),
        action::TEST => return test(site, value),
        action::FUNCTION => {
            if function_of(site).parameters.get().is_some() {
                let [is_generator, is_async] =
                    [IS_GENERATOR, IS_ASYNC].map(|bit| action_of(site).1 & bit != 0);
                calls::begin(function_of(site), value.tuple_items(), is_generator, is_async)?;
            }
            fire(site, Firing::Enter(value));
        }
        action::RESULT => {
            fire(site, Firing::Result(value));
            note_outcome(site, call_end::RETURNED, value);
            leave_if_final(site)?;
        }
        action::PAUSE..=action::DELEGATE => return step_generator(site, value),
        action::OPERAND => note_truth(site, value),
        action::FIELD => field(site, value),
        action::VALUE_AS_FILTER => {
            fire(site, Firing::Value(value));
            return Object::bool(true).returned();
        }
        action::LOOP => {
            // The frame gets its object here, where collecting garbage does no harm.
            api::PyEval_GetFrame();
            fire(site, Firing::StartLoop);
        }
        _ => fire(site, Firing::Outcome(RAN)),
    }
    value.returned()
}

#[inline(always)]
fn function_of(site: Object) -> &'static PyFunction {
    // SAFETY: it is a site object, and its function never changes.
    unsafe { (*site.body::<SiteObject>(0)).probe.function }
}

#[inline(always)]
fn note_outcome(site: Object, how: u8, value: Object) {
    if function_of(site).parameters.get().is_some() && !journal::is_open() {
        calls::note_outcome(how, value);
    }
}

#[inline(always)]
fn leave_if_final(site: Object) -> Option<()> {
    let entry = function_of(site).entry.get().filter(|_| action_of(site).1 & ALSO_LEAVES != 0);
    entry.map_or(Some(()), leave)
}

#[inline(always)]
fn leave(entry: Object) -> Option<()> {
    if journal::is_open() && function_of(entry).parameters.get().is_some() && journal::end() {
        return Some(());
    }
    fire(entry, Firing::Leave);
    function_of(entry).parameters.get().map_or(Some(()), |names| calls::end(names.tuple_items()))
}

/// Around each `yield` of a function whose outermost calls become runs.
#[inline(never)]
fn step_generator(site: Object, value: Object) -> Fallible {
    match (calls::of_this_frame(), action_of(site).0) {
        (None, _) => {}
        (Some(call), action::PAUSE) => calls::pause(call, value)?,
        (Some(call), action::RESUME) => calls::resume(call)?,
        (Some(call), _) => return calls::delegate(call, value),
    }
    value.returned()
}

#[inline(never)]
fn field(site: Object, owner: Object) {
    // SAFETY: it is a site object, and the path never changes.
    let path = unsafe { (*site.body::<SiteObject>(0)).path }.tuple_items();
    match path.iter().try_fold(Owned::of(owner), |owner, &name| owner.plain_field(name)) {
        Some(value) => fire(site, Firing::Value(*value)),
        None => fire(site, Firing::Unreadable),
    }
}

extern "C" fn positive(site: Object) -> Fallible {
    match action_of(site).0 {
        action::MARK => fire(site, Firing::Outcome(RAN)),
        action::LOOP => fire(site, Firing::TurnLoop),
        action::RAISE => {
            raised(site);
            leave_if_final(site)?;
        }
        _ => fire(site, Firing::Outcome(TRUE)),
    }
    Object::bool(true).returned()
}

extern "C" fn negative(site: Object) -> Fallible {
    match action_of(site).0 {
        action::FUNCTION => leave(site)?,
        action::LOOP => fire(site, Firing::ExhaustLoop),
        _ => fire(site, Firing::Outcome(FALSE)),
    }
    Object::bool(false).returned()
}

#[cold]
fn raised(site: Object) {
    journal::record_in_full();
    let (mut kind, mut error, mut trace) = (None, None, None);
    api::PyErr_GetExcInfo(&mut kind, &mut error, &mut trace);
    let [kind, error, _trace] = [kind, error, trace].map(Owned::new);
    let (Some(kind), Some(error)) = (kind, error) else { return };
    let is_skipped = action_of(site).1 & SKIPS_ASSERTION_ERRORS != 0
        && api::PyErr_GivenExceptionMatches(*kind, api::PyExc_AssertionError) != 0;
    // Closing a generator is no error.
    if *kind == api::PyExc_GeneratorExit {
        return;
    }
    if !is_skipped {
        fire(site, Firing::Result(*error));
    }
    note_outcome(site, call_end::RAISED, *error);
}

/// `site[left:right]` does the operation itself, so that one probe sees both operands and the result.
#[inline(always)]
fn operate(site: Object, slice: Object) -> Fallible {
    if !slice.kind().is(&api::PySlice_Type) {
        api::PyErr_SetNone(api::PyExc_ValueError);
        return None;
    }
    // SAFETY: a slice begins with its start and its stop.
    let [left, right] = unsafe { slice.body::<[Object; 2]>(0).read() };
    let (action, operator) = action_of(site);
    fire(site, Firing::Operands(left, right));
    let result = Owned::new(match (action, operator) {
        (action::DIVIDE, 0) => api::PyNumber_TrueDivide(left, right),
        (action::DIVIDE, 1) => api::PyNumber_FloorDivide(left, right),
        (action::DIVIDE, 2) => api::PyNumber_Remainder(left, right),
        (action::DIVIDE, _) => api::PyNumber_Multiply(left, right),
        (_, IN | NOT_IN) => {
            let found = u32::try_from(api::PySequence_Contains(right, left)).ok()? != 0;
            Object::bool(found == (operator == IN)).returned()
        }
        _ => compare(left, right, operator.into()),
    })?;
    match action {
        action::COMPARE_AS_TEST => return test(site, *result),
        action::COMPARE => note_truth(site, *result),
        _ => fire(site, Firing::Value(*result)),
    }
    result.into_returned()
}

#[inline(always)]
fn compare(left: Object, right: Object, operator: c_int) -> Fallible {
    let kind = left.kind();
    let is_basic =
        [&api::PyLong_Type, &api::PyUnicode_Type, &api::PyFloat_Type].map(|basic| kind.is(basic));
    // From 3.11 on the interpreter compares these without checking the recursion limit, too.
    let is_direct =
        kind == right.kind() && is_basic.contains(&true) && interpreter::get().minor >= 11;
    match kind.body().richcompare {
        // SAFETY: both operands are of the function's type.
        Some(direct) if is_direct => unsafe { direct(left, right, operator) },
        _ => api::PyObject_RichCompare(left, right, operator),
    }
}
