//! The attributes of an entry point. fxc looks only at those of the stage that it compiles.

use std::ops::RangeInclusive;

use hlslc_base::intern::{Interner, Symbol};
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_interface::{Domain, Partitioning, TessellatorOutput};
use hlslc_target::{Model, Profile, Stage};

use super::find_function;
use crate::constant;
use crate::tree::{
    Attribute, EntryAttributes, ExpressionId, ExpressionKind, FunctionId, Modifiers, Program, VariableId,
};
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

const MOST_THREADS: u32 = 1024;
const MOST_THREADS_IN_Z: u32 = 64;
const MOST_THREADS_BEFORE_MODEL_5: u32 = 768;
const VERTEX_COUNTS: RangeInclusive<u32> = 1..=1024;
const INSTANCE_COUNTS: RangeInclusive<u32> = 1..=32;
const CONTROL_POINT_COUNTS: RangeInclusive<u32> = 0..=32;
const TESSELLATION_FACTORS: RangeInclusive<f64> = 1.0..=64.0;
const MOST_CLIP_PLANES: usize = 6;

type Parsed<T> = Result<T, Reported>;

pub fn parse(
    program: &Program,
    names: &Interner,
    function: FunctionId,
    profile: Profile,
    diagnostics: &mut Diagnostics,
) -> Parsed<EntryAttributes> {
    let mut reader = Reader { program, names, function, diagnostics };
    let mut parsed = EntryAttributes::default();
    if let Some(attribute) = reader.find("RootSignature") {
        parsed.root_signature = Some((reader.text(attribute)?, attribute.location));
    }
    match profile.stage {
        Stage::Compute => parsed.thread_group_size = Some(reader.thread_group_size(profile.model)?),
        Stage::Pixel => parsed.early_depth_stencil = reader.early_depth_stencil(profile),
        Stage::Vertex => parsed.clip_planes = reader.clip_planes()?,
        Stage::Geometry => {
            let count = reader.required("maxvertexcount", message::missing_vertex_count)?;
            parsed.max_vertex_count = Some(reader.count(count, VERTEX_COUNTS)?);
            parsed.instance_count =
                reader.find("instance").map(|found| reader.count(found, INSTANCE_COUNTS)).transpose()?;
        }
        Stage::Domain => parsed.domain = Some(reader.choice("domain", DOMAINS)?),
        Stage::Hull => reader.hull(&mut parsed)?,
        Stage::Effect | Stage::RootSignature | Stage::Library | Stage::Texture => {}
    }
    Ok(parsed)
}

