"""Airside: Kedro pipelines for air-traffic analysts and airport meteorologists."""

import os

# Libraries read these when first imported, so they are set before any of them is.
for _name, _value in {
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # its own pool keeps a partition's memory from NumPy
    "KEDRO_DISABLE_TELEMETRY": "1",
    "KEDRO_MP_CONTEXT": "spawn",  # TensorFlow does not survive a fork
    "KERAS_BACKEND": "tensorflow",
    "ORT_DISABLE_TELEMETRY": "1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",
}.items():
    os.environ.setdefault(_name, _value)
