//! Runs the sections of a script, in order.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use crate::outcome::{Outcome, Result};
use crate::route::Route;
use crate::scene::Scene;
use crate::script::Script;
use crate::vulkan::Device;

/// An open Vulkan device, and the route by which shaders reach it.
pub struct Runner<'a> {
    device: Rc<Device>,
    route: &'a dyn Route,
}

impl<'a> Runner<'a> {
    pub fn new(route: &'a dyn Route) -> Result<Self> {
        Ok(Self { device: Device::open()?, route })
    }

    /// Runs each `[test]` section when its outcome is asked for, from the one of index `first` on.
    pub fn run<'b>(&'b self, script: &'b Script, first: usize) -> impl Iterator<Item = Outcome> + 'b {
        let (mut scene, mut tests) = (Scene::new(&self.device, self.route), 0);
        script.sections.iter().filter_map(move |section| {
            if !section.is_test() {
                scene.apply(section);
                return None;
            }
            tests += 1;
            if tests > first { Some(scene.run(section)) } else { None }
        })
    }
}

/// The path itself, or for a folder each `.shader_test` and `.test` file under it, in the order of their names.
pub fn find_scripts(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        if entry.file_type()?.is_dir()
            || entry.path().extension().is_some_and(|ending| ending == "shader_test" || ending == "test")
        {
            found.extend(find_scripts(&entry.path())?);
        }
    }
    Ok(found)
}
