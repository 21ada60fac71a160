//! Signatures, and calls against theirs.

use super::Verifier;
use crate::{CallSite, InstId, Op, Param, ParamAttrs, Result, Shape, Signature, Tail, Type};

impl Signature {
    /// Whether these are the leaves of its parameters and of its result.
    pub(super) fn accepts(&self, args: &[Type], results: &[Type]) -> bool {
        self.params.iter().try_fold(args, strip_leaves) == Some(&[]) && strip_leaves(results, &self.result) == Some(&[])
    }

    /// The rule that the signature breaks, if any.
    pub(super) fn flaw(&self) -> Option<&'static str> {
        if self.fixed_params.is_some_and(|fixed| fixed > self.params.len()) {
            return Some("a variadic signature lacks some of its fixed parameters");
        }
        if self.result.byval.is_some() || self.result.attrs.contains(ParamAttrs::SRET) {
            return Some("a result cannot be 'byval' or 'sret'");
        }
        self.params.iter().chain([&self.result]).find_map(param_flaw)
    }

    /// The same for a function's own, which has one rule more than a call's.
    pub(super) fn flaw_in_function(&self) -> Option<&'static str> {
        let has_sret = self.params.iter().any(|param| param.attrs.contains(ParamAttrs::SRET));
        let has_two_results = has_sret && self.result.shape != Shape::Void;
        self.flaw().or(has_two_results.then_some("a function with an 'sret' parameter must return void"))
    }
}

/// What is left of `types` after the parameter's leaves, if it starts with them.
fn strip_leaves<'t>(types: &'t [Type], param: &Param) -> Option<&'t [Type]> {
    match param.shape {
        Shape::Void => Some(types),
        Shape::Value(ty) => types.strip_prefix(&[ty]),
        _ => param.types().try_fold(types, |rest, ty| rest.strip_prefix(&[ty])),
    }
}

fn param_flaw(param: &Param) -> Option<&'static str> {
    let element = param.shape.as_value().map(Type::element);
    let extension = param.attrs & (ParamAttrs::ZEROEXT | ParamAttrs::SIGNEXT);
    if !extension.is_empty() && (extension.iter().count() > 1 || !element.is_some_and(Type::is_int)) {
        return Some("only an integer can be 'zeroext' or 'signext', and not both");
    }
    if (param.byval.is_some() || param.attrs.contains(ParamAttrs::SRET))
        && !param.shape.as_value().is_some_and(Type::is_ptr)
    {
        return Some("only a pointer can be 'byval' or 'sret'");
    }
    let range = param.range.as_ref()?;
    (element != Some(Type::int(range.start.width()))).then_some("a 'range' must have the integer type of its value")
}

impl Verifier<'_> {
    pub(super) fn check_call(&self, inst: InstId, site: &CallSite) -> Result<()> {
        if let Some(flaw) = site.signature.flaw() {
            return self.require(false, inst, flaw);
        }
        if site.tail != Tail::Must {
            return Ok(());
        }

        let func = self.func;
        let returns_it = |next| func.op(next) == Op::Return && func.results(inst).eq(func.args(next).iter().copied());
        self.require(
            func.next_inst(inst).is_some_and(returns_it),
            inst,
            "a 'musttail' call's result must be returned at once",
        )?;
        let passing = |param: &Param| (param.shape.clone(), param.byval, param.attrs & ParamAttrs::SRET);
        let (caller, callee) = (&*func.signature, &site.signature);
        let agrees = (caller.convention, caller.fixed_params) == (callee.convention, callee.fixed_params)
            && caller.params.iter().map(passing).eq(callee.params.iter().map(passing))
            && caller.result.shape == callee.result.shape;
        self.require(agrees, inst, "a 'musttail' call must have the signature of its caller")
    }
}
