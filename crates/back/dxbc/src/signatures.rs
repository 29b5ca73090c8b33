//! Places signature rows in registers and lanes as fxc does. Stages that are compiled apart link by register, so the
//! rules must match exactly.

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::dxbc as message;
use hlslc_interface::{Interpolation, Placement, Row, Signature, SystemValue, Varying, VaryingRegister};
use hlslc_target::{Model, Profile, Stage};
use smallvec::SmallVec;

const DISTANCE_REGISTERS: usize = 2;
/// The scalars that one run of a geometry shader may emit.
const GEOMETRY_SCALARS: u32 = 1024;

/// Assigns every row that has no special register. It does not depend on which rows are used.
pub fn pack(placement: &mut Placement<'_>) -> Result<(), Diagnostic> {
    let profile = placement.interface.profile;
    for signature in Signature::ALL {
        let rows = placement.rows_mut(signature).raw_mut();
        for stream in 0..rows.iter().map(|row| row.stream + 1).max().unwrap_or(0) {
            RegisterFile { profile, signature, registers: SmallVec::new() }.pack(rows, stream)?;
        }
    }
    if profile.stage == Stage::Geometry { check_geometry_size(placement) } else { Ok(()) }
}

fn check_geometry_size(placement: &Placement<'_>) -> Result<(), Diagnostic> {
    let (outputs, vertices) =
        (placement.rows(Signature::Output), placement.interface.properties.geometry.max_vertex_count);
    // Streams share the output registers, and a lane counts once.
    let mut lanes = [0_u8; 32];
    for row in outputs.iter() {
        if let VaryingRegister::Numbered { index, .. } = row.register {
            lanes[index as usize] |= row.lanes();
        }
    }
    let scalars: u32 = lanes.iter().map(|lanes| lanes.count_ones()).sum();
    match outputs.iter().next() {
        Some(row) if scalars.saturating_mul(vertices) > GEOMETRY_SCALARS => {
            Err(message::too_much_geometry(row.location, vertices, scalars, GEOMETRY_SCALARS))
        }
        _ => Ok(()),
    }
}

/// What a row may share a register with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Company {
    Alone,
    Data(Interpolation),
    Distances(Interpolation),
    /// Ids that may follow constant data or a flag, and that no data may follow.
    Ids,
    /// `SV_IsFrontFace`, `SV_SampleIndex`, and the `SV_PrimitiveID` that a geometry shader writes.
    Flags,
    /// A tessellation factor, and any patch constants after it.
    Factor,
}

impl Company {
    fn of(row: &Varying, signature: Signature) -> Self {
        match row.system_value {
            SystemValue::TessFactor | SystemValue::InsideTessFactor => Self::Factor,
            _ if signature == Signature::PatchConstant => Self::Data(Interpolation::Constant),
            SystemValue::Position => Self::Alone,
            SystemValue::ClipDistance | SystemValue::CullDistance => Self::Distances(row.interpolation),
            SystemValue::PrimitiveId if signature == Signature::Output => Self::Flags,
            SystemValue::None if row.semantic.eq_ignore_ascii_case("SV_InstanceID") => Self::Ids,
            SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex => Self::Ids,
            SystemValue::PrimitiveId => Self::Ids,
            SystemValue::IsFrontFace | SystemValue::SampleIndex => Self::Flags,
            _ => Self::Data(row.interpolation),
        }
    }

    fn may_follow(self, earlier: Self) -> bool {
        match self {
            Self::Alone => false,
            Self::Ids => matches!(earlier, Self::Ids | Self::Flags | Self::Data(Interpolation::Constant)),
            Self::Factor => matches!(earlier, Self::Data(_)),
            _ => self == earlier || earlier == Self::Factor,
        }
    }
}

#[derive(Clone, Copy)]
struct Register {
    /// A bit for each lane that is taken.
    lanes: u8,
    last: Company,
}

fn mask(components: u8, lane: u8) -> u8 {
    ((1 << components) - 1) << lane
}

struct RegisterFile {
    profile: Profile,
    signature: Signature,
    registers: SmallVec<[Register; 32]>,
}

