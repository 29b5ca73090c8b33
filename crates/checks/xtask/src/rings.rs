//! Finds the modules of a crate that import each other in a ring. A re-export is no import, and tests do not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

use crate::report::{Result, require};
use crate::shell::{files, root};

/// The recursion of expressions, statements and calls: a crate's folder, and the modules that may form a ring in it.
const RECURSIONS: &[(&str, &[&str])] = &[
    ("crates/checks/oracle", &["generate::expression", "generate::place"]),
    ("crates/middle/lower", &["walk::"]),
    (
        "crates/front/syntax",
        &[
            "parse::cxx",
            "parse::declaration",
            "parse::effect",
            "parse::expression",
            "parse::path",
            "parse::statement",
            "parse::template",
            "parse::types",
        ],
    ),
    (
        "crates/front/sema",
        &[
            "check::attribute",
            "check::call",
            "check::declaration",
            "check::declaration::bit_field",
            "check::declaration::enumeration",
            "check::declaration::function",
            "check::declaration::record",
            "check::declaration::register",
            "check::declaration::uniform",
            "check::declaration::using",
            "check::declaration::variable",
            "check::effect",
            "check::expression",
            "check::lookup",
            "check::specifier",
            "check::statement",
            "check::switch",
            "check::template",
            "check::template::",
            "check::vulkan",
        ],
    ),
];

/// The segments of a path from the root of its crate.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    name: Name,
    mentions: Vec<Name>,
    reexports: BTreeMap<String, Name>,
}

impl Module {
    fn absolute(&self, path: Name) -> Name {
        let mut name = self.name.clone();
        for segment in path {
            match segment.as_str() {
                "crate" => name.clear(),
                "super" => drop(name.pop()),
                "self" => {}
                _ => name.push(segment),
            }
        }
        name
    }

    fn import(&mut self, tree: &UseTree, prefix: &[String], is_reexport: bool) {
        let with = |last: &syn::Ident| [prefix, &[last.to_string()]].concat();
        let (path, alias) = match tree {
            UseTree::Path(it) => return self.import(&it.tree, &with(&it.ident), is_reexport),
            UseTree::Group(it) => return it.items.iter().for_each(|tree| self.import(tree, prefix, is_reexport)),
            UseTree::Name(it) => (with(&it.ident), it.ident.to_string()),
            UseTree::Rename(it) => (with(&it.ident), it.rename.to_string()),
            UseTree::Glob(_) => (prefix.to_vec(), "*".into()),
        };
        let name = self.absolute(path);
        if is_reexport { drop(self.reexports.insert(alias, name)) } else { self.mentions.push(name) }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(&item.tree, &[], !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.mentions.push(self.absolute(path.segments.iter().map(|it| it.ident.to_string()).collect()));
        }
        visit::visit_path(self, path);
    }
}

/// The module that defines what a path names.
fn home<'a>(modules: &'a BTreeMap<Name, Module>, path: &[String]) -> &'a Name {
    let module = (0..=path.len()).rev().find_map(|length| modules.get(&path[..length])).expect("a crate has a root");
    match path.get(module.name.len()).and_then(|item| module.reexports.get(item)) {
        Some(source) if source != path && !path.starts_with(source) => home(modules, source),
        _ => &module.name,
    }
}

fn rings(source: &Path) -> Result<BTreeSet<Vec<String>>> {
    let mut modules = BTreeMap::new();
    for file in files(source, &["rs"]) {
        let path = file.strip_prefix(source)?.with_extension("");
        let mut name: Name = path.iter().map(|it| it.to_string_lossy().into()).collect();
        name.pop_if(|last| ["lib", "main", "mod"].contains(&last.as_str()));
        if !name.contains(&"tests".into()) {
            let mut module = Module { name: name.clone(), ..Module::default() };
            module.visit_file(&syn::parse_file(&fs::read_to_string(&file)?)?);
            modules.insert(name, module);
        }
    }
    let mut reached = BTreeMap::new();
    for start in modules.keys() {
        let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
        while let Some(next) = pending.pop() {
            pending.extend(modules[next].mentions.iter().map(|it| home(&modules, it)).filter(|&it| seen.insert(it)));
        }
        reached.insert(start, seen);
    }
    let ring =
        |start| reached[start].iter().filter(|&it| reached[it].contains(start)).map(|it| it.join("::")).collect();
    Ok(modules.keys().map(ring).filter(|ring: &Vec<_>| ring.len() > 1).collect())
}

pub fn check() -> Result {
    let mut is_clean = true;
    for manifest in files(&root().join("crates"), &["toml"]).filter(|it| it.ends_with("Cargo.toml")) {
        let source = manifest.with_file_name("src");
        let folder = source.strip_prefix(root())?;
        for ring in rings(&source)? {
            let is_within = |allowed: &[&str]| ring.iter().all(|it| allowed.iter().any(|name| it.starts_with(name)));
            if !RECURSIONS.iter().any(|&(name, allowed)| folder.starts_with(name) && is_within(allowed)) {
                println!("{}: {ring:?}", folder.display());
                is_clean = false;
            }
        }
    }
    require(is_clean, "those modules import each other in a ring")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rings_of(sources: [&str; 3]) -> Vec<Vec<String>> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in ["lib.rs", "a.rs", "b.rs"].into_iter().zip(sources) {
            fs::write(folder.path().join(name), text).unwrap();
        }
        rings(folder.path()).unwrap().into_iter().collect()
    }

    #[test]
    fn a_ring_is_found_through_a_reexport() {
        assert_eq!(rings_of(["pub use a::A;", "fn f() { super::b::g() }", "use crate::{A, b};"]), [["a", "b"]]);
    }

    #[test]
    fn a_reexport_and_a_test_close_no_ring() {
        assert!(rings_of(["pub use a::A; struct R;", "use crate::{R, b};", "mod tests { use crate::A; }"]).is_empty());
    }

    #[test]
    fn a_parent_and_its_child_can_form_a_ring() {
        assert_eq!(rings_of(["struct R(a::A);", "use super::R;", ""]), [["", "a"]]);
    }
}
