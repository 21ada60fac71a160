//! Calls: of functions, of inline assembly, and of the intrinsics that operations are written as.

use super::body::BodyPrinter;
use super::names::quoted;
use super::{list, put, signatures, when};
use crate::asm::{Constraint, Dialect};
use crate::{
    Align, CallSite, Flags, FnAttrs, GlobalKind, InlineAsm, InstId, Intrinsic, MathFn, Op, Scalar, Shape, Signature,
    Tail, TargetAttrs, Type, UnOp, Value,
};

impl BodyPrinter<'_, '_> {
    pub fn call(&mut self, inst: InstId, site: &CallSite) -> String {
        let func = self.func;
        let (callee, signature) = (func.args(inst)[0], &site.signature);
        let tail = match site.tail {
            Tail::No => "",
            Tail::May => "tail ",
            Tail::Must => "musttail ",
            Tail::Never => "notail ",
        };
        let args = list(
            self.arguments(signature, &func.args(inst)[1..])
                .into_iter()
                .map(|(param, value)| format!("{param} {value}"))
                .chain(site.forwards_variadic().then(|| "...".into())),
        );
        let attributes = signatures::fn_attributes(site.attrs - self.declared_attrs(callee), &TargetAttrs::default());
        let mut text = format!(
            "{tail}{}{} {} {}({args}){attributes}",
            func.op(inst),
            self.flags(inst),
            call_type(signature),
            self.value(callee)
        );
        if let [normal, unwind] = *func.targets(inst) {
            put!(text, " to {} unwind {}", self.label(normal), self.label(unwind));
        }
        text
    }

    /// What a call of `callee` need not repeat.
    fn declared_attrs(&self, callee: Value) -> FnAttrs {
        if let Some(id) = self.func.as_global(callee)
            && let GlobalKind::Function(declaration) = &self.printer.module.globals[id].kind
        {
            return declaration.attrs;
        }
        FnAttrs::empty()
    }

    /// The type and attributes of each argument, and its value.
    fn arguments(&mut self, signature: &Signature, leaves: &[Value]) -> Vec<(String, String)> {
        let mut leaves = leaves.iter().copied();
        signature
            .params
            .iter()
            .map(|param| (signatures::param(param), self.put_together(&param.shape, &mut leaves)))
            .collect()
    }

    pub fn inline_asm(&mut self, inst: InstId, asm: &InlineAsm) -> String {
        // LLVM wants a type for what an indirect operand points to.
        let mut constraints = asm.constraints().filter(Constraint::has_argument);
        let args = list(self.arguments(&asm.signature, self.func.args(inst)).into_iter().map(|(param, value)| {
            let is_indirect = constraints.next().is_some_and(|constraint| constraint.is_indirect);
            format!("{param}{} {value}", when(is_indirect, " elementtype(i8)"))
        }));
        let (template, constraints) = (quoted(asm.template.as_bytes()), quoted(asm.constraints.as_bytes()));
        format!(
            "call {} asm {}{}{}{template}, {constraints}({args}){}",
            call_type(&asm.signature),
            when(asm.side_effects, "sideeffect "),
            when(asm.aligns_stack, "alignstack "),
            when(asm.dialect == Dialect::Intel, "inteldialect "),
            when(asm.is_convergent, " convergent")
        )
    }

    pub fn intrinsic(&mut self, inst: InstId, mut name: String, result: &Shape) -> String {
        let (func, op) = (self.func, self.func.op(inst));
        let mut types: Vec<_> = func.args(inst).iter().map(|&arg| func.ty(arg)).collect();
        let results: Vec<_> = func.results(inst).map(|value| func.ty(value)).collect();
        name += when(func.flags(inst).contains(Flags::INLINE), ".inline");
        overloaded_types(op, &types, &results).into_iter().for_each(|ty| put!(name, ".{}", mangled(ty)));

        let (align, immediate) = match op {
            Op::Unary(UnOp::Abs | UnOp::Ctlz | UnOp::Cttz) => {
                (Align::ONE, Some((Type::I1, func.flags(inst).contains(Flags::POISON_AT_EDGE).to_string())))
            }
            Op::IsFpClass(classes) => (Align::ONE, Some((Type::I32, classes.to_string()))),
            Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access) => {
                (access.align, Some((Type::I1, access.volatile.to_string())))
            }
            _ => (Align::ONE, None),
        };
        let aligned = format!(" align {}", align.bytes());
        let argument = |(&arg, ty): (&Value, &Type)| {
            format!("{ty}{} {}", when(ty.is_ptr() && align != Align::ONE, &aligned), self.value(arg))
        };
        let mut args: Vec<_> = func.args(inst).iter().zip(&types).map(argument).collect();
        if let Some((ty, value)) = immediate {
            types.push(ty);
            args.push(format!("{ty} {value}"));
        }

        let text = format!("call{} {result} @{name}({})", self.flags(inst), list(args));
        self.printer
            .intrinsics
            .entry(name)
            .or_insert_with_key(|name| format!("declare {result} @{name}({})\n", list(types)));
        text
    }
}

/// The convention and the result, with the parameters if the arguments do not tell them.
fn call_type(signature: &Signature) -> String {
    let mut text = format!("{}{}", signatures::convention(signature.convention), signatures::result(&signature.result));
    if let Some(fixed) = signature.fixed_params {
        let params = signature.params.iter().take(fixed).map(|param| param.shape.to_string());
        put!(text, " ({})", list(params.chain(["...".into()])));
    }
    text
}

/// The types that an intrinsic's name ends in.
fn overloaded_types(op: Op, args: &[Type], results: &[Type]) -> Vec<Type> {
    use Intrinsic::*;
    let chosen = match op {
        Op::Pack | Op::Unpack => return [results, args].concat(),
        Op::MemCopy(_) | Op::MemMove(_) | Op::Math(MathFn::Powi | MathFn::Ldexp) => return args.to_vec(),
        Op::Math(MathFn::Frexp) => return results.to_vec(),
        Op::Cast(_) | Op::ThreeWayCmp(_) | Op::Intrinsic(ObjectSize) => [results.first(), args.first()],
        Op::MemSet(_) => [args.first(), args.last()],
        Op::Reduce(_) | Op::Mask(_) => [args.last(), None],
        Op::Intrinsic(StackSave | FrameAddress) => [results.first(), None],
        Op::Intrinsic(Assume | ReturnAddress) => [None, None],
        _ => [args.first(), None],
    };
    chosen.into_iter().flatten().copied().collect()
}

fn mangled(ty: Type) -> String {
    match ty.scalar() {
        _ if ty.is_vector() => format!("v{}{}", ty.lanes(), mangled(ty.element())),
        Scalar::Int(bits) => format!("i{bits}"),
        Scalar::Float(kind) => format!("{}f{}", when(kind == crate::FloatKind::BFloat, "b"), kind.bits()),
        Scalar::Ptr(space) => format!("p{}", space.0),
    }
}
