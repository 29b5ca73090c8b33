//! The combinations of options that DXC refuses. Those that the `hlslc` crate refuses itself are not here.

use hlslc::{Options, Target};
use hlslc_target::{Model, Profile, Stage};

const LEVELS: &[&str] = &["/O0", "/O1", "/O2", "/O3"];
const SHIFTS: &[&str] = &["-fvk-b-shift", "-fvk-t-shift", "-fvk-s-shift", "-fvk-u-shift"];

/// No option on the left goes with one on the right.
const EXCLUSIONS: &[(&[&str], &[&str])] = &[
    (&["/Gfa"], &["/Gfp"]),
    (&["/Zpr"], &["/Zpc"]),
    (&["/Gec"], &["/Ges"]),
    (&["/Zi"], &["/Zs"]),
    (&["/Zss"], &["/Zsb"]),
    (&["/pack-prefix-stable", "/pack_prefix_stable"], &["/pack-optimized", "/pack_optimized"]),
    (&["/Qkeep_reflect_in_dxil"], &["/Qstrip_reflect_from_dxil"]),
    (&["/Qstrip_priv"], &["/setprivate"]),
    (&["-Oconfig="], LEVELS),
    (&["-fvk-use-dx-layout"], &["-fvk-use-gl-layout"]),
    (SHIFTS, &["-fvk-bind-register", "-vkbr"]),
    (&["/Gec", "/Fd", "/Fre", "/Qstrip_reflect"], &["-spirv"]),
];

/// The option on the left needs one on the right.
const NEEDS: &[(&str, &[&str])] = &[
    ("/Zss", &["/Zi", "/Zs"]),
    ("/Qembed_debug", &["/Zi"]),
    ("/Vn", &["/Fh"]),
    ("/Gfa", &["/all-resources-bound", "/all_resources_bound", "-spirv"]),
];

const FOR_LIBRARIES: &[&str] = &["/exports", "/export-shaders-only", "/default-linkage"];

/// The options that need a later model than 6.0, with its minor number.
const LATER: &[(&str, u8)] = &[("/denorm", 2), ("/enable-payload-qualifiers", 6)];

/// `given` has the name of each flag of the command line, as its row spells it.
pub fn check(given: &[&str], profile: Profile, options: &Options) -> Result<(), String> {
    let first = |names: &[&'static str]| names.iter().find(|name| given.contains(name)).map(|name| shown(name));
    for (left, right) in EXCLUSIONS {
        if let Some(left) = first(left)
            && let Some(right) = first(right)
        {
            return Err(format!("{left} does not go with {right}"));
        }
    }
    if let Some((name, needed)) = NEEDS.iter().find(|(name, needed)| given.contains(name) && first(needed).is_none()) {
        return Err(format!("{} needs {}", shown(name), shown(needed[0])));
    }
    if let Some(name) = first(FOR_LIBRARIES)
        && profile.stage != Stage::Library
    {
        return Err(format!("{name} needs the profile of a library"));
    }
    if let Some((name, minor)) = LATER.iter().find(|it| given.contains(&it.0) && profile.model < Model::new(6, it.1)) {
        return Err(format!("{} needs Shader Model 6.{minor}", shown(name)));
    }
    if options.target == Target::SpirV {
        let shifts = &options.spirv.shifts;
        let of_type = |registers| shifts.iter().filter(move |it| it.registers == registers);
        if shifts.iter().any(|it| it.space.is_none() && of_type(it.registers).count() > 1) {
            return Err("a shift for all spaces must be the only one for its registers".into());
        }
    } else if let Some(name) = first(SHIFTS) {
        return Err(format!("{name} needs -spirv"));
    }
    Ok(())
}

fn shown(name: &str) -> String {
    format!("-{}", name[1..].trim_end_matches('='))
}
