//! Decides which files to write from which inputs, and writes them.

use std::fs;
use std::path::{Path, PathBuf};

use super::arguments::{Arguments, FileType, Form};
use super::files::{self, Mode};
use super::{Inputs, linker};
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
    fn wanted(arguments: &Arguments, inputs: &Inputs) -> Self {
        let by_name = |path: &Path| match path.extension().and_then(|extension| extension.to_str()) {
            Some("s" | "ptx") => Self::Assembly,
            Some("o") => Self::Object,
            _ if files::is_standard(path) => Self::Assembly,
            _ => Self::Executable,
        };
        match (arguments.emit, arguments.filetype, &arguments.output) {
            (Some(form), ..) => Self::Dump(form),
            (_, filetype, _) if arguments.assembly || filetype == Some(FileType::Asm) => Self::Assembly,
            (_, filetype, _) if arguments.object || filetype == Some(FileType::Obj) => Self::Object,
            (.., Some(path)) => by_name(path),
            _ if inputs.for_linker.is_empty() => Self::Assembly,
            _ => Self::Executable,
        }
    }

    /// Beside the input, as `llc` has it.
    fn default_path(self, input: &Path, arch: Arch) -> PathBuf {
        let extension = match self {
            Self::Assembly if !files::is_standard(input) && arch == Arch::Nvptx64 => "ptx",
            Self::Assembly if !files::is_standard(input) => "s",
            Self::Object if !files::is_standard(input) => "o",
            _ => return "-".into(),
        };
        let is_ir = input.extension().is_some_and(|extension| extension == "ll");
        if is_ir { input.with_extension(extension) } else { input.with_added_extension(extension) }
    }
}

/// Nothing is written until all is compiled.
pub fn build(driver: &mut Driver, arguments: &Arguments, inputs: &Inputs) -> Result<(), Error> {
    let product = Product::wanted(arguments, inputs);
    if product != Product::Executable {
        inputs.refuse_linker_inputs(arguments)?;
    }
    let is_one_output = arguments.output.is_some() || product == Product::Executable;
    let jobs = if is_one_output { vec![&inputs.modules[..]] } else { inputs.modules.chunks(1).collect() };
    refuse_to_overwrite(&arguments.inputs, arguments.output.iter())?;

    let mut outputs = Vec::new();
    for modules in jobs {
        let bytes = (!modules.is_empty()).then(|| compile(driver, modules, product)).transpose()?;
        let path = match &arguments.output {
            Some(output) => output.clone(),
            None if product == Product::Executable => "a.out".into(),
            None => product.default_path(modules[0], driver.arch()),
        };
        outputs.push(match product {
            Product::Executable => {
                (path, linker::link(bytes.as_deref(), &inputs.for_linker, arguments)?, Mode::Executable)
            }
            _ => (path, bytes.unwrap_or_default(), Mode::Data),
        });
    }
    refuse_to_overwrite(&arguments.inputs, outputs.iter().map(|(path, ..)| path))?;
    outputs.iter().try_for_each(|(path, bytes, mode)| files::write(path, bytes, *mode))
}

fn compile(driver: &mut Driver, inputs: &[&Path], product: Product) -> Result<Vec<u8>, Error> {
    let module = super::load(driver, inputs)?;
    let print = |module: &ir::Module| ir::text::print(module).into_bytes();
    match product {
        Product::Dump(Form::Ir) => {
            driver.compiler.canonicalize(module);
            Ok(print(module))
        }
        Product::Dump(Form::Combined) => {
            driver.generate(module, |compiler, module| compiler.combine(module).map(|()| print(module)))
        }
        Product::Dump(Form::Mir) => driver.generate(module, targets::Compiler::machine_ir).map(String::into_bytes),
        Product::Assembly => driver.generate(module, targets::Compiler::assembly).map(String::into_bytes),
        Product::Object | Product::Executable => driver.generate(module, targets::Compiler::object),
    }
}

fn refuse_to_overwrite<'a>(inputs: &[PathBuf], mut outputs: impl Iterator<Item = &'a PathBuf>) -> Result<(), Error> {
    let identity =
        |path: &PathBuf| fs::canonicalize(path).ok().filter(|real| real.is_file() && !files::is_standard(path));
    let inputs: Vec<_> = inputs.iter().filter_map(identity).collect();
    match outputs.find(|output| identity(output).is_some_and(|output| inputs.contains(&output))) {
        Some(output) => Err(Error::new(format!("'{}' is both an input and the output", output.display()))),
        None => Ok(()),
    }
}
