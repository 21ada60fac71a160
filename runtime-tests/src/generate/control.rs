//! Branches and loops. Each construct carries a few variables, the checksum among them, from block to block in phis.

use ir::{Align, ApInt, BinOp, BlockId, Global, GlobalKind, InstId, IntPredicate, Linkage, Op, Symbol, Type, Value};

use super::body::Body;
use super::memory::Region;
use super::palette::{interesting, machine_int};

/// A block with a phi for each variable. The last is the checksum.
pub(super) struct Node {
    pub block: BlockId,
    phis: Vec<InstId>,
}

/// Nodes and edges.
impl Body<'_, '_> {
    /// Often several of one type, so that they can trade places.
    pub fn initial_variables(&mut self) -> Vec<Value> {
        let types = [self.any_type(), self.any_type()];
        (0..self.rng.usize(..=3)).map(|index| self.operand(types[index / 2])).collect()
    }

    pub fn node(&mut self, variables: &[Value]) -> Node {
        let (current, block) = (self.build.block(), self.build.add_block());
        let types: Vec<Type> = variables.iter().map(|&value| self.build.ty(value)).chain([Type::I64]).collect();
        self.build.switch_to(block);
        let phis = types.into_iter().map(|ty| self.build.phi(ty, &[])).collect();
        self.build.switch_to(current);
        Node { block, phis }
    }

    /// Supplies the phis of `to` for an edge from the current block.
    pub fn edge(&mut self, to: &Node, variables: &[Value]) {
        let from = self.build.block();
        for (&phi, &value) in to.phis.iter().zip(variables.iter().chain([&self.checksum])) {
            let others = self.build.incoming(phi).filter(|&(block, _)| block != from);
            let incoming: Vec<_> = others.chain([(from, value)]).collect();
            self.build.set_incoming(phi, incoming);
        }
    }

    /// Goes on in `node`, and returns its variables.
    pub fn enter(&mut self, node: &Node) -> Vec<Value> {
        self.build.switch_to(node.block);
        let mut variables: Vec<Value> = node.phis.iter().map(|&phi| self.build.result(phi)).collect();
        self.checksum = variables.pop().expect("the checksum has a phi");
        variables
    }

    /// Runs statements with `variables` in the pool, and returns their next values.
    pub fn update(&mut self, variables: &[Value]) -> Vec<Value> {
        self.pool.extend(variables);
        self.nested(|body| body.statements(2));
        let mut next = variables.to_vec();
        if next.len() >= 2 && self.rng.bool() {
            next.swap(0, 1);
        }
        for value in &mut next {
            if self.rng.bool() {
                *value = self.operand(self.build.ty(*value));
            }
        }
        next
    }

    /// Builds `node` as a block that ends in a jump to `next`.
    fn arm(&mut self, node: &Node, next: &Node) {
        let (scope, variables) = (self.scope(), self.enter(node));
        let variables = self.update(&variables);
        self.leave(scope);
        self.edge(next, &variables);
        self.build.jump(next.block);
    }

    fn finish(&mut self, nodes: &[Node], exit: &Node) {
        // Without its phis, a block with one predecessor uses values from afar.
        for &phi in nodes.iter().flat_map(|node| &node.phis) {
            if let (&[value], true) = (self.build.args(phi), self.rng.u8(..10) != 0) {
                self.build.replace_inst(phi, &[value]);
            }
        }
        let variables = self.enter(exit);
        self.pool.extend(variables);
    }

    pub fn branch(&mut self, condition: Value, then: BlockId, otherwise: BlockId) {
        let branch = self.build.branch(condition, then, otherwise);
        if self.chance(20) {
            let weights = self.pick(&[[1, 2000], [2000, 1]]);
            self.build.notes.branch_weights.insert(branch, weights.into());
        }
    }
}

