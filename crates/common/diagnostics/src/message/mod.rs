//! The table of all errors and warnings, in one file for each stage that finds them.
//!
//! A row gives the [kind](crate::Kind), the number after the `X`, a name with the blanks of the text, and the text. It makes a
//! function of that name, from a location and the blanks to a [`Diagnostic`](crate::Diagnostic). Where fxc has a
//! number for the fault, the row has fxc's. Code that finds a fault which some compilations let pass
//! [pushes](crate::Diagnostics::push) it and goes on, and need not know which kind of compilation this is.
//!
//! A warning that DXC gives too has the name of DXC's `-W` flag in brackets before its text.

macro_rules! table {
    ($($(#[$doc:meta])* $kind:ident $code:literal $name:ident($($blank:ident),*) $([$flag:literal])? $text:literal;)*) => {$(
        $(#[$doc])*
        #[cold]
        pub fn $name(at: hlslc_base::source::Location, $($blank: impl std::fmt::Display),*) -> crate::Diagnostic {
            crate::Diagnostic::new(crate::Kind::$kind, crate::Code($code), concat!($($flag)?), at, format_args!($text))
        }
    )*};
}

pub mod api;
pub mod assembly;
pub mod d3d9;
pub mod dxbc;
pub mod dxil;
pub mod effects;
pub mod interface;
pub mod library;
pub mod lower;
pub mod mesh;
pub mod notes;
pub mod numbers;
pub mod opt;
pub mod root_signature;
pub mod sema;
pub mod spirv;
pub mod syntax;

table! {
    /// Valid input that needs a part of hlslc that is not built yet.
    Error 9998 not_built(what) "{what} is not built yet";
    /// A bug in hlslc.
    Error 9999 internal(cause) "internal error: {cause}";
}
