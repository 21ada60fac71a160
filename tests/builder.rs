//! The library's builder: each operation computes what Rust's does, and each misuse is an error.

#![allow(unsafe_code)]

use minicc::builder::{
    BinaryOp, Cast, CheckedOp, Comparison, Datum, FunctionBuilder, ModuleBuilder, Signature, Type, UnaryOp, Value,
};
use minicc::{Jit, Module, OptLevel, Options, Target};

const WORDS: [i64; 7] = [1, 2, -1, -7, 37, i64::MAX, 1 << 40];
const FLOATS: [f64; 6] = [0.0, -2.5, 7.25, 1e300, -1e300, f64::NAN];

fn binary_signature() -> Signature {
    Signature::new(&[Type::I64; 2], Some(Type::I64))
}

/// A module with the function `f` of two words.
fn module_with(build: impl FnOnce(&mut FunctionBuilder, [Value; 2])) -> Result<Module, minicc::Error> {
    let mut module = ModuleBuilder::new();
    let function = module.declare_function("f", &binary_signature());
    let mut body = module.define_function(function);
    let params = [body.param(0), body.param(1)];
    build(&mut body, params);
    module.finish()
}

/// Runs the function on each pair of inputs, at two levels and from its printed text.
#[track_caller]
fn check(
    inputs: &[i64],
    build: impl Fn(&mut FunctionBuilder, Value, Value) -> Value,
    expected: impl Fn(i64, i64) -> i64,
) {
    let module = module_with(|body, [a, b]| {
        let result = build(body, a, b);
        body.ret(Some(result));
    });
    let module = module.unwrap();
    let text = module.to_string();
    let parsed = Module::parse("printed.ll", text.as_str()).unwrap();
    for (module, level) in [(module.clone(), OptLevel::O0), (module, OptLevel::O2), (parsed, OptLevel::O2)] {
        let mut options = Options::default();
        options.level = level;
        let mut jit = Jit::new(&options).unwrap();
        // SAFETY: The module has no constructors or destructors.
        unsafe { jit.add(module) }.unwrap();
        let function = jit.function::<extern "C" fn(i64, i64) -> i64>("f").unwrap();
        for (a, b) in inputs.iter().flat_map(|&a| inputs.iter().map(move |&b| (a, b))) {
            // SAFETY: Each test's function is defined for its inputs.
            let result = unsafe { function.call(a, b) };
            assert_eq!(result, expected(a, b), "f({a}, {b}) at {level:?} of\n{text}");
        }
    }
}

/// The same for a function of floats. All NaNs count as one.
#[track_caller]
fn check_floats(build: impl Fn(&mut FunctionBuilder, Value, Value) -> Value, expected: impl Fn(f64, f64) -> f64) {
    let on_bits = |body: &mut FunctionBuilder, a, b| {
        let [a, b] = [a, b].map(|bits| body.cast(Cast::Bitcast, bits, Type::F64));
        let (result, marker) = (build(body, a, b), body.f64(0.125));
        let is_number = body.compare(Comparison::FEq, result, result);
        let result = body.select(is_number, result, marker);
        body.cast(Cast::Bitcast, result, Type::I64)
    };
    check(&FLOATS.map(|float| float.to_bits() as i64), on_bits, |a, b| {
        let result = expected(f64::from_bits(a as u64), f64::from_bits(b as u64));
        if result.is_nan() { 0.125 } else { result }.to_bits() as i64
    });
}

type On<T, R> = fn(T, T) -> R;

