"""Strict settings, and plain messages for the ways in which they can be wrong."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from airside.errors import AirsideError, nearest
from airside.packaged import default_parameters, merged

_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


class Settings(BaseModel):
    """A frozen block of parameters that refuses unknown keys. Its defaults stand in conf/base, under `BLOCK`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    BLOCK: ClassVar[str | None] = None

    @model_validator(mode="before")
    @classmethod
    def _over_the_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        defaults = {} if cls.BLOCK is None else default_parameters(cls.BLOCK)
        blocks = [name for name, field in cls.model_fields.items() if _is_model(field.annotation)]
        # YAML reads a block whose lines are all commented out as null.
        given = given | {name: {} for name in blocks if given.get(name) is None}
        return merged({name: value for name, value in defaults.items() if name in cls.model_fields}, given)


def from_conf(**bounds: Any) -> Any:
    """A field of `Settings` whose default is written in conf/base, and only there."""
    return Field(**bounds)


Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], values: Any, where: str) -> Model:
    """Build the model, or raise one message that names each wrong key and its nearest valid form."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A union reports one fault for each of its members; the first is enough.
        faults: dict[str, str] = {}
        for fault in error.errors():
            key = ".".join(part for part in map(str, fault["loc"]) if not _is_union_label(part))
            faults.setdefault(key, _explain(model, key, fault))
        inner = [text for key, text in faults.items() if not any(other.startswith(f"{key}.") for other in faults)]
        raise AirsideError(f"{where}: " + " ".join(inner)) from None


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _is_union_label(part: str) -> bool:
    return "[" in part or part in {"str", "constrained-str", "int", "float", "Site"}


def _explain(model: type[BaseModel], key: str, fault: Mapping[str, Any]) -> str:
    value, context = fault["input"], fault.get("ctx", {})
    bound = next((name for name in _BOUNDS if name in context), None)
    if fault["type"] == "extra_forbidden":
        return f"'{key}' is not a known key. Did you mean '{_nearest_key(model, key)}'?"
    if fault["type"] == "missing":
        return f"'{key}' is missing."
    if fault["type"] == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"'{key}' cannot be {value!r}. Did you mean '{nearest(value, choices)}'? Use {context['expected']}."
    if fault["type"] == "string_type" and not isinstance(value, dict | list):
        return f"'{key}' must be text, but YAML read it as {value!r}. Put it in quotes."
    if fault["type"] in {"model_type", "dict_type"}:
        return f"'{key or 'the content'}' must be a block of 'key: value' lines, not {value!r}."
    if bound:
        return f"'{key}' cannot be {value!r}: it must be {_BOUNDS[bound]} {context[bound]:g}."
    if fault["type"] == "value_error":
        return (f"'{key}': " if key else "") + f"{context['error']}."
    return f"'{key}' cannot be {value!r}: {fault['msg'].replace('Input', 'it', 1)}."


def _nearest_key(model: type[BaseModel], key: str) -> str:
    """Prefer a key of the same name in another block, since a block is easily left out."""
    keys = list(_keys(model))
    leaf = key.rpartition(".")[2].lower()
    return nearest(key, [each for each in keys if each.rpartition(".")[2] == leaf] or keys)


def _keys(annotation: Any, prefix: str = "") -> Iterator[str]:
    if _is_model(annotation):
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from _keys(field.annotation, f"{prefix}{name}.")
    for member in get_args(annotation):
        yield from _keys(member, prefix)
