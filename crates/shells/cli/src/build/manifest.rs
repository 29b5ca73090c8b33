//! Reads `shaders.toml`.

use std::path::PathBuf;

use serde::Deserialize;

use super::schema::Written;
use super::shader::{Job, Shader};

const VERSION: i64 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

/// Its paths are relative to its own folder.
pub struct Manifest {
    pub output: PathBuf,
    pub shaders: Vec<Shader>,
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
        Ok(Self { output: written.output.unwrap_or("build".into()), shaders })
    }

    /// In the manifest's order.
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> + Send {
        self.shaders.iter().flat_map(Shader::jobs)
    }

    /// The name of each file to write, within the output folder.
    pub fn outputs(&self) -> impl Iterator<Item = String> {
        self.jobs().flat_map(|job| Vec::from_iter(job.outputs().map(|(_, name)| name)))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;

    fn check(rest: &str, expected: Expect) {
        let manifest =
            Manifest::parse(&format!("version = 1\n[[shader]]\nsource = 'a/b.hlsl'\nprofile = 'ps_5_0'\n{rest}"));
        let outputs = manifest.map(|manifest| manifest.outputs().collect::<Vec<_>>().join(" "));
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
    fn an_exclusion_leaves_out_what_has_all_of_its_values() {
        check(
            "output = '{A}{B}'\npermutations = { A = [1, 2, 3], B = [false, true] }
             exclude = [{ A = [1, 2], B = true }, { A = 3, B = 0 }]",
            expect!["10 20 31"],
        );
    }

    #[test]
    fn headers_and_reflection_are_named_after_the_bytecode() {
        check("header = true\nreflection = 'r/b'", expect!["b.main.cso b.main.h r/b"]);
        check("output = 'b.{N}'\nreflection = true\npermutations = { N = [1.5] }", expect!["b.1.5 b.1.5.json"]);
    }

    #[test]
    fn mistakes_are_explained() {
        check(
            "permutations = { N = [1, 2] }\nexclude = [{ M = 1 }]",
            expect!["shader 1 (a/b.hlsl): 'exclude' names M, which is no permuted macro"],
        );
        check(
            "permutations = { N = [1, 2] }\nundefined = { N = 3 }",
            expect!["shader 1 (a/b.hlsl): 'undefined' names N = 3, which is not among its permutations"],
        );
        check("exclude = [{}]", expect!["shader 1 (a/b.hlsl): 'exclude' leaves it no permutation"]);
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
