//! Models a PTX cost table: an operation costs the SASS instructions that it adds to a kernel which only copies.
//!
//! A GPU hides latency behind other warps, so the count serves as latency, throughput and issue slots alike.

use std::fmt::Write;

use anyhow::{Context, Result};
use clap::Args;
use ir::BinOp::*;
use ir::CastOp::{self, *};
use ir::{Access, Align, FloatPredicate, IntPredicate, Op, OverflowOp, RmwOp, Signedness, TernOp, Type, UnOp};
use isel::cost::{CostTable, Folds, FreeCast, Origin, Timing};
use runtime_tests::gpu::{Architecture, Sass};
use runtime_tests::{Run, Tool};

/// A branch on which the lanes of a warp disagree runs both arms. No count shows that, so these two are estimates.
const DIVERGENCE_CYCLES: f32 = 16.0;
const DIVERGENCE_RATE: f32 = 0.5;

const WORDS: &[Type] = &[Type::I32, Type::I64];
const FLOATS: &[Type] = &[Type::F16, Type::F32, Type::F64];
const ACCESS: Access = Access::aligned(Align::ONE);

/// `#` is the width. The operands are `a`, `b`, `c`, the 32-bit `k`, the predicate `p` and the carry; the results are
/// `r`, `s` and the predicate `q`.
const OPERATIONS: &[(Op, &[Type], &str)] = &[
    (Op::Binary(Add), WORDS, "add.s# r, a, b"),
    (Op::Binary(Sub), WORDS, "sub.s# r, a, b"),
    (Op::Binary(Mul), WORDS, "mul.lo.s# r, a, b"),
    (Op::Binary(UDiv), WORDS, "div.u# r, a, b"),
    (Op::Binary(SDiv), WORDS, "div.s# r, a, b"),
    (Op::Binary(URem), WORDS, "rem.u# r, a, b"),
    (Op::Binary(SRem), WORDS, "rem.s# r, a, b"),
    (Op::Binary(And), WORDS, "and.b# r, a, b"),
    (Op::Binary(Or), WORDS, "or.b# r, a, b"),
    (Op::Binary(Xor), WORDS, "xor.b# r, a, b"),
    (Op::Binary(Shl), WORDS, "shl.b# r, a, k"),
    (Op::Binary(LShr), WORDS, "shr.u# r, a, k"),
    (Op::Binary(AShr), WORDS, "shr.s# r, a, k"),
    (Op::Binary(SMin), WORDS, "min.s# r, a, b"),
    (Op::Binary(SMax), WORDS, "max.s# r, a, b"),
    (Op::Binary(UMin), WORDS, "min.u# r, a, b"),
    (Op::Binary(UMax), WORDS, "max.u# r, a, b"),
    (Op::Unary(UnOp::Abs), WORDS, "abs.s# r, a"),
    (Op::Unary(UnOp::Ctpop), WORDS, "popc.b# k, a"),
    (Op::Unary(UnOp::Ctlz), WORDS, "clz.b# k, a"),
    (Op::Unary(UnOp::Cttz), WORDS, "brev.b# c, a; clz.b# k, c"),
    (Op::Unary(UnOp::BitReverse), WORDS, "brev.b# r, a"),
    (Op::Unary(UnOp::Bswap), &[Type::I32], "prmt.b32 r, a, 0, 0x0123"),
    (Op::Ternary(TernOp::Fshl), &[Type::I32], "shf.l.wrap.b32 r, a, b, k"),
    (Op::Ternary(TernOp::Fshr), &[Type::I32], "shf.r.wrap.b32 r, a, b, k"),
    (Op::Ternary(TernOp::Fshl), &[Type::I64], "shl.b64 r, a, 7; shr.u64 c, b, 57; or.b64 r, r, c"),
    (Op::Ternary(TernOp::Fshr), &[Type::I64], "shl.b64 r, a, 57; shr.u64 c, b, 7; or.b64 r, r, c"),
    (Op::MulWide(Signedness::Unsigned), &[Type::I32], "mul.wide.u32 w, a, b; mov.b64 {r, s}, w"),
    (Op::MulWide(Signedness::Signed), &[Type::I32], "mul.wide.s32 w, a, b; mov.b64 {r, s}, w"),
    (Op::MulWide(Signedness::Unsigned), &[Type::I64], "mul.lo.u64 r, a, b; mul.hi.u64 s, a, b"),
    (Op::MulWide(Signedness::Signed), &[Type::I64], "mul.lo.s64 r, a, b; mul.hi.s64 s, a, b"),
    (Op::Overflow(OverflowOp::UAdd), WORDS, "add.cc.u# r, a, b"),
    (Op::Overflow(OverflowOp::USub), WORDS, "sub.cc.u# r, a, b"),
    (Op::AddCarry, WORDS, "addc.cc.u# r, a, b"),
    (Op::SubBorrow, WORDS, "subc.cc.u# r, a, b"),
    (Op::ICmp(IntPredicate::Ult), WORDS, "setp.lt.u# q, a, b"),
    (Op::Select, &[Type::I32, Type::I64, Type::F32, Type::F64], "selp.b# r, a, b, p"),
    (Op::Binary(FAdd), FLOATS, "add.rn.f# r, a, b"),
    (Op::Binary(FSub), FLOATS, "sub.rn.f# r, a, b"),
    (Op::Binary(FMul), FLOATS, "mul.rn.f# r, a, b"),
    (Op::Ternary(TernOp::Fma), FLOATS, "fma.rn.f# r, a, b, c"),
    (Op::Ternary(TernOp::FMulAdd), FLOATS, "fma.rn.f# r, a, b, c"),
    (Op::FCmp(FloatPredicate::Olt), FLOATS, "setp.lt.f# q, a, b"),
    (Op::Unary(UnOp::FNeg), FLOATS, "neg.f# r, a"),
    (Op::Unary(UnOp::FAbs), FLOATS, "abs.f# r, a"),
    (Op::Binary(FDiv), &[Type::F32, Type::F64], "div.rn.f# r, a, b"),
    (Op::Unary(UnOp::Sqrt), &[Type::F32, Type::F64], "sqrt.rn.f# r, a"),
    (Op::Binary(MinNum), &[Type::F32, Type::F64], "min.f# r, a, b"),
    (Op::Binary(MaxNum), &[Type::F32, Type::F64], "max.f# r, a, b"),
    (Op::Binary(CopySign), &[Type::F32, Type::F64], "copysign.f# r, a, b"),
    (Op::Cast(ZExt), &[Type::I1], "selp.u32 k, 1, 0, p"),
    (Op::Cast(SExt), &[Type::I1], "selp.s32 k, -1, 0, p"),
    (Op::Cast(ZExt), &[Type::I8, Type::I16], "cvt.u32.u# k, k"),
    (Op::Cast(SExt), &[Type::I8, Type::I16], "cvt.s32.s# k, k"),
    (Op::Cast(SExt), &[Type::I32], "cvt.s64.s32 w, a; mov.b64 {r, s}, w"),
    (Op::Cast(SiToFp), WORDS, "cvt.rn.f#.s# r, a"),
    (Op::Cast(UiToFp), WORDS, "cvt.rn.f#.u# r, a"),
    (Op::Cast(FpToSi), &[Type::F32, Type::F64], "cvt.rzi.s#.f# r, a"),
    (Op::Cast(FpToUi), &[Type::F32, Type::F64], "cvt.rzi.u#.f# r, a"),
    (Op::Cast(FpExt), &[Type::F32], "cvt.f64.f32 w, a; mov.b64 {r, s}, w"),
    (Op::Cast(FpTrunc), &[Type::F64], "cvt.rn.f32.f64 k, a"),
    (Op::Load(ACCESS), WORDS, "ld.volatile.global.b# r, [at+96]"),
    (Op::Store(ACCESS), WORDS, "st.volatile.global.b# [at+96], a"),
    (Op::AtomicRmw(RmwOp::Add, ACCESS), WORDS, "atom.global.add.u# r, [at+96], a"),
    (Op::CmpXchg(ACCESS), WORDS, "atom.global.cas.b# r, [at+96], a, b"),
];

