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
mod link;
mod passing;
mod payload;
mod search;
mod shared;
mod statement;
mod structs;
mod textures;
mod values;
mod wave;

use hlslc_bitcode::TypeId;
use hlslc_diagnostics::Diagnostic;
use hlslc_ir::Phase;
use hlslc_target::Model;
use smallvec::SmallVec;

use self::callees::Callees;
use self::code::Code;
use self::context::Context;
use self::structs::Structs;
use crate::declare::Declared;
use crate::description::Library;
use crate::metadata::{Entries, Globals, add_variables, annotate_payloads};
use crate::options::{Export, Options};

const TRIPLE: &str = "dxil-ms-dx";
const LAYOUT: &str = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";
const LAYOUT_OF_16_BITS: &str = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";

/// Gives a module that has all the code. `declared` has an entry for each member. A shader is the one member of no library.
pub fn write(
    members: &[Export<'_>],
    declared: &[Declared],
    library: Option<&Library>,
    options: &Options<'_>,
) -> Result<(hlslc_bitcode::Module, Globals), Diagnostic> {
    let llvm = hlslc_bitcode::Module::new(TRIPLE, if options.has_16_bit_types { LAYOUT_OF_16_BITS } else { LAYOUT });
    let model = members.first().map_or(Model::V6_0, |it| it.module.interface.profile.model);
    let mut code = Code::new(llvm, model, Callees::new(options.has_16_bit_types));
    if let Some(library) = library {
        code.common.variables = add_variables(&mut code.module, library);
        code.common.structs = Structs::of(&code.module);
    }
    let entries: SmallVec<[_; 1]> = members.iter().map(|member| add_functions(&mut code, member)).collect();
    for ((Export { module, liveness, .. }, declared), entries) in members.iter().zip(declared).zip(&entries) {
        for (body, liveness) in module.bodies.iter().zip(*liveness) {
            code.begin(entries.patch_constants.filter(|_| body.phase != Phase::Main).unwrap_or(entries.main));
            let mut cx = Context::new(&mut code, &module.interface, declared, &body.function, liveness);
            flow::write(&mut cx, options.is_exact)?;
        }
    }
    if !code.common.structs.payloads.is_empty() {
        code.module = annotate_payloads(code.module, &code.common.structs.payloads);
    }
    Ok((code.module, Globals { entries, variables: code.common.variables, imports: code.common.annotations }))
}

fn add_functions(Code { module: llvm, common, .. }: &mut Code, Export { symbol, module, .. }: &Export<'_>) -> Entries {
    let ty = match &module.interface.routine {
        Some(routine) => common.structs.function(llvm, &module.interface, routine),
        None => llvm.types.function(TypeId::VOID, &[]),
    };
    let main = llvm.add_function(symbol, ty, &[]);
    let patch_constants =
        module.bodies.get(1).map(|_| llvm.add_function(&format!("{symbol}.patch.constants"), ty, &[]));
    Entries { main, patch_constants }
}
