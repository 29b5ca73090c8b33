X4530: pixel shader must minimally write all four components of COLOR0
