//! Which tests and branches go.

use ir::Op;

use super::checked;
use crate::harness::{count, function, subject};

/// What is left of a function of two `i4`, in which `%yes` and `%no` return different numbers.
fn left(passes: &[&str], body: &str, is_counted: fn(Op) -> bool) -> usize {
    let ends = "yes:; ret i4 1; no:; ret i4 2; dead:; unreachable; end:; %r = add i4 %a, %b";
    let body = format!("entry:; {body}; {ends}").replace("; ", "\n");
    let text =
        "define void @meet() convergent noinline { ret void }\n".to_owned() + &function("i4", &["i4", "i4"], &body);
    count(subject(&checked(&text, passes).unwrap()), is_counted)
}

fn is_branch(op: Op) -> bool {
    op == Op::Branch
}

fn is_comparison(op: Op) -> bool {
    matches!(op, Op::ICmp(_))
}

fn nested_tests(first: &str, second: &str) -> String {
    format!(
        "%x = icmp {first}; br i1 %x, label %inner, label %no; inner:; %y = icmp {second}; br i1 %y, label %yes, label %no"
    )
}

#[test]
fn a_dominating_test_decides_what_follows_from_it() {
    let cases = [
        ("ult i4 %a, 3", "slt i4 %a, 5", 1),
        ("ult i4 %a, 3", "eq i4 %a, 7", 1),
        ("slt i4 %a, 3", "ult i4 %a, 5", 2),
        ("slt i4 %a, %b", "sge i4 %b, %a", 1),
        ("sle i4 %a, %b", "ne i4 %b, %a", 2),
        ("slt i4 %a, %b", "ult i4 %a, %b", 2),
    ];
    for (first, second, tests) in cases {
        assert_eq!(left(&["number-values"], &nested_tests(first, second), is_comparison), tests, "{first}, {second}");
    }
}

#[test]
fn a_reused_sum_keeps_only_the_flags_of_both() {
    let body =
        "%x = add nsw i4 %a, %b; %y = add i4 %b, %a; %c = icmp eq i4 %a, 0; %z = select i1 %c, i4 %x, i4 %y; ret i4 %z";
    assert_eq!(left(&["number-values"], body, |op| matches!(op, Op::Binary(_))), 1);
}

#[test]
fn two_tests_of_one_value_become_one_where_they_make_an_interval() {
    assert_eq!(left(&["simplify-cfg"], &nested_tests("sgt i4 %a, 1", "slt i4 %a, 6"), is_branch), 1);
    assert_eq!(left(&["simplify-cfg"], &nested_tests("ne i4 %a, 1", "ne i4 %a, 6"), is_branch), 2);
    assert_eq!(left(&["simplify-cfg"], &nested_tests("sgt i4 %a, 1", "slt i4 %b, 6"), is_branch), 2);
}

#[test]
fn three_tests_for_numbers_become_a_switch() {
    let body = |last| {
        let tests = nested_tests("ne i4 %a, 1", last);
        format!("%w = icmp eq i4 %a, 6; br i1 %w, label %no, label %more; more:; {tests}")
    };
    assert_eq!(left(&["simplify-cfg"], &body("ne i4 %a, 3"), is_branch), 0);
    assert_eq!(left(&["simplify-cfg"], &body("ne i4 %b, 3"), is_branch), 3);
}

#[test]
fn a_switch_with_one_run_of_cases_becomes_a_branch() {
    let switches = |cases| left(&["simplify-cfg"], &format!("switch i4 %a, {cases}"), |op| op == Op::Switch);
    assert_eq!(switches("label %no [i4 -1, label %yes i4 0, label %yes i4 5, label %no]"), 0);
    assert_eq!(switches("label %dead [i4 1, label %yes i4 4, label %no]"), 0);
    assert_eq!(switches("label %no [i4 1, label %yes i4 3, label %yes]"), 1);
}

#[test]
fn an_edge_that_decides_a_branch_goes_around_it() {
    let phis_with = |work: &str| {
        let body = format!(
            "%x = icmp eq i4 %a, 0; br i1 %x, label %other, label %join; other:; %v = mul i4 %b, 3; br label %join; \
             join:; %p = phi i4 [1, %entry], [%v, %other]; {work}%y = icmp eq i4 %p, 1; br i1 %y, label %yes, label %no"
        );
        left(&["thread-jumps"], &body, |op| op == Op::Phi)
    };
    assert_eq!(phis_with(""), 0);
    assert_eq!(phis_with("call void @meet(); "), 1);
}

#[test]
fn the_header_of_a_loop_is_not_threaded() {
    let body = "br label %head; head:; %p = phi i1 [true, %entry], [false, %body]; br i1 %p, label %body, label %end; \
                body:; br label %head";
    assert_eq!(left(&["thread-jumps"], body, is_branch), 1);
}
