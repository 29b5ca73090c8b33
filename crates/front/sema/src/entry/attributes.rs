//! The attributes of an entry point. fxc looks only at those of the stage that it compiles.

use std::ops::RangeInclusive;

use hlslc_base::{Interner, Location, Symbol};
use hlslc_diagnostics::message::spirv::ignored_wave_size;
use hlslc_diagnostics::{Diagnostic, Diagnostics};
use hlslc_interface::{Domain, Partitioning, TessellatorOutput, WaveSize};
use hlslc_target::{Model, Stage};

use crate::builtins::attribute::{
    CLIP_PLANES, DOMAIN, EARLY_DEPTH_STENCIL, INCLUDE_HELPER_LANES, INSTANCE, MAX_TESSELLATION_FACTOR,
    MAX_VERTEX_COUNT, NUM_THREADS, OUTPUT_CONTROL_POINTS, OUTPUT_TOPOLOGY, Optional, PARTITIONING,
    PATCH_CONSTANT_FUNCTION, ROOT_SIGNATURE, Required, SHADER, WAVE_SIZE, of_stage,
};
use crate::builtins::need::Need;
use crate::constant;
use crate::options::Options;
use crate::report::{Checked, message};
use crate::tree::{Attribute, ExpressionId, ExpressionKind, FunctionId, Modifiers, Program, VariableId};
use crate::types::{Numeric, Shape, TypeId};

const DOMAINS: &[(&str, Domain)] = &[("isoline", Domain::Isoline), ("tri", Domain::Triangle), ("quad", Domain::Quad)];
const PARTITIONINGS: &[(&str, Partitioning)] = &[
    ("integer", Partitioning::Integer),
    ("pow2", Partitioning::PowerOfTwo),
    ("fractional_odd", Partitioning::FractionalOdd),
    ("fractional_even", Partitioning::FractionalEven),
];
const TOPOLOGIES: &[(&str, TessellatorOutput)] = &[
    ("point", TessellatorOutput::Point),
    ("line", TessellatorOutput::Line),
    ("triangle_cw", TessellatorOutput::TriangleClockwise),
    ("triangle_ccw", TessellatorOutput::TriangleCounterclockwise),
];
/// Each with the vertices of a primitive. DXIL has no points, and DXC leaves its topology undefined for them.
const MESH_TOPOLOGIES: &[(&str, u32)] = &[("point", 1), ("line", 2), ("triangle", 3)];

const MOST_THREADS_IN_Z: u32 = 64;
const MOST_MESH_THREADS: u32 = 128;
const MOST_VERTICES: u32 = 1024;
const MOST_INSTANCES: u32 = 32;
const MOST_CONTROL_POINTS: u32 = 32;
const TESSELLATION_FACTORS: RangeInclusive<f64> = 1.0..=64.0;
const MOST_CLIP_PLANES: usize = 6;
const WAVE_SIZES: RangeInclusive<u32> = 4..=128;

/// The attributes that apply to the profile's stage. Those that the stage requires are present and in range.
#[derive(Clone, Debug, Default)]
pub struct EntryAttributes {
    pub thread_group_size: Option<[u32; 3]>,
    pub wave_size: Option<WaveSize>,
    pub waves_include_helpers: bool,
    pub max_vertex_count: Option<u32>,
    pub instance_count: Option<u32>,
    pub domain: Option<Domain>,
    pub partitioning: Option<Partitioning>,
    pub output_topology: Option<TessellatorOutput>,
    /// The vertices of each primitive of a mesh.
    pub mesh_corners: Option<u32>,
    pub output_control_points: Option<u32>,
    pub patch_constant_function: Option<FunctionId>,
    pub max_tessellation_factor: Option<f32>,
    pub early_depth_stencil: bool,
    pub root_signature: Option<(Symbol, Location)>,
    /// Each is a `float4`.
    pub clip_planes: Vec<ExpressionId>,
}

