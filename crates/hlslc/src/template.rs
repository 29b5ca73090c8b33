//! Gives a shader the UAVs of another, so that one set of bindings serves a chain of shaders.

use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::{BindingDefinition, Shader};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::api as message;
use hlslc_interface::{Bound, Extent, Interface, Placement, RegisterClass, Resource, ResourceFlags};

use crate::options::Template;

pub struct Merger<'a> {
    template: &'a Template,
    /// As reflection lists them, which on shader model 5.0 is by element.
    views: Vec<BindingDefinition>,
}

impl<'a> Merger<'a> {
    pub fn new(template: &'a Template) -> Result<Self, Diagnostic> {
        let shader = Shader::read(&template.bytecode).map_err(|it| message::invalid_bytecode(Location::NONE, it))?;
        let mut views = shader.reflection.unwrap_or_default().resources;
        views.retain(|it| is_view(&it.resource));
        Ok(Self { template, views })
    }

    /// Keeps each view that has the name of one of the template's, and adds the template's others.
    pub fn merge(&self, interface: &mut Interface) -> Result<(), Diagnostic> {
        for BindingDefinition { resource: theirs, binding, .. } in &self.views {
            let found =
                interface.resources.enumerate().find_map(|(id, it)| Some((id, element_named(it, &theirs.name)?)));
            let added = || Resource { requested_register: None, ..theirs.clone() };
            let (id, element) = found.unwrap_or_else(|| (interface.resources.push(added()), 0));
            let ours = &mut interface.resources[id];
            if ours.kind.is_structured() && theirs.kind.is_structured() && ours.stride != theirs.stride {
                return Err(message::layout_differs_from_template(ours.location, &ours.name));
            }
            ours.flags |= ResourceFlags::KEPT;
            if self.template.preserve_slots {
                let first = binding.register.saturating_sub(element);
                if ours.requested_register.is_some_and(|named| (named, ours.space) != (first, theirs.space)) {
                    return Err(message::moved_from_template(ours.location, &ours.name, first));
                }
                (ours.requested_register, ours.space) = (Some(first), theirs.space);
            }
        }
        Ok(())
    }

    /// Holds each view to what the template has in its slot.
    pub fn check(&self, placement: &Placement<'_>) -> Result<(), Diagnostic> {
        let Template { preserve_slots, require_match, .. } = *self.template;
        for ours in placement.all_bound().filter(|it| (preserve_slots || require_match) && is_view(it.resource)) {
            let Resource { name, location, space, .. } = ours.resource;
            for &element in &ours.usage.elements {
                let register = ours.binding.register.saturating_add(element);
                match self.view_at(*space, register) {
                    Some(theirs) if !are_alike(ours, theirs) => {
                        return Err(message::conflicts_with_template(*location, name, &theirs.resource.name, register));
                    }
                    None if require_match && !ours.usage.is_idle => {
                        return Err(message::not_in_template(*location, name, register));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn view_at(&self, space: u32, register: u32) -> Option<Bound<'_>> {
        self.views.iter().map(BindingDefinition::bound).find(|Bound { resource, binding, .. }| {
            let element = register.checked_sub(binding.register);
            resource.space == space && element.is_some_and(|it| it < resource.extent.count().unwrap_or(u32::MAX))
        })
    }
}

fn is_view(resource: &Resource) -> bool {
    resource.kind.class() == RegisterClass::View
}

/// The first element that a name of reflection's stands for, if it is this view's: `a` or `a[1][2]`.
fn element_named(view: &Resource, name: &str) -> Option<u32> {
    let indexes = name.strip_prefix(view.name.as_str())?;
    if !is_view(view) || !indexes.is_empty() && view.extent == Extent::Single {
        return None;
    }
    let mut indexes = indexes.split_terminator(']').zip(view.extent.lengths());
    indexes.try_fold(0_u32, |outer, (index, &length)| {
        outer.checked_mul(length)?.checked_add(index.strip_prefix('[')?.parse().ok()?)
    })
}

fn are_alike(ours: Bound<'_>, theirs: Bound<'_>) -> bool {
    let form = |it: &Resource| {
        (it.kind, it.dimension, if it.kind.is_untyped() { None } else { Some((it.return_type, it.components)) })
    };
    element_named(ours.resource, &theirs.resource.name).is_some()
        && form(ours.resource) == form(theirs.resource)
        && (ours.usage.is_idle || theirs.usage.is_idle || ours.usage.has_counter == theirs.usage.has_counter)
}
