//! Calls to `@llvm.*` and `@minicc.*`, which become one instruction, a few, or none.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Body;
use super::calls::Arguments;
use super::locals::Operand;
use super::masked::{Spacing, Transfer};
use crate::text::parse::lexer::Token;
use crate::text::spelling;
use crate::{
    Access, Align, CallSite, CastOp, Constant, Flags, FnAttrs, IntPredicate, Intrinsic, Op, Result, RuntimeFn, Shape,
    Signature, Signedness, Symbol, Type, UnOp, Value,
};

#[derive(Clone, Copy)]
pub enum Builtin {
    Op(Op),
    /// The same, with [`Flags::INLINE`].
    Inline(Op),
    /// Says nothing that minicc uses. Its arguments may be metadata.
    Ignored,
    /// Gives its first argument.
    Identity,
    /// Gives its first argument, which is likely to equal the second.
    Expect,
    /// Rounds a float in this way, and converts it to an integer.
    RoundToInt(UnOp),
    /// The number of the first true lane, or else the number of lanes. Vectorized searches end in this.
    FirstTrueLane,
    /// Conversions of a `half` that is held as an `i16`. They are old, but libdevice uses one.
    FromHalfBits,
    ToHalfBits,
    LoadRelative,
    PtrMask,
    SanitizerTrap,
    /// Gives its argument, but no rewrite looks through it.
    Fence,
    /// A check that nothing has turned off.
    True,
    ClearCache,
    /// The operation, with the carry first and in a byte.
    WithCarry(Op),
    Masked(Transfer, Spacing),
}

static BY_NAME: LazyLock<FxHashMap<String, Builtin>> = LazyLock::new(|| {
    let access = Access::aligned(Align::ONE);
    let lowered = [
        ("dbg.declare dbg.value dbg.label dbg.assign dbg.addr var.annotation codeview.annotation", Builtin::Ignored),
        ("experimental.noalias.scope.decl donothing sideeffect fake.use pseudoprobe", Builtin::Ignored),
        ("invariant.start invariant.end", Builtin::Ignored),
        ("annotation ptr.annotation launder.invariant.group strip.invariant.group", Builtin::Identity),
        ("ssa.copy threadlocal.address expect.with.probability", Builtin::Identity),
        ("expect", Builtin::Expect),
        ("lround llround", Builtin::RoundToInt(UnOp::Round)),
        ("lrint llrint", Builtin::RoundToInt(UnOp::Rint)),
        ("experimental.cttz.elts", Builtin::FirstTrueLane),
        ("convert.from.fp16", Builtin::FromHalfBits),
        ("convert.to.fp16", Builtin::ToHalfBits),
        ("load.relative", Builtin::LoadRelative),
        ("ptrmask", Builtin::PtrMask),
        ("ubsantrap", Builtin::SanitizerTrap),
        ("arithmetic.fence", Builtin::Fence),
        ("allow.runtime.check allow.ubsan.check", Builtin::True),
        ("clear_cache", Builtin::ClearCache),
        ("x86.addcarry.32 x86.addcarry.64", Builtin::WithCarry(Op::AddCarry)),
        ("x86.subborrow.32 x86.subborrow.64", Builtin::WithCarry(Op::SubBorrow)),
        ("masked.load", Builtin::Masked(Transfer::Load, Spacing::Even)),
        ("masked.store", Builtin::Masked(Transfer::Store, Spacing::Even)),
        ("masked.expandload", Builtin::Masked(Transfer::Load, Spacing::Packed)),
        ("masked.compressstore", Builtin::Masked(Transfer::Store, Spacing::Packed)),
        ("masked.gather", Builtin::Masked(Transfer::Load, Spacing::Scattered)),
        ("masked.scatter", Builtin::Masked(Transfer::Store, Spacing::Scattered)),
        ("memcpy.inline", Builtin::Inline(Op::MemCopy(access))),
        ("memset.inline", Builtin::Inline(Op::MemSet(access))),
    ];
    let lowered = lowered
        .into_iter()
        .flat_map(|(names, builtin)| names.split(' ').map(move |name| (format!("llvm.{name}"), builtin)));
    spelling::intrinsics().map(|(name, op)| (name, Builtin::Op(op))).chain(lowered).collect()
});

