//! A process that compiles case after case, and its keeper, who sees it panic, die, spin or swell.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{fs, panic, thread};

use anyhow::{Context, Result};

use super::{Case, Progress};

/// That of rayon's threads, on which a user of the library compiles.
const STACK_SIZE: usize = 2 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The units of `/proc/PID/stat`.
const TICK: Duration = Duration::from_millis(10);
const PAGE_SIZE: u64 = 4096;

/// What one stage of one case may take. It is CPU time, so that a busy machine makes no hang.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub time: Duration,
    pub bytes: u64,
}

/// The worker's `main`: gives `check` each case on standard input, and writes a line for each event.
pub fn serve(check: fn(&Case, &mut dyn FnMut(Progress))) -> Result<()> {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        println!("panic {place} {}", panic.payload_as_str().unwrap_or_default().replace('\n', " "));
    }));
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_SIZE).build()?.install(|| {
        while let Ok(case) = read_case(&mut io::stdin()) {
            let mut tell = |progress| match progress {
                Progress::Starts(flags) => println!("starts {flags}"),
                Progress::Passed(stage) => println!("passed {stage}"),
            };
            // The hook has told of a panic.
            _ = panic::catch_unwind(move || check(&case, &mut tell));
            println!("done ");
        }
    });
    Ok(())
}

fn read_case(input: &mut impl Read) -> io::Result<Case> {
    let mut read_part = || {
        let mut length = [0; _];
        input.read_exact(&mut length)?;
        let mut part = vec![0; usize::from_ne_bytes(length)];
        input.read_exact(&mut part).map(|()| part)
    };
    Ok(Case { module: read_part()?, costs: read_part()?, variant: read_part()?[0] })
}

fn write_case(output: &mut impl Write, case: &Case) -> io::Result<()> {
    let parts = [&case.module[..], &case.costs, &[case.variant]];
    output.write_all(&parts.map(|part| [&part.len().to_ne_bytes(), part].concat()).concat())
}

#[derive(Default)]
pub struct Outcome {
    pub passed: Vec<String>,
    pub failure: Option<Failure>,
}

#[derive(Clone)]
pub struct Failure {
    /// The same for failures that are likely to have one cause: the place of a panic, or else the symptom and target.
    pub kind: String,
    pub message: String,
    pub flags: String,
}

/// Starts a new process after each that is lost.
pub struct Worker {
    command: Command,
    allowance: Allowance,
    process: Option<Process>,
}

struct Process {
    child: Child,
    lines: Receiver<String>,
}

impl Worker {
    /// `command` starts a program that calls [`serve`].
    pub fn new(command: Command, allowance: Allowance) -> Self {
        Self { command, allowance, process: None }
    }

    pub fn run(&mut self, case: &Case) -> Result<Outcome> {
        let mut process = self.process.take().map_or_else(|| Process::start(&mut self.command), Ok)?;
        write_case(process.child.stdin.as_mut().context("no pipe")?, case)?;
        let (mut outcome, mut flags, mut since, mut last_words) =
            (Outcome::default(), String::new(), None, String::new());
        let symptom = loop {
            match process.lines.recv_timeout(POLL_INTERVAL) {
                Ok(line) => match line.split_once(' ').unwrap_or_default() {
                    ("starts", rest) => (flags, since) = (rest.to_owned(), None),
                    ("passed", stage) => outcome.passed.push(stage.to_owned()),
                    ("panic", rest) => outcome.failure = Some(Failure::of_panic(rest, &flags)),
                    ("done", _) => {
                        self.process = Some(process);
                        return Ok(outcome);
                    }
                    _ => last_words += &line,
                },
                Err(RecvTimeoutError::Disconnected) => break process.child.wait()?.to_string(),
                Err(RecvTimeoutError::Timeout) => match process.usage()? {
                    used if used.bytes > self.allowance.bytes => break "too much memory".to_owned(),
                    used if used.time - *since.get_or_insert(used.time) > self.allowance.time => {
                        break "hang".to_owned();
                    }
                    _ => {}
                },
            }
        };
        let kind = format!("{symptom} in {}", flags.split(' ').next().unwrap_or_default());
        Ok(Outcome { failure: Some(Failure { kind, message: last_words, flags }), ..outcome })
    }
}

impl Failure {
    /// The checks between passes all panic in one place, and start their messages with the pass in backquotes.
    fn of_panic(report: &str, flags: &str) -> Self {
        let (place, message) = report.split_once(' ').unwrap_or_default();
        let pass = message.split(' ').next().filter(|word| word.starts_with('`')).unwrap_or_default();
        Self {
            kind: format!("panic at {place} {pass}").trim().to_owned(),
            message: message.into(),
            flags: flags.into(),
        }
    }
}

impl Process {
    /// What the runtime says before it aborts comes through the same pipe.
    fn start(command: &mut Command) -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        let child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        // The pipe ends only when the command, too, has let go of it.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, lines })
    }

    /// All of its CPU time so far, and its resident memory.
    fn usage(&self) -> Result<Allowance> {
        const USER_TIME: usize = 11;
        const RESIDENT_PAGES: usize = 21;
        let status = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let fields: Vec<_> = status.rsplit_once(") ").unwrap_or_default().1.split(' ').collect();
        let ticks = fields[USER_TIME].parse::<u32>()? + fields[USER_TIME + 1].parse::<u32>()?;
        Ok(Allowance { time: TICK * ticks, bytes: fields[RESIDENT_PAGES].parse::<u64>()? * PAGE_SIZE })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
