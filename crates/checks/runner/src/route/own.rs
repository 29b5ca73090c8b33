//! The routes that need nothing but hlslc: straight to SPIR-V, or through its bytecode and its lifter.

use hlslc::{BindingShift, SpirvOptions, VulkanVersion};

use super::reflect::{self, CLASS_SHIFT, CLASSES};
use super::{Job, Module, Route};
use crate::compile;
use crate::outcome::Result;
use crate::script::{Code, Target};

pub struct Own(pub Target);

impl Route for Own {
    fn target(&self) -> Target {
        self.0
    }

    fn build(&self, job: &Job<'_>) -> Result<Vec<Module>> {
        let mut options = options();
        match job.requirements.vulkan_layout() {
            Some(layout) => options.layout = layout,
            None => options.use_direct3d_conventions(),
        }
        // Bytecode links by register, so one shader that is given as bytecode takes its neighbours with it.
        let is_direct =
            self.0 == Target::SpirV && job.shaders.iter().all(|shader| matches!(shader.code, Code::Source(_)));
        let module = |(set, shader)| {
            let bytes = if is_direct {
                compile::output(shader, job.model, job.requirements, Some(&options))?
            } else {
                translate(&compile::output(shader, job.model, job.requirements, None)?, &options)?
            };
            reflect::module(shader.stage, &bytes, set, job.host.samples)
        };
        let modules = (0..).zip(job.shaders.iter().copied()).map(module).collect::<Result<Vec<_>>>()?;
        if is_direct { reflect::linked(modules) } else { Ok(modules) }
    }
}

/// Those with which a binding tells its register.
pub fn options() -> SpirvOptions {
    let mut options = SpirvOptions::default();
    let shift = |(number, class): (u32, _)| BindingShift::new(class, number << CLASS_SHIFT, None);
    options.shifts = (0..).zip(CLASSES).map(shift).collect();
    (options.environment, options.auto_shift_bindings) = (VulkanVersion::V1_1, true);
    options
}

pub fn translate(bytecode: &[u8], options: &SpirvOptions) -> Result<Vec<u8>> {
    Ok(hlslc::translate(bytecode, options).map_err(|error| format!("the shader does not translate:\n{error}"))?.bytes)
}
