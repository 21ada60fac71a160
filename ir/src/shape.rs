//! LLVM's first-class types, aggregates included.
//!
//! An aggregate value dissolves into its leaves when it is parsed. Shapes remain in signatures, because an ABI
//! treats each argument as a whole.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Align, DataLayout, Layout, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    Value(Type),
    Array(Arc<ArrayShape>),
    Struct(Arc<StructShape>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ArrayShape {
    pub element: Shape,
    pub length: u64,
    pub layout: Layout,
}

#[derive(Debug, PartialEq, Eq)]
pub struct StructShape {
    pub fields: Vec<Field>,
    pub packed: bool,
    pub layout: Layout,
    leaf_count: u64,
    field_count: u64,
}

/// Leaves out the fields, which may be millions when written out.
impl Hash for StructShape {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.layout, self.leaf_count, self.field_count).hash(hasher);
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub shape: Shape,
    pub offset: u64,
}

/// A scalar or vector inside a shape.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub ty: Type,
    pub offset: u64,
}

impl Shape {
    /// No type is larger, so sums of sizes cannot overflow.
    pub const MAX_SIZE: u64 = 1 << 62;

    /// `None` if it would be larger than [`Self::MAX_SIZE`].
    pub fn array(element: Self, length: u64, data: &DataLayout) -> Option<Self> {
        let Layout { size, align } = element.layout(data);
        let size = size.checked_mul(length).filter(|&size| size <= Self::MAX_SIZE)?;
        Some(Self::Array(Arc::new(ArrayShape { element, length, layout: Layout { size, align } })))
    }

    /// `None` if it would be larger than [`Self::MAX_SIZE`].
    pub fn structure(shapes: impl IntoIterator<Item = Self>, packed: bool, data: &DataLayout) -> Option<Self> {
        let mut layout = Layout { size: 0, align: Align::ONE };
        let mut fields = Vec::new();
        for shape in shapes {
            let Layout { size, align } = shape.layout(data);
            let align = if packed { Align::ONE } else { align };
            let offset = align.round_up(layout.size);
            let end = Some(offset + size).filter(|&end| end <= Self::MAX_SIZE)?;
            layout = Layout { size: end, align: layout.align.max(align) };
            fields.push(Field { shape, offset });
        }
        layout.size = layout.align.round_up(layout.size);
        let leaf_count = fields.iter().map(|field| field.shape.leaf_count()).sum();
        let field_count = fields.iter().map(|field| 1 + field.shape.field_count()).sum();
        Some(Self::Struct(Arc::new(StructShape { fields, packed, layout, leaf_count, field_count })))
    }

    pub fn layout(&self, data: &DataLayout) -> Layout {
        match self {
            Self::Void => Layout { size: 0, align: Align::ONE },
            Self::Value(ty) => data.layout_of(*ty),
            Self::Array(array) => array.layout,
            Self::Struct(structure) => structure.layout,
        }
    }

    /// What LLVM gives a variable that names no alignment. Its optimizer counts on that, and marks accesses so.
    pub fn preferred_align(&self, data: &DataLayout) -> Align {
        let Layout { size, align } = self.layout(data);
        match self {
            _ if size > 16 => align.max(Align::at_least(16)),
            Self::Struct(_) => align.max(Align::at_least(8)),
            Self::Array(array) if array.length > 0 => array.element.preferred_align(data),
            &Self::Value(ty) => data.preferred_align(ty),
            _ => align,
        }
    }

    pub fn as_value(&self) -> Option<Type> {
        match self {
            Self::Value(ty) => Some(*ty),
            _ => None,
        }
    }

    /// How many SSA values stand for one value of this shape.
    pub fn leaf_count(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Value(_) => 1,
            Self::Array(array) => array.length * array.element.leaf_count(),
            Self::Struct(structure) => structure.leaf_count,
        }
    }

    /// How many fields it has when written out. An array's element is written once.
    pub fn field_count(&self) -> u64 {
        match self {
            Self::Void | Self::Value(_) => 0,
            Self::Array(array) => array.element.field_count(),
            Self::Struct(structure) => structure.field_count,
        }
    }

    /// The leaves, in memory order.
    pub fn leaves(&self) -> smallvec::SmallVec<[Leaf; 2]> {
        let mut leaves = smallvec::SmallVec::new();
        self.visit_leaves(0, &mut |leaf| leaves.push(leaf));
        leaves
    }

    fn visit_leaves(&self, offset: u64, visit: &mut impl FnMut(Leaf)) {
        match self {
            Self::Value(ty) => visit(Leaf { ty: *ty, offset }),
            Self::Array(array) if self.leaf_count() > 0 => {
                let stride = array.layout.size / array.length;
                (0..array.length).for_each(|index| array.element.visit_leaves(offset + index * stride, visit));
            }
            Self::Struct(structure) if self.leaf_count() > 0 => {
                structure.fields.iter().for_each(|field| field.shape.visit_leaves(offset + field.offset, visit));
            }
            _ => {}
        }
    }
}

impl From<Type> for Shape {
    fn from(ty: Type) -> Self {
        Self::Value(ty)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => write!(out, "void"),
            Self::Value(ty) => write!(out, "{ty}"),
            Self::Array(array) => write!(out, "[{} x {}]", array.length, array.element),
            Self::Struct(structure) => {
                let (open, close) = if structure.packed { ("<{", "}>") } else { ("{", "}") };
                write!(out, "{open}")?;
                for (index, field) in structure.fields.iter().enumerate() {
                    write!(out, "{} {}", if index == 0 { "" } else { "," }, field.shape)?;
                }
                write!(out, " {close}")
            }
        }
    }
}