pub fn parse(reader: &mut Reader) -> Checked<EntryAttributes> {
    let mut parsed = EntryAttributes::default();
    if reader.options.language.has_dxil_attributes {
        reader.check_stage()?;
    }
    if let Some(attribute) = reader.optional(ROOT_SIGNATURE) {
        parsed.root_signature = Some((reader.text(attribute)?, attribute.location));
    }
    if Need::Dxc.is_known(reader.options) {
        parsed.wave_size = reader.find(WAVE_SIZE).map(|attribute| reader.wave_size(attribute)).transpose()?;
        if reader.options.language.has_dxil_attributes {
            reader.check_wave_sizes(parsed.wave_size)?;
        }
        parsed.waves_include_helpers = reader.find(INCLUDE_HELPER_LANES).is_some();
    }
    match reader.options.profile.stage {
        Stage::Compute | Stage::Amplification => parsed.thread_group_size = Some(reader.thread_group_size()?),
        Stage::Mesh => {
            parsed.thread_group_size = Some(reader.thread_group_size()?);
            parsed.mesh_corners = Some(reader.choice(OUTPUT_TOPOLOGY, MESH_TOPOLOGIES)?);
        }
        Stage::Pixel => parsed.early_depth_stencil = reader.optional(EARLY_DEPTH_STENCIL).is_some(),
        Stage::Vertex => parsed.clip_planes = reader.clip_planes()?,
        Stage::Geometry => {
            let count = reader.required(MAX_VERTEX_COUNT)?;
            let least = u32::from(!reader.options.language.has_dxil_attributes);
            parsed.max_vertex_count = Some(reader.count(count, least..=reader.limit(MOST_VERTICES))?);
            if let Some(attribute) = reader.optional(INSTANCE) {
                if !reader.options.language.has_instancing {
                    reader.diagnostics.push(message::no_instancing(attribute.location, reader.options.profile));
                }
                parsed.instance_count = Some(reader.count(attribute, 1..=reader.limit(MOST_INSTANCES))?);
            }
        }
        Stage::Domain => parsed.domain = Some(reader.choice(DOMAIN, DOMAINS)?),
        Stage::Hull => reader.hull(&mut parsed)?,
        _ => {}
    }
    Ok(parsed)
}

/// A function that is being taken as an entry point.
pub struct Reader<'a> {
    pub program: &'a Program,
    pub names: &'a Interner,
    pub function: FunctionId,
    pub options: &'a Options,
    pub diagnostics: &'a mut Diagnostics,
}

impl<'a> Reader<'a> {
    fn find(&self, name: &str) -> Option<Attribute> {
        let all = &self.program[self.program[self.function].attributes];
        all.iter().find(|attribute| self.names[attribute.name].eq_ignore_ascii_case(name)).copied()
    }

    /// Warns of the attributes that mean nothing on a function which the entry point reaches.
    pub fn check_names(&mut self, function: FunctionId) {
        let known = if function == self.function { of_stage(self.options.profile.stage) } else { &[] };
        for attribute in &self.program[self.program[function].attributes] {
            let name = &self.names[attribute.name];
            let is_of_dxc = || [SHADER, WAVE_SIZE, INCLUDE_HELPER_LANES].iter().any(|it| it.eq_ignore_ascii_case(name));
            if name != ROOT_SIGNATURE.0 && !known.contains(&name) && !(Need::Dxc.is_known(self.options) && is_of_dxc())
            {
                self.diagnostics.push(message::foreign_attribute(attribute.location, name));
            }
        }
    }

    /// DXC only warns of a partitioning or a topology that is out of place.
    fn check_stage(&mut self) -> Checked<()> {
        let (stage, own) = (self.options.profile.stage, of_stage(self.options.profile.stage));
        if let Some(attribute) = self.find(SHADER)
            && !Stage::NAMED.contains(&(&self.names[self.text(attribute)?], stage))
        {
            return self.invalid(attribute, message::attribute_of_other_stage);
        }
        if stage == Stage::Library {
            return Ok(());
        }
        let others = [Stage::Hull, Stage::Geometry, Stage::Pixel, Stage::Compute].into_iter().flat_map(of_stage);
        let mut foreign =
            others.filter(|name| !own.contains(name) && ![PARTITIONING.0, OUTPUT_TOPOLOGY.0].contains(name));
        match foreign.find_map(|name| self.find(name)) {
            Some(attribute) => self.invalid(attribute, message::attribute_of_other_stage),
            None => Ok(()),
        }
    }

    fn required(&mut self, Required(name, missing): Required) -> Checked<Attribute> {
        let function = &self.program[self.function];
        let Some(attribute) = self.find(name) else {
            return Err(self.diagnostics.fail(missing(function.location, self.names[function.name].into(), name)));
        };
        if &self.names[attribute.name] != name {
            self.diagnostics.push(message::misspelt_attribute(attribute.location, &self.names[attribute.name], name));
        }
        Ok(attribute)
    }

