//! Calls to libc, libm and libgcc in place of instructions.

use ir::{CallSite, FloatKind, FnAttrs, MathFn, Op, RuntimeFn, Shape, Signature, Symbol, Tail, Type, Value, ValueList};

use super::sweep::{Legalizer, Node, Rewrite, one};

impl Legalizer<'_> {
    /// `None` if the runtime has no such function.
    pub fn call_runtime(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        Some(self.call_for(name, args, result.into())?[0])
    }

    pub fn call_for(&mut self, name: &str, args: &[Value], result: Shape) -> Rewrite {
        let function = RuntimeFn::named(name).filter(|_| self.target.has_libraries())?;
        let callee = self.address_of(Symbol::Runtime(function));
        let types = self.types_of(args);
        let tail = if types.iter().any(|ty| ty.is_ptr()) { Tail::No } else { Tail::May };
        let site = CallSite { signature: Signature::new(types, result).into(), attrs: FnAttrs::NOUNWIND, tail };
        Some(self.call(site, callee, args).collect())
    }

    pub fn resume(&mut self, exception: Value) -> Rewrite {
        let results = self.call_for("_Unwind_Resume", &[exception], Shape::Void)?;
        self.inst(Op::Unreachable, &[], &[], &[]);
        Some(results)
    }

    /// Calls the variant of a libm function for the instruction's type.
    pub fn call_libm(&mut self, stem: &str, node: &Node) -> Rewrite {
        self.call_runtime(&self.libm_name(stem, node.ty)?, &node.args, node.ty).and_then(one)
    }

    pub fn call_math(&mut self, function: MathFn, node: &Node) -> Rewrite {
        let returned = match function {
            MathFn::Powi => return self.call_for(&format!("__powi{}2", mode(node.ty)?), &node.args, node.ty.into()),
            MathFn::Frexp | MathFn::Modf => node.ty.into(),
            MathFn::SinCos => Shape::Void,
            _ => return self.call_libm(function.into(), node),
        };
        // The other results come back through pointers.
        let stored = &node.results[returned.leaf_count() as usize..];
        let (slots, accesses): (ValueList, Vec<_>) = stored.iter().map(|&ty| self.slot_for(ty)).unzip();
        let args = [&node.args[..], &slots].concat();
        let mut results = self.call_for(&self.libm_name(function.into(), node.ty)?, &args, returned)?;
        for ((&ty, slot), access) in stored.iter().zip(slots).zip(accesses) {
            results.push(self.load(ty, slot, access));
        }
        Some(results)
    }

    fn libm_name(&self, stem: &str, ty: Type) -> Option<String> {
        let suffix = match ty.float_kind()? {
            FloatKind::Float => "f",
            FloatKind::Double => "",
            // Without the x87 it is `long double`, which musl knows by no other name.
            FloatKind::Fp128 if self.is_register(Type::F80) => "f128",
            FloatKind::Fp80 | FloatKind::Fp128 => "l",
            FloatKind::Half | FloatKind::BFloat => return None,
        };
        Some(format!("{stem}{suffix}"))
    }
}

/// How libgcc's names spell a type.
pub(super) fn mode(ty: Type) -> Option<&'static str> {
    Some(match ty {
        Type::I32 => "si",
        Type::I64 => "di",
        Type::I128 => "ti",
        Type::F16 => "hf",
        Type::F32 => "sf",
        Type::F64 => "df",
        Type::F80 => "xf",
        Type::F128 => "tf",
        _ => return None,
    })
}
