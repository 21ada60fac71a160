//! The library: compiling to bytes and text, and the life of modules in a JIT.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicI64, Ordering};

use minicc::{Error, Function, Jit, Module, ModuleHandle, OptLevel, Options, Target};

fn parse(text: &str) -> Module {
    Module::parse("test.ll", text).unwrap()
}

fn new_jit() -> Jit {
    Jit::new(&Options::default()).unwrap()
}

fn add(jit: &mut Jit, text: &str) -> Result<ModuleHandle, Error> {
    // SAFETY: The modules here write only to their own variables and to counters that outlive them.
    unsafe { jit.add(parse(text)) }
}

fn call(jit: &Jit, name: &str) -> i64 {
    run(&jit.function(name).unwrap())
}

fn run(function: &Function<extern "C" fn() -> i64>) -> i64 {
    // SAFETY: As for `add`.
    unsafe { function.call() }
}

fn returning(name: &str, value: i64) -> String {
    format!("define i64 @{name}() {{ ret i64 {value} }}\n")
}

fn calling(name: &str, callee: &str) -> String {
    format!("declare hidden i64 @{callee}()\ndefine i64 @{name}() {{ %n = call i64 @{callee}() ret i64 %n }}\n")
}

#[test]
fn text_compiles_to_an_object_and_to_assembly() {
    let mut options = Options::default();
    (options.level, options.cpu) = (OptLevel::O0, Some("x86-64-v3".into()));
    assert!(minicc::compile_to_object(parse(&returning("f", 7)), &options).unwrap().starts_with(b"\x7fELF"));
    assert!(minicc::compile_to_assembly(parse(&returning("f", 7)), &options).unwrap().contains("$7,"));

    let error = Module::parse("f.ll", "\n  nonsense").unwrap_err();
    assert!(error.to_string().starts_with("f.ll:2:3: error: "), "{error}");
    options.features = "+warp".into();
    let error = minicc::compile_to_object(parse(""), &options).unwrap_err();
    assert_eq!(error.to_string(), "error: unknown x86-64 feature 'warp'");
}

#[test]
fn a_module_binds_to_the_newest_definition_when_it_is_added() {
    let mut jit = new_jit();
    add(&mut jit, &returning("f", 1)).unwrap();
    add(&mut jit, &calling("early", "f")).unwrap();
    let second = add(&mut jit, &returning("f", 2)).unwrap();
    add(&mut jit, &calling("late", "f")).unwrap();
    assert_eq!(["f", "early", "late"].map(|name| call(&jit, name)), [2, 1, 2]);

    jit.remove(second);
    assert_eq!(["f", "early", "late"].map(|name| call(&jit, name)), [1, 1, 2]);
}

#[test]
fn a_weak_definition_gives_way_and_a_local_one_is_hidden() {
    let mut jit = new_jit();
    add(&mut jit, "@shared = global i64 1\n@own = internal global i64 1").unwrap();
    add(&mut jit, "@shared = weak global i64 2\ndefine i64 @f() { %n = load i64, ptr @shared ret i64 %n }").unwrap();
    assert_eq!((call(&jit, "f"), jit.lookup("own")), (1, None));
}

#[test]
fn nothing_is_left_of_a_definition_that_gave_way() {
    let mut jit = new_jit();
    add(&mut jit, "define i64 @hook() { ret i64 1 }  @fixed = constant i64 10  @aliased = global i64 100").unwrap();
    let text = "
        define weak i64 @hook() { ret i64 2 }
        @fixed = weak constant i64 20
        @aliased = weak global i64 200
        @own = alias i64, ptr @aliased
        define i64 @through_alias() { %n = load i64, ptr @own ret i64 %n }
        define i64 @sum() {
          %slot = alloca i64 ; Calls the optimizer in.
          %a = call i64 @hook()  store i64 %a, ptr %slot  %same = load i64, ptr %slot
          %b = load i64, ptr @fixed  %c = load i64, ptr @aliased
          %ab = add i64 %same, %b  %abc = add i64 %ab, %c
          ret i64 %abc
        }";
    add(&mut jit, text).unwrap();
    assert_eq!((call(&jit, "sum"), call(&jit, "through_alias")), (111, 200));
}

#[test]
fn a_shared_variable_is_constructed_once() {
    let text = "
        @count = linkonce_odr global i64 0
        define internal void @construct() { %old = atomicrmw add ptr @count, i64 1 monotonic ret void }
        @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @construct, ptr @count}]
        define i64 @f() { %n = load i64, ptr @count ret i64 %n }";
    let mut jit = new_jit();
    (0..2).for_each(|_| _ = add(&mut jit, text).unwrap());
    assert_eq!(call(&jit, "f"), 1);
}

