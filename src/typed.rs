//! Rust's function types, beside the signatures of the IR.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;

use ir::{ParamAttrs, Shape};
use targets::jit::Definition;

use crate::builder::{Signature, Type};

/// A compiled function with the Rust type `F`, from [`Jit::function`](crate::Jit::function).
///
/// It keeps its code in memory, with all that the code uses, even when the module is removed or the JIT is dropped.
#[derive(Clone)]
pub struct Function<F> {
    definition: Definition,
    ty: PhantomData<F>,
}

impl<F> Function<F> {
    /// The definition has the signature of `F`.
    pub(crate) fn new(definition: Definition) -> Self {
        Self { definition, ty: PhantomData }
    }
}

impl<F> fmt::Debug for Function<F> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Function({:#x})", self.definition.address)
    }
}

/// An `extern "C" fn`, `unsafe` or not, that takes up to eight of [`NativeType`] and gives one or nothing.
pub trait FunctionType: sealed::FunctionType {}

/// A Rust type that passes as one type of the IR.
///
/// | Rust | IR |
/// |---|---|
/// | `bool` | `zeroext i1` |
/// | `i32`, `u32` | `i32` |
/// | `i64`, `u64`, `isize`, `usize` | `i64` |
/// | `i128`, `u128` | `i128` |
/// | `f32`, `f64` | `float`, `double` |
/// | `*const T`, `*mut T` | `ptr` |
pub trait NativeType: sealed::Native {}

pub(crate) mod sealed {
    use super::{Signature, Type};

    pub trait FunctionType: Copy {
        fn signature() -> Signature;
        fn address(self) -> *const u8;
    }

    pub trait Native {
        const TYPE: Type;
    }

    pub trait Returned {
        const RESULT: Option<Type>;
    }

    impl Returned for () {
        const RESULT: Option<Type> = None;
    }

    impl<T: super::NativeType> Returned for T {
        const RESULT: Option<Type> = Some(T::TYPE);
    }
}

macro_rules! native_types {
    ($($rust:ty $([$generic:ident])? => $ty:ident),*) => {$(
        impl$(<$generic>)? NativeType for $rust {}
        impl$(<$generic>)? sealed::Native for $rust {
            const TYPE: Type = Type::$ty;
        }
    )*};
}

native_types! {
    bool => I1, i32 => I32, u32 => I32, i64 => I64, u64 => I64, isize => I64, usize => I64, i128 => I128, u128 => I128,
    f32 => F32, f64 => F64, *const T [T] => Ptr, *mut T [T] => Ptr
}

/// Covers the parameters that it is given, and each shorter list.
macro_rules! function_types {
    ($($name:ident: $param:ident $(, $names:ident: $params:ident)*)?) => {
        function_type!([] $($name: $param $(, $names: $params)*)?);
        function_type!([unsafe] $($name: $param $(, $names: $params)*)?);
        $(function_types!($($names: $params),*);)?
    };
}

macro_rules! function_type {
    ([$($safety:tt)?] $($name:ident: $param:ident),*) => {
        impl<$($param: NativeType,)* R: sealed::Returned> FunctionType for $($safety)? extern "C" fn($($param),*) -> R {}

        impl<$($param: NativeType,)* R: sealed::Returned> sealed::FunctionType
            for $($safety)? extern "C" fn($($param),*) -> R
        {
            fn signature() -> Signature {
                Signature::new(&[$($param::TYPE),*], R::RESULT)
            }

            fn address(self) -> *const u8 {
                self as *const u8
            }
        }

        impl<$($param: NativeType,)* R: sealed::Returned> Function<$($safety)? extern "C" fn($($param),*) -> R> {
            /// Runs the function.
            ///
            /// # Safety
            ///
            /// Only its signature was checked. What it does with these arguments must be sound, and it must not unwind.
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($name: $param),*) -> R {
                let address = self.definition.address as *const u8;
                // SAFETY: The code has this signature and is kept in memory. The caller answers for what it does.
                unsafe { std::mem::transmute::<*const u8, extern "C" fn($($param),*) -> R>(address)($($name),*) }
            }
        }
    };
}

function_types!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);

/// Spells all of a signature that a caller and a callee must agree on, so two agree if their spellings are equal.
pub(crate) fn spelling(signature: &ir::Signature) -> String {
    let param = |param: &ir::Param| {
        let is_narrow = matches!(param.shape, Shape::Value(ty) if ty.bits() < i32::BITS);
        let extensions = if is_narrow { ParamAttrs::ZEROEXT | ParamAttrs::SIGNEXT } else { ParamAttrs::empty() };
        let attrs = param.attrs & (extensions | ParamAttrs::SRET);
        let attrs: String = attrs.iter_names().map(|(name, _)| name.to_lowercase() + " ").collect();
        let copy = param.byval.map(|layout| format!(" byval([{} x i8])", layout.size)).unwrap_or_default();
        format!("{attrs}{}{copy}", param.shape)
    };
    let params = signature.params.iter().map(param).chain(signature.fixed_params.map(|_| "...".into()));
    let convention = match signature.convention {
        ir::Convention::C => String::new(),
        other => format!("{other:?}cc ").to_lowercase(),
    };
    format!("{convention}{} ({})", param(&signature.result), params.collect::<Vec<_>>().join(", "))
}
