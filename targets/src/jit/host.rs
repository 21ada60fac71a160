//! What the process around the JIT provides: libraries, exit handlers, the unwinder and the command line.

use std::arch::naked_asm;
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::null_mut;

pub type Handler = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    static mut environ: *mut *mut c_char;

    /// Registers an exit handler of the library that `handle` stands for.
    pub fn __cxa_atexit(handler: *const u8, argument: *const u8, handle: *const u8) -> c_int;
    /// Runs a library's exit handlers, and forgets those and its fork handlers.
    pub fn __cxa_finalize(handle: *const u8);
    /// Registers a handler for the end of this thread.
    pub fn __cxa_thread_atexit_impl(handler: Handler, argument: *mut c_void, handle: *const u8) -> c_int;
    pub fn __register_frame(table: *const u8);
    pub fn __deregister_frame(table: *const u8);
}

/// Handles for `dlsym`, in the order of the search.
#[derive(Clone)]
pub struct Host(Vec<usize>);

impl Host {
    /// The process has libc and libgcc_s already, since Rust's standard library needs them.
    pub fn new() -> Self {
        let mut host = Self(vec![libc::RTLD_DEFAULT as usize]);
        // SAFETY: Loading libm has no effect on this program. Without it, its functions are reported as unresolved.
        let _ = unsafe { host.load("libm.so.6".as_ref()) };
        host
    }

    /// The error starts with the library's name.
    pub unsafe fn load(&mut self, path: &OsStr) -> Result<(), String> {
        let name = CString::new(path.as_bytes()).map_err(|error| format!("{}: {error}", path.display()))?;
        // SAFETY: The name is a C string, and the caller answers for the library's constructors.
        let library = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) };
        if library.is_null() {
            // SAFETY: After a failure, `dlerror` gives a C string that lasts until this thread's next such call.
            return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into_owned());
        }
        self.0.push(library as usize);
        Ok(())
    }

    pub fn find(&self, name: &[u8]) -> Option<u64> {
        let name = CString::new(name).ok()?;
        // SAFETY: No library is ever closed, and the name is a C string.
        let mut addresses =
            self.0.iter().map(|&library| unsafe { libc::dlsym(library as *mut c_void, name.as_ptr()) } as u64);
        addresses.find(|&address| address != 0)
    }
}

/// `argv`, with its final null. A program may change it and keep it for good, so it is never freed.
pub struct Arguments(*mut [*mut c_char]);

// SAFETY: The memory is never freed, and only the program reads or writes it.
unsafe impl Send for Arguments {}

impl Arguments {
    pub fn new<'a>(arguments: impl IntoIterator<Item = &'a OsStr>) -> Self {
        let strings = arguments.into_iter().map(|argument| [argument.as_bytes(), b"\0"].concat().leak().as_mut_ptr());
        Self(Box::into_raw(strings.map(<*mut u8>::cast).chain([null_mut()]).collect()))
    }

    /// Calls `main` or a constructor. The latter's result means nothing.
    pub unsafe fn pass_to(&self, function: *const u8) -> c_int {
        // SAFETY: The caller answers for the function, and the pointers are as C's `main` expects them.
        unsafe { start(self.0.len() as c_int - 1, self.0.cast(), environ, function) }
    }
}

/// Calls `function` with the other arguments. The unwinder finds the end of the stack here, as it does at an
/// executable's start, so an exception that has no handler is not taken by Rust's frames above.
// SAFETY: Each body follows the C convention.
#[unsafe(naked)]
unsafe extern "C" fn start(argc: c_int, argv: *mut *mut c_char, envp: *mut *mut c_char, function: *const u8) -> c_int {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(".cfi_startproc", ".cfi_undefined rip", "push rax; call rcx; pop rcx; ret", ".cfi_endproc");
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined lr",
        "str lr, [sp, -16]!; blr x3; ldr lr, [sp], 16; ret",
        ".cfi_endproc"
    );
    // No JIT can be made on another host.
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    naked_asm!("");
}
