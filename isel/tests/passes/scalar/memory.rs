//! Which loads and stores go, and so what alias analysis says.

use ir::Op;

use super::{checked, optimized};
use crate::harness::{count, function, parse, subject};

const PRELUDE: &str = r#"
    @g = global i64 0
    @h = global i64 0
    @same = alias i64, ptr @g
    @fixed = external constant i32
    declare void @unknown(ptr)
    declare void @reader(ptr) memory(read) nounwind
    declare void @pure() memory(none)
    declare void @barrier() convergent
    declare void @copier(ptr byval(i32)) memory(none) nounwind
    declare noalias ptr @malloc(i64)
    !0 = !{!"root"}
    !1 = !{!"char", !0, i64 0}
    !2 = !{!"int", !1, i64 0}
    !3 = !{!"float", !1, i64 0}
    !4 = !{!"pair", !2, i64 0, !2, i64 4}
    !5 = !{!"outer", !3, i64 0, !4, i64 4}
    !6 = !{!"other root"}
    !7 = !{!"foreign", !6, i64 0}
    !10 = !{!1, !1, i64 0}
    !11 = !{!2, !2, i64 0}
    !12 = !{!3, !3, i64 0}
    !13 = !{!4, !2, i64 0}
    !14 = !{!4, !2, i64 4}
    !15 = !{!5, !2, i64 8}
    !16 = !{!7, !7, i64 0}
"#;

const POINTERS: &str = "
    %private = alloca i64
    %open = alloca i64
    call void @unknown(ptr %open)
    %heap = call ptr @malloc(i64 8)
    %loaded = load volatile ptr, ptr %b
    %a2 = getelementptr i8, ptr %a, i64 2
    %a4 = getelementptr i8, ptr %a, i64 4
    %anywhere = getelementptr inbounds i16, ptr %a4, i64 %d
    %later = getelementptr inbounds nuw i8, ptr %a4, i64 %d
    %either = select i1 %e, ptr %private, ptr %b
";

/// How many instructions of a kind a pass takes from a body that may use the pointers above.
fn removed(pass: &str, body: &str, is_counted: fn(Op) -> bool) -> usize {
    let body = format!("{POINTERS}{}", body.replace("; ", "\n"));
    let before = parse(&(PRELUDE.to_owned() + &function("i32", &["ptr", "ptr", "ptr noalias", "i64", "i1"], &body)));
    count(subject(&before), is_counted) - count(subject(&optimized(before.clone(), &[pass])), is_counted)
}

#[test]
fn a_load_goes_unless_something_between_may_write_it() {
    let cases = [
        ("%a", "store i32 1, ptr %a4", true),
        ("%a", "store i32 1, ptr %a2", false),
        ("%a", "store i32 1, ptr %later", true),
        ("%a", "store i32 1, ptr %anywhere", false),
        ("%a", "store i32 1, ptr %b", false),
        ("%a", "store i32 1, ptr %c", true),
        ("%a", "store i32 1, ptr %open", true),
        ("%a", "store i32 1, ptr %heap", true),
        ("%a", "store i32 1, ptr @g", false),
        ("@g", "store i32 1, ptr @h", true),
        ("@g", "store i32 1, ptr @same", false),
        ("@fixed", "call void @unknown(ptr @fixed)", true),
        ("%private", "store i32 1, ptr %loaded", true),
        ("%private", "store i32 1, ptr %either", false),
        ("%private", "call void @unknown(ptr %a); fence seq_cst", true),
        ("%private", "store ptr %either, ptr %a; call void @unknown(ptr %a)", false),
        ("%open", "store i32 1, ptr %loaded", false),
        ("%open", "call void @unknown(ptr %a)", false),
        ("%c", "call void @unknown(ptr %a)", true),
        ("%c", "call void @barrier()", false),
        ("%a", "call void @reader(ptr %a)", true),
        ("%a", "%v = load volatile i32, ptr %b", true),
        ("%a", "%v = load atomic i32, ptr %open acquire, align 4", false),
        ("%a", "call void asm sideeffect \"\", \"~{memory}\"()", false),
        ("%a, !tbaa !11", "store i32 1, ptr %b, !tbaa !12", true),
        ("%a, !tbaa !11", "store i32 1, ptr %a2, !tbaa !12", false),
        ("%a, !tbaa !11", "store i8 1, ptr %b, !tbaa !10", false),
        ("%a, !tbaa !11", "store i32 1, ptr %b, !tbaa !14", false),
        ("%a, !tbaa !11", "store i32 1, ptr %b, !tbaa !16", false),
        ("%a, !tbaa !13", "store i32 1, ptr %b, !tbaa !14", true),
        ("%a, !tbaa !13", "store i32 1, ptr %b, !tbaa !15", true),
        ("%a, !tbaa !14", "store i32 1, ptr %b, !tbaa !15", false),
    ];
    for (place, between, goes) in cases {
        let body = format!("%x = load i32, ptr {place}; {between}; %y = load i32, ptr {place}; %r = sub i32 %x, %y");
        assert_eq!(removed("number-values", &body, |op| matches!(op, Op::Load(_))), goes.into(), "{place}: {between}");
    }
}

