    ps_2_0
    dcl t0
    pow r0, t0.x, t0.y
    mov oC0, r0
