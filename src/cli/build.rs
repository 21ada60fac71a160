//! Decides which files to write from which inputs, and writes them.

use std::mem::take;
use std::path::{Path, PathBuf};

use super::arguments::{Arguments, FileType, Form};
use super::cc::linker::{self, Link};
use super::cc::{Input, Language, Role, Word, assembler};
use super::files::{self, Mode};
use crate::Error;
use crate::driver::Driver;
use crate::triple::Arch;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Product {
    Assembly,
    Object,
    Executable,
    Dump(Form),
}

impl Product {
    /// A flag decides; else the output's name; else the inputs.
    fn wanted(arguments: &Arguments) -> Self {
        let by_name = |path: &Path| match path.extension().and_then(|extension| extension.to_str()) {
            Some("s" | "ptx") => Self::Assembly,
            Some("o") => Self::Object,
            _ if files::is_standard(path) => Self::Assembly,
            _ => Self::Executable,
        };
        let languages: Vec<_> = arguments.cc.files().map(|input| input.language).collect();
        match (arguments.emit, arguments.filetype, &arguments.output) {
            (Some(form), ..) => Self::Dump(form),
            (_, filetype, _) if arguments.assembly || filetype == Some(FileType::Asm) => Self::Assembly,
            (_, filetype, _) if arguments.object || filetype == Some(FileType::Obj) => Self::Object,
            _ if arguments.cc.has_any(&["-shared", "-r"]) || languages.is_empty() => Self::Executable,
            (.., Some(path)) => by_name(path),
            _ if languages.iter().all(|language| matches!(language, Language::Ir | Language::Cuda)) => Self::Assembly,
            _ => Self::Executable,
        }
    }

    /// Beside IR, as `llc` has it; for the other languages, where `cc` has it.
    fn default_path(self, input: &Input, arch: Arch) -> PathBuf {
        let extension = match self {
            _ if files::is_standard(&input.path) => return "-".into(),
            Self::Assembly if arch == Arch::Nvptx64 => "ptx",
            Self::Assembly => "s",
            Self::Object => "o",
            _ => return "-".into(),
        };
        match input.language {
            Language::Ir if input.path.extension() == Some("ll".as_ref()) => input.path.with_extension(extension),
            Language::Ir => input.path.with_added_extension(extension),
            _ => input.local_name(extension),
        }
    }
}

/// Nothing is written until all is compiled.
pub fn build(driver: &mut Driver, arguments: &Arguments) -> Result<(), Error> {
    let product = Product::wanted(arguments);
    if product == Product::Executable {
        return link(driver, arguments);
    }
    super::refuse_linker_inputs(arguments)?;
    let inputs: Vec<_> = arguments.cc.files().collect();
    let mut outputs = Vec::new();
    for inputs in inputs.chunks(if arguments.output.is_some() { inputs.len() } else { 1 }) {
        let bytes = compile(driver, arguments, inputs, product)?;
        let path = arguments.output.clone().unwrap_or_else(|| product.default_path(inputs[0], driver.arch()));
        outputs.push((path, bytes));
    }
    files::refuse_to_overwrite(arguments, outputs.iter().map(|(path, _)| path.clone()))?;
    outputs.iter().try_for_each(|(path, bytes)| files::write(path, bytes, Mode::Data))
}

/// Each source file becomes an object in its place. The IR files become one, in the place of the first.
fn link(driver: &mut Driver, arguments: &Arguments) -> Result<(), Error> {
    let mut modules: Vec<_> = arguments.cc.files().filter(|input| input.language == Language::Ir).collect();
    let mut link = Link::new()?;
    for word in &arguments.cc.0 {
        match word {
            Word::Flag(flag) if flag.role == Role::Linker => flag.words.iter().for_each(|word| link.add(word)),
            Word::Flag(_) => {}
            Word::File(input) if input.language == Language::Binary => link.add(&input.path),
            Word::File(input) => {
                let inputs = if input.language == Language::Ir { take(&mut modules) } else { vec![input] };
                if !inputs.is_empty() {
                    link.add_object(input, &compile(driver, arguments, &inputs, Product::Object)?)?;
                }
            }
        }
    }
    let path = arguments.output.as_deref().unwrap_or("a.out".as_ref());
    files::refuse_to_overwrite(arguments, [path.to_owned()])?;
    let linked = link.finish(path, driver.arch(), arguments)?;
    let mode = if arguments.cc.has_any(&["-r"]) { Mode::Data } else { Mode::Executable };
    linked.map_or(Ok(()), |bytes| files::write(path, &bytes, mode))
}

fn compile(driver: &mut Driver, arguments: &Arguments, inputs: &[&Input], product: Product) -> Result<Vec<u8>, Error> {
    if let ([input], Product::Object) = (inputs, product)
        && input.language.is_assembly()
    {
        return linker::assemble(input, driver.arch(), arguments);
    }
    let module = super::load(driver, arguments, inputs)?;
    let print = |module: &ir::Module| ir::text::print(module).into_bytes();
    match product {
        Product::Dump(Form::Ir) => driver.attempt(|| {
            driver.compiler.canonicalize(module);
            Ok(print(module))
        }),
        Product::Dump(Form::Cfg) => driver.attempt(|| {
            driver.compiler.canonicalize(module);
            Ok(ir::text::print_graph(module).into_bytes())
        }),
        Product::Dump(Form::Html) => {
            let names: Vec<_> = inputs.iter().map(|input| files::name(&input.path)).collect();
            super::page::render(driver, &names.join(", "), module).map(String::into_bytes)
        }
        Product::Dump(Form::Combined) => {
            driver.generate(module, |compiler, module| compiler.combine(module).map(|()| print(module)))
        }
        Product::Dump(Form::Mir) => driver.generate(module, targets::Compiler::machine_ir).map(String::into_bytes),
        Product::Assembly => driver.generate(module, targets::Compiler::assembly).map(String::into_bytes),
        _ if module.needs_assembler() && driver.arch() != Arch::Nvptx64 => assembler::object(driver, module, arguments),
        Product::Object | Product::Executable => driver.generate(module, targets::Compiler::object),
    }
}
