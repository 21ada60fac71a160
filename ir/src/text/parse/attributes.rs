//! Calling conventions, and the attributes of parameters, functions and calls.
//!
//! Each is kept, skipped because code is right without it, or refused because it is not.

use std::sync::Arc;

use super::Parser;
use super::lexer::{Kind, Lexer, Token};
use crate::{
    Align, Convention, FnAttrs, Kernel, Layout, Loc, Param, ParamAttrs, Protection, Result, Shape, TargetAttrs,
    ValueRange,
};

#[derive(Default)]
pub struct ParamAttributes {
    attrs: ParamAttrs,
    pub align: Option<Align>,
    stack_align: Option<Align>,
    byval: Option<Layout>,
    range: Option<Box<ValueRange>>,
    /// Where the type of an `elementtype` is written. It is seldom needed, and may have no size.
    pub element_type: Option<Loc>,
}

impl ParamAttributes {
    #[inline]
    pub fn apply_to(self, shape: Shape) -> Param {
        let byval = self.byval.map(|layout| Layout { align: self.align.unwrap_or(layout.align), ..layout });
        let align = self.align.filter(|_| byval.is_none()).unwrap_or(Align::ONE);
        Param { shape, attrs: self.attrs, byval, align, stack_align: self.stack_align, range: self.range }
    }
}

#[derive(Default)]
pub struct FnAttributes<'a> {
    pub attrs: FnAttrs,
    pub target: TargetAttrs,
    pub align: Option<Align>,
    /// The bounds that count if the function is a kernel.
    pub bounds: Option<Box<Kernel>>,
    /// An attribute that minicc cannot honour in a function's body. Callers need not know of it.
    pub refused: Option<Token<'a>>,
    /// One that it cannot honour at a call.
    refused_at_call: Option<Token<'a>>,
    /// Those that minicc honours only if the whole module asks for the same.
    protections: Vec<(Token<'a>, Protection)>,
}

impl<'a> FnAttributes<'a> {
    pub fn read_group(lexer: &mut Lexer<'a>) -> Result<Self> {
        let mut group = Self::default();
        lexer.expect("{")?;
        while !lexer.eat("}") {
            if !group.eat_attribute(lexer)? {
                let unknown = lexer.expect_kind(Kind::Word, "an attribute or '}'")?;
                return Err(unknown.unsupported("the attribute"));
            }
        }
        Ok(group)
    }

    fn of_call(&self) -> Result<FnAttrs> {
        self.refused_at_call.map_or(Ok(self.attrs), |refused| Err(refused.unsupported("at a call, the attribute")))
    }

    fn eat_attribute(&mut self, lexer: &mut Lexer<'a>) -> Result<bool> {
        if lexer.token.kind == Kind::String {
            self.string_attribute(lexer)?;
            return Ok(true);
        }
        if lexer.eat("align") {
            lexer.eat("=");
            self.align = Some(lexer.alignment()?);
            return Ok(true);
        }
        if lexer.eat("memory") {
            self.attrs |= memory_effects(lexer)?;
            return Ok(true);
        }
        match lexer.word() {
            b"noreturn" => self.attrs |= FnAttrs::NORETURN,
            b"nounwind" => self.attrs |= FnAttrs::NOUNWIND,
            b"willreturn" => self.attrs |= FnAttrs::WILLRETURN,
            b"returns_twice" => self.attrs |= FnAttrs::RETURNS_TWICE,
            b"convergent" => self.attrs |= FnAttrs::CONVERGENT,
            b"noduplicate" => self.attrs |= FnAttrs::NODUPLICATE,
            b"nocf_check" => self.attrs |= FnAttrs::NOCF_CHECK,
            b"cold" => self.attrs |= FnAttrs::COLD,
            b"naked" => self.attrs |= FnAttrs::NAKED | FnAttrs::NOINLINE,
            b"noinline" => self.attrs |= FnAttrs::NOINLINE,
            b"alwaysinline" => self.attrs |= FnAttrs::ALWAYSINLINE,
            b"inlinehint" => self.attrs |= FnAttrs::INLINEHINT,
            b"optnone" => self.attrs |= FnAttrs::OPTNONE,
            b"noredzone" => self.attrs |= FnAttrs::NOREDZONE,
            b"null_pointer_is_valid" => self.attrs |= FnAttrs::NULL_POINTER_IS_VALID,
            b"uwtable" => self.attrs |= FnAttrs::UWTABLE,
            // What a library function gives then depends on the rounding mode.
            b"nobuiltin" | b"strictfp" => self.attrs |= FnAttrs::NOBUILTIN,
            b"ssp" => self.attrs |= FnAttrs::SSP,
            b"sspstrong" => self.attrs |= FnAttrs::SSPSTRONG,
            b"sspreq" => self.attrs |= FnAttrs::SSPREQ,
            b"readnone" => self.attrs |= FnAttrs::READNONE | FnAttrs::READONLY,
            b"readonly" => self.attrs |= FnAttrs::READONLY,
            [] => return Ok(false),
            word if is_listed(word, SKIPPED_ON_FUNCTIONS) => {}
            word if is_listed(word, REFUSED_ON_FUNCTIONS) => self.refused = Some(lexer.token),
            _ => return Ok(false),
        }
        skip_with_argument(lexer)?;
        Ok(true)
    }

