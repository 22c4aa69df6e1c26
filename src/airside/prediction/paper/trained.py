"""A trained network of the paper, with its scaling, and the folder in which it is saved."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from airside.arrays import Floats
from airside.prediction.paper.windows import Scaling, Targets, Windows
from airside.prediction.settings import Hyperparameters, NetworkName
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model

FORMAT_VERSION = 1
_MOST_MONITORED = 512


@dataclass
class TrainedNetwork:
    name: NetworkName
    targets: Targets
    hyperparameters: Hyperparameters
    window: int
    inputs: Scaling
    labels: Scaling
    weights: list[np.ndarray] = field(default_factory=list)
    losses: list[dict[str, float]] = field(default_factory=list)  # mean squared errors, by epoch

    @classmethod
    def fit(
        cls,
        name: NetworkName,
        targets: Targets,
        hyperparameters: Hyperparameters,
        training: Windows,
        *,
        epochs: int,
        batch_size: int,
        seed: int,
        monitored: Windows | None = None,
    ) -> Self:
        """Adam on the mean squared error. The loss on `monitored` windows is only noted: it steers nothing."""
        from airside.prediction.paper import networks

        features, labels = training.features(targets), training.labels(targets)
        scalings = Scaling.fit(features, targets), Scaling.fit(labels, targets)
        trained = cls(name, targets, hyperparameters, features.shape[1], *scalings)
        watched = monitored.at_most(_MOST_MONITORED) if monitored else None

        def note_losses(training_loss: float) -> None:
            losses = {"training": training_loss}
            if watched:
                miss = trained._outputs(watched) - trained.labels.apply(watched.labels(targets))
                losses["test"] = float(np.mean(miss**2))
            trained.losses.append(losses)

        with networks.seeded(seed):
            network = trained.network
        networks.fit(
            network,
            trained.inputs.apply(features),
            trained.labels.apply(labels),
            loss=networks.squared_error,
            rate=hyperparameters.learning_rate,
            epochs=epochs,
            batch_size=batch_size,
            seed=seed,
            after_epoch=note_losses,
        )
        trained.weights = trained.network.get_weights()
        return trained

    @cached_property
    def network(self) -> Any:
        """The Keras model."""
        from airside.prediction.paper.networks import build_network

        shape = self.window, len(self.inputs.scale), len(self.labels.scale)
        network = build_network(self.name, *shape, self.hyperparameters)
        if self.weights:
            network.set_weights(self.weights)
        return network

    def predict(self, windows: Windows) -> Floats:
        """The next latitude, longitude and altitude, as (column, window)."""
        return windows.places(self.labels.undo(self._outputs(windows)), self.targets)

    def attention(self, windows: Windows) -> dict[str, list]:
        from airside.prediction.paper.networks import mean_attention

        return mean_attention(self.network, self.inputs.apply(windows.features(self.targets)))

    def _outputs(self, windows: Windows) -> Floats:
        from airside.prediction.paper.networks import outputs_of

        return outputs_of(self.network, self.inputs.apply(windows.features(self.targets)))


@dataclass(frozen=True)
class TrainedNetworks:
    """One design of network, trained for each kind of target. It has no members if it was switched off."""

    members: list[TrainedNetwork] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        facts = [
            {
                "name": each.name,
                "targets": each.targets,
                "hyperparameters": each.hyperparameters.model_dump(),
                "window": each.window,
                "losses": each.losses,
            }
            for each in self.members
        ]
        files = {}
        for each in self.members:
            scalings = {"inputs": each.inputs, "labels": each.labels}
            arrays = {name: np.stack([scaling.offset, scaling.scale]) for name, scaling in scalings.items()}
            files[f"{each.targets}_scaling.npz"] = pack_arrays(arrays)
            files[f"{each.targets}_weights.npz"] = pack_arrays({str(at): one for at, one in enumerate(each.weights)})
        write_model(folder, FORMAT_VERSION, {"networks": facts}, files)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        facts, files = read_model(Path(folder), FORMAT_VERSION)
        members = []
        for each in facts["networks"]:
            scalings = unpack_arrays(files[f"{each['targets']}_scaling.npz"])
            members.append(
                TrainedNetwork(
                    **each | {"hyperparameters": Hyperparameters(**each["hyperparameters"])},
                    inputs=Scaling(*scalings["inputs"]),
                    labels=Scaling(*scalings["labels"]),
                    weights=list(unpack_arrays(files[f"{each['targets']}_weights.npz"]).values()),
                )
            )
        return cls(members)