    fn optional(&mut self, Optional(name, need): Optional) -> Option<Attribute> {
        let attribute = self.find(name)?;
        if !need.is_met(self.options) {
            self.diagnostics.push(message::ignored_attribute(attribute.location, name, self.options.profile));
            return None;
        }
        Some(attribute)
    }

    #[cold]
    fn invalid<T>(&mut self, attribute: Attribute, row: impl FnOnce(Location, &'a str) -> Diagnostic) -> Checked<T> {
        Err(self.diagnostics.fail(row(attribute.location, &self.names[attribute.name])))
    }

    fn only_argument(&self, attribute: Attribute) -> Option<ExpressionId> {
        if let [argument] = self.program[attribute.arguments] { Some(argument) } else { None }
    }

    fn scalar(&self, argument: ExpressionId) -> Option<(f64, Numeric)> {
        let numeric @ Numeric { shape: Shape::Scalar, .. } = self.program.type_of(argument).numeric()? else {
            return None;
        };
        Some((constant::float(self.program.constant(argument)?[0], numeric.scalar), numeric))
    }

    fn integer(&self, argument: ExpressionId, range: RangeInclusive<u32>) -> Option<u32> {
        let (value, numeric) = self.scalar(argument)?;
        let is_valid = numeric.scalar.is_integer() && value >= 0.0 && range.contains(&(value as u32));
        if is_valid { Some(value as u32) } else { None }
    }

    /// With DXC's SPIR-V only the device has Direct3D's limit.
    fn limit(&self, of_direct3d: u32) -> u32 {
        if self.options.language.has_vulkan_limits { i32::MAX as u32 } else { of_direct3d }
    }

    fn count(&mut self, attribute: Attribute, range: RangeInclusive<u32>) -> Checked<u32> {
        let count = self.only_argument(attribute).and_then(|argument| self.integer(argument, range.clone()));
        let row = if self.options.profile.stage == Stage::Geometry {
            message::geometry_count
        } else {
            message::attribute_takes_count
        };
        let row = |at, name| row(at, name, range.start(), range.end());
        count.map_or_else(|| self.invalid(attribute, row), Ok)
    }

    fn text(&mut self, attribute: Attribute) -> Checked<Symbol> {
        match self.only_argument(attribute).map(|argument| self.program[argument].kind) {
            Some(ExpressionKind::String(text)) => Ok(text),
            _ => self.invalid(attribute, message::attribute_takes_string),
        }
    }

    fn choice<T: Copy>(&mut self, row: Required, choices: &[(&str, T)]) -> Checked<T> {
        let attribute = self.required(row)?;
        let text = &self.names[self.text(attribute)?];
        match choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(text)) {
            Some(&(known, choice)) => {
                if known != text {
                    self.diagnostics.push(message::misspelt_choice(attribute.location, text, known));
                }
                Ok(choice)
            }
            None => {
                let known: Vec<_> = choices.iter().map(|(known, _)| format!("\"{known}\"")).collect();
                self.invalid(attribute, |at, name| message::attribute_takes_choice(at, name, known.join(", ")))
            }
        }
    }

