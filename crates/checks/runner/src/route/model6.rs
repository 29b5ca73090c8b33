//! The route of Shader Model 6, through DXC's command line.

use hlslc_target::Profile;

use super::reflect::{self, CLASS_SHIFT};
use super::{Job, Module, Route};
use crate::compile::{SOURCE_NAME, dxc_words};
use crate::dxc::Dxc;
use crate::outcome::Result;
use crate::script::{Code, Shader, Target};

pub struct Model6(pub Dxc);

impl Route for Model6 {
    fn target(&self) -> Target {
        Target::Model6
    }

    fn build(&self, job: &Job<'_>) -> Result<Vec<Module>> {
        let module = |(set, shader): (u32, &&Shader)| {
            let Code::Source(text) = &shader.code else { return Err("bytecode has no Shader Model 6".into()) };
            let profile = Profile::new(shader.stage, job.model);
            let mut words = dxc_words(profile, job.requirements, Target::Model6);
            // In the order of `reflect::CLASSES`.
            for (number, letter) in (0_u32..).zip("btsu".chars()) {
                words.extend([format!("-fvk-{letter}-shift"), (number << CLASS_SHIFT).to_string(), "all".into()]);
            }
            words.push("-fvk-auto-shift-bindings".into());
            let bytes = self.0.compile(&[(SOURCE_NAME, text)], &words);
            let bytes = bytes.map_err(|error| format!("the {profile} shader does not compile:\n{error}"))?;
            reflect::module(shader.stage, &bytes, set, job.host.samples)
        };
        reflect::linked((0..).zip(job.shaders).map(module).collect::<Result<_>>()?)
    }
}
