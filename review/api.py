"""The JSON API, which the page itself uses."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPBearer

from swkeys.cluster.decisions import PERSON, count_decisions
from swkeys.cluster.setups import load_setup
from swkeys.ingest.following.followed import RETAGGING
from swkeys.ingest.following.presence import living_workers
from swkeys.ingest.lists import LISTS
from swkeys.review import documents, history, models, quality, transfer
from swkeys.review.desks import Desk, Desks
from swkeys.review.edits import LISTED, entries_of_setup

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": models.Problem,
        "description": "400: a value is unknown, malformed or past its limit. 401: the token is missing or "
        "wrong. 403: another site's page sent it. 404: there is no such document or change. 409: it has "
        "changed since it was read. 411, 413: the body has no length, or is too large.",
    },
    "5XX": {"model": models.Problem, "description": "502: the cluster refused. 503: it can't be reached."},
}
_LINES, _TABLE = "application/x-ndjson", "text/csv"
_TEXT = {"schema": {"type": "string"}}

Words = Annotated[str, Query(max_length=500)]
Part = Annotated[str, Query(max_length=100, description="Some of a tag's letters, in any case.")]
TagField = Annotated[
    str | None, Header(max_length=1000, description="The tag field's target, if it is not the setup's first.")
]
Page = Annotated[int, Query(ge=1, le=300)]


async def _body(request: Request) -> bytes:
    return await request.body()


def _desk(request: Request, tag_field: TagField = None) -> Desk:
    desks: Desks = request.app.state.desks
    return desks.of(tag_field)


AtDesk = Annotated[Desk, Depends(_desk)]


def api_routes() -> APIRouter:
    routes = APIRouter(
        prefix="/api",
        responses=_PROBLEMS,
        dependencies=[
            Depends(HTTPBearer(auto_error=False, description="The token that swkeys review prints."))
        ],
        generate_unique_id_function=lambda route: route.name,
    )

    @routes.get("/overview")
    def overview(desk: AtDesk) -> models.Overview:
        """Counts the documents and the decisions, and says whether changes are still being written."""
        setup, is_writing = desk.index.setup(), desk.index.writes_waiting > 0
        every = load_setup(desk.index.cluster, desk.index.name).of_every_target()
        return models.Overview(
            index=setup.name,
            target=setup.target,
            targets=[each.target for each in every if not each.nested],
            documents=desk.index.count(),
            reviewed=count_decisions(desk.index.state, setup, PERSON),
            has_corrections="corrections" in setup.owner_inputs,
            is_writing=is_writing,
            is_retagging=any(RETAGGING in followed.sweeps for followed in desk.index.followed(setup)),
            has_workers=bool(living_workers(desk.index.state)),
            problem=desk.index.problem,
        )

    @routes.get("/documents")
    def find_documents(desk: AtDesk, q: Words = "", tag: Words = "", page: Page = 1) -> models.Documents:
        """Finds documents by their words or id, and by a tag."""
        return documents.find(desk.index, q.strip(), tag, page)

    @routes.get("/document")
    def document(desk: AtDesk, place: Annotated[models.Place, Query()]) -> models.ShownDocument:
        """Gives one document with its tags, and who decided on them."""
        return documents.view(desk.index, place)

    @routes.post("/decisions")
    def decide(desk: AtDesk, asked: models.DecisionRequest) -> models.Decided:
        """Adds, removes or accepts tags on one document, and writes it before answering."""
        decided = documents.decide(desk.index, asked)
        desk.tags.note([tag.text for tag in decided.document.tags if asked.add and tag.weight == 1])
        return decided

    @routes.get("/queue")
    def next_documents(
        desk: AtDesk, size: Annotated[int, Query(ge=1, le=20)] = 5
    ) -> list[models.ShownDocument]:
        """Hands out the next documents to review. No other caller gets them for a while."""
        return desk.queue.take(size)

    @routes.get("/tags")
    def list_tags(desk: AtDesk, q: Part = "", page: Page = 1) -> models.TagPage:
        """Lists the tags, commonest first, with their counts and examples."""
        return desk.tags.page(q.strip(), page)

    @routes.get("/completions")
    def completions(desk: AtDesk, q: Part) -> list[models.CountedTag]:
        """Lists common tags with a word that begins with `q`."""
        return desk.tags.completions(q.strip())

    @routes.get("/suggestions")
    def suggestions(desk: AtDesk) -> list[models.Suggestion]:
        """Suggests tags to block or merge."""
        return desk.tags.suggestions()

    @routes.post("/tags/preview")
    def preview_change(desk: AtDesk, change: models.TagChange) -> models.Touched:
        """Counts the documents that a change would touch, and stores nothing."""
        return desk.tags.preview(change)

    @routes.post("/tags")
    def change_tags(desk: AtDesk, change: models.TagChange) -> models.Touched:
        """Renames, merges, blocks or protects tags. Their documents are written after the answer."""
        return desk.tags.change(change)

    @routes.get("/lists")
    def lists(desk: AtDesk) -> dict[str, dict[str, str | None]]:
        """Gives each list's entries. One that renames has its new name as its value."""
        entries = entries_of_setup(desk.index.setup()).items()
        return {
            name: {
                entry: None if value == LISTED else str(value)
                for (part, entry), value in entries
                if part == name
            }
            for name in LISTS
        }

    @routes.post("/lists/remove")
    def unlist(desk: AtDesk, asked: models.Unlisting) -> models.Done:
        """Takes an entry off a list."""
        return desk.tags.unlist(asked)

    @routes.get("/quality")
    def acceptance(desk: AtDesk) -> list[models.Acceptance]:
        """Gives the share of tags that reviewers accepted, before and after each change of the tagger."""
        return quality.acceptance(desk.index)

    @routes.post("/learning/preview")
    def learn(desk: AtDesk) -> models.Effect:
        """Learns from the decisions and shows the effect, but does not apply it."""
        return desk.learning.preview()

    @routes.post("/learning")
    def apply_learning(desk: AtDesk, asked: models.Installation) -> models.Done:
        """Has workers tag with the corrections of a preview, or with none."""
        return desk.learning.install(asked)

    @routes.get("/history")
    def list_history(desk: AtDesk, page: Page = 1) -> models.History:
        """Lists the changes, newest first."""
        return history.history(desk.index, page)

    @routes.post("/undo")
    def undo(desk: AtDesk, asked: models.Undoing) -> models.Done:
        """Takes back a change, but for any part of it that has been changed again."""
        return history.undo(desk.index, desk.tags, asked)

    @routes.get(
        "/export",
        response_class=StreamingResponse,
        responses={200: {"content": {_LINES: _TEXT, _TABLE: _TEXT}}},
    )
    def export(desk: AtDesk, format: Literal["jsonl", "csv"] = "jsonl") -> StreamingResponse:
        """Gives the lists and decisions: as JSON Lines to import, or as CSV to read."""
        parts: Iterator[bytes] = (transfer.exported_as_csv if format == "csv" else transfer.exported)(
            desk.index
        )
        headers = {"Content-Disposition": f'attachment; filename="decisions.{format}"'}
        # The first part is made here, so that a cluster that is down gives an error and not an empty file.
        return StreamingResponse(
            chain([next(parts)], parts), 200, headers, _TABLE if format == "csv" else _LINES
        )

    @routes.post("/import", openapi_extra={"requestBody": {"required": True, "content": {_LINES: _TEXT}}})
    def import_decisions(
        desk: AtDesk, content: Annotated[bytes, Depends(_body)], name: Part = ""
    ) -> models.Imported:
        """Adds the lists and decisions of an export to those that are here."""
        return transfer.import_decisions(desk.index, desk.tags, content, name)

    return routes
