//! The two orders in which declarations and reflection data list the bindings.

use hlslc_interface::{Binding, Bound, Placement};
use hlslc_target::Model;
use smallvec::SmallVec;

/// Each binding, or with `by_element` each used element with its own register and its index.
pub fn listed<'a>(placement: &'a Placement<'_>, by_element: bool) -> SmallVec<[(Bound<'a>, u32); 16]> {
    let mut all = SmallVec::<[_; 16]>::new();
    for whole in placement.all_bound() {
        let own = |&element: &u32| {
            let register = whole.binding.register + element;
            (Bound { binding: Binding { register, range: register }, ..whole }, element)
        };
        if by_element { all.extend(whole.usage.elements.iter().map(own)) } else { all.push((whole, 0)) }
    }
    // Before 5.1, another resource may have the register of an unused element.
    let skips_unused = !by_element && placement.interface.profile.model < Model::V5_1;
    all.sort_by_key(|(Bound { resource, usage, binding }, _)| {
        (resource.kind.class(), resource.space, binding.register + if skips_unused { usage.first() } else { 0 })
    });
    all
}
