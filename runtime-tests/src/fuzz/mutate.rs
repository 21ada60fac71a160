//! The mutations, from those that keep a module valid to those that know nothing of it.

use fastrand::Rng;

use super::Corpus;
use super::graft::{self, Graft, SINK, pick};
use super::text::{Text, Token, is_float_type, is_int_type, is_number, is_type, operand_type, tokens, vector_parts};

pub struct Mutator<'a> {
    pub rng: Rng,
    pub corpus: &'a Corpus,
}

/// `None` if the text has no place for it.
type Mutation<'a> = fn(&mut Mutator<'a>, &mut Text) -> Option<()>;

impl<'a> Mutator<'a> {
    pub fn module(&mut self, text: &mut Text) {
        let sink = tokens(SINK);
        if !text.0.iter().any(|line| line.first() == sink.first()) {
            text.0.push(sink);
        }
        let mutations: [(u32, Mutation); _] = [
            (10, Self::graft),
            (5, Self::retype),
            (1, Self::vectorize),
            (5, Self::change_operand),
            (4, Self::change_number),
            (4, Self::change_to_sibling),
            (2, Self::change_string),
            (2, Self::change_name),
            (2, Self::change_token),
            (3, Self::change_line),
        ];
        self.apply(&mutations, text);
    }

    pub fn cost_table(&mut self, text: &mut Text) {
        let mutations: [(u32, Mutation); _] =
            [(8, Self::change_costs), (1, Self::change_number), (2, Self::change_token), (3, Self::change_line)];
        self.apply(&mutations, text);
    }

    /// Flips, drops, repeats or cuts off bytes.
    pub fn bytes(&mut self, bytes: &mut Vec<u8>) {
        let start = self.rng.usize(..=bytes.len());
        let range = start..bytes.len().min(start + self.rng.usize(1..12));
        let replacement = match self.rng.u8(..6) {
            0 => return bytes.truncate(start),
            1 => Vec::new(),
            2 => bytes[range.clone()].repeat(*pick(&mut self.rng, &[2, 3, 200, 20_000])),
            3 => [&[*pick(&mut self.rng, b"\"\\;/*\0\r\n({[<%@!#:")], &bytes[range.clone()]].concat(),
            _ => [&[self.rng.u8(..)], bytes[range.clone()].get(1..).unwrap_or_default()].concat(),
        };
        bytes.splice(range, replacement);
    }