#[test]
fn integer_arithmetic_is_rusts() {
    use BinaryOp::*;
    let table: [(_, On<i64, i64>); 10] = [
        (Add, i64::wrapping_add),
        (Sub, i64::wrapping_sub),
        (Mul, i64::wrapping_mul),
        (SDiv, |a, b| a / b),
        (SRem, |a, b| a % b),
        (UDiv, |a, b| (a as u64 / b as u64) as i64),
        (URem, |a, b| (a as u64 % b as u64) as i64),
        (And, |a, b| a & b),
        (Or, |a, b| a | b),
        (Xor, |a, b| a ^ b),
    ];
    for (op, expected) in table {
        check(&WORDS, |body, a, b| body.binary(op, a, b), expected);
    }
    let shifts: [(_, On<i64, i64>); 3] =
        [(Shl, |a, _| a << 3), (AShr, |a, _| a >> 3), (LShr, |a, _| (a as u64 >> 3) as i64)];
    for (op, expected) in shifts {
        let shift = |body: &mut FunctionBuilder, a, _| {
            let three = body.int(Type::I64, 3);
            body.binary(op, a, three)
        };
        check(&WORDS, shift, expected);
    }
    let counts: [(_, On<i64, i64>); 4] = [
        (UnaryOp::Ctpop, |a, _| a.count_ones().into()),
        (UnaryOp::Ctlz, |a, _| a.leading_zeros().into()),
        (UnaryOp::Cttz, |a, _| a.trailing_zeros().into()),
        (UnaryOp::Bswap, |a, _| a.swap_bytes()),
    ];
    for (op, expected) in counts {
        check(&[0, -8, 37], |body, a, _| body.unary(op, a), expected);
    }
}

#[test]
fn conditions_are_rusts() {
    use Comparison::*;
    let table: [(_, On<i64, bool>); 10] = [
        (Eq, |a, b| a == b),
        (Ne, |a, b| a != b),
        (Slt, |a, b| a < b),
        (Sle, |a, b| a <= b),
        (Sgt, |a, b| a > b),
        (Sge, |a, b| a >= b),
        (Ult, |a, b| (a as u64) < b as u64),
        (Ule, |a, b| a as u64 <= b as u64),
        (Ugt, |a, b| a as u64 > b as u64),
        (Uge, |a, b| a as u64 >= b as u64),
    ];
    for (comparison, holds) in table {
        let compare = |body: &mut FunctionBuilder, a, b| {
            let holds = body.compare(comparison, a, b);
            body.cast(Cast::ZExt, holds, Type::I64)
        };
        check(&WORDS, compare, |a, b| holds(a, b).into());
    }
    let table: [(_, On<i64, Option<i64>>); 6] = [
        (CheckedOp::SAdd, i64::checked_add),
        (CheckedOp::SSub, i64::checked_sub),
        (CheckedOp::SMul, i64::checked_mul),
        (CheckedOp::UAdd, |a, b| (a as u64).checked_add(b as u64).map(u64::cast_signed)),
        (CheckedOp::USub, |a, b| (a as u64).checked_sub(b as u64).map(u64::cast_signed)),
        (CheckedOp::UMul, |a, b| (a as u64).checked_mul(b as u64).map(u64::cast_signed)),
    ];
    for (op, expected) in table {
        let checked = |body: &mut FunctionBuilder, a, b| {
            let ((result, wrapped), marker) = (body.checked(op, a, b), body.int(Type::I64, 99));
            body.select(wrapped, marker, result)
        };
        check(&WORDS, checked, |a, b| expected(a, b).unwrap_or(99));
    }
}

#[test]
fn floats_are_rusts() {
    use {BinaryOp::*, Comparison::*, UnaryOp::*};
    let table: [(_, On<f64, f64>); 5] =
        [(FAdd, |a, b| a + b), (FSub, |a, b| a - b), (FMul, |a, b| a * b), (FDiv, |a, b| a / b), (FRem, |a, b| a % b)];
    table.into_iter().for_each(|(op, expected)| check_floats(|body, a, b| body.binary(op, a, b), expected));
    let table: [(_, On<f64, f64>); 5] = [
        (FNeg, |a, _| -a),
        (FAbs, |a, _| a.abs()),
        (Sqrt, |a, _| a.sqrt()),
        (Floor, |a, _| a.floor()),
        (Ceil, |a, _| a.ceil()),
    ];
    table.into_iter().for_each(|(op, expected)| check_floats(|body, a, _| body.unary(op, a), expected));
    let table: [(_, On<f64, bool>); 6] = [
        (FEq, |a, b| a == b),
        (FNe, |a, b| a != b),
        (FLt, |a, b| a < b),
        (FLe, |a, b| a <= b),
        (FGt, |a, b| a > b),
        (FGe, |a, b| a >= b),
    ];
    for (comparison, holds) in table {
        let compare = |body: &mut FunctionBuilder, a, b| {
            let holds = body.compare(comparison, a, b);
            body.cast(Cast::UiToFp, holds, Type::F64)
        };
        check_floats(compare, |a, b| holds(a, b).into());
    }
}

