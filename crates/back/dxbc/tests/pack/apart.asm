ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.x
dcl_input_ps linear v1.x
dcl_output o0.xy
mul o0.x, v0.x, l(2.000000)
mul o0.y, v1.x, l(3.000000)
ret
