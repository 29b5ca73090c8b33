//! hlslc behind the COM interface of DXC's `dxcompiler.dll`, in the host's calling convention and `wchar_t`.
//!
//! Every pointer argument means what Microsoft documents for the method in the same place, and callers must keep to
//! that: it is the safety contract of all `unsafe` code here. No panic leaves the library: the compiler turns its own
//! into error X9999, and `com::guard` turns the rest into `E_FAIL`. There is no state between calls.

mod arguments;
mod blob;
mod com;
mod compile;
mod compiler;
mod container;
mod include;
mod reflect;
mod result;
mod text;
mod utils;

use self::arguments::Arguments;
use self::com::{Foreign, Guid, Out, Status, Unknown};
use self::compiler::Compiler;
use self::container::{Builder, Parts};
use self::utils::Utils;

const COMPILER: Guid = Guid::new(0x73e22d93_e6ce_47f3_b5bf_f0664f39c1b0);
const UTILS: Guid = Guid::new(0x6245d6af_66e0_48fd_80b4_4d271796748c);
const ARGUMENTS: Guid = Guid::new(0x3e56ae82_224d_470f_a1a1_fe3016ee9f9d);
const PARTS: Guid = Guid::new(0xb9f54489_55b8_400c_ba3a_1675e4728b91);
const BUILDER: Guid = Guid::new(0x94134294_411f_4574_b4d0_8741e25240d2);

#[unsafe(export_name = "DxcCreateInstance")]
unsafe extern "system" fn create_instance(class: &Guid, interface: &Guid, object: Out<Option<Unknown>>) -> Status {
    object.make(|| {
        let made = match *class {
            COMPILER => Unknown::new(Compiler),
            UTILS => Unknown::new(Utils),
            ARGUMENTS => Unknown::new(Arguments::default()),
            PARTS => Unknown::new(Parts::default()),
            BUILDER => Unknown::new(Builder::default()),
            _ => return Err(Status::CLASS_NOT_REGISTERED),
        };
        made.query(interface)
    })
}

/// Each object frees itself, so no caller can tell that the allocator is not used.
#[unsafe(export_name = "DxcCreateInstance2")]
unsafe extern "system" fn create_instance_2(
    _allocator: Foreign,
    class: &Guid,
    interface: &Guid,
    object: Out<Option<Unknown>>,
) -> Status {
    // SAFETY: the arguments are the caller's.
    unsafe { create_instance(class, interface, object) }
}
