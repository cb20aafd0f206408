"""The command-line form of `Options`, shared by every command that extracts."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from swkeys.errors import SwkeysError
from swkeys.keywords.options import LANGUAGES, LINKS, Options
from swkeys.keywords.scoring.registry import METHODS

_DEFAULTS = Options()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise SwkeysError(f"{path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from None
    except OSError as error:
        raise SwkeysError(f"Can't read {path}: {error.strerror}. Check the path and its rights.") from None


def read_entries(values: Iterable[str]) -> tuple[str, ...]:
    """Each value is an entry, or `@FILE` with one entry a line."""
    lines = [
        read_text(Path(value[1:])).splitlines() if value.startswith("@") else [value] for value in values
    ]
    return tuple(entry for group in lines for line in group if (entry := " ".join(line.split())))


def _synonyms(values: Iterable[str]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for entry in read_entries(values):
        variants, _, tag = entry.partition("=>")
        if not variants.strip() or not tag.strip():
            raise SwkeysError(f"The synonym {entry!r} needs the form 'variant, other variant => tag'.")
        tags |= {variant.strip(): tag.strip() for variant in variants.split(",") if variant.strip()}
    return tags


_SCALARS: dict[str, tuple[Any, str]] = {
    "method": (click.Choice(METHODS, case_sensitive=False), "How terms are ranked."),
    "top": (int, "Keywords for each document."),
    "min_weight": (float, "Leave out weaker keywords; 0 keeps the --top best."),
    "language": (click.Choice(LANGUAGES, case_sensitive=False), "auto detects it for each document."),
    "phrase_length": (int, "Most words in a keyword."),
    "f0": (int, "Papers' methods: least frequency of a node."),
    "k0": (float, "Papers' methods: mean degree of the graph."),
    "links": (click.Choice(LINKS, case_sensitive=False), "Papers' methods: how pairs are scored."),
}
_LISTS: dict[str, tuple[str, Callable[[Iterable[str]], Any], str]] = {
    "blocked": ("--block", read_entries, "A phrase that is never a tag."),
    "stop_words": ("--stop-word", read_entries, "A word that is never part of a tag."),
    "protected": ("--protect", read_entries, "A term kept whole, as you spell it."),
    "synonyms": ("--synonym", _synonyms, "'variant, other variant => tag'."),
}


def extraction_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes those that the user gave as `chosen`, a dict of `Options` fields.

    So `Options(**chosen)` starts from the defaults, and `replace(stored, **chosen)` from stored settings.
    """
    return _with_options(command, list(_SCALARS))


def extraction_options_but_method(command: Callable[..., None]) -> Callable[..., None]:
    return _with_options(command, [name for name in _SCALARS if name != "method"])


def _with_options(command: Callable[..., None], scalars: list[str]) -> Callable[..., None]:
    @functools.wraps(command)
    def with_chosen(**arguments: Any) -> None:
        chosen = {name: value for name in scalars if (value := arguments.pop(name)) is not None}
        chosen |= {
            name: read(given) for name, (_, read, _) in _LISTS.items() if (given := arguments.pop(name))
        }
        command(chosen=chosen, **arguments)

    options = [
        click.option(
            f"--{name.replace('_', '-')}", type=kind, help=f"{text}  [default: {getattr(_DEFAULTS, name)}]"
        )
        for name, (kind, text) in _SCALARS.items()
        if name in scalars
    ] + [
        click.option(flag, name, multiple=True, metavar="TEXT|@FILE", help=f"{text} Repeatable; '' for none.")
        for name, (flag, _, text) in _LISTS.items()
    ]
    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(options), with_chosen)
