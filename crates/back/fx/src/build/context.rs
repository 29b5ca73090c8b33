//! What every step from a checked file to an effect reads, and the shaders that are compiled so far.

use hlslc_base::intern::{Interner, Symbol};
use hlslc_base::source::Location;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_ir::{Liveness, Module};
use hlslc_sema::tree::effect::Compile;
use hlslc_sema::tree::{Bits, FunctionId, Program, VariableId, effect as tree};
use hlslc_target::{Model, Profile};
use rustc_hash::FxHashMap;

use crate::model::Source;

pub type Result<T> = std::result::Result<T, Reported>;

/// A checked file.
#[derive(Clone, Copy)]
pub struct Checked<'a> {
    pub program: &'a Program,
    pub names: &'a Interner,
    pub model: Model,
    /// `/Gch`: the `shared` variables are a pool's.
    pub is_child: bool,
    /// `/Gdp`: state objects may depend on variables.
    pub allows_slow_operations: bool,
}

/// The rest of the compiler, as an effect needs it.
pub trait Compiler {
    fn diagnostics(&mut self) -> &mut Diagnostics;

    fn shader(&mut self, wanted: &Compile) -> Result<Vec<u8>>;

    /// The lines of the `asm` block at `location`.
    fn assemble(&mut self, lines: &[(&str, Location)], location: Location) -> Result<Vec<u8>>;

    /// A function without parameters, with its loops unrolled and its branches flattened. Its results are the outputs.
    fn expression(&mut self, function: FunctionId) -> Result<(Module, Liveness)>;
}

pub struct Context<'a> {
    pub program: &'a Program,
    pub names: &'a Interner,
    pub model: Model,
    pub is_child: bool,
    pub allows_slow_operations: bool,
    pub compiler: &'a mut dyn Compiler,
    /// Passes often repeat a shader.
    pub compiled: FxHashMap<Request, Vec<u8>>,
    /// The elements of each shader variable so far.
    pub shaders: FxHashMap<VariableId, Vec<Source>>,
}

impl<'a> Context<'a> {
    pub fn fail<T>(&mut self, error: Diagnostic) -> Result<T> {
        Err(self.compiler.diagnostics().fail(error))
    }

    pub fn text(&self, symbol: Option<Symbol>) -> String {
        symbol.map_or("", |symbol| &self.names[symbol]).to_owned()
    }

    pub fn name_of(&self, variable: VariableId) -> String {
        self.names[self.program[variable].name].to_owned()
    }

    pub fn initial_objects(&self, variable: VariableId) -> &'a [tree::Value] {
        self.program.effect.globals.get(&variable).map_or(&[], |global| &global.objects)
    }

    pub fn is_direct3d9(&self) -> bool {
        self.model < Model::V4_0
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Request {
    pub profile: Profile,
    pub function: FunctionId,
    pub constant_arguments: Vec<Vec<Bits>>,
}
