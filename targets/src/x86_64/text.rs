//! Instructions in the GNU assembler's syntax, by iced-x86's formatter.

use std::fmt::Write;

use iced_x86::{
    Formatter, FormatterOutput, FormatterTextKind, GasFormatter, Instruction, OpKind, Register, SymbolResolver,
    SymbolResult,
};
use isel::code::{Reference, SymbolNames, Via};
use isel::machine::{FixupTarget, Listing};

use super::encoding::{padding, relative_target, to_iced};
use super::{Inst, X86_64};

pub struct Printer<'a> {
    listing: &'a Listing<X86_64>,
    names: &'a dyn SymbolNames,
    formatter: GasFormatter,
}

impl<'a> Printer<'a> {
    pub fn new(listing: &'a Listing<X86_64>, names: &'a dyn SymbolNames) -> Self {
        let mut formatter = GasFormatter::with_options(Some(Box::new(Placeholders)), None);
        let options = formatter.options_mut();
        options.set_rip_relative_addresses(true);
        options.set_gas_show_mnemonic_size_suffix(true);
        options.set_space_after_operand_separator(true);
        options.set_show_branch_size(false);
        options.set_number_base(iced_x86::NumberBase::Decimal);
        options.set_signed_immediate_operands(true);
        Self { listing, names, formatter }
    }

    pub fn print(&mut self, inst: &Inst, text: &mut String) {
        let target = self.target(inst);
        for byte in padding(inst) {
            _ = writeln!(text, "\t.byte {byte:#x}");
        }
        text.push('\t');
        self.formatter.format(&to_iced(inst), &mut Line { text, target: &target });
        text.push('\n');
    }

    /// The label or symbol that the instruction names, if any.
    fn target(&self, inst: &Inst) -> String {
        let Some((target, offset)) = relative_target(inst) else {
            return inst.target().map(|label| self.listing.label_name(label).to_string()).unwrap_or_default();
        };
        let mut text = match target {
            FixupTarget::Data(id) => self.listing.data_name(id).to_string(),
            FixupTarget::Symbol(Reference { symbol, via }) => {
                let modifier = match via {
                    Via::Direct => "",
                    Via::Plt => "@PLT",
                    Via::Got => "@GOTPCREL",
                    Via::TlsGot => "@GOTTPOFF",
                    Via::TlsOffset => "@TPOFF",
                    Via::TlsDynamic => "@TLSGD",
                };
                format!("{}{modifier}", self.names.spelling(symbol))
            }
        };
        if offset != 0 {
            _ = write!(text, "{offset:+}");
        }
        text
    }
}

/// The formatter owns its resolver, which therefore cannot borrow our names. It leaves this for [`Line`] to replace.
const PLACEHOLDER: &str = "?";

struct Placeholders;

impl SymbolResolver for Placeholders {
    fn symbol(
        &mut self,
        iced: &Instruction,
        _: u32,
        operand: Option<u32>,
        address: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        let kind = iced.op_kind(operand?);
        // Beside a base register, only a symbol asks for a full displacement.
        let has_symbol = iced.memory_base() != Register::None && iced.memory_displ_size() == 8;
        (kind == OpKind::NearBranch64 || kind == OpKind::Memory && has_symbol)
            .then(|| SymbolResult::with_str(address, PLACEHOLDER))
    }
}

struct Line<'a> {
    text: &'a mut String,
    target: &'a str,
}

impl FormatterOutput for Line<'_> {
    fn write(&mut self, piece: &str, _: FormatterTextKind) {
        self.text.push_str(if piece == PLACEHOLDER { self.target } else { piece });
    }
}
