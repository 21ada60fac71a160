//! All of a module but the bodies. A variable has lost its type, so it is written as its chunks.

use std::collections::BTreeSet;

use super::body::BodyPrinter;
use super::names::{identifier, quoted};
use super::{Printer, list, put, signatures, when};
use crate::{
    AddrSpace, Align, Chunk, Declaration, FnAttrs, Function, Global, GlobalId, GlobalKind, Kernel, Linkage, Symbol,
    TlsModel, Type, Variable, Visibility,
};

impl Printer<'_> {
    pub fn preamble(&mut self) {
        let module = self.module;
        let triple = module.triple.as_ref().map(|(triple, _)| triple);
        let settings = [
            ("source_filename", module.source_filename.as_ref()),
            ("target datalayout", module.data_layout.spelling.as_ref()),
            ("target triple", triple),
        ];
        for (key, value) in settings {
            value.iter().for_each(|value| put!(self.out, "{key} = {}\n", quoted(value.as_bytes())));
        }
        for line in module.assembly.iter().flat_map(|(text, _)| text.lines()) {
            put!(self.out, "module asm {}\n", quoted(line.as_bytes()));
        }
        let comdats: BTreeSet<_> = module.globals.values().filter_map(|global| global.comdat.as_ref()).collect();
        comdats.into_iter().for_each(|name| put!(self.out, "${} = comdat any\n", identifier(name)));
        self.paragraph();
    }

    pub fn postamble(&mut self) {
        let module = self.module;
        for function in std::mem::take(&mut self.runtime_functions) {
            if module.find(function.name().as_bytes()).is_none() {
                put!(self.out, "declare void @{}()\n", function.name());
            }
        }
        std::mem::take(&mut self.intrinsics).into_values().for_each(|declaration| self.out += &declaration);
        for (name, structors) in [("ctors", &module.constructors), ("dtors", &module.destructors)] {
            let entry = |entry: &crate::Structor| {
                let key = entry.key.map_or("null".into(), |key| self.address_as(Type::PTR, key, 0));
                format!("{{ i32 {}, {}, ptr {key} }}", entry.priority, self.pointer(entry.function, 0))
            };
            self.special_list(
                &format!("global_{name}"),
                "{ i32, ptr, ptr }",
                structors.iter().map(entry).collect(),
                "",
            );
        }
        for (name, globals) in [("used", &module.retained), ("compiler.used", &module.used)] {
            let generic = |&id: &GlobalId| self.address_as(Type::PTR, id, 0);
            self.special_list(name, "ptr", globals.iter().map(generic).collect(), ", section \"llvm.metadata\"");
        }
        let flag = |(name, value)| {
            let name = quoted(format!("nvvm-reflect-{name}").as_bytes());
            self.metadata.node(format!("i32 4, !{name}, i32 {value}"))
        };
        let mut flags: Vec<_> = module.reflect_flags.iter().map(flag).collect();
        let levels = [(module.is_position_independent, "i32 8, !\"PIC"), (module.is_for_executable, "i32 7, !\"PIE")];
        for (_, start) in levels.into_iter().filter(|&(is_set, _)| is_set) {
            flags.push(self.metadata.node(format!("{start} Level\", i32 2")));
        }
        let protections =
            crate::Protection::NAMES.iter().filter(|(_, protection)| module.protection.contains(*protection));
        for name in protections.map(|&(name, _)| name).chain(module.avoids_plt.then_some("RtLibUseGOT")) {
            flags.push(self.metadata.node(format!("i32 8, !\"{name}\", i32 1")));
        }
        if !flags.is_empty() {
            put!(self.out, "!llvm.module.flags = !{{{}}}\n", list(flags));
        }
        self.metadata.write(&mut self.out);
    }

    fn special_list(&mut self, name: &str, ty: &str, entries: Vec<String>, suffix: &str) {
        if !entries.is_empty() {
            let typed = list(entries.iter().map(|entry| format!("{ty} {entry}")));
            put!(self.out, "@llvm.{name} = appending global [{} x {ty}] [{typed}]{suffix}\n", entries.len());
        }
    }

    /// Leaves a blank line, unless there is one.
    fn paragraph(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    pub fn global(&mut self, id: GlobalId, body: Option<&Function>) {
        let global = &self.module.globals[id];
        let (name, unnamed_addr) = (identifier(&global.name), when(global.unnamed_addr, "unnamed_addr "));
        match &global.kind {
            GlobalKind::Function(declaration) => self.function(global, declaration, body),
            GlobalKind::Variable(variable) => {
                let external = when(variable.initializer.is_none() && global.linkage == Linkage::External, "external ");
                let kind = match variable {
                    Variable { host_writes: true, .. } => "externally_initialized global",
                    Variable { constant: true, .. } => "constant",
                    _ => "global",
                };
                put!(self.out, "@{name} = {external}{}{}{unnamed_addr}", binding(global), thread_local(variable));
                if variable.space != AddrSpace::default() {
                    put!(self.out, "addrspace({}) ", variable.space.0);
                }
                put!(
                    self.out,
                    "{kind} {}{}, align {}\n",
                    self.contents(variable),
                    placement(global, ","),
                    global.align.bytes()
                );
            }
            GlobalKind::Alias { target, offset } => {
                // LLVM wants no type before an expression.
                let ty = self.pointer_type(*target);
                let aliasee = if *offset == 0 {
                    self.pointer(*target, 0)
                } else {
                    self.address(Symbol::Global(*target), *offset, ty)
                };
                let kind = if global.is_ifunc { "ifunc void ()" } else { "alias i8" };
                put!(self.out, "@{name} = {}{unnamed_addr}{kind}, {aliasee}\n", binding(global));
            }
            GlobalKind::Label { .. } => {}
        }
    }

    fn function(&mut self, global: &Global, declaration: &Declaration, body: Option<&Function>) {
        let signature = body.map_or(&declaration.signature, |func| &func.signature);
        let (convention, result) =
            (signatures::convention(signature.convention), signatures::result(&signature.result));
        let convention = if declaration.kernel.is_some() { "ptx_kernel " } else { &convention };
        let head = format!("{}{convention}{result} @{}", binding(global), identifier(&global.name));
        let mut tail = when(global.unnamed_addr, " unnamed_addr").to_owned();
        tail += &signatures::fn_attributes(declaration.attrs, &declaration.target);
        tail += when(declaration.has_body && declaration.attrs.contains(FnAttrs::NOBUILTIN), " \"no-builtins\"");
        for (name, numbers) in declaration.kernel.iter().flat_map(Kernel::bounds) {
            put!(tail, " \"nvvm.{name}\"=\"{}\"", list(numbers).replace(' ', ""));
        }
        tail += &placement(global, "");
        if global.align != Align::ONE {
            put!(tail, " align {}", global.align.bytes());
        }
        body.and_then(|func| func.personality).inspect(|&id| put!(tail, " personality {}", self.pointer(id, 0)));

        let ellipsis = signature.fixed_params.map(|_| "...".to_owned());
        let params = signature.params.iter().map(signatures::param);
        let Some(func) = body else {
            return put!(self.out, "declare {head}({}){tail}\n", list(params.chain(ellipsis)));
        };
        self.paragraph();
        let mut body = BodyPrinter::new(self, func);
        let names = body.param_names();
        let params = params.zip(&names).map(|(param, name)| format!("{param} {name}"));
        put!(body.printer.out, "define {head}({}){tail} {{\n", list(params.chain(ellipsis)));
        body.blocks(&names);
        self.out += "}\n\n";
    }

    /// The type, and the initializer if there is one.
    fn contents(&self, variable: &Variable) -> String {
        let chunks: Vec<_> = variable.initializer.iter().flatten().map(|chunk| self.chunk(chunk)).collect();
        match &chunks[..] {
            [] => format!("[{} x i8]{}", variable.size, when(variable.initializer.is_some(), " zeroinitializer")),
            [(ty, value)] => format!("{ty} {value}"),
            _ => {
                let values = list(chunks.iter().map(|(ty, value)| format!("{ty} {value}")));
                format!("<{{ {} }}> <{{ {values} }}>", list(chunks.iter().map(|(ty, _)| ty)))
            }
        }
    }

    /// A type and a value.
    fn chunk(&self, chunk: &Chunk) -> (String, String) {
        match *chunk {
            Chunk::Bytes(ref bytes) => (format!("[{} x i8]", bytes.len()), format!("c{}", quoted(bytes))),
            Chunk::Zeros(size) => (format!("[{size} x i8]"), "zeroinitializer".into()),
            Chunk::Address { target, addend, space } => {
                (Type::ptr(space).to_string(), self.address_as(Type::ptr(space), target, addend))
            }
            Chunk::Difference { target, base, addend, size } => {
                let (target, base) = (self.pointer(target, addend), self.pointer(base, 0));
                let difference = format!("sub (i64 ptrtoint ({target} to i64), i64 ptrtoint ({base} to i64))");
                let ty = Type::int(8 * u32::from(size));
                (ty.to_string(), if ty == Type::I64 { difference } else { format!("trunc (i64 {difference} to {ty})") })
            }
        }
    }

    fn pointer_type(&self, id: GlobalId) -> Type {
        match &self.module.globals[id].kind {
            GlobalKind::Variable(variable) => Type::ptr(variable.space),
            _ => Type::PTR,
        }
    }

    /// An address, cast to `ty` if that is of another address space.
    fn address_as(&self, ty: Type, id: GlobalId, offset: i64) -> String {
        if ty == self.pointer_type(id) {
            return self.address(Symbol::Global(id), offset, ty);
        }
        format!("addrspacecast ({} to {ty})", self.pointer(id, offset))
    }

    /// An address with its type.
    fn pointer(&self, id: GlobalId, offset: i64) -> String {
        let ty = self.pointer_type(id);
        format!("{ty} {}", self.address(Symbol::Global(id), offset, ty))
    }

    pub fn address(&self, symbol: Symbol, offset: i64, ty: Type) -> String {
        let mut text = format!("@{}", identifier(self.module.symbol_name(symbol)));
        if let Symbol::Global(id) = symbol
            && let GlobalKind::Label { function } = self.module.globals[id].kind
            && let Some(block) = self.label_blocks.get(&id)
        {
            text = format!("blockaddress(@{}, %{block})", identifier(&self.module.globals[function].name));
        }
        if offset == 0 { text } else { format!("getelementptr (i8, {ty} {text}, i64 {offset})") }
    }
}

fn binding(global: &Global) -> String {
    let linkage = format!("{} ", global.linkage);
    let visibility = format!("{} ", global.visibility);
    let (has_linkage, has_visibility) = (global.linkage != Linkage::External, global.visibility != Visibility::Default);
    [when(has_linkage, &linkage), when(global.dso_local, "dso_local "), when(has_visibility, &visibility)].concat()
}

fn thread_local(variable: &Variable) -> String {
    match variable.thread_local {
        None => String::new(),
        Some(TlsModel::GeneralDynamic) => "thread_local ".into(),
        Some(model) => format!("thread_local({model}) "),
    }
}

/// The section and the comdat, each after `separator`.
fn placement(global: &Global, separator: &str) -> String {
    let section = global.section.iter().map(|name| format!("{separator} section {}", quoted(name)));
    section.chain(global.comdat.iter().map(|name| format!("{separator} comdat(${})", identifier(name)))).collect()
}
