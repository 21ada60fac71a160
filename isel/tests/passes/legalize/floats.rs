//! Every float operation in every format.

use crate::harness::{agrees, function, intrinsic};

/// By size.
const TYPES: [&str; 5] = ["half", "float", "double", "x86_fp80", "fp128"];

#[test]
fn instructions() {
    for ty in TYPES {
        for op in "fadd fsub fmul fdiv frem".split(' ') {
            agrees(&function(ty, &[ty, ty], &format!("%r = {op} {ty} %a, %b")));
        }
        for predicate in "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(' ') {
            agrees(&function("i1", &[ty, ty], &format!("%r = fcmp {predicate} {ty} %a, %b")));
        }
        agrees(&function(ty, &[ty, ty, "i1"], &format!("%n = fneg {ty} %a\n%r = select i1 %c, {ty} %n, {ty} %b")));
    }
}

#[test]
fn intrinsics() {
    for ty in TYPES {
        let by_arity = [
            "fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize",
            "copysign minnum maxnum minimum maximum minimumnum maximumnum",
            "fma",
        ];
        for (arity, names) in (1..).zip(by_arity) {
            names.split(' ').for_each(|name| agrees(&intrinsic(&format!("llvm.{name}"), ty, &vec![ty; arity], "")));
        }
        for classes in (0..10).map(|bit| 1 << bit).chain([0, 3, 0x1f8, 0x204, 0x207, 0x2a6, 0x3ff]) {
            agrees(&intrinsic("llvm.is.fpclass", "i1", &[ty], &format!(", i32 {classes}")));
        }
        agrees(&intrinsic("llvm.ldexp", ty, &[ty, "i32"], ""));
        agrees(&intrinsic("llvm.modf", &format!("{{{ty}, {ty}}}"), &[ty], ""));
    }
}

#[test]
fn library_functions() {
    for ty in ["float", "double"] {
        for name in "sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10".split(' ') {
            agrees(&intrinsic(&format!("llvm.{name}"), ty, &[ty], ""));
        }
        agrees(&intrinsic("llvm.pow", ty, &[ty, ty], ""));
        agrees(&intrinsic("llvm.atan2", ty, &[ty, ty], ""));
        agrees(&intrinsic("llvm.powi", ty, &[ty, "i32"], ""));
        agrees(&intrinsic("llvm.fmuladd", ty, &[ty; 3], ""));
        agrees(&intrinsic("llvm.frexp", &format!("{{{ty}, i32}}"), &[ty], ""));
        agrees(&intrinsic("llvm.sincos", &format!("{{{ty}, {ty}}}"), &[ty], ""));
    }
}

#[test]
fn conversions() {
    let cast = |op, from, to| agrees(&function(to, &[from], &format!("%r = {op} {from} %a to {to}")));
    for (index, ty) in TYPES.into_iter().enumerate() {
        for wider in &TYPES[index + 1..] {
            cast("fpext", ty, wider);
            cast("fptrunc", wider, ty);
        }
        for int in ["i1", "i8", "i24", "i32", "i35", "i64", "i100", "i128", "i200"] {
            cast("sitofp", int, ty);
            cast("uitofp", int, ty);
            cast("fptosi", ty, int);
            cast("fptoui", ty, int);
            agrees(&intrinsic("llvm.fptosi.sat", int, &[ty], ""));
            agrees(&intrinsic("llvm.fptoui.sat", int, &[ty], ""));
        }
    }
    for (ty, int) in [("x86_fp80", "i80"), ("fp128", "i128")] {
        cast("bitcast", ty, int);
    }
}
