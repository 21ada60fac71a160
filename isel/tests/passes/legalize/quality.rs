//! What common operations become on the rich target: exactly these instructions, and no more.

use ir::Op;

use crate::harness::{compiled, function};

/// Leaves out address arithmetic and what only crosses the function's boundary.
#[track_caller]
fn becomes(result: &str, params: &[&str], body: &str, expected: &str) {
    let func = compiled(&(function(result, params, body) + "declare i32 @bcmp(ptr, ptr, i64)"));
    let name = |op| match op {
        Op::Pack | Op::Unpack | Op::Return | Op::Jump | Op::PtrAdd { .. } => None,
        Op::Load(_) => Some("load".into()),
        Op::Store(_) => Some("store".into()),
        Op::Binary(op) => Some(op.to_string()),
        Op::Ternary(op) => Some(op.to_string()),
        Op::Cast(op) => Some(op.to_string()),
        op => Some(format!("{op:?}")),
    };
    assert_eq!(func.all_insts().filter_map(|inst| name(func.op(inst))).collect::<Vec<String>>().join(" "), expected);
}

#[test]
fn wide_arithmetic() {
    let product = |op| format!("%x = {op} i64 %a to i128\n%y = {op} i64 %b to i128\n%r = mul i128 %x, %y");
    becomes("i128", &["i64"; 2], &product("zext"), "MulWide(Unsigned)");
    becomes("i128", &["i64"; 2], &product("sext"), "MulWide(Signed)");
    becomes("i128", &["i128"; 2], "%r = mul i128 %a, %b", "MulWide(Unsigned) mul add mul add");
    becomes("i192", &["i192"; 2], "%r = add i192 %a, %b", "Overflow(UAdd) AddCarry AddCarry");
    becomes("i128", &["i128"], "%r = lshr i128 %a, 52", "fshr lshr");
    becomes("i1", &["i128"; 2], "%r = icmp ult i128 %a, %b", "Overflow(USub) SubBorrow");
    becomes("i1", &["i128"], "%r = icmp slt i128 %a, 0", "ICmp(Slt)");
}

#[test]
fn dead_halves_vanish() {
    becomes("i64", &["i128"; 2], "%x = mul i128 %a, %b\n%y = add i128 %x, %a\n%r = trunc i128 %y to i64", "mul add");
    becomes("i64", &["ptr"], "%x = load i128, ptr %a\n%y = lshr i128 %x, 64\n%r = trunc i128 %y to i64", "load");
}

#[test]
fn a_carry_around_a_loop_is_one_word() {
    let body = "br label %loop
        loop:
        %carry = phi i128 [0, %0], [%r, %loop]
        %sum = add i128 %carry, %a
        %r = lshr i128 %sum, 64
        br i1 %b, label %loop, label %done
        done:";
    becomes("i128", &["i128", "i1"], body, "Phi Overflow(UAdd) AddCarry Branch");
}

#[test]
fn vectors_stay_in_registers_or_out_of_them() {
    let update =
        |op, ty| format!("%v = load {ty}, ptr %a\n%w = {op} {ty} %v, %v\nstore {ty} %w, ptr %a\n%r = load i8, ptr %a");
    becomes("i8", &["ptr"], &update("add", "<8 x i32>"), "load load add add store store load");
    becomes("i8", &["ptr"], &update("mul", "<2 x i64>"), "load load mul mul store store load");
}

#[test]
fn small_bulk_operations_are_inline() {
    let copy = "call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 31, i1 false)\n%r = load i8, ptr %a";
    becomes("i8", &["ptr"; 2], copy, "load load store store load");
    let compare = "%x = call i32 @bcmp(ptr %a, ptr %b, i64 4)\n%r = icmp eq i32 %x, 0";
    becomes("i1", &["ptr"; 2], compare, "load load ICmp(Eq)");
}

#[test]
fn a_narrow_division_is_one_plain_product() {
    becomes("i32", &["i32"], "%r = udiv i32 %a, 10", "zext mul lshr trunc");
}