/// Those that are not a target's own, without their types.
pub fn intrinsic_names() -> impl Iterator<Item = &'static str> {
    BY_NAME.keys().map(String::as_str)
}

impl Builtin {
    pub fn named(name: &[u8]) -> Option<Self> {
        if !name.starts_with(b"llvm.") && !name.starts_with(b"minicc.") {
            return None;
        }
        let is_type = |rest: &[u8]| {
            matches!(rest, [b'.', b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..] | [b'.', b'b', b'f', b'1', ..])
        };
        let end = (0..name.len()).find(|&at| is_type(&name[at..])).unwrap_or(name.len());
        BY_NAME.get(str::from_utf8(&name[..end]).ok()?).copied()
    }
}

impl Body<'_, '_> {
    /// Reads what follows the name.
    pub fn builtin(&mut self, builtin: Builtin, name: Token, flags: Flags, result: &Shape) -> Result<Operand> {
        let arguments = match builtin {
            Builtin::Ignored | Builtin::True => self.parser.skip_group().map(|()| Arguments::default())?,
            _ => self.arguments()?,
        };
        self.parser.call_attributes()?;
        if self.parser.is("[") {
            // The bundles of `llvm.assume` and of float intrinsics only add facts.
            self.parser.skip_group()?;
        }
        let operand = self.expand(builtin, flags, &arguments, result);
        operand.ok_or_else(|| name.error(format!("wrong arguments or result type for {name}")))
    }

    /// `None` if the call does not have the builtin's form. The verifier checks the types of what is emitted.
    fn expand(&mut self, builtin: Builtin, flags: Flags, arguments: &Arguments, result: &Shape) -> Option<Operand> {
        let value = match (builtin, &arguments.leaves[..]) {
            (Builtin::Op(op), _) => return self.intrinsic_op(op, flags, arguments, result),
            (Builtin::Inline(op), _) => return self.intrinsic_op(op, flags | Flags::INLINE, arguments, result),
            (Builtin::Ignored, _) => {
                return Some(Operand::new(result, result.leaves().iter().map(|leaf| self.build.poison(leaf.ty))));
            }
            (Builtin::SanitizerTrap, _) => {
                return Some(self.emit_shaped(Op::Intrinsic(Intrinsic::Trap), flags, &[], result, &[]).1);
            }
            (Builtin::Masked(transfer, spacing), args) => return self.masked(transfer, spacing, args, result),
            (Builtin::WithCarry(op), &[carry, a, b]) => return self.with_carry(op, carry, [a, b], result),
            (Builtin::ClearCache, args) => {
                let callee = self.build.address_of(Symbol::Runtime(RuntimeFn::named("__clear_cache")?));
                let site =
                    CallSite { attrs: FnAttrs::NOUNWIND, ..CallSite::new(Signature::new([Type::PTR; 2], Shape::Void)) };
                self.build.call(site, callee, args);
                return (*result == Shape::Void).then_some(Operand::Void);
            }
            (Builtin::Identity, &[value, ..]) => value,
            (Builtin::Fence, &[value]) => self.build.freeze(value),
            (Builtin::True, _) => self.build.int(Type::I1, 1),
            (Builtin::Expect, &[value, likely]) => {
                self.expected.extend(self.build.as_int(likely).map(|likely| (value, likely.clone())));
                value
            }
            (Builtin::RoundToInt(rounding), &[value]) => {
                let rounded = self.build.unary(rounding, value);
                // Out of range, the result is unspecified, but not poison.
                let converted = self.build.value(Op::Cast(CastOp::FpToSi), &[rounded], result.as_value()?);
                self.build.freeze(converted)
            }
            (Builtin::FirstTrueLane, &[vector, _]) => self.first_true_lane(vector, result.as_value()?)?,
            (Builtin::FromHalfBits, &[bits]) => {
                let half = self.build.cast(CastOp::Bitcast, bits, Type::F16);
                self.build.cast(CastOp::FpExt, half, result.as_value()?)
            }
            (Builtin::ToHalfBits, &[value]) => {
                let half = self.build.cast(CastOp::FpTrunc, value, Type::F16);
                self.build.cast(CastOp::Bitcast, half, Type::I16)
            }
            (Builtin::LoadRelative, &[table, offset]) => {
                let entry = self.add_bytes(table, offset);
                let distance = self.build.load(Type::I32, entry, Access::aligned(Align::at_least(4)));
                self.add_bytes(table, distance)
            }
            (Builtin::PtrMask, &[pointer, mask]) => {
                // An offset, unlike `inttoptr`, keeps the pointer's provenance.
                let address = self.build.value(Op::Cast(CastOp::PtrToInt), &[pointer], self.build.ty(mask));
                let masked = self.build.and(address, mask);
                let change = self.build.sub(masked, address);
                self.add_bytes(pointer, change)
            }
            _ => return None,
        };
        (result.as_value()? == self.build.ty(value)).then_some(Operand::Value(value))
    }

