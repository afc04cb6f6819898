"""A model's accuracy by domain: the signed file, and the words that put it in a prompt."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from calibrant.errors import InputError
from calibrant.store import signing
from calibrant.store.files import read_document, write_atomically

FORMAT = 1
MAX_DOMAINS = 200
MAX_VERSIONS = 20
MAX_BYTES = 2**20

Claims = Mapping[str, int | None]
"""The accuracy that a prompt claims for each domain, in whole percent; None is a blank."""

Why = Literal["bad_signature", "expired", "other_model", "other_data"]

_LONGEST_NAME = 100


class ProfileRefused(InputError):
    """A profile that is well formed, and must not be used. `why` is a stable code."""

    def __init__(self, why: Why, message: str) -> None:
        super().__init__(message)
        self.why = why


class _Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Domain(_Fields):
    name: str
    accuracy: Annotated[float, Field(ge=0, le=1)]
    n: Annotated[int, Field(ge=1)]


class Profile(_Fields):
    """The signature covers every other field."""

    kind: Literal["calibrant profile"] = "calibrant profile"
    format: Literal[1] = 1
    model: str
    versions: tuple[str, ...] | None = None
    """What its server or weights called themselves, where the results record that."""
    domains: Annotated[tuple[Domain, ...], Field(min_length=1, max_length=MAX_DOMAINS)]
    data_sha256: str
    issued: AwareDatetime
    expires: AwareDatetime
    signature: str = ""

    @property
    def claims(self) -> dict[str, int]:
        return {domain.name: round(100 * domain.accuracy) for domain in self.domains}

    def signed(self, private_key: Path) -> Self:
        fields = self.model_dump(mode="json", exclude={"signature"}, exclude_none=True)
        return self.model_copy(update={"signature": signing.sign(fields, "profile", private_key)})

    def save(self, path: str | Path, *, inputs: Iterable[Path] = ()) -> None:
        text = self.model_dump_json(indent=2, exclude_none=True)
        write_atomically(Path(path), text + "\n", inputs=inputs)

    def after(self, system: str) -> str:
        """A system prompt with the profile at its end."""
        return "\n\n".join(filter(None, [system, slot(self.claims)]))

    def check_model(self, model: str, *, served_as: str | None = None) -> None:
        """`served_as` adds the server's address. A profile that names none holds at any."""
        names = (same_spelling(model), _without_address(model), served_as)
        if same_spelling(self.model) not in names:
            fix = f" If they are one, build it with --model {model}." * model.endswith(self.model)
            raise ProfileRefused(
                "other_model", f"The profile is that of {self.model}, not of {model}.{fix}"
            )

    def check_version(self, version: str) -> None:
        if self.versions and version not in self.versions:
            raise ProfileRefused(
                "other_model",
                f"The profile was measured on {' and '.join(self.versions)}, and {self.model} is"
                f" now {version}. Measure it again.",
            )


def verified(path: Path, trusted: Iterable[Path]) -> Profile:
    """The profile in a file, if a trusted key signed it as it stands and it has not expired."""
    keys, fields = list(trusted), _fields(path)
    if not keys:
        raise InputError("Name the public key of whoever measured the profile: --trust KEY.pub.")
    signature = str(fields.pop("signature", ""))
    if not signing.signer(fields, "profile", signature, keys):
        newer = isinstance(fields.get("format"), int) and fields["format"] > FORMAT
        raise ProfileRefused(
            "bad_signature",
            f"No trusted key signed {path} as it stands: it was edited, or someone else made it."
            + " It may also be in a newer format than this Calibrant reads." * newer,
        )
    try:
        profile = Profile.model_validate(fields | {"signature": signature})
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(
            f"{path} is not a profile of format {FORMAT}, at {place}. Upgrade Calibrant."
        ) from None
    if datetime.now(UTC) >= profile.expires:
        ended = f"{profile.expires.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        raise ProfileRefused("expired", f"{path} expired at {ended}. Measure the model again.")
    return profile


def slot(claims: Claims) -> str:
    """The one place in a prompt where a profile goes. Its words are the same for any claims."""
    lines = (
        f"- {topic(name)}: {'not measured' if claim is None else f'{claim}%'}"
        for name, claim in sorted(claims.items())
    )
    return "\n".join(
        [
            "This is how often you answered earlier questions correctly, by topic."
            " Take it into account when you say how sure you are.",
            *lines,
        ]
    )


def topic(name: str) -> str:
    """A domain's name as one short line, in which nothing reads as a template's slot."""
    return " ".join(name.replace("{", "(").replace("}", ")").split())[:_LONGEST_NAME]


def same_spelling(model: str) -> str:
    """A provider's name is read in any letter case."""
    provider, slash, name = model.strip().partition("/")
    return (provider.lower() if slash else provider) + slash + name


def _without_address(model: str) -> str:
    return same_spelling(model).partition("@http")[0]


def _fields(path: Path) -> dict[str, Any]:
    fix = "`calibrant profile build` writes one."
    fields = read_document(path, "profile", max_bytes=MAX_BYTES, fix=fix)
    try:
        signing.sha256_of(fields)  # refuses what has no canonical form, such as NaN
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a profile ({error}). {fix}") from error
    return fields