    fn string_attribute(&mut self, lexer: &mut Lexer<'a>) -> Result<()> {
        let (token, key) = (lexer.token, lexer.string()?);
        let value = if lexer.eat("=") { lexer.utf8_string()? } else { String::new() };
        match (&*key, value.as_str()) {
            (b"target-cpu", cpu) => self.target.cpu = Some(Arc::from(cpu)),
            (b"target-features", features) => self.target.features = Some(Arc::from(features)),
            (b"frame-pointer", "all") => self.attrs |= FnAttrs::FRAME_POINTER | FnAttrs::LEAF_FRAME_POINTER,
            (b"frame-pointer", "non-leaf" | "non-leaf-no-reserve") => self.attrs |= FnAttrs::FRAME_POINTER,
            // The next level protects buffers of any size.
            (b"stack-protector-buffer-size", size)
                if self.attrs.contains(FnAttrs::SSP) && size.parse::<u32>().is_ok_and(|size| size < 8) =>
            {
                self.attrs ^= FnAttrs::SSP | FnAttrs::SSPSTRONG;
            }
            // Every frame touches each of its pages.
            (b"probe-stack", "inline-asm") => {}
            (key, _) if key.starts_with(b"no-builtin") => self.attrs |= FnAttrs::NOBUILTIN,
            (b"disable-tail-calls", "true") => self.attrs |= FnAttrs::NO_TAIL_CALLS,
            (b"no-jump-tables", "true") => self.attrs |= FnAttrs::NO_JUMP_TABLES,
            ([b'n', b'v', b'v', b'm', b'.', name @ ..], numbers) => {
                let is_known = self.set_bound(&String::from_utf8_lossy(name), numbers).is_some();
                self.refused = self.refused.or((!is_known).then_some(token));
            }
            (_, "false" | "0" | "none" | "skip") => {}
            (key, "" | "true" | "non-leaf") if let Some(protection) = Protection::named(key) => {
                self.protections.push((token, protection));
            }
            // Unlike those below, this binds the callers of a function that is only declared.
            (b"no_callee_saved_registers", _) => return Err(token.unsupported("the attribute")),
            (b"trap-func-name", _) => self.refused_at_call = Some(token),
            // SME's streaming mode and its state.
            (key, _) if key.starts_with(b"aarch64_") => {
                (self.refused, self.refused_at_call) = (Some(token), Some(token))
            }
            (b"sign-return-address-key", "b_key") => self.refused = Some(token),
            // `#pragma clang section` leaves it to the back end to choose among several names.
            (key, _) if is_listed(key, REFUSED_STRINGS) || key.ends_with(b"-section") => self.refused = Some(token),
            _ => {}
        }
        Ok(())
    }

