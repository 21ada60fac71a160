//! The register types of a CPU with 64-bit general registers and 128-bit ones for floats and vectors.

use ir::{AddrSpace, Scalar, Type};
use smallvec::{SmallVec, smallvec};

/// For [`Legality::is_register_type`](crate::legality::Legality::is_register_type).
pub fn hold(ty: Type) -> bool {
    match ty.scalar() {
        _ if ty.is_vector() => is_lane(ty.element()) && ty.lanes() > 1 && matches!(ty.bits(), 32 | 64 | 128),
        Scalar::Int(bits) => matches!(bits, 1 | 8 | 16 | 32 | 64),
        Scalar::Float(_) => true,
        Scalar::Ptr(_) => is_flat(ty),
    }
}

/// For [`Legality::abi_parts`](crate::legality::Legality::abi_parts).
pub fn parts(ty: Type) -> SmallVec<[Type; 2]> {
    let (element, bits) = (ty.element(), ty.bits());
    let stays_vector = ty.lanes() > 1 && (bits <= 128 || ty.lanes().is_power_of_two());
    if hold(ty) {
        smallvec![ty]
    } else if !ty.is_vector() {
        smallvec![Type::int(bits.next_power_of_two().clamp(8, 64)); bits.div_ceil(64) as usize]
    } else if element.is_float() && element.bits() == 16 && stays_vector {
        parts(Type::I16.vector(ty.lanes()))
    } else if is_lane(element) && stays_vector {
        let part = element.vector(bits.next_power_of_two().clamp(32, 128) / element.bits());
        smallvec![part; bits.div_ceil(128) as usize]
    } else {
        (0..ty.lanes()).flat_map(|_| parts(element)).collect()
    }
}

/// An integer on which there is all arithmetic.
pub fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I64)
}

/// An integer or pointer that loads and stores name by its size.
pub fn is_sized(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64) || is_flat(ty)
}

/// LLVM's address spaces from 256 up are segments and 32-bit pointers.
fn is_flat(ty: Type) -> bool {
    ty.is_ptr() && matches!(ty.scalar(), Scalar::Ptr(AddrSpace(..256)))
}

fn is_lane(ty: Type) -> bool {
    is_sized(ty) || matches!(ty, Type::F32 | Type::F64)
}
