//! Chooses a place for each operand of inline assembly.
//!
//! Each operand that needs a register gets a particular one here, as the arguments of a call do. So ties, early
//! clobbers and classes of registers are settled before allocation, which only has to bring the values there.

use ir::asm::{Constraint, InlineAsm, Purpose};
use ir::{Constant, InstId, Type, Value};
use rustc_hash::FxHashMap;

use super::Selector;
use crate::Native;
use crate::machine::{Address, Bank, Choice, Cond, FrameNeeds, Operand, PhysReg, RegSet, RegType};

/// An operand with its value.
pub(super) struct Binding<'a> {
    pub constraint: Constraint<'a>,
    /// The argument or the result. A label has neither.
    pub value: Option<Value>,
    pub place: Place,
    /// For an output, the input that starts in its place.
    pub tied: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// A register holds a value of this type.
    Register(Wish, Type),
    /// A register holds the address that is the value.
    Pointer(Wish),
    /// A register points to a copy of the value.
    Slot(Wish),
    Stacked(Option<usize>),
    Flag(Cond),
    Tied(usize),
    Known(Operand),
}

/// The registers that would do. In the end it is one.
pub(super) type Wish = RegSet;

impl Place {
    fn wish(&mut self) -> Option<&mut Wish> {
        if let Self::Register(wish, _) | Self::Pointer(wish) | Self::Slot(wish) = self { Some(wish) } else { None }
    }

    pub fn register(mut self) -> Option<PhysReg> {
        self.wish()?.lowest()
    }
}

impl Binding<'_> {
    pub fn is_output(&self) -> bool {
        self.constraint.purpose == Purpose::Output
    }

    /// Whether the statement leaves something in the operand's register.
    pub fn writes_register(&self) -> bool {
        self.constraint.purpose != Purpose::Input && matches!(self.place, Place::Register(..))
    }

    /// Whether no input may share that register.
    fn excludes_inputs(&self) -> bool {
        !self.writes_register() || self.tied.is_some() || self.constraint.is_early
    }
}

/// The operands in the template's order and, for an `asm goto`, the result that says where it went.
pub(super) struct Bindings<'a> {
    pub operands: Vec<Binding<'a>>,
    pub clobbered: RegSet,
    /// The places on the register stack that the statement empties, a bit for each.
    pub popped: u8,
}

/// All that one alternative of a constraint allows.
fn choices<T: Native>(constraint: &Constraint, alternative: usize) -> Vec<Choice> {
    let any_number = Choice::Number(|_| true);
    let meaning = |code: &str| match code {
        "n" => vec![any_number],
        "s" => vec![Choice::Symbol],
        "i" => vec![any_number, Choice::Symbol],
        "m" | "o" => vec![Choice::Memory],
        "p" => vec![Choice::Pointer],
        "g" => vec![any_number, Choice::Memory, Choice::Registers(RegSet::ALL.in_bank(Bank::Int))],
        "X" => vec![any_number, Choice::Symbol, Choice::Memory, Choice::Registers(RegSet::ALL)],
        _ if code.starts_with('{') => Vec::from_iter(T::choice(&code.to_lowercase())),
        _ => Vec::from_iter(T::choice(code)),
    };
    let mut choices: Vec<_> = constraint.codes(alternative).flat_map(meaning).collect();
    // Position-independent code cannot have an address as an immediate. With `X`, templates expect the name.
    if choices.iter().any(|choice| matches!(choice, Choice::Registers(_)))
        && constraint.codes(alternative).all(|code| code != "X")
    {
        choices.retain(|choice| !matches!(choice, Choice::Symbol));
    }
    choices
}

