//! Flattens a parameter into signature rows.

use hlslc_base::source::{Location, Ordinal};
use hlslc_diagnostics::message::interface::wrong_signature_type;
use hlslc_diagnostics::message::mesh::interpolated_primitive;
use hlslc_interface::{
    ComponentType, Encoding, Interpolation, Precision, Signature, Site, SystemValue, Varying, VaryingArray, VaryingId,
    interpret_semantic, is_system_semantic, split_semantic,
};
use hlslc_ir::{Phase, Type, VaryingComponent};
use hlslc_sema::describe;
use hlslc_sema::tree::{Modifiers, Semantic};
use hlslc_sema::types::{Contents, Majority, Numeric, ScalarType, TypeKind};
use hlslc_target::{Stage, Target};

use super::ports::{Declared, Port, Ports};
use super::system_values;
use crate::emit::Emitter;
use crate::error::{Result, fail, message};

/// No signature can pack more rows: four streams of 32 registers of four lanes.
const MOST_ROWS: usize = 512;
/// Variables need no packing, and only the device limits them.
const MOST_VARIABLE_ROWS: usize = 4096;

/// The semantic that applies, with the index of its next row.
#[derive(Clone, Copy)]
struct Current<'a> {
    name: &'a str,
    index: u32,
    spells_index: bool,
    has_rows: bool,
    is_centroid: bool,
    location: Location,
    ordinal: Ordinal,
}

impl<'a> Current<'a> {
    fn new(text: &'a str, Semantic { location, ordinal, .. }: Semantic, target: &Target) -> Self {
        const CENTROID: &str = "_centroid";
        let (text, is_centroid) = match text.split_at_checked(text.len().saturating_sub(CENTROID.len())) {
            Some((start, end)) if end.eq_ignore_ascii_case(CENTROID) && !target.varyings_are_elements => (start, true),
            _ => (text, false),
        };
        let (name, index) = split_semantic(text);
        Self { name, index, spells_index: name != text, has_rows: false, is_centroid, location, ordinal }
    }
}

/// Adds the rows of one parameter or result to a signature.
pub struct Rows<'a, 'b> {
    ports: &'b mut Ports,
    code: &'b mut Emitter<'a>,
    signature: Signature,
    site: Site,
    stream: u8,
    port: Port,
    semantic: Option<Current<'a>>,
    /// That of the next row, inside something that has a `[[vk::location]]`.
    stated_location: Option<u32>,
    /// An array or a struct has begun since the last row.
    starts_register: bool,
}

impl<'a, 'b> Rows<'a, 'b> {
    pub fn new(ports: &'b mut Ports, code: &'b mut Emitter<'a>, signature: Signature, site: Site) -> Self {
        let (stream, port, semantic, stated_location, starts_register) = Default::default();
        Self { ports, code, signature, site, stream, port, semantic, stated_location, starts_register }
    }

    pub fn outputs(ports: &'b mut Ports, code: &'b mut Emitter<'a>, stream: usize) -> Self {
        Self { stream: stream as u8, ..Self::new(ports, code, Signature::Output, Site::Output) }
    }

    pub fn declare(mut self, declared: Declared) -> Result<Port> {
        // The vertex of a primitive or a patch may share a register with an earlier parameter.
        self.visit(declared, self.site == Site::Vertex && self.code.types.array(declared.ty).is_none())?;
        Ok(self.port)
    }

    fn is_output(&self) -> bool {
        matches!(self.site, Site::Output | Site::PatchOutput)
    }

