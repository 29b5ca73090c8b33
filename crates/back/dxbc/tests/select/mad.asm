ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.xyz
dcl_output o0.x
mad_sat o0.x, v0.x, -|v0.y|, v0.z
ret
