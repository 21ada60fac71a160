//! The `llvm.nvvm.*` intrinsics, each of which is one instruction.

use ir::{Diagnostic, FnAttrs, InstId, Op, Result, Type, Value};
use isel::legality::Legality;
use isel::machine::{Arg, RegType};

use super::{casts, operand, statement};
use crate::ptx::Selector;
use crate::ptx::forms::{STATEMENT, TEMPLATE};

/// A pattern for the name, the types, and the instruction.
///
/// In a pattern, `(a|b)` matches either, and the instruction says `<n>` for what group `n` matched. The types are a
/// letter for each result, a colon, and a letter for each operand: `p` is `i1`, `s` is `i16`, `r` is `i32`, `l` is
/// `i64`, `a` is a pointer, and `h`, `f` and `d` are floats. An instruction without `$n` takes them all in that order.
#[rustfmt::skip]
const INTRINSICS: &[(&str, &str, &str)] = &[
    ("read.ptx.sreg.(tid|ntid|ctaid|nctaid|clusterid|nclusterid).(x|y|z)", "r:", "mov.u32 $0, %<0>.<1>"),
    ("read.ptx.sreg.cluster.(ctaid|nctaid).(x|y|z)", "r:", "mov.u32 $0, %cluster_<0>.<1>"),
    ("read.ptx.sreg.cluster.(ctarank|nctarank)", "r:", "mov.u32 $0, %cluster_<0>"),
    ("read.ptx.sreg.(laneid|warpid|nwarpid|smid|nsmid|clock)", "r:", "mov.u32 $0, %<0>"),
    ("read.ptx.sreg.(dynamic|total)_smem_size", "r:", "mov.u32 $0, %<0>_smem_size"),
    ("read.ptx.sreg.lanemask.(eq|le|lt|ge|gt)", "r:", "mov.u32 $0, %lanemask_<0>"),
    ("read.ptx.sreg.warpsize", "r:", "mov.u32 $0, WARP_SZ"),
    ("read.ptx.sreg.gridid", "r:", "mov.u32 $0, %gridid"),
    ("read.ptx.sreg.(clock64|globaltimer)", "l:", "mov.u64 $0, %<0>"),

    ("barrier0", ":", "bar.sync 0"),
    ("(barrier.cta.sync.aligned.all|barrier.n|bar.sync)", ":r", "bar.sync"),
    ("(barrier.cta.sync.aligned.count|barrier)", ":rr", "bar.sync"),
    ("(barrier.cta.sync.all|barrier.sync)", ":r", "barrier.sync"),
    ("(barrier.cta.sync.count|barrier.sync.cnt)", ":rr", "barrier.sync"),
    ("barrier.cta.arrive.aligned.count", ":rr", "bar.arrive"),
    ("barrier.cta.arrive.count", ":rr", "barrier.arrive"),
    ("barrier.cta.red.popc.aligned.all", "r:rp", "bar.red.popc.u32"),
    ("barrier.cta.red.(and|or).aligned.all", "p:rp", "bar.red.<0>.pred"),
    ("barrier0.popc", "r:r", "{ .reg .pred %in; setp.ne.u32 %in, $1, 0; bar.red.popc.u32 $0, 0, %in; }"),
    ("barrier0.(and|or)", "r:r",
        "{ .reg .pred %in; setp.ne.u32 %in, $1, 0; bar.red.<0>.pred %in, 0, %in; selp.u32 $0, 1, 0, %in; }"),
    ("barrier.cluster.(arrive|wait)(|.aligned)", ":", "barrier.cluster.<0><1>"),
    ("bar.warp.sync", ":r", "bar.warp.sync"),
    ("membar.(cta|gl|sys)", ":", "membar.<0>"),
    ("nanosleep", ":r", "nanosleep.u32"),
    ("exit", ":", "exit"),

    ("shfl.sync.(up|down|bfly|idx).i32", "r:rrrr", "shfl.sync.<0>.b32 $0, $2, $3, $4, $1"),
    ("shfl.sync.(up|down|bfly|idx).f32", "f:rfrr", "shfl.sync.<0>.b32 $0, $2, $3, $4, $1"),
    ("shfl.sync.(up|down|bfly|idx).i32p", "rp:rrrr", "shfl.sync.<0>.b32 $0|$1, $3, $4, $5, $2"),
    ("shfl.sync.(up|down|bfly|idx).f32p", "fp:rfrr", "shfl.sync.<0>.b32 $0|$1, $3, $4, $5, $2"),
    ("vote.(all|any|uni).sync", "p:rp", "vote.sync.<0>.pred $0, $2, $1"),
    ("vote.ballot.sync", "r:rp", "vote.sync.ballot.b32 $0, $2, $1"),
    ("match.any.sync.i32", "r:rr", "match.any.sync.b32 $0, $2, $1"),
    ("match.any.sync.i64", "r:rl", "match.any.sync.b64 $0, $2, $1"),
    ("match.all.sync.i32p", "rp:rr", "match.all.sync.b32 $0|$1, $3, $2"),
    ("match.all.sync.i64p", "rp:rl", "match.all.sync.b64 $0|$1, $3, $2"),
    ("redux.sync.(add|min|max)", "r:rr", "redux.sync.<0>.s32"),
    ("redux.sync.u(min|max)", "r:rr", "redux.sync.<0>.u32"),
    ("redux.sync.(and|or|xor)", "r:rr", "redux.sync.<0>.b32"),
    ("activemask", "r:", "activemask.b32"),

    ("atomic.load.(inc|dec).32(|.p0|.p0i32)", "r:ar", "atom.<0>.u32 $0, [$1], $2"),
    ("atomic.(add|min|max).gen.i.(cta|sys).i32.p0", "r:ar", "atom.<1>.<0>.s32 $0, [$1], $2"),
    ("atomic.(inc|dec).gen.i.(cta|sys).i32.p0", "r:ar", "atom.<1>.<0>.u32 $0, [$1], $2"),
    ("atomic.(and|or|xor|exch).gen.i.(cta|sys).i32.p0", "r:ar", "atom.<1>.<0>.b32 $0, [$1], $2"),
    ("atomic.add.gen.i.(cta|sys).i64.p0", "l:al", "atom.<0>.add.u64 $0, [$1], $2"),
    ("atomic.(and|or|xor|exch).gen.i.(cta|sys).i64.p0", "l:al", "atom.<1>.<0>.b64 $0, [$1], $2"),
    ("atomic.add.gen.f.(cta|sys).f32.p0", "f:af", "atom.<0>.add.f32 $0, [$1], $2"),
    ("atomic.add.gen.f.(cta|sys).f64.p0", "d:ad", "atom.<0>.add.f64 $0, [$1], $2"),
    ("atomic.cas.gen.i.(cta|sys).i32.p0", "r:arr", "atom.<0>.cas.b32 $0, [$1], $2, $3"),
    ("atomic.cas.gen.i.(cta|sys).i64.p0", "l:all", "atom.<0>.cas.b64 $0, [$1], $2, $3"),
    ("isspacep.(global|shared|const|local)", "p:a", "isspacep.<0>"),
    ("cp.async.ca.shared.global.(4|8|16)", ":aa", "cp.async.ca.shared.global [$0], [$1], <0>"),
    ("cp.async.cg.shared.global.16", ":aa", "cp.async.cg.shared.global [$0], [$1], 16"),
    ("cp.async.commit.group", ":", "cp.async.commit_group"),
    ("cp.async.wait.group", ":r", "cp.async.wait_group"),
    ("cp.async.wait.all", ":", "cp.async.wait_all"),

    ("mulhi.i", "r:rr", "mul.hi.s32"),
    ("mulhi.ui", "r:rr", "mul.hi.u32"),
    ("mulhi.ll", "l:ll", "mul.hi.s64"),
    ("mulhi.ull", "l:ll", "mul.hi.u64"),
    ("mul24.i", "r:rr", "mul24.lo.s32"),
    ("mul24.ui", "r:rr", "mul24.lo.u32"),
    ("sad.i", "r:rrr", "sad.s32"),
    ("sad.ui", "r:rrr", "sad.u32"),
    ("prmt", "r:rrr", "prmt.b32"),
    ("fns", "r:rrr", "fns.b32"),
    ("fsh(l|r).clamp.i32", "r:rrr", "shf.<0>.clamp.b32 $0, $2, $1, $3"),
    ("idp4a.(s|u).(s|u)", "r:rrr", "dp4a.<0>32.<1>32"),
    ("(min|max).i", "r:rr", "<0>.s32"),
    ("(min|max).ui", "r:rr", "<0>.u32"),
    ("(min|max).ll", "l:ll", "<0>.s64"),
    ("(min|max).ull", "l:ll", "<0>.u64"),
    ("abs.i", "r:r", "abs.s32"),
    ("abs.ll", "l:l", "abs.s64"),
    ("(clz|popc).i", "r:r", "<0>.b32"),
    ("(clz|popc).ll", "r:l", "<0>.b64"),
    ("brev32", "r:r", "brev.b32"),
    ("brev64", "l:l", "brev.b64"),

    ("(add|mul|div).(rn|rz|rm|rp)(|.ftz).f", "f:ff", "<0>.<1><2>.f32"),
    ("(add|mul|div).(rn|rz|rm|rp).d", "d:dd", "<0>.<1>.f64"),
    ("fma.(rn|rz|rm|rp)(|.ftz).f", "f:fff", "fma.<0><1>.f32"),
    ("fma.(rn|rz|rm|rp).d", "d:ddd", "fma.<0>.f64"),
    ("fma.rn(|.ftz)(|.sat|.relu).f16", "h:hhh", "fma.rn<0><1>.f16"),
    ("div.approx(|.ftz).f", "f:ff", "div.approx<0>.f32"),
    ("div.full(|.ftz)", "f:ff", "div.full<0>.f32"),
    ("(rcp|sqrt).(rn|rz|rm|rp|approx)(|.ftz).f", "f:f", "<0>.<1><2>.f32"),
    ("(rcp|sqrt).(rn|rz|rm|rp).d", "d:d", "<0>.<1>.f64"),
    ("sqrt.f", "f:f", "sqrt.rn.f32"),
    ("(rsqrt|ex2|lg2|sin|cos).approx(|.ftz).(f|f32)", "f:f", "<0>.approx<1>.f32"),
    ("rcp.approx.ftz.d", "d:d", "rcp.approx.ftz.f64"),
    ("rsqrt.approx(|.ftz).d", "d:d", "rsqrt.approx<0>.f64"),
    ("ex2.approx.f16", "h:h", "ex2.approx.f16"),
    ("f(min|max)(|.ftz).f", "f:ff", "<0><1>.f32"),
    ("f(min|max)(|.ftz).nan.f", "f:ff", "<0><1>.NaN.f32"),
    ("f(min|max).d", "d:dd", "<0>.f64"),
    ("fabs(|.ftz).(f|f32)", "f:f", "abs<0>.f32"),
    ("fabs.(d|f64)", "d:d", "abs.f64"),
    ("floor(|.ftz).f", "f:f", "cvt.rmi<0>.f32.f32"),
    ("ceil(|.ftz).f", "f:f", "cvt.rpi<0>.f32.f32"),
    ("trunc(|.ftz).f", "f:f", "cvt.rzi<0>.f32.f32"),
    ("round(|.ftz).f", "f:f", "cvt.rni<0>.f32.f32"),
    ("saturate(|.ftz).f", "f:f", "cvt<0>.sat.f32.f32"),
    ("floor.d", "d:d", "cvt.rmi.f64.f64"),
    ("ceil.d", "d:d", "cvt.rpi.f64.f64"),
    ("trunc.d", "d:d", "cvt.rzi.f64.f64"),
    ("round.d", "d:d", "cvt.rni.f64.f64"),
    ("saturate.d", "d:d", "cvt.sat.f64.f64"),

    ("d2f.(rn|rz|rm|rp)(|.ftz)", "f:d", "cvt.<0><1>.f32.f64"),
    ("f2h.rn(|.ftz)", "s:f", "cvt.rn<0>.f16.f32"),
    ("f2i.(rn|rz|rm|rp)(|.ftz)", "r:f", "cvt.<0>i<1>.s32.f32"),
    ("f2ui.(rn|rz|rm|rp)(|.ftz)", "r:f", "cvt.<0>i<1>.u32.f32"),
    ("f2ll.(rn|rz|rm|rp)(|.ftz)", "l:f", "cvt.<0>i<1>.s64.f32"),
    ("f2ull.(rn|rz|rm|rp)(|.ftz)", "l:f", "cvt.<0>i<1>.u64.f32"),
    ("d2i.(rn|rz|rm|rp)", "r:d", "cvt.<0>i.s32.f64"),
    ("d2ui.(rn|rz|rm|rp)", "r:d", "cvt.<0>i.u32.f64"),
    ("d2ll.(rn|rz|rm|rp)", "l:d", "cvt.<0>i.s64.f64"),
    ("d2ull.(rn|rz|rm|rp)", "l:d", "cvt.<0>i.u64.f64"),
    ("i2f.(rn|rz|rm|rp)", "f:r", "cvt.<0>.f32.s32"),
    ("ui2f.(rn|rz|rm|rp)", "f:r", "cvt.<0>.f32.u32"),
    ("ll2f.(rn|rz|rm|rp)", "f:l", "cvt.<0>.f32.s64"),
    ("ull2f.(rn|rz|rm|rp)", "f:l", "cvt.<0>.f32.u64"),
    ("i2d.(rn|rz|rm|rp)", "d:r", "cvt.<0>.f64.s32"),
    ("ui2d.(rn|rz|rm|rp)", "d:r", "cvt.<0>.f64.u32"),
    ("ll2d.(rn|rz|rm|rp)", "d:l", "cvt.<0>.f64.s64"),
    ("ull2d.(rn|rz|rm|rp)", "d:l", "cvt.<0>.f64.u64"),
    ("d2i.lo", "r:d", "{ .reg .b32 %other; mov.b64 {$0, %other}, $1; }"),
    ("d2i.hi", "r:d", "{ .reg .b32 %other; mov.b64 {%other, $0}, $1; }"),
    ("lohi.i2d", "d:rr", "mov.b64 $0, {$1, $2}"),
    ("bitcast.f2i", "r:f", "mov.b32"),
    ("bitcast.i2f", "f:r", "mov.b32"),
    ("bitcast.d2ll", "l:d", "mov.b64"),
    ("bitcast.ll2d", "d:l", "mov.b64"),
];

