//! From allocated instructions to iced-x86's, and from those to bytes. The assembly text comes from the same translation.

use std::fmt;

use iced_x86::{Code, Instruction, OpKind, Register};
use isel::code::Field;
use isel::machine::{Address, Arg, Bank, Base, Cond, DataId, Fixup, FixupTarget, Kind, Reg, RegType, Role};

use super::Inst;

#[derive(Clone, Copy)]
pub struct Encoding {
    /// For a conditional instruction, that of condition 0; for a branch, the short one.
    pub code: Code,
    /// The code for an immediate that fits a byte, or `INVALID`.
    pub short: Code,
    /// The operation's width, which is also that of a full immediate.
    pub bits: u8,
    pub prefix: Option<Prefix>,
    pub doubles_first: bool,
    pub pseudo: Option<Pseudo>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Lock,
    Rep,
    Fs,
    /// Prefixes without effect, which make room for the code that the linker may put in the instruction's place.
    Padding(&'static [u8]),
}

/// Not an instruction of the machine. `frame` expands these.
#[derive(Clone, Copy, Debug)]
pub enum Pseudo {
    Marker,
    /// Inline assembly, which stays as it is.
    Statement,
    /// A conditional move of an XMM register.
    MoveIf,
    /// Lowers the stack pointer by at least its operand, and touches each page on the way.
    GrowStack,
    /// The call of `__tls_get_addr`, in the one form that linkers recognize.
    FindThreadLocal,
    /// Stores the place to come back to, and gives 0. Whoever does come back gets 1.
    SetJump,
    LongJump,
}

impl Encoding {
    pub const fn new(code: Code) -> Self {
        Self { code, short: Code::INVALID, bits: 64, prefix: None, doubles_first: false, pseudo: None }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = self.pseudo.map_or_else(|| format!("{:?}", self.code), |pseudo| format!("{pseudo:?}"));
        let conditional = ["Jo_", "Seto_", "Cmovo_"].iter().any(|prefix| name.starts_with(prefix));
        let name = if conditional { name.replacen("o_", "cc_", 1) } else { name };
        write!(out, "{}{}", name.to_lowercase(), if self.doubles_first { ".self" } else { "" })
    }
}

/// Symbols, data and blocks are at address zero.
pub fn to_iced(inst: &Inst) -> Instruction {
    let Encoding { code, prefix, doubles_first, .. } = inst.form.encoding;
    let mut operands = Operands { iced: Instruction::default(), count: 0 };
    operands.iced.set_code(code);
    for (&role, &arg) in inst.form.roles().iter().zip(&inst.args) {
        match (role, arg) {
            (Role::In(_) | Role::Out(_), _) => {}
            (Role::Cond, _) if inst.form.kind == Kind::RestoreFlag => {}
            (_, Arg::Cond(cond)) => operands.iced.set_code(with_cond(code, cond)),
            (_, Arg::Imm(value)) => operands.immediate(&inst.form.encoding, value),
            (_, Arg::Mem(address)) => operands.memory(address),
            // As with data, the place is relative to the instruction.
            (Role::Mem, Arg::Block(_)) => operands.memory(Address::new(Base::Data(DataId::from_u32(0)), 0)),
            (_, Arg::Block(_) | Arg::Symbol(_)) => _ = operands.next(OpKind::NearBranch64),
            (
                Role::Def(ty) | Role::Use(ty) | Role::Tied(ty) | Role::RegOrMem(ty) | Role::Fixed(_, ty),
                Arg::Def(reg) | Arg::Use(reg) | Arg::Tied { def: reg, .. } | Arg::In(reg, _),
            ) => (0..=u8::from(doubles_first)).for_each(|_| operands.register(register(reg, ty))),
            _ => unreachable!("{arg:?} does not fit {role:?}"),
        }
    }
    operands.implied();
    match prefix {
        Some(Prefix::Lock) => operands.iced.set_has_lock_prefix(true),
        Some(Prefix::Rep) => operands.iced.set_has_rep_prefix(true),
        Some(Prefix::Fs) => operands.iced.set_segment_prefix(Register::FS),
        Some(Prefix::Padding(_)) | None => {}
    }
    operands.iced
}

pub fn padding(inst: &Inst) -> &'static [u8] {
    if let Some(Prefix::Padding(bytes)) = inst.form.encoding.prefix { bytes } else { &[] }
}

