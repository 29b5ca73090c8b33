; Version 1 samples at the coordinates of the stage, and its colour is r0.
ps_1_1
tex t0
mul_x2 r0, t0.a, 1-v0.a
