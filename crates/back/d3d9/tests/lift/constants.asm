; A defined register is a literal, and another a word of a buffer.
vs_2_0
def c0, 2, 0, 0, 0
dcl_position v0
mul r0.x, v0.x, c0.x
add oPos.x, r0.x, c3.y
