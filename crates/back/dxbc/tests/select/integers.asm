ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps constant v0.xy
dcl_output o0.xy
ubfe o0.x, l(8), l(4), v0.x
ishl o0.y, v0.y, l(3)
ret
