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
//! The Cargo features `dxbc`, `d3d9`, `dxil`, `spirv` and `effects` each add a back end, and all are on by default. Asking for
//! one that is left out is error X9998.
//!
//! The compiler keeps no state between calls, and reads files only through an [`IncludeHandler`]. The same input gives
//! the same bytes on every host.

#![warn(missing_docs)]

mod assembly;
mod back_end;
mod clock;
mod diagnostic;
#[cfg(feature = "effects")]
mod effect;
mod include;
mod job;
#[cfg(feature = "dxbc")]
mod library;
mod members;
mod notes;
mod options;
mod pipeline;
pub mod reflection;
mod root_signature;
mod session;
mod settings;
#[cfg(feature = "dxbc")]
mod template;
#[cfg(feature = "spirv")]
mod translation;
mod warnings;

pub use diagnostic::{Diagnostic, Error, MessageFormat, Note, Place, Severity};
use hlslc_base::source::Location;
use hlslc_bytecode::{ReadError, Style};
use hlslc_diagnostics::message::api as message;
pub use hlslc_syntax::{IncludeHandler, IncludeKind, IncludeRequest, IncludedFile};
use hlslc_syntax::{MacroRules, TranslationUnit};
pub use hlslc_target::LanguageVersion;
use hlslc_target::predefined;
pub use hlslc_target::vulkan::{
    BindingShift, BufferLayout, Denormals, RegisterBinding, RegisterType, SpirvOptions, VulkanVersion,
};
pub use include::{FileIncludes, IncludeSearch};
pub use options::{
    Dialect, DumpIr, DxilOptions, FlowControl, Linkage, MatrixPacking, Optimization, Options, Profile,
    RootSignatureVersion, Target, Template, UnknownProfile,
};
pub use session::Output;

use self::reflection::Reflection;
use self::session::Session;

/// HLSL text, with all that the preprocessor needs.
pub struct Source<'a> {
    name: &'a str,
    contents: &'a [u8],
    defines: Vec<(String, String)>,
    includes: Option<&'a mut dyn IncludeHandler>,
    /// Those of Shader Model 6 bear on [`preprocess`].
    options: Option<Box<Options>>,
}

impl<'a> Source<'a> {
    /// A source with the name that diagnostics show for it, and its bytes as they were saved: in UTF-8, in UTF-16, or
    /// in any encoding that extends ASCII.
    pub fn new(name: &'a str, contents: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, contents: contents.as_ref(), defines: Vec::new(), includes: None, options: None }
    }

    /// Defines a macro before the first line (`/D`).
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.defines.push((name.into(), text.into()));
        self
    }

    /// Takes the preprocessor and the macros of these options, for [`preprocess`]. [`compile`] does so itself.
    #[must_use]
    pub fn predefine(mut self, options: &Options) -> Self {
        let mut macros = predefined::macros(
            settings::profile_of_macros(options),
            settings::switches(options),
            options.spirv.environment,
        );
        macros.retain(|(name, _)| self.defines.iter().all(|(defined, _)| defined != name));
        self.defines.extend(macros);
        if settings::follows_dxc(options) {
            self.options = Some(Box::new(options.clone()));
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
        let rules = self.options.as_deref().map_or(MacroRules::Fxc, settings::macro_rules);
        TranslationUnit { name: self.name, contents: self.contents, defines: &self.defines, includes, rules }
    }
}

/// Compiles a shader, a library or an effect.
pub fn compile(mut source: Source<'_>, options: &Options) -> Result<Output, Error> {
    let mut session = Session::new(options);
    source = source.predefine(options);
    if options.time_passes {
        session.clock.start();
    }
    let promoted = settings::promoted(options, &mut session.diagnostics);
    let options = promoted.as_ref().unwrap_or(options);
    let bytes = session.guard(|session| pipeline::compile(source.input(), options, session));
    session.clock.lap("generate");
    session.finish(bytes)
}

/// Runs the preprocessor alone. The text that it gives compiles as the source does.
pub fn preprocess(mut source: Source<'_>) -> Result<Output, Error> {
    let mut session = source.options.as_deref().map_or_else(Session::default, Session::new);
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
    #[cfg(feature = "spirv")]
    let bytes = session.guard(|session| translation::translate(bytecode, options, &mut session.diagnostics));
    #[cfg(not(feature = "spirv"))]
    let (bytes, _) = (Err(session.diagnostics.fail(message::left_out(Location::NONE, "spirv"))), (bytecode, options));
    session.finish(bytes)
}

/// Lists bytecode, hlslc's or fxc's, in the layout of fxc's `/Fc`, and DXIL in that of DXC's.
pub fn disassemble(bytecode: &[u8]) -> Result<String, Error> {
    #[cfg(not(feature = "effects"))]
    use hlslc_bytecode::list;
    #[cfg(feature = "effects")]
    use hlslc_fx::list;
    #[cfg(feature = "dxil")]
    if hlslc_container::is_dxil(bytecode) {
        return read(bytecode, None, |bytes| Ok(hlslc_dxil::listing::list(&hlslc_dxil::parts::Program::read(bytes)?)));
    }
    read(bytecode, None, |bytes| Ok(list(bytes, &Style::default())?.text))
}

/// Reads the bindings, buffer layouts and signatures of a shader, or the parameters and techniques of an effect. The
/// bytecode may be hlslc's or fxc's, and SPIR-V or DXIL hlslc's or DXC's.
///
/// ```
/// let source = hlslc::Source::new("tint.hlsl", "float4 tint; float4 main() : SV_Target { return tint; }");
/// let output = hlslc::compile(source, &hlslc::Options::new("ps_5_0".parse()?))?;
/// let reflection = hlslc::reflect(&output.bytes)?;
/// assert_eq!(reflection.buffers[0].variables[0].name, "tint");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reflect(bytecode: &[u8]) -> Result<Reflection, Error> {
    const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();
    let lacks_spirv = !cfg!(feature = "spirv") && bytecode.starts_with(&SPIRV_MAGIC);
    read(bytecode, if lacks_spirv { Some("spirv") } else { None }, reflection::read)
}

/// `lacking` is a Cargo feature that `work` would need.
fn read<T>(bytes: &[u8], lacking: Option<&str>, work: fn(&[u8]) -> Result<T, ReadError>) -> Result<T, Error> {
    let mut session = Session::default();
    let lacks_effects = !cfg!(feature = "effects") && hlslc_bytecode::is_effect(bytes);
    let lacking = if !cfg!(feature = "dxil") && hlslc_container::is_dxil(bytes) { Some("dxil") } else { lacking };
    let result = session.guard(|session| {
        let result = match if lacks_effects { Some("effects") } else { lacking } {
            Some(feature) => Err(message::left_out(Location::NONE, feature)),
            None => work(bytes).map_err(diagnostic::unreadable),
        };
        result.map_err(|error| session.diagnostics.fail(error))
    });
    result.map_err(|_| Error { diagnostics: session.resolve(), ir: String::new() })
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
