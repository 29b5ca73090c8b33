    ps_2_0
    dcl t0
    mov r0.w, t0.z
    mov r0.z, t0.w
    mov r0.y, t0.x
    mov r0.x, t0.y
    mov oC0, r0
