//! Builds and runs Windows programs under Wine, on a display of its own.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use xshell::{Cmd, Shell, cmd};

use crate::report::Result;
use crate::shell::{HEADERS, c_client, target, within};

/// With no Mono or Gecko to offer and no debugger to open, Wine never waits for a person.
const UNATTENDED: &str = "mscoree,mshtml,winedbg.exe=";
/// Without it, Wine's own compiler would answer in place of the one beside the program.
const OUR_COMPILER: &str = "d3dcompiler_47=n";
const MOST_SECONDS: &str = "300";

pub fn runs_32_bits() -> bool {
    Path::new("/usr/lib/i386-linux-gnu/wine").exists()
}

/// Compiles a program of `tests/clients` to `NAME.exe` in a folder.
pub fn build_client(compiler: &str, name: &str, folder: &Path) -> Result {
    let libraries = ["-static", "-pthread", "-ld3dcompiler_47", "-ld3d11", "-ld3d10", "-ld3d9", "-ld3dx9_43"];
    c_client(compiler, name, HEADERS.as_ref(), &libraries, &folder.join(format!("{name}.exe")))
}

/// A running X server and Wine server. Both end when it is dropped.
pub struct Wine {
    x_server: Child,
    sh: Shell,
}

impl Wine {
    /// Its programs work in a folder.
    pub fn start(folder: &Path) -> Result<Self> {
        let (sh, mut display) = (within(folder)?, String::from(":"));
        let mut xvfb = Command::from(cmd!(sh, "Xvfb -displayfd 1 -nolisten tcp -screen 0 640x480x24"));
        let x_server = xvfb.stdout(Stdio::piped()).spawn().map_err(|error| format!("cannot run Xvfb: {error}"))?;
        let mut wine = Self { x_server, sh };
        BufReader::new(wine.x_server.stdout.as_mut().expect("it is piped")).read_line(&mut display)?;
        let sh = &wine.sh;
        sh.set_var("DISPLAY", display.trim_end());
        // With its 32-bit half, Wine cannot use a prefix that was made without it.
        let prefix = if runs_32_bits() { "wine-32-64" } else { "wine" };
        sh.set_var("WINEPREFIX", sh.create_dir(target().join(prefix))?);
        sh.set_var("WINEDEBUG", "-all");
        sh.set_var("WINEDLLOVERRIDES", UNATTENDED);
        // What these start lives on, and would hold a pipe open.
        for command in [cmd!(sh, "wineserver -p"), cmd!(sh, "wine wineboot")] {
            command.ignore_stdout().ignore_stderr().run()?;
        }
        Ok(wine)
    }

    /// A program in the folder, and its arguments.
    pub fn program(&self, line: &str) -> Cmd<'_> {
        cmd!(self.sh, "timeout {MOST_SECONDS} wine").args(line.split_whitespace())
    }

    /// The same, for a program that is to use the `d3dcompiler_47.dll` in the folder.
    pub fn program_with_our_compiler(&self, line: &str) -> Cmd<'_> {
        self.program(line).env("WINEDLLOVERRIDES", format!("{UNATTENDED};{OUR_COMPILER}"))
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        _ = cmd!(self.sh, "wineserver -k").run();
        // Asked politely, the X server removes its socket and its lock.
        _ = cmd!(self.sh, "sh -c").arg(format!("kill {}", self.x_server.id())).run();
        _ = self.x_server.wait();
    }
}
