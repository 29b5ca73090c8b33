//! The messages of the parser.

table! {
    Error 1005 long_string() "string is over 65535 bytes";
    Error 1005 unclosed_string() "string continues past end of line";
    Error 3000 unexpected_token(found, expected) "syntax error: unexpected {found}, expected {expected}";
    Error 3048 repeated_modifier(modifier) "modifier '{modifier}' is specified twice";
    Error 3079 nesting_limit(limit) "nesting is deeper than the limit of {limit}";
    Error 3085 invalid_unsigned() "unsigned can only be used with int, its vectors and its matrices";
    Error 3530 invalid_pack_offset()
        "invalid packoffset: expected a register and at most one component, such as 'c1.y'";
}
