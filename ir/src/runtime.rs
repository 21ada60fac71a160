//! The functions of libc, libm, libgcc and libatomic that generated code may call without the module declaring them.
//!
//! The list is fixed, so that functions compile in parallel without adding to their module.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuntimeFn(u16);

/// The given names, and then each libm function for `float`, `double`, `long double` and `_Float128`.
macro_rules! names {
    ($($name:literal)*; libm: $($math:literal)*) => {
        &[$($name,)* $(concat!($math, "f"), $math, concat!($math, "l"), concat!($math, "f128"),)*]
    };
}

const NAMES: &[&str] = names! {
    "__stack_chk_guard" "__stack_chk_fail" "__tls_get_addr" "__minicc_thread_local"
    "__atomic_load" "__atomic_store" "__atomic_compare_exchange"
    "memcpy" "memmove" "memset" "__clear_cache" "_Unwind_Resume"
    "__udivti3" "__divti3" "__umodti3" "__modti3"
    "__fixsfti" "__fixdfti" "__fixxfti" "__fixtfti" "__fixtfsi" "__fixtfdi"
    "__fixunssfti" "__fixunsdfti" "__fixunsxfti" "__fixunstfti" "__fixunstfdi"
    "__floattisf" "__floattidf" "__floattixf" "__floattitf" "__floatsitf" "__floatditf"
    "__floatuntisf" "__floatuntidf" "__floatuntixf" "__floatuntitf" "__floatunditf"
    "__addtf3" "__subtf3" "__multf3" "__divtf3"
    "__eqtf2" "__lttf2" "__letf2" "__gttf2" "__getf2" "__unordtf2"
    "__extendhfsf2" "__extendsftf2" "__extenddftf2" "__extendxftf2"
    "__truncsfhf2" "__truncdfhf2" "__truncxfhf2" "__trunctfhf2" "__trunctfsf2" "__trunctfdf2" "__trunctfxf2"
    "__powisf2" "__powidf2" "__powixf2" "__powitf2";
    libm:
    "floor" "ceil" "trunc" "rint" "nearbyint" "round" "roundeven" "sqrt" "fma" "fmod"
    "sin" "cos" "tan" "asin" "acos" "atan" "atan2" "sinh" "cosh" "tanh" "sincos"
    "exp" "exp2" "exp10" "log" "log2" "log10" "pow" "ldexp" "frexp" "modf"
};

impl RuntimeFn {
    /// A variable, unlike the others.
    pub const STACK_CHECK_GUARD: Self = Self(0);
    pub const STACK_CHECK_FAIL: Self = Self(1);
    pub const TLS_GET_ADDR: Self = Self(2);
    /// The JIT's own, for a module that [emulates thread-locals](crate::Module::emulates_thread_locals).
    pub const FIND_THREAD_LOCAL: Self = Self(3);

    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().position(|&known| known == name).map(|index| Self(index as u16))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len() as u16).map(Self)
    }

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }
}
