"""The turbulence report: its sentences, tables and figures."""
