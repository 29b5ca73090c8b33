; A blend and a dot product.
vs_2_0
dcl_position v0
lrp r0.x, v0.x, v0.y, v0.z
dp3 r0.y, v0, v0
mov oPos.xy, r0