struct Reader<'a> {
    program: &'a Program,
    names: &'a Interner,
    function: FunctionId,
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Reader<'a> {
    fn find(&self, name: &str) -> Option<Attribute> {
        let all = &self.program[self.program[self.function].attributes];
        all.iter().find(|attribute| self.names[attribute.name].eq_ignore_ascii_case(name)).copied()
    }

    fn required(&mut self, name: &'a str, missing: fn(Location, &'a str, &'a str) -> Diagnostic) -> Parsed<Attribute> {
        self.find(name).ok_or_else(|| {
            let function = &self.program[self.function];
            self.diagnostics.fail(missing(function.location, &self.names[function.name], name))
        })
    }

    #[cold]
    fn invalid<T>(&mut self, attribute: Attribute, row: impl FnOnce(Location, &'a str) -> Diagnostic) -> Parsed<T> {
        Err(self.diagnostics.fail(row(attribute.location, &self.names[attribute.name])))
    }

    fn only_argument(&self, attribute: Attribute) -> Option<ExpressionId> {
        if let [argument] = self.program[attribute.arguments] { Some(argument) } else { None }
    }

    fn scalar(&self, argument: ExpressionId) -> Option<(f64, Numeric)> {
        let numeric = self.program.type_of(argument).numeric().filter(|numeric| numeric.shape == Shape::Scalar)?;
        Some((constant::float(self.program.constant(argument)?[0], numeric.scalar), numeric))
    }

    fn integer(&self, argument: ExpressionId, range: RangeInclusive<u32>) -> Option<u32> {
        let (value, _) =
            self.scalar(argument).filter(|(value, numeric)| numeric.scalar.is_integer() && *value >= 0.0)?;
        Some(value as u32).filter(|value| range.contains(value))
    }

    fn count(&mut self, attribute: Attribute, range: RangeInclusive<u32>) -> Parsed<u32> {
        match self.only_argument(attribute).and_then(|argument| self.integer(argument, range.clone())) {
            Some(count) => Ok(count),
            None => {
                self.invalid(attribute, |at, name| message::attribute_takes_count(at, name, range.start(), range.end()))
            }
        }
    }

    fn text(&mut self, attribute: Attribute) -> Parsed<Symbol> {
        match self.only_argument(attribute).map(|argument| self.program[argument].kind) {
            Some(ExpressionKind::String(text)) => Ok(text),
            _ => self.invalid(attribute, message::attribute_takes_string),
        }
    }

    fn choice<T: Copy>(&mut self, name: &'a str, choices: &[(&str, T)]) -> Parsed<T> {
        let attribute = self.required(name, message::missing_attribute)?;
        let text = &self.names[self.text(attribute)?];
        match choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(text)) {
            Some(&(_, choice)) => Ok(choice),
            None => {
                let known: Vec<_> = choices.iter().map(|(known, _)| format!("\"{known}\"")).collect();
                self.invalid(attribute, |at, name| message::attribute_takes_choice(at, name, known.join(", ")))
            }
        }
    }

    fn thread_group_size(&mut self, model: Model) -> Parsed<[u32; 3]> {
        let attribute = self.required("numthreads", message::missing_thread_group)?;
        let most = if model < Model::V5_0 { MOST_THREADS_BEFORE_MODEL_5 } else { MOST_THREADS };
        let sizes = self.program[attribute.arguments].iter().map(|&argument| self.integer(argument, 1..=most));
        match sizes.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y, z]) if z <= MOST_THREADS_IN_Z && x * y * z <= most => Ok([x, y, z]),
            _ => Err(self.diagnostics.fail(message::invalid_thread_group(attribute.location, MOST_THREADS_IN_Z, most))),
        }
    }

    fn early_depth_stencil(&mut self, profile: Profile) -> bool {
        let Some(attribute) = self.find("earlydepthstencil") else { return false };
        if profile.model < Model::V5_0 {
            self.diagnostics.push(message::ignored_early_depth_stencil(attribute.location, profile));
        }
        profile.model >= Model::V5_0
    }

    fn clip_planes(&mut self) -> Parsed<Vec<ExpressionId>> {
        let Some(attribute) = self.find("clipplanes") else { return Ok(Vec::new()) };
        let planes = &self.program[attribute.arguments];
        if planes.len() > MOST_CLIP_PLANES || planes.iter().any(|&plane| self.program.type_of(plane) != TypeId::FLOAT4)
        {
            return self.invalid(attribute, message::invalid_clip_planes);
        }
        Ok(planes.to_vec())
    }

    fn hull(&mut self, parsed: &mut EntryAttributes) -> Parsed<()> {
        let (domain, topology) = (self.choice("domain", DOMAINS)?, self.choice("outputtopology", TOPOLOGIES)?);
        if topology != TessellatorOutput::Point && (topology == TessellatorOutput::Line) != (domain == Domain::Isoline)
        {
            let attribute = self.required("outputtopology", message::missing_attribute)?;
            return self.invalid(attribute, message::invalid_topology);
        }
        (parsed.domain, parsed.output_topology) = (Some(domain), Some(topology));
        parsed.partitioning = Some(self.choice("partitioning", PARTITIONINGS)?);
        let control_points = self.required("outputcontrolpoints", message::missing_attribute)?;
        parsed.output_control_points = Some(self.count(control_points, CONTROL_POINT_COUNTS)?);
        parsed.patch_constant_function = Some(self.patch_constant_function()?);
        if let Some(attribute) = self.find("maxtessfactor") {
            parsed.max_tessellation_factor =
                match self.only_argument(attribute).and_then(|argument| self.scalar(argument)) {
                    // fxc passes over a factor that is not written as a float.
                    Some((_, numeric)) if numeric.scalar.is_integer() => None,
                    Some((factor, _)) if TESSELLATION_FACTORS.contains(&factor) => Some(factor as f32),
                    _ => return self.invalid(attribute, message::invalid_tessellation_factor),
                };
        }
        Ok(())
    }

    fn patch_constant_function(&mut self) -> Parsed<FunctionId> {
        let (program, attribute) = (self.program, self.required("patchconstantfunc", message::missing_attribute)?);
        let name = &self.names[self.text(attribute)?];
        let is_uniform = |parameter: &VariableId| program[*parameter].modifiers.contains(Modifiers::UNIFORM);
        match find_function(program, self.names, name) {
            Some(function)
                if function != self.function && !program[program[function].parameters].iter().any(is_uniform) =>
            {
                Ok(function)
            }
            _ => self.invalid(attribute, message::invalid_patch_function),
        }
    }
}
