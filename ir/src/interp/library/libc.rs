//! Output, the heap, and leaving functions and programs early.

use super::Args;
use crate::interp::halt::{ExitStatus, Halt, Step, undefined, unsupported};
use crate::interp::machine::Interpreter;
use crate::interp::memory::Kind;
use crate::{Align, Layout};

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub(in crate::interp) enum LibcFn {
    Printf,
    Fprintf,
    Sprintf,
    Snprintf,
    Vprintf,
    Vfprintf,
    Vsprintf,
    Vsnprintf,
    Puts,
    Putchar,
    #[strum(serialize = "fputc", serialize = "putc")]
    Fputc,
    Fputs,
    Fwrite,
    Fflush,
    Malloc,
    Calloc,
    Realloc,
    AlignedAlloc,
    PosixMemalign,
    Free,
    Abs,
    #[strum(serialize = "labs", serialize = "llabs")]
    Labs,
    #[strum(serialize = "__errno_location")]
    ErrnoLocation,
    Atexit,
    #[strum(serialize = "__cxa_atexit")]
    CxaAtexit,
    Exit,
    #[strum(serialize = "_exit", serialize = "_Exit")]
    ExitAtOnce,
    Abort,
    #[strum(serialize = "__assert_fail")]
    AssertFail,
    #[strum(serialize = "setjmp", serialize = "_setjmp", serialize = "__sigsetjmp")]
    Setjmp,
    #[strum(serialize = "longjmp", serialize = "_longjmp", serialize = "siglongjmp")]
    Longjmp,
}

/// Named as the variables that point to them.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(in crate::interp) enum Stream {
    Stdout = 1,
    Stderr,
}

impl Stream {
    /// The `FILE *`, which points to nothing.
    pub fn handle(self) -> u64 {
        16 * self as u64
    }

    fn with_handle(handle: u64) -> Step<Self> {
        let stream = [Self::Stdout, Self::Stderr].into_iter().find(|stream| stream.handle() == handle);
        stream.ok_or_else(|| unsupported("streams other than stdout and stderr"))
    }
}

const MALLOC_ALIGN: u64 = 16;
const ENOMEM: u64 = 12;

