//! Prints a plan for GNU as.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use ir::{Chunk, GlobalId, GlobalKind, Linkage, Result, Visibility};

use super::architecture::Architecture;
use super::plan::{Alias, Item, Plan};
use super::section::{Section, SectionFlags, SectionKind, Unique};
use super::spelling::{self, Spelling, Spellings};

/// `bodies` has the text of each function, from its first instruction on.
pub fn write(
    plan: &Plan,
    names: &Spellings,
    bodies: &SecondaryMap<GlobalId, String>,
    arch: &Architecture,
) -> Result<String> {
    let out = String::with_capacity(bodies.values().map(String::len).sum());
    let mut writer = Writer { plan, names, bodies, arch, out };
    if let Some(name) = &plan.module.source_filename {
        spelling::push_directive(&mut writer.out, ".file\t", name.replace('\0', "").as_bytes());
    }
    if let Some((text, _)) = &plan.module.assembly {
        // To LLVM's assembler, which rustc writes for, Intel's syntax never has a sign before registers.
        let text = text.replace(".intel_syntax\n", ".intel_syntax noprefix\n");
        writer.out.extend(["#APP\n", &text, "#NO_APP\n"]);
    }
    for (section, items) in plan.sections.values() {
        writer.section(section, items);
    }
    for &alias in plan.aliases.values() {
        writer.alias(alias);
    }
    for (id, global) in &plan.module.globals {
        if !global.is_defined() && names.is_mentioned(id) {
            writer.binding(id);
        }
    }
    writer.stand_ins();
    names.check(&writer.out)?;
    Ok(writer.out + "\n\t.section\t.note.GNU-stack,\"\",@progbits\n")
}

struct Writer<'a> {
    plan: &'a Plan<'a>,
    names: &'a Spellings<'a>,
    bodies: &'a SecondaryMap<GlobalId, String>,
    arch: &'a Architecture,
    out: String,
}

macro_rules! emit {
    ($writer:ident, $($format:tt)*) => { writeln!($writer.out, $($format)*).expect("a string takes any text") };
}

