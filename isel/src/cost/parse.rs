//! Reads a cost table from TOML. Whatever is not understood is an error at its place.

use std::ops::RangeInclusive;

use ir::{CastOp, Diagnostic, Loc, Result, Type};
use rustc_hash::FxHashMap;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::{CostTable, Folds, FreeCast, Member, Opcode, Origin, Timing, Unit};

pub(super) const VERSION: u32 = 1;

/// The upper bounds keep every sum of costs finite.
const CYCLES: RangeInclusive<f32> = 0.0..=1e6;
const WIDTH: RangeInclusive<f32> = 0.01..=1e6;
const RATE: RangeInclusive<f32> = 0.0..=1.0;

type Key<'a> = Spanned<DeString<'a>>;
type Item<'a> = Spanned<DeValue<'a>>;

impl CostTable {
    /// Reads a table that is part of the compiler.
    pub fn built_in(text: &str) -> Self {
        Self::parse(text, Loc(0), &Self::UNIFORM).expect("a built-in table is valid")
    }

    /// `start` is the place of the text's first byte. A table that says `base = "built-in"` amends `built_in`.
    pub fn parse(text: &str, start: Loc, built_in: &Self) -> Result<Self> {
        let opcodes = Opcode::all().map(|opcode| (opcode.to_string(), opcode)).collect();
        let mut reader = Reader { start, opcodes, timings: Vec::new(), units: Vec::new() };
        let document = DeTable::parse(text)
            .map_err(|error| reader.error_at(error.span().map_or(0, |span| span.start), error.message()))?;
        reader.document(document.get_ref(), built_in)
    }
}

struct Reader {
    start: Loc,
    opcodes: FxHashMap<String, Opcode>,
    timings: Vec<((Opcode, Type), Timing)>,
    units: Vec<Unit>,
}

/// The parts of a table.
impl Reader {
    fn document(&mut self, document: &DeTable, built_in: &CostTable) -> Result<CostTable> {
        let mut table = self.base(document, built_in)?;
        (self.timings, self.units) = (table.timings().collect(), table.units().to_vec());
        for (key, item) in document {
            match key.get_ref().as_ref() {
                "version" | "base" => {}
                "measured-on" => table.origin = Origin::MeasuredOn(self.string(item)?.to_owned().into()),
                "modelled-by" if document.contains_key("measured-on") => {
                    return Err(self.error(key, "a table is either measured or modelled"));
                }
                "modelled-by" => table.origin = Origin::ModelledBy(self.string(item)?.to_owned().into()),
                "issue-width" => table.issue_width = self.number(item, WIDTH)?,
                "mispredict" => table.mispredict = self.number(item, CYCLES)?,
                "unknown-miss-rate" => table.unknown_miss_rate = self.number(item, RATE)?,
                "regular-miss-rate" => table.regular_miss_rate = self.number(item, RATE)?,
                "free" => self.free(item, &mut table)?,
                "units" => self.table(item)?.iter().try_for_each(|(name, item)| self.unit(name, item))?,
                name => self.entries(name, key, item, &table)?,
            }
        }
        table.set_timings(self.timings.drain(..), std::mem::take(&mut self.units));
        Ok(table)
    }

    /// What the document starts from, once it is seen to say all that it must.
    fn base(&self, document: &DeTable, built_in: &CostTable) -> Result<CostTable> {
        let lacks = |what: &str| self.error_at(0, format!("the cost table lacks {what}"));
        let version = document.get("version").ok_or_else(|| lacks("`version`"))?;
        if self.number(version, CYCLES)? != VERSION as f32 {
            return Err(self.error(version, format!("this version is not supported; expected {VERSION}")));
        }
        if let Some(base) = document.get("base") {
            let is_known = self.string(base)? == "built-in";
            return is_known.then(|| built_in.clone()).ok_or_else(|| self.error(base, "expected \"built-in\""));
        }
        if !document.contains_key("measured-on") && !document.contains_key("modelled-by") {
            return Err(lacks("`measured-on` or `modelled-by`"));
        }
        match ["issue-width", "mispredict"].into_iter().find(|&key| !document.contains_key(key)) {
            Some(key) => Err(lacks(&format!("`{key}`"))),
            None => Ok(CostTable::UNIFORM),
        }
    }

    fn free(&self, item: &Item, table: &mut CostTable) -> Result<()> {
        let fold = |name: &str| Folds::all().named().find(|(own, _)| own == name).map(|(_, fold)| fold);
        for (key, item) in self.table(item)? {
            match key.get_ref().as_ref() {
                "registers" => table.free_on_registers = self.list(item, "extension or truncation", free_cast)?,
                "loads" => table.free_on_loads = self.list(item, "extension or truncation", free_cast)?,
                "folds" => table.folds = self.list(item, "fold", fold)?.into_iter().collect(),
                _ => return Err(self.unknown_key(key)),
            }
        }
        Ok(())
    }

    fn unit(&mut self, name: &Key, item: &Item) -> Result<()> {
        let known = self.units.iter().position(|unit| unit.name == *name.get_ref());
        let fresh = || Unit { name: name.get_ref().to_string(), ports: None, members: Vec::new() };
        let mut unit = known.map_or_else(fresh, |index| self.units.remove(index));
        for (key, item) in self.table(item)? {
            match key.get_ref().as_ref() {
                "ports" => unit.ports = Some(self.number(item, WIDTH)?),
                "members" => unit.members = self.list(item, "operation", |text| self.member(text))?,
                _ => return Err(self.unknown_key(key)),
            }
        }
        if self.units.len() == CostTable::MAX_SHARED_UNITS {
            return Err(self.error(name, format!("a table has at most {} units", CostTable::MAX_SHARED_UNITS)));
        }
        self.units.insert(known.unwrap_or(self.units.len()), unit);
        Ok(())
    }

