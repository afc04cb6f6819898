"""What a run asks of which models: everything that can change a row, except the questions."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from calibrant.runs.settings import Settings
from calibrant.runs.trials.prompts import Prompts


def _each_once(given: Any) -> Any:
    several = given if isinstance(given, list | tuple) else [given]
    return [each for at, each in enumerate(several) if each not in several[:at]]


OneOrMore = BeforeValidator(_each_once)
Seed = Annotated[int, Field(ge=0, lt=2**53)]
Temperature = Annotated[float, Field(ge=0, le=100)]


class Design(Settings):
    models: Annotated[tuple[str, ...], OneOrMore, Field(min_length=1)]
    base_url: str | None = None
    judge: str | None = None
    confidence: Literal["one-call", "two-stage", "none"] = "one-call"
    logprob: bool = True
    p_true: bool = False
    samples: Annotated[int, Field(ge=0, le=1000)] = 0
    sample_temperature: Annotated[float, Field(gt=0, le=100)] = 1.0
    temperatures: Annotated[tuple[Temperature, ...], OneOrMore, Field(min_length=1)] = (0.0,)
    reply_tokens: Annotated[int, Field(ge=1, lt=2**53)] | None = None
    constrain: bool = True
    seed: Seed = 0
    prompts: Prompts = Prompts()

    @property
    def signals(self) -> list[str]:
        wanted = {
            "confidence": self.confidence != "none",
            "logprob": self.logprob,
            "p_true": self.p_true,
            "self_consistency": self.samples > 0,
        }
        return [name for name, is_wanted in wanted.items() if is_wanted]

    @model_validator(mode="after")
    def _has_a_signal(self) -> Self:
        if not self.signals:
            raise ValueError("every signal is turned off, so there would be nothing to audit")
        return self
