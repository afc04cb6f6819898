"""`calibrant study`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from calibrant.cli import deliver, options, run_options
from calibrant.results.wording import counted

app = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Freeze a study before it runs, and verify it afterwards.",
)


@app.command(no_args_is_help=True)
def freeze(
    study: Annotated[Path, Argument(metavar="STUDY.toml")],
    sign: Annotated[Path | None, Option(metavar="KEY", help="Sign with this private key.")] = None,
    json: options.Json = False,
) -> None:
    """Fix a study's questions, design and analyses by hash."""
    from calibrant.runs.ask.freeze import frozen_path
    from calibrant.workflows.study import freeze_study

    frozen = freeze_study(study, sign=sign)
    planned = len(frozen.study.analyses)
    parts = [
        counted(frozen.question_count, "question"),
        counted(len(frozen.study.design.models), "model"),
        f"{planned} planned {'analysis' if planned == 1 else 'analyses'}",
    ]
    signed = " and signed" if frozen.signature else ""
    summary = f"Frozen{signed}: {', '.join(parts)}.\nSHA-256 {frozen.sha256}"
    echo(frozen.model_dump_json() if json else summary)
    deliver.tell(f"Wrote {frozen_path(study)}. Publish its hash before you collect any data.")


@app.command(no_args_is_help=True)
def verify(
    target: Annotated[Path, Argument(metavar="RUN_DIR|STUDY.toml")],
    trust: run_options.Trust = None,
    study_sha256: Annotated[
        str | None, Option(metavar="HASH", help="The hash published when the study was frozen.")
    ] = None,
    seal: Annotated[
        str | None, Option(metavar="HASH", help="The seal published when the run finished.")
    ] = None,
    report: deliver.Report = None,
    json: options.Json = False,
) -> None:
    """Recompute every figure from a run's raw replies, offline.

    Exits 1 on any change.
    """
    from calibrant.workflows.study import verify_study

    delivery = deliver.Delivery(report=report, json=json)
    delivery.prepare(*(path for path in (target, *target.glob("*")) if path.suffix != ".html"))
    delivery.send(verify_study(target, trust=trust, study_sha256=study_sha256, seal=seal))


@app.command(no_args_is_help=True)
def keygen(key: Annotated[Path, Argument(metavar="KEY")]) -> None:
    """Write a private signing key, and its public key as KEY.pub."""
    from calibrant.store.signing import create_key

    public = create_key(key)
    deliver.tell(f"Wrote {key}, to keep secret, and {public}, to share.")
