ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.xyz
dcl_output o0.x
dcl_temps 1
mul [precise(x)] r0.x, v0.x, v0.y
add [precise(x)] o0.x, r0.x, v0.z
ret
