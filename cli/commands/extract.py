"""`swkeys extract`: keywords of files, with no cluster."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from swkeys.cli.inputs import Entry, Inputs
from swkeys.cli.options.extraction import extraction_options
from swkeys.cli.options.input_files import InputFiles, input_file_options
from swkeys.cli.output import echo, echo_lines, format_option, print_csv, print_json, print_jsonl
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.garbage import collect_garbage_rarely
from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Document, Keyword, UnsupportedLanguageError

if TYPE_CHECKING:
    from swkeys.keywords.extractor import Extractor
    from swkeys.keywords.terms.corpus import Corpus

# Up to this much is read once. More is read twice, for df and then for keywords, so memory stays flat.
_CHARACTERS_AT_ONCE = 25_000_000
_OVERHEAD = 500  # a document's memory beside its text, as that of so many characters

Result = tuple[Any, list[Keyword] | SwkeysError]
_Named = tuple[Any, Document | SwkeysError]


@click.command("extract")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, allow_dash=True))
@extraction_options
@input_file_options
@format_option("text", "jsonl", "json", "csv")
def command(
    paths: tuple[Path, ...], chosen: dict[str, Any], input_files: InputFiles, output_format: str
) -> None:
    """Print the keywords of files, with no cluster.

    PATHS are text files, mails, folders, or JSON or CSV with "text" and an optional "id" and "title". With
    none, or with -, standard input is read. Document frequencies come from all the documents given.
    """
    if not paths and sys.stdin.isatty():
        raise click.UsageError("Name files or folders, or pipe text in.")
    collect_garbage_rarely()  # also while the extractor loads, which is then a tenth quicker
    tally, inputs, extractor = _Tally(), Inputs(paths), input_files.extractor(Options(**chosen))
    collect_garbage_rarely()
    results = map(tally.note, _results(inputs, extractor))
    if output_format == "jsonl":
        print_jsonl(map(_as_json, results))
    elif output_format == "json":
        print_json(list(map(_as_json, results)))
    elif output_format == "csv":
        rows = (
            (str(name), *keyword)
            for name, result in results
            if isinstance(result, list)
            for keyword in result
        )
        print_csv(("id", "keyword", "weight"), rows)
    else:
        for name, result in results:
            if isinstance(result, list):
                echo_lines([str(name), *[f"  {weight:.3f}  {text}" for text, weight in result]])
    if tally.failed or (tally.skipped and not tally.tagged):
        sys.exit(1)


class _Tally:
    """A document in another language is no fault of the input, so it fails a run only when all are."""

    tagged = skipped = failed = 0

    def note(self, result: Result) -> Result:
        name, outcome = result
        if isinstance(outcome, list):
            self.tagged += 1
        else:
            echo(str(outcome) if str(outcome).startswith(str(name)) else f"{name}: {outcome}", err=True)
            self.skipped += isinstance(outcome, UnsupportedLanguageError)
            self.failed += not isinstance(outcome, UnsupportedLanguageError)
        return result


def _as_json(result: Result) -> dict[str, Any]:
    name, outcome = result
    if isinstance(outcome, SwkeysError):
        return {"id": name, "keywords": [], "error": str(outcome)}
    return {"id": name, "keywords": [{"text": text, "weight": weight} for text, weight in outcome]}


def _batch(entries: Iterator[Entry], most: int) -> tuple[list[_Named], bool]:
    """Returns the next entries, and whether they passed `most` characters, so that more may follow."""
    batch, size = [], 0
    for name, document, _ in entries:
        batch.append((name, document))
        size += _OVERHEAD + (len(document.text) if isinstance(document, Document) else 0)
        if size > most:
            return batch, True
    return batch, False


def _results(inputs: Inputs, extractor: "Extractor") -> Iterator[Result]:
    batch, is_full = _batch(iter(inputs), _CHARACTERS_AT_ONCE)
    if not is_full:
        yield from _tagged(batch, extractor, None)
        return
    batch.clear()
    corpus, entries = extractor.count(inputs.documents()), iter(inputs)
    while is_full:
        batch, is_full = _batch(entries, _CHARACTERS_AT_ONCE // 10)
        yield from _tagged(batch, extractor, corpus)


def _tagged(batch: list[_Named], extractor: "Extractor", corpus: "Corpus | None") -> Iterator[Result]:
    documents = [document for _, document in batch if isinstance(document, Document)]
    tagged = iter(extractor.extract_many(documents, corpus))
    for name, document in batch:
        yield name, next(tagged) if isinstance(document, Document) else document
