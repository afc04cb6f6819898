"""Find out whether a language model's confidence can be trusted, and gate on it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from calibrant.errors import InputError
from calibrant.version import __version__

if TYPE_CHECKING:
    from calibrant.results.audit import Verdict as Verdict
    from calibrant.results.result import Finding as Finding
    from calibrant.results.result import Measurement as Measurement
    from calibrant.stats.api import aurc as aurc
    from calibrant.stats.api import auroc as auroc
    from calibrant.stats.api import brier as brier
    from calibrant.stats.api import confident_error as confident_error
    from calibrant.stats.api import ece as ece
    from calibrant.stats.api import overconfidence as overconfidence
    from calibrant.stats.estimate import Estimate as Estimate
    from calibrant.workflows.audit import Audit as Audit
    from calibrant.workflows.audit import audit as audit

# Each name is imported on first use, so that `calibrant --help` loads neither NumPy nor Polars.
_EXPORTS = {
    "results.audit": ["Verdict"],
    "results.result": ["Finding", "Measurement"],
    "stats.api": ["aurc", "auroc", "brier", "confident_error", "ece", "overconfidence"],
    "stats.estimate": ["Estimate"],
    "workflows.audit": ["Audit", "audit"],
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
