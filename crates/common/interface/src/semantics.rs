//! The table of system-value semantics: where each may appear, what it means there, and what type it takes.

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::interface as message;
use hlslc_target::{Model, Profile, Stage};

use crate::{ComponentType, SystemValue, Varying, VaryingRegister};

/// Where in an entry point a semantic appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// A plain input. For a domain shader, a patch constant.
    Input,
    /// An input inside a geometry shader's primitive, or inside a patch.
    Vertex,
    Output,
    /// A plain input of a hull shader's patch-constant function.
    PatchInput,
    /// An output of that function, or of a mesh shader's primitive.
    PatchOutput,
}

/// A set of (stage, site) pairs.
type Sites = u64;

const fn bit(stage: Stage, site: Site) -> Sites {
    const SITES: u32 = Site::PatchOutput as u32 + 1;
    1 << (SITES * stage as u32 + site as u32)
}

const VS_IN: Sites = bit(Stage::Vertex, Site::Input);
const VS_OUT: Sites = bit(Stage::Vertex, Site::Output);
const HS_IN: Sites = bit(Stage::Hull, Site::Input);
const HS_PATCH_IN: Sites = bit(Stage::Hull, Site::PatchInput);
const HS_OUT: Sites = bit(Stage::Hull, Site::Output);
const PATCH_OUT: Sites = bit(Stage::Hull, Site::PatchOutput);
const DS_IN: Sites = bit(Stage::Domain, Site::Input);
const DS_OUT: Sites = bit(Stage::Domain, Site::Output);
const GS_IN: Sites = bit(Stage::Geometry, Site::Input);
const GS_VERTEX: Sites = bit(Stage::Geometry, Site::Vertex);
const GS_OUT: Sites = bit(Stage::Geometry, Site::Output);
const PS_IN: Sites = bit(Stage::Pixel, Site::Input);
const PS_OUT: Sites = bit(Stage::Pixel, Site::Output);
const MS_IN: Sites = bit(Stage::Mesh, Site::Input);
const MS_VERTEX: Sites = bit(Stage::Mesh, Site::Output);
const MS_PRIMITIVE: Sites = bit(Stage::Mesh, Site::PatchOutput);
const THREAD: Sites = bit(Stage::Compute, Site::Input) | bit(Stage::Amplification, Site::Input) | MS_IN;
const PATCH_VERTEX: Sites = bit(Stage::Hull, Site::Vertex) | bit(Stage::Domain, Site::Vertex);

/// Where a vertex passes on its way to the rasterizer.
const PIPELINE: Sites = VS_OUT | HS_OUT | DS_OUT | GS_OUT | PATCH_VERTEX | GS_VERTEX | PS_IN;
const USER_DATA: Sites = VS_IN | PATCH_OUT | DS_IN;
/// The inputs of a whole invocation, in each stage that draws.
const INVOCATION: Sites = VS_IN | HS_IN | HS_PATCH_IN | DS_IN | GS_IN | PS_IN;

#[derive(Clone, Copy)]
enum Holds {
    Anything,
    /// One component of any type, which takes the register's bits.
    Word,
    /// At most so many components.
    Floats(u8),
    Integers(u8),
}

struct Semantic {
    name: &'static str,
    value: SystemValue,
    sites: Sites,
    is_special: bool,
    since: Model,
    holds: Holds,
    /// One more than the highest semantic index.
    indexes: u32,
}

const fn row(name: &'static str, value: SystemValue, sites: Sites, holds: Holds) -> Semantic {
    Semantic { name, value, sites, is_special: false, since: Model::V4_0, holds, indexes: 1 }
}

impl Semantic {
    const fn special(self) -> Self {
        Self { is_special: true, ..self }
    }

    const fn since(self, since: Model) -> Self {
        Self { since, ..self }
    }

    const fn indexes(self, indexes: u32) -> Self {
        Self { indexes, ..self }
    }
}

/// A name that is ordinary data at these sites.
const fn plain(name: &'static str, sites: Sites) -> Semantic {
    row(name, SystemValue::None, sites, Holds::Anything).indexes(u32::MAX)
}

