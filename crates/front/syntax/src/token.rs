//! Tokens: twelve bytes each, with their text left in the source map.

use hlslc_base::{Interner, Location, Symbol};
use hlslc_diagnostics::Reported;

use crate::ast::BinaryOperator;

spelled_enum! {
    /// Punctuation is spelled by its kind alone. The parser makes a `CloseAngle` of the `>` that ends a template's
    /// arguments, so that it is no operator.
    pub enum TokenKind {
        Identifier = "",
        QualifiedName = "",
        Number = "",
        String = "",
        Character = "",
        Invalid = "",
        Pragma = "",
        Parameter = "",
        EndOfMacro = "",
        UnclosedComment = "",
        End = "",
        CloseAngle = "",
        OpenParenthesis = "(",
        CloseParenthesis = ")",
        OpenBracket = "[",
        CloseBracket = "]",
        OpenBrace = "{",
        CloseBrace = "}",
        Comma = ",",
        Semicolon = ";",
        Dot = ".",
        Colon = ":",
        ColonColon = "::",
        Question = "?",
        Hash = "#",
        HashHash = "##",
        Tilde = "~",
        Bang = "!",
        PlusPlus = "++",
        MinusMinus = "--",
        Plus = "+",
        Minus = "-",
        Star = "*",
        Slash = "/",
        Percent = "%",
        ShiftLeft = "<<",
        ShiftRight = ">>",
        Ampersand = "&",
        Bar = "|",
        Caret = "^",
        AmpersandAmpersand = "&&",
        BarBar = "||",
        Less = "<",
        LessEqual = "<=",
        Greater = ">",
        GreaterEqual = ">=",
        EqualEqual = "==",
        BangEqual = "!=",
        Equal = "=",
        PlusEqual = "+=",
        MinusEqual = "-=",
        StarEqual = "*=",
        SlashEqual = "/=",
        PercentEqual = "%=",
        ShiftLeftEqual = "<<=",
        ShiftRightEqual = ">>=",
        AmpersandEqual = "&=",
        BarEqual = "|=",
        CaretEqual = "^=",
    }
}

/// How tightly a binary operator binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// Looser than every operator.
    Loosest,
    LogicalOr,
    LogicalAnd,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
}

impl TokenKind {
    #[inline]
    pub fn binary_operator(self) -> Option<(BinaryOperator, Precedence)> {
        Some(match self {
            Self::Plus => (BinaryOperator::Add, Precedence::Sum),
            Self::Minus => (BinaryOperator::Subtract, Precedence::Sum),
            Self::Star => (BinaryOperator::Multiply, Precedence::Product),
            Self::Slash => (BinaryOperator::Divide, Precedence::Product),
            Self::Percent => (BinaryOperator::Remainder, Precedence::Product),
            Self::ShiftLeft => (BinaryOperator::ShiftLeft, Precedence::Shift),
            Self::ShiftRight => (BinaryOperator::ShiftRight, Precedence::Shift),
            Self::Ampersand => (BinaryOperator::BitAnd, Precedence::BitAnd),
            Self::Bar => (BinaryOperator::BitOr, Precedence::BitOr),
            Self::Caret => (BinaryOperator::BitXor, Precedence::BitXor),
            Self::AmpersandAmpersand => (BinaryOperator::And, Precedence::LogicalAnd),
            Self::BarBar => (BinaryOperator::Or, Precedence::LogicalOr),
            Self::Less => (BinaryOperator::Less, Precedence::Order),
            Self::LessEqual => (BinaryOperator::LessEqual, Precedence::Order),
            Self::Greater => (BinaryOperator::Greater, Precedence::Order),
            Self::GreaterEqual => (BinaryOperator::GreaterEqual, Precedence::Order),
            Self::EqualEqual => (BinaryOperator::Equal, Precedence::Equality),
            Self::BangEqual => (BinaryOperator::NotEqual, Precedence::Equality),
            _ => return None,
        })
    }

