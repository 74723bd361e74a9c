"""An error as text, since not every exception can travel between processes."""

import traceback
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

import imbalance_cli
from imbalance_cli.errors import InputError, WorkFailed
from imbalance_cli.methods.external.sources import with_users_line

_PACKAGE = Path(imbalance_cli.__file__).parent


@dataclass(frozen=True)
class Failure:
    reason: str
    calls: str = ""  # the traceback's frames, if they would help
    crashed: bool = False  # its worker died, perhaps through no fault of the work

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        frames = traceback.extract_tb(error.__traceback__)
        reason = with_users_line(error)
        foreign = list(dropwhile(lambda frame: _PACKAGE in Path(frame.filename).parents, frames))
        raised_on_purpose = not foreign and (frames[-1].line or "").startswith("raise ")
        if raised_on_purpose or isinstance(error, InputError | WorkFailed):
            return cls(reason)
        return cls(reason, "".join(traceback.format_list(foreign or frames)))

    @property
    def traceback(self) -> str:
        return f"Traceback (most recent call last):\n{self.calls}{self.reason}"
