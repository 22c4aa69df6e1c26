"""`kedro run` with Kedro's own options, friendlier `--params`, and one plain message for each fault of the input."""

import copy
import os
import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import click
import yaml
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline
from kedro.utils import find_kedro_project
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from airside.errors import AirsideError, nearest, users_fault
from airside.packaged import merged
from airside.project.config import AirsideConfigLoader
from airside.project.interpreter import tune_for_a_run
from airside.project.parameters import PATH_KEYS
from airside.runs.cases import saved_case
from airside.runs.status import check_results

# A comma ends a value only where another key follows, so folder names may hold commas.
_NEXT_KEY = re.compile(r",\s*(?=[\w.-]+\s*=)")


def parse_params(texts: tuple[str, ...]) -> dict[str, Any]:
    """Nested parameters from any number of `key=value,key=value`. Paths stay text; other values are YAML."""
    parameters: dict[str, Any] = {}
    for item in (item for text in texts for item in _NEXT_KEY.split(text.strip().rstrip(",")) if item):
        key, equals, text = (part.strip() for part in item.partition("="))
        if not equals or not key:
            raise AirsideError(f"--params: '{item}' is not key=value. Write it as scans=my/scans,out=results.")
        *blocks, leaf = key.split(".")
        block = parameters
        for name in blocks:
            block = block.setdefault(name, {})
            if not isinstance(block, dict):
                raise AirsideError(f"--params: '{name}' is given both whole and as '{key}'. Give one or the other.")
        block[leaf] = _value(key, text)
    return parameters


def _value(key: str, text: str) -> Any:
    is_yaml = text == "null" or (text[:1] + text[-1:] in {"[]", "{}", "''", '""'} and not Path(text[:200]).exists())
    if key in PATH_KEYS and not is_yaml:
        return text
    try:
        if key in PATH_KEYS and text.startswith("["):
            return [each.strip().strip("'\"") for each in text[1:-1].split(",")]
        return OmegaConf.to_container(OmegaConf.from_dotlist([f"value={text}"]))["value"]  # type: ignore[call-overload,index]
    except (yaml.YAMLError, OmegaConfBaseException):
        raise AirsideError(f"--params: the value of '{key}', {text}, is not valid YAML. Put it in quotes.") from None


class _ParamsOption(click.Option):
    """A file of `--config` may give the parameters as a block."""

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        if isinstance(value, dict):
            return value
        return super().type_cast_value(ctx, [value] if isinstance(value, str) else value)


def _as_run(read_config: Callable, context: click.Context, *arguments: Any) -> Any:
    """Kedro reads the section of a `--config` file that has the command's name. Under `airside` too, that is `run`."""
    name, context.info_name = context.info_name, "run"
    try:
        return read_config(context, *arguments)
    finally:
        context.info_name = name


def _options() -> list[click.Parameter]:
    help_text = "Parameters as key=value,key=value, with dots for nested keys. May be repeated."
    kedros: dict[Any, Any] = {option.name: copy.copy(option) for option in kedro_run.params if option.name != "params"}
    kedros["config"].callback = partial(_as_run, kedros["config"].callback)
    return [
        *kedros.values(),
        _ParamsOption(["--params"], multiple=True, help=help_text),
        click.Option(
            ["--status"], is_flag=True, help="Run nothing, and say which results under `out` are out of date."
        ),
        click.Option(
            ["--watch"], is_flag=True, help="With --tags=apply: after the run, keep answering as the input grows."
        ),
        click.Option(
            ["--case"],
            nargs=2,
            metavar="CASES KEY",
            help="Run nothing, and draw a case from the results under `out`, as a page in the working folder.",
        ),
    ]


@click.group(name="airside")
def cli() -> None:
    """Airside's own commands."""


@cli.command(params=_options())
def run(
    pipeline: str | None,
    pipelines: list[str],
    params: Any,
    status: bool,
    case: tuple[str, str] | None,
    watch: bool,
    **options: Any,
) -> None:
    """Run a pipeline."""
    assert kedro_run.callback is not None
    tune_for_a_run()
    names = [*pipelines, pipeline] if pipeline else pipelines
    try:
        given = _given(params)
        if status or case:
            config = AirsideConfigLoader(options["conf_source"] or "conf", options["env"], given)
            click.echo(f"Drawn in {saved_case(*case, config).save()}" if case else "\n".join(check_results(config)))
            return
        _check_names(names, options)
        run_once = partial(kedro_run.callback, pipeline=None, params=given, **options)
        if watch:
            _watch(names, options, given, lambda some: run_once(pipelines=some))
        else:
            run_once(pipelines=names)
    except Exception as error:
        message = users_fault(error)
        if message is None:
            raise
        click.echo(f"Error: {message}", err=True)
        raise SystemExit(1) from None


def _watch(names: list[str], options: dict[str, Any], given: dict[str, Any], run_once: Callable) -> None:
    from airside.watching.job import Job

    project, environment = find_kedro_project(Path.cwd()) or Path.cwd(), options["env"] or os.getenv("KEDRO_ENV")
    config = AirsideConfigLoader(options["conf_source"] or str(project / "conf"), environment, given)
    config.project_path = project
    job = Job.checked(names, options, config)
    from airside.watching.command import keep_watching  # which imports the numerical libraries

    keep_watching(job, run_once)


def _given(params: Any) -> dict[str, Any]:
    """`--params` go over those of a `--config` file. Kedro would drop the file's, and with them the user's inputs."""
    in_file = (click.get_current_context().default_map or {}).get("params") or ()
    lower, upper = (
        each if isinstance(each, dict) else parse_params((each,) if isinstance(each, str) else each)
        for each in (in_file, params)
    )
    return merged(lower, upper)


def _check_names(names: list[str], options: dict[str, Any]) -> None:
    def check(kind: str, given: Iterable[str], known: Collection[str]) -> None:
        for name in given:
            if name not in known:
                raise AirsideError(f"There is no {kind} '{name}'. Did you mean '{nearest(name, known)}'?")

    check("pipeline", names, pipelines)
    nodes = {node for name in names or ["__default__"] for node in pipelines[name].nodes}
    check("tag", options["tags"], {tag for node in nodes for tag in node.tags})
    check("node", [*options["node_names"], *options["from_nodes"], *options["to_nodes"]], {node.name for node in nodes})
    check("dataset", [*options["from_inputs"], *options["to_outputs"]], Pipeline(nodes).datasets())
    check("namespace", options["namespaces"] or [], {each for node in nodes for each in node.namespace_prefixes})
    if "." not in (options["runner"] or "."):
        check("runner", [options["runner"]], ["SequentialRunner", "ParallelRunner", "ThreadRunner"])
    filters = ("tags", "node_names", "from_nodes", "to_nodes", "from_inputs", "to_outputs")
    try:
        Pipeline(nodes).filter(node_namespaces=options["namespaces"], **{key: options[key] for key in filters})
    except ValueError:
        raise AirsideError("No node fits all of these options. Leave one out.") from None
