//! `call` and `invoke`.

use smallvec::SmallVec;

use super::Body;
use super::locals::Operand;
use crate::text::parse::lexer::Kind;
use crate::text::parse::symbols::Meaning;
use crate::text::parse::types::FunctionType;
use crate::{
    Align, CallSite, Constant, Diagnostic, Flags, FnAttrs, GlobalKind, Loc, Op, Param, Protection, Result, Signature,
    Symbol, Tail, Type, Value,
};

#[derive(Default)]
pub struct Arguments {
    pub params: Vec<Param>,
    pub leaves: SmallVec<[Value; 8]>,
    /// The least alignment that is promised of the pointers among them.
    pub align: Option<Align>,
    /// For each leaf that has an `elementtype`, where that type is written.
    pub element_types: Vec<(usize, Loc)>,
    /// The `...` at their end.
    ellipsis: Option<Loc>,
}

/// What stands between the keyword and the callee.
pub(super) struct Prefix {
    flags: Flags,
    /// Still without parameters.
    signature: Signature,
    function_type: Option<Box<FunctionType>>,
    callee_type: Type,
}

impl Body<'_, '_> {
    pub fn marked_call(&mut self, tail: Tail) -> Result<Operand> {
        self.parser.expect("call")?;
        self.call(tail)
    }

    pub fn call(&mut self, tail: Tail) -> Result<Operand> {
        let prefix = self.call_prefix()?;
        let name = self.parser.token;
        let callee = match name.kind {
            Kind::Global => match self.parser.scope.symbols.meaning(self.parser.take())? {
                Meaning::Global(id) => {
                    self.build.constant(prefix.callee_type, Constant::Address(Symbol::Global(id), 0))
                }
                Meaning::Builtin(builtin) => {
                    return self.builtin(builtin, name, prefix.flags, &prefix.signature.result.shape);
                }
                Meaning::Reserved => return Err(name.unsupported("the intrinsic")),
            },
            _ if self.parser.eat("asm") => return self.inline_asm(prefix),
            _ => self.value(prefix.callee_type)?,
        };
        let (flags, shape) = (prefix.flags, prefix.signature.result.shape.clone());
        let (site, args) = self.call_site(prefix, callee, tail)?;
        let op = Op::Call(self.build.calls.push(site));
        let (inst, result) = self.emit_shaped(op, flags, &args, &shape, &[]);
        let attachments = self.parser.attachments()?;
        self.note_range(inst, &attachments);
        Ok(result)
    }

    pub fn invoke(&mut self) -> Result<Operand> {
        let prefix = self.call_prefix()?;
        if self.parser.is("asm") || self.parser.token.text.starts_with(b"@llvm.") {
            return Err(self.parser.token.unsupported("an 'invoke' of"));
        }
        let (callee, shape) = (self.value(prefix.callee_type)?, prefix.signature.result.shape.clone());
        let (site, args) = self.call_site(prefix, callee, Tail::No)?;
        self.parser.expect("to")?;
        let normal = self.target()?;
        self.parser.expect("unwind")?;
        let unwind = self.target()?;
        let op = Op::Invoke(self.build.calls.push(site));
        Ok(self.emit_shaped(op, Flags::empty(), &args, &shape, &[normal, unwind]).1)
    }

    #[inline]
    pub(super) fn call_prefix(&mut self) -> Result<Prefix> {
        let flags = self.parser.fast_math_flags()?;
        let convention = self.parser.convention()?;
        let attributes = self.parser.param_attributes()?;
        let callee_type = Type::ptr(self.parser.address_space()?);
        let (shape, function_type) = self.parser.result_shape()?;
        let signature =
            Signature { convention, params: Vec::new(), result: attributes.apply_to(shape), fixed_params: None };
        Ok(Prefix { flags, signature, function_type, callee_type })
    }

