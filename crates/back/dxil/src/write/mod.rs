//! Optimised IR to the functions of an LLVM module.

mod arithmetic;
mod arrays;
mod buffers;
mod callees;
mod code;
mod context;
mod flow;
mod free;
mod held;
mod shared;
mod statement;
mod textures;
mod values;
mod wave;

use hlslc_bitcode::TypeId;
use hlslc_diagnostics::Diagnostic;
use hlslc_ir::{Liveness, Module, Phase};

use self::callees::Callees;
use self::code::Code;
use self::context::Context;
use crate::declare::Declared;
use crate::options::Options;
use crate::parts::Entries;

const TRIPLE: &str = "dxil-ms-dx";
const LAYOUT: &str = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";
const LAYOUT_OF_16_BITS: &str = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";

/// Gives a module that has all the code and no named metadata.
pub fn write(
    module: &Module,
    liveness: &[Liveness],
    declared: &Declared,
    options: &Options<'_>,
) -> Result<(hlslc_bitcode::Module, Entries), Diagnostic> {
    let mut llvm =
        hlslc_bitcode::Module::new(TRIPLE, if options.has_16_bit_types { LAYOUT_OF_16_BITS } else { LAYOUT });
    let ty = llvm.types.function(TypeId::VOID, &[]);
    let main = llvm.add_function(options.entry_name, ty, &[]);
    let patch_constants = module.bodies.get(1).map(|_| llvm.add_function("patch.constants", ty, &[]));
    let mut code = Code::new(llvm, module.interface.profile.model, Callees::new(options.has_16_bit_types));
    for (body, liveness) in module.bodies.iter().zip(liveness) {
        code.begin(patch_constants.filter(|_| body.phase != Phase::Main).unwrap_or(main));
        let mut cx = Context::new(&mut code, &module.interface, declared, &body.function, liveness);
        flow::write(&mut cx, options.is_exact)?;
    }
    Ok((code.module, Entries { main, patch_constants }))
}