const SEMANTICS: &[Semantic] = {
    use Holds::{Anything, Floats, Integers, Word};
    use SystemValue as V;
    &[
        row("SV_Position", V::Position, PIPELINE | MS_VERTEX, Floats(4)),
        plain("SV_Position", USER_DATA),
        row("SV_Target", V::Target, PS_OUT, Anything).indexes(8),
        row("SV_ClipDistance", V::ClipDistance, PIPELINE | MS_VERTEX, Floats(4)).indexes(u32::MAX),
        plain("SV_ClipDistance", USER_DATA),
        row("SV_CullDistance", V::CullDistance, PIPELINE | MS_VERTEX, Floats(4)).indexes(u32::MAX),
        plain("SV_CullDistance", USER_DATA),
        row("SV_RenderTargetArrayIndex", V::RenderTargetArrayIndex, PIPELINE | MS_PRIMITIVE, Integers(1)),
        plain("SV_RenderTargetArrayIndex", USER_DATA),
        row("SV_ViewportArrayIndex", V::ViewportArrayIndex, PIPELINE | MS_PRIMITIVE, Integers(1)),
        plain("SV_ViewportArrayIndex", USER_DATA),
        row("SV_VertexID", V::VertexId, VS_IN, Integers(1)),
        row("SV_InstanceID", V::InstanceId, VS_IN, Integers(1)),
        plain("SV_InstanceID", PIPELINE),
        row("SV_PrimitiveID", V::PrimitiveId, GS_OUT | MS_PRIMITIVE | PS_IN, Integers(1)),
        row("SV_PrimitiveID", V::PrimitiveId, HS_IN | HS_PATCH_IN | DS_IN | GS_IN, Integers(1)).special(),
        row("SV_IsFrontFace", V::IsFrontFace, GS_OUT | PS_IN, Integers(1)),
        row("SV_SampleIndex", V::SampleIndex, PS_IN, Integers(1)).since(Model::V4_1),
        row("SV_GSInstanceID", V::GsInstanceId, GS_IN, Integers(1)).special(),
        row("SV_OutputControlPointID", V::OutputControlPointId, HS_IN, Integers(1)).special(),
        row("SV_DomainLocation", V::DomainLocation, DS_IN, Floats(3)).special(),
        row("SV_TessFactor", V::TessFactor, PATCH_OUT | DS_IN, Floats(1)).indexes(4),
        row("SV_InsideTessFactor", V::InsideTessFactor, PATCH_OUT | DS_IN, Floats(1)).indexes(2),
        row("SV_Depth", V::Depth, PS_OUT, Floats(1)).special(),
        row("SV_DepthGreaterEqual", V::DepthGreaterEqual, PS_OUT, Floats(1)).special().since(Model::V5_0),
        row("SV_DepthLessEqual", V::DepthLessEqual, PS_OUT, Floats(1)).special().since(Model::V5_0),
        row("SV_Coverage", V::Coverage, PS_OUT, Integers(1)).special().since(Model::V4_1),
        row("SV_Coverage", V::Coverage, PS_IN, Word).special(),
        row("SV_InnerCoverage", V::InnerCoverage, PS_IN, Integers(1)).special(),
        row("SV_StencilRef", V::StencilRef, PS_OUT, Integers(1)).special().since(Model::V5_0),
        row("SV_DispatchThreadID", V::DispatchThreadId, THREAD, Integers(3)).special(),
        row("SV_GroupID", V::GroupId, THREAD, Integers(3)).special(),
        row("SV_GroupThreadID", V::GroupThreadId, THREAD, Integers(3)).special(),
        row("SV_GroupIndex", V::GroupIndex, THREAD, Integers(1)).special(),
        row("SV_Barycentrics", V::Barycentrics, PS_IN, Floats(3)).special().indexes(2).since(Model::V6_1),
        row("SV_ViewID", V::ViewId, INVOCATION | MS_IN, Integers(1)).special().since(Model::V6_1),
        row("SV_ShadingRate", V::ShadingRate, PIPELINE | MS_PRIMITIVE, Integers(1)).since(Model::V6_4),
        row("SV_CullPrimitive", V::CullPrimitive, MS_PRIMITIVE | PS_IN, Integers(1)).special().since(Model::V6_4),
        row("SV_StartVertexLocation", V::StartVertexLocation, VS_IN, Integers(1)).special().since(Model::V6_8),
        row("SV_StartInstanceLocation", V::StartInstanceLocation, VS_IN, Integers(1)).special().since(Model::V6_8),
    ]
};

