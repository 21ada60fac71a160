//! The C types of a naive program, with their TBAA nodes.

use fastrand::Rng;
use ir::{Align, Layout, TbaaInterner, TbaaTag, TbaaTagNode, TbaaType, TbaaTypeNode, Type};

use crate::generate::memory::suits_any_memory;
use crate::generate::program::Program;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CTypeId(pub usize);

#[derive(Clone)]
pub struct CType {
    pub kind: Kind,
    pub layout: Layout,
    /// An array has its element's.
    pub node: TbaaType,
    scalar_count: u64,
}

#[derive(Clone)]
pub enum Kind {
    Scalar(Type),
    /// With the offset of each field.
    Struct(Vec<(CTypeId, u64)>),
    Array(CTypeId, u64),
}

/// The module's TBAA nodes.
#[derive(Default)]
pub struct Aliasing(pub TbaaInterner);

impl Aliasing {
    fn node(&mut self, name: &str, fields: Vec<(TbaaType, u64)>) -> TbaaType {
        self.0.ty(TbaaTypeNode { name: name.as_bytes().into(), fields })
    }

    /// The type that aliases every other.
    pub fn char(&mut self) -> TbaaType {
        let root = self.node("generated", Vec::new());
        self.node("char", vec![(root, 0)])
    }

    pub fn scalar(&mut self, ty: Type) -> TbaaType {
        let char = self.char();
        if ty == Type::I8 { char } else { self.node(&ty.to_string(), vec![(char, 0)]) }
    }

    pub fn tag(&mut self, base: TbaaType, offset: u64, access: TbaaType) -> TbaaTag {
        self.0.tag(TbaaTagNode { base, access, offset })
    }
}

/// Scalars, and then structs and arrays of the types before them.
pub fn declare(program: &mut Program, rng: &mut Rng) -> Vec<CType> {
    const MAX_SCALARS: u64 = 8;
    let mut scalars = program.palette.types.clone();
    scalars.retain(|&ty| suits_any_memory(ty));
    scalars.push(Type::I32);
    scalars.sort();
    scalars.dedup();
    let scalar = |ty| {
        let (layout, node) = (program.module.data_layout.layout_of(ty), program.aliasing.scalar(ty));
        CType { kind: Kind::Scalar(ty), layout, node, scalar_count: 1 }
    };
    let mut types: Vec<CType> = scalars.into_iter().map(scalar).collect();
    for _ in 0..4 {
        let members: Vec<_> = (0..rng.usize(1..=4)).map(|_| CTypeId(rng.usize(..types.len()))).collect();
        let new = match rng.u8(..3) {
            0 => array(&types, members[0], rng.u64(2..=6)),
            _ => structure(program, &types, &members),
        };
        types.extend((new.scalar_count <= MAX_SCALARS).then_some(new));
    }
    types
}

fn array(types: &[CType], id: CTypeId, length: u64) -> CType {
    let CType { layout, node, scalar_count, .. } = types[id.0];
    let layout = Layout { size: layout.size * length, ..layout };
    CType { kind: Kind::Array(id, length), layout, node, scalar_count: scalar_count * length }
}

fn structure(program: &mut Program, types: &[CType], members: &[CTypeId]) -> CType {
    let (mut end, mut align, mut fields) = (0, Align::ONE, Vec::new());
    for &member in members {
        let layout = types[member.0].layout;
        let offset = layout.align.round_up(end);
        fields.push((member, offset));
        (end, align) = (offset + layout.size, align.max(layout.align));
    }
    let name = program.fresh_name();
    let node = program.aliasing.node(&name, fields.iter().map(|&(id, offset)| (types[id.0].node, offset)).collect());
    let scalar_count = members.iter().map(|member| types[member.0].scalar_count).sum();
    CType { kind: Kind::Struct(fields), layout: Layout { size: align.round_up(end), align }, node, scalar_count }
}
