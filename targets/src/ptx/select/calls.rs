//! Both sides of calls and returns. Every value crosses in a variable of the parameter space.

use ir::{
    Access, Align, CallSite, Constant, Diagnostic, GlobalKind, InstId, Layout, Loc, Param, ParamAttrs, Result, Shape,
    Signature, Signedness, Symbol, Type, Value,
};
use isel::code::{Reference, Via};
use isel::legality::Legality;
use isel::machine::{Address, Arg, Base, Reg};

use super::memory::{Place, load_from, store_to};
use super::{address, casts, nvvm, refuse, statement, text};
use crate::ptx::forms::{OPAQUE, RET};
use crate::ptx::text::{self, RESULT, inexpressible};
use crate::ptx::{Selector, libdevice};

/// A larger `byval` argument is refused, since it is copied without a loop.
const MAX_COPIED_BYTES: u64 = 1 << 15;

const LIBDEVICE_RECIPE: &str = "it is in NVIDIA's libdevice, so run `llvm-dis libdevice.10.bc -o libdevice.ll` \
    (the file is in CUDA's nvvm/libdevice) and give libdevice.ll as another input";

pub fn in_kernel(sel: &Selector) -> bool {
    sel.cx.module.globals[sel.func.id].kernel().is_some()
}

fn variable(sel: &mut Selector, name: &str) -> Address {
    Address::new(Base::Named(text(sel, name)), 0)
}

fn own_param(sel: &mut Selector, index: usize) -> Address {
    variable(sel, &text::param_name(index))
}

/// Where `value` points, if it is a `byval` parameter.
pub fn byval_address(sel: &mut Selector, value: Value) -> Option<Address> {
    let func = sel.func;
    (func.def(value) == ir::Def::Param).then_some(())?;
    let owners = func.signature.params.iter().enumerate();
    let owners =
        owners.flat_map(|(index, param)| std::iter::repeat_n((index, param), param.shape.leaf_count() as usize));
    let (_, (index, param)) = func.params().zip(owners).find(|(param, _)| *param == value)?;
    param.byval.map(|_| own_param(sel, index))
}

pub fn receive_params(sel: &mut Selector) -> Result<()> {
    let (func, loc) = (sel.func, sel.machine.loc);
    let mut values = func.params();
    for (index, param) in func.signature.params.iter().enumerate() {
        let from = own_param(sel, index);
        let leaves: Vec<_> = values.by_ref().take(param.shape.leaf_count() as usize).collect();
        if param.byval.is_none() {
            receive(sel, &param.shape, &leaves, from, in_kernel(sel), loc)?;
        }
    }
    Ok(())
}

pub fn ret(sel: &mut Selector, inst: InstId) -> Result<()> {
    let (func, to) = (sel.func, variable(sel, RESULT));
    send(sel, &func.signature.result, func.args(inst), to, func.loc(inst))?;
    sel.effect(&RET, ());
    Ok(())
}

pub fn call(sel: &mut Selector, inst: InstId, site: &CallSite) -> Result<()> {
    let (func, signature) = (sel.func, &site.signature);
    let (callee, loc) = (func.args(inst)[0], func.loc(inst));
    let mut direct = None;
    if let Some(&Constant::Address(symbol @ Symbol::Global(id), 0)) = func.as_constant(callee)
        && let (global, GlobalKind::Function(declaration)) =
            (&sel.cx.module.globals[id], &sel.cx.module.globals[id].kind)
    {
        let name = String::from_utf8_lossy(&global.name);
        if let Some(intrinsic) = global.target_intrinsic() {
            return nvvm::lower(sel, inst, intrinsic);
        } else if let Some(intrinsic) = global.cpu_intrinsic() {
            return sel.refuse_intrinsic(intrinsic);
        } else if name.starts_with(libdevice::PREFIX) && !global.is_defined() {
            return Err(Diagnostic::new(loc, format!("`{name}` is not defined: {LIBDEVICE_RECIPE}")));
        } else if declaration.kernel.is_some() {
            return Err(refuse(sel, inst, format_args!("a call to the kernel `{name}`")));
        }
        let prototype = |signature| text::prototype(sel.cx.module, signature);
        direct = (prototype(signature) == prototype(&declaration.signature))
            .then_some(Arg::Symbol(Reference { symbol, via: Via::Direct }));
    }
    if signature.fixed_params.is_some() {
        return Err(refuse(sel, inst, "a variadic call (for `printf`, call `vprintf`)"));
    }
    let callee = direct.unwrap_or_else(|| sel.reg(callee).into());

    statement(sel, &OPAQUE, "{", &[]);
    let names = pass_args(sel, inst, signature)?;
    let mut line = format!("call $0, ({})", names.join(", "));
    if signature.result.shape != Shape::Void {
        declare(sel, &signature.result, RETURNED);
        line = line.replacen("call", &format!("call (${RETURNED}),"), 1);
    }
    if direct.is_none() {
        line =
            format!("$$prototype: .callprototype {};\n{line}, $$prototype", text::prototype(sel.cx.module, signature));
    }
    statement(sel, &OPAQUE, &(line + ";"), &[callee]);
    let from = variable(sel, RETURNED);
    receive(sel, &signature.result.shape, &func.results(inst).collect::<Vec<_>>(), from, false, loc)?;
    statement(sel, &OPAQUE, "}", &[]);
    Ok(())
}

