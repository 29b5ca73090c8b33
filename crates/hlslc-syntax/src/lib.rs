//! The HLSL lexer, preprocessor and parser of hlslc.
