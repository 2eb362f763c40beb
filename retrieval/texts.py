"""Ranking a handful of short texts, with no index on disk."""

from collections.abc import Sequence

from retrieval.words import query_terms, terms


def rank(query: str, texts: Sequence[str], k: int) -> list[int]:
    """The positions of the best `k` texts that share a term with the query. Ties keep their order."""
    wanted, corpus = query_terms(query), [terms(text) for text in texts]
    matches = [position for position, held in enumerate(corpus) if not set(held).isdisjoint(wanted)]
    if len(matches) > 1:
        import bm25s

        model = bm25s.BM25()
        model.index(corpus, show_progress=False)
        scores = model.get_scores(wanted)
        matches.sort(key=lambda position: -scores[position])
    return matches[: max(k, 0)]
