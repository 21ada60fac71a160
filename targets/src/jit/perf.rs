//! Names a mapped module's functions for `perf`, which looks for those of anonymous memory in `/tmp/perf-PID.map`.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use ir::{Diagnostic, GlobalKind, Loc, Module, Result};

use super::mapping::Mapping;
use crate::output::image::Image;

/// One write appends all lines, since other JITs of the process share the file. It has no way to withdraw any.
pub fn add_to_map(module: &Module, image: &Image, mapping: &Mapping) -> Result<()> {
    let functions = module.globals.iter().filter(|(_, global)| matches!(global.kind, GlobalKind::Function(_)));
    let lines = functions.filter_map(|(id, global)| {
        let place = image.places[id]?;
        let name = String::from_utf8_lossy(&global.name).replace(char::is_control, "?");
        Some(format!("{:x} {:x} {name}\n", mapping.address_of(place), place.size))
    });
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // Anyone can guess the name, and put a link there.
    let file = OpenOptions::new().append(true).create(true).custom_flags(libc::O_NOFOLLOW).open(&path);
    file.and_then(|mut file| file.write_all(lines.collect::<String>().as_bytes()))
        .map_err(|error| Diagnostic::new(Loc::UNKNOWN, format!("cannot write '{path}': {error}")))
}
