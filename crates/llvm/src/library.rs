//! The LLVM that a compiler comes with, loaded to read its bitcode and to make objects from text.

#![allow(unsafe_code, reason = "it calls LLVM's C API")]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;

type Handle = *mut c_void;
type Message = *mut c_char;
type Result<T> = std::result::Result<T, String>;

const POSITION_INDEPENDENT: c_int = 2;
const OBJECT_FILE: c_int = 1;

/// Nothing that it allocates is freed: the process that uses it is short-lived.
pub struct Library(&'static libloading::Library);

/// Calls a function of the C API, given with the types of its arguments and result.
macro_rules! call {
    ($library:expr, $name:expr, ($($argument:expr => $kind:ty),*) -> $result:ty) => {{
        let name: &str = &$name;
        // SAFETY: each use gives the signature that LLVM's headers declare, and live arguments.
        unsafe {
            let function = $library.0.get::<unsafe extern "C" fn($($kind),*) -> $result>(name.as_bytes());
            function.map_err(|cause| cause.to_string())?($($argument),*)
        }
    }};
}

impl Library {
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: loading it runs only the constructors that its compiler runs too.
        let library = unsafe { libloading::Library::new(path) };
        Ok(Self(Box::leak(Box::new(library.map_err(|cause| cause.to_string())?))))
    }

    pub fn text_of(&self, bitcode: &[u8]) -> Result<String> {
        let module = self.parse(bitcode)?;
        Ok(text(call!(self, "LLVMPrintModuleToString", (module => Handle) -> Message)))
    }

    /// Compiles text or bitcode, at a level of optimisation from 0 to 3.
    pub fn compile(&self, code: &[u8], level: u8, object: &Path) -> Result<()> {
        let module = self.parse(code)?;
        let machine = self.machine_for(module, level)?;
        let passes = CString::new(format!("default<O{level}>")).expect("it has no NUL");
        let options = call!(self, "LLVMCreatePassBuilderOptions", () -> Handle);
        let error = call!(self, "LLVMRunPasses", (module => Handle, passes.as_ptr() => *const c_char, machine => Handle, options => Handle) -> Handle);
        if !error.is_null() {
            return Err(text(call!(self, "LLVMGetErrorMessage", (error => Handle) -> Message)));
        }
        let path = CString::new(object.as_os_str().as_bytes()).map_err(|it| it.to_string())?;
        checked(|message| {
            Ok(
                call!(self, "LLVMTargetMachineEmitToFile", (machine => Handle, module => Handle, path.as_ptr() => *const c_char, OBJECT_FILE => c_int, message => *mut Message) -> c_int),
            )
        })
    }

    fn parse(&self, code: &[u8]) -> Result<Handle> {
        let context = call!(self, "LLVMContextCreate", () -> Handle);
        let buffer = call!(self, "LLVMCreateMemoryBufferWithMemoryRangeCopy", (code.as_ptr() => *const u8, code.len() => usize, c"module".as_ptr() => *const c_char) -> Handle);
        let mut module = null_mut();
        checked(|message| {
            Ok(
                call!(self, "LLVMParseIRInContext", (context => Handle, buffer => Handle, &raw mut module => *mut Handle, message => *mut Message) -> c_int),
            )
        })?;
        Ok(module)
    }

    /// The processor and its features are among each function's attributes.
    fn machine_for(&self, module: Handle, level: u8) -> Result<Handle> {
        let triple = call!(self, "LLVMGetTarget", (module => Handle) -> Message);
        let family = if text(triple).starts_with("aarch64") { "AArch64" } else { "X86" };
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
            call!(self, format!("LLVMInitialize{family}{part}"), () -> ());
        }
        let mut target = null_mut();
        checked(|message| {
            Ok(
                call!(self, "LLVMGetTargetFromTriple", (triple => Message, &raw mut target => *mut Handle, message => *mut Message) -> c_int),
            )
        })?;
        let any = c"".as_ptr();
        Ok(
            call!(self, "LLVMCreateTargetMachine", (target => Handle, triple => Message, any => *const c_char, any => *const c_char, level.into() => c_uint, POSITION_INDEPENDENT => c_int, 0 => c_int) -> Handle),
        )
    }
}

/// Runs a function that returns 0, or else leaves a message.
fn checked(function: impl FnOnce(*mut Message) -> Result<c_int>) -> Result<()> {
    let mut message = null_mut();
    if function(&raw mut message)? == 0 { Ok(()) } else { Err(text(message)) }
}

fn text(message: Message) -> String {
    // SAFETY: LLVM's strings end in a NUL.
    unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned()
}
