"""What NVIDIA GPUs a machine has, and whether CUDA works on it.

Each function runs the bundled binary, so CUDA never starts in this process: `fork` stays safe, and a driver that hangs
or crashes cannot harm the caller. A machine on which CUDA fails is a result. Bad usage raises `UsageError`.
"""

from __future__ import annotations

import contextlib
import json
import os
import pathlib
import sys
import tempfile
from typing import Iterable, Mapping, Union

from ._command import Error, UsageError, run
from ._record import R, Record, build
from ._types import (
    CheckReport,
    Derived,
    Device,
    Diagnosis,
    Failure,
    Finding,
    GpuTest,
    GpuVerdict,
    Health,
    InspectedFile,
    InspectedPackage,
    Inspection,
    Process,
    Rate,
    Sample,
    Snapshot,
    StageResult,
    TestReport,
    Unmet,
)

__all__ = [
    "CheckReport",
    "Derived",
    "Device",
    "Diagnosis",
    "Error",
    "Failure",
    "Finding",
    "GpuTest",
    "GpuVerdict",
    "Health",
    "InspectedFile",
    "InspectedPackage",
    "Inspection",
    "Process",
    "Rate",
    "Sample",
    "Snapshot",
    "Source",
    "StageResult",
    "TestReport",
    "Unmet",
    "UsageError",
    "check",
    "doctor",
    "inspect",
    "probe",
    "read",
    "test",
]

Path = Union[str, "os.PathLike[str]"]
#: A file, `example:NAME`, a report's text (bytes, or a string with a line break or ": "), or an earlier result.
Source = Union[Path, bytes, Record]


def _text_of(source: object) -> bytes | None:
    """None for a source that is only named."""
    if isinstance(source, Record):
        return json.dumps(source.to_dict()).encode()
    if isinstance(source, str) and ("\n" in source or ": " in source and not os.path.exists(source)):
        return source.encode()
    return source if isinstance(source, bytes) else None


def _spell(flag: str, given: object) -> list[str]:
    """Nothing for None or False, and the flag once for each item of a list."""
    if isinstance(given, list):
        return [argument for value in given for argument in _spell(flag, value)]
    if given is None or given is False:
        return []
    if given is True:
        return [f"--{flag}"]
    return [f"--{flag}={os.fspath(given) if isinstance(given, os.PathLike) else given}"]


def _call(kind: type[R], command: list[str], flags: Mapping[str, object], paths: Iterable[Path] = ()) -> R:
    arguments, stdin = [*command, "--format=json"], None
    with contextlib.ExitStack() as cleanup:
        for flag, value in flags.items():
            text = _text_of(value) if flag in ("from", "baseline") else None
            if text is not None and stdin is None:
                stdin, value = text, "-"
            elif text is not None:
                value = pathlib.Path(cleanup.enter_context(tempfile.TemporaryDirectory()), flag)
                value.write_bytes(text)
            arguments += _spell(flag, value)
        # After the dashes, no path is taken for a flag.
        names = [os.fspath(path) for path in paths]
        return build(kind, run([*arguments, "--", *names] if names else arguments, stdin or b""))


def _several(given: Path | Iterable[Path]) -> list[Path]:
    return [given] if isinstance(given, (str, os.PathLike)) else list(given)


def probe(*, devices: Iterable[int] = (), health: bool = False, timeout: float | None = None) -> Snapshot:
    """This machine's GPUs, or only those numbered in `devices`."""
    return _call(Snapshot, [], {"device": list(devices), "health": health, "timeout": timeout})


def read(source: Source) -> Snapshot:
    """A saved report: deviceQuery's or nvidia-smi's text, or JSON. Flaws in it become warnings."""
    return _call(Snapshot, [], {"from": source})


def doctor(
    source: Source | None = None, *, programs: Path | Iterable[Path] = (), timeout: float | None = None
) -> Diagnosis:
    """Why CUDA fails here or in this interpreter's environment; or what a report, log or traceback shows."""
    flags = {"from": source, "program": _several(programs), "no-redact": True, "timeout": timeout}
    return _call(Diagnosis, ["doctor"], flags)


def inspect(*paths: Path, source: Source | None = None, timeout: float | None = None) -> Inspection:
    """Whether programs, by default this interpreter's packages, will run here or on the machine in `source`."""
    return _call(Inspection, ["inspect"], {"from": source, "timeout": timeout}, paths or [sys.executable])


def check(
    source: Source | None = None,
    *,
    gpus: int | None = None,
    min_capability: str | None = None,
    min_memory: int | str | None = None,
    min_cuda: str | None = None,
    require: str | Iterable[str] = (),
    healthy: bool = False,
    genuine: bool = False,
    baseline: Source | None = None,
    ignore: str | Iterable[str] = (),
    devices: Iterable[int] = (),
    timeout: float | None = None,
) -> CheckReport:
    """Holds this machine, or the one in `source`, to requirements such as `require="name~H100"`."""
    flags = {
        "from": source,
        "gpus": gpus,
        "min-capability": min_capability,
        "min-memory": min_memory,
        "min-cuda": min_cuda,
        "require": _several(require),
        "healthy": healthy,
        "genuine": genuine,
        "baseline": baseline,
        "ignore": _several(ignore),
        "device": list(devices),
        "timeout": timeout,
    }
    return _call(CheckReport, ["check"], flags)


def test(
    *,
    memory: int | str | None = None,
    full: bool = False,
    burn: int | str | None = None,
    tolerance: float | None = None,
    min_rate: Mapping[str, float] | None = None,
    devices: Iterable[int] = (),
    timeout: float | None = None,
) -> TestReport:
    """Proves that each GPU computes, and measures it. `burn` is in seconds, or such as `"10m"`."""
    flags = {
        "memory": memory,
        "full": full,
        "burn": burn,
        "tolerance": tolerance,
        "min-rate": [f"{name}={value}" for name, value in (min_rate or {}).items()],
        "device": list(devices),
        "timeout": timeout,
    }
    return _call(TestReport, ["test"], flags)


# pytest would take it for a test of its own wherever it is imported.
test.__dict__["__test__"] = False