#[derive(Args)]
pub struct Options {
    /// The compute capability
    #[arg(long, default_value_t = Architecture::HOPPER.0)]
    sm: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let architecture = Architecture(options.sm);
    let version = Tool::Ptxas.command().arg("--version").succeed()?;
    let version = version.lines().find_map(|line| line.split_once(", V")).context("ptxas gives no version")?.1;

    let mut table = CostTable::UNIFORM;
    table.origin = Origin::ModelledBy(format!("counting the SASS of ptxas {version} for {architecture}").into());
    (table.mispredict, table.unknown_miss_rate) = (DIVERGENCE_CYCLES, DIVERGENCE_RATE);
    table.folds = Folds::ADDRESS_OFFSET | Folds::SHIFT_ADD | Folds::MULTIPLY_ADD;

    // A pair's low half is a register of its own, and a high half of zero is the zero register.
    let any = |op: CastOp| FreeCast { op, types: None };
    let only = |op, from, to| FreeCast { op, types: Some((from, to)) };
    table.free_on_registers = vec![any(Trunc), only(ZExt, Type::I32, Type::I64)];
    table.free_on_loads = vec![any(Trunc), any(ZExt)];
    table.free_on_loads.extend([Type::I8, Type::I16].map(|from| only(SExt, from, Type::I32)));

