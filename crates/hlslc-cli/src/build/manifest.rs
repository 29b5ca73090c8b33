//! Reads `shaders.toml`, and numbers the permutations of each shader.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use hlslc::Options;
use serde::Deserialize;
use toml::Value;

use super::record::hash;
use crate::arguments::{self, Action, Command};

const VERSION: i64 = 1;
/// Of one shader.
const MOST_PERMUTATIONS: usize = 1 << 24;

#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: i64,
    output: Option<PathBuf>,
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    options: Vec<String>,
    #[serde(default)]
    defines: BTreeMap<String, Value>,
    #[serde(default)]
    shader: Vec<WrittenShader>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenShader {
    source: String,
    profile: String,
    entry: Option<String>,
    output: Option<String>,
    #[serde(default)]
    options: Vec<String>,
    #[serde(default)]
    defines: BTreeMap<String, Value>,
    #[serde(default)]
    permutations: BTreeMap<String, Vec<Value>>,
}

/// Its paths are relative to its own folder.
pub struct Manifest {
    pub output: PathBuf,
    pub shaders: Vec<Shader>,
}

pub struct Shader {
    pub source: String,
    pub command: Command,
    pub options: Options,
    /// The name of the output, with `{MACRO}` for the value of each permuted macro.
    pattern: String,
    permutations: Vec<(String, Vec<String>)>,
    count: usize,
    /// A hash of all that decides its bytecode but the files and the permutation.
    pub settings: u64,
}

/// One compilation.
pub struct Job<'a> {
    pub shader: &'a Shader,
    pub defines: Vec<(&'a str, &'a str)>,
    /// Within the output folder.
    pub output: String,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self, String> {
        let explain = |error: toml::de::Error| error.to_string().trim_end().to_owned();
        match toml::from_str::<Versioned>(text).map_err(explain)?.version {
            Some(VERSION) => {}
            Some(other) => return Err(format!("this hlslc reads manifests of version {VERSION}, not {other}")),
            None => return Err(format!("a manifest starts with 'version = {VERSION}'")),
        }
        let written: Written = toml::from_str(text).map_err(explain)?;
        let shaders = written.shader.iter().enumerate().map(|(index, shader)| {
            Shader::new(&written, shader).map_err(|fault| format!("shader {} ({}): {fault}", index + 1, shader.source))
        });
        let shaders = shaders.collect::<Result<_, _>>()?;
        let manifest = Self { output: written.output.unwrap_or("build".into()), shaders };
        // Two names that differ in letter case alone are one file on Windows.
        let mut outputs = HashSet::new();
        let repeated = manifest.jobs().find(|job| !outputs.insert(hash(job.output.to_lowercase().as_bytes())));
        match repeated.map(|job| job.output) {
            Some(output) => Err(format!("more than one compilation would write '{output}'")),
            None => Ok(manifest),
        }
    }

    pub fn count(&self) -> usize {
        self.shaders.iter().map(|shader| shader.count).sum()
    }

    /// In the manifest's order. Macros go by name, and the last runs fastest.
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.shaders.iter().flat_map(|shader| (0..shader.count).map(|number| shader.job(number)))
    }
}

fn macro_text(name: &str, value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(format!("{number:?}")),
        Value::Boolean(is_true) => Ok(u8::from(*is_true).to_string()),
        _ => Err(format!("the value of {name} must be a string, a number or a boolean")),
    }
}

