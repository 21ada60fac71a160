//! Cuts a listing into the rows of a line table, once its instructions are final.

use std::fmt::{Display, Write};
use std::mem::take;

use cranelift_entity::{EntityRef, PrimaryMap};
use ir::debug::{Frame, FrameId, Frames, Site, SubprogramId};
use ir::{GlobalId, entity};

use super::{Item, Label, Listing};
use crate::Native;

entity!(RowId, "row");

/// What a debugger is told of a function.
#[derive(Clone, Debug)]
pub struct Lines {
    pub subprogram: SubprogramId,
    /// Each holds until the next. The first is where the function starts, and the last where its instructions end.
    pub rows: PrimaryMap<RowId, Row>,
    pub frames: PrimaryMap<FrameId, Frame>,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub site: Site,
    /// Breakpoints and steps stop here.
    pub is_statement: bool,
    /// A breakpoint on the function stops here.
    pub ends_prologue: bool,
    /// Only known once the function is encoded. Assembly text has [labels](Lines::label) instead.
    pub offset: u32,
}

impl Lines {
    pub fn end(&self) -> RowId {
        RowId::new(self.rows.len() - 1)
    }

    /// The first and the last row have one, and each that is in another frame than the row before.
    pub fn label(function: GlobalId, row: RowId) -> impl Display {
        format!(".LBB{}_{row}", function.index())
    }

    /// Files are numbered from one. The assembler keeps `is_stmt` from one row to the next, across functions too.
    pub(super) fn write_row(&self, function: GlobalId, id: RowId, text: &mut String) {
        let (row, before) = (self.rows[id], id.index().checked_sub(1).map(|index| self.rows[RowId::new(index)]));
        if id == self.end() || before.is_none_or(|before| before.site.frame != row.site.frame) {
            _ = writeln!(text, "{}:", Self::label(function, id));
        }
        if id != self.end() {
            let (point, prologue) = (row.site.point, if row.ends_prologue { " prologue_end" } else { "" });
            let (file, is_statement) = (point.file.index() + 1, u8::from(row.is_statement));
            _ = writeln!(text, "\t.loc {file} {} {} is_stmt {is_statement}{prologue}", point.line, point.column);
        }
    }
}

impl<T: Native> Listing<T> {
    /// Puts an [`Item::Row`] wherever the site changes.
    pub(super) fn add_lines(&mut self, mut frames: Frames, entry: Label) {
        let mut sites: Vec<_> = self
            .items
            .iter()
            .map(|item| if let Item::Inst(inst) = item { frames.site(inst.loc) } else { None })
            .collect();
        let body = self.body_start(&sites, entry);
        self.lend_sites(&mut sites);

        let mut table = Table { rows: PrimaryMap::new(), start: frames.start, statement: None };
        let mut items = vec![Item::Row(table.add(frames.start, false))];
        for (index, (item, site)) in take(&mut self.items).into_iter().zip(sites).enumerate() {
            let row = match (&item, site) {
                _ if index < body => None,
                (Item::Label(_), _) => {
                    table.statement = None;
                    None
                }
                (Item::Inst(_), site) if table.rows.len() == 1 => {
                    let site = site.filter(|site| site.point.line != 0 && !site.is_hoisted);
                    Some(table.add(site.unwrap_or(frames.start), true))
                }
                (Item::Inst(_), Some(site)) if table.needs_row(site) => Some(table.add(site, false)),
                _ => None,
            };
            items.extend(row.map(Item::Row).into_iter().chain([item]));
        }
        items.push(Item::Row(table.add(frames.start, false)));
        self.items = items;
        self.lines = Some(Lines { subprogram: frames.subprogram, rows: table.rows, frames: frames.frames });
    }

    /// The first item that belongs to a statement, or else the last that every call runs.
    fn body_start(&self, sites: &[Option<Site>], entry: Label) -> usize {
        let frame_end = self.items.iter().position(|item| matches!(item, Item::Label(label) if *label == entry));
        let starts_body = |&index: &usize| match &self.items[index] {
            Item::Inst(inst) => inst.target().is_some() || sites[index].is_some_and(|site| !site.is_hoisted),
            item => matches!(item, Item::Label(_)),
        };
        (frame_end.map_or(0, |index| index + 1)..sites.len()).find(starts_body).unwrap_or(sites.len())
    }

    /// A reload or a move has no site, and prepares for the next instruction of its block that has one.
    fn lend_sites(&self, sites: &mut [Option<Site>]) {
        let mut next = None;
        for (item, site) in self.items.iter().zip(sites).rev() {
            next = site.or(next).filter(|_| !matches!(item, Item::Label(_)));
            *site = next;
        }
    }
}

struct Table {
    rows: PrimaryMap<RowId, Row>,
    /// Later code that has this site belongs to no statement in particular.
    start: Site,
    /// The last statement, unless a jump may have come in since.
    statement: Option<Site>,
}

impl Table {
    fn starts_statement(&self, site: Site) -> bool {
        let line = |site: Site| (site.point.file, site.point.line, site.frame);
        !site.is_hoisted && site.point.line != 0 && site != self.start && self.statement.map(line) != Some(line(site))
    }

    fn needs_row(&self, site: Site) -> bool {
        self.starts_statement(site) || self.rows.last().is_none_or(|(_, last)| last.site != site)
    }

    fn add(&mut self, site: Site, ends_prologue: bool) -> RowId {
        let is_statement = self.rows.is_empty() || ends_prologue || self.starts_statement(site);
        if is_statement {
            self.statement = Some(site);
        }
        self.rows.push(Row { site, is_statement, ends_prologue, offset: 0 })
    }
}
