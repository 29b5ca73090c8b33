ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.xy
dcl_output o0.xy
mad o0.xy, v0.xyxx, l(3.000000, 5.000000, 0.000000, 0.000000), l(2.000000, -0.000000, 0.000000, 0.000000)
ret
