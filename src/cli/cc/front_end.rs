//! Runs clang as a front end only: to preprocess, or to write IR that none of LLVM's passes has seen.

use std::process::Command;

use targets::ptx::GpuRequest;

use super::{Input, Language, Role, dependencies, tools};
use crate::Error;
use crate::cli::arguments::{Arguments, Level, Relocation};
use crate::cli::settings;
use crate::triple::Arch;

const FOR_CLANG: &[Role] = &[Role::FrontEnd, Role::Code, Role::Position, Role::Everywhere];

/// The words of CUDA that its toolkit's headers would define, and `threadIdx` with its kin.
const CUDA_WITHOUT_TOOLKIT: &str = "-nocudainc -include __clang_cuda_builtin_vars.h \
    -D__global__=__attribute__((global)) -D__device__=__attribute__((device)) -D__host__=__attribute__((host)) \
    -D__shared__=__attribute__((shared)) -D__constant__=__attribute__((constant))";

pub fn to_ir(input: &Input, arguments: &Arguments) -> Result<Vec<u8>, Error> {
    if input.language == Language::CHeader {
        return Err(Error::new(format!("precompiling the header '{}' is not supported", input.path.display())));
    }
    let mut clang = clang(&[input], arguments)?;
    clang.args(["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]);
    dependencies::with_flags(input, arguments, |flags| tools::output_of(clang.args(flags), &arguments.cc))
}

/// For `-E`, `-M` and `-fsyntax-only`.
pub fn run_alone(arguments: &Arguments) -> Result<(), Error> {
    let mut clang = clang(&arguments.cc.files().collect::<Vec<_>>(), arguments)?;
    clang.args(arguments.cc.words_for(&[Role::Stop]));
    clang.args(arguments.output.iter().flat_map(|path| ["-o".as_ref(), path.as_os_str()]));
    tools::succeed(&mut clang, &arguments.cc).map(drop)
}

/// Our defaults come first, so that the user's flags win.
fn clang(inputs: &[&Input], arguments: &Arguments) -> Result<Command, Error> {
    let mut clang = tools::clang()?;
    clang.arg("-Qunused-arguments").args(match arguments.level {
        Level::O0 => &["-O0"][..],
        Level::O1 => &["-O1"],
        Level::O2 => &["-O2"],
        Level::O3 => &["-O3"],
        Level::Fast => &["-O3", "-ffast-math"],
    });
    if inputs.iter().any(|input| input.language == Language::Cuda) {
        clang.args(gpu_flags(arguments)?);
    } else {
        clang.args(cpu_flags(arguments)?);
    }
    clang.args(arguments.cc.words_for(FOR_CLANG));
    for Input { path, language } in inputs {
        // What has no known ending is no IR here, and clang decides what it is.
        let language = if *language == Language::Ir { Language::Binary } else { *language };
        clang.arg(format!("-x{language}")).arg(path);
    }
    Ok(clang)
}

fn cpu_flags(arguments: &Arguments) -> Result<Vec<String>, Error> {
    let request = settings::Request::of(arguments)?;
    let mut flags = vec![default_position(arguments).to_owned()];
    if arguments.mtriple.is_some() || !tools::is_host(request.arch()) {
        flags.push(format!("--target={}", request.triple()));
    }
    flags.extend(processor_flags(&request));
    // The features define macros, by which a program chooses its code.
    for (is_on, name) in arguments.mattr.iter().flat_map(|list| targets::feature_edits(list)) {
        let edit = format!("{}{name}", if is_on { '+' } else { '-' });
        flags.extend(["-Xclang", "-target-feature", "-Xclang", &edit].map(str::to_owned));
    }
    Ok(flags)
}

pub fn default_position(arguments: &Arguments) -> &'static str {
    match arguments.relocation_model {
        Some(Relocation::Static) => "-fno-pic",
        None if !arguments.cc.has_any(&["-shared"]) => "-fPIE",
        _ => "-fPIC",
    }
}

/// As both clang and gcc spell them.
pub fn processor_flags(request: &settings::Request) -> impl Iterator<Item = String> {
    let cpu_flag = if request.arch() == Arch::AArch64 { "-mcpu" } else { "-march" };
    let revision = request.revision.map(|revision| format!("-march={revision}"));
    let cpu = request.cpu.filter(|&cpu| cpu != "generic" || !request.extensions.is_empty());
    revision.into_iter().chain(cpu.map(|cpu| format!("{cpu_flag}={cpu}{}", request.extensions)))
}

fn gpu_flags(arguments: &Arguments) -> Result<Vec<String>, Error> {
    let gpu = GpuRequest::new(settings::Request::of(arguments)?.cpu, "").map_err(Error::new)?.gpu();
    let headers = if arguments.cc.has_any_starting(&["--cuda-path="]) { "" } else { CUDA_WITHOUT_TOOLKIT };
    let flags = format!(
        "--cuda-device-only -nocudalib -fuse-cuid=none --cuda-gpu-arch={} --cuda-feature=+ptx{} \
         -fno-discard-value-names {headers}",
        gpu.name, gpu.version
    );
    Ok(flags.split_whitespace().map(str::to_owned).collect())
}
