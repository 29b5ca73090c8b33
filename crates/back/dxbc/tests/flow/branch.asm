ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.xy
dcl_output o0.x
dcl_temps 1
lt r0.x, v0.x, v0.y
if_nz r0.x
  rsq o0.x, v0.x
else
  exp o0.x, v0.y
endif
ret
