"""The CGAN's Keras networks and their compiled training loop."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from airside.arrays import Floats, Ints
from airside.parallel.progress import track

_NOISE = 57
_MOMENTUM = 0.8
_DROPOUT = 0.2
_CLASSIFIER_RATE = 3e-3
_STEPS_A_CALL = 250


class Networks:
    def __init__(
        self,
        features: int,
        classes: int,
        generator_units: Sequence[int],
        discriminator_units: Sequence[int],
        learning_rate: float,
        class_loss_weight: float,
        rng: np.random.Generator,
    ) -> None:
        self._rng, self._classes, self._class_loss_weight = rng, classes, class_loss_weight
        self.generator = keras.Sequential([keras.Input((_NOISE + classes,))])
        for units in generator_units:
            self.generator.add(self._dense(units, "relu"))
            self.generator.add(keras.layers.BatchNormalization(momentum=_MOMENTUM))
        self.generator.add(self._dense(features, "sigmoid"))
        # The paper's table gives the discriminator no label, against its own equation 2.
        self.discriminator = keras.Sequential([keras.Input((features + classes,))])
        for units in discriminator_units:
            self.discriminator.add(self._dense(units, "leaky_relu"))
            self.discriminator.add(keras.layers.Dropout(_DROPOUT, seed=self._seed()))
            self.discriminator.add(keras.layers.BatchNormalization(momentum=_MOMENTUM))
        self.discriminator.add(self._dense(1, None))  # its sigmoid is part of the loss
        # The paper's softmax output. It stands apart, since it must not be shown the label.
        hidden = [self._dense(units, "leaky_relu") for units in discriminator_units]
        self.classifier = keras.Sequential([keras.Input((features,)), *hidden, self._dense(classes, None)])
        self._networks = (self.generator, self.discriminator, self.classifier)
        self._optimisers = [
            # The generator circles its goal, so its weights are averaged over the last steps.
            keras.optimizers.Adam(learning_rate, beta_1=0.5, use_ema=True, ema_momentum=0.995),
            keras.optimizers.Adam(learning_rate, beta_1=0.5),
            keras.optimizers.Adam(_CLASSIFIER_RATE),
        ]
        for optimiser, network in zip(self._optimisers, self._networks, strict=True):
            optimiser.build(network.trainable_variables)

    def weights(self) -> dict[str, np.ndarray]:
        """By network, layer and variable, as `generator.0.kernel`."""
        networks = {"generator": self.generator, "discriminator": self.discriminator, "classifier": self.classifier}
        return {
            f"{name}.{number}.{variable.name}": variable.numpy()
            for name, network in networks.items()
            for number, layer in enumerate(network.layers)
            for variable in layer.weights
        }

    def _seed(self) -> int:
        return int(self._rng.integers(2**31))

    def _dense(self, units: int, activation: str | None) -> Any:
        return keras.layers.Dense(units, activation, kernel_initializer=keras.initializers.GlorotUniform(self._seed()))

    def _inputs(self, codes: Ints) -> tuple[np.ndarray, np.ndarray]:
        noise = self._rng.standard_normal((*codes.shape, _NOISE), dtype=np.float32)
        return noise, np.eye(self._classes, dtype=np.float32)[codes]

    def train(self, rows: Floats, codes: Ints, steps: int, batch_size: int) -> Floats:
        """The two losses at each step. Classes are drawn equally often, so that rare ones are learnt as well."""
        chance = 1 / np.bincount(codes)[codes]
        run = tf.function(self._run, jit_compile=True, autograph=False)
        losses = []
        for done in track(range(0, steps, _STEPS_A_CALL), f"CGAN, in rounds of {_STEPS_A_CALL} steps"):
            drawn = self._rng.choice(len(rows), (_STEPS_A_CALL, batch_size), p=chance / chance.sum())
            count = min(_STEPS_A_CALL, steps - done)
            batches = (rows[drawn].astype(np.float32), *self._inputs(codes[drawn]))
            losses.append(run(*batches, tf.constant(count)).numpy()[:count])
        self._optimisers[0].finalize_variable_values(self.generator.trainable_variables)
        return np.concatenate(losses)

    def _run(self, real: Any, noise: Any, label: Any, count: Any) -> Any:
        def body(step: Any, losses: Any) -> tuple[Any, Any]:
            return step + 1, losses.write(step, self._step(real[step], noise[step], label[step]))

        record = tf.TensorArray(tf.float32, size=_STEPS_A_CALL, element_shape=(2,))
        return tf.while_loop(lambda step, _: step < count, body, (0, record))[1].stack()

    def _step(self, real: Any, noise: Any, label: Any) -> Any:
        with tf.GradientTape(persistent=True) as tape:
            made = self.generator(tf.concat([noise, label], 1), training=True)
            # One batch of both kinds: normalising them apart would hide a shift between them.
            both = tf.concat([tf.concat([real, made], 0), tf.concat([label, label], 0)], 1)
            on_real, on_made = tf.split(self.discriminator(both, training=True), 2)
            fooling = tf.reduce_mean(tf.nn.softplus(-on_made))
            telling = tf.reduce_mean(tf.nn.softplus(-on_real) + tf.nn.softplus(on_made)) / 2
            losses = (
                fooling + self._class_loss_weight * self._class_loss(made, label),
                telling,
                self._class_loss(real, label),
            )
        gradients = [
            tape.gradient(loss, net.trainable_variables) for loss, net in zip(losses, self._networks, strict=True)
        ]
        for optimiser, gradient in zip(self._optimisers, gradients, strict=True):
            optimiser.apply(gradient)
        return tf.stack([fooling, telling])

    def _class_loss(self, rows: Any, label: Any) -> Any:
        return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(label, self.classifier(4 * rows - 2)))

    def generate(self, codes: Ints) -> Floats:
        """A row of each given class, scaled from 0 to 1."""
        # Momentum 0.8 remembers only a few batches, so the running statistics are first settled on large ones.
        for _ in range(20):
            self.generator(np.hstack(self._inputs(self._rng.integers(self._classes, size=2048))), training=True)
        return np.asarray(self.generator(np.hstack(self._inputs(codes)), training=False), float)
