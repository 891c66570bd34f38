"""What all request models share, and how a document becomes one of them."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias, TypeVar

import pydantic
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    model_validator,
)
from pydantic_core import ErrorDetails

from fhat.wire.errors import MAX_FAULTS, Flaw, InputError, TooLarge, pointer, within
from fhat.wire.limits import Limits
from fhat.wire.names import nearest
from fhat.words import say


def _short(name: str, info: ValidationInfo) -> str:
    if info.context is not None:
        info.context.check("max_name_length", len(name), "characters in a name")
    return name


Name: TypeAlias = Annotated[str, Field(min_length=1), AfterValidator(_short)]
Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]


def _prevalence(sent: Any) -> Any:
    ends = sent if isinstance(sent, list) else [sent]
    is_valid = all(isinstance(end, float) and _RAREST <= end <= 1 - _RAREST for end in ends)
    if not (is_valid and 1 <= len(ends) <= 2 and ends[0] <= ends[-1]):
        raise InputError("", say("prevalence_invalid"))
    return sent


def _prevalences(sent: Any) -> Any:
    for name, prevalence in sent.items() if isinstance(sent, dict) else [(None, sent)]:
        with within("" if name is None else pointer(name)):
            _prevalence(prevalence)
    return sent


_RAREST = 1e-9
"""The least prevalence. A rarer class is lost in the rounding of the other's weights."""
_Inner: TypeAlias = Annotated[float, Field(gt=0, lt=1)]
_Prevalence: TypeAlias = _Inner | Annotated[list[_Inner], Field(min_length=1, max_length=2)]
Prevalence: TypeAlias = Annotated[
    _Prevalence, PlainValidator(_prevalence, json_schema_input_type=_Prevalence)
]
_Prevalences: TypeAlias = _Prevalence | dict[str, _Prevalence]
Prevalences: TypeAlias = Annotated[
    _Prevalences, PlainValidator(_prevalences, json_schema_input_type=_Prevalences)
]


class Model(BaseModel):
    """Strict about types, and refuses unknown keys with the nearest known one."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, value: Any) -> Any:
        if isinstance(value, dict):
            known = cls.model_fields
            for key in value:
                if key not in known:
                    hint = nearest(str(key).removeprefix("sample_"), known)  # As scikit-learn calls weights.
                    raise InputError(pointer(key), say("key_unknown", key=key, hint=hint))
        return value


M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], document: Mapping[str, Any], limits: Limits) -> M:
    """Return `document` as `model`. Columns may be lists, NumPy arrays or what `read_json` left."""
    try:
        return model.model_validate(document, context=limits)
    except pydantic.ValidationError as error:
        raise InputError.of(*flaws_of(error)) from None


def flaws_of(error: pydantic.ValidationError) -> list[Flaw]:
    """Return pydantic's faults as fhat's."""
    return list(map(_flaw, error.errors(include_url=False, include_input=False)[:MAX_FAULTS]))


def _flaw(error: ErrorDetails) -> Flaw:
    at = pointer(*error["loc"]).removesuffix("/[key]")
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, TooLarge):  # It has a status of its own, so it stands alone.
        raise cause.below(at) from None
    if isinstance(cause, InputError):
        return cause.below(at).flaws[0]
    if error["type"] == "missing":
        return Flaw(at, say("key_missing", key=error["loc"][-1]))
    if error["type"] in ("model_type", "dict_type"):
        return Flaw(at, say("not_an_object"))
    return Flaw(at, say("value_invalid", cause=str(cause or error["msg"]).removesuffix(".")))
