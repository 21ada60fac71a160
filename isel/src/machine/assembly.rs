//! A listing's text for the GNU assembler. The target prints the instructions; the directives are the same everywhere.

use std::fmt::{Display, Write};
use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use ir::text::Traced;
use ir::{Loc, Symbol};
use smallvec::SmallVec;

use super::{Arg, Data, DataId, Item, Label, Listing};
use crate::Native;
use crate::code::{SymbolNames, Unwind};

impl<T: Native> Listing<T> {
    /// All that stands between the function's own label and its end.
    pub fn write_assembly(&self, names: &dyn SymbolNames, text: &mut String) {
        self.write_lines(names, text, |_, _| {});
    }

    /// The same, with each instruction's place.
    pub fn traced_assembly(&self, names: &dyn SymbolNames) -> Traced {
        let mut traced = Traced::default();
        self.write_lines(names, &mut traced.text, |span, loc| traced.spans.push((span, loc)));
        traced
    }

    fn write_lines(&self, names: &dyn SymbolNames, text: &mut String, mut trace: impl FnMut(Range<usize>, Loc)) {
        let referenced = self.referenced_labels();
        let mut block_addresses = SecondaryMap::<Label, SmallVec<[_; 1]>>::new();
        self.block_addresses.iter().for_each(|&(id, label)| block_addresses[label].push(Symbol::Global(id)));

        // Cantor's pairing of the function's number with a count.
        let own = self.id.index() as u64;
        let mut unique_numbers = (own..).map(|sum| sum * (sum + 1) / 2 + own);
        let mut print = T::printer(self, names);
        for item in &self.items {
            match *item {
                Item::Inst(ref inst) => {
                    let start = text.len();
                    if let (true, &[Arg::Imm(index), ..]) = (inst.form.is(T::STATEMENT), &inst.args[..]) {
                        let unique = unique_numbers.next().expect("they do not end");
                        self.statements[index as usize]
                            .write::<T>(unique, names, text)
                            .expect("selection has tried it");
                    } else {
                        print(inst, text);
                    }
                    trace(start..text.len(), inst.loc);
                }
                Item::Label(label) => {
                    block_addresses[label].iter().for_each(|&symbol| _ = writeln!(text, "{}:", names.spelling(symbol)));
                    if referenced.contains(label) {
                        _ = writeln!(text, "{}:", self.label_name(label));
                    }
                }
                Item::Align(align) => _ = writeln!(text, "\t.p2align {}", align.log2()),
                Item::Unwind(rule) => write_unwind(rule, text),
                Item::Row(row) => self.lines.iter().for_each(|lines| lines.write_row(self.id, row, text)),
            }
        }
        self.data.iter().for_each(|(id, data)| self.write_data(id, data, text));
    }

    pub fn label_name(&self, label: Label) -> impl Display {
        format!(".LBB{}_{}", self.id.index(), label.index())
    }

    pub fn data_name(&self, id: DataId) -> impl Display {
        format!(".LBB{}_{id}", self.id.index())
    }

    fn referenced_labels(&self) -> EntitySet<Label> {
        let mut referenced = EntitySet::new();
        referenced.extend(
            self.items.iter().filter_map(|item| if let Item::Inst(inst) = item { inst.target() } else { None }),
        );
        for data in self.data.values() {
            if let Data::JumpTable(labels) = data {
                referenced.extend(labels.iter().copied());
            }
        }
        for region in self.handlers.iter().flat_map(|handlers| &handlers.regions) {
            referenced.extend([region.start, region.end].into_iter().chain(region.landing.map(|(pad, _)| pad)));
        }
        referenced
    }

    fn write_data(&self, id: DataId, data: &Data, text: &mut String) {
        let name = self.data_name(id);
        _ = writeln!(text, "\t.p2align {}, 0\n{name}:", data.align().log2());
        match data {
            Data::Constant(bytes) => {
                for word in bytes.as_chunks().0 {
                    _ = writeln!(text, "\t.long {:#010x}", u32::from_le_bytes(*word));
                }
            }
            Data::JumpTable(labels) => {
                labels.iter().for_each(|&label| _ = writeln!(text, "\t.long {}-{name}", self.label_name(label)));
            }
        }
    }
}

fn write_unwind(rule: Unwind, text: &mut String) {
    _ = match rule {
        Unwind::Cfa(reg, offset) => writeln!(text, "\t.cfi_def_cfa {}, {offset}", reg.0),
        Unwind::CfaOffset(offset) => writeln!(text, "\t.cfi_def_cfa_offset {offset}"),
        Unwind::Saved(reg, offset) => writeln!(text, "\t.cfi_offset {}, {offset}", reg.0),
        Unwind::Restored(reg) => writeln!(text, "\t.cfi_restore {}", reg.0),
        Unwind::ToggleSignature => writeln!(text, "\t.cfi_negate_ra_state"),
        Unwind::RememberState => writeln!(text, "\t.cfi_remember_state"),
        Unwind::RestoreState => writeln!(text, "\t.cfi_restore_state"),
    };
}