    let timing = |count: usize| Timing { latency: count as f32, throughput: count as f32, slots: count as f32 };
    let counts = count_instructions(architecture)?;
    table.set_timings(counts.into_iter().map(|(op, ty, count)| ((op.into(), ty), timing(count))), Vec::new());
    print!("{table}");
    Ok(())
}

fn count_instructions(architecture: Architecture) -> Result<Vec<(Op, Type, usize)>> {
    let cases = || OPERATIONS.iter().flat_map(|&(op, types, text)| types.iter().map(move |&ty| (op, ty, text)));
    let width = |ty: Type| ty.bits().max(16);
    let mut module = format!(".version 8.8\n.target {architecture}\n.address_size 64\n");
    for bits in [16, 32, 64] {
        write_kernel(&mut module, &format!("copy{bits}"), bits, "")?;
    }
    for (index, (_, ty, text)) in cases().enumerate() {
        let text = text.replace('#', &ty.bits().to_string()) + ";";
        write_kernel(&mut module, &format!("case{index}"), width(ty), &text)?;
    }

    let kernels = Sass::of_module(&module, architecture)?;
    // Moves put values into aligned pairs or load constants. How many there are depends on the code around.
    let count = |name: String| kernels[&name].instructions.iter().filter(|text| !text.contains("MOV")).count();
    let added = |index, ty| count(format!("case{index}")).saturating_sub(count(format!("copy{}", width(ty)))).max(1);
    Ok(cases().enumerate().map(|(index, (op, ty, _))| (op, ty, added(index, ty))).collect())
}

/// Operands differ between threads, which keeps them out of the uniform registers. Every result is stored.
fn write_kernel(module: &mut String, name: &str, bits: u32, operation: &str) -> std::fmt::Result {
    writeln!(
        module,
        ".entry {name}(.param .u64 base) {{
           .reg .b{bits} a, b, c, r, s;  .reg .b32 k, m, n;  .reg .b64 at, w;  .reg .pred p, q;
           ld.param.u64 at, [base];  mov.u32 k, %tid.x;  mad.wide.u32 at, k, 128, at;
           ld.volatile.global.b{bits} a, [at];  ld.volatile.global.b{bits} b, [at+8];
           ld.volatile.global.b{bits} c, [at+16];  ld.volatile.global.b32 k, [at+24];
           ld.volatile.global.b32 m, [at+28];  ld.volatile.global.b32 n, [at+32];
           setp.lt.u32 p, m, n;  mov.pred q, p;  mov.b{bits} r, a;  mov.b{bits} s, b;
           add.cc.u32 m, m, k;
           {operation}
           addc.u32 n, n, 5;
           @p st.volatile.global.b32 [at+40], m;  st.volatile.global.b32 [at+44], m;
           @q st.volatile.global.b32 [at+48], n;  st.volatile.global.b32 [at+52], k;
           st.volatile.global.b{bits} [at+56], r;  st.volatile.global.b{bits} [at+64], s;
           ret;
         }}"
    )
}
