//! Compiles through the `hassle-rs` crate, with the library that the first argument names in the place of DXC's.

use hassle_rs::{Dxc, DxcIncludeHandler, HassleError};

struct OneFile;

impl DxcIncludeHandler for OneFile {
    fn load_source(&mut self, name: String) -> Option<String> {
        if name.ends_with("tint.hlsli") { Some("static const float4 tint = STRENGTH;".into()) } else { None }
    }
}

fn main() -> Result<(), HassleError> {
    let dxc = Dxc::new(std::env::args_os().nth(1).map(Into::into))?;
    let (compiler, library) = (dxc.create_compiler()?, dxc.create_library()?);
    let source = "#include \"tint.hlsli\"\nfloat4 shade() : SV_Target { return tint; }";
    let source = library.create_blob_with_encoding_from_str(source)?;
    let compile = |strength| {
        let defines = [("STRENGTH", Some(strength))];
        compiler.compile(&source, "a.hlsl", "shade", "ps_6_0", &["-spirv"], Some(&mut OneFile), &defines)
    };

    let Ok(result) = compile("0.75") else { panic!("the shader must compile") };
    let words: Vec<u32> = result.get_result()?.to_vec();
    assert!(words[0] == 0x0723_0203 && words.contains(&0.75_f32.to_bits()));

    let Err((result, _)) = compile("odd") else { panic!("the shader must be refused") };
    let messages = library.get_blob_as_string(&result.get_error_buffer()?.into())?;
    assert!(messages.starts_with("tint.hlsli:1:28: error: "), "{messages}");
    Ok(())
}
