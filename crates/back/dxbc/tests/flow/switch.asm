ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps constant v0.x
dcl_output o0.x
dcl_temps 1
switch v0.x
  case l(1)
  case l(2)
  mov r0.x, l(2.000000)
  break
  default
  mov r0.x, l(3.000000)
  break
endswitch
mov o0.x, r0.x
ret
