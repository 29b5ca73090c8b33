//! Compares what two shaders show to the application and to their neighbours. A resource that only one of them uses
//! is no difference yet: running them shows whether it matters.

use std::fmt::Debug;

use hlslc_interface::{Interface, Resource, ResourceFlags, Signature, Varying};
use hlslc_target::Stage;

use crate::resources::Register;

/// An error says how two things differ.
pub type Compared = Result<(), String>;

pub fn same<T: PartialEq + Debug>(what: &str, first: T, second: T) -> Compared {
    if first == second { Ok(()) } else { Err(format!("{what} is {first:?} in the first and {second:?} in the second")) }
}

pub fn compare(first: &Interface, second: &Interface) -> Compared {
    same("the stage", first.profile.stage, second.profile.stage)?;
    let (ours, theirs) = (&first.properties, &second.properties);
    same("the thread group", ours.threads, theirs.threads)?;
    same("the geometry setup", &ours.geometry, &theirs.geometry)?;
    same("the tessellator setup", &ours.tessellation, &theirs.tessellation)?;
    same("the mesh", ours.mesh, theirs.mesh)?;
    same("early depth testing", ours.early_depth_stencil, theirs.early_depth_stencil)?;
    for signature in [Signature::Input, Signature::Output, Signature::PatchConstant] {
        compare_signature(first, second, signature)?;
    }
    for resource in first.resources.iter().filter(|it| it.requested_register.is_some()) {
        let (name, class, register) = (&resource.name, resource.kind.class(), Register::of(resource, 0));
        // Buffers may share a name.
        let namesakes = second.resources.iter().filter(|it| it.name == *name && it.kind.class() == class);
        if let Some(other) = namesakes.min_by_key(|other| other.requested_register != resource.requested_register) {
            same(&format!("the register of '{name}'"), register, Register::of(other, 0))?;
            same(&format!("the kind of '{name}'"), resource.kind, other.kind)?;
            compare_layouts([first, second], [resource, other])?;
        }
        // Names may differ, or be stripped.
        let mut declared = second.resources.iter().filter(|other| other.requested_register.is_some());
        if let Some(other) = declared.find(|other| Register::of(other, 0) == register) {
            compare_declarations(resource, other)?;
        }
    }
    Ok(())
}

pub fn row_name(row: &Varying) -> String {
    let stream = if row.stream == 0 { String::new() } else { format!(" of stream {}", row.stream) };
    format!("{}{}{stream}", row.semantic.to_uppercase(), row.semantic_index)
}

fn compare_signature(first: &Interface, second: &Interface, signature: Signature) -> Compared {
    // An input with a named register is declared only where it is read.
    let is_listed = |row: &&Varying| signature != Signature::Input || !row.is_special();
    let [ours, theirs] = [first, second].map(|interface| {
        let mut rows: Vec<_> =
            interface.varyings(signature).iter().filter(is_listed).map(|row| (row_name(row), row)).collect();
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        rows
    });
    let names = |rows: &[(String, &Varying)]| rows.iter().map(|row| row.0.clone()).collect::<Vec<_>>();
    same(&format!("the {signature:?} signature"), names(&ours), names(&theirs))?;
    for ((name, a), (_, b)) in ours.iter().zip(&theirs) {
        same(&format!("the register of {name}"), a.stated_register, b.stated_register)?;
        same(&format!("the type of {name}"), (a.component_type, a.components), (b.component_type, b.components))?;
        let is_interpolated = (first.profile.stage, signature) == (Stage::Pixel, Signature::Input);
        if is_interpolated && a.always_used != 0 && b.always_used != 0 {
            same(&format!("the interpolation of {name}"), a.interpolation, b.interpolation)?;
        }
    }
    Ok(())
}

/// What the code itself says of a register, without reflection data.
fn compare_declarations(first: &Resource, second: &Resource) -> Compared {
    const DECLARED: ResourceFlags =
        ResourceFlags::COMPARISON.union(ResourceFlags::COHERENT).union(ResourceFlags::RASTERIZER_ORDERED);
    let form = |it: &Resource| (it.dimension, it.return_type, it.stride, it.flags & DECLARED);
    same(&format!("the type of '{}'", first.name), form(first), form(second))
}

fn compare_layouts(interfaces: [&Interface; 2], resources: [&Resource; 2]) -> Compared {
    let (Some(first), Some(second)) = (resources[0].buffer, resources[1].buffer) else { return Ok(()) };
    for variable in &interfaces[0].buffers[first].variables {
        if let Some(other) = interfaces[1].buffers[second].variables.iter().find(|other| other.name == variable.name) {
            let what = format!("the offset and size of '{}'", variable.name);
            same(&what, (variable.offset, variable.size), (other.offset, other.size))?;
        }
    }
    Ok(())
}