    /// Makes one or two mutations, chosen by their weights.
    fn apply(&mut self, mutations: &[(u32, Mutation<'a>)], text: &mut Text) {
        const MAX_TRIES: usize = 8;
        let weighted: Vec<_> = mutations.iter().flat_map(|&(weight, it)| (0..weight).map(move |_| it)).collect();
        let count = 1 + usize::from(self.rng.u8(..4) == 0);
        (0..MAX_TRIES).filter_map(|_| pick(&mut self.rng, &weighted)(self, text)).take(count).count();
    }

    fn place(&mut self, text: &Text, test: impl Fn(&[Token], usize) -> bool) -> Option<(usize, usize)> {
        self.rng.choice(text.places(test))
    }

    fn graft(&mut self, text: &mut Text) -> Option<()> {
        let is_plain = |word: &Token| ["store", "load", "br", "ret", "icmp", "add", "call"].contains(&&**word);
        let (row, _) = self.place(text, |line, index| [0, 2].contains(&index) && is_plain(&line[index]))?;
        let lines = Graft::lines(&mut self.rng, values_before(text, row));
        text.0.splice(row..row, lines);
        Some(())
    }

    /// Changes one scalar type or one lane count throughout.
    fn retype(&mut self, text: &mut Text) -> Option<()> {
        let (row, index) = self.place(text, |line, index| is_type(&line[index]) && *line[index] != *"i1")?;
        let chosen = text.0[row][index].clone();
        let old = match vector_parts(&chosen) {
            Some((lanes, element)) => *pick(&mut self.rng, &[lanes, element]),
            None => &chosen,
        };
        let new = match old {
            "ptr" => return None,
            _ if is_int_type(old) => format!("i{}", graft::int_bits(&mut self.rng)),
            _ if is_float_type(old) => graft::float(&mut self.rng).0.to_owned(),
            _ => graft::lanes(&mut self.rng).to_string(),
        };
        let swap = |part: &str| if part == old { new.clone() } else { part.to_owned() };
        *text = map_tokens(text, |line, index| match vector_parts(&line[index]) {
            Some((lanes, element)) => Some(format!("<{} x {}>", swap(lanes), swap(element))),
            None => (is_type(old) && *line[index] == *old).then(|| new.clone()),
        });
        Some(())
    }

    /// Turns numbers into vectors throughout, which straight-line code survives.
    fn vectorize(&mut self, text: &mut Text) -> Option<()> {
        let lanes = graft::lanes(&mut self.rng);
        let is_scalar = |token: &Token| is_int_type(token) || is_float_type(token);
        *text = map_tokens(text, |line, index| match operand_type(line, index) {
            Some(ty) if is_scalar(ty) && is_number(&line[index]) => Some(format!("splat ({ty} {})", line[index])),
            _ => is_scalar(&line[index]).then(|| format!("<{lanes} x {}>", line[index])),
        });
        Some(())
    }

    fn change_operand(&mut self, text: &mut Text) -> Option<()> {
        let (row, index) = self.place(text, |line, index| operand_type(line, index).is_some())?;
        let ty = operand_type(&text.0[row], index)?;
        let mut values = values_before(text, row);
        values.retain(|value| value.0 == **ty && self.rng.bool());
        let operand = self.rng.choice(values).map_or_else(|| graft::constant(&mut self.rng, ty), |value| value.1);
        text.0[row].splice(index..=index, tokens(&operand));
        Some(())
    }

    fn change_number(&mut self, text: &mut Text) -> Option<()> {
        let (row, index) = self.place(text, |line, index| is_number(&line[index]))?;
        let is_alignment = text.0[row][..index].last().is_some_and(|word| **word == *"align");
        let number = if is_alignment { (1u64 << self.rng.u32(..34)).to_string() } else { graft::number(&mut self.rng) };
        text.0[row][index] = number.into();
        Some(())
    }

    /// Gives many costs the ends of their range, so that rules decide as no real table makes them.
    fn change_costs(&mut self, text: &mut Text) -> Option<()> {
        let (share, values) = (self.rng.f32(), ["0", "0.01", "1e-40", "0.5", "1", "3", "40", "1e6"]);
        let is_cost = |line: &[Token], index| index == 2 && ["latency", "throughput", "slots"].contains(&&*line[0]);
        let mut places = text.places(is_cost);
        places.retain(|_| self.rng.f32() < share);
        places.extend(self.place(text, |line, index| is_number(&line[index]) && !is_cost(line, index)));
        places.into_iter().for_each(|(row, index)| text.0[row][index] = (*pick(&mut self.rng, &values)).into());
        Some(())
    }

    fn change_to_sibling(&mut self, text: &mut Text) -> Option<()> {
        const MAX_TRIES: usize = 12;
        let places = text.places(|line, index| line[index].starts_with(|it: char| it.is_lowercase() || it == '@'));
        (0..MAX_TRIES).find_map(|_| {
            let &(row, index) = self.rng.choice(&places)?;
            text.0[row][index] = graft::sibling(&mut self.rng, &text.0[row][index])?;
            Some(())
        })
    }

    /// Changes a part of a list of constraints, of an assembly template, of a data layout or of any other string.
    fn change_string(&mut self, text: &mut Text) -> Option<()> {
        const PARTS: &str = "r =r =&r =*m *m m x =x w =w f =f h l i n X g 0 1 {ax} ={dx} ={x0} {v8} ={@ccz} t =t u \
            ~{rsp} ~{x30} rm $0 $1 ${0:k} ${1:w} ${9:c} ${:uid} $( \\0A \\22 i64:8 i32:512 f64:1024 v128:8 S8 +avx2";
        let (row, index) = self.place(text, |line, index| line[index].starts_with('"') && line[index].len() > 1)?;
        let mut parts: Vec<_> = text.0[row][index].trim_matches('"').split_inclusive([',', ' ', '-']).collect();
        let (at, part) = (self.rng.usize(..=parts.len()), self.rng.choice(Vec::from_iter(PARTS.split(' ')))?);
        let separator = parts.get(at).map_or("", |old| old.trim_start_matches(|it| !", -".contains(it)));
        parts.splice(at..parts.len().min(at + 1), [part, separator]);
        text.0[row][index] = format!("\"{}\"", parts.concat()).into();
        Some(())
    }

    /// Makes a use name another block, value, global, attribute group or metadata node.
    fn change_name(&mut self, text: &mut Text) -> Option<()> {
        let kind = |line: &[Token], index: usize| {
            let sigil = line[index].chars().next().filter(|&sigil| index > 0 && "%@!#".contains(sigil))?;
            Some((sigil, *line[index - 1] == *"label"))
        };
        let (row, index) = self.place(text, |line, index| kind(line, index).is_some())?;
        let (other_row, other) = self.place(text, |line, other| kind(line, other) == kind(&text.0[row], index))?;
        text.0[row][index] = text.0[other_row][other].clone();
        Some(())
    }

    /// Drops a token, or puts in one that the corpus has after the same token.
    fn change_token(&mut self, text: &mut Text) -> Option<()> {
        let (row, index) = self.place(text, |_, index| index > 0)?;
        let line = &mut text.0[row];
        let follower = self.corpus.followers.get(&line[index - 1]).map(|all| pick(&mut self.rng, all).clone());
        match (self.rng.u8(..4), follower) {
            (0, _) | (_, None) => _ = line.remove(index),
            (1, Some(follower)) => line.insert(index, follower),
            (_, Some(follower)) => line[index] = follower,
        }
        Some(())
    }

    fn change_line(&mut self, text: &mut Text) -> Option<()> {
        let (row, _) = self.place(text, |_, index| index == 0)?;
        let (line, lines) = (text.0[row].clone(), &mut text.0);
        let near = (row + self.rng.usize(..8)).saturating_sub(4).min(lines.len() - 1);
        match self.rng.u8(..6) {
            0 | 1 => _ = lines.remove(row),
            2 => lines.swap(row, near),
            3 => lines.insert(near, line),
            4 => lines[row] = tokens(if ["br", "ret"].contains(&&*line[0]) { "unreachable" } else { return None }),
            _ => {
                let origin = pick(&mut self.rng, &self.corpus.modules);
                let donor = pick(&mut self.rng, origin);
                lines.insert(row, self.rng.choice(&donor.0)?.clone());
            }
        }
        Some(())
    }
}

/// The types and names of the operands earlier in the same block, which are thus defined at `row`.
fn values_before(text: &Text, row: usize) -> Vec<(String, String)> {
    let is_plain = |line: &&Vec<Token>| !line.iter().any(|token| token.ends_with(':') || **token == *"phi");
    let block = text.0[..row]
        .iter()
        .rev()
        .take_while(|line| is_plain(line) && line.first().is_some_and(|it| **it != *"define"));
    let pairs = block.flat_map(|line| line.windows(2)).filter(|pair| is_type(&pair[0]) && pair[1].starts_with('%'));
    pairs.map(|pair| (pair[0].to_string(), pair[1].to_string())).collect()
}

/// `change` gives the text for a token that does not stay.
fn map_tokens(text: &Text, change: impl Fn(&[Token], usize) -> Option<String>) -> Text {
    let map_line = |line: &Vec<Token>| {
        let changed = |index| change(line, index).map_or_else(|| vec![line[index].clone()], |new| tokens(&new));
        if line.first().is_some_and(|first| **first == *"@sink") {
            line.clone()
        } else {
            (0..line.len()).flat_map(changed).collect()
        }
    };
    Text(text.0.iter().map(map_line).collect())
}
