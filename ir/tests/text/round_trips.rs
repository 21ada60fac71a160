//! Whole modules in odd and ordinary forms, printed and parsed again.

use minicc_ir::{Builder, CallSite, RuntimeFn, Shape, Signature, Symbol, text};

use crate::{assert_has_lines, load, print_stably, try_load};

const OPERATIONS: &str = include_str!("modules/operations.ll");
const ANNOTATED: [&str; 4] = [
    include_str!("modules/kernels.ll"),
    include_str!("modules/globals.ll"),
    include_str!("modules/typed_pointers.ll"),
    include_str!("modules/exceptions.ll"),
];

#[test]
fn every_operation_prints_as_it_was_written() {
    let lines = OPERATIONS.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'));
    assert_has_lines(&print_stably(&load(OPERATIONS)), lines);
}

#[test]
fn annotated_modules_print_as_they_say() {
    for source in ANNOTATED {
        assert_has_lines(
            &print_stably(&load(source)),
            source.lines().filter_map(|line| line.trim().strip_prefix("; => ")),
        );
    }
}

#[test]
fn layout_and_comments_change_nothing() {
    let expected = text::print(&load("define i8 @f(i8 %x) {\nentry:\n  ret i8 %x\n}\n"));
    let forms: [&[u8]; 6] = [
        b"define i8 @f(i8 %x){entry:ret i8 %x}",
        b"\xEF\xBB\xBFdefine i8 @f(i8 %x) {\r\nentry:\r\n\tret\ti8 %x\r\n}\r\n",
        b"define\ni8\n@\"f\"\n(\ni8\n%\"\\78\"\n)\n{\n\"entry\":\nret\ni8\n%x\n}\n; no final newline",
        b"; caf\xE9 {\ndefine i8 @f(i8 %x) { ; } \" \xFF blockaddress(@g, %h)\nentry: ret i8 %x ; /* }\n}",
        b"define i8 @f(i8 %x) { /* } \" ;\n { */ entry: ret i8 %x } /* the end */",
        b"define i8 @f(i8 %x) !dbg !0 { entry: #dbg_value(i8 %x, !0, !DIExpression(), !0) ret i8 %x, !dbg !0 }\n\
          !0 = distinct !DISubprogram(name: \"};)\") !llvm.ident = !{!0} ^0 = module: (path: \"\")",
    ];
    for form in forms {
        assert_eq!(text::print(&load(form)), expected);
    }
    assert_eq!(text::print(&load("")), "");
}

#[test]
fn a_runtime_function_is_declared() {
    let mut module = load("define void @f() { ret void }");
    let func = &mut module.functions[0];
    let ret = func.terminator(func.entry());
    let mut build = Builder::before(func, ret);
    let callee = build.address_of(Symbol::Runtime(RuntimeFn::named("memset").unwrap()));
    build.call(CallSite::new(Signature::new([], Shape::Void)), callee, &[]);
    assert_has_lines(&print_stably(&module), ["call void @memset()", "declare void @memset()"]);
    assert_has_lines(&text::print_function(&module, &module.functions[0]), ["define void @f() {", "}"]);
}

/// A damaged module gives an error with a place, or is a module like any other.
#[test]
fn damaged_modules_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut error_count = 0;
    for source in ANNOTATED.into_iter().chain([OPERATIONS]).cycle().take(2000) {
        let code = source.lines().filter(|line| !line.trim().starts_with(';'));
        let mut words: Vec<_> =
            code.flat_map(|line| line.split_inclusive([' ', ',', '(', ')']).chain(["\n"])).collect();
        let (at, other) = (random.usize(..words.len()), random.usize(..words.len()));
        match random.u8(..8) {
            0 => words.truncate(at),
            1 => words[at] = "",
            _ => words[at] = words[other],
        }
        match try_load(words.concat()) {
            Ok(module) => drop(load(text::print(&module))),
            Err(error) => {
                assert!(error.starts_with("test.ll:"), "{error}");
                error_count += 1;
            }
        }
    }
    assert!(error_count > 500);
}
