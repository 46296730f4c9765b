"""Imports the packages that only some methods need."""

import importlib
from typing import Any


def optional(module: str, user: str, title: str | None = None, extra: str = "") -> Any:
    """The module, or an error that says what `user` needs installed."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        wanted = f"'{package}[{extra}]'" if extra else package
        advice = f"install it with: pip install {wanted}"
        message = f"{user} needs {title or package} ({error}); {advice}"
        raise ImportError(message, name=package) from error