/// What an instruction's text has in it, and the first compute capability that takes that.
const NEWER: &[(&str, u32)] = &[("redux", 80), ("cp.async", 80), (".NaN", 80), (".relu", 80), ("cluster", 90)];

/// `name` is without `llvm.nvvm.`.
pub fn lower(sel: &mut Selector, call: InstId, name: &str) -> Result<()> {
    let (func, loc) = (sel.func, sel.func.loc(call));
    let (types, mut template) =
        look_up(name).ok_or_else(|| Diagnostic::unsupported(loc, format_args!("the intrinsic `llvm.nvvm.{name}`")))?;
    let (results, operands): (Vec<_>, _) = (func.results(call).collect(), &func.args(call)[1..]);
    let letters = |values: &[Value]| values.iter().map(|&value| letter(sel, func.ty(value))).collect::<String>();
    if format!("{}:{}", letters(&results), letters(operands)) != types {
        return Err(Diagnostic::new(loc, format!("wrong arguments or result type for `llvm.nvvm.{name}`")));
    }
    let gpu = sel.target.gpu;
    if let Some((_, needed)) = NEWER.iter().find(|(mark, since)| template.contains(mark) && gpu.capability < *since) {
        let message = format!("`llvm.nvvm.{name}` needs sm_{needed} or later, but the target is {}", gpu.name);
        return Err(Diagnostic::new(loc, message));
    }

    // An `i16` is written to a 16-bit register.
    let written_as = |result| if func.ty(result) == Type::I16 { Type::F16 } else { func.ty(result) };
    let defs: Vec<_> = results.iter().map(|&result| sel.new_reg(RegType::of(written_as(result)))).collect();
    let mut args: Vec<_> = defs.iter().map(|&def| Arg::Def(def)).collect();
    for &value in operands {
        args.push(if func.ty(value).is_int() { operand::of(sel, value) } else { sel.reg(value).into() });
    }
    if !template.contains('$') && !args.is_empty() {
        template += &(0..args.len()).map(|index| format!(" ${index}")).collect::<Vec<_>>().join(",");
    }
    if !template.ends_with('}') || !template.starts_with('{') {
        template.push(';');
    }
    statement(sel, if is_pure(sel, call) { &TEMPLATE } else { &STATEMENT }, &template, &args);
    for (result, def) in results.into_iter().zip(defs) {
        let reg = casts::reinterpret(sel, def, written_as(result), func.ty(result));
        sel.define(result, reg);
    }
    Ok(())
}

