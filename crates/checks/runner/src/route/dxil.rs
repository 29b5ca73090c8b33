//! The route through DXIL, which hlslc or another compiler writes, and hlslc's lifter or libvkd3d-shader reads.

use hlslc::VulkanVersion;
use hlslc_target::{Profile, Stage};

use super::{HEAP_SPACE, Host, Job, Module, Route, Vkd3d, own, reflect};
use crate::compile::{SOURCE_NAME, dxc_words};
use crate::dxc::Dxc;
use crate::outcome::Result;
use crate::script::{Code, Shader, Target};

pub struct Dxil {
    pub compiler: Dxc,
    /// What reads the DXIL, if hlslc does not.
    pub via: Option<Vkd3d>,
}

impl Dxil {
    /// As [`Route::build`], for shaders that are compiled already.
    pub(crate) fn translate(&self, stages: &[(Stage, Vec<u8>)], host: Host<'_>) -> Result<Vec<Module>> {
        if let Some(vkd3d) = &self.via {
            return vkd3d.translate(stages, host);
        }
        let mut options = own::options();
        [options.resource_heap_binding, options.sampler_heap_binding, options.counter_heap_binding] =
            [0, 1, 2].map(|binding| Some((binding, HEAP_SPACE)));
        if stages.iter().any(|(stage, _)| stage.makes_meshes() || stage.traces_rays()) {
            options.environment = VulkanVersion::V1_3;
        }
        let module = |(set, (stage, dxil)): (u32, &(Stage, Vec<u8>))| {
            reflect::module(*stage, &own::translate(dxil, &options)?, set, host.samples)
        };
        (0..).zip(stages).map(module).collect()
    }
}

impl Route for Dxil {
    fn target(&self) -> Target {
        Target::Dxil
    }

    fn build(&self, job: &Job<'_>) -> Result<Vec<Module>> {
        let compile = |shader: &&Shader| {
            let profile = Profile::new(shader.stage, job.model);
            let dxil = match &shader.code {
                Code::Bytecode(bytes) => Ok(bytes.clone()),
                Code::Source(text) => {
                    self.compiler.compile(&[(SOURCE_NAME, text)], &dxc_words(profile, job.requirements, Target::Dxil))
                }
            };
            Ok((shader.stage, dxil.map_err(|error| format!("the {profile} shader does not compile:\n{error}"))?))
        };
        self.translate(&job.shaders.iter().map(compile).collect::<Result<Vec<_>>>()?, job.host)
    }
}