    fn visit(&mut self, declared: Declared, is_vertex: bool) -> Result<()> {
        self.code.spend(1)?;
        // The outermost semantic overrides those inside, and numbers all the rows.
        let (is_in_named, is_in_located) = (self.semantic.is_some(), self.stated_location.is_some());
        if is_in_named && let Some(inner) = declared.semantic {
            let row = if self.code.target.varyings_are_elements {
                message::overridden_field
            } else {
                message::overridden_semantic
            };
            self.code.object(row(inner.location));
        }
        self.semantic = self
            .semantic
            .or_else(|| declared.semantic.map(|it| Current::new(self.code.name(it.text), it, self.code.target)));
        let (types, (leaf, count)) = (self.code.types, self.code.types.innermost(declared.ty));
        if declared.stated_location.is_some() && (leaf.numeric().is_some() || !self.code.target.varyings_are_strict) {
            self.stated_location = declared.stated_location;
        }
        self.starts_register |= declared.ty.numeric().is_none() && types.object(declared.ty).is_none() && !is_vertex;
        match types.kind(leaf) {
            _ if !types.contents(leaf).contains(Contents::NUMBERS) => {
                self.port.extend((0..types.components(declared.ty)).map(|_| None));
            }
            TypeKind::Numeric(numeric) => self.numbers(declared, numeric, count)?,
            TypeKind::Struct(id) => {
                let before = self.code.interface.varyings(self.signature).len();
                for element in 0..count {
                    self.starts_register |= element > 0;
                    for index in 0..types.fields(leaf).len() as u32 {
                        let field = Declared::field(self.code.program, id, index);
                        let keeps_own = self.code.target.inner_interpolation_wins
                            && field.modifiers.intersects(Modifiers::INTERPOLATION);
                        self.visit(if keeps_own { field } else { inherit(field, declared.modifiers) }, false)?;
                    }
                }
                self.join_fields(before, count);
            }
            _ => unreachable!("only numbers and structs hold numbers"),
        }
        if !is_in_located {
            self.stated_location = None;
        }
        if !is_in_named {
            self.semantic = None;
        }
        Ok(())
    }

    /// Refers the rows from `first` on, which are those of `count` structs, to the rows of the first struct.
    fn join_fields(&mut self, first: usize, count: u32) {
        let added = &mut self.code.interface.varyings_mut(self.signature).raw_mut()[first..];
        let each = added.len() / count.max(1) as usize;
        for row in (each..added.len()).filter(|_| each > 0) {
            added[row].first_of_field = added[row % each].first_of_field.or(Some(VaryingId::new(first + row % each)));
        }
    }

