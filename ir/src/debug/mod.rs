//! Where the code stands in the program that a front end read, as the debug metadata says.
//!
//! No instruction points to this. Each has a [`Loc`] in the IR text anyway, and [`DebugInfo`] maps those to the
//! program's lines. So no pass sees debug information, and the code is the same with and without it.

mod frames;
mod origins;

use cranelift_entity::{EntityRef, PrimaryMap};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub use frames::{Frame, FrameId, Frames, Site};
pub use origins::Origins;

use crate::{Loc, entity};

entity!(PathId, "path");
entity!(UnitId, "unit");
entity!(NamespaceId, "namespace");
entity!(SubprogramId, "subprogram");
entity!(LocationId, "location");

/// How deep namespaces and inlined calls are followed. It bounds every recursion over them.
pub(crate) const MAX_DEPTH: usize = 128;

/// Any bytes but NUL, and at least one.
pub type Name = Box<[u8]>;

#[derive(Clone, Default)]
pub struct DebugInfo {
    pub units: PrimaryMap<UnitId, Unit>,
    pub namespaces: PrimaryMap<NamespaceId, Namespace>,
    pub subprograms: PrimaryMap<SubprogramId, Subprogram>,
    pub(crate) locations: PrimaryMap<LocationId, Location>,
    /// Each instruction and function name that has a location, in order.
    pub(crate) marks: Vec<(Loc, LocationId)>,
    paths: IndexSet<Name, FxBuildHasher>,
}

/// One run of a front end.
#[derive(Clone)]
pub struct Unit {
    pub file: PathId,
    pub directory: Option<Name>,
    pub producer: Option<Name>,
    /// As in `DW_LANG_C11`.
    pub language: Option<Name>,
}

/// What qualifies a function's name: a namespace, a module or a type.
#[derive(Clone)]
pub struct Namespace {
    pub name: Option<Name>,
    pub parent: Option<NamespaceId>,
}

/// A function of the program, which may have a body of its own and any number of inlined ones.
#[derive(Clone)]
pub struct Subprogram {
    pub name: Option<Name>,
    pub linkage_name: Option<Name>,
    pub namespace: Option<NamespaceId>,
    pub declared_at: Point,
    pub unit: UnitId,
}

/// Lines and columns count from one. Zero stands for none in particular.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub file: PathId,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub point: Point,
    pub subprogram: SubprogramId,
    /// The call that the subprogram was inlined at before minicc read it. It has a lower number.
    pub inlined_at: Option<LocationId>,
}

impl DebugInfo {
    pub fn path(&self, id: PathId) -> &[u8] {
        &self.paths[id.index()]
    }

    pub fn paths(&self) -> impl Iterator<Item = PathId> {
        (0..self.paths.len()).map(PathId::new)
    }

    pub(crate) fn add_path(&mut self, path: Name) -> PathId {
        PathId::new(self.paths.insert_full(path).0)
    }

    fn location_at(&self, text: Loc) -> Option<LocationId> {
        self.marks.binary_search_by_key(&text, |&(loc, _)| loc).ok().map(|index| self.marks[index].1)
    }

    /// Takes in that of a module which is linked with this one's.
    pub(crate) fn append(&mut self, other: Self) {
        fn after<K: EntityRef, V>(table: &PrimaryMap<K, V>) -> impl Fn(K) -> K + Copy + use<K, V> {
            let count = table.len();
            move |id| K::new(count + id.index())
        }
        let (unit, namespace) = (after(&self.units), after(&self.namespaces));
        let (subprogram, location) = (after(&self.subprograms), after(&self.locations));
        let paths: PrimaryMap<PathId, _> = other.paths.into_iter().map(|path| self.add_path(path)).collect();
        let point = |point: Point| Point { file: paths[point.file], ..point };

        for (_, old) in other.units {
            self.units.push(Unit { file: paths[old.file], ..old });
        }
        for (_, old) in other.namespaces {
            self.namespaces.push(Namespace { parent: old.parent.map(namespace), ..old });
        }
        for (_, old) in other.subprograms {
            let (namespace, declared_at) = (old.namespace.map(namespace), point(old.declared_at));
            self.subprograms.push(Subprogram { namespace, declared_at, unit: unit(old.unit), ..old });
        }
        for (_, old) in other.locations {
            let (subprogram, inlined_at) = (subprogram(old.subprogram), old.inlined_at.map(location));
            self.locations.push(Location { point: point(old.point), subprogram, inlined_at });
        }
        let is_in_order = self.marks.last().zip(other.marks.first()).is_none_or(|(last, first)| last < first);
        self.marks.extend(other.marks.into_iter().map(|(loc, id)| (loc, location(id))));
        if !is_in_order {
            self.marks.sort();
        }
    }
}
