"""Resistivity and impedance tomography (ERT and EIT) on NumPy arrays.

    survey = ohmlens.read("line1.ohm")
    result = ohmlens.invert(survey, relative_error=0.03)
    result.plot()

`ohmlens.autograd` needs PyTorch, and `ohmlens.estimators` scikit-learn; import them by name.
"""

from ohmlens import _core
from ohmlens._client import add, campaign, check, export, extract, plot
from ohmlens._conversions import from_pygimli, from_simpeg
from ohmlens._jobs import fit, invert, simulate
from ohmlens._log import InputWarning
from ohmlens._minimize import minimize
from ohmlens._model import Model
from ohmlens._operator import Linearization, Operator
from ohmlens._parameters import Parameter, parameters
from ohmlens._results import Result, Training, load
from ohmlens._survey import Survey, plan, read

__version__: str = _core.version
InputError: type[ValueError] = _core.InputError

__all__ = [
    "InputError",
    "InputWarning",
    "Linearization",
    "Model",
    "Operator",
    "Parameter",
    "Result",
    "Survey",
    "Training",
    "add",
    "campaign",
    "check",
    "export",
    "extract",
    "fit",
    "from_pygimli",
    "from_simpeg",
    "invert",
    "load",
    "minimize",
    "parameters",
    "plan",
    "plot",
    "read",
    "simulate",
]
