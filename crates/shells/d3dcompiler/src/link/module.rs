//! `D3DLoadModule`, `ID3D11Module` and `ID3D11ModuleInstance`.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use hlslc_bytecode::dxbc::{Library, Shader};
use hlslc_interface::RegisterClass::{self, Sampler, Texture, View};
use hlslc_link::{Graph, Instance, Refusal, Source};
use hlslc_target::Stage;

use super::log::lock;
use crate::arguments::{Out, Text, bytes};
use crate::com::{self, Class, Guid, Method, Object, Status, guard, methods};

const IID_MODULE: Guid = Guid(0xcac7_01ee, 0x80fc, 0x4122, [0x82, 0x42, 0x10, 0xb3, 0x9c, 0x8c, 0xec, 0x34]);
const IID_INSTANCE: Guid = Guid(0x469e_07f7, 0x045a, 0x48d5, [0xaa, 0x12, 0x68, 0xa4, 0x78, 0xcd, 0xf7, 0x5d]);

pub struct Module(pub Arc<Library>);

impl Class for Module {
    const METHODS: &[Method] =
        methods![com::query_interface::<Self>, com::add_reference::<Self>, com::release::<Self>, create_instance];

    fn implements(&self, interface: &Guid) -> bool {
        *interface == IID_MODULE
    }
}

pub enum ModuleInstance {
    /// A linker that uses it sees what is bound later.
    Library(Arc<Mutex<Instance>>),
    Entry(Graph),
}

impl Class for ModuleInstance {
    #[rustfmt::skip]
    const METHODS: &[Method] = methods![
        com::query_interface::<Self>, com::add_reference::<Self>, com::release::<Self>, buffer, buffer_by_name,
        resource, resource_by_name, sampler, sampler_by_name, view, view_by_name, resource_as_view,
        resource_as_view_by_name,
    ];

    fn implements(&self, interface: &Guid) -> bool {
        *interface == IID_INSTANCE
    }
}

impl ModuleInstance {
    fn bind(
        &self,
        source: Option<Source<'_>>,
        work: impl FnOnce(&mut Instance, Source<'_>) -> Result<(), Refusal>,
    ) -> Status {
        guard(|| {
            let (source, Self::Library(instance)) = (source.ok_or(Status::INVALID_ARGUMENT)?, self) else {
                return Err(Status::FALSE);
            };
            work(&mut lock(instance), source).map_err(|refusal| match refusal {
                Refusal::Unused => Status::FALSE,
                Refusal::Invalid => Status::INVALID_ARGUMENT,
            })
        })
    }

    fn bind_range(&self, classes: [RegisterClass; 2], source: Option<Source<'_>>, register: u32, count: u32) -> Status {
        self.bind(source, |instance, source| instance.bind(classes, source, register, count))
    }
}

/// Declares the methods that bind registers of one class to those of another, by number and by name.
macro_rules! binders {
    ($($by_number:ident $by_name:ident $classes:expr;)+) => {
        windows_abi! {$(
            fn $by_number(this: &Object<ModuleInstance>, source: u32, register: u32, count: u32) -> Status {
                this.bind_range($classes, Some(Source::Register(source)), register, count)
            }

            fn $by_name(this: &Object<ModuleInstance>, name: Text, register: u32, count: u32) -> Status {
                this.bind_range($classes, name.get().as_deref().map(Source::Name), register, count)
            }
        )+}
    };
}

binders! {
    resource resource_by_name [Texture, Texture];
    sampler sampler_by_name [Sampler, Sampler];
    view view_by_name [View, View];
    resource_as_view resource_as_view_by_name [Texture, View];
}

windows_abi! {
    #[unsafe(export_name = "D3DLoadModule")]
    pub fn load_module(data: *const c_void, size: usize, result: Out<*mut Object<Module>>) -> Status {
        // SAFETY: the arguments are as documented.
        let bytes = unsafe { bytes(data, size) };
        result.make(|| match Library::read(bytes) {
            Ok(library) => Ok(Object::create(Module(Arc::new(library)))),
            // Microsoft's linker can rebind a compute shader.
            Err(_) if Shader::read(bytes).is_ok_and(|it| it.program.profile.stage == Stage::Compute) => {
                Err(Status::NOT_IMPLEMENTED)
            }
            Err(_) => Err(Status::INVALID_ARGUMENT),
        })
    }

    fn create_instance(this: &Object<Module>, namespace: Text, result: Out<*mut Object<ModuleInstance>>) -> Status {
        let instance = Instance::new(Arc::clone(&this.0), &namespace.get().unwrap_or_default());
        result.make(|| Ok(Object::create(ModuleInstance::Library(Arc::new(Mutex::new(instance))))))
    }

    fn buffer(this: &Object<ModuleInstance>, source: u32, register: u32, offset: u32) -> Status {
        this.bind(Some(Source::Register(source)), |instance, source| instance.bind_buffer(source, register, offset))
    }

    fn buffer_by_name(this: &Object<ModuleInstance>, name: Text, register: u32, offset: u32) -> Status {
        let name = name.get();
        this.bind(name.as_deref().map(Source::Name), |instance, source| instance.bind_buffer(source, register, offset))
    }
}
