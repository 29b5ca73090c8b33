//! hlslc behind the C interface of `d3dcompiler_47.dll`.
//!
//! Every pointer argument means what Microsoft documents for the function of the same name, and callers must keep to
//! that: it is the safety contract of all `unsafe` code here. No panic leaves the library: the compiler turns
//! its own into error X9999, and `com::guard` turns the rest into `E_FAIL`. There is no state between calls.

/// Declares `unsafe` functions and function pointer types with Windows' calling convention. On x86-64 Unix, programs
/// written for vkd3d-utils expect that too.
macro_rules! windows_abi {
    ($(type $name:ident = fn($($parameter:ty),*) -> $result:ty;)+) => {$(
        #[cfg(all(target_arch = "x86_64", not(windows)))]
        type $name = unsafe extern "win64" fn($($parameter),*) -> $result;
        #[cfg(not(all(target_arch = "x86_64", not(windows))))]
        type $name = unsafe extern "system" fn($($parameter),*) -> $result;
    )+};
    ($($(#[$attribute:meta])* $visibility:vis fn $name:ident $(<$generic:ident>)? ($($parameters:tt)*) -> $result:ty $body:block)+) => {$(
        #[cfg(all(target_arch = "x86_64", not(windows)))]
        $(#[$attribute])* $visibility unsafe extern "win64" fn $name $(<$generic: $crate::com::Class>)? ($($parameters)*) -> $result $body
        #[cfg(not(all(target_arch = "x86_64", not(windows))))]
        $(#[$attribute])* $visibility unsafe extern "system" fn $name $(<$generic: $crate::com::Class>)? ($($parameters)*) -> $result $body
    )+};
}

mod arguments;
mod blob;
mod colour;
mod com;
mod compile;
mod flags;
mod include;
mod inspect;
mod link;
mod macros;
mod reflect;
mod results;
mod unsupported;
