//! Declares the variables that signature rows live in: built-ins, and the others at their locations.

use hlslc_interface::{
    ComponentType, Interface, Interpolation, Precision, Row, Signature, SystemValue, Varying, VaryingArray, VaryingId,
    VaryingRegister,
};
use hlslc_ir::VaryingComponent;
use hlslc_target::Stage;
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::built_ins::{self, Shape, vertices};
use super::locations::{Locations, spelling};
use crate::extensions::{BARYCENTRICS, DEMOTE, HLSL_FUNCTIONALITY};
use crate::options::Options;
use crate::path::{MatrixRow, Path};
use crate::writer::{Id, Kind, Writer};

#[derive(Clone, Copy)]
struct Port {
    variable: Id,
    kind: Kind,
    shape: Shape,
}

pub struct Ports<'a> {
    interface: &'a Interface,
    options: &'a Options<'a>,
    locations: Locations,
    /// By signature, then by row.
    rows: [Vec<Option<Port>>; 3],
    built_ins: Vec<(BuiltIn, StorageClass, Id)>,
}

fn class_of(stage: Stage, signature: Signature) -> StorageClass {
    let is_output = signature == Signature::Output || signature == Signature::PatchConstant && stage != Stage::Domain;
    if is_output { StorageClass::Output } else { StorageClass::Input }
}

fn data_kind(stage: Stage, signature: Signature, row: &Varying) -> Kind {
    let is_outer = matches!((stage, signature), (Stage::Vertex, Signature::Input) | (Stage::Pixel, Signature::Output));
    match row.component_type {
        // Rows that share a register between two stages must have one type.
        _ if !is_outer && row.stated_register != VaryingRegister::Unassigned => Kind::Float,
        ComponentType::Float => Kind::Float,
        ComponentType::Int => Kind::Int,
        ComponentType::Uint => Kind::Uint,
        ComponentType::Uint16 => Kind::Uint16,
        ComponentType::Int16 => Kind::Int16,
        ComponentType::Float16 => Kind::Half,
        ComponentType::Uint64 => Kind::Uint64,
        ComponentType::Int64 => Kind::Int64,
        ComponentType::Double => Kind::Double,
    }
}

fn is_matrix(whole: VaryingArray, kind: Kind) -> bool {
    whole.vectors > 1 && kind.is_float()
}

/// The length of the array, unless the rows are those of one matrix.
fn length(whole: VaryingArray) -> Option<u32> {
    let length = whole.rows / u32::from(whole.vectors);
    if length > 1 || whole.vectors == 1 { Some(length) } else { None }
}

fn whole_type(writer: &mut Writer, whole: VaryingArray, kind: Kind, width: u8) -> Id {
    let vector = writer.numeric(kind, width.into());
    let element = match whole.vectors {
        1 => vector,
        count if is_matrix(whole, kind) => writer.matrix(kind, count, width),
        count => writer.array(vector, count.into()),
    };
    length(whole).map_or(element, |length| writer.array(element, length))
}

/// Only floats can be interpolated, but an output may say anything.
fn decorate_interpolation(writer: &mut Writer, port: Port, row: &Varying, is_as_stated: bool) {
    let decorations: &[Decoration] = match row.interpolation {
        _ if port.kind == Kind::Bool => &[],
        _ if !is_as_stated && (!row.component_type.is_interpolated() || !port.kind.is_float()) => &[Decoration::Flat],
        Interpolation::Constant => &[Decoration::Flat],
        Interpolation::Linear => &[],
        Interpolation::Centroid => &[Decoration::Centroid],
        Interpolation::Sample => &[Decoration::Sample],
        Interpolation::NoPerspective => &[Decoration::NoPerspective],
        Interpolation::NoPerspectiveCentroid => &[Decoration::NoPerspective, Decoration::Centroid],
        Interpolation::NoPerspectiveSample => &[Decoration::NoPerspective, Decoration::Sample],
    };
    if decorations.contains(&Decoration::Sample) {
        writer.require(Capability::SampleRateShading);
    }
    // Which built-in holds barycentrics says whether they have perspective.
    let is_said = |decoration| decoration == Decoration::NoPerspective && row.system_value == SystemValue::Barycentrics;
    decorations
        .iter()
        .filter(|&&it| !is_said(it))
        .for_each(|&decoration| writer.decorate(port.variable, decoration, &[]));
}

