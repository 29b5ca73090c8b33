//! `IDxcIncludeHandler`: the one that reads files, and the calling of any other.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use hlslc::{FileIncludes, IncludeHandler, IncludeRequest, IncludeSearch, IncludedFile};

use crate::blob::{Blob, bytes_of, text_of};
use crate::com::{Class, Face, Guid, Method, Out, Status, This, Unknown, methods};
use crate::text::{CodePage, WideText, to_wide};

/// The default handler.
pub struct Files;

impl Class for Files {
    const FACES: &[(&[Method], &[Guid])] = &[(methods![load], &[Guid::new(0x7f61fc7d_950d_467f_b3e3_3c02fb49187c)])];
}

const LOAD: usize = 3;
type Load = unsafe extern "system" fn(This, WideText, &mut Option<Unknown>) -> Status;

unsafe extern "system" fn load(_: &Face<Files>, name: WideText, blob: Out<Option<Unknown>>) -> Status {
    blob.make(|| read(name, None))
}

/// As on Windows, a name may have backslashes, and letters in the wrong case.
pub fn read(name: WideText, code_page: Option<CodePage>) -> Result<Unknown, Status> {
    let name = name.get().ok_or(Status::NULL_POINTER)?;
    let path = FileIncludes::default().locate(Path::new(&name.replace('\\', "/"))).ok_or(Status::FILE_NOT_FOUND)?;
    Ok(Blob::of_bytes(fs::read(path).map_err(|_| Status::FAIL)?, code_page))
}

/// The includes of one compilation.
pub enum Includes<'a> {
    /// Our own handler is passed over, which saves two conversions for each file and the listings of folders.
    Files(FileIncludes),
    Caller(Caller<'a>),
}

pub struct Caller<'a> {
    handler: Option<&'a Unknown>,
    search: IncludeSearch,
    /// The handler is asked for each path once.
    answers: HashMap<PathBuf, Option<Unknown>>,
    opened: Vec<PathBuf>,
}

impl<'a> Includes<'a> {
    pub fn new(handler: Option<&'a Unknown>, folders: &[String]) -> Self {
        // SAFETY: a handler has this method.
        if handler.is_some_and(|it| unsafe { it.method::<*const ()>(LOAD) } == Files::FACES[0].0[LOAD].0) {
            return Self::Files(FileIncludes::like_dxc(folders));
        }
        let search = IncludeSearch::like_dxc(folders);
        Self::Caller(Caller { handler, search, answers: HashMap::new(), opened: Vec::new() })
    }

    pub fn handler(&mut self) -> &mut dyn IncludeHandler {
        match self {
            Self::Files(files) => files,
            Self::Caller(caller) => caller,
        }
    }

    pub fn opened(&self) -> &[PathBuf] {
        match self {
            Self::Files(files) => files.opened(),
            Self::Caller(caller) => &caller.opened,
        }
    }
}

impl IncludeHandler for Caller<'_> {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let handler = self.handler.ok_or_else(|| io::Error::other("the call has no include handler"))?;
        let is_known =
            |path: &PathBuf| self.answers.entry(path.clone()).or_insert_with(|| ask(handler, path)).is_some();
        let path = self.search.paths(request).find(is_known);
        let found = path.and_then(|path| Some((text_of(self.answers[&path].as_ref()?), path)));
        let (text, path) = found.ok_or_else(|| io::Error::other("the include handler has no such file"))?;
        let file = IncludedFile::new(path.to_string_lossy(), text);
        self.opened.push(path);
        Ok(file)
    }
}

/// A file that an option names.
pub fn bytes(handler: Option<&Unknown>, path: &str) -> Option<Vec<u8>> {
    Some(bytes_of(&ask(handler?, Path::new(path))?).into())
}

/// DXC starts a relative path with `./`, and parts it with the host's separator.
fn ask(handler: &Unknown, path: &Path) -> Option<Unknown> {
    let start = if path.has_root() { None } else { Some(Component::CurDir) };
    let path: PathBuf = start.into_iter().chain(path.components().filter(|it| *it != Component::CurDir)).collect();
    let (name, mut blob) = (to_wide(&path.to_string_lossy()), None);
    // SAFETY: a handler has this method.
    let status = unsafe { handler.method::<Load>(LOAD)(handler.this(), WideText(name.as_ptr()), &mut blob) };
    if status.is_failure() { None } else { blob }
}
