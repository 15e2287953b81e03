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

/// A loaded LLVM. Nothing that it allocates is freed: the process that uses it is short-lived.
pub struct LlvmLibrary(&'static libloading::Library);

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

impl LlvmLibrary {
    pub fn open(path: &Path) -> Result<Self> {
        tracing::debug!("loading LLVM from {}", path.display());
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
        let path =
            CString::new(object.as_os_str().as_bytes()).map_err(|cause| cause.to_string())?;
        let mut message = null_mut();
        let status = call!(self, "LLVMTargetMachineEmitToFile", (machine => Handle, module => Handle, path.as_ptr() => *const c_char, OBJECT_FILE => c_int, &raw mut message => *mut Message) -> c_int);
        check(status, message)
    }

    fn parse(&self, code: &[u8]) -> Result<Handle> {
        let context = call!(self, "LLVMContextCreate", () -> Handle);
        let buffer = call!(self, "LLVMCreateMemoryBufferWithMemoryRangeCopy", (code.as_ptr() => *const u8, code.len() => usize, c"module".as_ptr() => *const c_char) -> Handle);
        let (mut module, mut message) = (null_mut(), null_mut());
        let status = call!(self, "LLVMParseIRInContext", (context => Handle, buffer => Handle, &raw mut module => *mut Handle, &raw mut message => *mut Message) -> c_int);
        check(status, message).map(|()| module)
    }

    /// The processor and its features are among each function's attributes.
    fn machine_for(&self, module: Handle, level: u8) -> Result<Handle> {
        let triple = call!(self, "LLVMGetTarget", (module => Handle) -> Message);
        let family = if text(triple).starts_with("aarch64") { "AArch64" } else { "X86" };
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
            call!(self, format!("LLVMInitialize{family}{part}"), () -> ());
        }
        let (mut target, mut message) = (null_mut(), null_mut());
        let status = call!(self, "LLVMGetTargetFromTriple", (triple => Message, &raw mut target => *mut Handle, &raw mut message => *mut Message) -> c_int);
        check(status, message)?;
        let any = c"".as_ptr();
        let machine = call!(self, "LLVMCreateTargetMachine", (target => Handle, triple => Message, any => *const c_char, any => *const c_char, level.into() => c_uint, POSITION_INDEPENDENT => c_int, 0 => c_int) -> Handle);
        Ok(machine)
    }
}

/// A function of the C API returns 0, or else leaves a message.
fn check(status: c_int, message: Message) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(text(message)) }
}

fn text(message: Message) -> String {
    // SAFETY: LLVM's strings end in a NUL.
    unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned()
}
