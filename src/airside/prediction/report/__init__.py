"""The trajectory report: its sentences, tables and figures."""
