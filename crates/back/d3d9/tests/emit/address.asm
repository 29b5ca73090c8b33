    vs_2_0
    dcl_position v0
    mov r0.x, v0.x
    mova a0.x, r0.x
    mov oPos, c0[a0.x].y
