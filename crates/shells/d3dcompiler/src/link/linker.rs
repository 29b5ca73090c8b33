//! `D3DCreateLinker` and `ID3D11Linker`.

use std::sync::{Arc, Mutex};

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::library::entry_is_no_graph;
use hlslc_link::{ClipPlanes, Instance};

use super::log::{Log, lock};
use super::module::ModuleInstance;
use crate::arguments::{Out, Text};
use crate::blob::Blob;
use crate::com::{self, Class, Guid, Method, Object, Status, guard, methods};

const IID_LINKER: Guid = Guid(0x59a6_cd0e, 0xe10d, 0x4c1f, [0x88, 0xc0, 0x63, 0xab, 0xa1, 0xda, 0xf3, 0x0e]);

type Linker = Object<Mutex<State>>;

#[derive(Default)]
pub struct State {
    instances: Vec<Arc<Mutex<Instance>>>,
    planes: ClipPlanes,
    log: Log,
}

impl Class for Mutex<State> {
    #[rustfmt::skip]
    const METHODS: &[Method] = methods![
        com::query_interface::<Self>, com::add_reference::<Self>, com::release::<Self>, link, use_library,
        add_clip_plane,
    ];

    fn implements(&self, interface: &Guid) -> bool {
        *interface == IID_LINKER
    }
}

impl State {
    fn link(&mut self, entry: &ModuleInstance, target: &str) -> Result<*mut Blob, Status> {
        self.log.check()?;
        let profile = hlslc_link::target(target).map_err(|error| self.refuse(error))?;
        let ModuleInstance::Entry(graph) = entry else { return Err(self.refuse(entry_is_no_graph(Location::NONE))) };
        let instances: Vec<Instance> = self.instances.iter().map(|instance| lock(instance).clone()).collect();
        hlslc_link::link(graph, &instances, &self.planes, profile)
            .map(Blob::of_bytes)
            .map_err(|error| self.log.add(error))
    }

    fn refuse(&mut self, error: Diagnostic) -> Status {
        self.log.add(error);
        Status::INVALID_ARGUMENT
    }
}

windows_abi! {
    #[unsafe(export_name = "D3DCreateLinker")]
    pub fn create_linker(result: Out<*mut Linker>) -> Status {
        result.make(|| Ok(Object::create(Mutex::default())))
    }

    fn link(
        this: &Linker, entry: Option<&Object<ModuleInstance>>, _name: Text, target: Text, _flags: u32,
        shader: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        let mut state = lock(this);
        let status = shader.make(|| state.link(entry.ok_or(Status::INVALID_ARGUMENT)?, &target.get().unwrap_or_default()));
        messages.store(|| state.log.blob());
        status
    }

    fn use_library(this: &Linker, instance: Option<&Object<ModuleInstance>>) -> Status {
        let Some(ModuleInstance::Library(instance)) = instance.map(|it| &**it) else { return Status::INVALID_ARGUMENT };
        lock(this).instances.push(Arc::clone(instance));
        Status::OK
    }

    fn add_clip_plane(this: &Linker, buffer: u32, row: u32) -> Status {
        let state = &mut *lock(this);
        let was_full = state.planes.is_full();
        guard(|| state.planes.add(buffer, row).map_err(|it| if was_full { state.log.add(it) } else { state.refuse(it) }))
    }
}
