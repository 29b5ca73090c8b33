//! Compares what two shaders show to the application and to their neighbours. A resource that only one of them uses
//! is no difference yet: running them shows whether it matters.

use std::fmt::Debug;

use hlslc_interface::{Interface, Resource, ResourceFlags, Signature, Varying};
use hlslc_target::Stage;

use crate::resources::Register;

type Compared = Result<(), String>;

pub fn same<T: PartialEq + Debug>(what: &str, first: T, second: T) -> Compared {
    if first == second { Ok(()) } else { Err(format!("{what} is {first:?} in the first and {second:?} in the second")) }
}

pub fn compare(first: &Interface, second: &Interface) -> Compared {
    same("the stage", first.profile.stage, second.profile.stage)?;
    let (ours, theirs) = (&first.properties, &second.properties);
    same("the thread group", ours.threads, theirs.threads)?;
    same("the geometry setup", &ours.geometry, &theirs.geometry)?;
    same("the tessellator setup", &ours.tessellation, &theirs.tessellation)?;
    same("early depth testing", ours.early_depth_stencil, theirs.early_depth_stencil)?;
    for signature in [Signature::Input, Signature::Output, Signature::PatchConstant] {
        compare_signature(first, second, signature)?;
    }
    for resource in first.resources.iter() {
        let is_namesake =
            |other: &&Resource| (&other.name, other.kind.class()) == (&resource.name, resource.kind.class());
        // Buffers may share a name.
        let namesakes = second.resources.iter().filter(is_namesake);
        let nearest = namesakes.min_by_key(|other| other.requested_register != resource.requested_register);
        if resource.requested_register.is_some()
            && let Some(other) = nearest
        {
            compare_resource(resource, other)?;
            compare_layouts([first, second], [resource, other])?;
        }
        // Names may differ, or be stripped.
        let is_in_its_place = |other: &&Resource| Register::of(other, 0) == Register::of(resource, 0);
        let mut declared = second.resources.iter().filter(|other| other.requested_register.is_some());
        if resource.requested_register.is_some()
            && let Some(other) = declared.find(is_in_its_place)
        {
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
        if (first.profile.stage, signature) == (Stage::Pixel, Signature::Input)
            && a.always_used != 0
            && b.always_used != 0
        {
            same(&format!("the interpolation of {name}"), a.interpolation, b.interpolation)?;
        }
    }
    Ok(())
}

fn compare_resource(first: &Resource, second: &Resource) -> Compared {
    same(&format!("the register of '{}'", first.name), Register::of(first, 0), Register::of(second, 0))?;
    same(&format!("the kind of '{}'", first.name), first.kind, second.kind)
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
            same(
                &format!("the offset and size of '{}'", variable.name),
                (variable.offset, variable.size),
                (other.offset, other.size),
            )?;
        }
    }
    Ok(())
}
