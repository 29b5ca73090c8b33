//! What the final code uses of an interface, and the registers that a back end gives to that.

use std::ops::Deref;

use hlslc_base::id::IdVec;
use hlslc_target::Model;
use smallvec::SmallVec;

use crate::buffer::BufferId;
use crate::interface::Interface;
use crate::linkage::PointerId;
use crate::resource::{Resource, ResourceFlags, ResourceId};
use crate::varying::{Signature, Varying, VaryingId, VaryingRegister};

const VIEW_SLOTS: u32 = 64;

pub struct Placement<'a> {
    pub interface: &'a Interface,
    pub usage: IdVec<ResourceId, Usage>,
    /// An unused resource has none.
    pub bindings: IdVec<ResourceId, Option<Binding>>,
    /// The interface pointers that are called through, in the order of their slots.
    pub pointers: Vec<PointerId>,
    /// The code computes or loads a value of a minimum precision type.
    pub uses_minimum_precision: bool,
    /// Whether each variable is read. Empty for a buffer of which none is.
    variables: IdVec<BufferId, Vec<bool>>,
    rows: [IdVec<VaryingId, Row<'a>>; 3],
}

impl<'a> Placement<'a> {
    /// Holds only what the interface itself states.
    pub fn new(interface: &'a Interface) -> Self {
        Self {
            interface,
            usage: IdVec::filled(interface.resources.len(), Usage::default()),
            bindings: IdVec::filled(interface.resources.len(), None),
            pointers: Vec::new(),
            uses_minimum_precision: false,
            variables: IdVec::filled(interface.buffers.len(), Vec::new()),
            rows: Signature::ALL.map(|signature| interface.varyings(signature).iter().map(Row::stated).collect()),
        }
    }

    /// Counts all elements of each [kept](ResourceFlags::KEPT) resource as used.
    pub fn use_kept(&mut self) {
        for (id, kept) in self.interface.resources.enumerate().filter(|(_, it)| it.flags.contains(ResourceFlags::KEPT))
        {
            let usage = &mut self.usage[id];
            usage.is_idle = !usage.is_used();
            // A range of 5.1 is bound whole, and no earlier model has more slots.
            (0..kept.extent.count().unwrap_or(1).min(VIEW_SLOTS)).for_each(|element| usage.mark(Some(element)));
        }
    }

    pub fn rows(&self, signature: Signature) -> &IdVec<VaryingId, Row<'a>> {
        &self.rows[signature as usize]
    }

    pub fn rows_mut(&mut self, signature: Signature) -> &mut IdVec<VaryingId, Row<'a>> {
        &mut self.rows[signature as usize]
    }

    pub fn reads_variable(&self, buffer: BufferId, index: usize) -> bool {
        self.variables[buffer].get(index) == Some(&true)
    }

    /// For each variable of a buffer, whether it is read.
    pub fn variables_mut(&mut self, buffer: BufferId) -> &mut [bool] {
        self.variables[buffer].resize(self.interface.buffers[buffer].variables.len(), false);
        &mut self.variables[buffer]
    }

    /// `None` if the resource has no binding.
    pub fn bound(&self, id: ResourceId) -> Option<Bound<'_>> {
        let binding = (*self.bindings.get(id)?)?;
        Some(Bound { resource: &self.interface.resources[id], usage: &self.usage[id], binding })
    }

    /// In the order of the interface.
    pub fn all_bound(&self) -> impl Iterator<Item = Bound<'_>> {
        self.bindings.ids().filter_map(|id| self.bound(id))
    }

    /// The first slot of a pointer that is called through.
    pub fn slot(&self, pointer: PointerId) -> u32 {
        let earlier = self.pointers.iter().take_while(|&&earlier| earlier != pointer);
        earlier.map(|&earlier| self.interface.linkage.pointers[earlier].slots()).sum()
    }
}

/// What the code does with a [`Resource`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The elements that it names by a constant, ascending. A resource that is no array is element 0.
    pub elements: SmallVec<[u32; 4]>,
    /// It chooses an element at run time.
    pub is_dynamic: bool,
    /// How many 16-byte registers of a constant buffer it can reach.
    pub registers: u32,
    /// It reads a constant buffer at an offset that is not a constant.
    pub is_indexed: bool,
    /// It loads from a typed view.
    pub is_loaded: bool,
    /// It increments or decrements the counter of an `RWStructuredBuffer`.
    pub has_counter: bool,
    /// It does nothing with it: the resource is only [kept](ResourceFlags::KEPT).
    pub is_idle: bool,
}

impl Usage {
    /// Records a use of one element, or with `None` of an element chosen at run time.
    pub fn mark(&mut self, element: Option<u32>) {
        let Some(element) = element else { return self.is_dynamic = true };
        if let Err(at) = self.elements.binary_search(&element) {
            self.elements.insert(at, element);
        }
    }

    pub fn is_used(&self) -> bool {
        self.is_dynamic || !self.elements.is_empty()
    }

    /// The lowest element that the code may name.
    pub fn first(&self) -> u32 {
        if self.is_dynamic { 0 } else { self.elements.first().copied().unwrap_or(0) }
    }

    /// How many registers the binding spans, or `None` if there is no last one. Before shader model 5.1 an array ends
    /// with its last used element.
    pub fn span(&self, resource: &Resource, model: Model) -> Option<u32> {
        match self.elements.last() {
            Some(last) if model < Model::V5_1 && !self.is_dynamic => Some(last.saturating_add(1)),
            _ => resource.extent.count(),
        }
    }
}

/// Where a [`Resource`] is bound. Element `n` of an array is at `register + n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub register: u32,
    /// The number by which shader model 5.1 code names the declaration. Before 5.1 it equals `register`.
    pub range: u32,
}

/// A resource that has a binding.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub resource: &'a Resource,
    pub usage: &'a Usage,
    pub binding: Binding,
}

/// A signature row with its register. It dereferences to its declaration.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    declared: &'a Varying,
    pub register: VaryingRegister,
    /// A bit for each component that the code reads (an input) or writes (an output). Bit 0 is the row's first
    /// component, whichever lane holds it.
    pub used: u8,
}

impl<'a> Row<'a> {
    /// Holds only what the declaration states.
    pub fn stated(declared: &'a Varying) -> Self {
        Self { declared, register: declared.stated_register, used: declared.always_used }
    }

    /// The lane that holds the first component.
    pub fn first_lane(&self) -> u8 {
        if let VaryingRegister::Numbered { lane, .. } = self.register { lane } else { 0 }
    }

    /// A bit for each lane of the register that the row occupies.
    pub fn lanes(&self) -> u8 {
        ((1 << self.components) - 1) << self.first_lane()
    }
}

impl Deref for Row<'_> {
    type Target = Varying;

    fn deref(&self) -> &Varying {
        self.declared
    }
}
