"""Holding a model to the exact versions that a profile was measured on."""

from dataclasses import dataclass

from calibrant.batteries.profile import Profile
from calibrant.models.hosted import HostedModel
from calibrant.models.local.generate import LocalModel
from calibrant.models.protocol import Completion, Model, Request


def held_to(profile: Profile, spec: str, model: Model) -> Model:
    """The model, if the profile is its own. A server tells its version only when it replies."""
    profile.check_model(spec, served_as=model.name)
    if profile.versions and isinstance(model, LocalModel):
        profile.check_version(model.version)
    return _Watched(model, profile) if isinstance(model, HostedModel) else model


@dataclass(frozen=True)
class _Watched:
    """A reply from another version stops the run, and is not stored."""

    model: HostedModel
    profile: Profile

    @property
    def name(self) -> str:
        return self.model.name

    def check(self) -> None:
        self.model.check()

    async def complete(self, request: Request) -> Completion:
        completion = await self.model.complete(request)
        self.profile.check_version(completion.model)
        return completion

    async def disconnect(self) -> None:
        await self.model.disconnect()