    /// Reads the arguments and attributes. Gives the site, and the instruction's operands.
    fn call_site(&mut self, prefix: Prefix, callee: Value, tail: Tail) -> Result<(CallSite, SmallVec<[Value; 8]>)> {
        let (mut signature, Arguments { leaves: mut args, .. }, mut attrs) = self.call_suffix(prefix, tail)?;
        let is_tracked = self.parser.scope.protection.contains(Protection::BRANCH_TARGETS);
        if attrs.contains(FnAttrs::NOCF_CHECK) && is_tracked && self.build.as_global(callee).is_none() {
            return Err(Diagnostic::unsupported(self.build.loc, "an indirect call with 'nocf_check'"));
        }
        // It is the calls that are marked, so that they stay marked when this body is inlined.
        if let GlobalKind::Function(caller) = &self.globals[self.build.id].kind {
            attrs |= caller.attrs & FnAttrs::NOBUILTIN;
        }
        if let Some(id) = self.build.as_global(callee)
            && let GlobalKind::Function(declaration) = &self.globals[id].kind
        {
            attrs |= declaration.attrs;
            inherit(&mut signature, &declaration.signature);
        }
        args.insert(0, callee);
        Ok((CallSite { signature: self.parser.scope.share(signature), attrs, tail }, args))
    }

    /// The parameters move from the arguments to the signature.
    pub(super) fn call_suffix(&mut self, prefix: Prefix, tail: Tail) -> Result<(Signature, Arguments, FnAttrs)> {
        let loc = self.parser.token.loc;
        let mut arguments = self.arguments()?;
        let (params, ellipsis) = (std::mem::take(&mut arguments.params), arguments.ellipsis);
        let mut signature = Signature { params, ..prefix.signature };
        if let Some(written) = prefix.function_type {
            let fixed = if written.is_variadic { written.params.len() } else { usize::MAX };
            let given = signature.params.iter().take(fixed).map(|param| Some(&param.shape));
            if !given.eq(written.params.iter().map(Option::as_ref)) {
                return Err(Diagnostic::new(loc, "these arguments do not match the function type of the call"));
            }
            signature.fixed_params = written.is_variadic.then_some(fixed);
        }
        if ellipsis.is_some() != (tail == Tail::Must && signature.fixed_params.is_some()) {
            let message = "the arguments end in '...' if, and only if, the call is variadic and 'musttail'";
            return Err(Diagnostic::new(ellipsis.unwrap_or(loc), message));
        }
        let attrs = self.parser.call_attributes()?;
        if self.parser.eat("[") {
            return Err(self.parser.token.unsupported("the operand bundle"));
        }
        Ok((signature, arguments, attrs))
    }

    pub fn arguments(&mut self) -> Result<Arguments> {
        let mut all = Arguments::default();
        self.parser.expect("(")?;
        while self.parser.list_continues(all.params.len(), ")")? {
            if self.parser.is("...") {
                all.ellipsis = Some(self.parser.take().loc);
                return self.parser.expect(")").map(|()| all);
            }
            let shape = self.parser.operand_shape()?;
            let attributes = self.parser.param_attributes()?;
            if shape.as_value().is_some_and(Type::is_ptr) {
                let align = attributes.align.unwrap_or(Align::ONE);
                all.align = Some(all.align.map_or(align, |least| least.min(align)));
            }
            all.element_types.extend(attributes.element_type.map(|loc| (all.leaves.len(), loc)));
            all.leaves.extend_from_slice(self.operand(&shape)?.leaves());
            all.params.push(attributes.apply_to(shape));
        }
        Ok(all)
    }
}

/// What a named callee declares holds at the call, whether or not the call repeats it.
fn inherit(Signature { params, result, .. }: &mut Signature, callee: &Signature) {
    for (given, declared) in params.iter_mut().zip(&callee.params).chain([(result, &callee.result)]) {
        if given.shape == declared.shape {
            given.attrs |= declared.attrs;
            given.byval = given.byval.or(declared.byval);
            given.stack_align = given.stack_align.or(declared.stack_align);
            given.range = given.range.take().or_else(|| declared.range.clone());
        }
    }
}
