//! Atomic updates without LSE: loops of an exclusive load and store. They are made after register allocation, since a
//! spill between the two accesses could make the store fail every time.

use ir::{AtomicOrdering, IntPredicate, RmwOp, Signedness, Type};
use isel::machine::{Address, Arg, Labels, Reg};

use super::Item;
use super::expand::Code;
use super::forms::*;
use super::operand::Extension;
use super::regs::{SCRATCH, cc, x};

/// What a loop can do in one or two instructions. The legalizer builds the rest on `cmpxchg`.
pub const UPDATES: [RmwOp; 11] = {
    use RmwOp::*;
    [Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin]
};

bitflags::bitflags! {
    /// The argument for an [`Ordering`](super::operand::Operand::Ordering).
    #[derive(Clone, Copy)]
    pub struct Order: i64 {
        const ACQUIRE = 1;
        const RELEASE = 2;
    }
}

impl Order {
    /// An acquiring load never passes a releasing store, so the two make `seq_cst`.
    pub fn of(ordering: Option<AtomicOrdering>) -> Self {
        match ordering {
            None | Some(AtomicOrdering::Unordered | AtomicOrdering::Monotonic) => Self::empty(),
            Some(AtomicOrdering::Acquire) => Self::ACQUIRE,
            Some(AtomicOrdering::Release) => Self::RELEASE,
            Some(AtomicOrdering::AcqRel | AtomicOrdering::SeqCst) => Self::all(),
        }
    }
}

/// A loop's immediate. For a compare and swap, `op` is the exchange.
#[derive(Clone, Copy)]
pub struct Loop {
    pub op: RmwOp,
    pub ty: Type,
    pub order: Order,
}

impl Loop {
    pub fn pack(self) -> i64 {
        let op = UPDATES.iter().position(|&op| op == self.op).expect("the operation is legal");
        (op as i64) << 16 | i64::from(self.ty.bits()) << 8 | self.order.bits()
    }

    fn unpack(packed: i64) -> Self {
        Self {
            op: UPDATES[packed as usize >> 16],
            ty: Type::int(packed as u32 >> 8 & 0xff),
            order: Order::from_bits_truncate(packed),
        }
    }
}

/// The compare by which a minimum or a maximum keeps the old value. Its operand must be extended likewise.
pub fn keeping_predicate(op: RmwOp) -> Option<IntPredicate> {
    match op {
        RmwOp::Max => Some(IntPredicate::Sgt),
        RmwOp::Min => Some(IntPredicate::Slt),
        RmwOp::UMax => Some(IntPredicate::Ugt),
        RmwOp::UMin => Some(IntPredicate::Ult),
        _ => None,
    }
}

impl Code<'_> {
    /// A compare and swap, whose expected value is zero-extended, leaves "equal" in the flags if it stored.
    pub fn exclusive_loop(&mut self, args: &[Arg], labels: &mut Labels) {
        let &[Arg::In(pointer, _), ref expected @ .., Arg::In(operand, _), Arg::Out(old, _), Arg::Imm(packed)] = args
        else {
            unreachable!("no loop takes {args:?}")
        };
        let (Loop { op, ty, order }, at) = (Loop::unpack(packed), Address::at(pointer));
        let (again, done) = (labels.fresh(), labels.fresh());
        self.0.push(Item::Label(again));
        self.emit(if order.contains(Order::ACQUIRE) { &LDAXR } else { &LDXR }.of(ty), (old, at));
        if let &[expected] = expected {
            self.emit(CMP.reg.of(ty), (old, expected));
            self.emit(&B_COND, (cc::NOT_EQUAL, done));
        }
        let new = self.update(op, ty, old, operand);
        self.emit(if order.contains(Order::RELEASE) { &STLXR } else { &STXR }.of(ty), (SCRATCH, new, at));
        self.emit(CBZ.of(Type::I32), (SCRATCH, cc::IS_ZERO.inverse(), again));
        self.0.push(Item::Label(done));
    }

    fn update(&mut self, op: RmwOp, ty: Type, old: Reg, operand: Reg) -> Reg {
        let new = Reg::from(x(15));
        if let Some(predicate) = keeping_predicate(op) {
            match (ty, predicate.signedness()) {
                (Type::I8 | Type::I16, signedness @ Signedness::Signed) => {
                    self.emit(CMP.extended.of(ty), (operand, old, Extension { from: ty, signedness }.shifted_by(0)));
                }
                _ => self.emit(CMP.reg.of(ty), (operand, old)),
            }
            self.emit(CSEL.of(ty), (new, old, operand, cc::of(predicate.swapped())));
            return new;
        }
        let forms = match op {
            RmwOp::Xchg => return operand,
            RmwOp::Add => &ADD.reg,
            RmwOp::Sub => &SUB.reg,
            RmwOp::Or => &ORR.reg,
            RmwOp::Xor => &EOR.reg,
            _ => &AND.reg,
        };
        self.emit(forms.of(ty), (new, old, operand));
        if op == RmwOp::Nand {
            self.emit(MVN.reg.of(ty), (new, new));
        }
        new
    }
}
