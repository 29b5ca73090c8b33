//! The numbers of this crate's diagnostics. They are fxc's, but for the last two of the preprocessor's.

use hlslc_diagnostics::Code;

pub const UNCLOSED_COMMENT: Code = Code(1001);
pub const UNCLOSED_STRING: Code = Code(1005);
pub const DIRECTIVE_SYNTAX: Code = Code(1500);
pub const UNEXPECTED_END: Code = Code(1502);
pub const DIVISION_BY_ZERO: Code = Code(1503);
pub const UNKNOWN_DIRECTIVE: Code = Code(1504);
pub const NO_INCLUDE_HANDLER: Code = Code(1505);
pub const INCLUDES_TOO_DEEP: Code = Code(1506);
pub const INCLUDE_NOT_FOUND: Code = Code(1507);
pub const UNEXPECTED_ELIF: Code = Code(1508);
pub const UNEXPECTED_ELSE: Code = Code(1509);
pub const UNEXPECTED_ENDIF: Code = Code(1510);
pub const MACRO_ARGUMENT_COUNT: Code = Code(1516);
pub const MACRO_REDEFINED: Code = Code(1519);
pub const ERROR_DIRECTIVE: Code = Code(1520);
pub const PREPROCESSOR_LIMIT: Code = Code(1521);

pub const SYNTAX: Code = Code(3000);
pub const REPEATED_MODIFIER: Code = Code(3048);
pub const INVALID_UNSIGNED: Code = Code(3085);
pub const INVALID_REGISTER: Code = Code(3530);
pub const UNKNOWN_PRAGMA: Code = Code(3568);
