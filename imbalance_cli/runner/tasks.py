from imbalance_cli.runner.failures import describe
from imbalance_cli.runner.work import silence_solvers

__all__ = ["describe", "silence_solvers"]
