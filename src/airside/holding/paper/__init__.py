"""The experiments of Dalmau, Very and Jarry (2023), step by step. Each step passes a table to the next."""
