//! What the threads of a launch share.

use std::iter::zip;

use anyhow::{Context, Result, bail};

use super::memory::{Address, Arena, encode};
use super::syntax::{Function, Initial, Module, Operand, Space, Type};
use crate::gpu::Launch;

/// The address of the first function, at which there is no memory.
const FIRST_FUNCTION: u64 = 0x1000;

pub struct Machine<'m> {
    pub module: &'m Module,
    pub launch: &'m Launch,
    pub block: [u32; 3],
    pub kernel_params: Vec<Address>,
    pub printed: String,
    /// How many instructions have run.
    pub steps: u64,
    /// By space. Each thread has its own local memory.
    arenas: [Arena; 5],
    variables: Vec<Address>,
}

impl<'m> Machine<'m> {
    pub fn new(module: &'m Module, launch: &'m Launch) -> Result<Self> {
        let mut arenas = [Space::Global, Space::Const, Space::Shared, Space::Local, Space::Param].map(Arena::new);
        let variables = module.variables.iter();
        let variables = variables.map(|one| arenas[one.space as usize].allocate(one.size.unwrap_or(0), one.align));
        let (variables, kernel_params, printed) = (variables.collect(), Vec::new(), String::new());
        let mut machine = Self { module, launch, block: [0; 3], kernel_params, printed, steps: 0, arenas, variables };

        for (variable, start) in zip(&module.variables, machine.variables.clone()) {
            let size = variable.element.bytes();
            for (index, initial) in (0..).zip(&variable.initializer) {
                let value = machine.initial_value(initial, variable.element)?;
                encode(value, machine.arena(start.space).bytes(start.offset + index * size, size, 1)?);
            }
        }
        Ok(machine)
    }

    fn initial_value(&self, Initial { value, is_generic, offset, mask }: &Initial, ty: Type) -> Result<u128> {
        let base = match value {
            &Operand::Variable(index) if *is_generic => self.variable(index).to_generic().into(),
            _ => self.constant(value, ty)?,
        };
        Ok((base.wrapping_add_signed(*offset) & mask) >> mask.trailing_zeros())
    }

    /// The value of an operand that is the same in all threads.
    pub fn constant(&self, operand: &Operand, ty: Type) -> Result<u128> {
        Ok(match *operand {
            Operand::Bits(bits) => bits,
            Operand::Double(value) if ty.bits == 32 => (value as f32).to_bits().into(),
            Operand::Double(value) => value.to_bits().into(),
            Operand::Variable(index) => self.variable(index).offset.into(),
            Operand::Function(index) => (FIRST_FUNCTION + index as u64).into(),
            _ => bail!("{operand:?} has no value"),
        })
    }

    /// Gives the block fresh shared memory. All arrays without a size name the launch's dynamic part.
    pub fn start_block(&mut self, block: [u32; 3]) {
        self.block = block;
        let shared = &mut self.arenas[Space::Shared as usize];
        shared.release(0);
        let dynamic = shared.allocate(self.launch.shared_bytes.into(), 16);
        for (variable, address) in zip(&self.module.variables, &mut self.variables) {
            if variable.space == Space::Shared {
                *address = variable.size.map_or(dynamic, |size| shared.allocate(size, variable.align));
            }
        }
    }

    pub fn place(&mut self, space: Space, bytes: &[u8], align: u64) -> Result<Address> {
        let (arena, size) = (self.arena(space), bytes.len() as u64);
        let address = arena.allocate(size, align);
        arena.bytes(address.offset, size, align)?.copy_from_slice(bytes);
        Ok(address)
    }

    pub fn arena(&mut self, space: Space) -> &mut Arena {
        &mut self.arenas[space as usize]
    }

    pub fn variable(&self, index: usize) -> Address {
        self.variables[index]
    }

    pub fn function_at(&self, address: u64) -> Result<&'m Function> {
        let function = self.module.functions.get(address.wrapping_sub(FIRST_FUNCTION) as usize);
        function.with_context(|| format!("there is no function at {address:#x}"))
    }
}
