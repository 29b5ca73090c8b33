//! Does what the words of one call ask. It writes no file.

use std::path::PathBuf;

use hlslc::Source;
use hlslc_container::parts::{self, Part};
use hlslc_container::{ReadError, is_dxil};
use hlslc_dxc::parts::{Extract, fit, root_signature};
use hlslc_dxc::{Action, Caller, Refusal, Request};

use crate::blob::Blob;
use crate::com::{Status, Unknown};
use crate::include::{self, Includes};
use crate::result::{Kind, Outcome, Output};
use crate::text::CodePage;

/// What DXC calls a source that has no name.
const NAMELESS: &str = "hlsl.hlsl";

pub fn run(text: &[u8], words: Vec<String>, handler: Option<&Unknown>) -> Outcome {
    match hlslc_dxc::parse(words, Caller::Library) {
        Ok(request) => obey(text, request, handler),
        Err(refusal @ Refusal::Invalid(_)) => Outcome::refused(Status::INVALID_ARGUMENT, refusal),
        Err(refusal @ Refusal::NotBuilt(_)) => Outcome::refused(Status::FAIL, refusal),
    }
}

fn obey(text: &[u8], request: Request, handler: Option<&Unknown>) -> Outcome {
    let Request { action, inputs, options, include_folders, files, .. } = &request;
    let (name, mut includes) =
        (inputs.last().map_or(NAMELESS, String::as_str), Includes::new(handler, include_folders));
    let source = request.define(Source::new(name, text).includes(includes.handler()));
    let (kind, file) = match action {
        Action::Preprocess => (Kind::HLSL, &files.preprocessed),
        _ if *action == Action::ListIncludes || files.wants_depfile || files.depfile.is_some() => {
            (Kind::TEXT, &files.depfile)
        }
        _ => (Kind::OBJECT, &files.object),
    };
    let result = if kind == Kind::OBJECT {
        hlslc::compile(source, options)
    } else {
        hlslc::preprocess(source.predefine(options))
    };
    let (status, bytes, diagnostics) = match result {
        Ok(output) => (Status::OK, output.bytes, output.warnings),
        Err(error) => (Status::FAIL, Vec::new(), error.diagnostics),
    };
    let mut others = Vec::new();
    let blob = match kind {
        Kind::OBJECT if is_dxil(&bytes) => match edit(bytes, &request, handler, &mut others) {
            Ok(shader) => Blob::of_bytes(shader, None),
            Err(fault) => return Outcome::refused(Status::FAIL, Refusal::Invalid(fault)),
        },
        Kind::OBJECT => Blob::of_bytes(bytes, None),
        Kind::TEXT => {
            Blob::of_text(rule(files.object.as_deref().unwrap_or(name), name, includes.opened()), CodePage::UTF_8)
        }
        _ => Blob::of_text(bytes, CodePage::UTF_8),
    };
    let messages = diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
    let messages = Output::messages(messages, files.messages.clone());
    Outcome { status, primary: Some(Output { kind, blob, name: file.clone() }), messages, others }
}

/// Adds and strips the parts that the words name. The `extracts` are made between the two.
fn edit(
    mut shader: Vec<u8>,
    Request { strip, files, .. }: &Request,
    handler: Option<&Unknown>,
    extracts: &mut Vec<Output>,
) -> Result<Vec<u8>, String> {
    let explain = |error: ReadError| format!("cannot edit the container: {error}");
    for (part, path) in [(Part::RootSignature, &files.new_root_signature), (Part::PrivateData, &files.new_private_data)]
    {
        let Some(path) = path else { continue };
        let contents = include::bytes(handler, path).ok_or_else(|| format!("the include handler has no '{path}'"))?;
        if part == Part::RootSignature {
            let fitted = root_signature(&contents).and_then(|signature| fit(&signature, &shader));
            fitted.map_err(|fault| format!("the root signature in '{path}' {fault}"))?;
        }
        shader = parts::set(&shader, part, &contents).map_err(explain)?;
    }
    for (extract, name) in Extract::ALL.into_iter().zip(&files.extracts) {
        let output = |bytes| Output { kind: Kind::of(extract), blob: Blob::of_bytes(bytes, None), name: name.clone() };
        extracts.extend(extract.take(&shader).map(output));
    }
    if strip.is_empty() { Ok(shader) } else { parts::strip(&shader, *strip).map_err(explain) }
}

/// The text of `-M`.
fn rule(target: &str, source: &str, included: &[PathBuf]) -> Vec<u8> {
    let mut text = format!("{target}: {source}");
    for (index, path) in included.iter().enumerate() {
        if !included[..index].contains(path) {
            text += &format!(" \\\n {}", path.display());
        }
    }
    (text + "\n").into()
}
