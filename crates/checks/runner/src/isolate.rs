//! Runs a script in a child process, so that a driver that crashes or hangs costs one section and not the run.

use crate::outcome::{Error, Outcome};
use crate::runner::Runner;
use crate::{OffloadTest, Route, Script, Toolchain};

/// Takes each outcome as soon as it is known.
type Report<'a> = &'a mut dyn FnMut(Outcome);

/// The outcome of each `[test]` section. An error means that no device can be opened.
///
/// The calling process must have one thread, as it forks.
pub fn run_isolated(route: &dyn Route, script: &Script) -> Result<Vec<Outcome>, Error> {
    isolated(&script.test_lines(), |first, report| {
        Runner::new(route).map(|runner| runner.run(script, first).for_each(report))
    })
}

/// As [`run_isolated`], for the one test of a `.test` file.
pub fn run_offload_isolated(toolchain: Toolchain<'_>, test: &OffloadTest) -> Result<Outcome, Error> {
    let outcome = isolated(&[1], |_, report| test.run(toolchain).map(report))?.remove(0);
    Ok(test.excuse(toolchain, outcome))
}

/// `work` runs the tests, which start at `lines`, from the one of an index on.
#[cfg(unix)]
fn isolated(lines: &[usize], work: impl Fn(usize, Report) -> Result<(), Error>) -> Result<Vec<Outcome>, Error> {
    let mut outcomes = Vec::new();
    while outcomes.len() < lines.len() {
        let first = outcomes.len();
        let (text, ending) = unix::in_child(|pipe| unix::report(|report| work(first, report), pipe))?;
        for outcome in serde_json::Deserializer::from_str(&text).into_iter::<Result<Outcome, Error>>().flatten() {
            outcomes.push(outcome?);
        }
        let unfinished = lines.get(outcomes.len());
        outcomes.extend(unfinished.map(|&line| Outcome::Failed(vec![crate::Failure::new(line, ending)])));
    }
    Ok(outcomes)
}

#[cfg(not(unix))]
fn isolated(_: &[usize], work: impl Fn(usize, Report) -> Result<(), Error>) -> Result<Vec<Outcome>, Error> {
    let mut outcomes = Vec::new();
    work(0, &mut |outcome| outcomes.push(outcome)).map(|()| outcomes)
}

#[cfg(unix)]
mod unix {
    use std::io::{self, PipeWriter, Read};
    use std::panic::{self, AssertUnwindSafe};

    use super::{Error, Outcome, Report};

    const SECONDS_PER_SECTION: u32 = 120;

    /// Returns what the child wrote, and how it ended.
    pub fn in_child(work: impl FnOnce(&mut PipeWriter)) -> Result<(String, String), Error> {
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
    pub fn report(work: impl FnOnce(Report) -> Result<(), Error>, pipe: &mut PipeWriter) {
        // SAFETY: it takes no pointer.
        let restart_timer = || unsafe { libc::alarm(SECONDS_PER_SECTION) };
        // What cannot be written, the parent takes for a crash.
        let mut write = |result: Result<Outcome, Error>| _ = serde_json::to_writer(&mut *pipe, &result);
        restart_timer();
        let ended = work(&mut |outcome| {
            write(Ok(outcome));
            restart_timer();
        });
        ended.unwrap_or_else(|error| write(Err(error)));
    }
}
