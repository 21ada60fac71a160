//! Type-based alias analysis with struct paths.
//!
//! A tag names a path: from its base type down through the fields at its offset to a scalar, and on through that
//! scalar's parents to a root. Two accesses may alias only if the path of one meets the base type of the other.

use crate::{Tbaa, TbaaTag, TbaaTagNode, TbaaType};

impl Tbaa {
    pub fn may_alias(&self, a: TbaaTag, b: TbaaTag) -> bool {
        let (first, second) = (self.tags[a], self.tags[b]);
        // Types with different roots come from different languages, and say nothing about each other.
        let root = |tag| self.path(tag).last().map(|(ty, _)| ty);
        a == b || self.meets(first, second).or(self.meets(second, first)).unwrap_or_else(|| root(first) != root(second))
    }

    /// If `outer` leads through the base type of `inner`: whether they may then go on to the same member.
    fn meets(&self, outer: TbaaTagNode, inner: TbaaTagNode) -> Option<bool> {
        let (ty, offset) = self.path(outer).find(|&(ty, _)| ty == inner.base)?;
        Some(offset == inner.offset || ty == outer.access || inner.base == inner.access)
    }

    /// Each type with the offset that is left in it.
    fn path(&self, tag: TbaaTagNode) -> impl Iterator<Item = (TbaaType, u64)> {
        std::iter::successors(Some((tag.base, tag.offset)), |&(ty, offset)| {
            let fields = &self.types[ty].fields;
            let &(field, start) = fields.get(fields.partition_point(|field| field.1 <= offset).saturating_sub(1))?;
            Some((field, offset.saturating_sub(start)))
        })
    }
}
