//! Thread-local variables, which the system's loader cannot know of.
//!
//! A module's mapping holds their initial values, and their symbols point there. Code passes such an address to
//! [`find`], which gives the same place in the thread's own copy. A copy is made on first use, and goes with its thread or
//! its module. A library's variable gets an address that only stands for it, and `dlsym` finds each thread's.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use dynasmrt::mmap::MutableBuffer;
use ir::{Align, RuntimeFn};
use rustc_hash::FxHashMap;

use super::host::{self, Handler, Host};

/// The C library calls a key's destructor again if it sets the key anew. POSIX promises four rounds.
const EXIT_ROUNDS: u32 = 4;

/// By their first addresses.
static ORIGINALS: Mutex<BTreeMap<u64, Original>> = Mutex::new(BTreeMap::new());
/// How many have been withdrawn. Their addresses may be used again.
static WITHDRAWALS: AtomicU64 = AtomicU64::new(0);

/// Of each thread's [`Thread`]. Unlike Rust's own thread-locals, it outlasts C++'s destructors and `atexit` handlers.
static KEY: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
    let mut key = 0;
    // SAFETY: The key only ever holds what `leave` expects.
    assert_eq!(unsafe { libc::pthread_key_create(&mut key, Some(leave)) }, 0, "the process has a key to spare");
    key
});

/// Where a module's variables lie in its mapping. Those that start as zeros come last.
#[derive(Clone, Copy)]
pub struct Shape {
    pub start: u64,
    pub initialized: u64,
    pub size: u64,
    pub align: Align,
}

struct Original {
    end: u64,
    source: Arc<Source>,
    /// By the address of their [`Thread`].
    copies: FxHashMap<usize, MutableBuffer>,
}

enum Source {
    Module { handle: u64, shape: Shape },
    Library { host: Host, name: Box<[u8]> },
}

/// Dropping it frees every thread's copy.
pub struct Registration(u64);

impl Registration {
    /// # Safety
    ///
    /// The variables must stay in the mapping at `base`, unchanged, until this is dropped.
    pub unsafe fn of_module(base: u64, shape: Shape) -> Self {
        Self::new(base + shape.start, shape.size, Arc::new(Source::Module { handle: base, shape }))
    }

    pub fn of_host(host: Host, name: &[u8]) -> Self {
        let source = Arc::new(Source::Library { host, name: name.into() });
        Self::new(Arc::as_ptr(&source) as u64, 1, source)
    }

    fn new(start: u64, size: u64, source: Arc<Source>) -> Self {
        originals().insert(start, Original { end: start + size, source, copies: FxHashMap::default() });
        Self(start)
    }

    pub fn start(&self) -> u64 {
        self.0
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        WITHDRAWALS.fetch_add(1, Ordering::Release);
        originals().remove(&self.0);
    }
}

fn originals() -> MutexGuard<'static, BTreeMap<u64, Original>> {
    ORIGINALS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn containing(originals: &mut BTreeMap<u64, Original>, address: u64) -> Option<(u64, &mut Original)> {
    let (&start, original) = originals.range_mut(..=address).next_back()?;
    (address < original.end).then_some((start, original))
}

pub fn is_registered(address: u64) -> bool {
    containing(&mut originals(), address).is_some()
}

/// The address of a function that the JIT supplies for thread-locals.
pub fn support(name: &[u8]) -> Option<u64> {
    match name {
        b"__cxa_thread_atexit" | b"__cxa_thread_atexit_impl" => Some(at_thread_exit as *const () as u64),
        _ => (name == RuntimeFn::FIND_THREAD_LOCAL.name().as_bytes()).then_some(find as *const () as u64),
    }
}

#[derive(Default)]
struct Thread {
    /// The originals that it has used, in order, each with the start of its copy.
    known: Vec<(Range<u64>, u64)>,
    /// What [`WITHDRAWALS`] was when `known` was last emptied.
    withdrawals: u64,
    exit_rounds: u32,
}

/// This thread's copy of what lies at `address`. Any other address, such as a missing weak variable's, is its own.
pub extern "C" fn find(address: u64) -> u64 {
    // SAFETY: The key holds null or this thread's own `Thread`, which only `first_use` and `leave` change.
    let thread = unsafe { libc::pthread_getspecific(*KEY).cast::<Thread>().as_ref() };
    if let Some(Thread { known, withdrawals, .. }) = thread
        && *withdrawals == WITHDRAWALS.load(Ordering::Acquire)
        && let Some((range, copy)) = known.get(known.partition_point(|(range, _)| range.end <= address))
        && range.contains(&address)
    {
        return copy + (address - range.start);
    }
    // SAFETY: Each thread has an `errno`. A program does not expect a variable's address to change it.
    unsafe {
        let errno = *libc::__errno_location();
        let found = first_use(address).unwrap_or(address);
        *libc::__errno_location() = errno;
        found
    }
}

