//! Flattens a parameter into signature rows.

use hlslc_base::source::{Location, Ordinal};
use hlslc_diagnostics::message::lower as message;
use hlslc_interface::{
    ComponentType, Interpolation, Precision, Signature, Site, SystemValue, Varying, VaryingArray, VaryingId,
    interpret_semantic, split_semantic,
};
use hlslc_ir::{Phase, VaryingComponent};
use hlslc_sema::tree::{Modifiers, Semantic};
use hlslc_sema::types::{Contents, Majority, Numeric, ScalarType, TypeKind};
use hlslc_target::Stage;

use super::ports::{Declared, Port, Ports};
use crate::emit::Emitter;
use crate::error::{Result, fail};

/// No signature can pack more rows: four streams of 32 registers of four lanes.
const MOST_ROWS: usize = 512;

pub fn declare(
    ports: &mut Ports,
    code: &mut Emitter<'_>,
    declared: Declared,
    signature: Signature,
    site: Site,
    stream: u8,
) -> Result<Port> {
    let mut flattener = Flattener {
        signature,
        site,
        stream,
        port: Port::new(),
        semantic: None,
        stated_location: None,
        starts_register: false,
    };
    // The vertex of a primitive or a patch may share a register with an earlier parameter.
    flattener.visit(ports, code, declared, site == Site::Vertex && code.types.array(declared.ty).is_none())?;
    Ok(flattener.port)
}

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

struct Flattener<'a> {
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

impl<'a> Flattener<'a> {
    fn visit(&mut self, ports: &mut Ports, code: &mut Emitter<'a>, declared: Declared, is_vertex: bool) -> Result<()> {
        code.spend(1)?;
        // The outermost semantic overrides those inside, and numbers all the rows.
        let own = declared.semantic.filter(|_| self.semantic.is_none());
        if let Some(Semantic { text, location, ordinal }) = own {
            let names = code.checked.names;
            let (text, is_centroid) = without_suffix(&names[text], "_centroid");
            let (name, index) = split_semantic(text);
            self.semantic = Some(Current {
                name,
                index,
                spells_index: name != text,
                has_rows: false,
                is_centroid,
                location,
                ordinal,
            });
        }
        let is_in_located = self.stated_location.is_some();
        self.stated_location = declared.stated_location.or(self.stated_location);
        let (leaf, count) = code.types.innermost(declared.ty);
        self.starts_register |=
            declared.ty.numeric().is_none() && code.types.object(declared.ty).is_none() && !is_vertex;
        match code.types.kind(leaf) {
            _ if !code.types.contents(leaf).contains(Contents::NUMBERS) => {
                self.port.extend((0..code.types.components(declared.ty)).map(|_| None));
            }
            TypeKind::Numeric(numeric) => self.numbers(ports, code, declared, numeric, count)?,
            TypeKind::Struct(id) => {
                for element in 0..count {
                    self.starts_register |= element > 0;
                    for index in 0..code.types.fields(leaf).len() as u32 {
                        self.visit(
                            ports,
                            code,
                            inherit(Declared::field(code.program, id, index), declared.modifiers),
                            false,
                        )?;
                    }
                }
            }
            _ => unreachable!("only numbers and structs hold numbers"),
        }
        if !is_in_located {
            self.stated_location = None;
        }
        if own.is_some() {
            self.semantic = None;
        }
        Ok(())
    }

