"""The modular pipelines: pipeline.py wires, nodes.py is thin."""
