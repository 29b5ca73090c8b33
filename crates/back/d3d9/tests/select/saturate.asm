    vs_2_0
    def c0, 0, 1, 0, 0
    dcl_position v0
    max r0.x, v0.x, c0.x
    min oPos, r0.x, c0.y
