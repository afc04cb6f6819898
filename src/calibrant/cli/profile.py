"""`calibrant profile`."""

from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer, echo

from calibrant.cli import deliver, options, run_options
from calibrant.cli.groups import with_groups
from calibrant.cli.study import keygen
from calibrant.results.wording import percent, printable

if TYPE_CHECKING:
    from calibrant.batteries.profile import Profile

app = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Sign a model's accuracy by domain, and verify it.",
)
app.command(no_args_is_help=True)(keygen)


@app.command(no_args_is_help=True)
@with_groups
def build(
    *,
    files: options.Files,
    sign: Annotated[Path, Option(metavar="KEY", help="The private key, from `profile keygen`.")],
    output: Annotated[Path, Option("-o", "--output", metavar="OUT.json", help="The profile.")],
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help="Whose profile it is, as `ask` will name it."),
    ] = None,
    exact_model: Annotated[
        str | None, Option(metavar="VERSION", help="Bind this version, if the results name none.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COL", help="The column of domains: `domain` by default.")
    ] = None,
    expires: Annotated[
        str | None, Option(metavar="WHEN", help="Days, such as 30d, or a date. 90d by default.")
    ] = None,
    reading: options.Reading,
    json: options.Json = False,
) -> None:
    """Measure a model's accuracy by domain from any results, and sign it."""
    from calibrant.workflows.profile import build_profile

    profile = build_profile(
        files,
        sign=sign,
        output=output,
        model=model,
        exact_model=exact_model,
        by=by,
        expires=expires,
        **reading,
    )
    if json:
        echo(dumps(_as_json(profile) | {"findings": list(map(asdict, profile.findings))}))
    else:
        echo(_described(profile, "Signed"))
        for finding in profile.findings:
            echo(printable(f"• {finding.text}"))
    deliver.tell(f"Wrote {output}")


@app.command(no_args_is_help=True)
def verify(
    profile: Annotated[Path, Argument(metavar="PROFILE.json")],
    trust: run_options.Trust = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="It must be this model's.")
    ] = None,
    data: Annotated[
        list[str] | None, Option(metavar="FILE", help="It must come from these results. Repeats.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Check a profile against keys that you trust. Exits 1 if it is refused."""
    from calibrant.batteries.profile import ProfileRefused
    from calibrant.workflows.profile import verify_profile

    try:
        found = verify_profile(profile, trust=trust or (), model=model, data=data or None)
    except ProfileRefused as refusal:
        finding = {"model": model, "code": refusal.why, "text": str(refusal)}
        refused = {"format": 1, "verified": False, "estimates": [], "findings": [finding]}
        echo(dumps(refused) if json else f"Refused: {printable(str(refusal))}")
        raise Exit(1) from None
    echo(dumps(_as_json(found) | {"verified": True}) if json else _described(found, "Verified"))


def _as_json(profile: "Profile") -> dict[str, object]:
    blank = dict.fromkeys(["signal", "variant", "versus", "low", "high", "reason"])
    estimates = [
        {"model": profile.model, "slice": {"domain": each.name}, "metric": "accuracy"}
        | {"value": each.accuracy, "n": each.n, **blank}
        for each in profile.domains
    ]
    fields = profile.model_dump(mode="json", exclude_none=True)
    return {"format": 1, "profile": fields, "estimates": estimates, "findings": []}


def _described(profile: "Profile", what: str) -> str:
    width = max(len(each.name) for each in profile.domains)
    lines = [
        f"{what}: the profile of {profile.model}, until {profile.expires:%Y-%m-%d %H:%M %Z}.",
        f"Measured on {' and '.join(profile.versions or ['a version that is not recorded'])}",
        f"Data SHA-256 {profile.data_sha256}",
        *(f"  {d.name:{width}}  {percent(d.accuracy):>4} of {d.n:,}" for d in profile.domains),
    ]
    return "\n".join(map(printable, lines))