    fn member(&self, text: &str) -> Option<Member> {
        if let Some(&opcode) = self.opcodes.get(text) {
            return Some(Member { opcode, ty: None });
        }
        let (opcode, ty) = text.rsplit_once('.')?;
        Some(Member { opcode: *self.opcodes.get(opcode)?, ty: Some(parse_type(ty)?) })
    }

    /// Reads all entries whose opcodes start with `name`. TOML takes the dots of `add.carry` for nesting, and the
    /// longest opcode bounds the recursion.
    fn entries(&mut self, name: &str, key: &Key, item: &Item, base: &CostTable) -> Result<()> {
        let opcode = self.opcodes.get(name).copied();
        if opcode.is_none() && !self.starts_an_opcode(name) {
            return Err(self.error(key, format!("unknown key or opcode `{name}`")));
        }
        for (key, item) in self.table(item)? {
            let longer = || format!("{name}.{}", key.get_ref());
            match (opcode, parse_type(key.get_ref())) {
                (Some(opcode), Some(ty)) => {
                    let timing = self.timing(key, item, base.get(opcode.op(), ty).map(|cost| cost.timing))?;
                    self.timings.push(((opcode, ty), timing));
                }
                (Some(_), None) if !self.starts_an_opcode(&longer()) => {
                    return Err(self.error(key, format!("unknown type `{}`", key.get_ref())));
                }
                _ => self.entries(&longer(), key, item, base)?,
            }
        }
        Ok(())
    }

    fn starts_an_opcode(&self, start: &str) -> bool {
        let is_whole = |rest: &str| rest.is_empty() || rest.starts_with('.');
        self.opcodes.keys().any(|name| name.strip_prefix(start).is_some_and(is_whole))
    }

    fn timing(&self, ty: &Key, item: &Item, base: Option<Timing>) -> Result<Timing> {
        let (mut latency, mut throughput) = base.map(|base| (base.latency, base.throughput)).unzip();
        let mut slots = base.map_or(1.0, |base| base.slots);
        for (key, item) in self.table(item)? {
            match key.get_ref().as_ref() {
                "latency" => latency = Some(self.number(item, CYCLES)?),
                "throughput" => throughput = Some(self.number(item, CYCLES)?),
                "slots" => slots = self.number(item, CYCLES)?,
                _ => return Err(self.unknown_key(key)),
            }
        }
        let timing = latency.zip(throughput).map(|(latency, throughput)| Timing { latency, throughput, slots });
        timing.ok_or_else(|| self.error(ty, "an entry needs both `latency` and `throughput`"))
    }
}

/// TOML's values.
impl Reader {
    fn table<'a, 'i>(&self, item: &'a Item<'i>) -> Result<&'a DeTable<'i>> {
        item.get_ref().as_table().ok_or_else(|| self.error(item, "expected a table"))
    }

    fn string<'a>(&self, item: &'a Item) -> Result<&'a str> {
        item.get_ref().as_str().ok_or_else(|| self.error(item, "expected a string"))
    }

    fn number(&self, item: &Item, range: RangeInclusive<f32>) -> Result<f32> {
        let number = match item.get_ref() {
            DeValue::Integer(int) => i64::from_str_radix(int.as_str(), int.radix()).ok().map(|int| int as f32),
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => None,
        };
        let complaint = || self.error(item, format!("expected a number from {} to {}", range.start(), range.end()));
        number.filter(|number| range.contains(number)).ok_or_else(complaint)
    }

    /// An array of strings, each of which `read` knows as a `what`.
    fn list<T>(&self, item: &Item, what: &str, read: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
        let items = item.get_ref().as_array().ok_or_else(|| self.error(item, "expected an array"))?;
        let element = |item| {
            let text = self.string(item)?;
            read(text).ok_or_else(|| self.error(item, format!("unknown {what} `{text}`")))
        };
        items.iter().map(element).collect()
    }

    fn unknown_key(&self, key: &Key) -> Diagnostic {
        self.error(key, format!("unknown key `{}`", key.get_ref()))
    }

    fn error<T>(&self, at: &Spanned<T>, message: impl Into<String>) -> Diagnostic {
        self.error_at(at.span().start, message)
    }

    fn error_at(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Loc(self.start.0.saturating_add(offset as u32)), message)
    }
}

/// `zext`, or `zext i32 to i64`.
fn free_cast(text: &str) -> Option<FreeCast> {
    let (op, types) = match text.split_once(' ') {
        Some((op, types)) => {
            let (from, to) = types.split_once(" to ")?;
            (op, Some((parse_type(from)?, parse_type(to)?)))
        }
        None => (text, None),
    };
    let op = op.parse().ok().filter(|op| matches!(op, CastOp::Trunc | CastOp::ZExt | CastOp::SExt))?;
    Some(FreeCast { op, types })
}

fn parse_type(text: &str) -> Option<Type> {
    let count = |digits: &str| digits.parse::<u16>().ok().filter(|&count| count > 0).map(u32::from);
    let scalar = |text: &str| match text.strip_prefix('i') {
        Some(bits) => count(bits).map(Type::int),
        None if text == "ptr" => Some(Type::PTR),
        None => text.parse().ok().map(Type::float),
    };
    let Some(vector) = text.strip_prefix('<') else { return scalar(text) };
    let (lanes, element) = vector.strip_suffix('>')?.split_once(" x ")?;
    Some(scalar(element)?.vector(count(lanes)?))
}
