//! Lifts the bytecode of shader models 1 to 3. Every lane of a register is a slot that holds a float.

mod arithmetic;
mod flow;
mod links;
mod registers;
mod texture;
mod varyings;

use hlslc_bytecode::d3d9::{Level9, Shader};
use hlslc_bytecode::{Result, dxbc, present};
use hlslc_ir::{Body, Module, Phase, Purpose};

use self::links::Links;
use self::registers::Registers;

/// The module has the interface of a Direct3D 10 shader. The `c#`, `i#` and `b#` registers are constant buffers 0, 1
/// and 2, and `s#` is the texture and the sampler of that number. Buffer 3 has the stages' bump mapping.
pub fn lift(shader: &Shader, purpose: Purpose) -> Result<Module> {
    lift_linked(shader, Links::by_register(shader)?, purpose)
}

/// Lifts shaders so that a uniform of one name has one binding in all of them, whatever its cx.
pub fn lift_alike<const N: usize>(shaders: [&Shader; N], purpose: Purpose) -> [Result<Module>; N] {
    let are_named = shaders.iter().all(|shader| shader.constants.is_some());
    let links = |shader| if are_named { Links::by_name(shader, &shaders) } else { Links::by_register(shader) };
    shaders.map(|shader| lift_linked(shader, links(shader)?, purpose))
}

/// The Direct3D 9 program of a level 9 shader, with the interface of its Direct3D 10 program, which is lifted.
pub fn lift_level9(shader: &dxbc::Shader, direct3d10: Module) -> Result<Module> {
    let chunk = present(shader.level9.as_ref(), "the shader has no Direct3D 9 program")?;
    lift_linked(&chunk.shader, Links::by_mapping(chunk, direct3d10)?, Purpose::Checking)
}

/// The same for one of the Direct3D 9 programs of a library's function, to be compiled again.
pub fn lift_function(chunk: &Level9, direct3d10: Module) -> Result<Module> {
    lift_linked(&chunk.shader, Links::by_mapping(chunk, direct3d10)?, Purpose::Translation)
}

fn lift_linked(shader: &Shader, mut links: Links, purpose: Purpose) -> Result<Module> {
    let executed = purpose.add_output(&mut links.interface);
    let mut cx = Registers::new(shader, &links, purpose.rules(), executed);
    flow::routine(&mut cx, &shader.instructions, 0, &mut 0)?;
    let function = cx.finish();
    Ok(Module { interface: links.interface, bodies: vec![Body { phase: Phase::Main, function }] })
}