impl<T: Native> Selector<'_, T> {
    /// Takes the first alternative of the constraints that can be met. The error names what is not supported.
    pub(super) fn bind<'c>(&self, inst: InstId, asm: &'c InlineAsm) -> Result<Bindings<'c>, String> {
        let count = asm.operands().map(|constraint| constraint.alternatives()).max().unwrap_or(1);
        let first = self.bind_alternative(inst, asm, 0);
        (1..count)
            .fold(first, |bound, next| bound.or_else(|error| self.bind_alternative(inst, asm, next).or(Err(error))))
    }

    fn bind_alternative<'c>(
        &self,
        inst: InstId,
        asm: &'c InlineAsm,
        alternative: usize,
    ) -> Result<Bindings<'c>, String> {
        let misfit = || format!("the constraint string {:?} on these operands", asm.constraints);
        let mut operands = self.pair_with_values(inst, asm, alternative).ok_or_else(misfit)?;
        let mut bindings = Bindings::of_clobbers::<T>(asm);
        for binding in operands.iter_mut().filter(|binding| binding.place == Place::Known(Operand::Unspoken)) {
            let choices = choices::<T>(&binding.constraint, alternative);
            match self.place_of(binding, &choices) {
                Some(place) => binding.place = place,
                // rustc writes a clobber as an output that nothing reads, even for a register that holds no values here.
                None if self.is_clobber(binding) => bindings.clobber(&choices),
                None => return Err(format!("the constraint `{}` on this operand", binding.constraint.text)),
            }
        }
        bindings.operands = operands;
        bindings.share_pointers();
        bindings.assign_registers::<T>().ok_or("inline assembly that needs more registers than are free")?;
        Ok(bindings)
    }

    /// Settles labels and ties. All other places are left unspoken.
    fn pair_with_values<'c>(&self, inst: InstId, asm: &'c InlineAsm, alternative: usize) -> Option<Vec<Binding<'c>>> {
        let (mut args, mut results) = (self.func.args(inst).iter().copied(), self.func.results(inst));
        let (mut operands, mut labels) = (Vec::<Binding>::new(), 0);
        for constraint in asm.operands() {
            let value = match constraint.purpose {
                Purpose::Label => None,
                _ => Some(if constraint.is_result() { results.next() } else { args.next() }?),
            };
            let place = match constraint.tie(alternative) {
                Some(index) if constraint.purpose == Purpose::Input => {
                    let output =
                        operands.get_mut(index).filter(|output| output.is_output() && output.tied.is_none())?;
                    (output.constraint.is_indirect == constraint.is_indirect).then_some(())?;
                    output.tied = value;
                    Place::Tied(index)
                }
                _ if value.is_none() => {
                    labels += 1;
                    Place::Known(Operand::Label(labels))
                }
                _ => Place::Known(Operand::Unspoken),
            };
            operands.push(Binding { constraint, value, place, tied: None });
        }
        if let Some(constraint) = asm.operands().find(|constraint| constraint.purpose == Purpose::Label) {
            let value = Some(results.next().filter(|&exit| self.func.ty(exit) == Type::I32)?);
            operands.push(Binding { constraint, value, place: Place::Register(general::<T>(), Type::I32), tied: None });
        }
        (args.next().is_none() && results.next().is_none()).then_some(operands)
    }

    fn is_clobber(&self, binding: &Binding) -> bool {
        binding.constraint.is_result()
            && binding.constraint.text.ends_with('}')
            && binding.tied.is_none()
            && binding.value.is_some_and(|result| self.func.use_count(result) == 0)
    }

    /// A constant is best left one, and what is in memory best stays there. Other values prefer a register.
    fn place_of(&self, binding: &Binding, choices: &[Choice]) -> Option<Place> {
        let (value, is_indirect) = (binding.value?, binding.constraint.is_indirect);
        let is_input = !binding.is_output() && !is_indirect;
        let allows_memory = choices.iter().any(|choice| matches!(choice, Choice::Memory));
        let allows_pointer = is_input && choices.iter().any(|choice| matches!(choice, Choice::Pointer));
        if is_input && let Some(known) = choices.iter().find_map(|&choice| self.as_immediate(value, choice)) {
            return Some(Place::Known(known));
        }
        if is_indirect && allows_memory || allows_pointer {
            let fixed = || T::fixed_address(self, value).map(|address| Place::Known(Operand::Memory(address)));
            return matches!(self.func.ty(value), Type::PTR | Type::I64)
                .then(|| fixed().unwrap_or(Place::Pointer(general::<T>())));
        }

        let ty = self.single_part(value).filter(|_| !is_indirect)?;
        let tied_ty = binding.tied.map_or(Some(ty), |input| self.single_part(input))?;
        let fits =
            |bank| [ty, tied_ty].iter().all(|ty| if bank == Bank::Int { ty.bits() <= 64 } else { ty.bits() > 1 });
        let of_choice = |choice: &Choice| if let Choice::Registers(regs) = choice { *regs } else { RegSet::EMPTY };
        let allowed = choices.iter().map(of_choice).fold(RegSet::EMPTY, RegSet::union).intersection(usable::<T>());
        let own = RegType::of(ty).bank;
        let mut wishes =
            [own, Bank::Int, Bank::Float].into_iter().filter(|&bank| fits(bank)).map(|bank| allowed.in_bank(bank));
        if let Some(wish) = wishes.find(|wish| !wish.is_empty()) {
            return Some(Place::Register(wish, ty));
        }
        let is_x87 = |ty| matches!(ty, Type::F32 | Type::F64 | Type::F80);
        choices.iter().find_map(|&choice| match choice {
            Choice::Stacked(index) if is_x87(ty) && is_x87(tied_ty) && (is_input || index.is_some()) => {
                Some(Place::Stacked(index))
            }
            Choice::Flag(cond) if binding.constraint.is_result() && binding.tied.is_none() && ty.is_int() => {
                Some(Place::Flag(cond))
            }
            Choice::Memory if is_input => Some(Place::Slot(general::<T>())),
            _ => None,
        })
    }

    /// The type in which a value lies in a register, if one is enough.
    pub(super) fn single_part(&self, value: Value) -> Option<Type> {
        if let [part] = self.target.abi_parts(self.func.ty(value))[..] { Some(part) } else { None }
    }

    /// A number may be read with or without its sign.
    fn as_immediate(&self, value: Value, choice: Choice) -> Option<Operand> {
        let func = self.func;
        match (choice, func.as_constant(value)?) {
            (Choice::Symbol, &Constant::Address(symbol, offset)) => Some(Operand::Symbol(symbol, offset)),
            (Choice::Number(fits), Constant::Int(_)) => {
                let signed = func.as_i64(value).filter(|_| func.ty(value) != Type::I1);
                let mut readings = signed.into_iter().chain(func.as_u64(value).map(|bits| bits as i64));
                readings.find(|&number| fits(number)).map(Operand::Number)
            }
            _ => None,
        }
    }
}