fn is_pure(sel: &Selector, call: InstId) -> bool {
    let Op::Call(site) = sel.func.op(call) else { return false };
    let attrs = sel.func.calls[site].attrs;
    attrs.contains(FnAttrs::READNONE) && !attrs.contains(FnAttrs::CONVERGENT) && sel.func.results(call).len() > 0
}

fn letter(sel: &Selector, ty: Type) -> char {
    match ty {
        Type::I1 => 'p',
        Type::I16 => 's',
        Type::I32 => 'r',
        Type::I64 => 'l',
        Type::F16 => 'h',
        Type::F32 => 'f',
        Type::F64 => 'd',
        _ if ty.is_ptr() && sel.target.is_register_type(ty) => 'a',
        _ => '?',
    }
}

/// The types and the instruction.
fn look_up(name: &str) -> Option<(&'static str, String)> {
    INTRINSICS.iter().find_map(|&(pattern, types, instruction)| {
        let fill = |text: String, (index, group): (usize, &&str)| text.replace(&format!("<{index}>"), group);
        Some((types, groups(pattern, name)?.iter().enumerate().fold(instruction.to_owned(), fill)))
    })
}

/// What each group of the pattern matches, if all of it matches the name.
fn groups(pattern: &'static str, name: &str) -> Option<Vec<&'static str>> {
    let Some((literal, rest)) = pattern.split_once('(') else { return (pattern == name).then(Vec::new) };
    let (name, (choices, rest)) = (name.strip_prefix(literal)?, rest.split_once(')')?);
    choices.split('|').find_map(|choice| Some([vec![choice], groups(rest, name.strip_prefix(choice)?)?].concat()))
}
