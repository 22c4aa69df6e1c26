"""The Kedro project: its configuration, parameters, hooks and samples."""
