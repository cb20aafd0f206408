"""Reads documents from files, folders and standard input."""

from swkeys.cli.inputs.entries import Entry
from swkeys.cli.inputs.files import Inputs

__all__ = ["Entry", "Inputs"]