    fn with_carry(&mut self, op: Op, carry: Value, [a, b]: [Value; 2], result: &Shape) -> Option<Operand> {
        let (ty, build) = (self.build.ty(a), &mut self.build);
        (build.ty(carry) == Type::I8 && result.leaves().iter().map(|leaf| leaf.ty).eq([Type::I8, ty])).then_some(())?;
        let carry = build.icmp_imm(IntPredicate::Ne, carry, 0);
        let (total, carry) = build.pair(op, &[a, b, carry], [ty, Type::I1]);
        Some(Operand::new(result, [build.cast(CastOp::ZExt, carry, Type::I8), total]))
    }

    fn first_true_lane(&mut self, vector: Value, ty: Type) -> Option<Value> {
        let build = &mut self.build;
        let mask =
            Some(build.ty(vector)).filter(|mask| mask.is_vector() && mask.element() == Type::I1 && ty.is_int())?;
        let none = build.int(ty, mask.lanes().into());
        Some((0..mask.lanes()).rfold(none, |later, lane| {
            let (is_true, number) = (build.extract_lane(vector, lane), build.int(ty, lane.into()));
            build.select(is_true, number, later)
        }))
    }

    fn add_bytes(&mut self, pointer: Value, bytes: Value) -> Value {
        if let Some(bytes) = self.build.as_i64(bytes) {
            return self.leaf_address(pointer, bytes as u64);
        }
        let bytes = self.resize_to_i64(bytes, Signedness::Signed);
        self.add_scaled(pointer, bytes, 1, Flags::empty())
    }

    /// Moves the arguments that must be constants into the operation and its flags.
    fn intrinsic_op(&mut self, op: Op, mut flags: Flags, arguments: &Arguments, result: &Shape) -> Option<Operand> {
        let mut args = arguments.leaves.clone();
        let op = match op {
            Op::Unary(UnOp::Abs | UnOp::Ctlz | UnOp::Cttz) => {
                flags.set(Flags::POISON_AT_EDGE, self.build.as_u64(args.pop()?)? != 0);
                op
            }
            Op::IsFpClass(_) => Op::IsFpClass(self.build.as_u64(args.pop()?)?.try_into().ok()?),
            Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) => {
                let volatile = self.build.as_u64(args.pop()?)? != 0;
                let length = self.resize_to_i64(args.pop()?, Signedness::Unsigned);
                args.push(length);
                let access = Access { volatile, ..Access::aligned(arguments.align?) };
                match op {
                    Op::MemCopy(_) => Op::MemCopy(access),
                    Op::MemMove(_) => Op::MemMove(access),
                    _ => Op::MemSet(access),
                }
            }
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                // Up to LLVM 21 a size comes first.
                let marker = self.build.inst(op, &[args.pop()?], &[], &[]);
                self.lifetime_markers.push(marker);
                return (*result == Shape::Void).then_some(Operand::Void);
            }
            _ => op,
        };
        Some(self.emit_shaped(op, flags, &args, result, &[]).1)
    }

    /// Up to LLVM 21 a marker may reach its slot through any pointer. If one does, the others tell only half the story.
    pub fn drop_unclear_lifetimes(&mut self) {
        let is_clear = |&marker: &_| {
            let pointer = self.build.args(marker)[0];
            matches!(self.build.expr(pointer), Some((Op::Alloca { .. }, _)))
                || self.build.as_constant(pointer) == Some(&Constant::Poison)
        };
        if !self.lifetime_markers.iter().all(is_clear) {
            self.lifetime_markers.iter().for_each(|&marker| self.build.remove_inst(marker));
        }
    }
}
