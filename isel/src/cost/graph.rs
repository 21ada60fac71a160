//! A region's dependency graph, with its substitutions made and without the instructions that nothing then needs.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use ir::{Function, Op, Value};

use super::region::Step;
use super::{Cost, Region};

/// Its buffers are reused from one region to the next.
#[derive(Default)]
pub(super) struct Graph {
    /// One for each step of the region, in order.
    pub nodes: Vec<Node>,
    inputs: Vec<Input>,
    values: SecondaryMap<Value, Entry>,
    /// The values whose entries are in use.
    touched: Vec<Value>,
    pending: Vec<usize>,
}

pub(super) struct Node {
    pub step: Step,
    pub op: Op,
    pub is_live: bool,
    /// By live nodes, and one for each result that is needed outside the region.
    pub uses: u32,
    /// How many of the uses are part of an address, and whether any such address has an index already.
    pub address_uses: u32,
    pub is_indexed: bool,
    /// Whether selection merges it into its user, and the cost that is left.
    pub is_folded: bool,
    pub cost: Cost,
    /// Whether it shares its user's issue slot.
    pub is_fused: bool,
    /// When its results are ready.
    pub ready: f32,
    inputs: Range<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Input {
    pub value: Value,
    /// `None` if the value comes from outside the region.
    pub node: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    node: Option<u32>,
    substitute: Option<Value>,
    /// By the region's instructions as they stand, needed or not.
    inner_uses: u32,
}

impl Graph {
    pub fn build(&mut self, func: &Function, region: &Region) {
        self.nodes.clear();
        self.inputs.clear();
        self.touched.drain(..).for_each(|value| self.values[value] = Entry::default());
        for (index, step) in region.steps.iter().enumerate() {
            func.results(step.inst).for_each(|result| self.touch(result).node = Some(index as u32));
        }
        for &(old, new) in &region.substitutions {
            self.touch(old).substitute = Some(new);
        }
        region.steps.iter().for_each(|&step| self.add_node(func, step));
        self.mark_needed(func);
    }

    /// One for each operand.
    pub fn inputs(&self, node: usize) -> &[Input] {
        let range = &self.nodes[node].inputs;
        &self.inputs[range.start as usize..range.end as usize]
    }

    /// The node that defines the input, if it has no other use.
    pub fn exclusive(&self, input: Input) -> Option<usize> {
        input.node.filter(|&node| self.nodes[node].uses == 1)
    }

    fn touch(&mut self, value: Value) -> &mut Entry {
        self.touched.push(value);
        &mut self.values[value]
    }

    fn resolve(&self, value: Value) -> Input {
        let values = &self.values;
        let value = values[value].substitute.unwrap_or(value);
        Input { value, node: values[value].node.map(|node| node as usize) }
    }

    fn add_node(&mut self, func: &Function, step: Step) {
        let first = self.inputs.len() as u32;
        for &arg in func.args(step.inst) {
            if self.values.get(arg).is_some_and(|entry| entry.node.is_some()) {
                self.values[arg].inner_uses += 1;
            }
            self.inputs.push(self.resolve(arg));
        }
        self.nodes.push(Node {
            step,
            op: func.op(step.inst),
            is_live: false,
            uses: 0,
            address_uses: 0,
            is_indexed: false,
            is_folded: false,
            cost: Cost::FREE,
            is_fused: false,
            ready: 0.0,
            inputs: first..self.inputs.len() as u32,
        });
    }

    /// Follows operands from the side effects and from the values that are used outside. Counting uses alone would
    /// keep a cycle through a phi alive.
    fn mark_needed(&mut self, func: &Function) {
        for index in 0..self.nodes.len() {
            if self.nodes[index].op.has_side_effects() {
                self.revive(index);
            }
        }
        for index in 0..self.touched.len() {
            let value = self.touched[index];
            if func.use_count(value) > std::mem::replace(&mut self.values[value].inner_uses, u32::MAX) {
                self.add_use(self.resolve(value));
            }
        }
        while let Some(node) = self.pending.pop() {
            self.nodes[node].inputs.clone().for_each(|input| self.add_use(self.inputs[input as usize]));
        }
    }

    fn add_use(&mut self, input: Input) {
        if let Some(node) = input.node {
            self.nodes[node].uses += 1;
            self.revive(node);
        }
    }

    fn revive(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        if !node.is_live && !node.step.is_omitted {
            node.is_live = true;
            self.pending.push(index);
        }
    }
}
