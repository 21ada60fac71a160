//! A function's body. Registers are numbered by class in the order in which they appear, and a line that defines a
//! value with a name in the IR says so in a comment.

use std::fmt::Write;
use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use ir::asm::{self, Piece};
use ir::text::Traced;
use ir::{Function, GlobalId, Loc, Module, Result, Symbol};
use isel::Context;
use isel::machine::{self, Address, Arg, Base, Data, Kind, Label, Reg, Role};

use super::names::{self, DEPOT};
use super::signature;
use crate::ptx::class::{Class, F32, F64};
use crate::ptx::forms::{BRA, BRA_IF, BRA_UNLESS, Encoding, MARKER, OPAQUE, STATEMENT, TEMPLATE};
use crate::ptx::{DEPOT_ALIGN, Inst, MachineFunction, Ptx, inline_carry};

const COMMENT_COLUMN: usize = 52;

pub struct FunctionText {
    pub(super) text: String,
    /// The symbols that it names.
    pub(super) references: Vec<GlobalId>,
}

pub fn function_text(target: &Ptx, func: &Function, cx: &Context) -> Result<FunctionText> {
    traced_text(target, func, cx).map(|(traced, references)| FunctionText { text: traced.text, references })
}

/// With the symbols that it names.
pub fn traced_text(target: &Ptx, func: &Function, cx: &Context) -> Result<(Traced, Vec<GlobalId>)> {
    let heading = signature::heading(cx.module, func.id)?;
    let bounds = signature::launch_bounds(&cx.module.globals[func.id], target.gpu)?;
    let (mut machine, order) = machine::compile_virtual(target, func, cx)?;
    inline_carry::protect(&mut machine);
    Ok(cx.options.timings.time("print", || {
        let (numbers, counts, references, text, spans) = Default::default();
        let mut printer =
            Printer { module: cx.module, func, machine: &machine, numbers, counts, references, text, spans };
        printer.blocks(&order);
        let head = format!("{heading}\n{bounds}{{\n{}", printer.declarations());
        printer.spans.iter_mut().for_each(|(span, _)| *span = head.len() + span.start..head.len() + span.end);
        (Traced { text: head + &printer.text + "}\n", spans: printer.spans }, printer.references)
    }))
}

struct Printer<'a> {
    module: &'a Module,
    func: &'a Function,
    machine: &'a MachineFunction,
    numbers: SecondaryMap<Reg, Option<u32>>,
    counts: [u32; Class::ALL.len()],
    references: Vec<GlobalId>,
    text: String,
    spans: Vec<(Range<usize>, Loc)>,
}

