ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.xy
dcl_input_ps constant v1.x
dcl_output o0.x
dcl_temps 1
mov r0.yz, v0.xxyx
mov r0.x, l(0)
loop
  ige r0.w, r0.x, v1.x
  breakc_nz r0.w
  iadd r0.x, r0.x, l(1)
  mov r0.yz, r0.zzyz
endloop
mov o0.x, r0.y
ret
