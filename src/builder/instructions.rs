//! Constants, arithmetic, memory, calls and the ends of blocks.

use std::sync::Arc;

use ir::{Access, Align, ApInt, CallSite, Intrinsic, Layout, Op, Param};

use super::function::{Site, natural};
use super::{
    BinaryOp, Block, Cast, CheckedOp, Comparison, FunctionBuilder, Misuse, Signature, Symbol, Type, UnaryOp, Value,
    alignment, require,
};

/// # Constants
impl FunctionBuilder<'_> {
    /// An integer that fits its type as signed or as unsigned; or, with [`Type::Ptr`], a fixed address such as null.
    #[track_caller]
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.value(|site| integer(site, ty.lower(), value))
    }

    /// A constant of [`Type::F32`].
    #[track_caller]
    pub fn f32(&mut self, value: f32) -> Value {
        self.value(|site| Ok(site.build.splat_bits(ir::Type::F32, ApInt::new(u32::BITS, value.to_bits()))))
    }

    /// A constant of [`Type::F64`].
    #[track_caller]
    pub fn f64(&mut self, value: f64) -> Value {
        self.value(|site| Ok(site.build.splat_bits(ir::Type::F64, ApInt::new(u64::BITS, value.to_bits()))))
    }

    /// A pointer to a function or to data.
    #[track_caller]
    pub fn address(&mut self, symbol: Symbol) -> Value {
        self.value(|site| Ok(site.build.address_of(ir::Symbol::Global(site.symbols.resolve(symbol)?))))
    }
}

/// # Arithmetic
impl FunctionBuilder<'_> {
    /// An operation on one value.
    #[track_caller]
    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        self.value(|site| compute(site, Op::Unary(op.lower()), &[value], site.ty(value)?))
    }

    /// An operation on two values.
    #[track_caller]
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.value(|site| compute(site, Op::Binary(op.lower()), &[a, b], site.ty(a)?))
    }

    /// The wrapped result, and a [`Type::I1`] that says whether it wrapped.
    #[track_caller]
    pub fn checked(&mut self, op: CheckedOp, a: Value, b: Value) -> (Value, Value) {
        let results = self.attempt(|site| {
            let inst = site.append(Op::Overflow(op.lower()), &[a, b], &[site.ty(a)?, ir::Type::I1], &[])?;
            Ok(site.build.results(inst))
        });
        [0, 1].map(|index| Value(self.owner, results.as_ref().map(|results| results.at(index)))).into()
    }

    /// A [`Type::I1`] that says whether the comparison holds.
    #[track_caller]
    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.value(|site| compute(site, comparison.lower(), &[a, b], ir::Type::I1))
    }

    /// A value as another type.
    #[track_caller]
    pub fn cast(&mut self, cast: Cast, value: Value, to: Type) -> Value {
        self.value(|site| compute(site, Op::Cast(cast.lower()), &[value], to.lower()))
    }

    /// One of two values, by a [`Type::I1`].
    #[track_caller]
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.value(|site| compute(site, Op::Select, &[condition, then, otherwise], site.ty(then)?))
    }
}

/// # Memory
impl FunctionBuilder<'_> {
    /// A pointer to `size` bytes of the frame, at a multiple of `align`. They hold nothing until they are written.
    #[track_caller]
    pub fn stack_slot(&mut self, size: u32, align: u32) -> Value {
        self.value(|site| Ok(site.build.stack_slot(Layout { size: size.into(), align: alignment(align)? })))
    }

    /// A pointer plus a signed [`Type::I64`] of bytes. It may be used to reach only the object that `pointer` is in.
    #[track_caller]
    pub fn offset(&mut self, pointer: Value, bytes: Value) -> Value {
        self.value(|site| compute(site, Op::PtrAdd { stride: 1 }, &[pointer, bytes], ir::Type::PTR))
    }

    /// Reads a value. Its address must be a multiple of its size; [`Self::copy`] takes any.
    #[track_caller]
    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        self.value(|site| compute(site, Op::Load(natural(ty.lower())), &[pointer], ty.lower()))
    }

    /// Writes a value, likewise.
    #[track_caller]
    pub fn store(&mut self, value: Value, pointer: Value) {
        self.attempt(|site| site.append(Op::Store(natural(site.ty(value)?)), &[value, pointer], &[], &[]));
    }

    /// Copies a [`Type::I64`] of bytes. The two ranges may overlap.
    #[track_caller]
    pub fn copy(&mut self, to: Value, from: Value, bytes: Value) {
        self.attempt(|site| site.append(Op::MemMove(Access::aligned(Align::ONE)), &[to, from, bytes], &[], &[]));
    }
}

