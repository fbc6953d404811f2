"""Keeps Python in the scratch checkout, where an editable install would lead it to the person's files."""

import os
import sys
from importlib import machinery, util

HERE = os.path.dirname(__file__)
FROM = os.path.join(os.environ.get("GATEWALK_MOVED_FROM", HERE), "")
TO = os.path.join(os.environ.get("GATEWALK_MOVED_TO", HERE), "")


def moved(path: str) -> str:
    real = os.path.join(os.path.realpath(path), "")
    return os.path.normpath(TO + real[len(FROM) :]) if real.startswith(FROM) else path


def watch(event: str, arguments: "tuple[object, ...]") -> None:
    """Leaves a mark if the person's code runs all the same."""
    if event == "exec":
        file = getattr(arguments[0], "co_filename", "")
        if os.path.isabs(file) and moved(file) != file:
            open(os.path.join(HERE, "reached"), "w").close()


sys.path[:] = [moved(path) for path in sys.path]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        packages = getattr(module, "MAPPING", {})
        packages.update({package: moved(path) for package, path in packages.items()})
if hasattr(sys, "addaudithook"):
    sys.addaudithook(watch)

# This file hides the installation's own, which still has to run.
hidden = machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != HERE])
if hidden and hidden.loader:
    hidden.loader.exec_module(util.module_from_spec(hidden))
