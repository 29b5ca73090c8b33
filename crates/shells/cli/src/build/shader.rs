//! One shader of a manifest: its options, its permutations and the names of their outputs.

use std::collections::BTreeMap;
use std::path::Path;

use hlslc::Options;
use hlslc_dxc::Refusal;
use toml::Value;

use super::record::hash;
use super::schema::{Wish, Written, WrittenShader};
use crate::command::{Action, Command, Syntax};
use crate::{arguments, header, input};

const MOST_PERMUTATIONS: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Bytecode,
    Header,
    Reflection,
}

pub struct Shader {
    pub source: String,
    pub command: Command,
    pub options: Options,
    /// The names of the outputs, with `{MACRO}` for the value of each permuted macro.
    patterns: Vec<(Product, String)>,
    /// The same for the header's array.
    variable: String,
    /// By name.
    macros: Vec<Macro>,
    /// A permutation is left out if it meets all the conditions of one of these.
    exclusions: Vec<Vec<Condition>>,
    count: usize,
    /// A hash of all that decides its bytecode but the files and the permutation.
    pub settings: u64,
}

struct Macro {
    name: String,
    values: Vec<String>,
    /// The values for which it is not defined.
    undefined: Vec<String>,
}

/// That the macro with this index has one of these values.
type Condition = (usize, Vec<String>);

/// One compilation.
pub struct Job<'a> {
    pub shader: &'a Shader,
    /// That of each permuted macro.
    values: Vec<&'a str>,
    pub defines: Vec<(&'a str, &'a str)>,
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

fn macro_texts(name: &str, values: &[Value]) -> Result<Vec<String>, String> {
    values.iter().map(|value| macro_text(name, value)).collect()
}

/// Reads a table that gives permuted macros a value, or a list of values.
fn conditions(macros: &[Macro], key: &str, table: &BTreeMap<String, Value>) -> Result<Vec<Condition>, String> {
    let condition = |(name, value): (&String, &Value)| {
        let index = macros.iter().position(|it| it.name == *name);
        let index = index.ok_or_else(|| format!("'{key}' names {name}, which is no permuted macro"))?;
        let values = macro_texts(name, value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))?;
        match values.iter().find(|value| !macros[index].values.contains(value)) {
            Some(value) => Err(format!("'{key}' names {name} = {value}, which is not among its permutations")),
            None => Ok((index, values)),
        }
    };
    table.iter().map(condition).collect()
}

fn command(manifest: &Written, shader: &WrittenShader) -> Result<Command, String> {
    let mut words = vec!["/T".into(), shader.profile.clone()];
    words.extend(shader.entry.iter().flat_map(|entry| ["/E".into(), entry.clone()]));
    words.extend(manifest.include.iter().flat_map(|folder| ["/I".into(), folder.clone()]));
    let mut defines: BTreeMap<_, _> = manifest.defines.iter().chain(&shader.defines).collect();
    defines.retain(|name, _| !shader.permutations.contains_key(*name));
    for (name, value) in defines {
        words.extend(["/D".into(), format!("{name}={}", macro_text(name, value)?)]);
    }
    words.extend(manifest.options.iter().chain(&shader.options).cloned());
    let command = arguments::parse(words, Syntax::Fxc).map_err(|refusal| match refusal {
        Refusal::Invalid(message) => message,
        not_built => not_built.to_string(),
    })?;
    if command.action != Action::Compile || command.names_files() {
        return Err("its options may not name files to compile or write, or ask for anything but compiling".into());
    }
    Ok(command)
}

/// The pattern of a header or of reflection data, beside that of the bytecode.
fn companion(wish: Option<&Wish>, by_default: bool, bytecode: &str, extension: &str) -> Option<String> {
    let stem = bytecode.rsplit_once('.').filter(|(_, end)| !end.contains(['/', '\\', '}']));
    match wish.unwrap_or(&Wish::Switch(by_default)) {
        Wish::Named(pattern) => Some(pattern.clone()),
        Wish::Switch(true) => Some(format!("{}.{extension}", stem.map_or(bytecode, |(stem, _)| stem))),
        Wish::Switch(false) => None,
    }
}