#[test]
fn casts_are_rusts() {
    use Cast::*;
    let there_and_back = |(there, middle, back), ty| {
        move |body: &mut FunctionBuilder, a, _| {
            let value = body.cast(there, a, middle);
            body.cast(back, value, ty)
        }
    };
    check(&WORDS, there_and_back((Trunc, Type::I8, SExt), Type::I64), |a, _| (a as i8).into());
    check(&WORDS, there_and_back((Trunc, Type::I16, ZExt), Type::I64), |a, _| (a as u16).into());
    check(&WORDS, there_and_back((IntToPtr, Type::Ptr, PtrToInt), Type::I64), |a, _| a);
    check_floats(there_and_back((FpTrunc, Type::F32, FpExt), Type::F64), |a, _| (a as f32).into());
    check_floats(there_and_back((FpToSiSat, Type::I128, SiToFp), Type::F64), |a, _| a as i128 as f64);
    check_floats(there_and_back((FpToUiSat, Type::I32, UiToFp), Type::F64), |a, _| (a as u32).into());
}

#[test]
fn a_variable_starts_as_zero_and_follows_the_path_taken() {
    let build = |body: &mut FunctionBuilder, a, b| {
        let [first, second, join, _unused] = [(); 4].map(|()| body.block());
        body.switch(a, &[(1, first), (-7, second), (37, first)], join);
        body.switch_to(first);
        let variable = body.variable(Type::I64);
        for (block, value) in [(first, a), (second, b)] {
            body.switch_to(block);
            body.set(variable, value);
            body.jump(join);
        }
        body.switch_to(join);
        body.get(variable)
    };
    check(&WORDS, build, |a, b| match a {
        1 | 37 => a,
        -7 => b,
        _ => 0,
    });
}

#[test]
fn data_and_calls_reach_the_module_and_libc() {
    let build = |body: &mut FunctionBuilder, a, b| {
        let module = body.module();
        let signature = Signature::new(&[Type::Ptr, Type::Ptr], Some(Type::I32)).variadic();
        let sprintf = module.declare_function("sprintf", &signature);
        let [format, table, buffer] = ["format", "table", "buffer"].map(|name| module.declare_data(name));
        module.define_constant(format, 1, &[Datum::Bytes(b""), Datum::Bytes(b"%ld %.1f %ld"), Datum::Zeros(1)]);
        module.define_constant(table, 8, &[Datum::Address(format), Datum::Address(sprintf)]);
        module.define_global_variable(buffer, 1, &[Datum::Zeros(64)]);
        module.make_internal(format);

        let (table, buffer, eight) = (body.address(table), body.address(buffer), body.int(Type::I64, 8));
        let second = body.offset(table, eight);
        let (format, callee, half) = (body.load(Type::Ptr, table), body.load(Type::Ptr, second), body.f32(0.5));
        let half = body.cast(Cast::FpExt, half, Type::F64);
        body.call_indirect(&signature, callee, &[buffer, format, a, half, b]);
        let slot = body.stack_slot(8, 8);
        body.store(b, slot);
        let seven = body.int(Type::I64, 7);
        body.copy(slot, buffer, seven);
        body.load(Type::I64, slot)
    };
    check(&WORDS, build, |a, b| {
        let mut bytes = b.to_le_bytes();
        bytes[..7].copy_from_slice(&format!("{a} 0.5 {b}").as_bytes()[..7]);
        i64::from_le_bytes(bytes)
    });
}

#[test]
fn a_built_module_is_optimized_and_compiles_for_each_target() {
    let module = module_with(|body, [a, _]| {
        let helper = body.module().declare_function("helper", &binary_signature());
        body.module().make_internal(helper);
        body.module().define_function(helper).trap();
        let result = body.call(helper, &[a, a]);
        body.ret(Some(result));
    });
    for (target, trap) in [(Target::X86_64, "ud2"), (Target::AArch64, "brk"), (Target::Nvptx64, "trap")] {
        let mut options = Options::default();
        options.target = Some(target);
        let text = minicc::compile_to_assembly(module.clone().unwrap(), &options).unwrap();
        assert!(text.contains(trap) && !text.contains("helper"), "{text}");
    }
}