/// The variable in which a caller gets the result.
const RETURNED: &str = "$returned";

fn declare(sel: &mut Selector, param: &Param, name: &str) {
    let declaration = text::param_declaration(sel.cx.module, param, name, false);
    statement(sel, &OPAQUE, &(declaration.replace('$', "$$") + ";"), &[]);
}

/// Gives the names of the arguments' variables, as a template spells them.
fn pass_args(sel: &mut Selector, call: InstId, signature: &Signature) -> Result<Vec<String>> {
    let (mut values, loc) = (&sel.func.args(call)[1..], sel.func.loc(call));
    let mut names = Vec::new();
    for (index, param) in signature.params.iter().enumerate() {
        let name = format!("$arg{index}");
        declare(sel, param, &name);
        let to = variable(sel, &name);
        let leaves = values.split_off(..param.shape.leaf_count() as usize).expect("the call fits its signature");
        match param.byval {
            Some(layout) if layout.size > MAX_COPIED_BYTES => {
                return Err(inexpressible(loc, format_args!("an argument of more than {MAX_COPIED_BYTES} bytes")));
            }
            Some(layout) => copy_object(sel, leaves[0], layout, to),
            None => send(sel, param, leaves, to, loc)?,
        }
        names.push(format!("${name}"));
    }
    Ok(names)
}

fn copy_object(sel: &mut Selector, pointer: Value, Layout { size, align }: Layout, to: Address) {
    let align = align.min(Align::at_least(8)).at_offset(size);
    let (ty, (space, from)) = (Type::int(8 * align.bytes() as u32), address::of(sel, pointer));
    for offset in (0..size as i32).step_by(align.bytes() as usize) {
        let from = Place { qualifiers: &space.to_string(), ..in_params(from.plus(offset)) };
        let piece = load_from(sel, ty, from);
        store_to(sel, ty, piece.into(), in_params(to.plus(offset)));
    }
}

fn in_params(address: Address) -> Place<'static> {
    Place { qualifiers: ".param", address, access: Access::aligned(Align::ONE) }
}

/// The type and the offset of each part of a leaf.
fn parts_of(sel: &Selector, leaf: ir::Leaf, loc: Loc) -> Result<Vec<(Type, i32)>> {
    let mut offset = leaf.offset;
    let place = |ty: Type| {
        let (start, size) = (offset, u64::from(ty.store_size()));
        offset += size;
        let is_aligned = start.is_multiple_of(size);
        is_aligned
            .then_some((ty, start as i32))
            .ok_or_else(|| inexpressible(loc, "a parameter with a misaligned field"))
    };
    sel.target.abi_parts(leaf.ty).into_iter().map(place).collect()
}

/// A device function takes and gives an integer of fewer than 32 bits as a whole word.
fn is_promoted(shape: &Shape) -> bool {
    shape.as_value().is_some_and(|ty| ty.is_int() && ty.bits() < 32)
}

fn send(sel: &mut Selector, param: &Param, values: &[Value], to: Address, loc: Loc) -> Result<()> {
    let signedness = if param.attrs.contains(ParamAttrs::SIGNEXT) { Signedness::Signed } else { Signedness::Unsigned };
    for (leaf, &value) in param.shape.leaves().into_iter().zip(values) {
        for (reg, (ty, offset)) in sel.parts(value).into_iter().zip(parts_of(sel, leaf, loc)?) {
            let (ty, reg) = match is_promoted(&param.shape) {
                true => (Type::I32, casts::extend_reg(sel, reg, ty, Type::I32, signedness)),
                false => (ty, reg),
            };
            store_to(sel, ty, reg.into(), in_params(to.plus(offset)));
        }
    }
    Ok(())
}

fn receive(
    sel: &mut Selector,
    shape: &Shape,
    values: &[Value],
    from: Address,
    is_kernel: bool,
    loc: Loc,
) -> Result<()> {
    for (leaf, &value) in shape.leaves().into_iter().zip(values) {
        if !sel.is_wanted(value) {
            continue;
        }
        for (known_as, (ty, offset)) in sel.parts(value).into_iter().zip(parts_of(sel, leaf, loc)?) {
            let reg = receive_part(sel, ty, in_params(from.plus(offset)), is_promoted(shape) && !is_kernel);
            sel.alias(known_as, reg);
        }
    }
    Ok(())
}

fn receive_part(sel: &mut Selector, ty: Type, from: Place, is_in_word: bool) -> Reg {
    let reg = load_from(sel, if is_in_word { Type::I32 } else { ty }, from);
    if is_in_word && ty == Type::I1 { casts::low_bit(sel, reg) } else { reg }
}
