//! Hints, queries, variadic lists and over-aligned `alloca`s.

use ir::{Access, Align, BinOp, Constant, Intrinsic, Op, RuntimeFn, Symbol, Type, Value, ValueList, fold};

use super::sweep::{Legalizer, Node, Rewrite, one};
use crate::stack_protector::GUARD_ACCESS;

impl Legalizer<'_> {
    pub fn intrinsic(&mut self, node: &Node, intrinsic: Intrinsic) -> Rewrite {
        use Intrinsic::*;
        match intrinsic {
            Assume | LifetimeStart | LifetimeEnd | Prefetch | VaEnd => Some(ValueList::new()),
            VaCopy => {
                let list = self.target.va_list();
                let args = [node.args[0], node.args[1], self.int(Type::I64, list.size as i64)];
                Some(self.values(Op::MemCopy(Access::aligned(list.align)), node.flags, &args, &[]))
            }
            // A target that keeps the guard elsewhere selects this itself.
            StackGuard if self.target.has_libraries() => {
                let variable = self.address_of(Symbol::Runtime(RuntimeFn::STACK_CHECK_GUARD));
                one(self.load(node.ty, variable, GUARD_ACCESS))
            }
            IsConstant => {
                let is_known = matches!(self.as_constant(node.args[0]), Some(Constant::Int(_) | Constant::Float(_)));
                one(self.int(node.ty, is_known.into()))
            }
            // The size is unknown, and the second operand asks for a lower or an upper bound.
            ObjectSize => {
                let bound = if fold::is_zero(self, node.args[1]) { -1 } else { 0 };
                one(self.int(node.ty, bound))
            }
            _ => None,
        }
    }

    /// The type as which a variadic argument is passed, unless its parts may lie apart.
    pub fn variadic_type(&self, ty: Type) -> Option<Type> {
        if self.is_register(ty) || ty == Type::I128 {
            return Some(ty);
        }
        if let [part] = self.target.abi_parts(ty)[..] { Some(part) } else { None }
    }

    pub fn va_arg(&mut self, node: &Node) -> Value {
        let (target, passed) = (self.target, self.variadic_type(node.ty).expect("other types are refused"));
        let address = target.next_va_arg(self, node.args[0], passed);
        self.load(node.ty, address, Access::aligned(Align::ONE))
    }

    /// Takes more room at the stack's own alignment, and skips to the first address that has the one asked for.
    pub fn align_alloca(&mut self, count: Value, size: u64, align: Align) -> Value {
        let natural = self.target.stack_align();
        let bytes = self.binary_imm(BinOp::Mul, count, size as i64);
        let bytes = self.binary_imm(BinOp::Add, bytes, (align.bytes() - natural.bytes()) as i64);
        let room = self.value(Op::Alloca { size: 1, align: natural }, &[bytes], Type::PTR);
        let address = self.bits_of(room);
        let negated = self.neg(address);
        let padding = self.binary_imm(BinOp::And, negated, align.bytes() as i64 - 1);
        self.value(Op::PtrAdd { stride: 1 }, &[room, padding], Type::PTR)
    }
}
