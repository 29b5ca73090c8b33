//! Direct3D 9 shader assembly, as a source of its own and inside an effect.

use hlslc_base::source::{Location, SourceMap};
use hlslc_bytecode::d3d9::assemble;
use hlslc_diagnostics::{Diagnostic, Reported};
use hlslc_syntax::TranslationUnit;

use crate::session::Session;

fn bytecode(text: &str) -> Result<Vec<u8>, Diagnostic> {
    Ok(assemble(text)?.to_bytes().expect("only a comment can be too large"))
}

pub fn source(input: TranslationUnit<'_>, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let name = input.name.to_owned();
    let text = hlslc_syntax::preprocess(input, &mut session.sources, &mut session.diagnostics)?;
    let text = String::from_utf8_lossy(&text);
    bytecode(&text).map_err(|error| {
        let location =
            locate(name, &text, error.location.0 as usize, &mut session.sources.map).unwrap_or(Location::NONE);
        session.diagnostics.fail(Diagnostic { location, ..error })
    })
}

/// Makes a file of preprocessed text, in which the last `#line` before an offset counts.
fn locate(name: String, text: &str, offset: usize, sources: &mut SourceMap) -> Option<Location> {
    const DIRECTIVE: &str = "#line ";
    let start = sources.add_file(name, text.as_bytes(), Location::NONE).ok()?.start;
    let (at, offset) = (|offset: usize| Location((start + offset) as u32), offset.min(text.trim_end().len()));
    if let Some(directive) = text[..offset].rfind(DIRECTIVE) {
        let (line, file) = text[directive + DIRECTIVE.len()..].lines().next()?.split_once(' ')?;
        sources.renumber(at(directive), line.parse().ok()?, Some(file.trim_matches('"').replace(r"\\", r"\")));
    }
    Some(at(offset))
}

/// The lines of the `asm` block at `keyword`. An error is at the start of its line.
#[cfg(feature = "effects")]
pub fn block(
    lines: &[(&str, Location)],
    keyword: Location,
    diagnostics: &mut hlslc_diagnostics::Diagnostics,
) -> Result<Vec<u8>, Reported> {
    let text = lines.iter().map(|&(text, _)| text).collect::<Vec<_>>().join("\n");
    bytecode(&text).map_err(|error| {
        let line = lines.get(text[..error.location.0 as usize].matches('\n').count());
        diagnostics.fail(Diagnostic { location: line.map_or(keyword, |&(_, location)| location), ..error })
    })
}

#[cfg(test)]
mod tests {
    use crate::{Options, Source, assemble, compile, disassemble};

    #[test]
    fn assembly_is_preprocessed() {
        let output =
            assemble(Source::new("a.vsh", "vs.1.1 ; isn't new\nmov oPos, WHERE").define("WHERE", "c[3]")).unwrap();
        assert!(disassemble(&output.bytes).unwrap().contains("mov oPos, c3\n"));
        assert_eq!(output.warnings, []);
    }

    #[test]
    fn an_error_has_its_line_in_the_source() {
        let error = assemble(Source::new("a.vsh", "\n#define A\n\nvs_1_1\n\n  mov r0, q1")).unwrap_err();
        assert_eq!(error.to_string(), "a.vsh(6,11): error X2000: vs_1_1 has no register 'q1'");
    }

    #[test]
    fn an_effect_holds_assembly() {
        let effect = |code: &str| {
            let text = format!("technique {{ pass {{ PixelShader = asm {{ ps.1.1\n{code} }}; }} }}");
            compile(Source::new("a.fx", &text), &Options::new("fx_2_0".parse().unwrap()))
        };
        assert!(disassemble(&effect("mov r0, 1-v0.a").unwrap().bytes).unwrap().contains("mov r0, 1-v0.w\n"));
        let expected = "a.fx(2,1): error X2000: 'mov' has too few operands";
        assert_eq!(effect("mov r0").unwrap_err().to_string(), expected);
    }
}