impl RegisterFile {
    fn pack(&mut self, mut rest: &mut [Row<'_>], stream: u8) -> Result<(), Diagnostic> {
        while let Some(first) = rest.first() {
            let count = first.array.map_or(1, |array| array.rows as usize).clamp(1, rest.len());
            let (run, after) = rest.split_at_mut(count);
            if run[0].stream == stream && !run[0].is_special() {
                self.place(run);
                self.check_limits(&run[0])?;
            }
            rest = after;
        }
        Ok(())
    }

    /// Places one row, or all the rows of an array.
    fn place(&mut self, run: &mut [Row<'_>]) {
        let first = &run[0];
        if first.system_value == SystemValue::Target {
            run.iter_mut()
                .for_each(|row| row.register = VaryingRegister::Numbered { index: row.semantic_index, lane: 0 });
            return;
        }
        let is_assembled = self.profile.stage == Stage::Vertex && self.signature == Signature::Input;
        let company = if is_assembled { Company::Alone } else { Company::of(first, self.signature) };
        let starts_anew = first.starts_register || first.system_value == SystemValue::TessFactor;
        let shared = if starts_anew { None } else { self.find_room(company, first.components, run.len()) };
        let (start, lane) = shared.unwrap_or((self.registers.len(), 0));
        let lanes = mask(first.components, lane);
        self.registers.resize(self.registers.len().max(start + run.len()), Register { lanes, last: company });
        for (index, row) in (start..).zip(run) {
            let register = &mut self.registers[index];
            register.lanes |= lanes;
            if register.last != Company::Factor {
                register.last = company;
            }
            row.register = VaryingRegister::Numbered { index: index as u32, lane };
        }
    }

    /// The register and the lane with room for `components` more in each of `rows` registers. fxc takes the lowest
    /// lane, and then the lowest register.
    fn find_room(&self, company: Company, components: u8, rows: usize) -> Option<(usize, u8)> {
        (0..=4 - components).find_map(|lane| {
            let has_room =
                |register: &Register| register.lanes & mask(components, lane) == 0 && company.may_follow(register.last);
            Some((self.registers.windows(rows).position(|run| run.iter().all(has_room))?, lane))
        })
    }

    fn check_limits(&self, row: &Varying) -> Result<(), Diagnostic> {
        let profile = self.profile;
        let reads_vertices = (profile.stage, self.signature) == (Stage::Geometry, Signature::Input);
        let is_narrow = profile.model == Model::V4_0 && (profile.stage == Stage::Vertex || reads_vertices);
        let most = if is_narrow { 16 } else { 32 };
        if self.registers.len() > most {
            let too_many = match self.signature {
                Signature::Input => message::too_many_inputs,
                Signature::Output => message::too_many_outputs,
                Signature::PatchConstant => message::too_many_patch_constants,
            };
            return Err(too_many(row.location, profile, most, &row.semantic));
        }
        let distances = self.registers.iter().filter(|register| matches!(register.last, Company::Distances(_)));
        if distances.count() > DISTANCE_REGISTERS {
            return Err(message::too_many_distances(row.location, DISTANCE_REGISTERS));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};
    use hlslc_interface::{ComponentType, Interface, Site, VaryingArray, interpret_semantic};

    use super::*;

    /// Each input is a semantic, its type, its components and its rows.
    fn check(profile: &str, inputs: &[(&str, ComponentType, u8, u32)], expected: Expect) {
        let mut interface = Interface::new(Profile::parse(profile).unwrap());
        for &(semantic, component_type, components, rows) in inputs {
            let first = interface.inputs.next_id();
            for index in 0..rows {
                let mut row = Varying::new(semantic, index, component_type, components);
                row.starts_register = rows > 1 && index == 0;
                row.array = (rows > 1).then_some(VaryingArray { first, rows, vectors: 1 });
                interpret_semantic(&mut row, interface.profile, Site::Input, false).unwrap();
                interface.inputs.push(row);
            }
        }
        let mut placement = Placement::new(&interface);
        let text = match pack(&mut placement) {
            Ok(()) => Vec::from_iter(placement.rows(Signature::Input).iter().map(|row| match row.register {
                VaryingRegister::Numbered { index, lane } => format!("{}:{index}.{lane}", row.semantic),
                other => format!("{other:?}"),
            })),
            Err(error) => vec![error.message],
        };
        expected.assert_eq(&text.join(" "));
    }

    const FLOAT: ComponentType = ComponentType::Float;
    const UINT: ComponentType = ComponentType::Uint;

    #[test]
    fn a_row_takes_the_most_room_that_interpolates_alike() {
        let inputs =
            [("A", FLOAT, 2, 1), ("B", FLOAT, 3, 1), ("C", UINT, 1, 1), ("D", FLOAT, 2, 1), ("E", FLOAT, 1, 1)];
        check("ps_4_0", &inputs, expect!["A:0.0 B:1.0 C:2.0 D:0.2 E:1.3"]);
    }

    #[test]
    fn vertex_inputs_share_nothing() {
        check("vs_4_0", &[("A", FLOAT, 1, 1), ("B", FLOAT, 1, 1)], expect!["A:0.0 B:1.0"]);
    }

    #[test]
    fn an_array_starts_its_own_registers() {
        check(
            "ps_4_0",
            &[("A", FLOAT, 2, 1), ("B", FLOAT, 2, 2), ("C", FLOAT, 2, 1), ("D", FLOAT, 1, 1)],
            expect!["A:0.0 B:1.0 B:2.0 C:0.2 D:1.2"],
        );
    }

    #[test]
    fn no_data_follows_a_system_id() {
        let inputs =
            [("A", UINT, 1, 1), ("SV_PrimitiveID", UINT, 1, 1), ("B", UINT, 1, 1), ("SV_IsFrontFace", UINT, 1, 1)];
        check("ps_4_0", &inputs, expect!["A:0.0 SV_PrimitiveID:0.1 B:1.0 SV_IsFrontFace:2.0"]);
    }

    #[test]
    fn too_many_registers_are_an_error() {
        check("vs_4_0", &[("A", FLOAT, 4, 17)], expect!["vs_4_0 input limit (16) exceeded at 'A'"]);
    }
}
