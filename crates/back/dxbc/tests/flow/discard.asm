ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.x
dcl_output o0.x
dcl_temps 1
lt r0.x, v0.x, l(0.000000)
discard_nz r0.x
mov o0.x, v0.x
ret
