; A register that an arm writes becomes a phi.
ps_3_0
dcl_texcoord v0
mov r0.x, v0.x
if_lt v0.x, v0.y
mov r0.x, v0.z
endif
mov oC0.x, r0.x