impl Printer<'_> {
    fn blocks(&mut self, order: &[Label]) {
        let blocks = &self.machine.blocks;
        let next_labels = order.iter().skip(1).copied().map(Some).chain([None]);
        let endings: Vec<_> =
            order.iter().zip(next_labels).map(|(&label, next)| ending(&blocks[label], next)).collect();
        let mut targets = EntitySet::new();
        targets.extend(endings.iter().flatten().filter_map(Inst::target));
        targets.extend(self.tables().flat_map(|(_, labels)| labels).copied());

        for (&label, ending) in order.iter().zip(&endings) {
            if targets.contains(label) || self.block_name(label).is_some() {
                _ = writeln!(self.text, "{}:", self.label(label));
            }
            let (_, body) = blocks[label].insts.split_last().expect("a block ends in a terminator");
            body.iter().chain(ending).filter(|inst| !inst.form.is(&MARKER)).for_each(|inst| self.inst(inst));
        }
    }

    fn tables(&self) -> impl Iterator<Item = (machine::DataId, &[Label])> {
        self.machine.data.iter().filter_map(|(id, data)| match data {
            Data::JumpTable(labels) => Some((id, &labels[..])),
            Data::Constant(_) => None,
        })
    }

    fn declarations(&self) -> String {
        let mut text = String::new();
        if self.machine.frame.slot_bytes > 0 {
            let size = DEPOT_ALIGN.round_up(self.machine.frame.slot_bytes.into());
            _ = writeln!(text, "    .local .align {} .b8 {DEPOT}[{size}];", DEPOT_ALIGN.bytes());
        }
        for (class, count) in Class::ALL.into_iter().zip(self.counts).filter(|&(_, count)| count > 0) {
            _ = writeln!(text, "    .reg .{class} {}<{count}>;", class.prefix());
        }
        for (id, labels) in self.tables() {
            let labels: Vec<_> = labels.iter().map(|&label| self.label(label)).collect();
            _ = writeln!(text, "    $table{}: .branchtargets {};", id.index(), labels.join(", "));
        }
        if text.is_empty() { text } else { text + "\n" }
    }

    fn inst(&mut self, inst: &Inst) {
        let text = match inst.args[..] {
            [Arg::Text(template), ..] if [&TEMPLATE, &STATEMENT, &OPAQUE].iter().any(|form| form.is(inst.form)) => {
                self.fill(&self.machine.texts[template], inst, 1)
            }
            _ => self.fill(&with_operands(inst), inst, 0),
        };
        let name = |def| self.func.notes.value_names.get(&self.machine.values[def]?);
        let names: Vec<_> = inst.defs().filter_map(name).map(|name| format!("%{}", name.escape_default())).collect();
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
        let start = self.text.len();
        while let Some(line) = lines.next() {
            _ = match names.is_empty() || lines.peek().is_some() {
                true => writeln!(self.text, "    {line}"),
                false => writeln!(self.text, "    {line:COMMENT_COLUMN$} // {}", names.join(", ")),
            };
        }
        self.spans.push((start..self.text.len(), inst.loc));
    }

    /// The template's `$0` is the argument `first`.
    fn fill(&mut self, template: &str, inst: &Inst, first: usize) -> String {
        let unique = self.text.len();
        let spell = |piece| match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Variants(mark) => mark.to_string(),
            Piece::Operand(index, _) => self.operand(inst.args[first + index], inst.form.roles().get(first + index)),
            Piece::Unique => unique.to_string(),
            Piece::Malformed => unreachable!("selection checks templates"),
        };
        asm::pieces(template).map(spell).collect()
    }

    fn operand(&mut self, arg: Arg, role: Option<&Role>) -> String {
        match (arg, role) {
            (Arg::Def(reg) | Arg::Use(reg) | Arg::Tied { input: reg, .. }, _) => self.register(reg),
            (Arg::Imm(bits), Some(&Role::RegOrImm(F32))) => format!("0f{bits:08X}"),
            (Arg::Imm(bits), Some(&Role::RegOrImm(F64))) => format!("0d{bits:016X}"),
            // `ptxas` reads the digits first, and they do not fit with a sign.
            (Arg::Imm(i64::MIN), _) => format!("{:#x}", i64::MIN),
            (Arg::Imm(number), _) => number.to_string(),
            (Arg::Mem(address), _) => self.address(address),
            (Arg::Block(label), _) => self.label(label),
            (Arg::Symbol(reference), _) => self.symbol(reference.symbol),
            (Arg::Text(id), _) => self.machine.texts[id].to_owned(),
            _ => unreachable!("{arg:?} has no text"),
        }
    }

    fn register(&mut self, reg: Reg) -> String {
        let class = Class::of(self.machine.regs[reg]);
        let count = &mut self.counts[class as usize];
        let number = self.numbers[reg].get_or_insert_with(|| std::mem::replace(count, *count + 1));
        format!("{}{number}", class.prefix())
    }

    fn address(&mut self, Address { base, offset, .. }: Address) -> String {
        let base = match base {
            Base::Reg(reg) => self.register(reg),
            Base::Frame(_) => DEPOT.to_owned(),
            Base::Data(id) => format!("$table{}", id.index()),
            Base::Named(id) => self.machine.texts[id].to_owned(),
            Base::Symbol(reference) => self.symbol(reference.symbol),
            Base::None => unreachable!("every address has a base"),
        };
        if offset == 0 { base } else { format!("{base}+{offset}") }
    }

    fn symbol(&mut self, symbol: Symbol) -> String {
        let Symbol::Global(id) = symbol else { unreachable!("a GPU has no runtime library") };
        self.references.push(id);
        names::symbol(&self.module.globals[id]).into_owned()
    }

    fn block_name(&self, label: Label) -> Option<&str> {
        self.func.notes.block_names.get(&self.machine.origins[label]?).map(|name| &**name)
    }

    fn label(&self, label: Label) -> String {
        let name = self.block_name(label).map(|name| format!("_{}", names::readable(name)));
        format!("$L{}{}", label.index(), name.unwrap_or_default())
    }
}

/// The form's text as a whole statement, with the operands that it leaves out.
fn with_operands(inst: &Inst) -> String {
    let text = inst.form.encoding.to_string();
    let is_mentioned = |index| asm::pieces(&text).any(|piece| matches!(piece, Piece::Operand(at, _) if at == index));
    let roles = inst.form.roles().iter().enumerate();
    let rest: Vec<_> = roles
        .filter(|&(index, &role)| role != Role::Cond && !is_mentioned(index))
        .map(|(index, _)| format!(" ${index}"))
        .collect();
    format!("{text}{};", rest.join(","))
}

/// The instructions that end a block, given the one that follows it.
fn ending(block: &machine::Block<Encoding>, next: Option<Label>) -> Vec<Inst> {
    let (last, jump) = (block.terminator(), |to: Label| (Some(to) != next).then(|| Inst::new(&BRA, (to,))));
    match (last.form.kind, &block.successors[..]) {
        (Kind::Jump | Kind::Branch, &[to]) => jump(to).into_iter().collect(),
        (Kind::Branch, &[then, otherwise]) if Some(then) == next => {
            vec![Inst::new(&BRA_UNLESS, (last.args[0], otherwise))]
        }
        (Kind::Branch, &[then, otherwise]) => {
            std::iter::once(Inst::new(&BRA_IF, (last.args[0], then))).chain(jump(otherwise)).collect()
        }
        _ => vec![last.clone()],
    }
}
