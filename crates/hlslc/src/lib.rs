//! An HLSL compiler that takes the place of Microsoft's fxc.
//!
//! ```no_run
//! use hlslc::{FileIncludes, Options, Source};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let text = std::fs::read("shaders/blur.hlsl")?;
//! let mut includes = FileIncludes::new(["shaders/common"]);
//! let source = Source::new("shaders/blur.hlsl", &text).define("TAPS", "9").includes(&mut includes);
//!
//! let mut options = Options::new("ps_5_0".parse()?);
//! options.entry_point = "blur".into();
//!
//! let output = hlslc::compile(source, &options)?;
//! std::fs::write("blur.dxbc", output.bytes)?;
//! # Ok(())
//! # }
//! ```
//!
//! `examples/build_script.rs` is a `build.rs` that compiles a shader, and [`reflect`] tells what one needs bound.
//!
//! The compiler keeps no state between calls, and reads files only through an [`IncludeHandler`]. The same input gives
//! the same bytes on every host.

#![warn(missing_docs)]

mod assembly;
mod clock;
mod diagnostic;
mod direct3d9;
mod effect;
mod include;
mod options;
mod pipeline;
pub mod reflection;
mod root_signature;
mod settings;
mod vulkan;

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

pub use diagnostic::{Diagnostic, Error, Note, Place, Severity};
use hlslc_base::source::Location;
use hlslc_bytecode::{ReadError, Style};
use hlslc_diagnostics::{Code, Diagnostics, Reported};
pub use hlslc_syntax::{IncludeHandler, IncludeKind, IncludeRequest, IncludedFile};
use hlslc_syntax::{Sources, TranslationUnit};
pub use hlslc_target::vulkan::{
    BindingShift, BufferLayout, RegisterBinding, RegisterType, SpirvOptions, VulkanVersion,
};
pub use include::FileIncludes;
pub use options::{
    Dialect, DumpIr, FlowControl, MatrixPacking, Optimization, Options, Profile, RootSignatureVersion, Target,
    UnknownProfile,
};

use self::reflection::Reflection;

/// HLSL text, with all that the preprocessor needs.
pub struct Source<'a> {
    name: &'a str,
    contents: &'a [u8],
    defines: Vec<(String, String)>,
    includes: Option<&'a mut dyn IncludeHandler>,
}

impl<'a> Source<'a> {
    /// A source with the name that diagnostics show for it, and its bytes as they were saved: in UTF-8, in UTF-16, or
    /// in any encoding that extends ASCII.
    pub fn new(name: &'a str, contents: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, contents: contents.as_ref(), defines: Vec::new(), includes: None }
    }

    /// Defines a macro before the first line (`/D`).
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.defines.push((name.into(), text.into()));
        self
    }

    /// Defines the macros that these options predefine, for [`preprocess`]. [`compile`] does so itself.
    #[must_use]
    pub fn predefine(mut self, options: &Options) -> Self {
        if options.target == Target::SpirV {
            let mut macros = vulkan::macros(options);
            macros.retain(|(name, _)| self.defines.iter().all(|(defined, _)| defined != name));
            self.defines.extend(macros);
        }
        self
    }

    /// Says where included files come from. Without a handler, `#include` is an error.
    #[must_use]
    pub fn includes(mut self, handler: &'a mut dyn IncludeHandler) -> Self {
        self.includes = Some(handler);
        self
    }

    fn input(&mut self) -> TranslationUnit<'_> {
        let includes = self.includes.as_deref_mut().map(|handler| handler as _);
        TranslationUnit { name: self.name, contents: self.contents, defines: &self.defines, includes }
    }
}

/// What a call that succeeds gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The bytecode, or the preprocessed text.
    pub bytes: Vec<u8>,
    /// The warnings, in order.
    pub warnings: Vec<Diagnostic>,
    /// What [`Options::dump_ir`] asked for.
    pub ir: String,
    /// With [`Options::time_passes`], the time of each phase, in order. Their names may change with any release.
    pub timings: Vec<(&'static str, Duration)>,
}

/// Compiles a shader or an effect.
pub fn compile(mut source: Source<'_>, options: &Options) -> Result<Output, Error> {
    let mut session = Session { warnings_are_errors: options.warnings_are_errors, ..Session::default() };
    source = source.predefine(options);
    if options.time_passes {
        session.clock.start();
    }
    let promoted = direct3d9::promoted(options, &mut session);
    let options = promoted.as_ref().unwrap_or(options);
    let bytes = session.guard(|session| pipeline::compile(source.input(), options, session));
    session.clock.lap("generate");
    session.finish(bytes)
}

/// Runs the preprocessor alone. The text that it gives compiles as the source does.
pub fn preprocess(mut source: Source<'_>) -> Result<Output, Error> {
    let mut session = Session::default();
    let text = session
        .guard(|session| hlslc_syntax::preprocess(source.input(), &mut session.sources, &mut session.diagnostics));
    session.finish(text)
}

/// Preprocesses and assembles the assembly language of shader models 1 to 3.
pub fn assemble(mut source: Source<'_>) -> Result<Output, Error> {
    let mut session = Session::default();
    let bytes = session.guard(|session| assembly::source(source.input(), session));
    session.finish(bytes)
}

/// Translates bytecode, hlslc's or fxc's, to SPIR-V.
pub fn translate(bytecode: &[u8], options: &SpirvOptions) -> Result<Output, Error> {
    let mut session = Session::default();
    let bytes = session.guard(|session| vulkan::from_bytecode(bytecode, options, session));
    session.finish(bytes)
}

