//! The keys of `shaders.toml`, as they are written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Value;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    #[serde(rename = "version")]
    _version: i64,
    pub output: Option<PathBuf>,
    pub include: Vec<String>,
    pub options: Vec<String>,
    pub defines: BTreeMap<String, Value>,
    pub header: bool,
    pub reflection: bool,
    pub shader: Vec<WrittenShader>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenShader {
    pub source: String,
    pub profile: String,
    pub entry: Option<String>,
    pub output: Option<String>,
    pub header: Option<Wish>,
    pub variable: Option<String>,
    pub reflection: Option<Wish>,
    #[serde(default)]
    pub options: Vec<String>,
    #[serde(default)]
    pub defines: BTreeMap<String, Value>,
    #[serde(default)]
    pub permutations: BTreeMap<String, Vec<Value>>,
    #[serde(default)]
    pub exclude: Vec<BTreeMap<String, Value>>,
    #[serde(default)]
    pub undefined: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true, false or the name of a file")]
pub enum Wish {
    Switch(bool),
    Named(String),
}
