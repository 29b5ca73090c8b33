ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer CB0[4], dynamicIndexed
dcl_input_ps constant v0.x
dcl_output o0.x
dcl_temps 1
mov r0.x, v0.x
mul o0.x, cb0[1].y, cb0[r0.x + 0].z
ret
