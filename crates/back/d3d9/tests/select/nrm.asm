    vs_2_0
    dcl_position v0
    nrm r0.xyz, v0
    mov oPos.xyz, r0
    mov oPos.w, v0.w