/// Constructs.
impl Body<'_, '_> {
    /// `if`, with or without an `else`.
    pub fn diamond(&mut self) {
        let variables = self.initial_variables();
        let arms: Vec<Node> = (0..self.rng.usize(1..=2)).map(|_| self.node(&variables)).collect();
        let (exit, condition) = (self.node(&variables), self.condition(Type::I1));
        let mut targets = [&arms[0], arms.get(1).unwrap_or(&exit)];
        self.rng.shuffle(&mut targets);
        targets.iter().for_each(|target| self.edge(target, &variables));
        self.branch(condition, targets[0].block, targets[1].block);
        arms.iter().for_each(|arm| self.arm(arm, &exit));
        self.finish(&arms, &exit);
    }

    /// A `switch` or an `indirectbr`, whose arms may fall into each other.
    pub fn multiway_branch(&mut self) {
        let variables = self.initial_variables();
        let nodes: Vec<Node> = (0..self.rng.usize(2..=5)).map(|_| self.node(&variables)).collect();
        let mut blocks: Vec<BlockId> = nodes.iter().map(|node| node.block).collect();
        self.rng.shuffle(&mut blocks);
        let (op, args, targets) = if self.cpu_chance(20) { self.computed_goto(blocks) } else { self.switch(&blocks) };
        // An edge from `indirectbr` cannot be split, so a target with other predecessors is the hard case.
        nodes.iter().for_each(|node| self.edge(node, &variables));
        self.build.inst(op, &args, &[], &targets);

        let (exit, arms) = nodes.split_last().expect("there are two or more");
        for (index, arm) in arms.iter().enumerate() {
            let next = if self.chance(25) { &nodes[index + 1] } else { exit };
            self.arm(arm, next);
        }
        self.finish(arms, exit);
    }

    fn switch(&mut self, blocks: &[BlockId]) -> (Op, Vec<Value>, Vec<BlockId>) {
        let ty = Some(self.int_type(Type::I1)).filter(|ty| ty.bits() >= 3).unwrap_or(Type::I8);
        let int = |value: u32| ApInt::new(ty.bits(), value);
        let base = if self.rng.bool() { int(0) } else { interesting(&mut self.rng, ty) };
        let stride = if self.chance(70) { int(1) } else { &interesting(&mut self.rng, ty) | &int(1) };
        let span = self.pick(&[8, 8, 16, 32, 64, 128]).min(1 << ty.bits().min(8));

        // The key is one of `span` values in a row, or spread out. Cases take some of them, and miss others.
        let source = if ty.bits() < 64 && self.chance(40) { Type::I64 } else { ty };
        let mut key = self.below(source, span);
        for (op, operand, identity) in [(BinOp::Mul, &stride, 1), (BinOp::Add, &base, 0)] {
            if *operand != int(identity) {
                let operand = self.build.splat_bits(source, operand.sext(source.bits()));
                key = self.build.binary(op, key, operand);
            }
        }
        let mut key = self.build.resize(key, ty, ir::Signedness::Unsigned);
        if self.chance(20) {
            let (wild, condition) = (self.value(ty), self.condition(Type::I1));
            key = self.build.select(condition, key, wild);
        }

        let mut steps: Vec<u32> = (0..span).collect();
        self.rng.shuffle(&mut steps);
        steps.truncate(self.rng.usize(blocks.len() - 1..=steps.len().min(24)));
        steps.sort_unstable();
        let cases = steps.iter().map(|&step| self.build.splat_bits(ty, &base + &(&stride * &int(step))));
        let args: Vec<Value> = [key].into_iter().chain(cases).collect();
        let mut targets = blocks.to_vec();
        while targets.len() < args.len() {
            let repeated = if self.chance(40) { targets[targets.len() - 1] } else { self.pick(blocks) };
            targets.push(repeated);
        }
        (Op::Switch, args, targets)
    }

    fn computed_goto(&mut self, blocks: Vec<BlockId>) -> (Op, Vec<Value>, Vec<BlockId>) {
        let mut address = self.label(blocks[0]);
        for &block in &blocks[1..] {
            let (condition, other) = (self.condition(Type::I1), self.label(block));
            address = self.build.select(condition, address, other);
        }
        (Op::IndirectBr, vec![address], blocks)
    }

