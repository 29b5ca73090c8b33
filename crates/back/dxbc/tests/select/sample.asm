ps_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xy
dcl_output o0.xy
sample_indexable(texture2d)(float,float,float,float) o0.xy, v0.xyyy, t0.wyww, s0
ret