impl Interpreter<'_> {
    pub(super) fn call_libc(&mut self, function: LibcFn, args: Args) -> Step<u64> {
        use LibcFn::*;
        let arg = |index| args.word(index);
        let stream = |index| Stream::with_handle(arg(index)?);
        match function {
            Printf | Vprintf => {
                self.formatted(args, 0, function == Vprintf).and_then(|text| self.emit(Stream::Stdout, &text))
            }
            Fprintf | Vfprintf => {
                self.formatted(args, 1, function == Vfprintf).and_then(|text| self.emit(stream(0)?, &text))
            }
            Sprintf | Vsprintf => self
                .formatted(args, 1, function == Vsprintf)
                .and_then(|text| self.write_string(arg(0)?, &text, u64::MAX)),
            Snprintf | Vsnprintf => self
                .formatted(args, 2, function == Vsnprintf)
                .and_then(|text| self.write_string(arg(0)?, &text, arg(1)?)),
            Puts => self.emit(Stream::Stdout, &[self.memory.read_string(arg(0)?)?, b"\n"].concat()),
            Putchar => self.emit(Stream::Stdout, &[arg(0)? as u8]).and(Ok(arg(0)? & 0xFF)),
            Fputc => self.emit(stream(1)?, &[arg(0)? as u8]).and(Ok(arg(0)? & 0xFF)),
            Fputs => {
                let text = self.memory.read_string(arg(0)?)?.to_vec();
                self.emit(stream(1)?, &text).and(Ok(1))
            }
            Fwrite => {
                let bytes = self.memory.read(arg(0)?, arg(1)?.saturating_mul(arg(2)?))?.to_vec();
                Ok(self.emit(stream(3)?, &bytes)? / arg(1)?.max(1))
            }
            Fflush => self.stdout.flush().and_then(|()| self.stderr.flush()).map(|()| 0).map_err(cannot_write),

            Malloc => Ok(self.malloc(arg(0)?, MALLOC_ALIGN)),
            Calloc => self.calloc(arg(0)?.saturating_mul(arg(1)?)),
            Realloc => self.realloc(arg(0)?, arg(1)?),
            AlignedAlloc => Ok(self.malloc(arg(1)?, arg(0)?)),
            PosixMemalign => match self.malloc(arg(2)?, arg(1)?) {
                0 => Ok(ENOMEM),
                address => self.memory.store_word(arg(0)?, address).and(Ok(0)),
            },
            Free => self.realloc(arg(0)?, 0).and(Ok(0)),

            Abs => Ok((arg(0)? as i32).unsigned_abs().into()),
            Labs => Ok((arg(0)? as i64).unsigned_abs()),
            ErrnoLocation => self.errno_address(),

            Atexit | CxaAtexit => {
                self.exit_handlers.push((arg(0)?, (function == CxaAtexit).then(|| arg(1)).transpose()?));
                Ok(0)
            }
            Exit => Err(Halt::Exit(arg(0)? as u8)),
            ExitAtOnce => Err(Halt::Terminate(ExitStatus::Exited(arg(0)? as u8))),
            Abort => Err(Halt::Terminate(ExitStatus::Aborted)),
            AssertFail => {
                self.emit(
                    Stream::Stderr,
                    &[b"Assertion `", self.memory.read_string(arg(0)?)?, b"' failed.\n"].concat(),
                )?;
                Err(Halt::Terminate(ExitStatus::Aborted))
            }
            Setjmp => self.set_jump(arg(0)?).and(Ok(0)),
            Longjmp => self.long_jump(arg(0)?).and(Ok(u64::from(arg(1)? as u32).max(1))),
        }
    }

    /// Formats the argument at `index`, with the arguments after it or, if `from_list`, those of the next.
    fn formatted(&mut self, args: Args, index: usize, from_list: bool) -> Step<Vec<u8>> {
        let format = args.word(index)?;
        if from_list {
            return self.format(format, self.memory.load_word(self.abi.cursor_in(args.word(index + 1)?))?);
        }
        let area = self.lay_out_variadic(&args.site.params[index + 1..], &args.data[index + 1..])?;
        let text = self.format(format, area);
        self.memory.release(area);
        text
    }

    fn emit(&mut self, stream: Stream, bytes: &[u8]) -> Step<u64> {
        let written = match stream {
            Stream::Stdout => self.stdout.write_all(bytes),
            Stream::Stderr => self.stderr.write_all(bytes),
        };
        written.map(|()| bytes.len() as u64).map_err(cannot_write)
    }

    /// Writes as much as fits in `room` with its terminator, and returns the whole length.
    pub(super) fn write_string(&mut self, address: u64, text: &[u8], room: u64) -> Step<u64> {
        if let Some(room) = room.checked_sub(1) {
            self.memory.write(address, &[&text[..text.len().min(room as usize)], &[0]].concat())?;
        }
        Ok(text.len() as u64)
    }

    pub(super) fn errno_address(&mut self) -> Step<u64> {
        let address = self.errno.map_or_else(|| self.memory.allocate_with(&[0; 4], Kind::Variable), Ok)?;
        Ok(*self.errno.insert(address))
    }

    /// Null if it cannot be done.
    fn malloc(&mut self, size: u64, align: u64) -> u64 {
        let layout = Align::new(align.max(MALLOC_ALIGN)).map(|align| Layout { size, align });
        layout.and_then(|layout| self.memory.allocate(layout, Kind::Heap).ok()).unwrap_or(0)
    }

    fn calloc(&mut self, size: u64) -> Step<u64> {
        match self.malloc(size, MALLOC_ALIGN) {
            0 => Ok(0),
            address => self.memory.fill(address, Some(0), size).and(Ok(address)),
        }
    }

    /// A size of zero frees.
    fn realloc(&mut self, old: u64, size: u64) -> Step<u64> {
        let old_size = match self.memory.describe(old) {
            _ if old == 0 => return Ok(if size == 0 { 0 } else { self.malloc(size, MALLOC_ALIGN) }),
            Some((Kind::Heap, size)) => size,
            _ => return Err(undefined("freeing what is freed already, or does not come from malloc")),
        };
        let new = if size == 0 { 0 } else { self.malloc(size, MALLOC_ALIGN) };
        if new != 0 || size == 0 {
            self.memory.copy(new, old, size.min(old_size))?;
            self.memory.release(old);
        }
        Ok(new)
    }
}

fn cannot_write(error: std::io::Error) -> Halt {
    Halt::Error(format!("cannot write the program's output: {error}"))
}