/// # Calls
impl FunctionBuilder<'_> {
    /// Calls a function. If it has no result, to use the value is a misuse.
    ///
    /// The function must not return twice, as `setjmp` and `vfork` do.
    #[track_caller]
    pub fn call(&mut self, function: Symbol, arguments: &[Value]) -> Value {
        let callee = self.address(function);
        let result = self.attempt(|site| call(site, site.symbols.signature(function)?.clone(), callee, arguments));
        Value(self.owner, result.flatten())
    }

    /// Likewise calls through a pointer, which must be to a function with this signature.
    #[track_caller]
    pub fn call_indirect(&mut self, signature: &Signature, callee: Value, arguments: &[Value]) -> Value {
        Value(self.owner, self.attempt(|site| call(site, signature.checked()?.into(), callee, arguments)).flatten())
    }
}

/// # The ends of blocks
impl FunctionBuilder<'_> {
    /// Goes to a block.
    #[track_caller]
    pub fn jump(&mut self, target: Block) {
        self.attempt(|site| site.append(Op::Jump, &[], &[], &[target]));
    }

    /// Goes to one of two blocks, by a [`Type::I1`].
    #[track_caller]
    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.attempt(|site| site.append(Op::Branch, &[condition], &[], &[then, otherwise]));
    }

    /// Goes to the block of the case that equals an integer. No two cases are equal.
    #[track_caller]
    pub fn switch(&mut self, value: Value, cases: &[(i128, Block)], otherwise: Block) {
        self.attempt(|site| {
            let (ty, mut args, mut targets) = (site.ty(value)?, vec![value], vec![otherwise]);
            for &(case, target) in cases {
                args.push(Value(value.0, Some(integer(site, ty, case)?)));
                targets.push(target);
            }
            site.append(Op::Switch, &args, &[], &targets)
        });
    }

    /// Returns from the function.
    #[track_caller]
    pub fn ret(&mut self, result: Option<Value>) {
        self.attempt(|site| site.append(Op::Return, result.as_slice(), &[], &[]));
    }

    /// Stops the process with a signal.
    #[track_caller]
    pub fn trap(&mut self) {
        self.attempt(|site| {
            site.append(Op::Intrinsic(Intrinsic::Trap), &[], &[], &[])?;
            site.append(Op::Unreachable, &[], &[], &[])
        });
    }
}

fn compute(site: &mut Site, op: Op, args: &[Value], ty: ir::Type) -> Result<ir::Value, Misuse> {
    site.append(op, args, &[ty], &[]).map(|inst| site.build.result(inst))
}

fn integer(site: &mut Site, ty: ir::Type, value: i128) -> Result<ir::Value, Misuse> {
    // Above a signed value's width are copies of its sign, and above an unsigned one's zeros.
    if ty.is_float() || !(-1..=1).contains(&(value >> (ty.bits() - 1))) {
        return Err(format!("the integer {value} is no value of type {ty}"));
    }
    Ok(site.build.splat_bits(ty, ApInt::signed(ty.bits(), value)))
}

fn call(
    site: &mut Site,
    mut signature: Arc<ir::Signature>,
    callee: Value,
    arguments: &[Value],
) -> Result<Option<ir::Value>, Misuse> {
    for &further in signature.fixed_params.and_then(|fixed| arguments.get(fixed..)).unwrap_or_default() {
        let ty = site.ty(further)?;
        require(ty.bits() >= u32::BITS && ty != ir::Type::F32, "a variadic argument must be promoted as in C")?;
        Arc::make_mut(&mut signature).params.push(Param::new(ty));
    }
    let results: Vec<_> = signature.result.types().collect();
    let call = site.build.calls.push(CallSite { signature, attrs: Default::default(), tail: ir::Tail::No });
    let inst = site.append(Op::Call(call), &[&[callee], arguments].concat(), &results, &[])?;
    Ok(site.build.results(inst).next())
}