/// iced numbers the codes of a conditional instruction by condition, with three operand sizes for each but `setcc`.
fn with_cond(first: Code, cond: Cond) -> Code {
    let stride = if first == Code::Seto_rm8 { 1 } else { 3 };
    Code::try_from(first as usize + stride * usize::from(cond.0)).expect("there are sixteen conditions")
}

fn register(reg: Reg, ty: RegType) -> Register {
    let number = u32::from(reg.physical().expect("registers are allocated").number());
    match (ty.bank, ty.bits) {
        (Bank::Float, _) => Register::XMM0 + number,
        // iced puts `ah` to `bh` between `bl` and `spl`.
        (Bank::Int, 8) => Register::AL + if number < 4 { number } else { number + 4 },
        (Bank::Int, 16) => Register::AX + number,
        (Bank::Int, 32) => Register::EAX + number,
        (Bank::Int, _) => Register::RAX + number,
    }
}

struct Operands {
    iced: Instruction,
    count: u32,
}

impl Operands {
    fn next(&mut self, kind: OpKind) -> u32 {
        self.iced.set_op_kind(self.count, kind);
        self.count += 1;
        self.count - 1
    }

    fn register(&mut self, register: Register) {
        let index = self.next(OpKind::Register);
        self.iced.set_op_register(index, register);
    }

    fn immediate(&mut self, encoding: &Encoding, value: i64) {
        use Code::*;
        let is_short = encoding.short != INVALID && i8::try_from(value).is_ok();
        let is_full = encoding.short != INVALID
            || matches!(encoding.code, Mov_r32_imm32 | Mov_rm16_imm16 | Mov_rm32_imm32 | Mov_rm64_imm32)
            || matches!(encoding.code, Test_rm16_imm16 | Test_rm32_imm32 | Test_rm64_imm32);
        let kind = match encoding.bits {
            _ if encoding.code == Mov_r64_imm64 => OpKind::Immediate64,
            _ if !is_full => OpKind::Immediate8,
            16 if is_short => OpKind::Immediate8to16,
            32 if is_short => OpKind::Immediate8to32,
            _ if is_short => OpKind::Immediate8to64,
            16 => OpKind::Immediate16,
            32 => OpKind::Immediate32,
            _ => OpKind::Immediate32to64,
        };
        if is_short {
            self.iced.set_code(encoding.short);
        }
        let index = self.next(kind);
        self.iced.set_immediate_i64(index, value);
    }

    fn memory(&mut self, Address { base, mut index, scale, offset, .. }: Address) {
        let full = |reg| register(reg, RegType::int(64));
        // A displacement size of 1 lets iced choose between 8 and 32 bits; 8 asks for 32.
        let (base, displacement, size) = match base {
            Base::Reg(base) => (full(base), offset, u32::from(offset != 0)),
            Base::None => (Register::None, offset, 8),
            // The symbol stands for a distance from the thread pointer, which is given as the index.
            Base::Symbol(_) if let Some(thread) = index.take() => (full(thread), 0, 8),
            Base::Data(_) | Base::Symbol(_) => (Register::RIP, 0, 8),
            Base::Frame(_) | Base::Named(_) => unreachable!("{base:?} is no machine address"),
        };
        self.next(OpKind::Memory);
        self.iced.set_memory_base(base);
        self.iced.set_memory_index(index.map_or(Register::None, full));
        self.iced.set_memory_index_scale(scale.into());
        self.iced.set_memory_displacement64(i64::from(displacement) as u64);
        self.iced.set_memory_displ_size(size);
    }

    /// Operands that iced wants spelled out, though our forms allow no choice.
    fn implied(&mut self) {
        use Code::*;
        use Register::{ST0, ST1};
        let registers: &[_] = match self.iced.code() {
            Faddp_sti_st0 | Fsubp_sti_st0 | Fmulp_sti_st0 | Fdivp_sti_st0 => &[ST1, ST0],
            Fucomip_st0_sti => &[ST0, ST1],
            Fstp_sti => &[ST0],
            Movsb_m8_m8 => {
                return [OpKind::MemoryESRDI, OpKind::MemorySegRSI].into_iter().for_each(|kind| _ = self.next(kind));
            }
            _ => &[],
        };
        registers.iter().for_each(|&register| self.register(register));
    }
}