impl Shader {
    fn new(manifest: &Written, shader: &WrittenShader) -> Result<Self, String> {
        let mut words = vec!["/T".into(), shader.profile.clone()];
        words.extend(shader.entry.iter().flat_map(|entry| ["/E".into(), entry.clone()]));
        words.extend(manifest.include.iter().flat_map(|folder| ["/I".into(), folder.clone()]));
        let mut defines: BTreeMap<_, _> = manifest.defines.iter().chain(&shader.defines).collect();
        defines.retain(|name, _| !shader.permutations.contains_key(*name));
        for (name, value) in defines {
            words.extend(["/D".into(), format!("{name}={}", macro_text(name, value)?)]);
        }
        words.extend(manifest.options.iter().chain(&shader.options).cloned());
        let command = arguments::parse(words)?;
        if command.action != Action::Compile || command.names_files() {
            return Err("its options may not name files to compile or write, or ask for anything but compiling".into());
        }
        let options = command.options()?;

        let mut permutations = Vec::new();
        for (name, values) in &shader.permutations {
            permutations
                .push((name.clone(), values.iter().map(|it| macro_text(name, it)).collect::<Result<Vec<_>, _>>()?));
        }
        let count = permutations.iter().fold(1_usize, |count, (_, values)| count.saturating_mul(values.len()));
        if !(1..=MOST_PERMUTATIONS).contains(&count) {
            return Err(format!("it must have from 1 to {MOST_PERMUTATIONS} permutations"));
        }
        let pattern = shader.output.clone().unwrap_or_else(|| {
            let stem = Path::new(&shader.source).file_stem().unwrap_or_default().display();
            let values: String = permutations.iter().map(|(name, _)| format!(".{name}-{{{name}}}")).collect();
            format!("{stem}.{}{values}.{}", options.entry_point, if command.wants_spirv { "spv" } else { "cso" })
        });
        let Command { defines, include_folders, parts, .. } = &command;
        let settings = hash(format!("{:?}", (&shader.source, &options, defines, include_folders, parts)).as_bytes());
        let made = Self { source: shader.source.clone(), command, options, pattern, permutations, count, settings };
        if made.job(0).output.contains(['{', '}']) {
            return Err(format!("'{}' has braces around something that is no permuted macro", made.pattern));
        }
        Ok(made)
    }

    fn job(&self, mut number: usize) -> Job<'_> {
        let (mut defines, mut output) = (Vec::new(), self.pattern.clone());
        for (name, values) in self.permutations.iter().rev() {
            let value = &values[number % values.len()];
            number /= values.len();
            let is_unsafe = |it: char| !it.is_alphanumeric() && !matches!(it, '-' | '.');
            output = output.replace(&format!("{{{name}}}"), &value.replace(is_unsafe, "_"));
            defines.insert(0, (name.as_str(), value.as_str()));
        }
        Job { shader: self, defines, output }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;

    fn check(rest: &str, expected: Expect) {
        let manifest =
            Manifest::parse(&format!("version = 1\n[[shader]]\nsource = 'a/b.hlsl'\nprofile = 'ps_5_0'\n{rest}"));
        let outputs = manifest.map(|manifest| manifest.jobs().map(|job| job.output).collect::<Vec<_>>().join(" "));
        expected.assert_eq(&outputs.unwrap_or_else(|fault| fault));
    }

    #[test]
    fn outputs_are_named_for_their_macros() {
        check(
            "permutations = { B = [false, true], A = ['x/y', 2] }",
            expect!["b.main.A-x_y.B-0.cso b.main.A-x_y.B-1.cso b.main.A-2.B-0.cso b.main.A-2.B-1.cso"],
        );
        check("entry = 'go'\noutput = 'p/{N}.bin'\npermutations = { N = [1, 2.5] }", expect!["p/1.bin p/2.5.bin"]);
    }

    #[test]
    fn mistakes_are_explained() {
        check(
            "output = 'same'\npermutations = { N = [1, 2] }",
            expect!["more than one compilation would write 'same'"],
        );
        check(
            "output = '{M}'",
            expect!["shader 1 (a/b.hlsl): '{M}' has braces around something that is no permuted macro"],
        );
        check(
            "options = ['/Fo', 'x']",
            expect![
                "shader 1 (a/b.hlsl): its options may not name files to compile or write, or ask for anything but compiling"
            ],
        );
        check("options = ['/O4']", expect!["shader 1 (a/b.hlsl): unknown option '/O4'; did you mean '/Od'?"]);
        check(
            "permutations = { N = [] }",
            expect!["shader 1 (a/b.hlsl): it must have from 1 to 16777216 permutations"],
        );
        assert!(Manifest::parse("version = 2\nnew = 1").is_err_and(|fault| fault.ends_with("version 1, not 2")));
    }
}
