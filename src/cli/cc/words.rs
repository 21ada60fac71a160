//! Sorts a command line into minicc's own options, and the files and `cc` flags, whose order matters.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::flags::{self, Role, Value};
use super::{Input, Language};
use crate::Error;
use crate::cli::files;

/// More are taken for a file that names itself.
const MAX_RESPONSE_FILES: usize = 2000;

#[derive(Debug, Default)]
pub struct Words(pub Vec<Word>);

#[derive(Debug)]
pub enum Word {
    File(Input),
    Flag(Flag),
}

#[derive(Debug)]
pub struct Flag {
    pub role: Role,
    /// As it was written: one word, or two.
    pub words: Vec<OsString>,
}

impl Flag {
    pub fn name(&self) -> std::borrow::Cow<'_, str> {
        self.words[0].to_string_lossy()
    }
}

impl Words {
    /// Also gives the words for `own` to parse: its options, with two dashes if they are long, and the files.
    pub fn sort(words: impl Iterator<Item = OsString>, own: &clap::Command) -> Result<(Self, Vec<OsString>), Error> {
        let mut sorter = Sorter { queue: words.collect(), ..Sorter::default() };
        while let Some(word) = sorter.queue.pop_front() {
            match word.as_bytes() {
                b"--" => sorter.for_parser.extend([word].into_iter().chain(sorter.queue.drain(..))),
                [b'@', path @ ..] => sorter.read_response_file(OsStr::from_bytes(path))?,
                [b'-', _, ..] => sorter.option(word, own)?,
                _ => sorter.file(word),
            }
        }
        Ok((sorter.sorted, sorter.for_parser))
    }

    pub fn files(&self) -> impl Iterator<Item = &Input> {
        self.0.iter().filter_map(|word| if let Word::File(input) = word { Some(input) } else { None })
    }

    pub fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.0.iter().filter_map(|word| if let Word::Flag(flag) = word { Some(flag) } else { None })
    }

    pub fn with_role(&self, roles: &[Role]) -> impl Iterator<Item = &Flag> {
        self.flags().filter(|flag| roles.contains(&flag.role))
    }

    /// The flags of these roles, to be passed on.
    pub fn words_for(&self, roles: &[Role]) -> impl Iterator<Item = &OsString> {
        self.with_role(roles).flat_map(|flag| &flag.words)
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.flags().any(|flag| names.contains(&&*flag.name()))
    }

    pub fn has_any_starting(&self, starts: &[&str]) -> bool {
        self.flags().any(|flag| starts.iter().any(|start| flag.name().starts_with(start)))
    }

    /// The values of the flags that start so, whether joined or in the next word.
    pub fn values_of(&self, starts: &[&str]) -> impl Iterator<Item = &OsStr> {
        self.flags().filter_map(|flag| {
            let joined = starts.iter().find_map(|start| flag.words[0].as_bytes().strip_prefix(start.as_bytes()))?;
            Some(flag.words.get(1).map_or(OsStr::from_bytes(joined), |next| next))
        })
    }

    /// Whether `-fNAME` is given, and no `-fno-NAME` after it.
    pub fn turns_on(&self, name: &str) -> bool {
        let last = self.flags().filter(|flag| flag.name().ends_with(name)).last();
        last.is_some_and(|flag| flag.name().strip_prefix("-f") == Some(name))
    }

    /// Whether any file is neither IR nor binary.
    pub fn has_source(&self) -> bool {
        self.files().any(|input| !matches!(input.language, Language::Ir | Language::Binary))
    }
}

#[derive(Default)]
struct Sorter {
    queue: VecDeque<OsString>,
    sorted: Words,
    for_parser: Vec<OsString>,
    language: Option<Language>,
    response_files: usize,
}

impl Sorter {
    fn file(&mut self, word: OsString) {
        self.sorted.0.push(Word::File(Input::new(word.clone().into(), self.language)));
        self.for_parser.push(word);
    }

