    ps_3_0
    dcl_texcoord v0
    lrp r0, v0.z, v0.y, v0.x
    mov oC0, r0
