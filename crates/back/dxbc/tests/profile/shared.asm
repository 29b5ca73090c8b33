X4588: on cs_4_0, groupshared memory must be 1 elements, one for each thread
