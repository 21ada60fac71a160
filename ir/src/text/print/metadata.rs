//! Metadata nodes, numbered in the order of their first use.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::names::quoted;
use super::put;
use crate::{Tbaa, TbaaTag, TbaaType};

#[derive(Default)]
pub struct Nodes {
    contents: IndexSet<String>,
    tbaa_types: FxHashMap<TbaaType, String>,
}

impl Nodes {
    /// The name of the node with these elements.
    pub fn node(&mut self, elements: String) -> String {
        format!("!{}", self.contents.insert_full(elements).0)
    }

    pub fn tbaa_tag(&mut self, tbaa: &Tbaa, tag: TbaaTag) -> String {
        let tag = tbaa.tags[tag];
        let elements =
            format!("{}, {}, i64 {}", self.tbaa_type(tbaa, tag.base), self.tbaa_type(tbaa, tag.access), tag.offset);
        self.node(elements)
    }

    fn tbaa_type(&mut self, tbaa: &Tbaa, ty: TbaaType) -> String {
        if let Some(name) = self.tbaa_types.get(&ty) {
            return name.clone();
        }
        let mut elements = format!("!{}", quoted(&tbaa.types[ty].name));
        for &(field, offset) in &tbaa.types[ty].fields {
            put!(elements, ", {}, i64 {offset}", self.tbaa_type(tbaa, field));
        }
        let name = self.node(elements);
        self.tbaa_types.insert(ty, name.clone());
        name
    }

    pub fn write(&self, out: &mut String) {
        self.contents.iter().enumerate().for_each(|(number, elements)| put!(out, "!{number} = !{{{elements}}}\n"));
    }
}
