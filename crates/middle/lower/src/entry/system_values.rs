//! What Direct3D asks of a system value beyond its site and its type, and Vulkan does not.

use hlslc_diagnostics::Diagnostic;
use hlslc_interface::{ComponentType, Domain, Interface, Interpolation, Site, SystemValue, Varying};
use hlslc_target::Stage;

use crate::error::message;

/// The two kinds of tessellation factors, with their semantics and how many of each a domain has.
pub fn factors(domain: Domain) -> [(SystemValue, &'static str, usize); 2] {
    let (edges, inside) = match domain {
        Domain::Isoline => (2, 0),
        Domain::Triangle => (3, 1),
        Domain::Quad => (4, 2),
    };
    [(SystemValue::TessFactor, "SV_TessFactor", edges), (SystemValue::InsideTessFactor, "SV_InsideTessFactor", inside)]
}

/// The fault of a row that is about to join the interface, if it has one.
pub fn fault(interface: &Interface, row: &Varying, site: Site) -> Option<Diagnostic> {
    use SystemValue::{
        ClipDistance, Coverage, CullDistance, InnerCoverage, IsFrontFace, RenderTargetArrayIndex, ViewportArrayIndex,
    };
    let (at, semantic, index) = (row.location, &row.semantic, row.semantic_index as usize);
    let (stage, domain) = (interface.profile.stage, interface.properties.tessellation.domain);
    let is_named = |name: &str| semantic.eq_ignore_ascii_case(name);
    let is_control_point = stage == Stage::Hull || (stage, site) == (Stage::Domain, Site::Vertex);
    let indexes = match row.system_value {
        ClipDistance | CullDistance if is_control_point => 1,
        ClipDistance | CullDistance => 2,
        SystemValue::None if is_named("SV_Position") => 1,
        SystemValue::None if is_named("SV_ClipDistance") || is_named("SV_CullDistance") => {
            1 + usize::from(stage == Stage::Vertex)
        }
        value => factors(domain).into_iter().find(|it| it.0 == value).map_or(usize::MAX, |it| it.2),
    };
    let has_other_coverage = || {
        interface
            .inputs
            .iter()
            .any(|it| matches!(it.system_value, Coverage | InnerCoverage) && it.system_value != row.system_value)
    };
    let is_namesake = |other: &Varying| {
        other.system_value == row.system_value
            && other.interpolation.has_perspective() == row.interpolation.has_perspective()
    };
    Some(match (row.system_value, row.component_type) {
        _ if index >= indexes => message::semantic_index(at, semantic, index, indexes),
        (SystemValue::None, ComponentType::Float) if is_named("SV_InstanceID") => {
            message::float_identifier(at, semantic)
        }
        (RenderTargetArrayIndex | ViewportArrayIndex | IsFrontFace, ComponentType::Int) => {
            message::signed_identifier(at, semantic)
        }
        (SystemValue::Position, _) if row.components < 4 && site != Site::Output => {
            message::narrow_position(at, semantic)
        }
        (SystemValue::DomainLocation, _) if row.components > 2 && domain != Domain::Triangle => {
            message::wide_domain_location(at)
        }
        (SystemValue::Barycentrics, _) if row.interpolation == Interpolation::Constant => {
            message::flat_barycentrics(at)
        }
        (SystemValue::Barycentrics, _) if interface.inputs.iter().any(is_namesake) => {
            message::repeated_barycentrics(at)
        }
        (Coverage | InnerCoverage, _) if site == Site::Input && has_other_coverage() => message::both_coverages(at),
        _ => return None,
    })
}
