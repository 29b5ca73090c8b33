    ps_1_1
    mul_x2 r0, v0, v0