/// The Direct3D 9 names that backwards compatibility replaces, and how many semantic indexes of each.
const LEGACY: &[(&str, Sites, u32, &str)] = &[
    ("POSITION", PIPELINE, 1, "SV_Position"),
    ("VPOS", PS_IN, 1, "SV_Position"),
    ("VFACE", PS_IN, 1, "SV_IsFrontFace"),
    ("COLOR", PS_OUT, u32::MAX, "SV_Target"),
    ("DEPTH", PS_OUT, u32::MAX, "SV_Depth"),
];

/// Splits `TEXCOORD12` into its name and index.
pub fn split_semantic(semantic: &str) -> (&str, u32) {
    let name = semantic.trim_end_matches(|character: char| character.is_ascii_digit());
    let digits = &semantic[name.len()..];
    (name, if digits.is_empty() { 0 } else { digits.parse().unwrap_or(u32::MAX) })
}

pub fn is_system_semantic(semantic: &str) -> bool {
    semantic.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("SV_"))
}

/// Gives a row of shader model 4 or later the system value, special register, type and interpolation that its semantic
/// implies. With `legacy`, the Direct3D 9 names become system values.
pub fn interpret_semantic(row: &mut Varying, profile: Profile, site: Site, legacy: bool) -> Result<(), Diagnostic> {
    let here = bit(profile.stage, site);
    let is_named = |row: &Varying, name: &str| row.semantic.eq_ignore_ascii_case(name);
    if legacy
        && let Some(&(old, .., new)) =
            LEGACY.iter().find(|old| old.1 & here != 0 && row.semantic_index < old.2 && is_named(row, old.0))
    {
        row.semantic = new.to_owned();
        if old == "VFACE" {
            row.component_type = ComponentType::Uint;
        }
    }
    if !is_system_semantic(&row.semantic) {
        let is_data = here & (PIPELINE | USER_DATA | MS_VERTEX | MS_PRIMITIVE) != 0;
        return if is_data { Ok(()) } else { Err(invalid(row, profile, site)) };
    }
    let semantic = SEMANTICS
        .iter()
        .find(|semantic| semantic.sites & here != 0 && is_named(row, semantic.name))
        .filter(|semantic| profile.model >= semantic.since && row.semantic_index < semantic.indexes)
        .ok_or_else(|| invalid(row, profile, site))?;
    check_type(row, semantic)?;
    row.system_value = semantic.value;
    if semantic.is_special {
        row.stated_register = VaryingRegister::Special;
    }
    if semantic.value == SystemValue::Position {
        row.interpolation = row.interpolation.without_perspective();
    }
    Ok(())
}

fn check_type(row: &Varying, semantic: &Semantic) -> Result<(), Diagnostic> {
    let is_float = row.component_type == ComponentType::Float;
    let (fits, kind, most) = match semantic.holds {
        Holds::Anything => return Ok(()),
        Holds::Word => (true, "uint", 1),
        Holds::Floats(most) => (is_float, "float", most),
        Holds::Integers(most) => (!is_float, "uint", most),
    };
    if fits && row.components <= most {
        return Ok(());
    }
    // fxc finds some of these as it reads the source, and others in the finished signature.
    let is_flag = matches!(semantic.value, SystemValue::IsFrontFace | SystemValue::PrimitiveId);
    let refusal = if semantic.is_special || is_float && !fits && !is_flag {
        message::wrong_type
    } else {
        message::wrong_signature_type
    };
    let wanted = if most == 1 { format!("a scalar {kind}") } else { format!("at most {most} {kind} components") };
    Err(refusal(row.location, &row.semantic, wanted))
}

