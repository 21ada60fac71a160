//! Runs one instruction: control flow and memory here, calls and arithmetic in their own files.

use smallvec::{SmallVec, smallvec};

use super::calls::{Data, Frame, is_within};
use super::compute::{lanewise, vary_nans};
use super::datum::{Datum, low_word};
use super::halt::{Halt, Step, undefined, unsupported};
use super::machine::Interpreter;
use super::memory::{Kind, check_alignment};
use crate::{Access, ApInt, BinOp, BlockId, Flags, Function, InstId, Intrinsic, Layout, Op, RmwOp, Type, Value};

impl Interpreter<'_> {
    pub(super) fn step(&mut self) -> Step {
        let &Frame { func, inst, .. } = self.frame();
        self.loc = func.loc(inst);
        if self.options.step_limit == Some(self.steps) {
            return Err(Halt::Error(format!("the program is still running after {} instructions", self.steps)));
        }
        self.steps += 1;
        match func.op(inst) {
            Op::Call(call) | Op::Invoke(call) => return self.execute_call(&func.calls[call], func.args(inst)),
            Op::Return => return self.execute_return(self.get_all(func.args(inst))),
            op if op.is_terminator() => self.take_edge(self.successor(func, inst)?),
            _ => {
                let results = self.execute(func, inst)?;
                self.set_results(results);
                self.advance();
            }
        }
        Ok(())
    }

    pub(super) fn get(&self, value: Value) -> &Datum {
        &self.frame().slots[value]
    }

    pub(super) fn get_all(&self, values: &[Value]) -> Data {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    /// Data beyond the current instruction's results are dropped.
    pub(super) fn set_results(&mut self, results: Data) {
        let Frame { func, inst, slots, .. } = self.frames.last_mut().expect("a function is running");
        func.results(*inst).zip(results).for_each(|(result, datum)| slots[result] = datum);
        if let Some(observer) = &mut self.observer {
            observer(func, *inst, slots);
        }
    }

    pub(super) fn advance(&mut self) {
        let frame = self.frame_mut();
        frame.inst = frame.func.next_inst(frame.inst).expect("a block ends in a terminator");
    }

    /// The target's phis all read before any writes.
    pub(super) fn take_edge(&mut self, target: BlockId) {
        let Frame { func, inst, slots, .. } = self.frame_mut();
        let source = func.block_of(*inst);
        let incoming = func.phis(target).map(|phi| {
            let (_, value) = func.incoming(phi).find(|&(from, _)| from == source).expect("a phi covers every edge");
            (func.result(phi), slots[value].clone())
        });
        incoming.collect::<SmallVec<[_; 4]>>().into_iter().for_each(|(result, datum)| slots[result] = datum);
        *inst = func.first_after_phis(target);
    }

    fn successor(&self, func: &Function, inst: InstId) -> Step<BlockId> {
        let (args, targets) = (func.args(inst), func.targets(inst));
        match func.op(inst) {
            Op::Jump => Ok(targets[0]),
            Op::Branch => Ok(targets[usize::from(self.get(args[0]).defined("the branch condition")?.is_zero())]),
            Op::Switch => {
                let key = self.get(args[0]).defined("the switch condition")?;
                let case = args[1..].iter().position(|&case| self.get(case).bits() == Some(key));
                Ok(targets[case.map_or(0, |case| case + 1)])
            }
            Op::IndirectBr => {
                let address = self.get(args[0]).word("the branch target")?;
                let label = func.labels.iter().find(|&&(label, _)| self.addresses[label] == address);
                let block = label.map(|&(_, block)| block).filter(|block| targets.contains(block));
                block.ok_or_else(|| undefined("the address is not among the targets of indirectbr"))
            }
            Op::Resume => Err(unsupported("unwinding")),
            _ => Err(undefined("'unreachable' is reached")),
        }
    }

    /// Runs an instruction that leaves control where it is.
    fn execute(&mut self, func: &Function, inst: InstId) -> Step<Data> {
        let args = func.args(inst);
        let result = match func.op(inst) {
            Op::Alloca { size, align } => {
                let size = size.saturating_mul(self.get(args[0]).word("the size of alloca")?);
                let address = self.memory.allocate(Layout { size, align }, Kind::Stack)?;
                self.frame_mut().objects.push(address);
                Some(Datum::pointer(address))
            }
            Op::Load(access) => Some(self.load(func, inst, access)?),
            Op::Store(access) => {
                let (datum, address) = (self.get(args[0]).clone(), self.address(args[1])?);
                self.memory.store(func.ty(args[0]), &datum, address, access.align)?;
                None
            }
            Op::AtomicRmw(op, access) => Some(self.read_modify_write(op, access, args, func.ty(args[1]))?),
            Op::CmpXchg(access) => return self.compare_exchange(access, args, func.ty(args[1])),
            Op::Fence { .. } => None,
            op @ (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access)) => {
                self.write_range(op, access, args)?;
                None
            }
            Op::InlineAsm(asm) => return self.inline_asm_results(&func.asms[asm], args),
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, func, inst)?,
            Op::VaArg => Some(self.va_arg(self.address(args[0])?, func.ty(func.result(inst)))?),
            Op::LandingPad { .. } => return Err(unsupported("unwinding")),
            op if self.options.unusual_nans => {
                return Ok(vary_nans(op, func.ty(func.result(inst)), self.compute(func, inst)?));
            }
            _ => return self.compute(func, inst),
        };
        Ok(result.into_iter().collect())
    }

    fn address(&self, pointer: Value) -> Step<u64> {
        self.get(pointer).word("the address")
    }

    fn load(&self, func: &Function, inst: InstId, access: Access) -> Step<Datum> {
        let mut datum =
            self.memory.load(func.ty(func.result(inst)), self.address(func.args(inst)[0])?, access.align)?;
        if let Some(range) = func.notes.ranges.get(&inst) {
            datum.require(|bits| is_within(range, bits));
        }
        if func.flags(inst).contains(Flags::NOUNDEF) && datum.has_poison() {
            return Err(undefined("the loaded value is poison, but noundef"));
        }
        Ok(datum)
    }

    fn read_modify_write(&mut self, op: RmwOp, access: Access, args: &[Value], ty: Type) -> Step<Datum> {
        let address = self.address(args[0])?;
        let old = self.memory.load(ty, address, access.align)?;
        let binary =
            |op, a: &Datum, b: &Datum| Ok(lanewise(Op::Binary(op), Flags::empty(), &[a, b], ty, ty)?.remove(0));
        let operand = self.get(args[1]);
        let with_old = |op| binary(op, &old, operand);
        let new = match op {
            RmwOp::Xchg => Ok(operand.clone()),
            RmwOp::Nand => binary(BinOp::Xor, &with_old(BinOp::And)?, &ApInt::all_ones(ty.element_bits()).into()),
            RmwOp::UIncWrap | RmwOp::UDecWrap => self.wrapping_step(op, &old, operand, ty),
            RmwOp::USubCond => binary(BinOp::UMin, &with_old(BinOp::Sub)?, &old),
            _ => with_old(op.arithmetic().expect("the others are one operation")),
        }?;
        self.memory.store(ty, &new, address, access.align)?;
        Ok(old)
    }

    /// Counts up or down by one, within zero and `limit`.
    fn wrapping_step(&self, op: RmwOp, old: &Datum, limit: &Datum, ty: Type) -> Step<Datum> {
        let binary = |op, a: &Datum, b: &Datum| -> Step<Datum> {
            Ok(lanewise(Op::Binary(op), Flags::empty(), &[a, b], ty, ty)?.remove(0))
        };
        let one = ApInt::one(ty.bits()).into();
        if op == RmwOp::UDecWrap {
            // Zero wraps to the largest number, and so becomes the limit, as all above the limit do.
            return binary(BinOp::UMin, &binary(BinOp::Sub, old, &one)?, limit);
        }
        let is_below = binary(BinOp::UMin, &binary(BinOp::USubSat, limit, old)?, &one)?;
        binary(BinOp::Mul, &binary(BinOp::Add, old, &one)?, &is_below)
    }

    fn compare_exchange(&mut self, access: Access, args: &[Value], ty: Type) -> Step<Data> {
        let address = self.address(args[0])?;
        let old = self.memory.load(ty, address, access.align)?;
        let equal = old.defined("what cmpxchg reads")? == self.get(args[1]).defined("what cmpxchg expects")?;
        let new = if equal { self.get(args[2]) } else { &old }.clone();
        self.memory.store(ty, &new, address, access.align)?;
        Ok(smallvec![old, ApInt::new(1, equal).into()])
    }

    /// `memcpy`, `memmove` or `memset`.
    fn write_range(&mut self, op: Op, access: Access, args: &[Value]) -> Step {
        let length = self.get(args[2]).word("the length")?;
        if length == 0 {
            return Ok(());
        }
        let aligned = |pointer| self.address(pointer).and_then(|at| check_alignment(at, access.align).map(|()| at));
        let to = aligned(args[0])?;
        match op {
            Op::MemCopy(_) => aligned(args[1]).and_then(|from| self.memory.copy_disjoint(to, from, length)),
            Op::MemMove(_) => aligned(args[1]).and_then(|from| self.memory.copy(to, from, length)),
            _ => self.memory.fill(to, self.get(args[1]).bits().map(|byte| low_word(byte) as u8), length),
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, func: &Function, inst: InstId) -> Step<Option<Datum>> {
        let args = func.args(inst);
        let result = |value: i64| Ok(Some(ApInt::signed(func.ty(func.result(inst)).bits(), value).into()));
        match intrinsic {
            Intrinsic::Assume if self.get(args[0]).defined("the assumption")?.is_zero() => {
                return Err(undefined("the assumption is false"));
            }
            Intrinsic::Assume | Intrinsic::Prefetch | Intrinsic::VaEnd => {}
            Intrinsic::Trap | Intrinsic::DebugTrap => return Err(Halt::Error("the program traps".into())),
            Intrinsic::StackSave => return result(self.frame().objects.len() as i64),
            Intrinsic::StackRestore => self.release_objects_after(self.address(args[0])? as usize),
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                let kind = if intrinsic == Intrinsic::LifetimeStart { Kind::Stack } else { Kind::Expired };
                self.memory.mark_lifetime(self.get(args[0]).bits().map_or(0, low_word), kind);
            }
            Intrinsic::VaStart => self.va_start(self.address(args[0])?)?,
            Intrinsic::VaCopy => self.va_copy(self.address(args[0])?, self.address(args[1])?)?,
            Intrinsic::ThreadLocalAddress => return result(self.address(args[0])? as i64),
            // No overrun gets as far as a guard, so any value will do.
            Intrinsic::StackGuard => return result(0),
            Intrinsic::UnwindInit => {}
            Intrinsic::TypeId => return Err(unsupported("unwinding")),
            // These give the answer that LLVM reserves for "unknown".
            Intrinsic::FrameAddress | Intrinsic::ReturnAddress => return result(0),
            Intrinsic::ObjectSize => return result(if func.as_u64(args[1]) == Some(1) { 0 } else { -1 }),
            Intrinsic::IsConstant => return result(args.iter().all(|&arg| func.as_int(arg).is_some()).into()),
        }
        Ok(None)
    }
}
