//! Answers what build systems ask a compiler about itself. Facts about C are clang's, and those about linking `cc`'s.

use super::{Flag, tools};
use crate::Error;
use crate::cli::arguments::Arguments;
use crate::cli::settings::Request;
use crate::cli::{files, tell};

pub fn answer(query: &Flag, arguments: &Arguments) -> Result<(), Error> {
    let (request, name) = (Request::of(arguments)?, query.name());
    let (mut tool, question) = match name.trim_start_matches('-') {
        "dumpmachine" | "print-target-triple" => return files::print(format!("{}\n", request.triple()).as_bytes()),
        "dumpversion" | "dumpfullversion" => (tools::clang()?, "-dumpversion"),
        "print-resource-dir" | "print-file-name=include" => (tools::clang()?, &*name),
        _ => (tools::cc(request.arch())?, &*name),
    };
    tools::succeed(tool.arg(question), &arguments.cc).map(drop)
}

/// For `-v` without inputs.
pub fn describe(arguments: &Arguments) -> Result<(), Error> {
    let (version, triple) = (env!("CARGO_PKG_VERSION"), Request::of(arguments)?.triple());
    let front_end = tools::clang().map_or("none".into(), |clang| clang.get_program().display().to_string());
    tell(&format!("minicc version {version}\nTarget: {triple}\nThread model: posix\nC front end: {front_end}\n"));
    Ok(())
}
