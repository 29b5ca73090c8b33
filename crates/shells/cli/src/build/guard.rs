//! Keeps a build from replacing or removing a file that it needs, however the paths are spelled.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use hlslc::FileIncludes;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::job::{self, Folder, State};
use super::manifest::Manifest;
use super::record::{self, hash};
use super::staging;
use crate::destination::{folder_of, real_path, replaces_input};

const UNKNOWN_INCLUDES: &str =
    "an output would replace a file that no build wrote, which a shader may include after this error:";

/// Tells which paths name one entry of one folder.
#[derive(Default)]
struct Spellings {
    folders: HashMap<PathBuf, PathBuf>,
}

impl Spellings {
    /// Two names that differ in letter case alone are one file on Windows.
    fn key(&mut self, path: &Path) -> u64 {
        let folder = self.folders.entry(folder_of(path).into()).or_insert_with(|| real_path(folder_of(path)));
        hash(folder.join(path.file_name().unwrap_or_default()).to_string_lossy().to_lowercase().as_bytes())
    }

    /// Those of some files, and of the files that they link to.
    fn keys<'a>(&mut self, files: impl Iterator<Item = &'a Path>) -> HashMap<u64, &'a Path> {
        files.flat_map(|file| [(self.key(file), file), (self.key(&real_path(file)), file)]).collect()
    }
}

/// Refuses an output that is another output, or an input that the manifest at `path` names.
pub fn check_names(manifest: &Manifest, path: &Path) -> Result<(), String> {
    let named = manifest.shaders.iter().flat_map(|shader| shader.command.other_inputs().chain([&shader.source]));
    let (mut spellings, mut outputs) = (Spellings::default(), HashSet::new());
    let inputs = spellings.keys(named.map(Path::new).chain([path]));
    for name in manifest.outputs() {
        let key = spellings.key(&manifest.output.join(&name));
        let last = Path::new(&name).file_name().unwrap_or_default().to_string_lossy();
        if let Some(input) = inputs.get(&key) {
            return Err(replaces_input(&name, input));
        } else if !outputs.insert(key) {
            return Err(format!("more than one compilation would write '{name}'"));
        } else if last == record::NAME || last.starts_with(staging::PREFIX) {
            return Err(format!("the name '{name}' is kept for the build's own files"));
        }
    }
    Ok(())
}

/// Refuses an output that a shader includes. Only preprocessing tells, so that is done only if a file is in danger.
pub fn check_includes(manifest: &Manifest, states: &[State]) -> Result<(), String> {
    if !states.contains(&State::Foreign) {
        return Ok(());
    }
    let read = manifest.jobs().par_bridge().try_fold(HashSet::new, |mut paths, job| {
        match job::run(&job, |source, options| hlslc::preprocess(source.predefine(options))) {
            Ok((Ok(_), read)) => paths.extend(read.into_iter().filter_map(|(path, found)| found.map(|_| path))),
            Ok((Err(error), _)) => return Err(format!("{UNKNOWN_INCLUDES}\n{error}")),
            // The build reports a source that cannot be read.
            Err(_) => {}
        }
        Ok(paths)
    });
    let read: HashSet<PathBuf> = read.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    let (mut spellings, mut files) = (Spellings::default(), FileIncludes::default());
    let read: Vec<PathBuf> = read.iter().filter_map(|path| files.locate(path)).collect();
    let inputs = spellings.keys(read.iter().map(PathBuf::as_path));
    manifest.outputs().try_for_each(|name| match inputs.get(&spellings.key(&manifest.output.join(&name))) {
        Some(input) => Err(replaces_input(&name, input)),
        None => Ok(()),
    })
}

/// Removes the files that the manifest once asked for and no longer does, if they are as they were written.
pub fn remove_leftovers(manifest: &Manifest, folder: &Folder) -> Result<usize, String> {
    let mut record = folder.record();
    let wanted: HashSet<u64> = manifest.outputs().map(|name| hash(name.as_bytes())).collect();
    let (mut left, mut inputs) = (Vec::new(), HashSet::new());
    for (name, entry) in record.entries.iter().filter(|(_, entry)| entry.manifest == folder.manifest) {
        if wanted.contains(&hash(name.as_bytes())) {
            inputs.insert(entry.inputs);
        } else {
            left.push((name.clone(), entry.contents));
        }
    }
    if left.is_empty() {
        return Ok(0);
    }
    // An old name may be another spelling of a file that is still needed.
    let mut needed: HashSet<PathBuf> = manifest.outputs().map(|name| real_path(&folder.path.join(name))).collect();
    let mut files = FileIncludes::default();
    needed.extend(record.files_read(&inputs).into_iter().filter_map(|path| Some(real_path(&files.locate(path)?))));
    let mut removed = 0;
    for (name, contents) in left {
        let path = folder.path.join(&*name);
        if fs::read(&path).is_ok_and(|bytes| hash(&bytes) == contents) && !needed.contains(&real_path(&path)) {
            fs::remove_file(&path).map_err(|error| format!("cannot remove '{}': {error}", path.display()))?;
            removed += 1;
            // Only an empty folder can be removed.
            let folders = Path::new(&*name).ancestors().skip(1).take_while(|it| it.file_name().is_some());
            _ = folders.into_iter().try_for_each(|it| fs::remove_dir(folder.path.join(it)));
        }
        record.forget(&name);
    }
    Ok(removed)
}