/// Whatever the types, an operation is either refused when the module is finished, or compiles.
#[test]
fn no_choice_of_types_panics() {
    use {BinaryOp::*, Cast::*, Type::*};
    type Step = Box<dyn Fn(&mut FunctionBuilder, Value, Value, Type) -> Value>;
    let mut steps: Vec<Step> = vec![
        Box::new(|body, a, b, _| body.checked(CheckedOp::SMul, a, b).1),
        Box::new(|body, a, b, _| body.select(a, b, b)),
        Box::new(|body, a, b, _| body.offset(a, b)),
        Box::new(|body, a, _, _| body.unary(UnaryOp::Bswap, a)),
        Box::new(|body, a, b, ty| body.call_indirect(&Signature::new(&[], Some(ty)).variadic(), a, &[b])),
        Box::new(|body, a, b, _| {
            let [start, next] = [body.current_block(), body.block()];
            body.switch(a, &[(1, start)], next);
            body.switch_to(next);
            b
        }),
    ];
    steps.extend(
        [SDiv, Shl, FRem].map(|op| Box::new(move |body: &mut FunctionBuilder, a, b, _| body.binary(op, a, b)) as Step),
    );
    steps.extend(
        [Comparison::Slt, Comparison::FLt]
            .map(|op| Box::new(move |body: &mut FunctionBuilder, a, b, _| body.compare(op, a, b)) as Step),
    );
    let casts = [Trunc, SExt, FpExt, FpToSiSat, SiToFp, PtrToInt, IntToPtr, Bitcast];
    steps.extend(casts.map(|op| Box::new(move |body: &mut FunctionBuilder, a, _, ty| body.cast(op, a, ty)) as Step));

    let types = [I1, I8, I16, I32, I64, I128, F32, F64, Ptr];
    for step in steps {
        let pairs = types.iter().flat_map(|&first| types.map(|second| [first, second]));
        let modules = pairs.filter_map(|[first, second]| {
            let module = module_with(|body, [word, _]| {
                let pointer = body.cast(IntToPtr, word, Ptr);
                let (a, b) = (body.load(first, pointer), body.load(second, pointer));
                let result = step(body, a, b, second);
                body.store(result, pointer);
                body.ret(Some(word));
            });
            module.ok()
        });
        let objects: Vec<_> =
            modules.map(|module| minicc::compile_to_object(module, &Options::default()).unwrap()).collect();
        assert!((1..types.len().pow(2)).contains(&objects.len()), "{}", objects.len());
    }
}

/// The function returns after the misuse, which stands in this file.
#[track_caller]
fn refuses<T>(message: &str, misuse: impl FnOnce(&mut FunctionBuilder, Value) -> T) {
    let module = module_with(|body, [a, _]| {
        misuse(body, a);
        body.ret(Some(a));
    });
    let error = module.unwrap_err().to_string();
    assert!(error.starts_with("tests/builder.rs:") && error.ends_with(message), "{error}");
}

#[test]
fn misused_values_are_errors() {
    refuses("in function 'f': there is no parameter 2", |body, _| body.param(2));
    refuses("the integer 256 is no value of type i8", |body, _| [-128, 255, 256].map(|it| body.int(Type::I8, it)));
    refuses("the integer 1 is no value of type double", |body, _| body.int(Type::F64, 1));
    refuses("wrong types for 'fadd': (i64, i64) -> (i64)", |body, a| body.binary(BinaryOp::FAdd, a, a));
    refuses("wrong types for 'zext': (i64) -> (i64)", |body, a| body.cast(Cast::ZExt, a, Type::I64));
    refuses("wrong types for 'load': (i64) -> (i8)", |body, a| body.load(Type::I8, a));
    refuses("the alignment 0 is no power of two", |body, _| body.stack_slot(8, 0));
    refuses("a variable of type i32 cannot be set to one of type i64", |body, a| {
        let variable = body.variable(Type::I32);
        body.set(variable, a);
    });
    refuses("in function 'g': a value or a variable belongs to another function", |body, a| {
        let other = body.module().declare_function("g", &binary_signature());
        body.module().define_function(other).ret(Some(a));
    });
    refuses("an operand is the result of a call that has none", |body, _| {
        let other = body.module().declare_function("g", &Signature::new(&[], None));
        let nothing = body.call(other, &[]);
        body.unary(UnaryOp::Ctpop, nothing)
    });
    refuses("a variadic argument must be promoted as in C", |body, _| {
        let (null, float) = (body.int(Type::Ptr, 0), body.f32(1.0));
        body.call_indirect(&Signature::new(&[], None).variadic(), null, &[float])
    });
}

