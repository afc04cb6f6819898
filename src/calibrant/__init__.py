"""Find out whether a language model's confidence can be trusted, and gate on it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from calibrant.errors import InputError
from calibrant.version import __version__

if TYPE_CHECKING:
    from calibrant.batteries.benchmarks.benchmark import Benchmark as Benchmark
    from calibrant.batteries.benchmarks.benchmark import Edit as Edit
    from calibrant.batteries.benchmarks.benchmark import Item as Item
    from calibrant.batteries.profile import ProfileRefused as ProfileRefused
    from calibrant.gate.gate import Gate as Gate
    from calibrant.gate.gate import GateDecision as GateDecision
    from calibrant.policy.policy import Decision as Decision
    from calibrant.policy.policy import Policy as Policy
    from calibrant.results.audit import Check as Check
    from calibrant.results.audit import Verdict as Verdict
    from calibrant.results.result import Finding as Finding
    from calibrant.results.result import Measurement as Measurement
    from calibrant.runs.incomplete import Incomplete as Incomplete
    from calibrant.stats.api import aurc as aurc
    from calibrant.stats.api import auroc as auroc
    from calibrant.stats.api import brier as brier
    from calibrant.stats.api import confident_error as confident_error
    from calibrant.stats.api import ece as ece
    from calibrant.stats.api import overconfidence as overconfidence
    from calibrant.stats.estimate import Estimate as Estimate
    from calibrant.stats.meta_d import meta_d as meta_d
    from calibrant.workflows.ask import Run as Run
    from calibrant.workflows.ask import ask as ask
    from calibrant.workflows.audit import Audit as Audit
    from calibrant.workflows.audit import audit as audit
    from calibrant.workflows.certify import Certification as Certification
    from calibrant.workflows.certify import certify as certify
    from calibrant.workflows.check import PolicyCheck as PolicyCheck
    from calibrant.workflows.check import check as check
    from calibrant.workflows.feedback import Feedback as Feedback
    from calibrant.workflows.feedback import feedback as feedback
    from calibrant.workflows.grade import Grading as Grading
    from calibrant.workflows.grade import grade as grade
    from calibrant.workflows.ladder import Ladder as Ladder
    from calibrant.workflows.ladder import ladder as ladder
    from calibrant.workflows.metacognition import Metacognition as Metacognition
    from calibrant.workflows.metacognition import metacognition as metacognition
    from calibrant.workflows.panel import Panel as Panel
    from calibrant.workflows.panel import panel as panel
    from calibrant.workflows.probe import Probe as Probe
    from calibrant.workflows.probe import probe as probe
    from calibrant.workflows.profile import build_profile as build_profile
    from calibrant.workflows.profile import verify_profile as verify_profile
    from calibrant.workflows.score import Scoring as Scoring
    from calibrant.workflows.score import score as score
    from calibrant.workflows.serve import serve as serve
    from calibrant.workflows.study import freeze_study as freeze_study
    from calibrant.workflows.study import verify_study as verify_study
    from calibrant.workflows.validity import Validity as Validity
    from calibrant.workflows.validity import validity as validity

# Each name is imported on first use, so that `calibrant --help` loads neither NumPy nor Polars.
_EXPORTS = {
    "batteries.benchmarks.benchmark": ["Benchmark", "Edit", "Item"],
    "batteries.profile": ["ProfileRefused"],
    "gate.gate": ["Gate", "GateDecision"],
    "policy.policy": ["Decision", "Policy"],
    "results.audit": ["Check", "Verdict"],
    "results.result": ["Finding", "Measurement"],
    "runs.incomplete": ["Incomplete"],
    "stats.api": ["aurc", "auroc", "brier", "confident_error", "ece", "overconfidence"],
    "stats.estimate": ["Estimate"],
    "stats.meta_d": ["meta_d"],
    "workflows.ask": ["Run", "ask"],
    "workflows.audit": ["Audit", "audit"],
    "workflows.certify": ["Certification", "certify"],
    "workflows.check": ["PolicyCheck", "check"],
    "workflows.feedback": ["Feedback", "feedback"],
    "workflows.grade": ["Grading", "grade"],
    "workflows.ladder": ["Ladder", "ladder"],
    "workflows.metacognition": ["Metacognition", "metacognition"],
    "workflows.panel": ["Panel", "panel"],
    "workflows.probe": ["Probe", "probe"],
    "workflows.profile": ["build_profile", "verify_profile"],
    "workflows.score": ["Scoring", "score"],
    "workflows.serve": ["serve"],
    "workflows.study": ["freeze_study", "verify_study"],
    "workflows.validity": ["Validity", "validity"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = ["InputError", "__version__"]

if not TYPE_CHECKING:
    __all__ += list(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'calibrant' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"calibrant.{_MODULE_OF[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
