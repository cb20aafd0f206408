"""`swkeys evaluate`: methods side by side against a user's gold keys."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from swkeys.cli.extraction_options import extraction_options_but_method
from swkeys.cli.inputs import Entry, Inputs
from swkeys.cli.output import echo, format_option, print_csv, print_json, print_table
from swkeys.errors import SwkeysError
from swkeys.keywords.evaluation import GoldDocument, score
from swkeys.keywords.options import Options
from swkeys.keywords.scoring.registry import METHODS
from swkeys.keywords.types import Document


@click.command("evaluate")
@click.argument("gold_file", metavar="GOLD.jsonl", type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--method",
    "methods",
    type=click.Choice(METHODS, case_sensitive=False),
    multiple=True,
    help="Repeatable.  [default: all]",
)
@extraction_options_but_method
@format_option("text", "json", "csv")
def command(gold_file: Path, methods: tuple[str, ...], chosen: dict[str, Any], output_format: str) -> None:
    """Compare methods against your own gold keywords.

    Each line of GOLD.jsonl has "text", "keywords" and an optional "title". A keyword may be a list of
    accepted forms. Scores are percentages, but for the frequency index.
    """
    options = [Options(**chosen, method=method) for method in methods or METHODS]
    documents, gold, left_out = [], [], 0
    for entry in Inputs([gold_file]):
        try:
            document, keys = _labelled(entry)
        except SwkeysError as error:
            echo(f"{error} It is left out.", err=True)
            left_out += 1
            continue
        documents.append(document)
        gold.append(GoldDocument(f"{document.title}\n{document.text}", keys))
    if not gold:
        raise SwkeysError(
            f'{gold_file} has no usable line. Write each as {{"text": "...", "keywords": ["..."]}}.'
        )

    from swkeys.keywords.extractor import Extractor

    rows = []
    for method_options in options:
        results = Extractor(method_options).extract_many(documents)
        scores = score(
            gold, [result if isinstance(result, list) else [] for result in results], method_options.top
        )
        figures = {
            name: round(value * (1 if name == "frequency_index" else 100), 2)
            for name, value in asdict(scores).items()
        }
        rows.append({"method": method_options.method, **figures})
    if errors := [result for result in results if isinstance(result, SwkeysError)]:
        echo(
            f"{len(errors)} of {len(gold)} documents can't be tagged, and score 0. The first: {errors[0]}",
            err=True,
        )

    if output_format == "json":
        print_json(rows)
    elif output_format == "csv":
        print_csv(list(rows[0]), [list(row.values()) for row in rows])
    else:
        print_table(
            [name.replace("_", " ") for name in rows[0]], [list(row.values()) for row in rows], decimals=1
        )
    sys.exit(1 if left_out else 0)


def _labelled(entry: Entry) -> tuple[Document, list[list[str]]]:
    if isinstance(entry.document, SwkeysError):
        raise entry.document
    keys = entry.fields.get("keyword_variants") or entry.fields.get("keywords")
    groups: list[list[Any]] = (
        [key if isinstance(key, list) else [key] for key in keys] if isinstance(keys, list) else [[None]]
    )
    if not all(isinstance(form, str) for forms in groups for form in forms):
        raise SwkeysError(f'{entry.id} needs "keywords", as a list of strings.')
    return entry.document, groups
