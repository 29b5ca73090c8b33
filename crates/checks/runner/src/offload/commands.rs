//! The commands of `RUN:` lines. No shell and no tool of LLVM's runs: each is done here.

use std::collections::HashMap;
use std::path::{Component, Path};
use std::rc::Rc;

use super::conditions::Conditions;
use super::directive::Directive;
use super::toolchain::Toolchain;
use super::{check, execute};
use crate::outcome::{Failure, Outcome};
use crate::vulkan::Device;

/// What a command printed, and whether it succeeded.
type Ended = Result<String, String>;

pub struct Shell<'a> {
    file: &'a str,
    toolchain: Toolchain<'a>,
    device: &'a Rc<Device>,
    /// Each has blank lines in front, so that its lines have the file's numbers.
    parts: Vec<(&'a str, String)>,
    /// By the names that the commands give them.
    outputs: HashMap<String, Vec<u8>>,
}

impl<'a> Shell<'a> {
    pub fn new(file: &'a str, toolchain: Toolchain<'a>, device: &'a Rc<Device>) -> Self {
        Self { file, toolchain, device, parts: parts(file), outputs: HashMap::new() }
    }

    /// Why the commands are not for this runner, if they are not. Those that look into DXIL need other programs.
    pub fn rule_out(&self, directives: &[Directive]) -> Option<Failure> {
        const KNOWN: [&str; 5] = ["split-file", "%dxc_target", "%dxc_target_lib", "%offloader", "FileCheck"];
        let (api, has_bindings) = (self.toolchain.api(), |api| self.file.contains(&format!("{api}Binding")));
        if (has_bindings("DirectX") || has_bindings("Vulkan")) && !has_bindings(api) {
            return Some(Failure::new(1, format!("it has no bindings for {api}")));
        }
        if let (Toolchain::DirectX(_), true) = (self.toolchain, self.file.contains("RootParameters:")) {
            return Some(Failure::new(1, "it binds root parameters"));
        }
        directives.iter().filter(|it| it.keyword == "RUN:").find_map(|Directive { line, text, .. }| {
            let text = self.without_conditions(text);
            let mut programs = text.split('|').filter_map(|command| command.split_whitespace().find(|it| *it != "not"));
            Some(Failure::new(*line, format!("it needs the program {}", programs.find(|it| !KNOWN.contains(it))?)))
        })
    }

    pub fn run(&mut self, directives: &[Directive]) -> Result<Outcome, Failure> {
        let mut outcome = Outcome::Excused(Failure::new(1, "it has no RUN: line"));
        for Directive { line, text, .. } in directives.iter().filter(|it| it.keyword == "RUN:") {
            let (text, mut printed) = (self.without_conditions(text), String::new());
            for command in text.split('|') {
                let words: Vec<_> = command.split_whitespace().map(|it| it.trim_matches(['"', '\''])).collect();
                let (must_fail, words) = words.strip_prefix(&["not"]).map_or((false, &words[..]), |rest| (true, rest));
                let Some((&program, words)) = words.split_first() else { continue };
                printed = match self.obey(program, words, &printed) {
                    Ok(_) if must_fail => Err(format!("{program} must fail, but succeeds")),
                    // What is not built, or a bug of hlslc's, is not the refusal that the test waits for.
                    Err(text) if must_fail && !text.contains("error X999") => Ok(text),
                    ended => ended,
                }
                .map_err(|message| Failure::new(*line, message))?;
                outcome = Outcome::Passed;
            }
        }
        Ok(outcome)
    }

    /// Resolves each `%if CONDITION %{ a %} %else %{ b %}`, from the innermost out.
    fn without_conditions(&self, text: &str) -> String {
        let (mut text, conditions) = (text.to_owned(), Conditions::new(self.toolchain.api(), Some(self.device)));
        while let Some((before, rest)) = text.rsplit_once("%if ")
            && let Some((condition, rest)) = rest.split_once("%{")
            && let Some((then, rest)) = rest.split_once("%}")
        {
            let otherwise =
                rest.trim_start().strip_prefix("%else").and_then(|it| it.split_once("%{")?.1.split_once("%}"));
            let (otherwise, rest) = otherwise.unwrap_or(("", rest));
            text = [before, if conditions.holds(condition) { then } else { otherwise }, rest].concat();
        }
        text
    }

    fn obey(&mut self, program: &str, words: &[&str], input: &str) -> Ended {
        match program {
            "split-file" => Ok(String::new()),
            "FileCheck" => check::run(self.file, words, input).map(|()| String::new()),
            "%offloader" => self.offload(words),
            _ => self.compile(words),
        }
    }

    fn part(&self, word: &str) -> Option<(&'a str, &str)> {
        let found = self.parts.iter().find(|(name, _)| word.strip_prefix("%t/") == Some(name));
        found.map(|(name, text)| (*name, text.as_str()))
    }

    fn compile(&mut self, words: &[&str]) -> Ended {
        let (compiler, mut options) = match self.toolchain {
            Toolchain::Vulkan(compiler) => (compiler, vec!["-spirv", "-fspv-target-env=vulkan1.3"]),
            Toolchain::DirectX(route) => (&route.compiler, Vec::new()),
        };
        let (mut source, mut output) = (None, "");
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            match (word, self.part(word)) {
                ("-Fo" | "/Fo", _) => output = words.next().unwrap_or(""),
                ("%s", _) => source = Some(("source.hlsl", self.file)),
                ("2>&1", _) => {}
                (_, Some(part)) => source = Some(part),
                (_, None) => options.push(word),
            }
        }
        let source = source.ok_or("the command names no part to compile")?;
        let mut files = vec![source];
        if source.1.contains("#include") {
            files.extend(self.parts.iter().map(|(name, text)| (*name, text.as_str())));
        }
        let module = compiler.compile(&files, &options.into_iter().map(String::from).collect::<Vec<_>>());
        let module = module.map_err(|messages| format!("{} does not compile:\n{messages}", source.0))?;
        self.outputs.insert(output.into(), module);
        Ok(String::new())
    }

    fn offload(&self, words: &[&str]) -> Ended {
        let (_, description) = words.iter().find_map(|word| self.part(word)).ok_or("the command names no pipeline")?;
        let modules: Vec<_> = words.iter().filter_map(|word| self.outputs.get(*word).map(Vec::as_slice)).collect();
        execute::run(self.device, self.toolchain, description, &modules).map_err(|error| error.to_string())
    }
}

/// A part whose name would lead out of its folder is left out.
fn parts(file: &str) -> Vec<(&str, String)> {
    let mut parts = Vec::<(&str, String)>::new();
    for (index, line) in file.lines().enumerate() {
        match (["#--- ", "//--- "].iter().find_map(|mark| line.strip_prefix(mark)), parts.last_mut()) {
            (Some(name), _) => parts.push((name.trim(), "\n".repeat(index + 1))),
            (None, Some((_, text))) => text.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    parts.retain(|(name, _)| {
        !name.is_empty() && Path::new(name).components().all(|it| matches!(it, Component::Normal(_)))
    });
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_keep_their_line_numbers_and_stay_in_their_folder() {
        assert_eq!(parts("a\n#--- b.hlsl\nb\n//--- ../c\nc\n//--- /d"), [("b.hlsl", "\n\nb\n".to_owned())]);
    }
}