    /// Adds the rows of `count` scalars, vectors or matrices.
    fn numbers(
        &mut self,
        ports: &mut Ports,
        code: &mut Emitter<'_>,
        declared: Declared,
        numeric: Numeric,
        count: u32,
    ) -> Result<()> {
        let (rows, columns) = (numeric.shape.rows(), numeric.shape.columns());
        let is_by_columns = numeric.shape.is_matrix()
            && if code.target.varyings_are_variables { columns == 1 } else { declared.majority == Majority::Column };
        let (vectors, components) = if is_by_columns { (columns, rows) } else { (rows, columns) };
        let before = code.interface.varyings(self.signature).next_id();
        let (first_index, mut position, mut is_plain) = (self.semantic.map_or(0, |it| it.index), 0, false);
        for _ in 0..count {
            let mut added = [None; 4];
            for vector in &mut added[..vectors.into()] {
                let row = self.row(code, declared, numeric.scalar, components)?;
                if self.is_absent(code, &row) {
                    continue;
                }
                let (location, id) = (row.location, add(ports, code, row, self.signature, self.site, position)?);
                if matches!(self.site, Site::Input | Site::Vertex | Site::PatchInput) {
                    check_majority(ports, id, numeric.shape.is_matrix() && !is_by_columns, location)?;
                }
                let system_value = code.interface.varyings(id.0)[id.1].system_value;
                (position, is_plain) = (position + 1, system_value == SystemValue::None);
                if is_plain || system_value == SystemValue::Target {
                    self.stated_location = self.stated_location.map(|location| location.saturating_add(1));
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
            && code.target.varyings_are_variables
        {
            semantic.index = first_index.saturating_add(1);
        }
        let added = &mut code.interface.varyings_mut(self.signature).raw_mut()[before.index()..];
        let is_array = declared.ty.numeric().is_none() || vectors > 1;
        if is_array && added.len() as u32 == count * u32::from(vectors) {
            let array = Some(VaryingArray { first: before, rows: added.len() as u32, vectors });
            added.iter_mut().for_each(|row| row.array = array);
        }
        Ok(())
    }

    /// Outside its patches, a hull shader may declare a system value of the rasterizer's. It gets no row, and must not
    /// be read.
    fn is_absent(&self, code: &Emitter<'_>, row: &Varying) -> bool {
        if code.target.profile.stage != Stage::Hull || !matches!(self.site, Site::Input | Site::PatchInput) {
            return false;
        }
        let mut in_patch = row.clone();
        interpret_semantic(&mut in_patch, code.target.profile, Site::Vertex, false).is_ok()
            && in_patch.system_value != SystemValue::None
    }

    fn row(&mut self, code: &Emitter<'_>, declared: Declared, scalar: ScalarType, components: u8) -> Result<Varying> {
        let name = code.name(declared.name);
        let Some(semantic) = &mut self.semantic else {
            return match self.site {
                Site::Output | Site::PatchOutput => fail(message::no_output_semantic(declared.location, name)),
                _ => fail(message::no_input_semantic(declared.location, name)),
            };
        };
        let component_type = match scalar {
            ScalarType::Double => {
                return fail(message::double_varying(declared.location, name));
            }
            _ if scalar.is_float() => ComponentType::Float,
            _ if scalar.is_unsigned() || scalar == ScalarType::Bool => ComponentType::Uint,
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
        let is_output = matches!(self.site, Site::Output | Site::PatchOutput);
        if component_type == ComponentType::Float || (is_output && interpolation != Interpolation::Linear) {
            row.interpolation = interpolation;
        }
        (row.stream, row.location, row.ordinal) = (self.stream, semantic.location, semantic.ordinal);
        Ok(row)
    }
}

/// A control point may name a value that the whole invocation has, such as `SV_PrimitiveID`.
fn patch_site(ports: &Ports, code: &Emitter<'_>, row: &Varying) -> Site {
    let (site, mut outside) = (if ports.phase == Phase::Main { Site::Input } else { Site::PatchInput }, row.clone());
    let is_valid = interpret_semantic(&mut outside, code.target.profile, site, false).is_ok();
    if is_valid && outside.is_special() { site } else { Site::Vertex }
}

/// fxc lets two inputs share a semantic only if both are rows of row-major matrices, or neither is.
fn check_majority(
    ports: &mut Ports,
    row: (Signature, VaryingId),
    is_row_major: bool,
    location: Location,
) -> Result<()> {
    match ports.row_majors.iter().find(|(earlier, _)| *earlier == row) {
        None => ports.row_majors.push((row, is_row_major)),
        Some(&(_, earlier)) if earlier == is_row_major => {}
        Some(_) => return fail(message::input_layouts_differ(location)),
    }
    Ok(())
}

fn without_suffix<'a>(text: &'a str, suffix: &str) -> (&'a str, bool) {
    match text.len().checked_sub(suffix.len()).and_then(|at| text.split_at_checked(at)) {
        Some((start, end)) if end.eq_ignore_ascii_case(suffix) => (start, true),
        _ => (text, false),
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

/// Adds a row, or finds the input of the same semantic. `position` is its place in its array or matrix.
pub fn add(
    ports: &Ports,
    code: &mut Emitter<'_>,
    mut row: Varying,
    signature: Signature,
    site: Site,
    position: usize,
) -> Result<(Signature, VaryingId)> {
    let profile = code.target.profile;
    if code.target.has_system_values {
        let site =
            if site == Site::Vertex && profile.stage != Stage::Geometry { patch_site(ports, code, &row) } else { site };
        interpret_semantic(&mut row, profile, site, code.options.backwards_compatible)?;
    }
    let is_output = matches!(site, Site::Output | Site::PatchOutput);
    let signature = if !is_output && row.is_special() { Signature::Input } else { signature };
    let rows = code.interface.varyings_mut(signature);
    let may_overlap = code.target.varyings_are_variables && row.system_value == SystemValue::None;
    let namesake = rows.enumerate().find(|(id, other)| {
        let is_apart = may_overlap && position != other.array.map_or(0, |array| id.index() - array.first.index());
        !is_apart
            && (other.semantic_index, other.stream) == (row.semantic_index, row.stream)
            && other.semantic.eq_ignore_ascii_case(&row.semantic)
    });
    let is_float = |row: &Varying| row.component_type == ComponentType::Float;
    let refusal = match namesake {
        None if rows.len() < MOST_ROWS => return Ok((signature, rows.push(row))),
        None => message::too_many_rows,
        Some(_) if is_output => message::output_repeated,
        Some((_, other)) if code.target.varyings_are_variables && other.stated_location != row.stated_location => {
            message::input_locations_differ
        }
        Some((id, other)) if (other.components, is_float(other)) == (row.components, is_float(&row)) => {
            return Ok((signature, id));
        }
        Some(_) => message::input_types_differ,
    };
    fail(refusal(row.location, &row.semantic, row.semantic_index))
}
