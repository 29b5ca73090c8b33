X4502: semantic 'NORMAL0' is not a valid ps_2_0 input