#[test]
fn the_hosts_functions_and_data_are_within_reach() {
    let text = "
        @optind = external dso_local global i32
        declare dso_local double @cbrt(double)
        declare i32 @__popcountdi2(i64)
        define i64 @f() {
          %root = call double @cbrt(double 64.0)
          %four = fptosi double %root to i32
          %three = call i32 @__popcountdi2(i64 7)
          %one = load i32, ptr @optind
          %seven = add i32 %four, %three
          %eight = add i32 %seven, %one
          %wide = sext i32 %eight to i64
          ret i64 %wide
        }";
    let mut jit = new_jit();
    add(&mut jit, text).unwrap();
    assert_eq!(call(&jit, "f"), 8);
}

#[test]
fn unresolved_symbols_are_named_and_change_nothing() {
    let mut jit = new_jit();
    let error = add(&mut jit, &(calling("f", "one") + &calling("g", "another"))).unwrap_err();
    assert!(error.to_string().starts_with("test.ll:1:20: error: unresolved symbols 'one', 'another'\n"), "{error}");
    assert_eq!(jit.lookup("f"), None);
}

#[test]
fn handlers_and_destructors_run_when_the_last_user_goes() {
    static LOG: AtomicI64 = AtomicI64::new(0);
    let log = LOG.as_ptr() as usize;
    let text = format!(
        "@llvm.global_ctors = appending global [1 x {{i32, ptr, ptr}}] [{{i32, ptr, ptr}} {{i32 65535, ptr @start, ptr null}}]
        @llvm.global_dtors = appending global [1 x {{i32, ptr, ptr}}] [{{i32, ptr, ptr}} {{i32 65535, ptr @end, ptr null}}]
        declare i32 @atexit(ptr)
        define internal void @log(i64 %digit) {{
          %old = load i64, ptr inttoptr (i64 {log} to ptr)
          %shifted = mul i64 %old, 10
          %new = add i64 %shifted, %digit
          store i64 %new, ptr inttoptr (i64 {log} to ptr)
          ret void
        }}
        define void @start() {{ call void @log(i64 1) call i32 @atexit(ptr @handler) ret void }}
        define void @handler() {{ call void @log(i64 2) ret void }}
        define void @end() {{ call void @log(i64 3) ret void }}\n"
    );
    let mut jit = new_jit();
    let library = add(&mut jit, &(text + &returning("f", 5))).unwrap();
    let user = add(&mut jit, &calling("g", "f")).unwrap();
    jit.remove(library);
    assert_eq!((LOG.load(Ordering::SeqCst), jit.lookup("f"), call(&jit, "g")), (1, None, 5));
    jit.remove(user);
    assert_eq!(LOG.load(Ordering::SeqCst), 123);
}

#[test]
fn pages_allow_only_what_their_contents_need() {
    let mut jit = new_jit();
    add(&mut jit, &(returning("code", 0) + "@constant = constant i8 1\n@variable = global i8 1")).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let access = |name| {
        let address = jit.lookup(name).unwrap() as usize;
        maps.lines().find_map(|line| {
            let mut fields = line.split(['-', ' ']).map(|bound| usize::from_str_radix(bound, 16).unwrap());
            (fields.next()?..fields.next()?).contains(&address).then(|| line.split(' ').nth(1))?
        })
    };
    assert_eq!(["code", "constant", "variable"].map(access), ["r-xp", "r--p", "rw-p"].map(Some));
}

#[test]
fn the_target_is_chosen_and_must_be_the_modules() {
    let mut options = Options::default();
    for (target, sign) in [(Target::X86_64, "$7,"), (Target::AArch64, "#7"), (Target::Nvptx64, ".target sm_80")] {
        options.target = Some(target);
        assert!(minicc::compile_to_assembly(parse(&returning("f", 7)), &options).unwrap().contains(sign));
    }
    let error = minicc::compile_to_assembly(parse("target triple = \"x86_64-linux-gnu\""), &options).unwrap_err();
    assert!(error.to_string().contains("made for 'x86_64-linux-gnu', but the target is 'nvptx64'"), "{error}");
}

#[test]
fn the_jit_is_only_for_the_host() {
    for (target, cpu, name) in [
        (Some(Target::AArch64), None, "aarch64"),
        (Some(Target::Nvptx64), None, "nvptx64"),
        (None, Some("sm_90"), "nvptx64"),
    ] {
        let mut options = Options::default();
        (options.target, options.cpu) = (target, cpu.map(str::to_owned));
        let error = Jit::new(&options).unwrap_err();
        assert_eq!(error.to_string(), format!("error: code for {name} cannot run on this x86_64 host"));
    }
    for triple in ["aarch64-linux-gnu", "nvptx64-nvidia-cuda"] {
        let error = add(&mut new_jit(), &format!("target triple = \"{triple}\"")).unwrap_err().to_string();
        assert!(error.contains(&format!("made for '{triple}', but the target is 'x86_64'")), "{error}");
    }
}

