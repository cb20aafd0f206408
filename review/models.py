"""What the JSON API takes and gives."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from swkeys.keywords.core.options import MAX_ENTRY_LENGTH
from swkeys.keywords.taggers.vocabulary.labels import MAX_LABEL_LENGTH

MOST_TAGS = 1000


def _one_line(text: str) -> str:
    if (
        not (line := " ".join(text.split()))
        or not line.replace("\u200c", "").replace("\u200d", "").isprintable()
    ):
        raise ValueError("must be one line of visible characters")
    return line


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


TagText = Annotated[str, Field(max_length=MAX_LABEL_LENGTH), AfterValidator(_one_line)]
Entry = Annotated[str, Field(max_length=MAX_ENTRY_LENGTH), AfterValidator(_one_line)]
Text = Annotated[str, Field(max_length=512), AfterValidator(_encodable)]
ListName = Literal["block", "protect", "rename", "synonym", "stop-word"]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Signed(Model):
    name: Annotated[str, Field(max_length=100), AfterValidator(_encodable)] = ""
    """Who does this. The history and the search page show it."""


class Place(Model):
    id: Annotated[Text, Field(min_length=1)]
    routing: Text | None = None
    index: Text | None = None
    """The concrete index. It is needed only where several of the setup's indices have the id."""


class DecisionRequest(Place, Signed):
    """A change to one document's tags. It adds to the decisions that the document already has."""

    add: list[TagText] = Field([], max_length=MOST_TAGS)
    remove: list[TagText] = Field([], max_length=MOST_TAGS)
    keep: list[TagText] = Field([], max_length=MOST_TAGS)
    """Tags that were seen and accepted. It does not bring back one that somebody has removed."""
    confirm: bool = False
    """Whether the list is now complete, so that the tagger adds nothing until the text changes."""
    revision: Text | None = None
    """The document's `revision` as it was read. If its text has changed since, nothing is stored."""
    drawn: Text | None = None
    """The `drawn` of a document from the queue, which makes this decision count in the quality figure."""


class ShownTag(Model):
    text: str
    weight: float
    reason: str | None = None
    """Who decided on it, if anyone did."""
    is_inherited: bool = False
    """Whether the document is a chunk that has this tag only from its parent."""


class ShownDocument(Model):
    id: str
    routing: str | None
    index: str
    revision: str
    """Changes when the text does."""
    title: str
    text: str
    """Without markup, and cut short if it is long."""
    is_cut: bool
    tags: list[ShownTag]
    removed: list[str]
    is_confirmed: bool
    drawn: str | None = None
    """Set on a document that the queue drew at random."""


class Documents(Model):
    total: int
    """At most 10,000 are counted."""
    documents: list[ShownDocument]


class Decided(Model):
    document: ShownDocument
    event: str | None
    """The key to undo it by. None if it changed nothing."""
    note: str | None = None
    """Why the stored document does not show the decision yet, if it doesn't."""


class Example(Model):
    id: str
    routing: str | None
    index: str
    title: str


class CountedTag(Model):
    tag: str
    count: int
    examples: list[Example] = []
    is_protected: bool = False


class TagPage(Model):
    tags: list[CountedTag]
    has_more: bool


class Suggestion(Model):
    action: Literal["block", "merge"]
    tag: str
    to: str | None = None
    reason: str


class TagChange(Signed):
    """A change to tags wherever they are."""

    action: Literal["rename", "merge", "block", "protect"]
    tags: list[Entry] = Field(min_length=1, max_length=MOST_TAGS)
    to: Entry | None = None
    """The new name, for `rename` and `merge`."""


class Unlisting(Signed):
    list: ListName
    entry: Entry


class Touched(Model):
    documents: int
    """How many documents have any of the tags."""
    event: str | None = None
    """The key to undo it by. None in a preview, and if it changed nothing."""


class Acceptance(Model):
    """The share of tags that reviewers accepted, on documents drawn at random while one tagger was in use."""

    is_current: bool
    has_corrections: bool
    since: float | None
    documents: int
    tags: int
    share: float | None
    low: float | None
    high: float | None
    """`low` and `high` bound its 95% interval."""


class Shift(Model):
    tag: str
    before: int
    after: int


class ChangedDocument(Model):
    title: str
    kept: list[str]
    gained: list[str]
    lost: list[str]


class Effect(Model):
    """What learning from the decisions would do."""

    key: str
    """Names what was learned, to apply it."""
    learned_from: int
    sampled: int
    changed: int
    """How many of the `sampled` documents, which nobody has reviewed, would get other tags."""
    shifts: list[Shift]
    """The tags whose counts in that sample change most."""
    examples: list[ChangedDocument]
    agreement_before: float | None
    agreement_after: float | None
    """F1 against reviewers' tags, without and with corrections that were learned from other documents."""
    is_worse: bool
    """Whether the corrections lower that by more than chance explains."""


class Installation(Signed):
    key: Text | None
    """That of a preview, or None to stop using corrections."""


class ShownEdit(Model):
    part: str
    entry: str
    before: str | float | None
    after: str | float | None


class ShownEvent(Model):
    key: str
    at: float
    name: str
    action: Literal["document", "lists", "learning", "import"]
    edits: list[ShownEdit]
    document: Example | None = None
    documents: int = 0
    undoes: str | None = None


class History(Model):
    events: list[ShownEvent]
    has_more: bool


class Undoing(Signed):
    event: Text


class Done(Model):
    event: str | None
    """The key to undo it by. None if it changed nothing."""


class Imported(Done):
    entries: int
    documents: int
    skipped: int
    """Decisions whose document is not here, or has another text."""


class Overview(Model):
    index: str
    target: str
    """The tag field under review."""
    targets: list[str]
    """All that can be reviewed. The header `Tag-Field` chooses one."""
    documents: int
    reviewed: int
    """How many documents have a person's decision."""
    has_corrections: bool
    is_writing: bool
    """Whether a change is still being written to the documents that it is known to touch."""
    is_retagging: bool
    """Whether the workers' pass over all documents is unfinished."""
    has_workers: bool
    problem: str | None


class Problem(Model):
    """Why a request failed, and what to do about it."""

    error: str
