//! What makes a linked device library compile: answers to its questions, and the removal of what is not used.

use minicc_ir::{Module, prune, reflect, verify};

use crate::{assert_has_lines, load, print_stably};

const LIBRARY: &str = r#"
    @ftz = private constant [4 x i8] c"FTZ\00"
    @table = internal global ptr @listed
    @spare = internal global ptr @unused
    declare i32 @ask(ptr)
    declare void @flushing()
    declare void @exact()
    define void @unused() { call void @unused() ret void }
    define void @listed() { ret void }
    define ptr @root() {
    entry:
      %answer = call i32 @ask(ptr @ftz)
      %is_on = icmp ne i32 %answer, 0
      br i1 %is_on, label %on, label %join
    on:
      br label %join
    join:
      %flushes = phi i1 [ true, %on ], [ false, %entry ]
      br i1 %flushes, label %flush, label %keep
    flush:
      call void @flushing()
      ret ptr @table
    keep:
      call void @exact()
      ret ptr null
    }"#;

fn answer(module: &mut Module, number: u32) -> minicc_ir::Result<()> {
    reflect::fold_calls(
        module,
        |global| *global.name == *b"ask",
        |question| if question == b"FTZ" { number } else { 9 },
    )
}

fn names_after(number: u32) -> Vec<String> {
    let mut module = load(LIBRARY);
    answer(&mut module, number).unwrap();
    prune(&mut module, |global| *global.name == *b"root");
    verify::module(&module).unwrap();
    assert_has_lines(&print_stably(&module), [if number == 0 { "call void @exact()" } else { "ret ptr @table" }]);
    module.globals.values().map(|global| global.name.escape_ascii().to_string()).collect()
}

#[test]
fn only_what_the_answer_leads_to_is_left() {
    assert_eq!(names_after(0), ["exact", "root"]);
    assert_eq!(names_after(1), ["table", "flushing", "listed", "root"]);
}

#[test]
fn a_question_must_be_constant() {
    let mut module = load("declare i32 @ask(ptr) define i32 @f(ptr %p) { %r = call i32 @ask(ptr %p) ret i32 %r }");
    assert!(answer(&mut module, 0).unwrap_err().message.contains("constant string"));
}
