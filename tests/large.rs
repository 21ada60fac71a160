//! Functions so large that the compiler changes its methods to keep its time linear.

mod support;

use support::Scratch;

fn lines(count: u64, line: impl Fn(u64, u64) -> String) -> String {
    (0..count).map(|index| line(index, index + 1) + "\n").collect()
}

/// Gives the sum of `x * 1` to `x * values`, which are all live through a chain of `tests` branches.
fn far_values(values: u64, tests: u64) -> String {
    let products = lines(values, |i, next| format!("%a{i} = mul i64 %x, {next}\nstore volatile i64 %a{i}, ptr @sink"));
    let tests = lines(tests, |i, _| {
        format!(
            "%c{i} = icmp eq i64 %x, {i}
             br i1 %c{i}, label %then{i}, label %join{i}
             then{i}: store volatile i64 {i}, ptr @sink
             br label %join{i}
             join{i}:"
        )
    });
    let sums = lines(values, |i, next| format!("%v{next} = add i64 %v{i}, %a{i}"));
    let body = format!("%v0 = sub i64 %x, %x\n{products}{tests}{sums}ret i64 %v{values}");
    format!("@sink = global i64 0\ndefine i64 @f(i64 %x) {{\n{body}\n}}")
}

#[test]
fn far_values_go_through_memory_only_if_there_are_many() {
    let scratch = Scratch::with(&[("many.ll", &far_values(1000, 500)), ("few.ll", &far_values(20, 500))]);
    assert!(scratch.output("minicc --emit=combined many.ll -o -").contains("alloca"));
    assert!(!scratch.output("minicc --emit=combined few.ll -o -").contains("alloca"));
    for level in ["-O0", "-O2"] {
        assert_eq!(scratch.output(&format!("minicc {level} --run many.ll --entry f -- 3")), "1501500\n");
    }
}

#[test]
fn more_values_cross_a_branch_than_the_plan_has_time_for() {
    let scratch = Scratch::with(&[("wide.ll", &far_values(2000, 1))]);
    assert_eq!(scratch.output("minicc --run wide.ll --entry f -- 2"), "4002000\n");
}