    /// Adds the rows of `count` scalars, vectors or matrices.
    fn numbers(&mut self, declared: Declared, numeric: Numeric, count: u32) -> Result<()> {
        let are_variables = self.code.target.varyings_are_variables;
        let (rows, columns) = (numeric.shape.rows(), numeric.shape.columns());
        let is_by_columns = numeric.shape.is_matrix()
            && if are_variables { columns == 1 } else { declared.majority == Majority::Column };
        let (vectors, components) = if is_by_columns { (columns, rows) } else { (rows, columns) };
        let before = self.code.interface.varyings(self.signature).next_id();
        let (first_index, mut position, mut is_plain) = (self.semantic.map_or(0, |it| it.index), 0, false);
        for _ in 0..count {
            let mut added = [None; 4];
            for vector in &mut added[..vectors.into()] {
                let row = self.row(declared, numeric.scalar, components)?;
                if self.is_absent(&row) {
                    continue;
                }
                let (location, id) = (row.location, self.add(row, position)?);
                if !self.is_output() {
                    self.check_majority(id, numeric.shape.is_matrix() && !is_by_columns, location)?;
                    if !numeric.scalar.is_float() {
                        self.check_integer(declared, id);
                    }
                }
                let row = &self.code.interface.varyings(id.0)[id.1];
                let (system_value, locations) = (row.system_value, row.locations());
                (position, is_plain) = (position + 1, system_value == SystemValue::None);
                if is_plain || system_value == SystemValue::Target {
                    self.stated_location = self.stated_location.map(|location| location.saturating_add(locations));
                }
                *vector = Some(id);
            }
            for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                let (vector, component) = if is_by_columns { (column, row) } else { (row, column) };
                let row = added[usize::from(vector)];
                self.port.push(row.map(|(signature, varying)| VaryingComponent { signature, varying, component }));
            }
        }
        // Where a matrix is one variable, it uses up only one semantic, as an array does.
        if let Some(semantic) = &mut self.semantic
            && is_plain
            && are_variables
        {
            semantic.index = first_index.saturating_add(1);
        }
        let added = &mut self.code.interface.varyings_mut(self.signature).raw_mut()[before.index()..];
        added.iter_mut().skip(1).for_each(|row| row.first_of_field = Some(before));
        let is_array = declared.ty.numeric().is_none() || vectors > 1;
        if is_array && added.len() as u32 == count * u32::from(vectors) {
            let array = Some(VaryingArray { first: before, rows: added.len() as u32, vectors });
            added.iter_mut().for_each(|row| row.array = array);
        }
        Ok(())
    }

    /// Outside its patches, a hull shader may declare a system value of the rasterizer's. It gets no row, and must not
    /// be read.
    fn is_absent(&self, row: &Varying) -> bool {
        self.code.target.profile.stage == Stage::Hull
            && !self.code.target.varyings_are_elements
            && matches!(self.site, Site::Input | Site::PatchInput)
            && self.as_at(Site::Vertex, row).is_some_and(|in_patch| in_patch.system_value != SystemValue::None)
    }

    /// What a row would be at another site, if it is valid there.
    fn as_at(&self, site: Site, row: &Varying) -> Option<Varying> {
        let mut row = Varying { component_type: row.component_type.as_word(), ..row.clone() };
        interpret_semantic(&mut row, self.code.target.profile, site, false).ok().and(Some(row))
    }

    /// fxc lets two inputs share a semantic only if both are rows of row-major matrices, or neither is.
    fn check_majority(&mut self, row: (Signature, VaryingId), is_row_major: bool, location: Location) -> Result<()> {
        match self.ports.row_majors.iter().find(|(earlier, _)| *earlier == row) {
            None => self.ports.row_majors.push((row, is_row_major)),
            Some(&(_, earlier)) if earlier == is_row_major => {}
            Some(_) => return fail(message::input_layouts_differ(location)),
        }
        Ok(())
    }

    fn row(&mut self, declared: Declared, scalar: ScalarType, components: u8) -> Result<Varying> {
        let (name, is_output) = (self.code.name(declared.name), self.is_output());
        let missing = if is_output { message::no_output_semantic } else { message::no_input_semantic };
        let semantic = self.semantic.as_mut().ok_or_else(|| missing(declared.location, name))?;
        let component_type = match scalar.held_as() {
            ScalarType::Double if self.code.target.has_widths() => ComponentType::Double,
            ScalarType::Double => return fail(message::double_varying(declared.location, name)),
            ScalarType::Float16 => ComponentType::Float16,
            ScalarType::Int16 => ComponentType::Int16,
            ScalarType::Uint16 => ComponentType::Uint16,
            ScalarType::Int64 => ComponentType::Int64,
            ScalarType::Uint64 => ComponentType::Uint64,
            _ if scalar.is_float() => ComponentType::Float,
            _ if scalar.is_unsigned() || scalar == ScalarType::Bool => ComponentType::Uint,
            _ if declared.modifiers.contains(Modifiers::UNSIGNED_ENUM) => ComponentType::Uint,
            _ => ComponentType::Int,
        };
        let mut row = Varying::new(semantic.name, semantic.index, component_type, components);
        row.starts_register = std::mem::take(&mut self.starts_register);
        (row.spells_index, row.stated_location) = (semantic.spells_index || semantic.has_rows, self.stated_location);
        row.continues_semantic = std::mem::replace(&mut semantic.has_rows, true);
        semantic.index = semantic.index.saturating_add(1);
        row.precision = match scalar {
            ScalarType::Min16Float => Precision::Min16Float,
            ScalarType::Min10Float => Precision::Min10Float,
            ScalarType::Min16Int | ScalarType::Min12Int => Precision::Min16Int,
            ScalarType::Min16Uint => Precision::Min16Uint,
            _ => Precision::Full,
        };
        let mut modifiers = declared.modifiers;
        if semantic.is_centroid && !modifiers.contains(Modifiers::NO_INTERPOLATION) {
            modifiers |= Modifiers::CENTROID;
        }
        let Some(interpolation) = interpolation(modifiers) else {
            return fail(message::conflicting_interpolation(declared.location, name));
        };
        // An integer is never interpolated, but fxc keeps an output that asks for it apart from the others.
        // DXC marks as flat no double, no array and no parameter itself.
        let is_unmarked = self.code.target.varyings_are_strict
            && (scalar.is_float() || declared.ty.numeric().is_none() || modifiers.contains(Modifiers::OUT));
        let is_stated = self.code.target.varyings_are_elements && modifiers.intersects(Modifiers::INTERPOLATION);
        if component_type.is_interpolated()
            || is_stated
            || is_output && (interpolation != Interpolation::Linear || is_unmarked)
        {
            row.interpolation = interpolation;
        }
        if self.code.target.varyings_are_elements && component_type.is_interpolated() {
            row.encoding = describe::encoding(modifiers);
            // DXC interpolates no normalised float unasked, and a stage of its packs one with the integers.
            if row.encoding != Encoding::Plain && !is_stated {
                row.interpolation = Interpolation::Constant;
            }
        }
        (row.stream, row.location, row.ordinal) = (self.stream, semantic.location, semantic.ordinal);
        if (self.code.target.profile.stage, self.site) == (Stage::Mesh, Site::PatchOutput) {
            if is_stated && interpolation != Interpolation::Constant {
                return fail(interpolated_primitive(declared.location, name));
            } else if scalar != ScalarType::Bool && row.semantic.eq_ignore_ascii_case("SV_CullPrimitive") {
                return fail(wrong_signature_type(row.location, &row.semantic, "a bool"));
            }
            row.interpolation = Interpolation::Constant;
        }
        if self.code.target.varyings_are_strict
            && (self.code.target.profile.stage, is_output, scalar.is_float()) == (Stage::Pixel, false, false)
            && modifiers.intersects(Modifiers::INTERPOLATION - Modifiers::NO_INTERPOLATION)
        {
            return fail(message::interpolated_integer(declared.location, name));
        }
        Ok(row)
    }

    /// An integer in an input register can only ask for the usual interpolation, which it does not get, or for none.
    fn check_integer(&mut self, declared: Declared, (signature, id): (Signature, VaryingId)) {
        let row = &self.code.interface.varyings(signature)[id];
        let is_centroid = self.semantic.is_some_and(|it| it.is_centroid);
        let is_sampled = match interpolation(declared.modifiers) {
            Some(Interpolation::Linear) => is_centroid,
            mode => mode != Some(Interpolation::Constant),
        };
        if is_sampled && !row.is_special() && self.code.target.has_system_values {
            self.code.object(message::sampled_integer(declared.location, self.code.name(declared.name)));
        }
    }

    /// Adds a row, or finds the input of the same semantic. `position` is its place in its array or matrix.
    pub fn add(&mut self, mut row: Varying, position: usize) -> Result<(Signature, VaryingId)> {
        let (target, is_output) = (self.code.target, self.is_output());
        // Only the back end knows which inputs have a `[[vk::builtin]]`.
        let may_be_built_in = target.profile.stage.makes_meshes() && target.varyings_are_variables && !is_output;
        if target.has_system_values && (!may_be_built_in || is_system_semantic(&row.semantic)) {
            // A control point may name a value that the whole invocation has, such as `SV_PrimitiveID`.
            let outside = if self.ports.phase == Phase::Main { Site::Input } else { Site::PatchInput };
            let is_in_patch =
                self.site == Site::Vertex && target.profile.stage != Stage::Geometry && !target.varyings_are_elements;
            let is_outside = is_in_patch && self.as_at(outside, &row).is_some_and(|row| row.is_special());
            let site = if is_outside { outside } else { self.site };
            let declared_type = row.component_type;
            row.component_type = declared_type.as_word();
            let is_plain =
                |name: &str| target.varyings_are_elements && !is_output && row.semantic.eq_ignore_ascii_case(name);
            let has_old_names = self.code.options.backwards_compatible && !is_plain("VFACE") && !is_plain("POSITION");
            interpret_semantic(&mut row, target.profile, site, has_old_names)?;
            let is_element = target.varyings_are_elements && (is_output || !row.is_special());
            if declared_type != declared_type.as_word()
                && (is_element || matches!(row.system_value, SystemValue::None | SystemValue::Target))
            {
                row.component_type = declared_type;
            }
            if is_system_semantic(&row.semantic)
                && let Some(fault) = system_values::fault(&self.code.interface, &row, site)
            {
                self.code.object(fault);
            }
        }
        let signature = if !is_output && row.is_special() { Signature::Input } else { self.signature };
        let rows = self.code.interface.varyings_mut(signature);
        let may_overlap = match row.system_value {
            SystemValue::None => target.varyings_are_variables,
            SystemValue::ClipDistance | SystemValue::CullDistance => target.varyings_are_strict,
            _ => false,
        };
        let namesake = rows.enumerate().find(|(id, other)| {
            let is_apart = may_overlap && position != other.array.map_or(0, |array| id.index() - array.first.index());
            !is_apart
                && (other.semantic_index, other.stream) == (row.semantic_index, row.stream)
                && other.semantic.eq_ignore_ascii_case(&row.semantic)
        });
        let shape = |row: &Varying| (row.components, Type::of_component(row.component_type));
        let most_rows = if target.varyings_are_variables { MOST_VARIABLE_ROWS } else { MOST_ROWS };
        let is_own_input = target.varyings_are_elements && !is_output && !row.is_special();
        let is_unique = target.varyings_are_strict || target.varyings_are_elements && !target.profile.has_groups();
        let refusal = match namesake {
            None if is_own_input && self.ports.phase != Phase::Main => message::not_in_control_point,
            Some(_) if is_own_input && self.ports.phase == Phase::Main => message::input_repeated,
            None if rows.len() < most_rows => return Ok((signature, rows.push(row))),
            None => message::too_many_rows,
            Some(_) if is_output => message::output_repeated,
            Some(_) if is_unique && (self.site, self.ports.phase) == (Site::Input, Phase::Main) => {
                message::input_repeated
            }
            Some((_, other)) if target.varyings_are_variables && other.stated_location != row.stated_location => {
                message::input_locations_differ
            }
            Some((id, other))
                if target.varyings_are_elements && other.is_special() && shape(other).1 == shape(&row).1 =>
            {
                rows[id].components = other.components.max(row.components);
                return Ok((signature, id));
            }
            Some((id, other)) if shape(other) == shape(&row) => {
                return Ok((signature, id));
            }
            Some(_) => message::input_types_differ,
        };
        fail(refusal(row.location, &row.semantic, row.semantic_index))
    }
}

/// A field's interpolation adds to that of its struct, but `nointerpolation` on either wins.
fn inherit(mut field: Declared, outer: Modifiers) -> Declared {
    if outer.contains(Modifiers::NO_INTERPOLATION) {
        field.modifiers = (field.modifiers - Modifiers::INTERPOLATION) | Modifiers::NO_INTERPOLATION;
    } else if !field.modifiers.contains(Modifiers::NO_INTERPOLATION) {
        field.modifiers |= outer & Modifiers::INTERPOLATION;
    }
    field
}

fn interpolation(modifiers: Modifiers) -> Option<Interpolation> {
    let mode = match modifiers & Modifiers::INTERPOLATION {
        Modifiers::NO_INTERPOLATION => Interpolation::Constant,
        mode if mode.contains(Modifiers::NO_INTERPOLATION) => return None,
        mode if mode.contains(Modifiers::SAMPLE) => Interpolation::Sample,
        mode if mode.contains(Modifiers::CENTROID) => Interpolation::Centroid,
        _ => Interpolation::Linear,
    };
    Some(if modifiers.contains(Modifiers::NO_PERSPECTIVE) { mode.without_perspective() } else { mode })
}
