//! A whole compiled shader, decoded.

use hlslc_container::signature::SignatureElement;
use hlslc_container::{Container, Cursor, Result, Tag, signature};
use hlslc_interface::{Properties, Prototype, Signature};
use hlslc_target::Stage;

use super::{Classes, Declaration, Features, GlobalFlags, Program, Reflection, Statistics, prototype};
use crate::d3d9::Level9;

/// The parts that are `None` are not in the container.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    pub program: Program,
    pub reflection: Option<Reflection>,
    pub inputs: Option<Vec<SignatureElement>>,
    pub outputs: Option<Vec<SignatureElement>>,
    pub patch_constants: Option<Vec<SignatureElement>>,
    pub classes: Option<Classes>,
    pub features: Features,
    pub statistics: Option<Statistics>,
    /// Of a library's function, only the first.
    pub level9: Option<Level9>,
    /// A library's function has this in place of signatures.
    pub prototype: Option<Prototype>,
}

impl Shader {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let container = Container::read(bytes)?;
        let program = Program::read(container.code()?)?;
        let signature = |signature| signature::read(&container, program.profile.stage, signature);
        let features = container.chunk(Tag::FEATURES).map(|chunk| Cursor::new(chunk, "the feature flags").word());
        let prototype = if program.profile.stage == Stage::Library { container.chunk(Tag::PROTOTYPE) } else { None };
        Ok(Self {
            reflection: container.chunk(Tag::RESOURCES).map(Reflection::read).transpose()?,
            inputs: signature(Signature::Input)?,
            outputs: signature(Signature::Output)?,
            patch_constants: signature(Signature::PatchConstant)?,
            classes: container.chunk(Tag::CLASSES).map(Classes::read).transpose()?,
            features: Features::from_bits_retain(features.transpose()?.unwrap_or(0)),
            statistics: container.chunk(Tag::STATISTICS).map(Statistics::read),
            level9: container.chunk(Tag::LEVEL_9).map(Level9::read).transpose()?,
            prototype: prototype.map(prototype::read).transpose()?,
            program,
        })
    }

    /// Whether a driver may reorder float arithmetic. It may if no global flags are declared.
    pub fn allows_refactoring(&self) -> bool {
        let forbids = |it: &Declaration| matches!(it, Declaration::GlobalFlags(flags) if !flags.contains(GlobalFlags::REFACTORING_ALLOWED));
        !self.program.declarations().any(forbids)
    }

    pub fn properties(&self) -> Properties {
        let (mut properties, mut stream) = (Properties::default(), 0);
        for declaration in self.program.declarations() {
            let (geometry, tessellation) = (&mut properties.geometry, &mut properties.tessellation);
            match *declaration {
                Declaration::GlobalFlags(flags) => {
                    properties.early_depth_stencil = flags.contains(GlobalFlags::EARLY_DEPTH_STENCIL);
                }
                Declaration::ThreadGroup(threads) => properties.threads = threads,
                Declaration::InputPrimitive(primitive) => geometry.input = primitive,
                Declaration::Stream(number) => stream = (number as usize).min(geometry.streams.len() - 1),
                Declaration::OutputTopology(topology) => geometry.streams[stream] = Some(topology),
                Declaration::MaxOutputVertices(count) => geometry.max_vertex_count = count,
                Declaration::GsInstances(count) => geometry.instances = Some(count),
                Declaration::InputControlPoints(count) => tessellation.input_control_points = count,
                Declaration::OutputControlPoints(count) => tessellation.output_control_points = count,
                Declaration::Domain(domain) => tessellation.domain = domain,
                Declaration::Partitioning(partitioning) => tessellation.partitioning = partitioning,
                Declaration::TessellatorOutput(output) => tessellation.output = output,
                Declaration::MaxTessFactor(factor) => tessellation.max_factor = Some(factor),
                _ => {}
            }
        }
        properties
    }
}
