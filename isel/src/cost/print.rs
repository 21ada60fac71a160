//! Writes a cost table as the TOML that reads back as the same table.

use std::fmt::{self, Display};

use toml_writer::{ToTomlKey, ToTomlValue};

use super::parse::VERSION;
use super::{CostTable, FreeCast, Member, Opcode, Origin};

/// How long a line of a list may get.
const LINE_WIDTH: usize = 116;

impl Display for CostTable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "version = {VERSION}")?;
        match &self.origin {
            Origin::MeasuredOn(processor) => writeln!(out, "measured-on = {}", processor.to_toml_value())?,
            Origin::ModelledBy(tool) => writeln!(out, "modelled-by = {}", tool.to_toml_value())?,
        }
        writeln!(out, "issue-width = {:?}", self.issue_width)?;
        writeln!(out, "mispredict = {:?}", self.mispredict)?;
        writeln!(out, "unknown-miss-rate = {:?}", self.unknown_miss_rate)?;
        writeln!(out, "regular-miss-rate = {:?}", self.regular_miss_rate)?;

        writeln!(out, "\n[free]")?;
        write_list(out, "registers", &self.free_on_registers)?;
        write_list(out, "loads", &self.free_on_loads)?;
        write_list(out, "folds", self.folds.named().map(|(name, _)| name))?;

        for unit in self.units() {
            writeln!(out, "\n[units.{}]", unit.name.to_toml_key())?;
            unit.ports.iter().try_for_each(|ports| writeln!(out, "ports = {ports:?}"))?;
            write_list(out, "members", &unit.members)?;
        }
        Opcode::all().try_for_each(|opcode| self.write_entries(out, opcode))
    }
}

impl CostTable {
    fn write_entries(&self, out: &mut fmt::Formatter, opcode: Opcode) -> fmt::Result {
        let mut entries: Vec<_> = self.timings().filter(|&((own, _), _)| own == opcode).collect();
        entries.sort_by_key(|&((_, ty), _)| (ty.is_vector(), ty));
        for ((_, ty), timing) in entries {
            writeln!(out, "\n[{opcode}.{}]", ty.to_string().to_toml_key())?;
            writeln!(out, "latency = {:?}\nthroughput = {:?}", timing.latency, timing.throughput)?;
            if timing.slots != 1.0 {
                writeln!(out, "slots = {:?}", timing.slots)?;
            }
        }
        Ok(())
    }
}

fn write_list(out: &mut fmt::Formatter, key: &str, items: impl IntoIterator<Item = impl Display>) -> fmt::Result {
    let mut line = format!("{key} = [");
    for (index, item) in items.into_iter().map(|item| item.to_string().to_toml_value()).enumerate() {
        line += if index == 0 { "" } else { ", " };
        if line.len() + item.len() > LINE_WIDTH {
            writeln!(out, "{}", std::mem::replace(&mut line, "    ".to_owned()).trim_end())?;
        }
        line += &item;
    }
    writeln!(out, "{line}]")
}

impl Display for Member {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.opcode)?;
        self.ty.iter().try_for_each(|ty| write!(out, ".{ty}"))
    }
}

impl Display for FreeCast {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.op)?;
        self.types.iter().try_for_each(|(from, to)| write!(out, " {from} to {to}"))
    }
}
