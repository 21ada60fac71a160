//! Checks `EXPECT` lines where there is no JIT. The calls go into a module of their own, so that none is folded away.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ir::eval::float;
use ir::{
    Access, Align, ApInt, Builder, CallSite, Constant, GlobalKind, Loc, Module, Op, Shape, Signature, Symbol, Type,
    Value,
};

use super::TIME_LIMIT;
use super::directives::{Call, Number};
use crate::cache::cached;
use crate::generate::{declare, define};
use crate::{Cpu, Run, Via, output_for, parse_file};

/// `object` is compiled from the file at `path`, with `flags`.
pub fn check(cpu: Cpu, path: &Path, object: &Path, flags: &[&str], calls: &[Call], folder: &Path) -> Result<()> {
    let signatures = signatures(path, calls)?;
    let caller = folder.join("calls-of-the-test.ll");
    fs::write(&caller, ir::text::print(&calling_module(calls, &signatures)?))?;

    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/filetest/caller.c");
    let compile = |cache: &Path| cpu.compile_with_gcc(&source, cache).map(drop);
    let main = output_for(&source, "gcc.o", &cached("filetests/caller", (cpu, fs::read(&source)?), compile)?);
    let inputs = [object, &Via::Object.compile(cpu, &caller, flags, folder)?, &main, Path::new("-Wl,--wrap=main")];
    let mut program = cpu.link(inputs, &folder.join("calls"))?;
    let printed = program.arg(calls.len().to_string()).finish_within(TIME_LIMIT)?.expect_status(0)?.stdout;

    ensure!(printed.lines().count() == calls.len(), "{} calls print\n{printed}", calls.len());
    for ((call, signature), line) in calls.iter().zip(&signatures).zip(printed.lines()) {
        let ty = signature.result.types().next().context("the function gives no result")?;
        let actual = u128::from_str_radix(line, 16).map_or(line.into(), |bits| spell(bits, ty));
        ensure!(call.result.is(&actual), "line {}: {} gave {actual}, not {}", call.line, call.function, call.result);
    }
    Ok(())
}

fn signatures(path: &Path, calls: &[Call]) -> Result<Vec<Signature>> {
    let module = parse_file(path)?;
    let signature = |call: &Call| match module.find(call.function.as_bytes()).map(|id| &module.globals[id].kind) {
        Some(GlobalKind::Function(declaration)) => Ok(Signature::clone(&declaration.signature)),
        _ => bail!("line {}: there is no function {}", call.line, call.function),
    };
    calls.iter().map(signature).collect()
}

/// Defines `minicc_make_call`, as `caller.c` declares it.
fn calling_module(calls: &[Call], signatures: &[Signature]) -> Result<Module> {
    let mut module = Module::default();
    let mut func = declare(&mut module, "minicc_make_call", Signature::new([Type::I32, Type::PTR], Shape::Void));
    let (entry, index, buffer) = (func.entry(), func.params().at(0), func.params().at(1));
    let mut build = Builder::at_end(&mut func, entry, Loc::UNKNOWN);
    let mut blocks = Vec::new();
    for (call, signature) in calls.iter().zip(signatures) {
        let block = build.add_block();
        blocks.push(block);
        build.switch_to(block);
        let known = module.find(call.function.as_bytes());
        let callee = known.unwrap_or_else(|| declare(&mut module, &call.function, signature.clone()).id);
        let (callee, mut numbers) = (build.address_of(Symbol::Global(callee)), call.arguments.iter().copied());
        let args: Option<Vec<_>> = signature.param_types().map(|ty| constant(&mut build, ty, &mut numbers)).collect();
        let args = args.with_context(|| format!("line {}: the numbers do not suit the parameters", call.line))?;
        let result = build.call(CallSite::new(signature.clone()), callee, &args).next();
        result.map(|result| build.store(result, buffer, Access::aligned(Align::ONE)));
        build.ret(&[]);
    }
    build.switch_to(entry);
    let cases: Vec<_> =
        [index].into_iter().chain((1..).take(calls.len() - 1).map(|case| build.int(Type::I32, case))).collect();
    build.inst(Op::Switch, &cases, &[], &blocks);
    define(&mut module, func);
    Ok(module)
}

/// Takes a number for each lane.
fn constant(build: &mut Builder, ty: Type, numbers: &mut impl Iterator<Item = Number>) -> Option<Value> {
    let lane = |_| {
        let bits = match (numbers.next()?, ty.float_kind()) {
            (Number::Integer(integer), None) => {
                ApInt::new(128, integer.cast_unsigned()).sext(ty.element_bits().max(128))
            }
            (Number::Integer(integer), Some(kind)) => ApInt::new(128, float::from_f64(kind, integer as f64)),
            (Number::Float(number), kind) => ApInt::new(128, float::from_f64(kind?, number)),
        };
        Some(build.splat_bits(ty.element(), bits.extract(0, ty.element_bits())))
    };
    let lanes: Box<[Value]> = (0..ty.lanes()).map(lane).collect::<Option<_>>()?;
    Some(if ty.is_vector() { build.constant(ty, Constant::Vector(lanes)) } else { lanes[0] })
}

/// As `--entry` prints it.
fn spell(bits: u128, ty: Type) -> String {
    match ty.float_kind() {
        _ if ty == Type::I1 => (bits & 1).to_string(),
        _ if ty == Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Some(kind) => format!("{:?}", float::to_f64(kind, bits)),
        None => ApInt::new(128, bits).extract(0, ty.bits()).to_string(),
    }
}