#[cold]
fn invalid(row: &Varying, profile: Profile, site: Site) -> Diagnostic {
    if bit(profile.stage, site) == GS_IN {
        return message::outside_primitive(row.location, &row.semantic);
    }
    // fxc looks at the type of some before it looks at where they stand.
    let is_early = |it: &&Semantic| {
        row.semantic.eq_ignore_ascii_case(it.name)
            && match it.value {
                SystemValue::VertexId | SystemValue::SampleIndex => row.component_type == ComponentType::Float,
                SystemValue::Coverage | SystemValue::InnerCoverage => row.components > 1,
                value => value == SystemValue::GsInstanceId,
            }
    };
    if !profile.is_model_6()
        && bit(profile.stage, site) & (PS_OUT | GS_VERTEX) == 0
        && let Some(Err(error)) = SEMANTICS.iter().find(is_early).map(|semantic| check_type(row, semantic))
    {
        return error;
    }
    let direction = if matches!(site, Site::Output | Site::PatchOutput) { "output" } else { "input" };
    let index = if row.semantic_index == 0 { String::new() } else { row.semantic_index.to_string() };
    message::invalid_semantic(row.location, profile, direction, &row.semantic, index)
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;

    fn check(profile: &str, site: Site, legacy: bool, rows: &[(&str, ComponentType, u8)], expected: Expect) {
        let lines = rows.iter().map(|&(semantic, component_type, components)| {
            let (name, index) = split_semantic(semantic);
            let mut row = Varying::new(name, index, component_type, components);
            match interpret_semantic(&mut row, Profile::parse(profile).unwrap(), site, legacy) {
                Ok(()) => format!("{} {:?} {:?}\n", row.semantic, row.system_value, row.stated_register),
                Err(error) => format!("X{}: {}\n", error.code.0, error.message),
            }
        });
        expected.assert_eq(&lines.collect::<String>());
    }

    #[test]
    fn a_pixel_shader_writes_only_system_values() {
        let rows = ["sv_target7", "SV_Target8", "COLOR", "SV_Depth", "SV_DepthLessEqual"];
        check(
            "ps_4_0",
            Site::Output,
            false,
            &rows.map(|name| (name, ComponentType::Float, 1)),
            expect![[r#"
            sv_target Target Unassigned
            X4502: invalid ps_4_0 output semantic 'SV_Target8'
            X4502: invalid ps_4_0 output semantic 'COLOR'
            SV_Depth Depth Special
            X4502: invalid ps_4_0 output semantic 'SV_DepthLessEqual'
        "#]],
        );
    }

    #[test]
    fn legacy_names_become_system_values() {
        let rows = ["VPOS", "POSITION1", "COLOR", "VFACE"];
        check(
            "ps_4_0",
            Site::Input,
            true,
            &rows.map(|name| (name, ComponentType::Float, 1)),
            expect![[r#"
            SV_Position Position Unassigned
            POSITION None Unassigned
            COLOR None Unassigned
            SV_IsFrontFace IsFrontFace Unassigned
        "#]],
        );
    }

    #[test]
    fn a_vertex_shader_reads_position_as_data_and_ids_as_integers() {
        let rows = [
            ("SV_Position", ComponentType::Int, 2),
            ("SV_VertexID", ComponentType::Uint, 1),
            ("SV_VertexID", ComponentType::Float, 1),
            ("SV_Unheard", ComponentType::Float, 1),
        ];
        check(
            "vs_5_0",
            Site::Input,
            false,
            &rows,
            expect![[r#"
            SV_Position None Unassigned
            SV_VertexID VertexId Unassigned
            X4555: invalid type for 'SV_VertexID': it must be a scalar uint
            X4502: invalid vs_5_0 input semantic 'SV_Unheard'
        "#]],
        );
    }
}
