//! A function's blocks and operands, and the aggregates that are put together and taken apart at its boundaries.

use rustc_hash::FxHashMap;

use super::names::{Names, invokes_aggregate};
use super::{Printer, list, put};
use crate::text::float;
use crate::{BlockId, Constant, Function, InstId, Op, Shape, Symbol, Type, Value, Values};

pub struct BodyPrinter<'p, 'm> {
    pub printer: &'p mut Printer<'m>,
    pub func: &'p Function,
    pub names: Names,
    /// How many edges go from one block to another. LLVM wants an entry in a phi for each.
    pub edge_counts: FxHashMap<(BlockId, BlockId), usize>,
    /// The aggregates that are not taken apart where they are made: those of `invoke` and `musttail`.
    pub whole_results: FxHashMap<InstId, String>,
    /// For a block, the `invoke` of an aggregate that continues in it.
    arrivals: FxHashMap<BlockId, InstId>,
}

impl<'p, 'm> BodyPrinter<'p, 'm> {
    pub fn new(printer: &'p mut Printer<'m>, func: &'p Function) -> Self {
        let (edge_counts, whole_results, arrivals) = Default::default();
        let mut body = Self { printer, func, names: Names::new(func), edge_counts, whole_results, arrivals };
        for (block, last) in func.blocks().filter_map(|block| Some((block, func.last_inst(block)?))) {
            func.targets(last).iter().for_each(|&target| *body.edge_counts.entry((block, target)).or_default() += 1);
            if invokes_aggregate(func, last) {
                let name = body.temporary();
                body.whole_results.insert(last, name);
                body.arrivals.insert(func.targets(last)[0], last);
            }
        }
        body
    }

    pub fn param_names(&mut self) -> Vec<String> {
        let mut values = self.func.params();
        let names = self.func.signature.params.iter().map(|param| {
            let leaves: Vec<_> = values.by_ref().take(param.shape.leaf_count() as usize).collect();
            if param.shape.as_value().is_some() { self.value(leaves[0]) } else { self.temporary() }
        });
        names.collect()
    }

    pub fn blocks(&mut self, param_names: &[String]) {
        self.func.blocks().for_each(|block| self.block(block, param_names));
    }

    pub fn block(&mut self, block: BlockId, param_names: &[String]) {
        let func = self.func;
        put!(self.printer.out, "{}:\n", self.names.blocks[block]);
        if block == func.entry() {
            let mut values = func.params();
            for (param, name) in func.signature.params.iter().zip(param_names) {
                self.take_apart(&param.shape, name, &mut values);
            }
        }
        self.arrivals.remove(&block).into_iter().for_each(|invoke| self.take_apart_invoke(invoke));
        for inst in func.insts(block) {
            let start = self.printer.out.len();
            self.instruction(inst);
            if let Some(spans) = &mut self.printer.spans {
                spans.push((start..self.printer.out.len(), func.loc(inst)));
            }
        }
    }

    pub fn temporary(&mut self) -> String {
        format!("%{}", self.names.unique("aggregate"))
    }

    fn take_apart_invoke(&mut self, invoke: InstId) {
        if let Op::Invoke(call) = self.func.op(invoke) {
            let whole = self.whole_results[&invoke].clone();
            self.take_apart(&self.func.calls[call].signature.result.shape, &whole, &mut self.func.results(invoke));
        }
    }

    /// Takes the leaves of `shape` from `values`. If it is an aggregate, defines those that have names.
    pub fn take_apart(&mut self, shape: &Shape, whole: &str, values: &mut Values) {
        for (path, value) in leaf_paths(shape).into_iter().zip(values) {
            if !path.is_empty() && !self.names.values[value].is_empty() {
                put!(self.printer.out, "  %{} = extractvalue {shape} {whole}{path}\n", self.names.values[value]);
            }
        }
    }

    /// Takes the leaves of `shape` from `values`, and gives the operand that holds them.
    pub fn put_together(&mut self, shape: &Shape, values: &mut impl Iterator<Item = Value>) -> String {
        let mut whole = String::from("poison");
        for (path, value) in leaf_paths(shape).into_iter().zip(values) {
            if path.is_empty() {
                return self.value(value);
            }
            let next = self.temporary();
            put!(self.printer.out, "  {next} = insertvalue {shape} {whole}, {}{path}\n", self.typed(value));
            whole = next;
        }
        whole
    }

    pub fn label(&self, block: BlockId) -> String {
        format!("label %{}", self.names.blocks[block])
    }

    pub fn typed(&mut self, value: Value) -> String {
        format!("{} {}", self.func.ty(value), self.value(value))
    }

    pub fn typed_list(&mut self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.typed(value)))
    }

    pub fn value(&mut self, value: Value) -> String {
        let ty = self.func.ty(value);
        let Some(constant) = self.func.as_constant(value) else {
            // Only a broken function uses a value that nothing in it defines.
            let name = &self.names.values[value];
            return if name.is_empty() { format!("%undefined.{value}") } else { format!("%{name}") };
        };
        match constant {
            Constant::Int(int) if ty == Type::I1 => int.is_one().to_string(),
            Constant::Int(int) if ty.is_ptr() && int.is_zero() => "null".into(),
            Constant::Int(int) if ty.is_ptr() => format!("inttoptr (i64 {int} to {ty})"),
            Constant::Int(int) => int.to_string(),
            Constant::Float(bits) => ty.float_kind().map_or_else(|| bits.to_string(), |kind| float::print(*bits, kind)),
            Constant::Address(symbol, offset) => {
                if let Symbol::Runtime(function) = symbol {
                    self.printer.runtime_functions.insert(*function);
                }
                self.printer.address(*symbol, *offset, ty)
            }
            Constant::Vector(lanes) if lanes.iter().all(|&lane| lane == lanes[0]) => {
                format!("splat ({})", self.typed(lanes[0]))
            }
            Constant::Vector(lanes) => format!("<{}>", self.typed_list(lanes)),
            Constant::Undef => "undef".into(),
            Constant::Poison => "poison".into(),
        }
    }
}

/// The indices of each leaf, as `extractvalue` ends in them.
fn leaf_paths(shape: &Shape) -> Vec<String> {
    let members: Vec<&Shape> = match shape {
        Shape::Value(_) => return vec![String::new()],
        Shape::Array(array) if shape.leaf_count() > 0 => vec![&array.element; array.length as usize],
        Shape::Struct(structure) => structure.fields.iter().map(|field| &field.shape).collect(),
        _ => Vec::new(),
    };
    let paths = |(index, member)| leaf_paths(member).into_iter().map(move |path| format!(", {index}{path}"));
    members.into_iter().enumerate().flat_map(paths).collect()
}
