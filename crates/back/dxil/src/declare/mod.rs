//! From an optimised module to the description of its DXIL. A declaration that DXC or the validator would refuse is an
//! error here. What depends on the very instructions is left to [`survey`].

mod bindings;
mod dependencies;
mod layouts;
mod packing;
mod resources;
mod rules;
mod signatures;
mod survey;

use hlslc_base::IdVec;
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::{ResourceId, Signature, VaryingId};
use hlslc_ir::{Liveness, Module, find_usage};

use self::resources::Handles;
pub use self::resources::{Bound, Handle};
pub use self::signatures::Cell;
pub use self::survey::survey;
use crate::description::{Description, Flags, Validator};
use crate::options::Options;

/// A description, and where each part of the interface lies in it.
pub struct Declared {
    pub description: Description,
    cells: [IdVec<VaryingId, Option<Cell>>; 3],
    handles: Handles,
}

impl Declared {
    /// `None` for a system value that an operation of its own reads.
    pub fn cell(&self, signature: Signature, varying: VaryingId) -> Option<Cell> {
        self.cells[signature as usize][varying]
    }

    /// That of a resource which live code uses. `element` is the index into it, if that is a constant.
    pub fn handle(&self, resource: ResourceId, element: Option<u32>) -> Handle {
        self.handles.get(resource, element)
    }
}

/// `liveness` has an entry for each body.
pub fn declare(module: &Module, liveness: &[Liveness], options: &Options<'_>) -> Result<Declared, Diagnostic> {
    let (interface, placement) = (&module.interface, find_usage(module, liveness));
    let mut description = Description::new(interface.profile, options.validator);
    (description.creator, description.entry_name) = (options.creator.into(), options.entry_name.into());
    description.properties = interface.properties.clone();
    description.flags.set(Flags::NOT_OPTIMISED, options.is_not_optimised);
    description.flags.set(Flags::EARLY_DEPTH_STENCIL, interface.properties.early_depth_stencil);
    description.flags.set(Flags::ALL_RESOURCES_BOUND, options.all_resources_bound);
    description.flags.set(Flags::NATIVE_16_BITS, options.has_16_bit_types);

    let mut cells: [IdVec<_, _>; 3] = Default::default();
    for signature in Signature::ALL {
        cells[signature as usize] = signatures::declare(&mut description, interface, signature, options)?;
    }
    rules::check_stage(&description, &placement)?;
    let handles = resources::declare(&mut description, module, liveness, &placement, options)?;
    if options.validator >= Validator::DEPENDENCIES {
        description.dependencies = dependencies::find(&description, module, liveness, &cells);
    }
    Ok(Declared { description, cells, handles })
}
