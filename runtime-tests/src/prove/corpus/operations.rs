//! Functions of one integer operation.

use ir::{ApInt, BinOp, IntPredicate, OverflowOp};
use strum::IntoEnumIterator;

use super::{function, sized};
use crate::prove::{Case, Machine};

/// Each is a result's type and a body, with operands of the type `iN`.
const OTHERS: &[(&str, &str)] = &[
    ("iN", "%r = call iN @llvm.abs.iN(iN %a, i1 false)"),
    ("iN", "%r = call iN @llvm.ctpop.iN(iN %a)"),
    ("iN", "%r = call iN @llvm.ctlz.iN(iN %a, i1 false)"),
    ("iN", "%r = call iN @llvm.cttz.iN(iN %a, i1 false)"),
    ("iN", "%r = call iN @llvm.ctlz.iN(iN %a, i1 true)"),
    ("iN", "%r = call iN @llvm.cttz.iN(iN %a, i1 true)"),
    ("iN", "%r = call iN @llvm.bitreverse.iN(iN %a)"),
    ("iN", "%r = call iN @llvm.fshl.iN(iN %a, iN %b, iN %c)"),
    ("iN", "%r = call iN @llvm.fshr.iN(iN %a, iN %b, iN %c)"),
    ("iN", "%r = call iN @llvm.fshl.iN(iN %a, iN %b, iN 3)"),
    ("i8", "%r = call i8 @llvm.scmp.i8.iN(iN %a, iN %b)"),
    ("i8", "%r = call i8 @llvm.ucmp.i8.iN(iN %a, iN %b)"),
    ("iN", "%x = shl iN %a, $H; %y = lshr iN %b, 1; %z = ashr iN %c, $H; %s = xor iN %x, %y; %r = xor iN %s, %z"),
    ("iN", "%x = trunc iN %c to i1; %r = select i1 %x, iN %a, iN %b"),
    ("iN", "%x = trunc iN %a to iH; %r = sext iH %x to iN"),
    ("iD", "%r = sext iN %a to iD"),
    ("iD", "%x = zext iN %a to iD; %y = zext iN %b to iD; %r = mul iD %x, %y"),
    ("iN", "%r = freeze iN %a"),
];

/// With the name of each. `flags` go on the operations that take them.
pub fn every_operation(width: u32, has_flags: bool) -> Vec<(String, String)> {
    let binary = BinOp::iter().filter(|op| !op.is_float()).flat_map(|op| {
        let flags: &[&str] = match op {
            _ if op as u8 > BinOp::Xor as u8 => {
                return vec![("iN", format!("%r = call iN @llvm.{op}.iN(iN %a, iN %b)"))];
            }
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl if has_flags => &["", "nuw ", "nsw "],
            BinOp::UDiv | BinOp::SDiv | BinOp::LShr | BinOp::AShr if has_flags => &["", "exact "],
            BinOp::Or if has_flags => &["", "disjoint "],
            _ => &[""],
        };
        flags.iter().map(|flag| ("iN", format!("%r = {op} {flag}iN %a, %b"))).collect()
    });
    let compares = IntPredicate::iter().map(|predicate| ("i1", format!("%r = icmp {predicate} iN %a, %b")));
    let overflows = OverflowOp::iter()
        .map(|op| ("{iN, i1}", format!("%r = call {{iN, i1}} @llvm.{op}.with.overflow.iN(iN %a, iN %b)")));
    let swap = width.is_multiple_of(16).then_some(("iN", "%r = call iN @llvm.bswap.iN(iN %a)"));
    let others = OTHERS.iter().copied().chain(swap).map(|(result, body)| (result, body.to_owned()));
    let all = binary.chain(compares).chain(overflows).chain(others);
    // One bit cannot be truncated, and holds no amount but 0 and 1.
    let all = all.filter(|(_, body)| width > 1 || !body.contains("trunc") && !body.contains(" 3)"));
    all.map(|(result, body)| (sized(&body, width), sized(&function(&["iN"; 3], result, &body), width))).collect()
}

/// For the legalizer, which promotes, expands or splits them.
pub fn operations(width: u32, machines: &[Machine]) -> Vec<Case> {
    let case = |(body, text)| Case { name: format!("`{body}`"), text, machines: machines.to_vec(), only: None };
    every_operation(width, false).into_iter().map(case).collect()
}

/// Each kind of division by each divisor, on both word sizes.
pub fn divisions(width: u32, divisors: impl IntoIterator<Item = i128>) -> Vec<Case> {
    let divisors = divisors.into_iter().map(|divisor| ApInt::signed(width, divisor)).filter(|bits| !bits.is_zero());
    let kinds = ["udiv", "sdiv", "urem", "srem", "udiv exact", "sdiv exact"];
    let bodies = divisors.flat_map(|divisor| kinds.map(|op| format!("%r = {op} iN %a, {divisor}")));
    let case = |body: String| Case {
        name: format!("`{}`", sized(&body, width)),
        text: sized(&function(&["iN"], "iN", &body), width),
        machines: vec![Machine::X86_64, Machine::Nvptx64],
        only: Some("divide-by-constant"),
    };
    bodies.map(case).collect()
}
