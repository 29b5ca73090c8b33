//! Runs a script in a child process, so that a driver that crashes or hangs costs one section and not the run.

use crate::outcome::{Error, Outcome};
use crate::runner::Runner;
use crate::{Route, Script};

/// The outcome of each `[test]` section. An error means that no device can be opened.
///
/// The calling process must have one thread, as it forks.
#[cfg(unix)]
pub fn run_isolated(route: &dyn Route, script: &Script) -> Result<Vec<Outcome>, Error> {
    let lines: Vec<_> = script.sections.iter().filter(|section| section.is_test()).map(|test| test.line).collect();
    let mut outcomes = Vec::new();
    while outcomes.len() < lines.len() {
        let first = outcomes.len();
        let (text, ending) = unix::in_child(|pipe| unix::report(route, script, first, pipe))?;
        outcomes.extend(unix::decode(&text)?);
        outcomes
            .extend(lines.get(outcomes.len()).map(|&line| Outcome::Failed(vec![crate::Failure::new(line, ending)])));
    }
    Ok(outcomes)
}

/// The outcome of each `[test]` section. An error means that no device can be opened.
#[cfg(not(unix))]
pub fn run_isolated(route: &dyn Route, script: &Script) -> Result<Vec<Outcome>, Error> {
    Ok(Runner::new(route)?.run(script, 0).collect())
}

#[cfg(unix)]
mod unix {
    use std::io::{self, PipeWriter, Read, Write};
    use std::panic::{self, AssertUnwindSafe};

    use super::{Error, Outcome, Route, Runner, Script};
    use crate::Failure;

    const SECONDS_PER_SECTION: u32 = 120;

    /// Returns what the child wrote, and how it ended.
    pub fn in_child(work: impl FnOnce(&mut PipeWriter) -> io::Result<()>) -> Result<(String, String), Error> {
        let failure = |error: io::Error| Error(format!("cannot start a process: {error}"));
        let (mut reader, mut writer) = io::pipe().map_err(failure)?;
        // SAFETY: the caller has one thread, so the child holds no lock that another had taken.
        let child = unsafe { libc::fork() };
        if child < 0 {
            return Err(failure(io::Error::last_os_error()));
        } else if child == 0 {
            _ = panic::catch_unwind(AssertUnwindSafe(|| work(&mut writer)));
            // SAFETY: null stands for all of C's streams, where a validation layer prints.
            unsafe {
                libc::fflush(std::ptr::null_mut());
                libc::_exit(0)
            }
        }
        drop(writer);
        let (mut bytes, mut status) = (Vec::new(), 0);
        reader.read_to_end(&mut bytes).map_err(failure)?;
        // SAFETY: `status` may be written.
        unsafe { libc::waitpid(child, &mut status, 0) };
        let ending = match libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status)) {
            Some(libc::SIGALRM) => format!("the section took over {SECONDS_PER_SECTION} seconds"),
            Some(signal) => format!("the section crashed with signal {signal}"),
            None => "the section ended the process".into(),
        };
        Ok((String::from_utf8_lossy(&bytes).into(), ending))
    }

    /// Writes each outcome as soon as it is known.
    pub fn report(route: &dyn Route, script: &Script, first: usize, pipe: &mut PipeWriter) -> io::Result<()> {
        // SAFETY: it takes no pointer.
        let restart_timer = || unsafe { libc::alarm(SECONDS_PER_SECTION) };
        restart_timer();
        let runner = match Runner::new(route) {
            Ok(runner) => runner,
            Err(error) => return write!(pipe, "error {error}\0"),
        };
        for outcome in runner.run(script, first) {
            pipe.write_all(encode(&outcome).as_bytes())?;
            restart_timer();
        }
        Ok(())
    }

    /// Records that end in NUL: a line number and a message for each failure, then a word for the outcome.
    fn encode(outcome: &Outcome) -> String {
        let record = |failure: &Failure| format!("{} {}\0", failure.line, failure.message.replace('\0', " "));
        match outcome {
            Outcome::Passed => "passed\0".into(),
            Outcome::Skipped => "skipped\0".into(),
            Outcome::Failed(failures) => failures.iter().map(record).chain(["failed\0".into()]).collect(),
        }
    }

    pub fn decode(text: &str) -> Result<Vec<Outcome>, Error> {
        let (mut outcomes, mut failures) = (Vec::new(), Vec::new());
        for record in text.split_terminator('\0') {
            match record.split_once(' ').unwrap_or((record, "")) {
                ("passed", _) => outcomes.push(Outcome::Passed),
                ("skipped", _) => outcomes.push(Outcome::Skipped),
                ("failed", _) => outcomes.push(Outcome::Failed(std::mem::take(&mut failures))),
                ("error", message) => return Err(message.into()),
                (line, message) => failures.push(Failure::new(line.parse().unwrap_or(0), message)),
            }
        }
        Ok(outcomes)
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn outcomes_cross_the_pipe_unchanged() {
            let failed = Outcome::Failed(vec![Failure::new(3, "two\nlines"), Failure::new(4, "passed")]);
            let outcomes = vec![Outcome::Passed, failed, Outcome::Skipped];
            assert_eq!(decode(&outcomes.iter().map(encode).collect::<String>()), Ok(outcomes));
        }
    }
}
