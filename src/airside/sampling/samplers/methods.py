"""The samplers, by the names that the parameters give them."""

from sklearn.base import clone

from airside.sampling.ctgan.sampler import Ctgan
from airside.sampling.samplers.base import Sampler
from airside.sampling.samplers.cgan import ConditionalGan
from airside.sampling.samplers.original_ctgan import OriginalCtgan
from airside.sampling.samplers.repetition import Repetition
from airside.sampling.samplers.smote import Smote
from airside.sampling.settings import ENCODING_METHODS, SamplerSettings


def make_sampler(method: str, settings: SamplerSettings, seed: int) -> Sampler:
    """The paper's CTGANs and the original have none of our additions, and train for all of their epochs."""
    ctgan = settings.ctgan
    samplers = {
        "repetition": Repetition(),
        "smote": Smote(k_neighbors=settings.smote_neighbours),
        "cgan": ConditionalGan(**settings.cgan.model_dump()),
        "ctgan": Ctgan(**ctgan.model_dump()),
        "original_ctgan": OriginalCtgan(epochs=ctgan.epochs, batch_size=ctgan.batch_size),
    }
    for name, encoding in ENCODING_METHODS.items():
        samplers[name] = clone(samplers["ctgan"]).set_params(
            encoding=encoding, warm_up_steps=0, offset_per_mode=False, most_steps=None
        )
    return samplers[method].set_params(random_state=seed)
