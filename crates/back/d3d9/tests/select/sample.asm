    ps_2_0
    dcl t0.xy
    dcl_2d s0
    texld r0, t0, s0
    mov r0.xyz, r0.y
    mov oC0, r0
