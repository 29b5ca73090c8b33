//! What earlier builds made each output from, so that the next can skip it or remove it.
//!
//! The record is a file with one fact a line, which a build adds to as it goes, so a killed build loses only what it was
//! compiling. Each fact holds by itself, and a damaged line is passed over. The file is also the lock of its folder.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use fs4::FileExt;
use hlslc::FileIncludes;
use serde::{Deserialize, Serialize};
pub use xxhash_rust::xxh3::xxh3_64 as hash;

use crate::report;

pub const NAME: &str = ".hlslc-build";

/// Each path where a compilation looked for a file, with the hash of what it found there.
pub type Inputs = Vec<(PathBuf, Option<u64>)>;

/// All of these are hashes.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub struct Entry {
    /// Of where the manifest lies. Several may share a folder.
    pub manifest: u64,
    /// Of the compiler and the options.
    pub settings: u64,
    pub inputs: u64,
    pub contents: u64,
}

#[derive(Deserialize, Serialize)]
enum Fact<I, N> {
    Inputs(I),
    Output(N, Entry),
}

pub struct Record {
    file: File,
    /// By their hash. Most permutations of a shader share theirs.
    inputs: HashMap<u64, Inputs>,
    /// By the output's name.
    pub entries: HashMap<Box<str>, Entry>,
    is_changed: bool,
}

pub fn key(inputs: &Inputs) -> u64 {
    hash(format!("{inputs:?}").as_bytes())
}

/// A line starts with its break, so that it never joins one that was cut short.
fn write(out: &mut impl Write, fact: Fact<&Inputs, &str>) -> io::Result<()> {
    out.write_all(b"\n")?;
    Ok(serde_json::to_writer(out, &fact)?)
}

impl Record {
    /// Waits until no other build is at work in the folder.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(folder.join(NAME))?;
        if FileExt::try_lock(&file).is_err() {
            report::to_standard_error(&format!("hlslc: waiting for another build in '{}'\n", folder.display()));
            FileExt::lock(&file)?;
        }
        let (mut inputs, mut entries) = (HashMap::new(), HashMap::new());
        for line in BufReader::new(&file).split(b'\n') {
            match serde_json::from_slice(&line?) {
                Ok(Fact::Inputs(read)) => _ = inputs.insert(key(&read), read),
                Ok(Fact::Output(name, entry)) => _ = entries.insert(name, entry),
                Err(_) => {}
            }
        }
        Ok(Self { file, inputs, entries, is_changed: false })
    }

    /// The keys of the inputs of a manifest's outputs that are still as they were.
    pub fn unchanged_inputs(&self, manifest: u64) -> HashSet<u64> {
        let own = self.entries.values().filter(|entry| entry.manifest == manifest);
        let mut keys: HashSet<u64> = own.map(|entry| entry.inputs).collect();
        let mut on_disk: HashMap<&Path, Option<u64>> = HashMap::new();
        let mut files = FileIncludes::default();
        let mut look = |path: &Path| files.locate(path).map(|file| fs::read(file).map_or(0, |bytes| hash(&bytes)));
        keys.retain(|key| {
            let Some(inputs) = self.inputs.get(key) else { return false };
            inputs.iter().all(|(path, found)| on_disk.entry(path).or_insert_with(|| look(path)) == found)
        });
        keys
    }

    /// The files that were read for some of the outputs.
    pub fn files_read(&self, keys: &HashSet<u64>) -> HashSet<&Path> {
        let inputs = keys.iter().filter_map(|key| self.inputs.get(key)).flatten();
        inputs.filter(|(_, found)| found.is_some()).map(|(path, _)| path.as_path()).collect()
    }

    pub fn add(&mut self, name: &str, entry: Entry, inputs: &Inputs) -> io::Result<()> {
        let mut lines = Vec::new();
        if !self.inputs.contains_key(&entry.inputs) {
            write(&mut lines, Fact::Inputs(inputs))?;
        }
        write(&mut lines, Fact::Output(name, entry))?;
        self.file.write_all(&lines)?;
        self.inputs.entry(entry.inputs).or_insert_with(|| inputs.clone());
        self.entries.insert(name.into(), entry);
        self.is_changed = true;
        Ok(())
    }

    pub fn forget(&mut self, name: &str) {
        self.entries.remove(name);
        self.is_changed = true;
    }

    /// Drops the lines that no longer count. It writes in place, as the lock is on this very file.
    pub fn compact(&mut self) -> io::Result<()> {
        if !self.is_changed {
            return Ok(());
        }
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_unstable_by_key(|&(name, _)| name);
        self.file.rewind()?;
        let (mut out, mut written) = (BufWriter::new(&self.file), HashSet::new());
        for (name, &entry) in entries {
            if let Some(inputs) = self.inputs.get(&entry.inputs)
                && written.insert(entry.inputs)
            {
                write(&mut out, Fact::Inputs(inputs))?;
            }
            write(&mut out, Fact::Output(name, entry))?;
        }
        self.file.set_len(out.stream_position()?)
    }
}
