; Modifiers and saturation become operations.
ps_3_0
dcl_texcoord v0
mad_sat oC0.x, -v0.x, v0_abs.y, v0.z