#[cold]
fn first_use(address: u64) -> Option<u64> {
    let withdrawals = WITHDRAWALS.load(Ordering::Acquire);
    let mut originals = originals();
    let (start, original) = containing(&mut originals, address)?;
    let (range, thread) = (start..original.end, this_thread());
    let copy = match &*original.source.clone() {
        Source::Module { shape, .. } => {
            let copy = original.copies.entry(thread as usize).or_insert_with(|| new_copy(start, shape));
            shape.align.round_up(copy.as_ptr() as u64)
        }
        Source::Library { host, name } => {
            // The loader has a lock of its own, under which constructors may come here.
            drop(originals);
            host.find(name)?
        }
    };
    // SAFETY: No other thread knows it, and no reference to it is left in this one.
    let thread = unsafe { &mut *thread };
    if std::mem::replace(&mut thread.withdrawals, withdrawals) != withdrawals {
        thread.known.clear();
    }
    thread.known.insert(thread.known.partition_point(|(known, _)| known.start < start), (range, copy));
    Some(copy + (address - start))
}

fn this_thread() -> *mut Thread {
    // SAFETY: The key exists, and gets what `leave` expects.
    unsafe {
        if libc::pthread_getspecific(*KEY).is_null() {
            libc::pthread_setspecific(*KEY, Box::into_raw(Box::<Thread>::default()).cast());
        }
        libc::pthread_getspecific(*KEY).cast()
    }
}

/// Fresh pages, so that variables of zeros cost nothing until they are used.
fn new_copy(original: u64, shape: &Shape) -> MutableBuffer {
    let size = (shape.size + shape.align.bytes()) as usize;
    let mut copy = MutableBuffer::new(size).expect("there is memory for a thread's variables");
    copy.set_len(size);
    let padding = (shape.align.round_up(copy.as_ptr() as u64) - copy.as_ptr() as u64) as usize;
    // SAFETY: The original is registered, so it is mapped.
    let values = unsafe { std::slice::from_raw_parts(original as *const u8, shape.initialized as usize) };
    copy[padding..][..values.len()].copy_from_slice(values);
    copy
}

/// Frees a thread's copies as late as it can, since the destructors of other keys may use them.
unsafe extern "C" fn leave(pointer: *mut c_void) {
    // SAFETY: The key held a box from `this_thread`, and holds nothing now.
    let mut thread = unsafe { Box::from_raw(pointer.cast::<Thread>()) };
    thread.exit_rounds += 1;
    // If the first use was in such a destructor, one round has gone by.
    if thread.exit_rounds < EXIT_ROUNDS - 1 {
        // SAFETY: The box goes back where it was.
        unsafe { libc::pthread_setspecific(*KEY, Box::into_raw(thread).cast()) };
    } else {
        originals().values_mut().for_each(|original| _ = original.copies.remove(&(pointer as usize)));
    }
}

/// A C++ variable's destructor, which does not run once its module is gone.
struct Destructor {
    handler: Handler,
    variable: *mut c_void,
    module: Option<Weak<Source>>,
}

unsafe extern "C" fn at_thread_exit(handler: Handler, variable: *mut c_void, handle: *const u8) -> c_int {
    unsafe extern "C" fn run(pointer: *mut c_void) {
        // SAFETY: The C library calls this once, with the box.
        let Destructor { handler, variable, module } = *unsafe { Box::from_raw(pointer.cast::<Destructor>()) };
        if module.is_none_or(|module| module.strong_count() > 0) {
            // SAFETY: Whoever added the module answers for its code, which is still mapped.
            unsafe { handler(variable) };
        }
    }

    let is_owner =
        |source: &&Arc<Source>| matches!(***source, Source::Module { handle: own, .. } if own == handle as u64);
    let module = originals().values().map(|original| &original.source).find(is_owner).map(Arc::downgrade);
    let destructor = Box::into_raw(Box::new(Destructor { handler, variable, module }));
    // SAFETY: `run` takes such a box, and lies in the library that its own address names.
    unsafe { host::__cxa_thread_atexit_impl(run, destructor.cast(), run as *const u8) }
}
