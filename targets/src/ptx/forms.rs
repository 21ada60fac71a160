//! The instructions, each declared once by its text.
//!
//! In a text, `#` stands for the width of the form's type and `$n` for the instruction's argument `n`. The arguments
//! that it does not mention follow it as operands, so most texts are just a mnemonic.

use std::fmt;

use ir::Type;
use isel::machine::Role::{self, Def, Mem, RegOrImm, Target, Text, Use};
use isel::machine::{Bank, Cond, FlagSet, Kind, RegType};

use super::Form;
use super::class::{B32, B64, Class, F16, F32, F64, PRED};

#[derive(Clone, Copy)]
pub struct Encoding {
    text: &'static str,
    bits: u8,
}

impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.bits {
            1 => out.write_str(&self.text.replace("b#", "pred")),
            bits => out.write_str(&self.text.replace('#', &bits.to_string())),
        }
    }
}

/// An instruction for each class of registers. Legality keeps selection to those that exist.
pub struct Family([Form; Class::ALL.len()]);

impl Family {
    pub fn of(&'static self, ty: Type) -> &'static Form {
        self.in_class(Class::of(RegType::of(ty)))
    }

    pub fn in_class(&'static self, class: Class) -> &'static Form {
        &self.0[class as usize]
    }

    pub fn has(&self, form: &Form) -> bool {
        self.0.iter().any(|member| member.is(form))
    }

    const fn with(mut self, kind: Kind, reads: FlagSet, writes: FlagSet) -> Self {
        let mut index = 0;
        while index < self.0.len() {
            self.0[index] = self.0[index].kind(kind).reads(reads).writes(writes);
            index += 1;
        }
        self
    }

    const fn effect(self) -> Self {
        self.with(Kind::Effect, FlagSet::empty(), FlagSet::empty())
    }
}

/// Stands for the family member's own type.
const OWN: RegType = RegType { bank: Bank::Int, bits: 0 };
const OUT: Role = Def(OWN);
const IN: Role = RegOrImm(OWN);
const IN32: Role = RegOrImm(B32);

const fn member(text: &'static str, declared: &[Role], own: RegType) -> Form {
    let mut roles = [Text; 5];
    let mut index = 0;
    while index < declared.len() {
        roles[index] = match declared[index] {
            Def(RegType { bits: 0, .. }) => Def(own),
            RegOrImm(RegType { bits: 0, .. }) => RegOrImm(own),
            role => role,
        };
        index += 1;
    }
    Form::new(Encoding { text, bits: own.bits }, roles.split_at(declared.len()).0)
}

const fn family(text: &'static str, roles: &[Role]) -> Family {
    Family([
        member(text, roles, PRED),
        member(text, roles, B32),
        member(text, roles, B64),
        member(text, roles, F16),
        member(text, roles, F32),
        member(text, roles, F64),
    ])
}

const fn form(text: &'static str, roles: &[Role]) -> Form {
    member(text, roles, OWN)
}

macro_rules! families {
    ($($roles:tt: $($name:ident $text:literal),*;)*) => { $($(pub static $name: Family = family($text, &$roles);)*)* };
}

families! {
    [OUT, IN]: MOV "mov.b#", NOT "not.b#", NEG "neg.s#", ABS "abs.s#", BREV "brev.b#", FNEG "neg.f#", FABS "abs.f#";
    [OUT, IN, IN]:
        ADD "add.s#", SUB "sub.s#", MUL "mul.lo.s#", AND "and.b#", OR "or.b#", XOR "xor.b#", COPYSIGN "copysign.f#";
    [OUT, IN, IN, IN]: MAD "mad.lo.s#", FMA "fma.rn.f#";
    [OUT, IN, IN32]: SHL "shl.b#", LSHR "shr.u#", ASHR "shr.s#";
    [Def(B32), IN]: POPC "popc.b#", CLZ "clz.b#";
    [OUT, IN, IN, Use(PRED)]: SELP "selp.b#";
    // The text is a mnemonic up to its width, as in `div.u` or `add.rn.f`.
    [OUT, Text, IN]: UNARY "${1}#";
    [OUT, Text, IN, IN]: BINARY "${1}#";
    [Def(PRED), Text, IN, IN]: SETP "setp.${1}#";
    // The text has all modifiers and types.
    [OUT, Text, Use(B64)]: CVT "cvt.$1";

}

pub static MUL_WIDE: Form = form("mul.wide.${1}32", &[Def(B64), Text, IN32, IN32]);
pub static SHF_LEFT: Form = form("shf.l.wrap.b32", &[Def(B32), IN32, IN32, IN32]);
pub static SHF_RIGHT: Form = form("shf.r.wrap.b32", &[Def(B32), IN32, IN32, IN32]);
pub static BSWAP: Form = form("prmt.b32 $0, $1, 0, 0x0123", &[Def(B32), IN32]);
pub static ZEXT8: Form = form("and.b32 $0, $1, 255", &[Def(B32), Use(B32)]).kind(Kind::ZeroExtend(8));
pub static ZEXT16: Form = form("and.b32 $0, $1, 65535", &[Def(B32), Use(B32)]).kind(Kind::ZeroExtend(16));
pub static PACK: Form = form("mov.b64 $0, {$1, $2}", &[Def(B64), IN32, IN32]);
pub static UNPACK: Form = form("mov.b64 {$0, $1}, $2", &[Def(B32), Def(B32), Use(B64)]);
pub static MOV_ADDRESS: Form = form("mov.u64", &[Def(B64), Mem]);
pub static CVTA: Form = form("cvta$1.u64", &[Def(B64), Text, Use(B64)]);

/// `ptxas` gives the flag one sense after an addition and another after a subtraction, so the two never meet.
pub const CARRY: Cond = Cond(0);
pub const BORROW: Cond = Cond(2);

/// An operation by its place in a chain.
pub struct Links {
    pub first: Family,
    pub middle: Family,
    pub last: Family,
}

const fn links([first, middle, last]: [&'static str; 3], roles: &[Role]) -> Links {
    let (none, carry) = (FlagSet::empty(), FlagSet::CARRY);
    Links {
        first: family(first, roles).with(Kind::Pure, none, carry),
        middle: family(middle, roles).with(Kind::Pure, carry, carry),
        last: family(last, roles).with(Kind::Pure, carry, none),
    }
}

/// The additions or the subtractions of a chain.
pub struct Chain {
    pub flag: Cond,
    pub links: Links,
    pub save: Form,
    pub restore: Form,
}

const fn chain(flag: Cond, [first, middle, last, save, restore]: [&'static str; 5]) -> Chain {
    Chain {
        flag,
        links: links([first, middle, last], &[OUT, IN, IN]),
        save: form(save, &[Def(PRED), Def(B32), Role::Cond]).kind(Kind::SaveFlag),
        restore: form(restore, &[Use(PRED), Def(B32), Role::Cond]).kind(Kind::RestoreFlag).writes(FlagSet::CARRY),
    }
}

pub static LOW_PRODUCTS: Links = links(["mad.lo.cc.u#", "madc.lo.cc.u#", "madc.lo.u#"], &[OUT, IN, IN, IN]);
pub static HIGH_PRODUCTS: Links = links(["mad.hi.cc.u#", "madc.hi.cc.u#", "madc.hi.u#"], &[OUT, IN, IN, IN]);
pub static ADDITIONS: Chain = chain(
    CARRY,
    [
        "add.cc.u#",
        "addc.cc.u#",
        "addc.u#",
        "addc.u32 $1, 0, 0;\nsetp.ne.u32 $0, $1, 0",
        "selp.b32 $1, 1, 0, $0;\nadd.cc.u32 $1, $1, -1",
    ],
);
pub static SUBTRACTIONS: Chain = chain(
    BORROW,
    [
        "sub.cc.u#",
        "subc.cc.u#",
        "subc.u#",
        "subc.u32 $1, 0, 0;\nsetp.ne.u32 $0, $1, 0",
        "selp.b32 $1, 1, 0, $0;\nsub.cc.u32 $1, 0, $1",
    ],
);

/// The texts are the qualifiers and the type, as in `.global.nc` and `.u8`. Two numbers follow that are not written:
/// how many bits are moved, and the alignment in bytes, which is zero if the access is volatile or atomic.
pub static LOAD: Family = family("ld$1$2 $0, [$3]", &[OUT, Text, Text, Mem]);
pub static STORE: Family = family("st$0$1 [$2], $3", &[Text, Text, Mem, IN]).effect();
/// A scalar access's arguments but for the register, and then a register for each lane.
pub static LOAD2: Form = form("ld$0.v2$1 {$3, $4}, [$2]", &[Text, Text, Mem]);
pub static LOAD4: Form = form("ld$0.v4$1 {$3, $4, $5, $6}, [$2]", &[Text, Text, Mem]);
pub static STORE2: Form = form("st$0.v2$1 [$2], {$3, $4}", &[Text, Text, Mem]).kind(Kind::Effect);
pub static STORE4: Form = form("st$0.v4$1 [$2], {$3, $4, $5, $6}", &[Text, Text, Mem]).kind(Kind::Effect);
pub static ATOM: Family = family("atom$1 $0, [$2], $3", &[OUT, Text, Mem, IN]).effect();
pub static CAS: Family = family("atom$1.cas.b# $0, [$2], $3, $4", &[OUT, Text, Mem, IN, IN]).effect();

/// The text is a template, in which `$0` is the argument after it.
pub static TEMPLATE: Form = form("template", &[Text]);
pub static STATEMENT: Form = form("statement", &[Text]).kind(Kind::Effect);
/// The same for code of which nothing is known.
pub static OPAQUE: Form = form("opaque", &[Text]).kind(Kind::Effect).writes(FlagSet::CARRY);

pub static BRA: Form = form("bra", &[Target]).kind(Kind::Jump);
pub static BRA_IF: Form = form("@$0 bra", &[Use(PRED), Target]).kind(Kind::Branch);
pub static BRA_UNLESS: Form = form("@!$0 bra", &[Use(PRED), Target]).kind(Kind::Branch);
pub static BRX: Form = form("brx.idx", &[IN32, Mem]).kind(Kind::IndirectJump);
pub static RET: Form = form("ret", &[]).kind(Kind::Exit);
/// `ptxas` must see that control ends here, or it finds paths that make barriers divergent.
pub static EXIT: Form = form("exit", &[]).kind(Kind::Halt);
pub static MARKER: Form = form("marker", &[]).kind(Kind::Effect);
