//! What the bodies of one shader declare together.

use hlslc_diagnostics::Diagnostic;
use hlslc_interface::Interface;
use hlslc_target::Target;

use super::resources::Resources;
use crate::options::Checked;

pub struct Attempt {
    pub interface: Interface,
    pub resources: Resources,
    /// They count only if no further attempt is needed.
    pub warnings: Vec<Diagnostic>,
}

impl Attempt {
    pub fn new(checked: Checked<'_>, target: &Target) -> Self {
        let mut interface = Interface::new(target.profile);
        let (attributes, properties) = (&checked.entry.attributes, &mut interface.properties);
        properties.threads = attributes.thread_group_size.unwrap_or_default();
        properties.early_depth_stencil = attributes.early_depth_stencil;
        properties.geometry.max_vertex_count = attributes.max_vertex_count.unwrap_or(0);
        properties.geometry.instances = attributes.instance_count;
        let tessellation = &mut properties.tessellation;
        tessellation.domain = attributes.domain.unwrap_or_default();
        tessellation.partitioning = attributes.partitioning.unwrap_or_default();
        tessellation.output = attributes.output_topology.unwrap_or_default();
        tessellation.output_control_points = attributes.output_control_points.unwrap_or(0);
        tessellation.max_factor = attributes.max_tessellation_factor;
        Self { resources: Resources::declare(checked, target, &mut interface), interface, warnings: Vec::new() }
    }
}