    fn read_response_file(&mut self, path: &OsStr) -> Result<(), Error> {
        let (name, text) = files::read(path.as_ref())?;
        self.response_files += 1;
        if self.response_files > MAX_RESPONSE_FILES {
            return Err(Error::new(format!("'{name}' is one of more than {MAX_RESPONSE_FILES} response files")));
        }
        let lines = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text).split(|&byte| byte == b'\n');
        let text = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect::<Vec<_>>().join(&b'\n');
        let words =
            shlex::bytes::split(&text).ok_or_else(|| Error::new(format!("'{name}' ends inside a quotation")))?;
        self.take_next(words.into_iter().map(OsString::from_vec));
        Ok(())
    }

    fn take_next(&mut self, words: impl DoubleEndedIterator<Item = OsString>) {
        words.rev().for_each(|word| self.queue.push_front(word));
    }

    /// A long option goes before the table, where `-load` would be a library.
    fn option(&mut self, word: OsString, own: &clap::Command) -> Result<(), Error> {
        let text = word.to_string_lossy().into_owned();
        let (name, has_two_dashes) = (text.trim_start_matches('-'), text.starts_with("--"));
        let long = own.get_arguments().find(|option| option.get_long() == name.split('=').next());
        let short = own.get_arguments().find(|option| option.get_short() == name.chars().next());
        let takes_value = |option: &clap::Arg| option.get_action().takes_values() && !option.is_require_equals_set();
        let (word, value_follows) = if let Some(option) = long {
            let dash = if has_two_dashes { "" } else { "-" };
            ([dash.as_ref(), &*word].into_iter().collect(), takes_value(option) && !name.contains('='))
        } else if let Some((role, value)) = flags::look_up(&text) {
            return self.flag(word, role, value);
        } else if let Some(option) = short.filter(|option| name.len() == 1 || takes_value(option)) {
            (word, takes_value(option) && name.len() == 1)
        } else if has_two_dashes {
            (word, false)
        } else {
            return Err(refusal(&word));
        };
        self.for_parser.push(word);
        self.for_parser.extend(self.queue.pop_front_if(|_| value_follows));
        Ok(())
    }

    fn flag(&mut self, word: OsString, role: Role, value: Value) -> Result<(), Error> {
        let (value, words) = match value {
            Value::From(start) => (OsStr::from_bytes(&word.as_bytes()[start..]).to_owned(), vec![word]),
            Value::NextWord => {
                let next = self.queue.pop_front();
                let next = next.ok_or_else(|| Error::new(format!("the flag '{}' needs a value", word.display())))?;
                (next.clone(), vec![word, next])
            }
        };
        match role {
            Role::Means(meaning) => {
                self.take_next(meaning.split(' ').map(OsString::from));
                self.queue[meaning.matches(' ').count()].push(value);
            }
            Role::Language => {
                let unknown = |_| Error::new(format!("the language '{}' is not supported", value.display()));
                self.language = Some(value.to_string_lossy().parse().map_err(unknown)?).filter(|_| value != "none");
            }
            Role::Refused => return Err(refusal(&words[0])),
            Role::FrontEnd if let Some(flag) = code_flag_for_preprocessor(&words) => return Err(refusal(flag)),
            Role::Ignored => {}
            _ => self.sorted.0.push(Word::Flag(Flag { role, words })),
        }
        Ok(())
    }
}

/// clang is its own preprocessor, and takes any flag by that way.
fn code_flag_for_preprocessor(words: &[OsString]) -> Option<&OsStr> {
    let flags = match words {
        [way, flag] if way == "-Xpreprocessor" => vec![flag.as_bytes()],
        _ => words[0].as_bytes().strip_prefix(b"-Wp,")?.split(|&byte| byte == b',').collect(),
    };
    flags.into_iter().find(|flag| matches!(flag, [b'-', b'f' | b'm', ..])).map(OsStr::from_bytes)
}

fn refusal(flag: &OsStr) -> Error {
    Error::new(format!("the flag '{}' is not supported", flag.display()))
}