/// Lists bytecode, hlslc's or fxc's, in the layout of fxc's `/Fc`.
pub fn disassemble(bytecode: &[u8]) -> Result<String, Error> {
    read(|| Ok(hlslc_fx::list(bytecode, &Style::default())?.text))
}

/// Reads the bindings, buffer layouts and signatures of a shader, or the parameters and techniques of an effect. The
/// bytecode may be hlslc's or fxc's, and SPIR-V hlslc's or DXC's.
///
/// ```
/// let source = hlslc::Source::new("tint.hlsl", "float4 tint; float4 main() : SV_Target { return tint; }");
/// let output = hlslc::compile(source, &hlslc::Options::new("ps_5_0".parse()?))?;
/// let reflection = hlslc::reflect(&output.bytes)?;
/// assert_eq!(reflection.buffers[0].variables[0].name, "tint");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reflect(bytecode: &[u8]) -> Result<Reflection, Error> {
    read(|| reflection::read(bytecode))
}

fn read<T>(work: impl FnOnce() -> Result<T, ReadError>) -> Result<T, Error> {
    let mut session = Session::default();
    let result = session.guard(|session| {
        let message = |error| format!("cannot read the bytecode: {error}");
        work().map_err(|error| session.diagnostics.error(pipeline::INVALID_BYTECODE, Location::NONE, message(error)))
    });
    result.map_err(|_| Error { diagnostics: session.resolve(), ir: String::new() })
}

/// What one call gathers besides its result.
#[derive(Default)]
struct Session {
    sources: Sources,
    diagnostics: Diagnostics,
    warnings_are_errors: bool,
    /// The text that `Options::dump_ir` asks for.
    ir: String,
    clock: clock::Clock,
    budget: hlslc_lower::Budget,
}

impl Session {
    /// Turns a panic, which is a bug in hlslc, into a diagnostic.
    fn guard<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Reported>) -> Result<T, Reported> {
        panic::catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            let message = format!("internal error: {}", text.unwrap_or("unknown cause"));
            Err(self.diagnostics.error(Code::INTERNAL, Location::NONE, message))
        })
    }

    fn resolve(&mut self) -> Vec<Diagnostic> {
        let mut all = std::mem::take(&mut self.diagnostics).finish(self.sources.warnings.reviewer(&self.sources.map));
        if let Some(error) = all.iter_mut().find(|it| it.severity == hlslc_diagnostics::Severity::Error) {
            error.notes.extend(self.sources.map.first_cut().map(|at| (at, "a NUL byte ends the file here".into())));
        }
        let mut all: Vec<_> = all.into_iter().map(|each| Diagnostic::resolve(each, &self.sources.map)).collect();
        if self.warnings_are_errors {
            all.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
        }
        all
    }

    fn finish(mut self, bytes: Result<Vec<u8>, Reported>) -> Result<Output, Error> {
        let diagnostics = self.resolve();
        match bytes {
            Ok(bytes) if diagnostics.iter().all(|diagnostic| diagnostic.severity == Severity::Warning) => {
                Ok(Output { bytes, warnings: diagnostics, ir: self.ir, timings: self.clock.laps })
            }
            _ => Err(Error { diagnostics, ir: self.ir }),
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;

    fn check(text: &str, expected: Expect) {
        let diagnostics = match preprocess(Source::new("a.hlsl", text).define("TWICE(x)", "x x")) {
            Ok(output) => output.warnings,
            Err(error) => error.diagnostics,
        };
        expected.assert_eq(&diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"));
    }

    #[test]
    fn diagnostics_have_fxcs_form() {
        check("\n  #error no luck", expect!["a.hlsl(2,3): error X1520: #error no luck"]);
    }

    #[test]
    fn a_pragma_silences_a_warning_until_it_is_popped() {
        check(
            "#pragma warning(push)\n#pragma warning(disable : 3568)\n#pragma a\n#pragma warning(pop)\n#pragma b",
            expect!["a.hlsl(5,1): warning X3568: 'b': unknown pragma ignored"],
        );
    }

    #[test]
    fn a_pragma_makes_an_error_of_a_warning() {
        check(
            "#pragma warning(once : 3568; error : 1519)\n#pragma a\n#pragma b\n#define TWICE 2",
            expect![[r#"
                a.hlsl(2,1): warning X3568: 'a': unknown pragma ignored
                a.hlsl(4,9): error X1519: 'TWICE': macro redefinition"#]],
        );
    }

    #[test]
    fn warnings_can_be_errors() {
        let mut options = Options::new("ps_5_0".parse().unwrap());
        options.warnings_are_errors = true;
        let text = "#pragma odd\nfloat4 main() : SV_Target { return 0; }";
        let error = compile(Source::new("a.hlsl", text), &options).unwrap_err();
        assert_eq!(error.diagnostics[0].to_string(), "a.hlsl(1,1): error X3568: 'odd': unknown pragma ignored");
    }

    #[test]
    fn a_panic_becomes_an_internal_error() {
        struct Broken;
        impl IncludeHandler for Broken {
            fn open(&mut self, _: &IncludeRequest<'_>) -> std::io::Result<IncludedFile<'_>> {
                panic!("broken")
            }
        }
        let error = preprocess(Source::new("a.hlsl", "#include <b>").includes(&mut Broken)).unwrap_err();
        assert_eq!(error.to_string(), "error X9999: internal error: broken");
    }
}
