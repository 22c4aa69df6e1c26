"""The samplers, which all keep the contract of imbalanced-learn. The improved CTGAN has a package of its own."""
