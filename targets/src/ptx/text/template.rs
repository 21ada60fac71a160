//! The syntax that forms, intrinsics and inline PTX share, which is LLVM's: `$n` or `${n}` is an operand, `$$` is a
//! dollar sign, and `${:uid}` is a number that no other statement has.

pub enum Piece<'a> {
    Text(&'a str),
    Operand(usize),
    Unique,
    Malformed,
}

pub fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = match rest.find('$') {
            _ if rest.is_empty() => return None,
            Some(0) => {
                placeholder(&rest[1..]).map_or((Piece::Malformed, rest.len()), |(piece, length)| (piece, length + 1))
            }
            found => {
                let length = found.unwrap_or(rest.len());
                (Piece::Text(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(piece)
    })
}

/// What follows a `$`, and its length.
fn placeholder(text: &str) -> Option<(Piece<'_>, usize)> {
    let length = match text.as_bytes().first()? {
        b'$' => return Some((Piece::Text("$"), 1)),
        b'(' => return Some((Piece::Text("{"), 1)),
        b'|' => return Some((Piece::Text("|"), 1)),
        b')' => return Some((Piece::Text("}"), 1)),
        b'{' => text.find('}')? + 1,
        _ => text.bytes().take_while(u8::is_ascii_digit).count(),
    };
    match text[..length].trim_matches(['{', '}']) {
        ":uid" => Some((Piece::Unique, length)),
        number => Some((Piece::Operand(number.parse().ok()?), length)),
    }
}
