//! HLSL text to a syntax tree: the lexer, the preprocessor and the parser. Nothing here knows types or files.

/// Declares an enum whose variants each have a spelling in the source.
macro_rules! spelled_enum {
    ($(#[$attribute:meta])* $visibility:vis enum $name:ident { $($variant:ident = $spelling:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $($variant,)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => $spelling,)*
                }
            }
        }
    };
}

pub mod ast;
