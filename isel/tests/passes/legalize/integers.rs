//! Every integer operation at every kind of width.

use crate::harness::{agrees, function, intrinsic};

const TYPES: [&str; 14] =
    ["i1", "i2", "i7", "i8", "i16", "i24", "i32", "i35", "i48", "i64", "i65", "i128", "i192", "i250"];

#[test]
fn instructions() {
    for ty in TYPES {
        for op in "add sub mul and or xor shl lshr ashr".split(' ') {
            agrees(&function(ty, &[ty, ty], &format!("%r = {op} {ty} %a, %b")));
        }
        agrees(&function(ty, &[ty, ty, "i1"], &format!("%s = select i1 %c, {ty} %a, {ty} %b\n%r = freeze {ty} %s")));
    }
}

#[test]
fn constant_operands() {
    for ty in &TYPES[5..] {
        for op in "add sub mul and or xor".split(' ') {
            for constant in [0, 1, -1, 64, -65536] {
                agrees(&function(ty, &[ty], &format!("%x = {op} {ty} %a, {constant}\n%r = {op} {ty} {constant}, %x")));
            }
        }
    }
    for op in ["shl", "lshr", "ashr"] {
        for amount in [0, 1, 31, 32, 52, 64, 65, 127, 128, 191] {
            agrees(&function("i192", &["i192"], &format!("%x = {op} i192 %a, {amount}\n%r = {op} i192 %x, 7")));
        }
    }
}

#[test]
fn comparisons() {
    for ty in TYPES {
        for predicate in "eq ne ult ule ugt uge slt sle sgt sge".split(' ') {
            for other in ["%b", "0", "-1"] {
                agrees(&function("i1", &[ty, ty], &format!("%r = icmp {predicate} {ty} %a, {other}")));
            }
        }
        agrees(&intrinsic("llvm.scmp", "i8", &[ty, ty], ""));
        agrees(&intrinsic("llvm.ucmp", "i65", &[ty, ty], ""));
    }
    agrees(&function("ptr", &["ptr", "ptr"], "%c = icmp ult ptr %a, %b\n%r = select i1 %c, ptr %a, ptr %b"));
}

#[test]
fn operations_on_extended_values() {
    for [first, second] in [["zext", "zext"], ["sext", "sext"], ["zext", "sext"]] {
        for narrow in ["i8", "i32", "i63", "i64"] {
            let extend = format!("%x = {first} {narrow} %a to i128\n%y = {second} {narrow} %b to i128");
            for op in "add sub mul udiv sdiv srem".split(' ') {
                agrees(&function("i128", &[narrow, narrow], &format!("{extend}\n%r = {op} i128 %x, %y")));
            }
            agrees(&function("i1", &[narrow, narrow], &format!("{extend}\n%r = icmp slt i128 %x, %y")));
            agrees(&function("i128", &[narrow, narrow], &format!("{extend}\n%r = ashr i128 %y, 5")));
        }
    }
}

#[test]
fn intrinsics() {
    for ty in TYPES {
        for name in "smin smax umin umax uadd.sat sadd.sat usub.sat ssub.sat ushl.sat sshl.sat".split(' ') {
            agrees(&intrinsic(&format!("llvm.{name}"), ty, &[ty, ty], ""));
        }
        for name in ["llvm.abs", "llvm.ctlz", "llvm.cttz"] {
            agrees(&intrinsic(name, ty, &[ty], ", i1 false"));
            agrees(&intrinsic(name, ty, &[ty], ", i1 true"));
        }
        agrees(&intrinsic("llvm.ctpop", ty, &[ty], ""));
        agrees(&intrinsic("llvm.bitreverse", ty, &[ty], ""));
        agrees(&intrinsic("llvm.fshl", ty, &[ty; 3], ""));
        agrees(&intrinsic("llvm.fshr", ty, &[ty; 3], ""));
    }
    for ty in ["i16", "i32", "i48", "i64", "i80", "i128"] {
        agrees(&intrinsic("llvm.bswap", ty, &[ty], ""));
    }
}

#[test]
fn operations_with_two_results() {
    for ty in TYPES {
        let (flagged, halves) = (format!("{{{ty}, i1}}"), format!("{{{ty}, {ty}}}"));
        for name in "uadd sadd usub ssub umul smul".split(' ') {
            agrees(&intrinsic(&format!("llvm.{name}.with.overflow"), &flagged, &[ty, ty], ""));
        }
        agrees(&intrinsic("minicc.add.carry", &flagged, &[ty, ty, "i1"], ""));
        agrees(&intrinsic("minicc.sub.borrow", &flagged, &[ty, ty, "i1"], ""));
        agrees(&intrinsic("minicc.umul.wide", &halves, &[ty, ty], ""));
        agrees(&intrinsic("minicc.smul.wide", &halves, &[ty, ty], ""));
    }
}

#[test]
fn casts() {
    for (index, narrow) in TYPES.into_iter().enumerate() {
        for wide in &TYPES[index + 1..] {
            // Extending what was truncated shows any garbage that is left above it.
            for op in ["zext", "sext"] {
                agrees(&function(
                    wide,
                    &[wide],
                    &format!("%x = trunc {wide} %a to {narrow}\n%r = {op} {narrow} %x to {wide}"),
                ));
            }
        }
        agrees(&function(narrow, &["ptr"], &format!("%r = ptrtoint ptr %a to {narrow}")));
        agrees(&function("ptr", &[narrow], &format!("%r = inttoptr {narrow} %a to ptr")));
    }
}

#[test]
fn phis_and_calls() {
    for ty in ["i24", "i65", "i128", "i1000"] {
        let body = format!(
            "br label %loop
            loop:
            %n = phi i32 [0, %0], [%next, %loop]
            %x = phi {ty} [%a, %0], [%y, %loop]
            %y = phi {ty} [%b, %0], [%r, %loop]
            %r = call {ty} @mix({ty} signext %x, {ty} %y)
            %next = add i32 %n, 1
            %again = icmp ult i32 %next, 3
            br i1 %again, label %loop, label %done
            done:"
        );
        let mix = function(ty, &[ty, ty], &format!("%x = mul {ty} %a, 3\n%r = sub {ty} %x, %b")).replace("@f", "@mix");
        agrees(&(function(ty, &[ty, ty], &body) + &mix));
    }
}

#[test]
fn joints_of_any_parts() {
    agrees(&intrinsic("minicc.pack", "i100", &["i40"; 3], ""));
    agrees(&intrinsic("minicc.unpack", "{i48, i48, i48}", &["i144"], ""));
}
