"""The words that the terminal and the report share for runs, dry runs and verifications."""

from calibrant.report.cells import Cell, Grid
from calibrant.results.run import (
    STUDY_DEVIATION,
    Analysed,
    ForecastResult,
    RunResult,
    VerificationResult,
)
from calibrant.results.wording import counted


def calls_line(result: RunResult) -> str:
    calls = result.calls
    failed = f", {calls.failed:,} failed" if calls.failed else ""
    return (
        f"{counted(calls.answered, 'call')} answered, {calls.reused:,} reused{failed};"
        f" {counted(calls.tokens, 'token')}. The run is in {result.folder}."
    )


def study_line(result: RunResult) -> str:
    if result.study_sha256 is None:
        return f"Study “{result.study}”, not frozen."
    count = sum(finding.code == STUDY_DEVIATION for finding in result.findings)
    departures = f"with {counted(count, 'deviation')} from it" if count else "and followed"
    return f"Study “{result.study}”, frozen as {result.study_sha256[:12]}, {departures}."


def heading(analysis: Analysed) -> str:
    return f"{analysis.name} ({analysis.command}, {analysis.standing})"


def forecast_title(result: ForecastResult) -> str:
    calls = sum(each.calls for each in result.forecasts)
    return f"Dry run: {counted(calls, 'call')} to make, for {counted(result.rows.read, 'row')}"


def forecasts(result: ForecastResult) -> Grid:
    rows = []
    for each in result.forecasts:
        counts = each.calls, each.reused, each.estimated_input_tokens, each.most_output_tokens
        rows.append([Cell(each.model), *(Cell(f"{count:,}") for count in counts)])
    return Grid(["Model", "Calls", "Reused", "Input tokens, about", "Output tokens, at most"], rows)


def verification_title(result: VerificationResult) -> str:
    failed = sum(not check.passed for check in result.checks)
    return f"Not verified: {counted(failed, 'check')} failed" if failed else "Verified"
