"""Kedro's project settings."""

from airside.project.config import AirsideConfigLoader
from airside.project.hooks import RunHooks

HOOKS = (RunHooks(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONFIG_LOADER_CLASS = AirsideConfigLoader
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "local"}