#[test]
fn a_store_goes_unless_something_may_see_it() {
    let cases = [
        ("store i32 1, ptr %a; store i64 2, ptr %a", true),
        ("store i32 1, ptr %a; store i16 2, ptr %a", false),
        ("store volatile i32 1, ptr %a; store i32 2, ptr %a", false),
        ("store i32 1, ptr %a; %v = load i32, ptr %a4; store i32 %v, ptr %a", true),
        ("store i32 1, ptr %a; %v = load i32, ptr %b; store i32 %v, ptr %a", false),
        ("store i32 1, ptr %a; fence release; store i32 2, ptr %a", false),
        ("store i32 1, ptr %c; call void @pure(); store i32 2, ptr %c", false),
        ("store i32 1, ptr %a; br i1 %e, label %x, label %y; x:; br label %y; y:; store i32 2, ptr %a", true),
        ("store i32 1, ptr %a; br i1 %e, label %x, label %y; x:; store i32 2, ptr %a; br label %y; y:", false),
        ("store i32 1, ptr %open", true),
        ("store i32 1, ptr %open; call void @reader(ptr %a)", false),
        ("store i32 1, ptr %open; call void @copier(ptr byval(i32) %open)", false),
        ("store i32 1, ptr %heap; store ptr %heap, ptr @g", false),
    ];
    for (body, goes) in cases {
        let stores = removed("dead-stores", &format!("{body}; %r = add i32 0, 0"), |op| matches!(op, Op::Store(_)));
        assert_eq!(stores, goes.into(), "{body}");
    }
}

/// For each load that is left of a body over `@g` and `@h`, whether it is in the entry block.
fn loads_left(body: &str) -> Vec<bool> {
    let text =
        "@g = global i64 5\n@h = global i64 6\n".to_owned() + &function("i8", &["i8"], &body.replace("; ", "\n"));
    let module = checked(&text, &["number-values"]).unwrap();
    let func = subject(&module);
    let loads = func.all_insts().filter(|&inst| matches!(func.op(inst), Op::Load(_)));
    loads.map(|load| func.block_of(load) == func.entry()).collect()
}

#[test]
fn loads_take_their_bytes_from_wider_stores_and_fills() {
    let second = "%r = load i8, ptr getelementptr (i8, ptr @g, i64 1)";
    assert_eq!(loads_left(&format!("%x = sitofp i8 %a to half; store half %x, ptr @g; {second}")), []);
    assert_eq!(loads_left(&format!("call void @llvm.memset.p0.i64(ptr @g, i8 7, i64 3, i1 false); {second}")), []);
    assert_eq!(loads_left(&format!("store i8 %a, ptr @g; {second}")), [true]);
    // The wider load is poison, and the narrow one is not.
    assert_eq!(loads_left(&format!("store i8 poison, ptr @g; %x = load i16, ptr @g; {second}")), [true, true]);
}

#[test]
fn a_load_moves_out_of_the_loop_that_stores_it() {
    let with_store = |pointer| {
        loads_left(&format!(
            "entry:; %odd = trunc i8 %a to i1; %p = select i1 %odd, ptr @g, ptr @h; br label %loop; \
             loop:; %i = phi i8 [0, %entry], [%next, %loop]; %r = load i8, ptr @g; %sum = add i8 %r, %a; \
             store i8 %sum, ptr {pointer}; %next = add i8 %i, 1; %more = icmp ult i8 %i, 3; \
             br i1 %more, label %loop, label %exit; exit:"
        ))
    };
    assert_eq!([with_store("@g"), with_store("@h"), with_store("%p")], [[true], [true], [false]]);
}
