//! The messages of the preprocessor. X1520 and X1521 are hlslc's own numbers.

table! {
    Error 1001 unclosed_comment() "comment continues past end of file";
    Strict 1005 unclosed_quote() "string continues past end of line";
    Error 1500 include_without_name() "syntax error: #include needs a file's name in quotes or angle brackets";
    Error 1500 unexpected_in_directive(found, expected) "syntax error: unexpected {found}, expected {expected}";
    Strict 1500 operator_in_condition(operator) "syntax error: fxc's preprocessor has no '{operator}'";
    Strict 1500 extra_token(found) "syntax error: unexpected {found} after the directive";
    Strict 1500 nameless_directive() "syntax error: a directive needs a name";
    Strict 1500 no_macro_parameters() "syntax error: a macro with parentheses needs a parameter";
    Strict 1500 defines_defined() "syntax error: 'defined' cannot be a macro";
    Strict 1500 macro_in_line() "syntax error: fxc expands no macro in #line";
    Strict 1500 empty_elif() "syntax error: #elif needs a condition";
    Error 1502 unclosed_macro_call(name) "the call of macro '{name}' is never closed";
    Error 1502 unclosed_if() "unexpected end of file: #if has no #endif";
    Error 1503 division_by_zero() "division by zero in preprocessor expression";
    Error 1504 unknown_directive(name) "invalid preprocessor command '{name}'";
    Error 1505 no_include_handler(name) "no include handler was given, so '{name}' cannot be included";
    Error 1506 include_limit(depth, count) "too many nested #includes: the limits are {depth} deep and {count} in all";
    Error 1507 include_not_found(name) "failed to open source file: '{name}'";
    Error 1507 include_failed(name, cause) "failed to open source file: '{name}': {cause}";
    Error 1508 unexpected_elif() "unexpected #elif";
    Error 1509 unexpected_else() "unexpected #else";
    Error 1513 elif_after_else() "unexpected #elif following #else";
    Error 1514 else_after_else() "unexpected #else following #else";
    Error 1510 unexpected_endif() "unexpected #endif";
    Strict 1511 repeated_macro_parameter(name) "duplicate macro parameter '{name}'";
    Error 1516 macro_argument_count(name, expected, found)
        "wrong number of arguments for macro '{name}': expected {expected}, found {found}";
    Strict 1516 empty_macro_argument(name) "an argument of macro '{name}' is empty";
    Strict 1516 macro_as_argument(name) "a call inside a macro cannot pass macro '{name}' without its arguments";
    Error 1518 empty_condition() "the condition expands to nothing";
    Warning 1519 macro_redefined(name) ["macro-redefined"] "'{name}': macro redefinition";
    Error 1520 error_directive(words) "#error{words}";
    Error 1521 condition_limit(limit) "the condition nests more than the limit of {limit} deep";
    Error 1521 macro_nesting_limit(limit) "macro calls nest more than the limit of {limit} deep";
    Error 1521 included_bytes_limit(limit) "the #includes read more than the limit of {limit} GiB";
    Error 1521 token_limit(limit) "the source has more than the limit of {limit} tokens";
    Error 1521 macro_token_limit(limit) "directives and macros handle more than the limit of {limit} tokens";
    Error 1521 source_limit(limit) "the source is over the limit of {limit} MiB";
    Strict 3000 stray_paste() "syntax error: '##' cannot start or end a macro";
    FxcWarning 3564 disabled_rule() "fxc advises against disabling a rule of its optimizer, and hlslc ignores the pragma";
    Warning 3568 unknown_pragma(name) ["unknown-pragmas"] "'{name}': unknown pragma ignored";
    FxcWarning 3568 pragma_once() "'once': fxc ignores this pragma, though hlslc obeys it: use an include guard";
    Error 1500 missing_macro_operand(operator) "'{operator}' lacks an operand";
    Error 1500 invalid_paste(text) "pasting formed '{text}', which is not one token";
    Warning 1520 warning_directive(words) ["#warnings"] "{words}";
}
