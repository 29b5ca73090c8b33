//! Generates code for each `FOLDER/NAME.ir` and compares the listing, or the error, with `NAME.asm`. The code is then
//! lifted, and compared with `NAME.lifted`. `UPDATE_EXPECT=1` rewrites the results.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use hlslc_bytecode::dxbc::{Declaration, GlobalFlags, Instruction, Metadata, Opcode, Operand, Shader, Statement};
use hlslc_container::Container;
use hlslc_diagnostics::Diagnostic;
use hlslc_dxbc::{Options, generate, lift};
use hlslc_ir::{Liveness, Purpose, Rules, parse_module};

/// The files of a folder that have an extension, each with its text.
fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == extension);
    let files: Vec<_> = paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!files.is_empty());
    files
}

fn compile(text: &str) -> Result<Vec<u8>, Diagnostic> {
    let module = parse_module(text).unwrap();
    let options =
        Options { rules: Rules::Relaxed, flags: GlobalFlags::REFACTORING_ALLOWED, metadata: Metadata::default() };
    Ok(generate(&module, &[Liveness::of(&module.bodies[0].function)], &options)?.0)
}

fn code(listing: &str) -> String {
    listing
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

fn check(folder: &str) {
    for (path, text) in files(folder, "ir") {
        let expected = |extension| expect_file![path.with_extension(extension)];
        match compile(&text).map(|bytes| Shader::read(&bytes).unwrap()) {
            Ok(shader) => {
                expected("asm").assert_eq(&code(&shader.to_string()));
                expected("lifted").assert_eq(&lift(&shader, Purpose::Translation).unwrap().to_string());
            }
            Err(error) => expected("asm").assert_eq(&format!("X{}: {}\n", error.code.0, error.message)),
        }
    }
}

#[test]
fn selection_fuses_what_one_instruction_can_do() {
    check("select");
}

#[test]
fn scalars_merge_where_that_needs_no_move() {
    check("pack");
}

#[test]
fn flow_control_has_few_copies() {
    check("flow");
}

#[test]
fn what_a_profile_lacks_is_refused() {
    check("profile");
}

#[test]
fn the_lifter_refuses_unsound_code() {
    let shader = Shader::read(&compile(include_str!("flow/swap.ir")).unwrap()).unwrap();
    let refusal = |change: fn(&mut Vec<Statement>)| {
        let mut shader = shader.clone();
        change(&mut shader.program.statements);
        lift(&shader, Purpose::Checking).err().unwrap().to_string()
    };
    let refusals = [
        refusal(|all| {
            all.retain(|it| !matches!(it, Statement::Instruction(it) if it.operation.opcode == Opcode::EndLoop))
        }),
        refusal(|all| all.retain(|it| !matches!(it, Statement::Declaration(Declaration::Temps(_))))),
        refusal(|all| {
            all.insert(all.len() - 1, Statement::Instruction(Instruction::new(Opcode::Mov, &[Operand::literal(0); 2])))
        }),
    ];
    expect_test::expect![[r#"
        the bytecode is corrupt: a construct is not closed
        the bytecode is corrupt: an instruction names a temporary that is not declared
        the bytecode is corrupt: an instruction writes a register that is read-only"#]]
    .assert_eq(&refusals.join("\n"));
}

#[test]
fn corrupt_code_is_lifted_or_refused() {
    let bytes = compile(include_str!("select/sample.ir")).unwrap();
    let (original, mut refused) = (Container::read(&bytes).unwrap(), 0);
    for (position, chunk) in original.chunks.iter().enumerate() {
        for at in 0..chunk.data.len() {
            let (mut data, mut container) = (chunk.data.to_vec(), original.clone());
            data[at] ^= 4;
            container.chunks[position].data = &data;
            let Ok(shader) = Shader::read(&container.to_bytes()) else { continue };
            refused += usize::from(lift(&shader, Purpose::Checking).is_err());
        }
    }
    assert!(refused > 10, "{refused}");
}