impl Shader {
    pub fn new(manifest: &Written, shader: &WrittenShader) -> Result<Self, String> {
        let (source, command) = (input::native_path(shader.source.clone()), command(manifest, shader)?);
        let mut options = command.options()?;
        // The JSON is made before the bytecode is stripped.
        options.dxil.strip_reflection = false;
        let mut macros = Vec::new();
        for (name, values) in &shader.permutations {
            macros.push(Macro { name: name.clone(), values: macro_texts(name, values)?, undefined: Vec::new() });
        }
        let count = macros.iter().fold(1_usize, |count, it| count.saturating_mul(it.values.len()));
        if !(1..=MOST_PERMUTATIONS).contains(&count) {
            return Err(format!("it must have from 1 to {MOST_PERMUTATIONS} permutations"));
        }
        for (index, values) in conditions(&macros, "undefined", &shader.undefined)? {
            macros[index].undefined = values;
        }
        let exclusions = shader.exclude.iter().map(|table| conditions(&macros, "exclude", table));
        let exclusions = exclusions.collect::<Result<_, _>>()?;

        let names = || macros.iter().map(|it| &it.name);
        let bytecode = shader.output.clone().unwrap_or_else(|| {
            let stem = Path::new(&source).file_stem().unwrap_or_default().display();
            let values: String = names().map(|name| format!(".{name}-{{{name}}}")).collect();
            format!("{stem}.{}{values}.{}", options.entry_point, if command.wants_spirv() { "spv" } else { "cso" })
        });
        let header = companion(shader.header.as_ref(), manifest.header, &bytecode, "h");
        let reflection = companion(shader.reflection.as_ref(), manifest.reflection, &bytecode, "json");
        let mut patterns = vec![(Product::Bytecode, bytecode)];
        patterns.extend(header.map(|pattern| (Product::Header, pattern)));
        patterns.extend(reflection.map(|pattern| (Product::Reflection, pattern)));
        let variable = shader.variable.clone().or(command.variable.clone()).unwrap_or_else(|| {
            let values: String = names().map(|name| format!("_{name}_{{{name}}}")).collect();
            header::default_variable(Some(&options)) + &values
        });

        let Command { defines, include_folders, parts, style, .. } = &command;
        let settings = hash(format!("{:?}", (&source, &options, defines, include_folders, parts, style)).as_bytes());
        let made = Self { source, command, options, patterns, variable, macros, exclusions, count, settings };
        made.check_patterns().map(|()| made)
    }

    fn check_patterns(&self) -> Result<(), String> {
        let first = self.jobs().next().ok_or("'exclude' leaves it no permutation")?;
        let mut patterns = self.patterns.iter().map(|(_, pattern)| pattern).chain([&self.variable]);
        match patterns.find(|pattern| first.fill(pattern, header::identifier).contains(['{', '}'])) {
            Some(pattern) => Err(format!("'{pattern}' has braces around something that is no permuted macro")),
            None => Ok(()),
        }
    }

    /// Macros go by name, and the last runs fastest.
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        (0..self.count).filter_map(|number| self.job(number))
    }

    fn job(&self, mut number: usize) -> Option<Job<'_>> {
        let (mut values, mut defines) = (Vec::new(), Vec::new());
        for Macro { name, values: all, undefined } in self.macros.iter().rev() {
            let value = &all[number % all.len()];
            number /= all.len();
            values.insert(0, value.as_str());
            if !undefined.contains(value) {
                defines.insert(0, (name.as_str(), value.as_str()));
            }
        }
        let is_met = |(index, excluded): &Condition| excluded.iter().any(|value| value == values[*index]);
        let is_excluded = self.exclusions.iter().any(|conditions| conditions.iter().all(is_met));
        if is_excluded { None } else { Some(Job { shader: self, values, defines }) }
    }
}

impl Job<'_> {
    fn fill(&self, pattern: &str, spell: impl Fn(&str) -> String) -> String {
        let macros = self.shader.macros.iter().zip(&self.values);
        macros.fold(pattern.into(), |text, (it, value)| text.replace(&format!("{{{}}}", it.name), &spell(value)))
    }

    /// Their names are within the output folder. The bytecode is first.
    pub fn outputs(&self) -> impl Iterator<Item = (Product, String)> {
        let spell = |value: &str| value.replace(|it: char| !it.is_alphanumeric() && !matches!(it, '-' | '.'), "_");
        self.shader.patterns.iter().map(move |(product, pattern)| (*product, self.fill(pattern, spell)))
    }

    pub fn variable(&self) -> String {
        self.fill(&self.shader.variable, header::identifier)
    }
}
