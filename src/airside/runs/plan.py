"""Which nodes a run needs: those that were asked for, less what is current, with what they lack."""

import logging
from collections.abc import Collection
from typing import Any

from kedro.pipeline import Node, Pipeline

from airside.datasets import InputDataset, ModelDataset
from airside.errors import AirsideError
from airside.project.parameters import shared_input
from airside.runs.ledger import Entry, Recipe
from airside.runs.recipes import ANSWER, APPLY, PAPER, Recipes, pipeline_of, users_nodes

logger = logging.getLogger(__name__)


class Plan:
    """`nodes` are to run. `absent` datasets load as None: a paper's results, or scores, that are not to be had."""

    def __init__(self, chosen: Pipeline, options: dict[str, Any], recipes: Recipes, ledger: dict[str, Entry]) -> None:
        self._recipes, self._ledger, self._options = recipes, ledger, options
        self._starts = recipes.whole.only_nodes(*options["from_nodes"] or (), *options["node_names"] or ())
        self._starts += recipes.whole.only_nodes_with_inputs(*options["from_inputs"] or ())
        self._starts_midway = bool(self._starts.nodes)
        # What a partial run builds on, and so must not make.
        self._before = (recipes.whole.to_nodes(*(node.name for node in self._starts.nodes)) - chosen).all_outputs()
        self.absent: set[str] = set()
        self._narrow_inputs(chosen)
        self.trains = self._is_training(chosen)
        if not self.trains:
            chosen = chosen.only_nodes_with_tags(APPLY) + users_nodes(chosen)
        for dataset in map(recipes.dataset, chosen.datasets() & recipes.producers.keys()):
            if self.trains and isinstance(dataset, ModelDataset):
                dataset.models = None
        wanted = self._completed(chosen)
        needed = self._with_unsaved_inputs(self._asked_for(chosen) + self._stale(wanted))
        self.nodes, self.inputs = needed.nodes, needed.inputs()
        self.saved = sorted(name for name in needed.all_outputs() if recipes.entry_of(name))
        self.reused = sorted(name for name in wanted.all_outputs() - needed.all_outputs() if recipes.entry_of(name))

    def recipe(self, name: str) -> Recipe:
        return self._recipes.of(name, self.trains, self.absent)

    def _asked_for(self, chosen: Pipeline) -> Pipeline:
        """These run even if they are current: reports, which record the run, and whatever ends only in memory."""
        if self._options["only_missing_outputs"]:
            return Pipeline([])
        reports = [name for name in chosen.all_outputs() if name.endswith(".report")]
        unsaved = [name for name in chosen.outputs() if not self._recipes.entry_of(name)]
        return chosen if self._starts_midway else chosen.only_nodes_with_outputs(*reports, *unsaved)

    def _stale(self, wanted: Pipeline) -> Pipeline:
        """With all that follows a model or a user's node, since neither need repeat itself to the last bit."""
        stale = Pipeline(node for node in wanted.nodes if not self._is_reusable(node))
        models = {name for name in stale.all_outputs() if isinstance(self._recipes.dataset(name), ModelDataset)}
        users = users_nodes(stale).all_outputs()
        return stale + wanted.from_inputs(*wanted.all_inputs() & (models | users))

    def _narrow_inputs(self, chosen: Pipeline) -> None:
        """A shared input holds the samples of only those pipelines that run."""
        made = chosen.all_outputs() | (chosen.inputs() & self._recipes.producers.keys())
        inputs = self._recipes.config.parameters["chosen_inputs"]
        running = [inputs[name] for name in inputs.keys() & set(map(pipeline_of, made))]
        for name in self._recipes.whole.inputs():
            dataset = self._recipes.dataset(name) if name.startswith("raw.") else None
            if isinstance(dataset, InputDataset) and any(dataset.parameter in each for each in running):
                dataset.given = shared_input(dataset.parameter, running)

    def _is_training(self, chosen: Pipeline) -> bool:
        """A partial run that trains nothing still counts, if it carries on from a run that did."""
        tags = set(self._options["tags"] or [])
        if APPLY in tags and not tags & {ANSWER, PAPER}:
            return False
        if users_nodes(chosen).nodes == chosen.nodes:
            return not any(self._ledger[name].trained is False for name in chosen.inputs() & self._ledger.keys())
        makes_a_model = any(isinstance(self._recipes.dataset(name), ModelDataset) for name in chosen.all_outputs())
        if not self._starts_midway or makes_a_model or any(APPLY not in node.tags for node in self._starts.nodes):
            return True
        earlier = self._with_unsaved_inputs(chosen.only_nodes_with_tags(APPLY)).inputs() & self._before
        return not self._recipes.config.parameters["models"] and not any(
            self._why_unfit(name, trains=True) for name in earlier if not self._recipes.is_tagged(name, PAPER)
        )

    def _with_unsaved_inputs(self, nodes: Pipeline) -> Pipeline:
        """With the nodes behind each input that no run saves."""
        made = self._recipes.producers.keys()
        while unsaved := [name for name in nodes.inputs() & made if not self._recipes.entry_of(name)]:
            nodes += self._recipes.whole.only_nodes_with_outputs(*unsaved)
        return nodes

    def _completed(self, chosen: Pipeline) -> Pipeline:
        nodes = self._with_unsaved_inputs(chosen)
        if added := [node.name for node in (nodes - chosen).nodes if self._starts_midway]:
            logger.info("Also running %s, whose outputs are not saved.", ", ".join(added))
        settled: set[str] = set()
        while earlier := sorted((nodes.inputs() & self._recipes.producers.keys()) - settled):
            settled.update(earlier)
            lacking = [name for name in earlier if self._must_be_made(name, nodes.only_nodes_with_inputs(name).nodes)]
            nodes = self._with_unsaved_inputs(nodes + self._recipes.whole.only_nodes_with_outputs(*lacking))
        return nodes

    def _must_be_made(self, name: str, readers: Collection[Node]) -> bool:
        """Of a saved dataset that the chosen nodes read and do not make."""
        recipes, dataset = self._recipes, self._recipes.dataset(name)
        if not self.trains and not recipes.is_tagged(name, APPLY):
            if isinstance(dataset, ModelDataset) and dataset.fingerprint():
                self._announce_model(name, dataset)
            elif recipes.config.parameters["models"] or not dataset.exists():
                self.absent.add(name)
            return False
        was_trained = name in self._ledger and self._ledger[name].trained
        if not (why := self._why_unfit(name, self.trains or bool(was_trained))):
            return False
        if recipes.is_tagged(name, PAPER) and all(ANSWER in node.tags for node in readers):
            self.absent.add(name)
            return False
        if name in self._before:
            raise AirsideError(f"This run cannot build on {name}: {why}. Run the whole pipeline.")
        is_for_ours = any(pipeline_of(node.name) in recipes.config.parameters["chosen_inputs"] for node in readers)
        if is_for_ours or not dataset.exists() or self.recipe(name).has_own_input:
            return True
        if name in self._ledger and not self._ledger[name].has_own_input:
            return True
        # No sample may replace the results of a user's own files, merely because their pipeline reads them.
        logger.info("Using %s as an earlier run left it.", name)
        return False

    def _why_unfit(self, name: str, trains: bool) -> str:
        if not self._recipes.dataset(name).exists():
            return "it is missing"
        if (entry := self._ledger.get(name)) is None:
            return "there is no record of what it was made with"
        if trains and entry.trained is False:
            return "it was made with --tags=apply"
        return self._recipes.damage(name, entry) or entry.change_to(self._recipes.of(name, trains, entry.without))

    def _is_reusable(self, node: Node) -> bool:
        saved = [name for name in node.outputs if self._recipes.entry_of(name)]
        if not node.tags & {APPLY, ANSWER, PAPER} or any(map(self._recipes.is_users, saved)):
            # These are left to Kedro, which runs them unless it is asked for missing outputs only.
            exist = bool(saved) and all(self._recipes.dataset(name).exists() for name in saved)
            return exist and self._options["only_missing_outputs"]
        return all(map(self._is_current, saved))

    def _is_current(self, name: str) -> bool:
        if (entry := self._ledger.get(name)) is None or self._recipes.damage(name, entry):
            return False
        now = self.recipe(name)
        is_alike = (entry.trained, entry.code, entry.without) == (now.trained, now.code, now.without)
        return is_alike and not (entry.unchecked or now.unchecked) and not entry.change_to(now)

    def _announce_model(self, name: str, dataset: ModelDataset) -> None:
        logger.info("Using the model in %s", dataset.place)
        if not dataset.models and (entry := self._ledger.get(name)):
            now = self._recipes.of(name, True, entry.without).parameters
            edited = [key for key, value in entry.parameters.items() if now.get(key, value) != value]
            if edited := [key for key in edited if "." in key and not key.startswith(("chosen_inputs", "timezones"))]:
                logger.warning("  It was trained before %s changed. Run without --tags=apply to train anew.", edited[0])
