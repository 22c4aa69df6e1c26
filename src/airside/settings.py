"""Kedro's project settings."""

from airside.config import AirsideConfigLoader
from airside.hooks import RunHooks

HOOKS = (RunHooks(),)
# kedro-viz's hooks would write outside `out`.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
CONFIG_LOADER_CLASS = AirsideConfigLoader
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "local"}