impl<'a> Writer<'a> {
    fn name(&self, global: GlobalId) -> &'a str {
        &self.names.of(global).reference
    }

    fn label(&self, global: GlobalId) -> &'a str {
        self.names.of(global).label()
    }

    /// Ties the names that no operand can hold to what stands in for them.
    fn stand_ins(&mut self) {
        let mut references = String::new();
        for (id, global) in self.plan.module.globals.iter().filter(|&(id, _)| self.names.is_mentioned(id)) {
            let Spelling { reference, quoted: Some(name), .. } = self.names.of(id) else { continue };
            if !global.linkage.is_local() {
                references += &format!("\t.weakref\t{reference}, {name}\n");
            }
            if self.plan.section_of(id).is_some_and(|section| section.kind != SectionKind::Common) {
                emit!(self, "\t.set\t{name}, {}", self.label(id));
            }
        }
        self.out.insert_str(0, &references);
    }

    fn section(&mut self, section: &Section, items: &[Item]) {
        if section.kind == SectionKind::Common {
            return items.iter().for_each(|item| self.common(item));
        }
        emit!(self, "\n\t.section\t{}", section_operands(section));
        items.iter().for_each(|item| self.item(section, item));
    }

    fn item(&mut self, section: &Section, item: &Item) {
        self.out.push('\n');
        let data = item.data();
        let align = if data.is_some() { item.align } else { item.align.max(self.arch.function_align) };
        if align.log2() > 0 {
            emit!(self, "\t.p2align\t{}", align.log2());
        }
        if let Some(global) = item.defines() {
            self.declare(global);
            emit!(self, "{}:", self.label(global));
        }
        match data {
            None => emit!(self, "\t.cfi_startproc\n{}\t.cfi_endproc", self.bodies[item.global]),
            Some(chunks) if section.holds_only_zeros() => {
                self.chunk(&Chunk::Zeros(chunks.iter().map(Chunk::size).sum()))
            }
            Some(chunks) => chunks.iter().for_each(|chunk| self.chunk(chunk)),
        }
        if let Some(global) = item.defines().filter(|&global| self.is_listed(global)) {
            emit!(self, "\t.size\t{0}, .-{0}", self.label(global));
        }
    }

    fn common(&mut self, item: &Item) {
        let size: u64 = item.data().unwrap_or_default().iter().map(Chunk::size).sum();
        self.visibility(item.global);
        // With no size, the assembler would take the symbol as undefined.
        emit!(self, "\t.comm\t{},{},{}", self.names.of(item.global).listed(), size.max(1), item.align.bytes());
    }

    fn alias(&mut self, Alias { global, base, offset }: Alias) {
        if self.plan.module.is_resolved_by_loader(global) {
            self.binding(global);
            emit!(self, "\t.type\t{},@gnu_indirect_function", self.label(global));
        } else {
            self.declare(global);
        }
        emit!(self, "\t.set\t{}, {}{}", self.label(global), self.label(base), Addend(offset));
        // An executable copies this many bytes of a library's variable.
        if let GlobalKind::Variable(variable) = &self.plan.module.globals[base].kind
            && self.is_listed(global)
        {
            emit!(self, "\t.size\t{}, {}", self.label(global), variable.size.saturating_sub(offset as u64));
        }
    }

    fn chunk(&mut self, chunk: &Chunk) {
        match *chunk {
            Chunk::Bytes(ref bytes) => spelling::push_bytes(&mut self.out, bytes),
            Chunk::Zeros(0) => {}
            Chunk::Zeros(size) => emit!(self, "\t.zero\t{size}"),
            Chunk::Address { target, addend, .. } => emit!(self, "\t.quad\t{}{}", self.name(target), Addend(addend)),
            Chunk::Difference { target, base, addend, size } => {
                let directive = [".byte", ".short", ".long", ".quad"][size.ilog2() as usize];
                emit!(self, "\t{directive}\t{}-{}{}", self.name(target), self.name(base), Addend(addend));
            }
        }
    }

    /// Whether the object's symbol table will have the definition.
    fn is_listed(&self, global: GlobalId) -> bool {
        self.plan.module.globals[global].linkage != Linkage::Private
    }

    fn declare(&mut self, global: GlobalId) {
        if self.is_listed(global) {
            self.binding(global);
            let is_data = matches!(self.plan.module.globals[self.plan.base_of(global)].kind, GlobalKind::Variable(_));
            emit!(self, "\t.type\t{},@{}", self.label(global), if is_data { "object" } else { "function" });
        }
    }

    fn binding(&mut self, id: GlobalId) {
        let (global, spelling) = (&self.plan.module.globals[id], self.names.of(id));
        if self.plan.is_weak(id) {
            emit!(self, "\t.weak\t{}", spelling.listed());
        } else if (global.is_defined() || spelling.quoted.is_some()) && !global.linkage.is_local() {
            // What is reached only through `.weakref` would be weak.
            emit!(self, "\t.globl\t{}", spelling.listed());
        }
        self.visibility(id);
    }

    fn visibility(&mut self, global: GlobalId) {
        let visibility = self.plan.module.globals[global].visibility;
        if visibility != Visibility::Default {
            emit!(self, "\t.{visibility}\t{}", self.names.of(global).listed());
        }
    }
}

fn section_operands(section: &Section) -> String {
    let letters = [
        (SectionFlags::WRITE, "w"),
        (SectionFlags::EXECUTE, "x"),
        (SectionFlags::THREAD_LOCAL, "T"),
        (SectionFlags::STRINGS, "MS"),
        (SectionFlags::RETAIN, "R"),
    ];
    let flags: String = letters.iter().filter(|(flag, _)| section.flags.contains(*flag)).map(|entry| entry.1).collect();
    let kind = match section.kind {
        SectionKind::Bytes | SectionKind::Unwind | SectionKind::Debug => "progbits",
        SectionKind::Zeros | SectionKind::Common => "nobits",
        SectionKind::Note => "note",
        SectionKind::Preconstructors => "preinit_array",
        SectionKind::Constructors => "init_array",
        SectionKind::Destructors => "fini_array",
    };
    let name = spelling::word(&section.name);
    let entry_size = if section.flags.contains(SectionFlags::STRINGS) { ",1" } else { "" };
    let unique = section.unique.map(|Unique(number)| format!(",unique,{number}")).unwrap_or_default();
    match section.comdat {
        Some(group) => format!("{name},\"a{flags}G\",@{kind}{entry_size},{},comdat{unique}", spelling::word(group)),
        None => format!("{name},\"a{flags}\",@{kind}{entry_size}{unique}"),
    }
}

/// Prints with its sign, and zero as nothing.
struct Addend(i64);

impl std::fmt::Display for Addend {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.0 == 0 { Ok(()) } else { write!(out, "{:+}", self.0) }
    }
}
