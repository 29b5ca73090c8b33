//! The two orders in which declarations and reflection data list the bindings.

use hlslc_interface::{Binding, Bound, Placement};
use hlslc_target::Model;
use smallvec::SmallVec;

pub fn by_resource<'a>(placement: &'a Placement<'_>) -> SmallVec<[Bound<'a>; 16]> {
    let mut all: SmallVec<[_; 16]> = placement.all_bound().collect();
    all.sort_by_key(|Bound { resource, usage, binding }| {
        // Before 5.1, another resource may have the register of an unused element.
        let first = if placement.interface.profile.model < Model::V5_1 { usage.first() } else { 0 };
        (resource.kind.class(), resource.space, binding.register + first)
    });
    all
}

/// Each used element with its own register, and its index.
pub fn by_element<'a>(placement: &'a Placement<'_>) -> SmallVec<[(Bound<'a>, u32); 16]> {
    let mut all = SmallVec::<[_; 16]>::new();
    for whole in placement.all_bound() {
        for &element in &whole.usage.elements {
            let register = whole.binding.register + element;
            all.push((Bound { binding: Binding { register, range: register }, ..whole }, element));
        }
    }
    all.sort_by_key(|(it, _)| (it.resource.kind.class(), it.resource.space, it.binding.register));
    all
}