    fn set_bound(&mut self, name: &str, numbers: &str) -> Option<()> {
        let bounds = self.bounds.get_or_insert_default();
        numbers
            .split(',')
            .enumerate()
            .try_for_each(|(axis, number)| bounds.set_bound(name, axis, number.trim().parse().ok()?))
    }
}

const SKIPPED_ON_FUNCTIONS: &str = "allockind allocsize argmemonly builtin denormal_fpenv \
    disable_sanitizer_instrumentation hot inaccessiblemem_or_argmemonly inaccessiblememonly jumptable minsize \
    mustprogress nocallback nocreateundeforpoison nodivergencesource nofree \
    nomerge nonlazybind nooutline noprofile norecurse nosanitize_bounds nosanitize_coverage nosync \
    optdebug optforfuzzing optsize sanitize_address sanitize_alloc_token sanitize_hwaddress \
    sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread \
    sanitize_type skipprofile speculatable vscale_range writeonly";

const REFUSED_ON_FUNCTIONS: &str = "alignstack fn_ret_thunk_extern hybrid_patchable noimplicitfloat presplitcoroutine \
    safestack sanitize_memtag shadowcallstack speculative_load_hardening";

const REFUSED_STRINGS: &str = "aarch64-jump-table-hardening branch-protection-pauth-lr branch-target-enforcement \
    fentry-call function-instrument guarded-control-stack instrument-function-entry instrument-function-entry-inlined \
    instrument-function-exit instrument-function-exit-inlined interrupt no_caller_saved_registers patchable-function \
    patchable-function-entry patchable-function-prefix probe-stack ptrauth-calls ptrauth-indirect-gotos \
    ptrauth-returns sign-return-address split-stack stackrealign use-soft-float xray-instruction-threshold \
    zero-call-used-regs";

fn is_listed(word: &[u8], list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word)
}

/// Skips `name`, `name(..)` or `name=value`.
fn skip_with_argument(lexer: &mut Lexer) -> Result<()> {
    lexer.advance();
    if lexer.eat("=") {
        lexer.advance();
    }
    if lexer.is("(") { lexer.skip_group() } else { Ok(()) }
}

/// What follows `memory`. Which memory is touched is forgotten.
fn memory_effects(lexer: &mut Lexer) -> Result<FnAttrs> {
    let mut attrs = FnAttrs::READNONE | FnAttrs::READONLY;
    lexer.expect("(")?;
    while !lexer.eat(")") {
        match lexer.word() {
            b"read" => attrs -= FnAttrs::READNONE,
            b"write" | b"readwrite" => attrs = FnAttrs::empty(),
            word if word == b"none" || lexer.is(",") || lexer.token.kind == Kind::Label => {}
            _ => return Err(lexer.expected("a memory effect")),
        }
        lexer.advance();
    }
    Ok(attrs)
}

