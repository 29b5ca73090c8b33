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
        for outcome in serde_json::Deserializer::from_str(&text).into_iter::<Result<Outcome, Error>>().flatten() {
            outcomes.push(outcome?);
        }
        let unfinished = lines.get(outcomes.len());
        outcomes.extend(unfinished.map(|&line| Outcome::Failed(vec![crate::Failure::new(line, ending)])));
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
    use std::io::{self, PipeWriter, Read};
    use std::panic::{self, AssertUnwindSafe};

    use super::{Error, Outcome, Route, Runner, Script};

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
        let ending = match libc::WTERMSIG(status) {
            _ if !libc::WIFSIGNALED(status) => "the section ended the process".into(),
            libc::SIGALRM => format!("the section took over {SECONDS_PER_SECTION} seconds"),
            signal => format!("the section crashed with signal {signal}"),
        };
        Ok((String::from_utf8_lossy(&bytes).into(), ending))
    }

    /// Writes each outcome in JSON as soon as it is known.
    pub fn report(route: &dyn Route, script: &Script, first: usize, pipe: &mut PipeWriter) -> io::Result<()> {
        // SAFETY: it takes no pointer.
        let restart_timer = || unsafe { libc::alarm(SECONDS_PER_SECTION) };
        restart_timer();
        let runner = match Runner::new(route) {
            Ok(runner) => runner,
            Err(error) => return Ok(serde_json::to_writer(pipe, &Err::<Outcome, _>(error))?),
        };
        for outcome in runner.run(script, first) {
            serde_json::to_writer(&mut *pipe, &Ok::<_, Error>(outcome))?;
            restart_timer();
        }
        Ok(())
    }
}
