//! Finds the function that a node calls, and lifts it.

use hlslc_base::source::Location;
use hlslc_bytecode::ReadError;
use hlslc_bytecode::dxbc::LibraryFunction;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::{api, library as message};
use hlslc_interface::{ComponentType, Interface, Parameter, Prototype};
use hlslc_ir::{Module, Purpose};
use hlslc_target::{Capabilities, Profile};

use crate::instance::Instance;

/// Of the shader, and of all its calls' functions together, in instructions of the IR.
pub const MOST_SIZE: usize = 1 << 21;

pub struct Callee<'a> {
    pub instance: &'a Instance,
    pub function: &'a LibraryFunction,
    pub module: Module,
}

impl<'a> Callee<'a> {
    /// The first instance that has the function counts.
    pub fn find(
        instances: &'a [Instance],
        namespace: &str,
        called: &Prototype,
        profile: Profile,
    ) -> Result<Self, Diagnostic> {
        let (name, at) = (called.name(), Location::NONE);
        let (instance, function) = instances
            .iter()
            .filter(|instance| instance.namespace == namespace)
            .find_map(|instance| Some((instance, instance.library.find(name)?)))
            .ok_or_else(|| message::not_in_libraries(at, format_args!("{namespace}::{name}")))?;
        let passing = |it: &Parameter| (it.ty.clone(), it.direction());
        if !function.prototype().parameters.iter().map(passing).eq(called.parameters.iter().map(passing)) {
            return Err(message::prototypes_differ(at, name));
        }
        let own = function.shader.program.profile;
        if own.model > profile.model {
            return Err(message::function_too_new(at, name, own, profile));
        }
        let module = hlslc_dxbc::lift(&function.shader, Purpose::Translation).map_err(unreadable)?;
        Ok(Self { instance, function, module })
    }

    pub fn name(&self) -> &str {
        self.function.prototype().name()
    }

    /// Adds its size to that of the calls before it, as each holds its own copy. A word of a table counts as one.
    pub fn count(&self, size: &mut usize) -> Result<(), Diagnostic> {
        let function = &self.module.bodies[0].function;
        let tables = function.storage.arrays.iter().filter_map(|array| array.table.as_deref());
        *size += function.size() + tables.map(<[u32]>::len).sum::<usize>();
        if *size > MOST_SIZE { Err(message::endless_or_huge(Location::NONE, self.name())) } else { Ok(()) }
    }

    /// Puts the Direct3D 9 program for a level 9 profile in place of the other. The interface stays.
    pub fn turn_to_level9(&mut self, profile: Profile, capabilities: &Capabilities) -> Result<(), Diagnostic> {
        let (name, at) = (self.function.prototype().name(), Location::NONE);
        let program =
            self.function.level9_for(profile.stage).ok_or_else(|| message::no_level9_program(at, name, profile))?;
        if program.shader.version.model > capabilities.version {
            return Err(message::function_too_new(at, name, program.shader.version, profile));
        }
        // Integers and bools pass as the floats that stand for them.
        let mut module = self.module.clone();
        let Interface { inputs, outputs, .. } = &mut module.interface;
        inputs.iter_mut().chain(outputs.iter_mut()).for_each(|row| row.component_type = ComponentType::Float);
        self.module = hlslc_d3d9::lift_function(program, module).map_err(unreadable)?;
        Ok(())
    }
}

fn unreadable(error: ReadError) -> Diagnostic {
    api::invalid_bytecode(Location::NONE, error)
}
