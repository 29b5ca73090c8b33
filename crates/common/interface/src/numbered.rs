//! Enums whose variants have a number in Direct3D's formats, and a name in its listings.

/// What a reader needs to turn a number back into a value.
pub trait Numbered: Sized {
    /// What an error message calls a value of the type.
    const WHAT: &'static str;

    fn from_number(number: u32) -> Option<Self>;
}

/// Declares [`Numbered`] enums. A row is `Variant = number "name"`.
#[macro_export]
macro_rules! numbered {
    ($($(#[$attribute:meta])* pub enum $type:ident: $what:literal {
        $($(#[$note:meta])* $variant:ident = $number:literal $name:literal,)*
    })*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type { $($(#[$note])* $variant = $number,)* }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn number(self) -> u32 {
                self as u32
            }

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl $crate::Numbered for $type {
            const WHAT: &'static str = $what;

            fn from_number(number: u32) -> Option<Self> {
                match number { $($number => Some(Self::$variant),)* _ => None }
            }
        }
    )*};
}