#[test]
fn costs_change_the_code_and_their_errors_have_a_place() {
    let module = parse(
        "define i64 @f(i32 %a, i32 %b) {
          %x = zext i32 %a to i64
          %y = zext i32 %b to i64
          %product = mul i64 %x, %y
          %low = and i64 %product, 4294967295
          ret i64 %low
        }",
    );
    let with = |amendment: &str| {
        let mut options = Options::default();
        options.costs = Some(format!("version = 1\nbase = 'built-in'\n{amendment}"));
        minicc::compile_to_assembly(module.clone(), &options)
    };
    assert!(with("mul.i64.latency = 40").unwrap().contains("imull"));
    assert!(with("mul.i32.latency = 40").unwrap().contains("imulq"));
    assert!(with("nonsense = 1").unwrap_err().to_string().starts_with("<costs>:3:1: error: "));
}

#[test]
fn a_function_is_given_only_with_its_own_signature() {
    let mut jit = new_jit();
    let text = "@data = global i8 0
        @alias = alias i64 (), ptr @f
        define i1 @loose() { ret i1 1 }
        define zeroext i1 @strict() { ret i1 1 }
        define void @copies(ptr byval(i64) %p) { ret void }\n";
    add(&mut jit, &(text.to_owned() + &returning("f", 7))).unwrap();
    assert_eq!(call(&jit, "alias"), 7);
    assert!(jit.function::<extern "C" fn() -> bool>("strict").is_ok());
    let errors = [
        jit.function::<extern "C" fn() -> i32>("f").unwrap_err(),
        jit.function::<extern "C" fn() -> bool>("loose").unwrap_err(),
        jit.function::<extern "C" fn(*mut u8)>("copies").unwrap_err(),
        jit.function::<extern "C" fn()>("data").unwrap_err(),
    ];
    let expected = [
        "error: 'f' is defined as `i64 ()`, not as `i32 ()`",
        "error: 'loose' is defined as `i1 ()`, not as `zeroext i1 ()`",
        "error: 'copies' is defined as `void (ptr byval([8 x i8]))`, not as `void (ptr)`",
        "error: the JIT has no function 'data'",
    ];
    assert_eq!(errors.map(|error| error.to_string()), expected);
}

#[test]
fn a_function_keeps_its_code_and_that_of_its_callees_on_any_thread() {
    let mut jit = new_jit();
    let callee = add(&mut jit, &returning("f", 7)).unwrap();
    add(&mut jit, &calling("g", "f")).unwrap();
    let function = jit.function("g").unwrap();
    jit.remove(callee);
    std::thread::spawn(|| drop(jit)).join().unwrap();
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| run(&function)).join().unwrap()), 7);
}

#[test]
fn host_symbols_go_after_modules_and_before_libraries() {
    extern "C" fn three() -> i64 {
        3
    }
    static FOUR: i64 = 4;
    let mut jit = new_jit();
    jit.define_function("random", three as extern "C" fn() -> i64);
    jit.define_address("four", (&raw const FOUR).cast());
    add(&mut jit, &calling("early", "random")).unwrap();
    add(&mut jit, "@four = external global i64\ndefine i64 @f() { %n = load i64, ptr @four ret i64 %n }").unwrap();
    let error = add(&mut jit, "declare i64 @random(double)").unwrap_err().to_string();
    assert!(
        error.starts_with("test.ll:1:13: error: 'random' is defined as `i64 ()`, not as `i64 (double)`"),
        "{error}"
    );

    add(&mut jit, &returning("random", 5)).unwrap();
    add(&mut jit, &calling("late", "random")).unwrap();
    assert_eq!(["early", "f", "late"].map(|name| call(&jit, name)), [3, 4, 5]);
}

#[test]
fn exceptions_cross_modules_and_the_unwinder_forgets_a_removed_one() {
    // No other test's code can take the place of a module that is so large.
    let thrower = "
        @room = global [67108864 x i8] zeroinitializer, align 16
        declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)
        define internal i32 @go_on() { ret i32 0 }
        define void @throw() { call i32 @_Unwind_ForcedUnwind(ptr @room, ptr @go_on, ptr null) unreachable }";
    let catcher = "
        declare void @throw()
        declare i32 @__gcc_personality_v0(...)
        define i64 @catch() personality ptr @__gcc_personality_v0 {
          invoke void @throw() to label %returned unwind label %pad
          returned: ret i64 0
          pad: landingpad { ptr, i32 } cleanup
          ret i64 1
        }";
    let mut jit = new_jit();
    let modules = [thrower, catcher].map(|text| add(&mut jit, text).unwrap());
    assert_eq!(call(&jit, "catch"), 1);

    let code = jit.lookup("throw").unwrap().addr();
    let finder = format!(
        "declare i64 @_Unwind_Find_FDE(i64, ptr)
        define i64 @entry() {{ %bases = alloca [3 x ptr] %e = call i64 @_Unwind_Find_FDE(i64 {code}, ptr %bases) ret i64 %e }}"
    );
    add(&mut jit, &finder).unwrap();
    assert_ne!(call(&jit, "entry"), 0);
    modules.into_iter().for_each(|module| jit.remove(module));
    assert_eq!(call(&jit, "entry"), 0);
}
