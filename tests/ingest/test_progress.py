from hypothesis import given
from hypothesis import strategies as st

from swkeys.ingest.claims import ranges
from swkeys.ingest.claims.progress import CLAIM_SECONDS, Progress

some_spans = st.lists(st.tuples(st.integers(-1, 60), st.integers(-1, 60)), max_size=10)


def numbers(parts):
    return {number for after, upto in parts for number in range(after + 1, upto + 1)}


@given(some_spans, st.integers(-1, 30), st.integers(-1, 60))
def test_spans_behave_as_sets(parts, after, upto):
    assert ranges.merged(parts) == ranges.runs(numbers(parts))
    assert ranges.gaps((after, upto), parts) == ranges.runs(numbers([(after, upto)]) - numbers(parts))


@given(some_spans, st.lists(st.integers(1, 20), min_size=1), st.integers(-1, 10))
def test_claims_cover_all_that_is_unfinished_and_never_overlap(done, widths, start):
    progress, claimed = Progress(identity="x", horizon=50), []
    progress.add_done(done)
    while span := progress.claim(str(len(claimed)), start, widths[len(claimed) % len(widths)], now=0):
        assert not numbers([span]) & numbers(claimed)
        claimed.append(span)
    assert numbers([(start, 50)]) - numbers(done) <= numbers(claimed) <= numbers([(start, 50)])


def test_a_claim_that_is_not_renewed_goes_to_another():
    progress = Progress(identity="x", horizon=9)
    assert progress.claim("dead", -1, 100, now=0) == (-1, 9)
    assert progress.claim("early", -1, 100, now=CLAIM_SECONDS - 1) is None
    assert progress.claim("next", -1, 100, now=CLAIM_SECONDS + 1) == (-1, 9)
    assert list(progress.claims) == ["next"]


def test_scattered_spans_are_kept_within_bounds_and_the_cursor_stays():
    progress = Progress(identity="x")
    progress.add_done([(-1, 0), *((n, n + 2) for n in range(10, 50_000, 4))])
    assert len(progress.done) < 1000
    assert progress.done[0] == (-1, 0)
