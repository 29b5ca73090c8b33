ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.xyz
dcl_output o0.xyz
add o0.xyz, v0.xyzx, l(1.000000, 2.000000, 3.000000, 0.000000)
ret