#[test]
fn misused_blocks_are_errors() {
    refuses("a terminator must come last in its block", |body, _| body.trap());
    refuses("a target is an empty block", |body, _| {
        let [empty, other] = [body.block(), body.block()];
        body.jump(empty);
        body.switch_to(other);
    });
    refuses("a block must end in a terminator", |body, a| {
        let other = body.block();
        body.unary(UnaryOp::Ctpop, a);
        body.switch_to(other);
    });
    refuses("this switch has two cases for -1", |body, a| {
        let [start, other] = [body.current_block(), body.block()];
        body.switch(a, &[(-1, start), (u64::MAX.into(), other)], other);
        body.switch_to(other);
    });
    refuses("an operand is not defined on every path to this instruction", |body, a| {
        let [side, join] = [body.block(), body.block()];
        body.switch(a, &[(0, side)], join);
        body.switch_to(side);
        let count = body.unary(UnaryOp::Ctpop, a);
        body.jump(join);
        body.switch_to(join);
        body.unary(UnaryOp::Ctpop, count)
    });
    refuses("a block belongs to another function", |body, _| {
        let (block, other) = (body.current_block(), body.module().declare_function("g", &binary_signature()));
        body.module().define_function(other).jump(block);
    });
}

#[test]
fn misused_symbols_are_errors() {
    refuses("'@f' is the name of two globals", |body, _| body.module().declare_data("f"));
    refuses("'llvm.trap' cannot be a symbol's name", |body, _| body.module().declare_data("llvm.trap"));
    refuses("a symbol belongs to another module", |body, _| body.address(ModuleBuilder::new().declare_data("d")));
    refuses("the function belongs to another module", |body, _| std::mem::take(body.module()));
    refuses("the function belongs to another module", |body, _| {
        *body.module() = ModuleBuilder::new();
        let other = body.module().declare_function("g", &Signature::new(&[], None));
        body.module().define_function(other).ret(None);
    });
    refuses("an i8 or an i16 must be passed as an i32", |body, _| {
        body.module().declare_function("g", &Signature::new(&[Type::I8], None))
    });
    refuses("the symbol is data, and not a function", |body, _| {
        let data = body.module().declare_data("d");
        body.module().define_function(data).param(0)
    });
    refuses("the symbol is a function, and not data", |body, _| {
        let other = body.module().declare_function("g", &binary_signature());
        body.module().define_constant(other, 1, &[]);
    });
    refuses("'d' is defined twice", |body, _| {
        let data = body.module().declare_data("d");
        (0..2).for_each(|_| body.module().define_constant(data, 1, &[]));
    });
    refuses("'g' starts with an empty block", |body, _| {
        let other = body.module().declare_function("g", &binary_signature());
        body.module().define_function(other);
    });
}

#[test]
fn an_error_in_the_jit_names_the_front_ends_line() {
    let module = module_with(|body, params| {
        let missing = body.module().declare_function("missing", &binary_signature());
        let result = body.call(missing, &params);
        body.ret(Some(result));
    });
    let place = format!("tests/builder.rs:{}:", line!() - 4);
    // SAFETY: The module has no constructors or destructors.
    let error = unsafe { Jit::new(&Options::default()).unwrap().add(module.unwrap()) }.unwrap_err().to_string();
    assert!(error.starts_with(&place) && error.ends_with("error: unresolved symbol 'missing'"), "{error}");
}
