//! What a JIT maps and frees: its modules' pages, and each thread's variables.

#![allow(unsafe_code)]

mod support;

use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, mpsc};
use std::{fs, thread};

use minicc::{Error, Jit, Module, ModuleHandle, Options};
use support::Scratch;

/// The tests take turns, so that none maps pages where another has just freed some.
static TURN: Mutex<()> = Mutex::new(());

const COUNTER: &str = "
    @count = thread_local global i64 10, align 8192
    @huge = thread_local global [1000000000 x i8] zeroinitializer
    define i64 @bump() {
      %old = load i64, ptr @count
      %new = add i64 %old, 1
      store i64 %new, ptr @count
      ret i64 %new
    }
    define i64 @place() { ret i64 ptrtoint (ptr @count to i64) }";

fn with_jit(test: impl FnOnce(&mut Jit)) {
    let _turn = TURN.lock();
    test(&mut Jit::new(&Options::default()).unwrap());
}

fn add(jit: &mut Jit, text: &str) -> Result<ModuleHandle, Error> {
    // SAFETY: The modules here write only to their own variables and to a counter that outlives them.
    unsafe { jit.add(Module::parse("test.ll", text)?) }
}

/// It may be called for as long as its module is there.
fn function(jit: &Jit, name: &str) -> extern "C" fn() -> i64 {
    // SAFETY: Each function here has this type.
    unsafe { std::mem::transmute(jit.lookup(name).unwrap()) }
}

/// Each mapping of this process, with its permissions.
fn mappings() -> Vec<(Range<u64>, String)> {
    let parse = |line: &str| {
        let words: Vec<_> = line.split([' ', '-']).take(2).map(|word| u64::from_str_radix(word, 16).unwrap()).collect();
        (words[0]..words[1], line.split(' ').nth(1).unwrap()[..3].to_owned())
    };
    fs::read_to_string("/proc/self/maps").unwrap().lines().map(parse).collect()
}

fn permissions(address: u64) -> Option<String> {
    mappings().into_iter().find(|(range, _)| range.contains(&address)).map(|(_, permissions)| permissions)
}

#[test]
fn no_page_is_writable_and_executable_and_all_go_with_their_module() {
    with_jit(|jit| {
        let text = "@fixed = constant i64 1  @changing = global i64 2  define i64 @code() { ret i64 3 }";
        let module = add(jit, text).unwrap();
        let addresses = ["code", "fixed", "changing"].map(|name| jit.lookup(name).unwrap() as u64);
        assert_eq!(addresses.map(|address| permissions(address).unwrap()), ["r-x", "r--", "rw-"]);
        assert!(mappings().iter().all(|(_, permissions)| !permissions.ends_with("wx")));
        jit.remove(module);
        assert_eq!(addresses.map(permissions), [None, None, None]);
    });
}

#[test]
fn each_thread_has_its_own_variables_whenever_it_started() {
    with_jit(|jit| {
        let (send, receive) = mpsc::channel::<extern "C" fn() -> i64>();
        let early = thread::spawn(move || receive.recv().map(|bump| [bump(), bump()]));
        add(jit, COUNTER).unwrap();
        let (bump, place) = (function(jit, "bump"), function(jit, "place"));
        assert_eq!([bump(), bump(), bump()], [11, 12, 13]);
        send.send(bump).unwrap();
        assert_eq!(early.join().unwrap(), Ok([11, 12]));

        let (count, late_place) = thread::spawn(move || (bump(), place())).join().unwrap();
        assert_eq!((count, late_place % 8192, bump()), (11, 0, 14));
        assert_eq!(permissions(late_place as u64), None, "the copy goes with its thread");
        assert_eq!(jit.lookup("count"), Some(place() as *const u8));
    });
}

#[test]
fn modules_share_variables_and_take_them_along() {
    with_jit(|jit| {
        let peek = "@count = external thread_local global i64
            define i64 @peek() { %count = load i64, ptr @count  ret i64 %count }";
        // The second pair of modules is likely to lie where the first did.
        for _ in 0..2 {
            let modules = [COUNTER, peek].map(|text| add(jit, text).unwrap());
            assert_eq!(["bump", "peek"].map(|name| function(jit, name)()), [11, 11]);
            let error = add(jit, &peek.replace("thread_local", "")).unwrap_err().to_string();
            assert!(error.contains("unresolved symbol 'count'"), "{error}");

            let place = function(jit, "place")() as u64;
            modules.into_iter().for_each(|module| jit.remove(module));
            assert_eq!(permissions(place), None);
        }
    });
}

#[test]
fn a_destructor_runs_with_its_thread_unless_its_module_is_gone() {
    static DESTROYED: AtomicI64 = AtomicI64::new(0);
    let text = format!(
        "@object = thread_local global i64 7
        @__dso_handle = external hidden global i8
        declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
        define void @destroy(ptr %object) {{
          %value = load i64, ptr %object
          atomicrmw add ptr inttoptr (i64 {} to ptr), i64 %value seq_cst
          ret void
        }}
        define i64 @construct() {{
          call i32 @__cxa_thread_atexit(ptr @destroy, ptr @object, ptr @__dso_handle)
          ret i64 0
        }}",
        DESTROYED.as_ptr() as u64
    );
    with_jit(|jit| {
        let module = add(jit, &text).unwrap();
        let construct = function(jit, "construct");
        thread::spawn(move || construct()).join().unwrap();
        assert_eq!(DESTROYED.load(Ordering::SeqCst), 7);

        // A channel without room makes the two threads meet.
        let (meet, met) = mpsc::sync_channel(0);
        let waiting = thread::spawn(move || [construct(), 0].map(|step| meet.send(step).unwrap()));
        met.recv().unwrap();
        jit.remove(module);
        met.recv().unwrap();
        waiting.join().unwrap();
        assert_eq!(DESTROYED.load(Ordering::SeqCst), 7);
    });
}

#[test]
fn a_library_and_a_module_see_the_same_variable_in_each_thread() {
    let library = "@shared = thread_local global i64 5
        define i64 @in_library() { ret i64 ptrtoint (ptr @shared to i64) }";
    let module = "@shared = external thread_local(initialexec) global i64
        declare i64 @in_library()
        define i64 @distance() {
          %theirs = call i64 @in_library()
          %distance = sub i64 %theirs, ptrtoint (ptr @shared to i64)
          ret i64 %distance
        }";
    let scratch = Scratch::with(&[("library.ll", library)]);
    scratch.output("minicc -shared library.ll -o library.so");
    with_jit(|jit| {
        // SAFETY: The library has no constructors.
        unsafe { jit.load_library(scratch.path("library.so")) }.unwrap();
        add(jit, module).unwrap();
        let distance = function(jit, "distance");
        assert_eq!((distance(), thread::spawn(move || distance()).join().unwrap()), (0, 0));
    });
}
