//! What the last build made each output from, so that the next can skip it.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
pub use xxhash_rust::xxh3::xxh3_64 as hash;

const NAME: &str = ".hlslc-build";

/// Each file that a compilation read, with the hash of its contents.
pub type Inputs = Vec<(String, u64)>;

/// The hashes of a compilation's settings, of its [`Inputs`] and of its output.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub struct Entry {
    pub settings: u64,
    inputs: u64,
    pub output: u64,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Record {
    compiler: String,
    /// By their hash. Most permutations of a shader share theirs.
    inputs: BTreeMap<u64, Inputs>,
    /// By the hash of the output's name.
    pub entries: BTreeMap<u64, Entry>,
}

/// Tells one build of hlslc from another.
fn compiler() -> String {
    let time = std::env::current_exe().and_then(fs::metadata).and_then(|file| file.modified()).ok();
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), time.and_then(|time| time.duration_since(UNIX_EPOCH).ok()))
}

impl Record {
    /// What still holds of the last build: nothing, if its record is damaged or from another compiler.
    pub fn load(folder: &Path) -> Self {
        let file = File::open(folder.join(NAME)).ok().map(BufReader::new);
        let (found, compiler) = (file.and_then(|file| serde_json::from_reader::<_, Self>(file).ok()), compiler());
        let mut record = found.filter(|it| it.compiler == compiler).unwrap_or(Self { compiler, ..Self::default() });
        let mut on_disk = HashMap::new();
        let mut is_unchanged = |(path, contents): &(String, u64)| {
            *on_disk.entry(path.clone()).or_insert_with(|| fs::read(path).ok().map(|it| hash(&it))) == Some(*contents)
        };
        record.inputs.retain(|_, inputs| inputs.iter().all(&mut is_unchanged));
        record.entries.retain(|_, entry| record.inputs.contains_key(&entry.inputs));
        record
    }

    pub fn add(&mut self, name: u64, settings: u64, inputs: Inputs, output: u64) {
        let key = hash(format!("{inputs:?}").as_bytes());
        self.inputs.insert(key, inputs);
        self.entries.insert(name, Entry { settings, inputs: key, output });
    }

    pub fn save(&self, folder: &Path, staging: &Path) -> io::Result<()> {
        let mut file = BufWriter::new(File::create(staging.join(NAME))?);
        serde_json::to_writer(&mut file, self)?;
        file.flush()?;
        drop(file);
        fs::rename(staging.join(NAME), folder.join(NAME))
    }
}
