//! What the parser turns instructions into.

use crate::{assert_has_lines, load, print_stably};

/// The instructions that `body` becomes, without its final `ret void`.
fn lower(params: &str, body: &str) -> Vec<String> {
    let text = print_stably(&load(format!("@g = global i8 0 define void @f({params}) {{ entry: {body} ret void }}")));
    text.lines()
        .filter_map(|line| line.strip_prefix("  "))
        .filter(|&line| line != "ret void")
        .map(String::from)
        .collect()
}

#[test]
fn an_address_is_a_chain_with_one_offset() {
    assert_eq!(
        lower("ptr %p, i32 %i", "%q = getelementptr inbounds { i8, [4 x i16] }, ptr %p, i32 %i, i32 1, i64 3"),
        [
            "%0 = sext i32 %i to i64",
            "%1 = getelementptr inbounds [10 x i8], ptr %p, i64 %0",
            "%q = getelementptr inbounds i8, ptr %1, i64 8"
        ]
    );
    assert_eq!(
        lower("ptr %p, i64 %i", "%q = getelementptr [5000000000 x i8], ptr %p, i64 %i"),
        ["%0 = mul i64 %i, 5000000000", "%q = getelementptr i8, ptr %p, i64 %0"]
    );
}

#[test]
fn an_index_that_overtakes_an_offset_loses_inbounds() {
    let lower = |flags| lower("ptr %p, i64 %i", &format!("%q = getelementptr {flags} [4 x i8], ptr %p, i64 1, i64 %i"));
    assert_eq!(lower("inbounds"), ["%0 = getelementptr i8, ptr %p, i64 %i", "%q = getelementptr i8, ptr %0, i64 4"]);
    assert_eq!(lower("inbounds nuw")[0], "%0 = getelementptr inbounds nuw i8, ptr %p, i64 %i");
}

#[test]
fn constant_addresses_fold() {
    assert_eq!(
        lower("", "%p = getelementptr i32, ptr @g, i8 -1  %q = getelementptr i8, ptr %p, i64 1  store i8 0, ptr %q"),
        ["store i8 0, ptr getelementptr (i8, ptr @g, i64 -3), align 1"]
    );
}

#[test]
fn a_scalar_base_spreads_over_vector_indices() {
    assert_eq!(
        lower("<2 x i64> %i", "%p = getelementptr i16, ptr @g, <2 x i64> %i"),
        ["%p = getelementptr [2 x i8], <2 x ptr> splat (ptr @g), <2 x i64> %i"]
    );
}

#[test]
fn aggregates_dissolve() {
    let body = "%a = load { i8, [1 x i32] }, ptr %p, align 8
        %b = insertvalue { i8, [1 x i32] } %a, i32 7, 1, 0
        %c = select i1 %which, { i8, [1 x i32] } %b, { i8, [1 x i32] } zeroinitializer
        %d = extractvalue { i8, [1 x i32] } %c, 1
        store [1 x i32] %d, ptr %p";
    assert_eq!(
        lower("ptr %p, i1 %which", body),
        [
            "%0 = load i8, ptr %p, align 8",
            "%1 = getelementptr i8, ptr %p, i64 4",
            "%2 = load i32, ptr %1, align 4",
            "%3 = select i1 %which, i8 %0, i8 0",
            "%4 = select i1 %which, i32 7, i32 0",
            "store i32 %4, ptr %p, align 4",
        ]
    );
}

#[test]
fn a_name_that_vanishes_may_be_used_early() {
    let body = "br label %first
        last: %c = bitcast ptr %b to ptr  store i8 0, ptr %c  br label %end
        middle: %b = getelementptr i8, ptr %a, i64 0  br label %last
        first: %a = load ptr, ptr @g  br label %middle
        end:";
    assert_eq!(lower("", body)[1], "store i8 0, ptr %a, align 1");
}

#[test]
fn builtins_expand() {
    assert_eq!(
        lower("double %x", "%r = call i64 @llvm.lround.i64.f64(double %x)"),
        ["%0 = call double @llvm.round.f64(double %x)", "%1 = fptosi double %0 to i64", "%r = freeze i64 %1"]
    );
    assert_eq!(
        lower("ptr %p", "%r = call ptr @llvm.load.relative.i32(ptr %p, i32 0)"),
        ["%0 = load i32, ptr %p, align 4", "%1 = sext i32 %0 to i64", "%r = getelementptr i8, ptr %p, i64 %1"]
    );
    assert_eq!(
        lower("ptr %p", "%r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -8)"),
        [
            "%0 = ptrtoint ptr %p to i64",
            "%1 = and i64 %0, -8",
            "%2 = sub i64 %1, %0",
            "%r = getelementptr i8, ptr %p, i64 %2"
        ]
    );
    assert_eq!(
        lower("ptr %p", r#"call void @llvm.donothing() call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]"#),
        ["call void @llvm.assume(i1 true)"]
    );
}

#[test]
fn a_select_keeps_its_odds() {
    let module = load(
        r#"define i8 @f(i1 %c, i8 %a) {
           %s = select i1 %c, i8 %a, i8 1, !prof !7, !unpredictable !{}
           br i1 %c, label %x, label %y, !unpredictable !{}
         x: ret i8 %s
         y: ret i8 0
         }
         !7 = !{!"branch_weights", i32 3, i32 5}"#,
    );
    let lines = [
        "%s = select i1 %c, i8 %a, i8 1, !prof !0, !unpredictable !1",
        "br i1 %c, label %x, label %y, !unpredictable !1",
        r#"!0 = !{!"branch_weights", i32 3, i32 5}"#,
    ];
    assert_has_lines(&print_stably(&module), lines);
}

#[test]
fn an_expectation_becomes_weights() {
    let module = load(
        "define void @f(i64 %x) {
           %e = call i64 @llvm.expect.i64(i64 %x, i64 0)
           %c = icmp ne i64 %e, 0
           br i1 %c, label %a, label %b
         a: ret void
         b: ret void
         }",
    );
    let lines = [
        "%c = icmp ne i64 %x, 0",
        "br i1 %c, label %a, label %b, !prof !0",
        r#"!0 = !{!"branch_weights", i32 1, i32 2000}"#,
    ];
    assert_has_lines(&print_stably(&module), lines);
}

#[test]
fn one_unclear_lifetime_marker_drops_them_all() {
    let body = "%a = alloca i8  %b = freeze ptr %a
        call void @llvm.lifetime.end.p0(i64 1, ptr %a)  call void @llvm.lifetime.start.p0(i64 1, ptr %b)";
    assert_eq!(lower("", body), ["%a = alloca i8, align 1", "%b = freeze ptr %a"]);
}

#[test]
fn a_failed_exchange_strengthens_the_ordering() {
    let lowered = lower("ptr %p", "cmpxchg weak ptr %p, i16 0, i16 1 release acquire");
    assert_eq!(lowered[0], "%aggregate = cmpxchg ptr %p, i16 0, i16 1 acq_rel acquire, align 2");
}

#[test]
fn a_huge_value_number_costs_nothing() {
    assert_eq!(
        lower("", "%4000000000 = add i8 1, 2  add i8 %4000000000, 3"),
        ["%0 = add i8 1, 2", "%1 = add i8 %0, 3"]
    );
}
