    vs_2_0
    defi i0, 3, 0, 0, 0
    dcl_position v0
    mov r0.x, v0.x
    rep i0
      mul r0.x, r0.x, r0.x
    endrep
    mov oPos, r0.x
