//! The bits of a token: fields, and flags that a listing names.

/// A run of bits in a token.
#[derive(Clone, Copy)]
pub struct Field {
    shift: u32,
    pub width: u32,
}

pub const fn field(shift: u32, width: u32) -> Field {
    Field { shift, width }
}

impl Field {
    pub const fn most(self) -> u32 {
        (1 << self.width) - 1
    }

    pub const fn get(self, token: u32) -> u32 {
        token >> self.shift & self.most()
    }

    pub const fn is_set(self, token: u32) -> bool {
        self.get(token) != 0
    }

    /// The token that holds just this field.
    pub const fn put(self, value: u32) -> u32 {
        (value & self.most()) << self.shift
    }

    /// The field that is `count` places further in a row of like fields.
    pub const fn nth(self, count: usize) -> Self {
        field(self.shift + self.width * count as u32, self.width)
    }
}

/// Declares sets of flags. A row is `FLAG = bits "name"`, and the rows are in the order of a listing.
macro_rules! named_flags {
    ($(pub struct $type:ident: $bits:ty { $($(#[doc = $doc:literal])* $flag:ident = $value:literal $name:literal,)* })*) => {$(
        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $type: $bits { $($(#[doc = $doc])* const $flag = $value;)* }
        }

        impl $type {
            pub(crate) fn names(self) -> Vec<&'static str> {
                [$((Self::$flag, $name),)*].into_iter().filter(|row| self.contains(row.0)).map(|row| row.1).collect()
            }
        }
    )*};
}
pub(crate) use named_flags;