    fn thread_group_size(&mut self) -> Checked<[u32; 3]> {
        let attribute = self.required(NUM_THREADS)?;
        let (most, most_in_z) = match self.options.language.most_threads {
            most if self.options.language.has_vulkan_limits => (most, most),
            _ if self.options.profile.stage.makes_meshes() => (MOST_MESH_THREADS, MOST_MESH_THREADS),
            most => (most, MOST_THREADS_IN_Z),
        };
        let sizes = self.program[attribute.arguments].iter().map(|&argument| self.integer(argument, 0..=u32::MAX));
        match sizes.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y, z]) if z <= most_in_z && (1..=most).contains(&x.saturating_mul(y).saturating_mul(z)) => {
                Ok([x, y, z])
            }
            Some([_, _, _]) => {
                Err(self.diagnostics.fail(message::invalid_thread_group(attribute.location, most_in_z, most)))
            }
            _ => Err(self.diagnostics.fail(message::thread_group_arguments(attribute.location))),
        }
    }

    fn wave_size(&mut self, attribute: Attribute) -> Checked<WaveSize> {
        let arguments = &self.program[attribute.arguments];
        let since = if arguments.len() > 1 { Model::V6_8 } else { Model::V6_6 };
        if let Some(error) = Need::Model(since).unmet(self.options, WAVE_SIZE, attribute.location) {
            return Err(self.diagnostics.fail(error));
        } else if self.options.profile.stage != Stage::Compute {
            return self.invalid(attribute, message::wave_size_outside_compute);
        }
        let sizes: Option<Vec<_>> = arguments.iter().map(|&argument| self.integer(argument, WAVE_SIZES)).collect();
        let sizes = sizes.unwrap_or_default();
        let size = match sizes[..] {
            _ if !sizes.iter().all(|size| size.is_power_of_two()) => None,
            [only] => Some(WaveSize { least: only, most: only, preferred: None }),
            [least, most] if least < most => Some(WaveSize { least, most, preferred: None }),
            [least, most, preferred] if least < most && (least..=most).contains(&preferred) => {
                Some(WaveSize { least, most, preferred: Some(preferred) })
            }
            _ => None,
        };
        if size.is_some() && self.options.language.has_vulkan_limits {
            self.diagnostics.push(ignored_wave_size(attribute.location));
        }
        size.map_or_else(|| self.invalid(attribute, message::invalid_wave_size), Ok)
    }

    fn check_wave_sizes(&mut self, first: Option<WaveSize>) -> Checked<()> {
        let (program, names) = (self.program, self.names);
        let all = program[program[self.function].attributes].iter();
        for &later in all.filter(|it| names[it.name].eq_ignore_ascii_case(WAVE_SIZE)).skip(1) {
            if Some(self.wave_size(later)?) != first {
                return self.invalid(later, message::repeated_wave_size);
            }
        }
        Ok(())
    }

    fn clip_planes(&mut self) -> Checked<Vec<ExpressionId>> {
        let Some(attribute) = self.optional(CLIP_PLANES) else { return Ok(Vec::new()) };
        let planes = &self.program[attribute.arguments];
        if planes.len() > MOST_CLIP_PLANES || planes.iter().any(|&plane| self.program.type_of(plane) != TypeId::FLOAT4)
        {
            return self.invalid(attribute, message::invalid_clip_planes);
        }
        Ok(planes.to_vec())
    }

    fn hull(&mut self, parsed: &mut EntryAttributes) -> Checked<()> {
        let (domain, topology) = (self.choice(DOMAIN, DOMAINS)?, self.choice(OUTPUT_TOPOLOGY, TOPOLOGIES)?);
        let suits = topology == TessellatorOutput::Point
            || (topology == TessellatorOutput::Line) == (domain == Domain::Isoline);
        if !suits && !self.options.language.has_vulkan_limits {
            let attribute = self.required(OUTPUT_TOPOLOGY)?;
            return self.invalid(attribute, message::invalid_topology);
        }
        (parsed.domain, parsed.output_topology) = (Some(domain), Some(topology));
        parsed.partitioning = Some(self.choice(PARTITIONING, PARTITIONINGS)?);
        let control_points = self.required(OUTPUT_CONTROL_POINTS)?;
        let least = u32::from(self.options.language.has_dxil_attributes);
        parsed.output_control_points = Some(self.count(control_points, least..=MOST_CONTROL_POINTS)?);
        parsed.patch_constant_function = Some(self.patch_constant_function()?);
        if let Some(attribute) = self.optional(MAX_TESSELLATION_FACTOR) {
            parsed.max_tessellation_factor =
                match self.only_argument(attribute).and_then(|argument| self.scalar(argument)) {
                    // fxc passes over a factor that is not written as a float.
                    Some((_, numeric)) if numeric.scalar.is_integer() && !self.options.language.has_dxil_attributes => {
                        self.diagnostics
                            .push(message::foreign_attribute(attribute.location, MAX_TESSELLATION_FACTOR.0));
                        None
                    }
                    Some((factor, _)) if TESSELLATION_FACTORS.contains(&factor) => Some(factor as f32),
                    Some(_) if self.options.language.has_vulkan_limits => None,
                    _ => return self.invalid(attribute, message::invalid_tessellation_factor),
                };
        }
        Ok(())
    }

    fn patch_constant_function(&mut self) -> Checked<FunctionId> {
        let (program, attribute) = (self.program, self.required(PATCH_CONSTANT_FUNCTION)?);
        let name = &self.names[self.text(attribute)?];
        let is_uniform = |parameter: &VariableId| program[*parameter].modifiers.contains(Modifiers::UNIFORM);
        match program.find_function(self.names, name) {
            Some(id) if id != self.function && !program[program[id].parameters].iter().any(is_uniform) => Ok(id),
            _ => self.invalid(attribute, message::invalid_patch_function),
        }
    }
}