impl<'a> Parser<'_, 'a> {
    pub fn convention(&mut self) -> Result<Convention> {
        let word = self.word();
        let is_convention = matches!(word, [b'c', b'c', ..] | [.., b'c', b'c'] | [.., b'_', b'p', b'c', b's'])
            || matches!(word, b"ptx_device" | b"ptx_kernel" | b"spir_func" | b"spir_kernel" | b"amdgpu_kernel");
        if !is_convention {
            return Ok(Convention::C);
        }
        self.eat_keyword().ok_or_else(|| self.token.unsupported("the calling convention"))
    }

    /// Attributes and references to groups of them.
    pub fn fn_attributes(&mut self) -> Result<FnAttributes<'a>> {
        let mut all = FnAttributes::default();
        loop {
            if let [b'#', b'0'..=b'9', ..] = self.token.text {
                // LLVM, too, takes a group that is not defined as empty.
                let Some(group) = self.scope.attribute_groups.get(&self.lexer.take().name()) else { continue };
                all.attrs |= group.attrs;
                all.target.cpu = all.target.cpu.or_else(|| group.target.cpu.clone());
                all.target.features = all.target.features.or_else(|| group.target.features.clone());
                all.bounds = all.bounds.or_else(|| group.bounds.clone());
                all.align = all.align.or(group.align);
                all.refused = all.refused.or(group.refused);
                all.refused_at_call = all.refused_at_call.or(group.refused_at_call);
                all.protections.extend(&group.protections);
            } else if !all.eat_attribute(self)? {
                let lacking = all.protections.iter().find(|(_, wanted)| !self.scope.protection.contains(*wanted));
                all.refused = all.refused.or(lacking.map(|&(token, _)| token));
                return Ok(all);
            }
        }
    }

    /// The attributes of a call. The words that most often follow one are not looked up in the lists of attributes.
    #[inline]
    pub fn call_attributes(&mut self) -> Result<FnAttrs> {
        let mut attrs = FnAttrs::empty();
        while let [b'#', b'0'..=b'9', ..] = self.token.text {
            attrs |=
                self.scope.attribute_groups.get(&self.lexer.take().name()).map_or(Ok(attrs), FnAttributes::of_call)?;
        }
        match self.token.text {
            [b'%' | b',', ..] | b"br" | b"store" | b"call" | b"tail" | b"ret" | b"unreachable" | b"to" => Ok(attrs),
            _ => Ok(attrs | self.fn_attributes()?.of_call()?),
        }
    }

    pub fn param_attributes(&mut self) -> Result<ParamAttributes> {
        let mut all = ParamAttributes::default();
        loop {
            match self.word() {
                b"noundef" => all.attrs |= ParamAttrs::NOUNDEF,
                b"nonnull" => all.attrs |= ParamAttrs::NONNULL,
                b"noalias" => all.attrs |= ParamAttrs::NOALIAS,
                b"zeroext" => all.attrs |= ParamAttrs::ZEROEXT,
                b"signext" => all.attrs |= ParamAttrs::SIGNEXT,
                b"sret" => all.attrs |= ParamAttrs::SRET,
                b"readonly" | b"readnone" => all.attrs |= ParamAttrs::READONLY,
                b"align" | b"alignstack" | b"byval" | b"range" => {
                    self.valued_attribute(&mut all)?;
                    continue;
                }
                b"elementtype" => {
                    let mut ahead = self.scope.parser_at(self.token.loc);
                    ahead.advance();
                    ahead.expect("(")?;
                    all.element_type = Some(ahead.token.loc);
                }
                b"nocapture"
                | b"captures"
                | b"writeonly"
                | b"returned"
                | b"nofree"
                | b"immarg"
                | b"dereferenceable"
                | b"dereferenceable_or_null"
                | b"nofpclass"
                | b"initializes"
                | b"allocalign"
                | b"allocptr"
                | b"writable"
                | b"dead_on_unwind"
                | b"dead_on_return"
                | b"noext" => {}
                b"inreg" | b"inalloca" | b"preallocated" | b"byref" | b"nest" | b"swiftself" | b"swifterror"
                | b"swiftasync" => return Err(self.token.unsupported("the attribute")),
                _ if self.token.text == br#""nvvm.grid_constant""# => all.attrs |= ParamAttrs::GRID_CONSTANT,
                _ if self.token.kind == Kind::String => {}
                _ => return Ok(all),
            }
            skip_with_argument(self)?;
        }
    }

    fn valued_attribute(&mut self, all: &mut ParamAttributes) -> Result<()> {
        let name = self.take().text;
        if name == b"align" && !self.is("(") {
            all.align = Some(self.alignment()?);
            return Ok(());
        }
        self.expect("(")?;
        match name {
            b"align" => all.align = Some(self.alignment()?),
            b"alignstack" => all.stack_align = Some(self.alignment()?),
            b"byval" => all.byval = Some(self.shape()?.layout(&self.scope.data_layout)),
            _ => {
                let ty = self.value_type()?;
                let start = self.integer(ty)?;
                self.expect(",")?;
                let end = self.integer(ty)?;
                all.range = (start != end).then(|| Box::new(ValueRange { start, end }));
            }
        }
        self.expect(")")
    }
}
