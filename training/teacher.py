"""English prose with model-labelled word roles, for the tagger to learn from.

None of it comes from the keyphrase sets, so scores on those sets owe nothing to having seen their words.
"""

import ast
import json
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

_WORDS_FROM = {"science": 400_000, "rural": 150_000, "reuters": 120_000, "brown": 450_000, "code": 250_000}
_BROWN_GENRES = "jhaef"  # learned, government, news, hobbies, lore


def _take(texts: Iterator[str], words: int) -> Iterator[str]:
    for text in texts:
        if (words := words - len(text.split())) < 0:
            return
        yield text


def _brown(corpora: Path) -> Iterator[str]:
    for genre in _BROWN_GENRES:
        for path in sorted(corpora.glob(f"brown/c{genre}[0-9][0-9]")):
            for paragraph in path.read_text().split("\n\n\n"):
                words = " ".join(token.rpartition("/")[0] for token in paragraph.split())
                yield re.sub(r" ([,.;:?!)])", r"\1", words).replace("`` ", '"').replace(" ''", '"')


def _docstrings() -> Iterator[str]:
    """Technical prose: the plain paragraphs of the installed scientific libraries' docstrings."""
    seen = set()
    for package in ("networkx", "nltk", "celery", "kombu", "numba", "scipy"):
        for path in sorted(Path(sysconfig.get_path("purelib"), package).rglob("*.py")):
            if "tests" in path.parts:
                continue
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                    for paragraph in (ast.get_docstring(node) or "").split("\n\n"):
                        if len(paragraph) > 100 and not re.search(r"[>=\\_{|]| :|--", paragraph):
                            if paragraph not in seen:
                                yield paragraph.replace("`", "")
                            seen.add(paragraph)


def _prose(data: Path, corpora: Path) -> Iterator[str]:
    sources = {
        "science": iter((corpora / "abc/science.txt").read_text("latin-1").splitlines()),
        "rural": iter((corpora / "abc/rural.txt").read_text("latin-1").splitlines()),
        "reuters": (
            p.read_text("latin-1").partition("\n")[2] for p in sorted(corpora.glob("reuters/test/*"))
        ),
        "brown": _brown(corpora),
        "code": _docstrings(),
    }
    for name, texts in sources.items():
        yield from _take(texts, _WORDS_FROM[name])
    for name in ("verb", "noun"):  # the dictionary's examples are short sentences, as many documents are
        for example in re.findall(r'"([^"]{25,})"', (corpora / f"wordnet/data.{name}").read_text("ascii")):
            yield f"{example[0].upper()}{example[1:]}."
    for path in (data / "text/wikinews-en.jsonl", data / "retrieval/cranfield/corpus.jsonl"):
        for line in path.read_bytes().splitlines():
            row = json.loads(line)
            yield row["title"]
            yield from row["text"].split("\n")


def label_prose(data: Path, corpora: Path, model: Path, labelled: Path) -> None:
    """Writes a line for each paragraph: its text, and each token's end, tag and dependency."""
    import spacy

    parser = spacy.load(model, exclude=["ner", "lemmatizer", "attribute_ruler"])
    texts = (" ".join(normalize("NFKC", text).split()) for text in _prose(data, corpora))
    with labelled.open("w") as lines:
        for parsed in parser.pipe((text for text in texts if len(text) > 15), batch_size=64):
            tokens = [(token.idx + len(token), token.tag_, token.dep_) for token in parsed]
            print(json.dumps({"text": parsed.text, "tokens": tokens}), file=lines)
