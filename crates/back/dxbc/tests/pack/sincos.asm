ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.x
dcl_output o0.x
dcl_temps 1
sincos r0.x, r0.y, v0.x
mul o0.x, r0.x, r0.y
ret