/// What the instruction refers to relative to its own address, and the offset from that.
pub fn relative_target(inst: &Inst) -> Option<(FixupTarget, i32)> {
    inst.args.iter().find_map(|arg| match *arg {
        Arg::Symbol(reference) => Some((FixupTarget::Symbol(reference), 0)),
        Arg::Mem(Address { base: Base::Symbol(reference), offset, .. }) => {
            Some((FixupTarget::Symbol(reference), offset))
        }
        Arg::Mem(Address { base: Base::Data(id), offset, .. }) => Some((FixupTarget::Data(id), offset)),
        _ => None,
    })
}

pub struct Encoder(iced_x86::Encoder);

const SHORT_BRANCH: u32 = 2;
const LEA_OF_LABEL: u32 = 7;

impl Default for Encoder {
    fn default() -> Self {
        Self(iced_x86::Encoder::new(64))
    }
}

impl Encoder {
    /// Encodes at address zero, and gives the length.
    fn append(&mut self, iced: &Instruction, bytes: &mut Vec<u8>) -> usize {
        self.0.set_buffer(std::mem::take(bytes));
        let length = self.0.encode(iced, 0).unwrap_or_else(|error| panic!("cannot encode {:?}: {error}", iced.code()));
        *bytes = self.0.take_buffer();
        length
    }
}

impl isel::machine::Encoder<Encoding> for Encoder {
    fn instruction(&mut self, inst: &Inst, bytes: &mut Vec<u8>) -> Option<Fixup> {
        let (iced, start) = (to_iced(inst), bytes.len());
        bytes.extend(padding(inst));
        let length = self.append(&iced, bytes);
        let (target, offset) = relative_target(inst)?;
        let fields = self.0.get_constant_offsets();
        let field = if fields.has_displacement() { fields.displacement_offset() } else { fields.immediate_offset() };
        // The processor counts from the end of the instruction, and an immediate may follow the field.
        let to_end = length - field;
        let at = bytes.len() - to_end;
        bytes[at..][..4].fill(0);
        let is_absolute = fields.has_displacement() && !iced.is_ip_rel_memory_operand();
        let (field, origin) = if is_absolute { (Field::Absolute32, 0) } else { (Field::Relative32, to_end as i64) };
        Some(Fixup { offset: (at - start) as u32, field, target, addend: i64::from(offset) - origin })
    }

    fn branch_size(inst: &Inst, distance: i64) -> u32 {
        match inst.form.kind {
            Kind::Address => LEA_OF_LABEL,
            _ if i8::try_from(distance - i64::from(SHORT_BRANCH)).is_ok() => SHORT_BRANCH,
            Kind::Jump => 5,
            _ => 6,
        }
    }

    fn branch(&mut self, inst: &Inst, size: u32, distance: i64, bytes: &mut Vec<u8>) {
        let mut iced = to_iced(inst);
        iced.set_near_branch64(distance as u64);
        if size == LEA_OF_LABEL {
            iced.set_memory_displacement64(distance as u64);
        } else if size > SHORT_BRANCH {
            iced.set_code(inst.cond().map_or(Code::Jmp_rel32_64, |cond| with_cond(Code::Jo_rel32_64, cond)));
        }
        self.append(&iced, bytes);
    }

    fn padding(mut size: u32, bytes: &mut Vec<u8>) {
        /// The no-ops that both vendors recommend, by length.
        const NOPS: [&[u8]; 9] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0],
            &[0x0f, 0x1f, 0x40, 0],
            &[0x0f, 0x1f, 0x44, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
            &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
            &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        ];
        while size > 0 {
            let nop = NOPS[NOPS.len().min(size as usize) - 1];
            bytes.extend(nop);
            size -= nop.len() as u32;
        }
    }

    fn patch(_: Field, value: i64, bytes: &mut [u8]) {
        bytes[..4].copy_from_slice(&(value as i32).to_le_bytes());
    }
}
