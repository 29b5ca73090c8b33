X4532: cannot map expression to ps_1_4 instruction set: it has no 'rcp'
