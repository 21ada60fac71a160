//! Division by variables at every kind of width, and by constants.

use crate::harness::{agrees, agrees_for, compiled, count, function};

const OPS: [&str; 4] = ["udiv", "sdiv", "urem", "srem"];

#[test]
fn by_variables() {
    for ty in ["i7", "i8", "i16", "i35", "i64", "i65", "i128", "i130"] {
        for op in OPS {
            agrees(&function(ty, &[ty, ty], &format!("%r = {op} {ty} %a, %b")));
        }
    }
    agrees(&function("i192", &["i192"; 2], "%x = udiv i192 %a, %b\n%y = srem i192 %a, %b\n%r = add i192 %x, %y"));
}

#[test]
fn very_wide_products_are_loops() {
    for (ty, factor) in [("i2112", "%b"), ("i2100", "-3"), ("i2112", "1000003")] {
        let text = function(ty, &[ty, ty], &format!("%r = mul {ty} %a, {factor}"));
        assert!(count(&compiled(&text), |op| matches!(op, ir::Op::MulWide(_))) < 70);
        agrees(&text);
    }
}

#[test]
fn every_byte_by_every_constant() {
    for op in OPS {
        // Dividing -128 by -1 is undefined, and would hide the other quotients of that round.
        let divisors = (-128..128).filter(|divisor| ![0, -1].contains(divisor));
        let lanes: Vec<_> = divisors.map(|divisor| format!("i8 {divisor}")).collect();
        let ty = format!("<{} x i8>", lanes.len());
        let body = format!(
            "%one = insertelement {ty} poison, i8 %a, i32 0
            %all = shufflevector {ty} %one, {ty} poison, <{} x i32> zeroinitializer
            %r = {op} {ty} %all, <{}>",
            lanes.len(),
            lanes.join(", ")
        );
        agrees_for(&function(&ty, &["i8"], &body), -128..128);
    }
}

#[test]
fn by_constants() {
    for (ty, max) in [
        ("i16", i16::MAX.into()),
        ("i32", i32::MAX.into()),
        ("i40", (1 << 39) - 1),
        ("i64", i64::MAX),
        ("i128", i64::MAX),
    ] {
        for divisor in [1, -1, 2, -4, 3, -3, 7, -7, 10, 14, 15, 641, 1000, max / 3, max - 1, max, -max, -max - 1] {
            for op in OPS {
                let text = function(ty, &[ty], &format!("%r = {op} {ty} %a, {divisor}"));
                assert_eq!(count(&compiled(&text), |op| matches!(op, ir::Op::Binary(op) if op.is_division())), 0);
                agrees(&text);
                agrees(&function(ty, &[ty], &format!("%x = lshr {ty} %a, 3\n%r = {op} {ty} %x, {divisor}")));
            }
        }
    }
}

#[test]
fn exact() {
    for op in ["udiv", "sdiv"] {
        for divisor in [1, 8, 12, -12, 7] {
            agrees_for(&function("i32", &["i32"], &format!("%r = {op} exact i32 %a, {divisor}")), -200..200);
        }
    }
}
