//! The text and the place of each error. In a case, `‸` stands before the place.

use crate::try_load;

fn assert_error(marked: &str, message: &str) {
    let column = marked.find('‸').expect("the case has a mark") + 1;
    let rendered = try_load(marked.replace('‸', "")).err().unwrap_or_else(|| panic!("no error in: {marked}"));
    assert_eq!(rendered.lines().next().unwrap(), format!("test.ll:1:{column}: error: {message}"), "in: {marked}");
}

/// Each line is a module, then ` => `, then a message.
fn assert_errors(cases: &str, wrap: impl Fn(&str) -> String) {
    for case in cases.lines().map(str::trim).filter(|case| !case.is_empty() && !case.starts_with(';')) {
        let (marked, message) = case.split_once(" => ").expect("the case has a message");
        assert_error(&wrap(marked), message);
    }
}

#[test]
fn errors_in_modules() {
    assert_errors(include_str!("module_errors.txt"), str::to_owned);
}

#[test]
fn errors_in_bodies() {
    assert_errors(include_str!("body_errors.txt"), |body| {
        format!("define void @f(i32 %x, ptr %p, i1 %c) {{ {body} }}")
    });
}

#[test]
fn nesting_is_limited() {
    let message = "nesting deeper than 128 levels is not supported";
    assert_error(
        &format!("@g = external global {}‸{}i8{}", "[1 x ".repeat(128), "[1 x ".repeat(9000), "]".repeat(9128)),
        message,
    );
    assert_error(&format!("@g = global ptr {}‸{}@g", "no_cfi ".repeat(128), "no_cfi ".repeat(9000)), message);
    let chain: String = (0..9000).map(|level| format!("%t{level} = type {{ %t{} }}\n", level + 1)).collect();
    assert!(try_load(chain + "%t9000 = type { i8 }").err().unwrap().contains(message));
}

#[test]
fn the_first_of_many_errors_is_reported() {
    let functions: String =
        (0..500).map(|number| format!("define i8 @f{number}() {{ ret i8 %v{number} }}\n")).collect();
    assert!(try_load(functions).err().unwrap().starts_with("test.ll:1:26: error: use of undefined value '%v0'"));
}

#[test]
fn an_error_shows_its_line() {
    let rendered = try_load(b"define i8 @f() {\r\n  ret i8 %n ; caf\xE9\r\n}").err().unwrap();
    assert_eq!(
        rendered,
        "test.ll:2:10: error: use of undefined value '%n'\n  |\n2 |   ret i8 %n ; caf\u{FFFD}\n  |          ^"
    );
}

#[test]
fn a_long_line_is_cut() {
    let rendered =
        try_load(format!("@g = global [9000 x i8] [{0} i8 oops, {0}]", "i8 1, ".repeat(4000))).err().unwrap();
    assert!(rendered.contains("i8 oops, i8 1") && rendered.len() < 400, "{rendered}");
}

#[test]
fn a_long_message_is_cut() {
    let types: String = (0..12).map(|level| format!("%t{} = type {{ %t{level}, %t{level} }}\n", level + 1)).collect();
    let rendered = try_load(types + "%t0 = type { i8 } @g = global %t12 5").err().unwrap();
    assert!(rendered.contains("} }', found '5'") && rendered.len() < 2200, "{rendered}");
}

#[test]
fn utf16_is_named() {
    assert_eq!(try_load(b"\xFF\xFE;\0").err().unwrap(), "error: test.ll is UTF-16; save it as UTF-8");
}

#[test]
fn bitcode_points_to_its_tool() {
    assert_eq!(
        try_load(b"BC\xC0\xDE\x35\x14").err().unwrap(),
        "error: test.ll is LLVM bitcode; turn it into text with llvm-dis"
    );
}
