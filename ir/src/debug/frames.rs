//! Finds the line of each instruction of a function, and the inlined calls around it: those that the metadata tells
//! of and those of minicc's own inliner, which may lie inside each other in any order.

use std::iter::successors;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{DebugInfo, LocationId, MAX_DEPTH, Origins, Point, SubprogramId};
use crate::{Function, Loc, Module, entity};

entity!(FrameId, "frame");

/// An inlined call, which a debugger shows as a frame of the stack.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub callee: SubprogramId,
    pub call: Point,
    /// The frame that makes the call. It has a lower number.
    pub parent: Option<FrameId>,
    depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub point: Point,
    /// `None` for the function's own code.
    pub frame: Option<FrameId>,
    /// The instruction may run though the program never reaches the point.
    pub is_hoisted: bool,
}

pub struct Frames<'a> {
    pub subprogram: SubprogramId,
    /// Where the function's body opens.
    pub start: Site,
    /// Those around the sites that were asked for.
    pub frames: PrimaryMap<FrameId, Frame>,
    info: &'a DebugInfo,
    origins: &'a Origins,
    by_call: FxHashMap<(Instance, SubprogramId), Option<FrameId>>,
}

/// A location, in the copy that minicc inlined at `call`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Instance {
    location: LocationId,
    call: Option<Loc>,
}

impl<'a> Frames<'a> {
    /// `None` for a function without debug information.
    pub fn of(module: &'a Module, func: &'a Function) -> Option<Self> {
        let (info, origins) = (&module.debug, func.notes.origins.as_ref()?);
        let own = info.locations[info.location_at(module.globals[func.id].loc)?];
        let start = Site { point: own.point, frame: None, is_hoisted: false };
        let (frames, by_call) = Default::default();
        Some(Self { subprogram: own.subprogram, start, frames, info, origins, by_call })
    }

    pub fn site(&mut self, loc: Loc) -> Option<Site> {
        let (instance, is_hoisted) = (self.instance(loc)?, self.origins.get(loc).is_hoisted);
        Some(Site { point: self.info.locations[instance.location].point, frame: self.frame(instance), is_hoisted })
    }

    /// Inlined code without a location of its own has that of the call.
    fn instance(&self, loc: Loc) -> Option<Instance> {
        let outwards = successors(Some(self.origins.get(loc)), |origin| Some(self.origins.get(origin.call?)));
        outwards
            .take(MAX_DEPTH)
            .find_map(|origin| Some(Instance { location: self.info.location_at(origin.text)?, call: origin.call }))
    }

    fn caller(&self, instance: Instance) -> Option<Instance> {
        match self.info.locations[instance.location].inlined_at {
            Some(location) => Some(Instance { location, ..instance }),
            None => self.instance(instance.call?),
        }
    }

    fn frame(&mut self, mut instance: Instance) -> Option<FrameId> {
        let mut unknown = Vec::new();
        let mut frame = loop {
            let Some(caller) = self.caller(instance).filter(|_| unknown.len() < MAX_DEPTH) else { break None };
            let key = (caller, self.info.locations[instance.location].subprogram);
            if let Some(&known) = self.by_call.get(&key) {
                break known;
            }
            unknown.push(key);
            instance = caller;
        };
        for key @ (caller, callee) in unknown.into_iter().rev() {
            let depth = frame.map_or(0, |parent| self.frames[parent].depth + 1);
            if depth < MAX_DEPTH {
                let call = self.info.locations[caller.location].point;
                frame = Some(self.frames.push(Frame { callee, call, parent: frame, depth }));
            }
            self.by_call.insert(key, frame);
        }
        frame
    }
}
