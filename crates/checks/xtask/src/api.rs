//! Holds the public API of the `hlslc` crate to that of the last release, as rustdoc shows both.

use std::collections::BTreeSet;
use std::fs;

use regex_lite::Regex;
use xshell::cmd;

use crate::report::{Result, require};
use crate::shell::{files, root, target, within};

const RELEASED: &str = "crates/hlslc/released-api.txt";

/// One line for each thing that a program can rely on. A declaration that may grow counts by its members.
fn promises() -> Result<BTreeSet<String>> {
    let (sh, folder) = (within(root())?, target().join("doc/hlslc"));
    sh.remove_path(&folder)?;
    cmd!(sh, "cargo doc --no-deps -p hlslc").run()?;
    let declaration = Regex::new(concat!(
        r#"(?s)item-decl">(.*?)</pre>|<h3 class="code-header">(.*?)</h3>|class="structfield .*?<code>(.*?)</code>"#,
        r#"|class="(?:method|associatedconstant)">.*?<h4 class="code-header">(.*?)</h4>"#,
    ))?;
    let no_promise = Regex::new("non_exhaustive|private fields|Freeze|Unpin|UnwindSafe|Structural|impl[^ ]* !")?;
    let (markup, mut promises) = (Regex::new("<summary.*?</summary>|<[^>]*>")?, BTreeSet::new());
    for page in files(&folder, &["html"]) {
        let (name, html) = (page.strip_prefix(&folder)?.with_extension(""), fs::read_to_string(&page)?);
        for found in declaration.captures_iter(html.split("id=\"blanket-implementations").next().unwrap_or_default()) {
            let text = markup.replace_all(found.iter().flatten().last().map_or("", |it| it.as_str()), "");
            let text = Vec::from_iter(text.split_whitespace()).join(" ").replace("( ", "(").replace(", )", ")");
            let text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
            // An item that another crate defines has its name in place of `Self`.
            let text = text.replace("-> Self", &format!("-> {}", name.extension().unwrap_or_default().display()));
            if !no_promise.is_match(&text) {
                promises.insert(format!("{}: {text}\n", name.display()));
            }
        }
    }
    Ok(promises)
}

pub fn record() -> Result {
    Ok(fs::write(root().join(RELEASED), String::from_iter(promises()?))?)
}

pub fn check() -> Result {
    let (released, kept) = (fs::read_to_string(root().join(RELEASED))?, promises()?);
    let broken: String = released.split_inclusive('\n').filter(|&line| !kept.contains(line)).collect();
    require(broken.is_empty(), &format!("the last release had these:\n{broken}"))
}