    fn label(&mut self, block: BlockId) -> Value {
        let global = Global::new(self.program.fresh_name(), GlobalKind::Label { function: self.build.id });
        let label = self.program.module.globals.push(Global { linkage: Linkage::Private, ..global });
        self.build.labels.push((label, block));
        self.build.address_of(Symbol::Global(label))
    }

    /// A loop that tests at the bottom and walks over memory. Its values stay in scope after it.
    pub fn counted_loop(&mut self) {
        let (ty, trips, step) = (machine_int(&mut self.rng), self.rng.i64(1..=4), self.pick(&[1, 1, -1, -1, 3]));
        let start = self.pick(&[0, -trips * step, 50]);
        let walked = self.window(8 * (trips as u64 + 1), Align::at_least(8));
        let mut variables = self.initial_variables();
        variables.extend([self.build.int(ty, start), walked.start]);
        let header = self.node(&variables);
        self.edge(&header, &variables);
        self.build.jump(header.block);

        let variables = self.enter(&header);
        let (&[counter, cursor], carried) =
            (variables.last_chunk().expect("there are two"), &variables[..variables.len() - 2]);
        let scope = self.scope();
        self.regions.push(Region::shared(cursor, 16, Align::at_least(8)));
        self.pool.push(counter);
        let mut next = self.update(carried);
        let survivors: Vec<Value> = self.pool[scope.values..].iter().copied().filter(|_| self.rng.bool()).collect();
        self.leave(scope);

        let one = self.build.int(Type::I64, 1);
        let advanced = self.element_address(cursor, one, 8);
        let counted = self.build.binary_imm(BinOp::Add, counter, step);
        let ordered = if step > 0 { IntPredicate::Slt } else { IntPredicate::Sgt };
        let predicate = self.pick(&[IntPredicate::Ne, ordered]);
        let goes_on = match self.rng.bool() {
            true => self.build.icmp_imm(predicate, counted, start + trips * step),
            false => self.build.icmp_imm(predicate, counter, start + (trips - 1) * step),
        };
        self.pool.extend(survivors.iter().chain(&next));
        next.extend([counted, advanced]);
        self.edge(&header, &next);
        let exit = self.build.add_block();
        self.branch(goes_on, header.block, exit);
        self.build.switch_to(exit);
    }

    /// Blocks in a row, each of which may branch to any other while fuel lasts. The loops are often irreducible.
    pub fn tangle(&mut self) {
        let mut variables = self.initial_variables();
        variables.push(self.build.int(Type::I32, self.rng.i64(2..8)));
        let nodes: Vec<Node> = (0..self.rng.usize(3..=5)).map(|_| self.node(&variables)).collect();
        let (exit, inner) = nodes.split_last().expect("there are three or more");
        let (condition, side_entry) = (self.condition(Type::I1), &inner[self.rng.usize(1..inner.len())]);
        [&inner[0], side_entry].into_iter().for_each(|target| self.edge(target, &variables));
        self.branch(condition, inner[0].block, side_entry.block);

        for (node, next) in inner.iter().zip(&nodes[1..]) {
            let (scope, mut variables) = (self.scope(), self.enter(node));
            let fuel = variables.pop().expect("the fuel has a phi");
            let mut variables = self.update(&variables);
            variables.push(self.build.binary_imm(BinOp::Sub, fuel, 1));
            let mut jumps = self.build.icmp_imm(IntPredicate::Sgt, fuel, 0);
            if self.rng.bool() {
                let condition = self.condition(Type::I1);
                jumps = self.build.and(jumps, condition);
            }
            self.leave(scope);
            let target = &nodes[self.rng.usize(..nodes.len())];
            [target, next].into_iter().for_each(|target| self.edge(target, &variables));
            self.branch(jumps, target.block, next.block);
        }
        self.finish(inner, exit);
    }
}
