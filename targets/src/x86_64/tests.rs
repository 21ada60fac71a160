//! Checks the encoder: capstone must read from each form's bytes what its text says, and a branch is as short as it can be.

use capstone::prelude::*;
use cranelift_entity::EntityRef;
use ir::{GlobalId, RuntimeFn, Symbol};
use isel::code::{Reference, SymbolNames, Via};
use isel::machine::{Address, Arg, Base, Cond, Label, Listing, PhysReg, Role};

use super::regs::{RAX, RBP, RSP, cc};
use super::{Form, Inst, Item, X86_64, forms};

/// Enough for each register, and each condition, to appear in each place.
const VARIANTS: u8 = 16;

struct Names;

impl SymbolNames for Names {
    fn spelling(&self, _: Symbol) -> &str {
        "0"
    }
}

fn symbol() -> Reference {
    Reference { symbol: Symbol::Runtime(RuntimeFn::named("memcpy").unwrap()), via: Via::Direct }
}

fn address(variant: u8) -> Address {
    let reg = |number| PhysReg::new(RAX.bank(), number % 16);
    let index = if reg(variant + 5) == RSP { RBP } else { reg(variant + 5) };
    match variant {
        0 => Address::new(Base::Symbol(symbol()), 0),
        1 => Address::new(Base::None, 64).indexed(index.into(), 4),
        _ if variant.is_multiple_of(3) => {
            Address::at(reg(variant)).indexed(index.into(), 1 << (variant % 4)).plus(-300)
        }
        _ => Address::at(reg(variant)).plus(i32::from(variant.is_multiple_of(2)) * 8),
    }
}

fn immediate(form: &Form, variant: u8) -> i64 {
    let name = form.name();
    match () {
        _ if name.contains("imm64") => 0x1234_5678_9abc,
        _ if name.contains("imm8") || variant.is_multiple_of(2) => 5,
        _ => 1000,
    }
}

fn sample(form: &'static Form, variant: u8) -> Inst {
    let argument = |(&role, place): (&Role, u8)| match role {
        Role::RegOrMem(_) if variant % 2 == 1 => address(variant - 1).into(),
        Role::Def(ty) | Role::Use(ty) | Role::Tied(ty) | Role::RegOrMem(ty) => {
            PhysReg::new(ty.bank, (variant + 3 * place) % 16).into()
        }
        Role::Fixed(reg, _) | Role::In(reg) | Role::Out(reg) => reg.into(),
        Role::RegOrImm(_) | Role::Text => unreachable!("no form has such an operand"),
        Role::Imm => immediate(form, variant).into(),
        Role::Mem => address(variant).into(),
        Role::Cond => Cond(variant).into(),
        Role::Target if form.name().contains("rel8") => Label::new(0).into(),
        Role::Target => symbol().into(),
    };
    Inst::new(form, &form.roles().iter().zip(0..).map(argument).collect::<Vec<Arg>>()[..])
}

/// The mnemonic and the operands, in a spelling that both printers agree on.
fn normalize(text: &str) -> (String, Vec<String>) {
    let text = text
        .trim()
        .replace("lock ", "lock_")
        .replace("rep ", "rep_")
        .replace("fucompi", "fucomip")
        .replace(".LBB0_0", "0");
    let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, ""));
    let words = operands.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty());
    let decimal = |word: &str| match word.split_once("0x") {
        Some((sign, digits)) => format!("{sign}{}", u64::from_str_radix(digits, 16).unwrap()),
        None => word.to_owned(),
    };
    // A scale of 1, a displacement of 0 and the top of the x87 stack may be left out.
    (mnemonic.to_owned(), words.map(decimal).filter(|word| !["0", "1", "st"].contains(&&**word)).collect())
}

/// Either may have a size suffix that the other leaves out.
fn same_mnemonic(a: &str, b: &str) -> bool {
    let extends =
        |long: &str, short| long.strip_prefix(short).is_some_and(|suffix| ["", "b", "w", "l", "q"].contains(&suffix));
    extends(a, b) || extends(b, a)
}

#[test]
fn capstone_reads_what_the_text_says() {
    let capstone =
        Capstone::new().x86().mode(arch::x86::ArchMode::Mode64).syntax(arch::x86::ArchSyntax::Att).build().unwrap();
    let mut mismatches = Vec::new();
    for form in forms::selected()
        .chain(forms::INTRINSICS.iter().map(|row| &row.form))
        .chain(forms::of_frames())
        .filter(|form| form.encoding.pseudo.is_none())
    {
        for variant in 0..VARIANTS {
            let items = vec![Item::Label(Label::new(0)), Item::Inst(sample(form, variant))];
            let listing = Listing::<X86_64>::of_items(GlobalId::new(0), items);
            let (bytes, mut text) = (listing.encode().bytes, String::new());
            listing.write_assembly(&Names, &mut text);

            // A branch to a symbol has the displacement 0, which is address 0 if the instruction ends there.
            let start = if form.name().contains("rel32") { (bytes.len() as u64).wrapping_neg() } else { 0 };
            let decoded = capstone.disasm_all(&bytes, start).unwrap();
            let [decoded] = &decoded[..] else { panic!("{} is not one instruction: {bytes:x?}", form.name()) };
            assert_eq!(decoded.len(), bytes.len(), "{}", form.name());
            let theirs = normalize(&format!("{} {}", decoded.mnemonic().unwrap(), decoded.op_str().unwrap()));
            let ours = normalize(text.lines().last().unwrap());
            if !same_mnemonic(&ours.0, &theirs.0) || ours.1 != theirs.1 {
                mismatches.push(format!("{}: {ours:?}, but capstone reads {theirs:?}", form.name()));
                break;
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

/// The bytes of `branch`, which goes to label 0 over `count` instructions of one byte.
fn branch_bytes(branch: &Inst, count: usize, is_forward: bool) -> Vec<u8> {
    let mut items = vec![Item::Label(Label::new(0))];
    items.extend((0..count).map(|_| Item::Inst(Inst::new(&forms::RET, ()))));
    items.push(Item::Inst(branch.clone()));
    if is_forward {
        items.reverse();
    }
    let bytes = Listing::<X86_64>::of_items(GlobalId::new(0), items).encode().bytes;
    if is_forward { bytes[..bytes.len() - count].to_vec() } else { bytes[count..].to_vec() }
}

#[test]
fn branches_are_short_while_they_reach() {
    let jump = Inst::new(&forms::JMP, (Label::new(0),));
    assert_eq!(branch_bytes(&jump, 127, true), [0xeb, 127]);
    assert_eq!(branch_bytes(&jump, 128, true), [0xe9, 128, 0, 0, 0]);

    let if_equal = Inst::new(&forms::JCC, (cc::EQUAL, Label::new(0)));
    assert_eq!(branch_bytes(&if_equal, 126, false), [0x74, -128i8 as u8]);
    assert_eq!(branch_bytes(&if_equal, 127, false), [&[0x0f, 0x84][..], &(-133i32).to_le_bytes()].concat());
}
