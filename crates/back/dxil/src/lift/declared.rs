//! The interface of the shader that is being lifted. It grows by what only the code shows: heaps and system values.

use hlslc_base::scalar::half_to_float;
use hlslc_bitcode::TypeId;
use hlslc_container::{Result, present, require};
use hlslc_interface::{
    ComponentType, Extent, Heap, Interface, Resource, ResourceFlags, ResourceId, ResourceKind, Site, Varying,
    VaryingId, interpret_semantic,
};
use hlslc_ir::Purpose;
use hlslc_ir::evaluate::TRUE;
use hlslc_target::Stage;
use rustc_hash::FxHashMap;

use crate::description::{Description, HandleType};

pub struct Declared<'a> {
    pub description: &'a Description,
    pub purpose: Purpose,
    pub interface: Interface,
    /// The output that counts instructions.
    pub executed: Option<VaryingId>,
    /// A heap is one resource for each type that it is read as.
    heaps: FxHashMap<HandleType, ResourceId>,
}

impl<'a> Declared<'a> {
    pub fn new(description: &'a Description, purpose: Purpose) -> Result<Self> {
        let mut interface = description.interface();
        check(&interface)?;
        if purpose == Purpose::Translation {
            let rows = [&mut interface.inputs, &mut interface.outputs, &mut interface.patch_constants];
            rows.into_iter()
                .flat_map(|rows| rows.iter_mut())
                .for_each(|row| row.component_type = row.component_type.as_word());
            for (resource, range) in interface.resources.iter_mut().zip(&description.ranges) {
                simplify(resource, range.has_wide_atomics);
            }
        }
        let executed = purpose.add_output(&mut interface);
        Ok(Self { description, purpose, interface, executed, heaps: FxHashMap::default() })
    }

    /// Otherwise types of 16 bits are those of minimum precision.
    pub fn is_native(&self) -> bool {
        self.description.flags.is_native()
    }

    pub fn stage(&self) -> Stage {
        self.interface.profile.stage
    }

    pub fn has_quads(&self) -> bool {
        self.stage().may_shade_pixels() || self.stage().has_threads()
    }

    /// The bits of a constant as the IR has them.
    pub fn scalar_bits(&self, ty: TypeId, bits: u64) -> u64 {
        match ty {
            TypeId::I1 => bits * u64::from(TRUE),
            TypeId::HALF if !self.is_native() => half_to_float(bits as u32).to_bits().into(),
            _ => bits,
        }
    }

    pub fn heap(&mut self, heap: Heap, ty: HandleType) -> ResourceId {
        let is_native = self.is_native();
        *self.heaps.entry(ty).or_insert_with(|| {
            let mut resource =
                Resource { heap: Some(heap), extent: Extent::Unbounded, ..ty.resource(heap.name(), is_native) };
            if self.purpose == Purpose::Translation {
                simplify(&mut resource, false);
            }
            self.interface.resources.push(resource)
        })
    }

    /// The row of a system value that has an operation of its own. A signature lists only some of those.
    pub fn system_value(&mut self, semantic: &str, ty: ComponentType, components: u8) -> Result<VaryingId> {
        let (mut row, inputs) = (Varying::new(semantic, 0, ty, components), &mut self.interface.inputs);
        let meaning = interpret_semantic(&mut row, self.interface.profile, Site::Input, false);
        present(meaning.ok(), "it reads a system value of another stage")?;
        let known = inputs.enumerate().find(|(_, known)| known.system_value == row.system_value);
        Ok(known.map(|(id, _)| id).unwrap_or_else(|| inputs.push(row)))
    }
}

/// A back end gets a structured buffer as a raw one with a stride, as only those are reached at any width without a layout.
fn simplify(resource: &mut Resource, has_wide_atomics: bool) {
    resource.flags -= ResourceFlags::MINIMUM_PRECISION;
    resource.flags.set(ResourceFlags::WIDE, has_wide_atomics && resource.kind == ResourceKind::TypedView);
    resource.kind = match resource.kind {
        ResourceKind::StructuredBuffer => ResourceKind::RawBuffer,
        ResourceKind::StructuredView => ResourceKind::RawView,
        kind => kind,
    };
}

/// What bounds the work of running the shader.
fn check(interface: &Interface) -> Result<()> {
    const MOST_CONTROL_POINTS: u32 = 32;
    const MOST_THREADS: u64 = 1024;
    let (tessellation, threads) = (&interface.properties.tessellation, interface.properties.threads);
    let points = tessellation.input_control_points.max(tessellation.output_control_points);
    require(points <= MOST_CONTROL_POINTS, "a patch has too many control points")?;
    require(
        threads.into_iter().map(u64::from).fold(1, u64::saturating_mul) <= MOST_THREADS,
        "the thread group is too large",
    )
}
