; A sampler register is a texture and a sampler.
ps_2_0
dcl t0.xy
dcl_2d s1
texld r0, t0, s1
texkill r0
mov oC0, r0
