//! The state of the module, and of the body that is being written.

use hlslc_base::id::IdVec;
use hlslc_interface::{Interface, Resource};
use hlslc_ir::{Access, ArrayId, Function, Liveness, Op, Rules, SharedId, Value, VaryingComponent};
use rustc_hash::FxHashMap;

use crate::declare::layout::Layout;
use crate::declare::payload::Payload;
use crate::declare::ports::Ports;
use crate::declare::resources::Resources;
use crate::lanes::{Held, Lanes};
use crate::options::Options;
use crate::path::Path;
use crate::writer::{Id, Writer};

/// What the bodies of a shader share.
pub struct Globals<'a> {
    pub interface: &'a Interface,
    pub options: &'a Options<'a>,
    pub writer: Writer,
    pub ports: Ports<'a>,
    pub resources: Resources<'a>,
    /// A discarded pixel runs on, for its neighbours' sake.
    pub demotes: bool,
    pub sample_count: Option<Id>,
    pub sample_positions: Option<Id>,
}

pub struct Context<'a, 'b> {
    pub globals: &'b mut Globals<'a>,
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    pub held: IdVec<Value, Held>,
    /// An instruction that is a later lane of a pack is written before its turn.
    pub is_written: IdVec<Value, bool>,
    /// The residency code of each tuple that has one.
    pub statuses: FxHashMap<Value, Id>,
    /// The element that each object of a flattened array is, in the cases that are being written.
    pub chosen: Vec<(Value, u32)>,
    pub arrays: IdVec<ArrayId, Option<Id>>,
    /// The variable, and its element's type unless that is a word.
    pub shared: IdVec<SharedId, Option<(Id, Option<Layout>)>>,
    /// Those of the parameters, and then of the calls.
    pub payloads: Vec<Payload>,
    pub queries: Queries,
}

/// The ray queries of a body.
#[derive(Default)]
pub struct Queries {
    /// The operand of each `NewQuery`, in order.
    pub serials: Vec<Value>,
    /// One for each, or an array of all if they `are_chosen` among.
    pub variables: Vec<Id>,
    pub are_chosen: bool,
}

impl<'a, 'b> Context<'a, 'b> {
    pub fn new(globals: &'b mut Globals<'a>, function: &'a Function, liveness: &'a Liveness) -> Self {
        let extracts = liveness.values().filter(|&it| function[it].op == Op::Extract);
        let statuses = extracts.filter(|&it| function[it].component() == Access::STATUS);
        Self {
            globals,
            function,
            liveness,
            held: IdVec::filled(function.size(), Held::default()),
            is_written: IdVec::filled(function.size(), false),
            statuses: statuses.map(|status| (function.operand(status, 0), 0)).collect(),
            chosen: Vec::new(),
            payloads: Vec::new(),
            queries: Queries::default(),
            arrays: IdVec::filled(function.storage.arrays.len(), None),
            shared: IdVec::filled(function.storage.shared.len(), None),
        }
    }

    pub fn writer(&mut self) -> &mut Writer {
        &mut self.globals.writer
    }

    pub fn lanes(&mut self, width: usize) -> Lanes<'_> {
        Lanes { writer: self.writer(), width }
    }

    /// Whether arithmetic must be done as it is written.
    pub fn is_exact(&self, value: Value) -> bool {
        self.function[value].is_precise() || self.globals.options.rules < Rules::Relaxed
    }

    /// The declaration of an `Object`.
    pub fn resource(&self, object: Value) -> &'a Resource {
        &self.globals.interface.resources[self.function[object].resource()]
    }

    /// Which element of its array an `Object` is, if that is known here.
    pub fn element(&self, object: Value) -> Option<u32> {
        let chosen = || self.chosen.iter().find(|it| it.0 == object).map(|it| it.1);
        self.function.constant(self.function.operand(object, 0)).or_else(chosen)
    }

    /// An operand that is some element of a flattened array, and the length of that.
    pub fn unchosen(&self, value: Value) -> Option<(Value, u32)> {
        if !self.globals.options.settings.flatten_resource_arrays {
            return None;
        }
        let mut objects = self.function.operands(value).iter().filter(|&&it| self.function[it].op == Op::Object);
        objects.find_map(|&it| {
            Some((it, self.globals.options.flattened(self.resource(it)).filter(|_| self.element(it).is_none())?))
        })
    }

    pub fn port(&mut self, place: VaryingComponent, vertex: Id) -> Path {
        self.globals.ports.path(&mut self.globals.writer, place, vertex)
    }
}