impl<'a> Ports<'a> {
    pub fn new(interface: &'a Interface, options: &'a Options<'a>, locations: Locations) -> Self {
        Self { interface, options, locations, rows: Default::default(), built_ins: Vec::new() }
    }

    /// The path to a component. `vertex` counts only for the rows of a primitive or patch.
    pub fn path(&mut self, writer: &mut Writer, place: VaryingComponent, vertex: Id) -> Path {
        let VaryingComponent { signature, varying, component } = place;
        let (interface, row) = (self.interface, &self.interface.varyings(signature)[varying]);
        let whole = self.whole(signature, row);
        let (first, rows) = (whole.map_or(varying, |whole| whole.first), &mut self.rows[signature as usize]);
        rows.resize(interface.varyings(signature).len(), None);
        let Port { variable, kind, shape } = rows[first.index()].unwrap_or_else(|| {
            let port = self.declare(writer, signature, first);
            *self.rows[signature as usize][first.index()].insert(port)
        });
        let mut path = Path::scalar(class_of(interface.profile.stage, signature), kind, &[variable]);
        path.chain.extend(vertices(interface, signature, row).map(|_| vertex));
        if let Some(whole) = whole {
            let (position, vectors) = ((varying.index() - first.index()) as u32, u32::from(whole.vectors));
            if length(whole).is_some() {
                path.chain.push(writer.uint(position / vectors));
            }
            if vectors > 1 {
                path.chain.push(writer.uint(position % vectors));
            }
            if is_matrix(whole, kind) {
                path.matrix_row = Some(MatrixRow { row: (position % vectors) as u8, rows: whole.vectors });
            }
        }
        match shape {
            Shape::Vector(width) => (path.width, path.lane) = (width, component.min(width - 1)),
            Shape::Array { length, first } => {
                path.chain.push(writer.uint((first + u32::from(component)).min(length - 1)))
            }
        }
        path
    }

    /// A scalar built-in that no row need stand for.
    pub fn scalar_built_in(&mut self, writer: &mut Writer, built_in: BuiltIn, class: StorageClass, kind: Kind) -> Path {
        let ty = writer.numeric(kind, 1);
        let (variable, is_new) = self.built_in_variable(writer, built_in, class, ty);
        if is_new && (self.interface.profile.stage, class, kind) == (Stage::Pixel, StorageClass::Input, Kind::Uint) {
            writer.decorate(variable, Decoration::Flat, &[]);
        }
        let mut path = Path::scalar(class, kind, &[variable]);
        path.is_read_only &= !self.interface.profile.stage.traces_rays();
        path
    }

    /// The path to an element of an array of vectors that is a built-in output, and that no row stands for.
    pub fn built_in_element(
        &mut self,
        writer: &mut Writer,
        built_in: BuiltIn,
        (length, width): (u32, u8),
        index: Id,
    ) -> Path {
        let element = writer.numeric(Kind::Uint, width.into());
        let ty = writer.array(element, length);
        let (variable, _) = self.built_in_variable(writer, built_in, StorageClass::Output, ty);
        Path { width, ..Path::scalar(StorageClass::Output, Kind::Uint, &[variable, index]) }
    }

    /// The variable of a built-in, and whether it is new.
    pub fn built_in_variable(
        &mut self,
        writer: &mut Writer,
        built_in: BuiltIn,
        class: StorageClass,
        ty: Id,
    ) -> (Id, bool) {
        if let Some(known) = self.built_ins.iter().find(|known| (known.0, known.1) == (built_in, class)) {
            return (known.2, false);
        }
        let variable = writer.variable(class, ty, None);
        built_ins::require(writer, built_in, self.interface.profile.stage);
        writer.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
        // A stage of ray tracing may go on in another wave.
        let stage = self.interface.profile.stage;
        let is_volatile = match built_in {
            BuiltIn::HelperInvocation => DEMOTE.is_core_in(writer.version),
            BuiltIn::RayTmaxKHR => stage == Stage::Intersection,
            BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => stage.traces_rays() && stage != Stage::AnyHit,
            _ => false,
        };
        if is_volatile {
            writer.decorate(variable, Decoration::Volatile, &[]);
        }
        self.built_ins.push((built_in, class, variable));
        (variable, true)
    }

