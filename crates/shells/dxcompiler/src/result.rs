//! `IDxcResult` and `IDxcOperationResult`: a status, the messages, and what was made.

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
    pub const HLSL: Self = Self(6);
    pub const TEXT: Self = Self(7);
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
}

impl Class for Outcome {
    const FACES: &[(&[Method], &[Guid])] =
        &[(methods![status, result, messages, has, output, count, kind, primary], &[OPERATION_RESULT, RESULT])];
}

impl Outcome {
    /// That of a call which did not get to its source.
    pub fn refused(status: Status, message: impl std::fmt::Display) -> Self {
        Self { status, primary: None, messages: Output::messages(format!("{message}\n"), None) }
    }

    fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.primary.iter().chain([&self.messages])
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
