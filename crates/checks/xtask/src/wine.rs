//! Builds and runs Windows programs under Wine, on a display of its own.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::report::{Result, require};
use crate::shell::{self, HEADERS, c_client, in_folder, run};

/// With no Mono or Gecko to offer and no debugger to open, Wine never waits for a person.
const UNATTENDED: &str = "mscoree,mshtml,winedbg.exe=";
/// Without it, Wine's own compiler would answer in place of the one beside the program.
const OUR_COMPILER: &str = "d3dcompiler_47=n";
const MOST_SECONDS: &str = "300";

/// Compiles a program of `tests/clients` to `NAME.exe` in a folder.
pub fn build_client(compiler: &str, name: &str, folder: &Path) -> Result {
    let libraries = format!("-I {HEADERS} -static -pthread -ld3dcompiler_47 -ld3d11 -ld3d10 -ld3d9 -ld3dx9_43");
    run(&mut c_client(compiler, name, &libraries, &folder.join(format!("{name}.exe")))).map(drop)
}

/// A running X server and Wine server. Both end when it is dropped.
pub struct Wine {
    x_server: Child,
    display: String,
}

impl Wine {
    pub fn start() -> Result<Self> {
        let mut xvfb = shell::command("Xvfb -displayfd 1 -nolisten tcp -screen 0 640x480x24");
        let x_server = xvfb.stdout(Stdio::piped()).spawn().map_err(|error| format!("cannot run Xvfb: {error}"))?;
        let mut wine = Self { x_server, display: ":".into() };
        BufReader::new(wine.x_server.stdout.as_mut().expect("it is piped")).read_line(&mut wine.display)?;
        wine.display.truncate(wine.display.trim_end().len());

        std::fs::create_dir_all(shell::target().join("wine"))?;
        // What these start lives on, and would hold a pipe open.
        for (program, arguments) in [("wineserver", "-p"), ("wine", "wineboot")] {
            let mut command = wine.command(shell::root(), program, arguments);
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
            require(status.is_ok_and(|it| it.success()), &format!("`{program} {arguments}` fails"))?;
        }
        Ok(wine)
    }

    fn command(&self, folder: &Path, program: &str, arguments: &str) -> Command {
        let mut command = in_folder(folder, program, arguments);
        command.env("DISPLAY", &self.display).env("WINEPREFIX", shell::target().join("wine"));
        command.env("WINEDEBUG", "-all").env("WINEDLLOVERRIDES", UNATTENDED);
        command
    }

    /// A program in the folder, and its arguments.
    pub fn program(&self, folder: &Path, line: &str) -> Command {
        self.command(folder, "timeout", &format!("{MOST_SECONDS} wine {line}"))
    }

    /// The same, for a program that is to use the `d3dcompiler_47.dll` in the folder.
    pub fn program_with_our_compiler(&self, folder: &Path, line: &str) -> Command {
        let mut command = self.program(folder, line);
        command.env("WINEDLLOVERRIDES", format!("{UNATTENDED};{OUR_COMPILER}"));
        command
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        _ = self.command(shell::root(), "wineserver", "-k").status();
        // Asked politely, the X server removes its socket and its lock.
        _ = shell::command("sh -c").arg(format!("kill {}", self.x_server.id())).status();
        _ = self.x_server.wait();
    }
}