    /// The array or matrix whose one variable holds a row. With Direct3D's conventions each row has its own.
    fn whole(&self, signature: Signature, row: &Varying) -> Option<VaryingArray> {
        let is_apart =
            || self.options.is_direct3d || built_ins::of_row(self.interface, self.options, signature, row).is_some();
        if row.array.is_none() || is_apart() { None } else { row.array }
    }

    fn declare(&mut self, writer: &mut Writer, signature: Signature, id: VaryingId) -> Port {
        let (interface, options, stage) = (self.interface, self.options, self.interface.profile.stage);
        let (row, class) = (&interface.varyings(signature)[id], class_of(stage, signature));
        let built_in = built_ins::of_row(interface, options, signature, row);
        let (kind, shape) =
            built_in.map_or((data_kind(stage, signature, row), Shape::Vector(row.components)), |it| (it.1, it.2));
        if kind.size() == 2 {
            writer.require_16_bit_storage(Capability::StorageInputOutput16);
        }
        let whole = self.whole(signature, row);
        let ty = match (shape, whole, writer.numeric(kind, 1)) {
            (Shape::Vector(width), Some(whole), _) => whole_type(writer, whole, kind, width),
            (Shape::Vector(width), ..) => writer.numeric(kind, width.into()),
            (Shape::Array { length, .. }, _, scalar) => writer.array(scalar, length),
        };
        let ty = vertices(interface, signature, row).map_or(ty, |count| writer.array(ty, count));
        let (variable, is_new) = match built_in {
            Some((built_in, ..)) => self.built_in_variable(writer, built_in, class, ty),
            None => (writer.variable(class, ty, None), true),
        };
        let port = Port { variable, kind, shape };
        if is_new {
            self.decorate(writer, port, signature, id, built_in.is_some());
        }
        port
    }

    fn decorate(&self, writer: &mut Writer, port: Port, signature: Signature, id: VaryingId, is_built_in: bool) {
        let (row, options, stage) =
            (Row::stated(&self.interface.varyings(signature)[id]), self.options, self.interface.profile.stage);
        let (variable, class) = (port.variable, class_of(stage, signature));
        let direction = if class == StorageClass::Input { "in" } else { "out" };
        let is_direct3d = options.is_direct3d;
        let semantic = if is_direct3d { format!("{}{}", row.semantic, row.semantic_index) } else { spelling(&row) };
        writer.name(variable, &format!("{direction}.var.{semantic}"));
        if options.settings.reflect {
            writer.extend(HLSL_FUNCTIONALITY);
            writer.decorate_with_text(variable, Decoration::UserSemantic, &semantic);
        }
        if !is_built_in {
            writer.decorate(variable, Decoration::Location, &[self.locations[signature as usize][id.index()]]);
        }
        if !is_built_in && row.precision != Precision::Full && !options.is_translation {
            writer.decorate(variable, Decoration::RelaxedPrecision, &[]);
        }
        if !is_built_in && row.first_lane() > 0 {
            writer.decorate(variable, Decoration::Component, &[row.first_lane().into()]);
        }
        if row.is_per_vertex {
            writer.require_extension(BARYCENTRICS, Capability::FragmentBarycentricKHR);
            writer.decorate(variable, Decoration::PerVertexKHR, &[]);
        }
        if signature == Signature::PatchConstant {
            let decoration = if stage == Stage::Mesh { Decoration::PerPrimitiveEXT } else { Decoration::Patch };
            writer.decorate(variable, decoration, &[]);
        }
        if row.stream > 0 {
            writer.require(Capability::GeometryStreams);
            writer.decorate(variable, Decoration::Stream, &[row.stream.into()]);
        }
        if let Some(index) = options.stated_at(row.ordinal).index {
            writer.decorate(variable, Decoration::Index, &[index]);
        }
        // Only a pixel shader's count, but DXC marks a vertex shader's too.
        let is_marked_output = matches!((stage, signature), (Stage::Vertex | Stage::Mesh, Signature::Output))
            && !is_direct3d
            && !is_built_in;
        if (stage, signature) == (Stage::Pixel, Signature::Input) || is_marked_output {
            decorate_interpolation(writer, port, &row, is_marked_output && self.interface.profile.is_model_6());
        }
    }
}
