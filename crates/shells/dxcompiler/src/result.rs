//! `IDxcResult` and `IDxcOperationResult`: a status, the messages, and what was made.

use hlslc_dxc::parts::Extract;

use crate::blob::Blob;
use crate::com::{Class, Face, Guid, Method, Out, Status, Unknown, methods};
use crate::text::CodePage;

const OPERATION_RESULT: Guid = Guid::new(0xcedb484a_d4e9_445a_b991_ca21ca157dc2);
const RESULT: Guid = Guid::new(0x58346cda_dde7_4497_9461_6f87af5e0659);

/// `DXC_OUT_KIND`
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Kind(u32);

impl Kind {
    const NONE: Self = Self(0);
    pub const OBJECT: Self = Self(1);
    const MESSAGES: Self = Self(2);
    const HASH: Self = Self(4);
    pub const DISASSEMBLY: Self = Self(5);
    pub const HLSL: Self = Self(6);
    pub const TEXT: Self = Self(7);
    const REFLECTION: Self = Self(8);
    const ROOT_SIGNATURE: Self = Self(9);

    pub fn of(extract: Extract) -> Self {
        match extract {
            Extract::Hash => Self::HASH,
            Extract::Reflection => Self::REFLECTION,
            Extract::RootSignature => Self::ROOT_SIGNATURE,
        }
    }
}

pub struct Output {
    pub kind: Kind,
    pub blob: Unknown,
    /// Of the file that the command line names for it.
    pub name: Option<String>,
}

impl Output {
    pub fn messages(text: String, name: Option<String>) -> Self {
        Self { kind: Kind::MESSAGES, blob: Blob::of_text(text.into(), CodePage::UTF_8), name }
    }
}

pub struct Outcome {
    pub status: Status,
    pub primary: Option<Output>,
    pub messages: Output,
    pub others: Vec<Output>,
}

impl Class for Outcome {
    const FACES: &[(&[Method], &[Guid])] =
        &[(methods![status, result, messages, has, output, count, kind, primary], &[OPERATION_RESULT, RESULT])];
}

impl Outcome {
    /// That of a call which did not get to its source.
    pub fn refused(status: Status, message: impl std::fmt::Display) -> Self {
        Self { status, primary: None, messages: Output::messages(format!("{message}\n"), None), others: Vec::new() }
    }

    /// That of a call which has nothing to say.
    pub fn made(kind: Kind, blob: Unknown) -> Self {
        let (primary, messages) = (Some(Output { kind, blob, name: None }), Output::messages(String::new(), None));
        Self { status: Status::OK, primary, messages, others: Vec::new() }
    }

    fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.primary.iter().chain([&self.messages]).chain(&self.others)
    }
}

unsafe extern "system" fn status(this: &Face<Outcome>, status: Out<Status>) -> Status {
    status.store(this.status);
    Status::OK
}

unsafe extern "system" fn result(this: &Face<Outcome>, blob: Out<Option<Unknown>>) -> Status {
    blob.store(this.primary.as_ref().map(|it| it.blob.clone()));
    Status::OK
}

unsafe extern "system" fn messages(this: &Face<Outcome>, blob: Out<Option<Unknown>>) -> Status {
    blob.make(|| Ok(this.messages.blob.clone()))
}

unsafe extern "system" fn has(this: &Face<Outcome>, kind: Kind) -> i32 {
    this.outputs().any(|it| it.kind == kind).into()
}

unsafe extern "system" fn output(
    this: &Face<Outcome>,
    kind: Kind,
    interface: &Guid,
    blob: Out<Option<Unknown>>,
    name: Out<Option<Unknown>>,
) -> Status {
    let found = this.outputs().find(|it| it.kind == kind);
    name.store(found.and_then(|it| it.name.as_deref()).map(Blob::of_wide));
    blob.make(|| found.ok_or(Status::INVALID_ARGUMENT)?.blob.query(interface))
}

unsafe extern "system" fn count(this: &Face<Outcome>) -> u32 {
    this.outputs().count() as u32
}

unsafe extern "system" fn kind(this: &Face<Outcome>, index: u32) -> Kind {
    this.outputs().nth(index as usize).map_or(Kind::NONE, |it| it.kind)
}

unsafe extern "system" fn primary(this: &Face<Outcome>) -> Kind {
    this.primary.as_ref().map_or(Kind::NONE, |it| it.kind)
}
