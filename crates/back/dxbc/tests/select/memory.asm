cs_5_0
dcl_globalFlags refactoringAllowed
dcl_uav_raw u0
dcl_input vThreadIDInGroupFlattened
dcl_temps 1
dcl_tgsm_structured g0, 4, 4
dcl_thread_group 1, 1, 1
store_structured g0.x, vThreadIDInGroupFlattened.x, l(0), vThreadIDInGroupFlattened.xxxx
sync_g_t
ld_structured r0.y, l(1), l(0), g0.xxxx
imm_atomic_iadd r0.x, u0, l(4), r0.y
store_raw u0.xy, l(16), r0.xyyy
ret
