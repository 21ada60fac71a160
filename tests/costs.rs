//! `--costs`, `--calibrate` and `--measure`. Nothing here depends on how long anything takes.

mod support;

use support::Scratch;

const POWER: &str = "\
define i64 @power(ptr %bytes, i64 %count) {
entry:
  br label %loop
loop:
  %index = phi i64 [0, %entry], [%next, %loop]
  %product = phi i64 [1, %entry], [%grown, %loop]
  %at = getelementptr i8, ptr %bytes, i64 %index
  %factor = load i64, ptr %at
  %grown = mul i64 %product, %factor
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %grown
}
";

fn sources() -> Scratch {
    Scratch::with(&[
        ("power.ll", POWER),
        ("slow.toml", "version = 1\nbase = 'built-in'\n[mul.i64]\nlatency = 40\n"),
        ("bad.toml", "version = 1\nbase = 'built-in'\n[mul.i64]\nlatncy = 40\n"),
    ])
}

#[test]
fn a_prediction_follows_the_table_and_the_real_trip_count() {
    let report = sources().output("minicc --costs slow.toml power.ll --measure power -- 500");
    assert!(report.contains(": 500 iterations\niteration: predicted 40.00 cycles, measured "), "{report}");
}

#[test]
fn bad_requests_are_refused() {
    let scratch = sources();
    scratch.refuses("minicc --costs bad.toml power.ll", "bad.toml:4:1: error: unknown key `latncy`");
    scratch.refuses(r"printf 'a\377' | minicc --costs - power.ll", "<stdin>:1:2: error: a cost table must be UTF-8");
    scratch.refuses("minicc power.ll --measure power", "error: 'power' takes 1 number, not 0");
    scratch.refuses("minicc power.ll --measure root", "error: the input defines no function 'root'");
}

#[test]
fn a_calibrated_table_can_be_compiled_with() {
    let scratch = sources();
    let table =
        scratch.output("minicc --calibrate -o table.toml && minicc --costs table.toml power.ll && cat table.toml");
    assert!(table.starts_with("version = 1\nmeasured-on = ") && table.contains("\n[umul.wide.i64]\n"), "{table}");
}
