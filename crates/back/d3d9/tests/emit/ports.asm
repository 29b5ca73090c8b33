    vs_2_0
    mov r0.x, c1
    mul oPos, c0.x, r0.x