/// The registers that can hold an operand, at least in a function without a frame pointer.
pub(super) fn usable<T: Native>() -> RegSet {
    T::allocatable(&FrameNeeds::default())
}

pub(super) fn beside_frame_pointer<T: Native>() -> RegSet {
    T::allocatable(&FrameNeeds { wants_frame_pointer: true, ..FrameNeeds::default() })
}

fn general<T: Native>() -> RegSet {
    usable::<T>().in_bank(Bank::Int)
}

impl Bindings<'_> {
    pub fn of_clobbers<T: Native>(asm: &InlineAsm) -> Self {
        let mut bindings = Self { operands: Vec::new(), clobbered: RegSet::EMPTY, popped: 0 };
        for constraint in asm.constraints().filter(|constraint| constraint.purpose == Purpose::Clobber) {
            bindings.clobber(&choices::<T>(&constraint, 0));
        }
        bindings
    }

    /// clang writes `+m` as an output and an input, whose address needs only one register.
    fn share_pointers(&mut self) {
        let mut holders = FxHashMap::default();
        for (index, binding) in self.operands.iter_mut().enumerate() {
            if let Place::Pointer(_) = binding.place {
                let first = *holders.entry(binding.value).or_insert(index);
                binding.place = if first == index { binding.place } else { Place::Tied(first) };
            }
        }
    }

    /// A name that the target does not know is of something that its code does not rely on.
    fn clobber(&mut self, choices: &[Choice]) {
        for &choice in choices {
            match choice {
                Choice::Registers(regs) => self.clobbered = self.clobbered.union(regs),
                Choice::Fragment(reg) => self.clobbered = self.clobbered.with(reg),
                Choice::Stacked(Some(index)) => self.popped |= 1 << index,
                _ => {}
            }
        }
    }

    /// Serves those with the fewest choices first. An output shares a register with an input only if it must.
    fn assign_registers<T: Native>(&mut self) -> Option<()> {
        let mut pending: Vec<_> =
            self.operands.iter_mut().filter(|binding| binding.place.register().is_some()).collect();
        pending.sort_by_cached_key(|binding| {
            ({ binding.place }.wish().map(|wish| wish.len()), !binding.excludes_inputs())
        });
        let (mut read, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
        for binding in pending {
            let (reads, writes) = (binding.excludes_inputs(), binding.writes_register());
            let wish = binding.place.wish()?;
            let barred = [(reads, read), (writes, written), (wish.len() > 1, self.clobbered)];
            let free = barred.iter().filter(|bar| bar.0).fold(*wish, |free, bar| free.without(bar.1));
            let reg = free
                .preferring(beside_frame_pointer::<T>())
                .avoiding(read.union(written))
                .avoiding(T::CALLEE_SAVED)
                .lowest()?;
            *wish = reg.into();
            read = read.union(reads.then_some(reg).into());
            written = written.union(writes.then_some(reg).into());
        }
        Some(())
    }

    /// How the template names an operand.
    pub fn operand(&self, binding: &Binding, bits: impl Fn(Value) -> u32) -> Operand {
        match (binding.place, binding.place.register()) {
            (Place::Register(_, ty), Some(reg)) => Operand::Register(reg, ty.bits()),
            (_, Some(reg)) => Operand::Memory(Address::at(reg)),
            (Place::Tied(index), _) => match (self.operands[index].place, binding.value) {
                (place @ Place::Register(..), Some(input)) if let Some(reg) = place.register() => {
                    Operand::Register(reg, bits(input))
                }
                _ => self.operand(&self.operands[index], bits),
            },
            (Place::Stacked(Some(index)), _) => Operand::Stacked(index),
            (Place::Known(operand), _) => operand,
            _ => Operand::Unspoken,
        }
    }
}
