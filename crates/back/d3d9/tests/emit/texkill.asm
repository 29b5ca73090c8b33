    ps_2_0
    dcl t0
    mov r0, t0.x
    texkill r0
    mov r0, t0.x
    mov oC0, r0
