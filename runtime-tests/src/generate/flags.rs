//! Puts `nsw`, `exact`, `nnan` and their like on instructions where they are true.
//!
//! Flags are wished at random. The interpreter then runs the program, and the wishes that no execution breaks are
//! granted. So a flag often says what no analysis could prove, and a compiler that misreads it shows.

use std::io;

use anyhow::{Result, anyhow};
use fastrand::Rng;
use ir::interp::{Interpreter, Slots};
use ir::{BinOp, CastOp, Flags, Function, GlobalId, InstId, Module, Op, UnOp, eval};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Wishes(FxHashMap<(GlobalId, InstId), Flags>);

impl Wishes {
    pub fn make(&mut self, func: &Function, rng: &mut Rng) {
        let wishes = func
            .all_insts()
            .map(|inst| (inst, possible_flags(func.op(inst)) & Flags::from_bits_retain(rng.u16(..).into())));
        self.0.extend(wishes.filter(|(_, flags)| !flags.is_empty()).map(|(inst, flags)| ((func.id, inst), flags)));
    }

    pub fn grant_true_ones(mut self, module: &mut Module) -> Result<()> {
        let mut drop_broken = |func: &Function, inst, slots: &Slots| {
            if let Some(wished) = self.0.get_mut(&(func.id, inst)) {
                *wished = wished.iter().filter(|&flag| holds(flag, func, inst, slots)).collect();
            }
        };
        let (mut stdout, mut stderr) = (io::sink(), io::sink());
        let ran = Interpreter::new(module, &mut stdout, &mut stderr).and_then(|mut interpreter| {
            interpreter.observe(&mut drop_broken);
            interpreter.run_main(&["program"])
        });
        ran.map_err(|error| anyhow!("a generated program is not well defined: {}", error.message))?;

        for func in &mut module.functions {
            for inst in func.all_insts().collect::<Vec<_>>() {
                func.set_flags(inst, func.flags(inst) | self.0.get(&(func.id, inst)).copied().unwrap_or_default());
            }
        }
        Ok(())
    }
}

fn possible_flags(op: Op) -> Flags {
    use BinOp::*;
    match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
        Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Op::Binary(Or) => Flags::DISJOINT,
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
        Op::ICmp(_) => Flags::SAMESIGN,
        Op::Unary(UnOp::Abs | UnOp::Ctlz | UnOp::Cttz) => Flags::POISON_AT_EDGE,
        Op::Binary(op) if op.is_float() => Flags::NNAN | Flags::NINF,
        Op::FCmp(_) => Flags::NNAN | Flags::NINF,
        _ => Flags::empty(),
    }
}

/// Whether `flag` would have made no lane poison in the execution that has just happened.
fn holds(flag: Flags, func: &Function, inst: InstId, slots: &Slots) -> bool {
    let (from, to) = (func.ty(func.args(inst)[0]), func.ty(func.result(inst)));
    (0..to.lanes() as usize).all(|lane| {
        let args: Option<Vec<_>> = func.args(inst).iter().map(|&arg| slots[arg].lanes()[lane].as_ref()).collect();
        args.is_none_or(|args| matches!(eval::lane(func.op(inst), flag, &args, from, to), Some(Ok(_))))
    })
}
