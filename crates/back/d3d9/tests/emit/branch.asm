    ps_3_0
    dcl_texcoord v0
    if_lt v0.x, v0.y
      rsq r0.x, v0.x
    else
      exp r0.x, v0.y
    endif
    mov oC0, r0.x
