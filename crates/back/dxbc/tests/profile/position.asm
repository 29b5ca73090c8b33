X4577: not all components of 'SV_Position' are written
