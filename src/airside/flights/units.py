"""Factors from traffic's units to SI."""

M_PER_FT = 0.3048
M_PER_NM = 1852.0
MPS_PER_KT = M_PER_NM / 3600
MPS_PER_FPM = M_PER_FT / 60
