//! `--entry`: a call to one function, with numbers from the command line.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use ir::interp::Datum;
use ir::{
    Access, Align, ApInt, Builder, CallSite, Constant, Declaration, FnAttrs, Function, Global, GlobalId, GlobalKind,
    Module, Shape, Signature, Symbol, Type, Value,
};

use super::numbers;
use crate::Error;

pub struct Entry {
    pub function: GlobalId,
    /// One for each leaf of each parameter.
    pub arguments: Vec<Datum>,
    declaration: Declaration,
}

impl Entry {
    /// Aggregates and vectors take a number for each of their scalars.
    pub fn new(module: &Module, name: &OsStr, words: &[OsString]) -> Result<Self, Error> {
        let (function, declaration) = find_function(module, name)?;
        let types: Vec<_> = declaration.signature.param_types().collect();
        let count: usize = types.iter().map(|ty| ty.lanes() as usize).sum();
        Self::check_count(name, count, words)?;

        let mut words = words.iter();
        let argument = |ty: Type| {
            let parse = |word: &OsString| {
                let bits = word.to_str().and_then(|text| numbers::parse(text, ty.element()));
                bits.ok_or_else(|| Error::new(format!("'{}' is not a value of type {}", word.display(), ty.element())))
            };
            let lanes = words.by_ref().take(ty.lanes() as usize).map(parse).collect::<Result<Vec<_>, _>>()?;
            Ok(Datum::from_fn(ty, |lane| Some(lanes[lane].clone())))
        };
        let arguments = types.into_iter().map(argument).collect::<Result<_, Error>>()?;
        Ok(Self { function, arguments, declaration: declaration.clone() })
    }

    pub fn check_count(name: &OsStr, count: usize, words: &[OsString]) -> Result<(), Error> {
        if words.len() != count {
            let noun = if count == 1 { "number" } else { "numbers" };
            return Err(Error::new(format!("'{}' takes {count} {noun}, not {}", name.display(), words.len())));
        }
        Ok(())
    }

    /// A line with the results' scalars, or nothing for `void`.
    pub fn format(&self, results: &[Datum]) -> String {
        let scalars = self.result_types().zip(results).flat_map(|(ty, result)| {
            result.lanes().iter().flatten().map(move |bits| numbers::format(bits, ty.element()))
        });
        let line = scalars.collect::<Vec<_>>().join(" ");
        if line.is_empty() { line } else { line + "\n" }
    }

    /// Adds a C function that makes the call and stores the results, end to end, through its one parameter. So the
    /// code generator alone knows how to pass them. Gives that function's name.
    pub fn add_wrapper(&self, module: &mut Module) -> String {
        let mut name = "minicc.entry".to_owned();
        while module.find(name.as_bytes()).is_some() {
            name.push('.');
        }
        let signature = Arc::new(Signature::new([Type::PTR], Shape::Void));
        let target = self.declaration.target.clone();
        let declaration = Declaration { has_body: true, target, ..Declaration::new(signature.clone()) };
        let mut func =
            Function::new(module.globals.push(Global::new(&name, GlobalKind::Function(declaration))), signature);

        let entry = func.entry();
        let mut build = Builder::at_end(&mut func, entry, module.globals[self.function].loc);
        let signature = &*self.declaration.signature;
        let arguments = signature.param_types().zip(&self.arguments);
        let arguments: Vec<_> = arguments.map(|(ty, datum)| constant(&mut build, ty, datum)).collect();
        let callee = build.address_of(Symbol::Global(self.function));
        let mut address = build.params().at(0);
        // Inlined, the call would fold to its result, and the function's own code would never run.
        let site = CallSite { attrs: FnAttrs::NOINLINE, ..CallSite::new(signature.clone()) };
        for result in build.call(site, callee, &arguments) {
            build.store(result, address, Access::aligned(Align::ONE));
            address = build.offset(address, build.ty(result).store_size().into());
        }
        build.ret(&[]);
        module.functions.push(func);
        name
    }

    /// The results that `call_wrapper` has the wrapper store in a buffer.
    pub fn results_of(&self, call_wrapper: impl FnOnce(&mut [u8])) -> Vec<Datum> {
        let mut buffer = self.result_buffer();
        call_wrapper(&mut buffer);
        let mut rest = &buffer[..];
        let read = |ty: Type| {
            let bytes = rest.split_off(..ty.store_size() as usize).expect("the buffer has room for each result");
            let (bits, width) = (ApInt::from_le_bytes(ty.bits(), bytes), ty.element_bits());
            Datum::from_fn(ty, |lane| Some(bits.extract(lane as u32 * width, width)))
        };
        self.result_types().map(read).collect()
    }

    /// Has room for what the wrapper stores.
    pub fn result_buffer(&self) -> Vec<u8> {
        vec![0; self.result_types().map(|ty| ty.store_size() as usize).sum()]
    }

    fn result_types(&self) -> impl Iterator<Item = Type> {
        self.declaration.signature.result.types()
    }
}

/// The function of this name, which must have a body.
pub fn find_function<'m>(module: &'m Module, name: &OsStr) -> Result<(GlobalId, &'m Declaration), Error> {
    let found = module.find(name.as_encoded_bytes()).filter(|&id| module.globals[id].is_defined());
    match found.map(|id| (id, &module.globals[id].kind)) {
        Some((id, GlobalKind::Function(declaration))) => Ok((id, declaration)),
        _ => Err(Error::new(format!("the input defines no function '{}'", name.display()))),
    }
}

fn constant(func: &mut Function, ty: Type, datum: &Datum) -> Value {
    let lanes = datum.lanes().iter().flatten();
    let lanes: Box<[_]> = lanes.map(|bits| func.splat_bits(ty.element(), bits.clone())).collect();
    if ty.is_vector() { func.constant(ty, Constant::Vector(lanes)) } else { lanes[0] }
}
