ps_5_0
dcl_globalFlags refactoringAllowed
dcl_immediateConstantBuffer { { 1.000000, 0, 0, 0},
                              { 5.000000, 0, 0, 0},
                              { 3.000000, 0, 0, 0} }
dcl_input_ps constant v0.xy
dcl_output o0.x
dcl_temps 1
dcl_indexableTemp x0[2], 1
mov r0.xy, v0.yxyy
mov x0[r0.y + 0].x, icb[r0.y + 0].x
mov o0.x, x0[r0.x + 0].x
ret