    /// The operator of `+=` and its like.
    #[inline]
    pub fn compound_assignment(self) -> Option<BinaryOperator> {
        Some(match self {
            Self::PlusEqual => BinaryOperator::Add,
            Self::MinusEqual => BinaryOperator::Subtract,
            Self::StarEqual => BinaryOperator::Multiply,
            Self::SlashEqual => BinaryOperator::Divide,
            Self::PercentEqual => BinaryOperator::Remainder,
            Self::ShiftLeftEqual => BinaryOperator::ShiftLeft,
            Self::ShiftRightEqual => BinaryOperator::ShiftRight,
            Self::AmpersandEqual => BinaryOperator::BitAnd,
            Self::BarEqual => BinaryOperator::BitOr,
            Self::CaretEqual => BinaryOperator::BitXor,
            _ => return None,
        })
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u8 {
        const AFTER_SPACE = 1;
        const STARTS_LINE = 1 << 1;
        /// A macro's name that was met inside its own expansion, and so is never expanded.
        const PAINTED = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: Flags,
    /// The length of the text, for the kinds that have one.
    pub length: u16,
    /// - `Identifier` and `QualifiedName` (`a::b`, one name to fxc's preprocessor): a symbol.
    /// - `Number`, `String`, `Character`, `Invalid` and `Pragma`: the offset of the text.
    /// - `Parameter`: its place among the macro's parameters.
    /// - `EndOfMacro`: the macro, which may be expanded again from here on.
    pub payload: u32,
    /// For a token from a macro's body, where the macro is used, unless the source map traces macros.
    pub location: Location,
}

const _: () = assert!(size_of::<Token>() == 12);

impl Token {
    /// A token with no payload.
    pub fn new(kind: TokenKind, location: Location) -> Self {
        Self { kind, flags: Flags::empty(), length: 0, payload: 0, location }
    }

    pub fn with_symbol(self, kind: TokenKind, symbol: Symbol) -> Self {
        Self { kind, payload: symbol.index() as u32, ..self }
    }

    pub fn is_name(self) -> bool {
        matches!(self.kind, TokenKind::Identifier | TokenKind::QualifiedName)
    }

    pub fn symbol(self) -> Symbol {
        Symbol::new(self.payload as usize)
    }

    /// The text of a token whose payload is an offset.
    pub fn text(self, source: &[u8]) -> &[u8] {
        &source[self.payload as usize..][..self.length.into()]
    }

    pub fn spelling<'a>(self, source: &'a [u8], names: &'a Interner) -> &'a [u8] {
        match self.kind {
            TokenKind::Identifier | TokenKind::QualifiedName => names[self.symbol()].as_bytes(),
            TokenKind::Number | TokenKind::String | TokenKind::Character | TokenKind::Invalid | TokenKind::Pragma => {
                self.text(source)
            }
            TokenKind::CloseAngle => b">",
            _ => self.kind.spelling().as_bytes(),
        }
    }

    /// What a syntax error calls this token.
    #[cold]
    pub fn describe(self, source: &[u8], names: &Interner) -> String {
        const MOST_SHOWN: usize = 60;
        let spelling = self.spelling(source, names);
        match self.kind {
            TokenKind::End => "end of input".into(),
            TokenKind::Invalid => format!("token '{}'", spelling[..spelling.len().min(MOST_SHOWN)].escape_ascii()),
            _ => format!("token '{}'", String::from_utf8_lossy(&spelling[..spelling.len().min(MOST_SHOWN)])),
        }
    }
}

/// An `Err` has been reported.
pub type Parsed<T> = Result<T, Reported>;

/// A preprocessed source.
pub struct Tokens {
    /// The last is `End`.
    pub tokens: Vec<Token>,
    /// Those of the text that is read after the source, with no `End`.
    pub epilogue: Vec<Token>,
    pub names: Interner,
    /// Whether no token is a `Pragma` or a `QualifiedName`.
    pub is_plain: bool,
}
