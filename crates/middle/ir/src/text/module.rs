//! Reads a function with as much of an interface as the tests of a back end need. That comes first:
//!
//! ```text
//! .profile ps_5_0
//! .in TEXCOORD0 float 2
//! .out SV_Target float 4
//! .cbuffer tints 3        ; one array of so many float4
//! .Texture2D albedo       ; or .SamplerState, .RWByteAddressBuffer
//! ```

use hlslc_base::source::Location;
use hlslc_interface::{
    ComponentType, Dimension, Interface, Resource, ResourceKind, ReturnType, Site, Varying, interpret_semantic,
    split_semantic,
};
use hlslc_target::Profile;

use super::parse::parse;
use crate::function::{Body, Module, Phase};

pub fn parse_module(text: &str) -> Result<Module, String> {
    let mut lines = text.lines().filter_map(|line| line.strip_prefix('.'));
    let profile = lines.next().and_then(|line| Profile::parse(line.strip_prefix("profile ")?));
    let mut interface = Interface::new(profile.ok_or("the profile must come first")?);
    interface.properties.threads = [1; 3];
    for line in lines {
        declare(&mut interface, &Vec::from_iter(line.split_whitespace()))
            .ok_or_else(|| format!("'.{line}' is malformed"))?;
    }
    let function = parse(&format!("\n{text}").replace("\n.", "\n;")[1..])?;
    Ok(Module { interface, bodies: vec![Body { phase: Phase::Main, function }] })
}

fn declare(interface: &mut Interface, words: &[&str]) -> Option<()> {
    let new = |name, kind| Resource::new(name, kind, Location::NONE);
    let resource = match *words {
        [side @ ("in" | "out"), semantic, ty, components] => {
            let ((name, index), ty) =
                (split_semantic(semantic), if ty == "float" { ComponentType::Float } else { ComponentType::Uint });
            let mut row = Varying::new(name, index, ty, components.parse().ok()?);
            let (site, rows) = if side == "in" {
                (Site::Input, &mut interface.inputs)
            } else {
                (Site::Output, &mut interface.outputs)
            };
            if !interface.profile.is_direct3d9() {
                interpret_semantic(&mut row, interface.profile, site, false).ok()?;
            }
            rows.push(row);
            return Some(());
        }
        ["cbuffer", name, rows] => {
            interface.add_registers(name, rows.parse().ok()?);
            return Some(());
        }
        ["Texture2D", name] => Resource {
            dimension: Dimension::Texture2D,
            return_type: ReturnType::Float,
            components: 4,
            ..new(name, ResourceKind::Texture)
        },
        ["SamplerState", name] => new(name, ResourceKind::Sampler),
        ["RWByteAddressBuffer", name] => new(name, ResourceKind::RawView),
        _ => return None,
    };
    interface.resources.push(resource);
    Some(())
}
