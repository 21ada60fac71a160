//! Machine IR as text, for people to read. An instruction is a line that starts with its form's name.

use std::fmt::{Display, Write};

use ir::Module;

use super::{Address, AddressMode, Arg, Bank, Base, Data, MachineFunction, PhysReg, Reg, Texts};
use crate::code::{Reference, Via};

pub(super) fn function<E: Display>(machine: &MachineFunction<E>, module: &Module) -> String {
    let mut text = format!("@{}:\n", module.globals[machine.id].name.escape_ascii());
    for (label, block) in &machine.blocks {
        let cold = if block.is_cold { ", cold" } else { "" };
        _ = writeln!(text, "{label}({}): ; runs {:.2}{cold}", list(&block.params), block.frequency);
        for inst in &block.insts {
            let args = list(inst.args.iter().map(|&arg| argument(arg, module, &machine.texts)));
            _ = writeln!(text, "  {}", format!("{} {args}", inst.form.name()).trim_end());
        }
        match block.successors[..] {
            [] => {}
            [next] => _ = writeln!(text, "; to {next}({})", list(&block.args)),
            _ => _ = writeln!(text, "; to {}", list(&block.successors)),
        }
    }
    for (id, data) in &machine.data {
        _ = match data {
            Data::Constant(bytes) => writeln!(text, "{id} = {bytes:02x?}"),
            Data::JumpTable(labels) => writeln!(text, "{id} = [{}]", list(labels)),
        };
    }
    text
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn argument(arg: Arg, module: &Module, texts: &Texts) -> String {
    match arg {
        Arg::Def(def) => format!("def {}", register(def)),
        Arg::Use(input) => register(input),
        Arg::Tied { def, input } => format!("def {def} over {input}"),
        Arg::In(input, fixed) => format!("{input} in {}", physical(fixed)),
        Arg::Out(def, fixed) => format!("def {def} in {}", physical(fixed)),
        Arg::Imm(value) => value.to_string(),
        Arg::Mem(at) => address(at, module, texts),
        Arg::Text(id) => format!("{:?}", &texts[id]),
        Arg::Cond(cond) => format!("cc{}", cond.0),
        Arg::Block(label) => label.to_string(),
        Arg::Symbol(reference) => symbol(reference, module),
    }
}

fn address(Address { base, index, scale, offset, mode }: Address, module: &Module, texts: &Texts) -> String {
    let base = match base {
        Base::None => "0".to_owned(),
        Base::Reg(base) => register(base),
        Base::Frame(area) => format!("{area:?}").to_lowercase(),
        Base::Named(id) => texts[id].to_owned(),
        Base::Data(id) => id.to_string(),
        Base::Symbol(reference) => symbol(reference, module),
    };
    let extension =
        if let AddressMode::Extended(kind) = mode { format!(".{}", kind.extension()) } else { String::new() };
    let index = index.map(|index| format!("+{index}{extension}*{scale}")).unwrap_or_default();
    if offset == 0 { format!("[{base}{index}]") } else { format!("[{base}{index}{offset:+}]") }
}

fn symbol(Reference { symbol, via }: Reference, module: &Module) -> String {
    let name = module.symbol_name(symbol).escape_ascii();
    if via == Via::Direct { format!("@{name}") } else { format!("{}(@{name})", format!("{via:?}").to_lowercase()) }
}

fn register(reg: Reg) -> String {
    reg.physical().map_or_else(|| reg.to_string(), physical)
}

fn physical(reg: PhysReg) -> String {
    format!("{}{}", if reg.bank() == Bank::Int { 'r' } else { 'f' }, reg.number())
}
