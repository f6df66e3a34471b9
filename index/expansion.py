"""Query expansion: what else a document may hold in place of a word that was typed."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from index import ranking, spelling
from index.analysis import BREAK, fold, forms, is_unspaced
from index.labels import author_labels, blog_label, url_label
from index.model import Request
from index.query import And, Label, Or, Phrase, Prefix, Query, Term, Word, wanted_terms
from index.searcher import Scoring, Searcher
from index.vocabulary import key_of
from index.weights import weigh

_LEAST_COVERAGE, _LEAST_TERMS = 0.3, 1.0
"""A near match holds this share of the query's weight, or in a long query, that of so many average terms."""
_NAME = 1.0
"""What a term earns by being the name of the document's blog or author, where endless repetition earns 1."""
_NAME_IN_TEXT = 0.75
_CREDIBLE_NAME = 0.3
_MOST_EXPANDED = 30
_VERBATIM, _VERBATIM_WORDS = 0.8, range(3, 60)
_NEGLIGIBLE = 0.002
_SURELY_MEANT = 200
_UNKNOWN_PAIR = 0.3


class Expansion:
    """A parsed query, with its terms' weights and alternatives. Each `add_` method widens it."""

    def __init__(self, searcher: Searcher, query: Query, request: Request) -> None:
        self._searcher, self._request = searcher, request
        self.parts = list(_conjuncts(query))
        has_and = re.search(r"\bAND\b", request.query)
        terms = [part for part in self.parts if isinstance(part, Word | Phrase | Prefix) and not has_and]
        self.loose = [term for term in terms if not term.in_title and not term.typed.startswith('"')]
        """The terms that a near match may lack. Every other part of the query binds."""
        self.query = query
        """What a match must satisfy, typos allowed for."""
        self.weights = weigh(searcher, query)
        self.typed_terms = list(self.weights)
        self.shares = dict(self.weights)
        """The parts of the query by which coverage is measured."""
        self.alternatives: defaultdict[Term, list[Query]] = defaultdict(list)
        self.corrections: dict[Word, Term] = {}
        self.has_names = False
        self.named_blogs: set[int] = set()
        self._bonuses: defaultdict[Query, float] = defaultdict(float)
        for part in self.parts:  # The post at a pasted address comes before those that point to it.
            if (
                isinstance(part, Or)
                and isinstance(first := next(iter(part.parts), None), Label)
                and first.name.startswith(url_label(""))
            ):
                self._bonuses[first] = self.ideal_score
        self._words = [term for term in wanted_terms(query) if isinstance(term, Word)]

    @property
    def scoring(self) -> Scoring:
        # A sentence's smallest words would take most of the time, and change next to nothing.
        least = _NEGLIGIBLE * sum(self.weights.values()) if self._request.rerank and self.loose else 0
        weights = {
            term: weight
            for term, weight in self.weights.items()
            if weight >= least or not ranking.is_function_word(term)
        }
        return Scoring(weights, dict(self._bonuses), self._request.rerank)

    @property
    def binding(self) -> Query:
        return And(tuple(part for part in self.parts if part not in self.loose))

    @property
    def ideal_score(self) -> float:
        """What BM25 gives for endless repetition of every term."""
        return (ranking.K1 + 1) * sum(self.shares.values())

    @property
    def text(self) -> str:
        """The query as plain text, without its operators and typos."""
        typed = self._request.query
        if len(self.loose) < len(self.parts):
            typed = " ".join(term.typed.strip('"') for term in self.typed_terms)
        return spelling.rewrite(typed, self.corrections)

    @property
    def least_coverage(self) -> float:
        terms = sum(not ranking.is_function_word(term) for term in self.shares)
        return min(_LEAST_COVERAGE, _LEAST_TERMS / max(terms, 1))

    @property
    def exact_words(self) -> list[tuple[str, float]]:
        """The query's single words, in order and as spelled, with their weights."""
        return [(fold(word.form), self.weights[word]) for word in self._words]

    def add_names(self) -> None:
        """Let a blog's name or host, or a post's author, stand for a term.

        A word that posts use far more often than it names anyone, such as `mark`, counts for little as a name.
        """
        terms, searcher = list(self.shares)[:_MOST_EXPANDED], self._searcher
        named = self._request.blog_names.find(terms) if self._request.blog_names else []
        names: list[tuple[tuple[Term, ...], str, float]]
        names = [(each.terms, blog_label(each.blog), each.share) for each in named]
        words = [term for term in terms if isinstance(term, Word) and not ranking.is_function_word(term)]
        names += [((word,), label, 1) for word in words for label in author_labels(word.form)[:1]]
        sizes = searcher.frequencies("label", [key_of(label) for _, label, _ in names])
        for (found, label, share), size in zip(names, sizes, strict=True):
            if not size:
                continue
            mentions = min(searcher.document_counts(found)) / 10 ** (len(found) - 1)
            if (credit := share * math.sqrt(size / (size + mentions))) >= _CREDIBLE_NAME:
                self.has_names = True
                self.named_blogs.update(each.blog for each in named if blog_label(each.blog) == label)
                for term in found:
                    self.alternatives[term].append(Label(label))
                    self._bonuses[Label(label)] += _NAME * credit * self.shares[term]
                    if len(found) < len(terms):
                        # Else the blog's posts about itself would outrank those on the subject.
                        self.weights[term] = min(self.weights[term], self.shares[term] * (1 - _NAME_IN_TEXT * credit))

    def add_corrections(self) -> None:
        """Let its correction stand for a typo. Posts that share the typo still match."""
        searcher = self._searcher
        words = [term for term in self.loose if isinstance(term, Word)]
        unnamed = [word for word in words if not any(map(searcher.count, self.alternatives.get(word, ())))]
        self.corrections = spelling.correct(searcher, unnamed, self.shares)
        for typo, fix in self.corrections.items():
            self.weights[fix] = weight = weigh(searcher, fix)[fix]
            self.alternatives[typo].append(fix)
            # A rare word may well be meant, so it keeps its greater weight unless the signs against it are strong.
            alone, beside_fix, fixed = searcher.document_counts([typo, And((typo, fix)), fix])
            if beside_fix or fixed > _SURELY_MEANT * alone:
                self.weights[typo] = self.shares[typo] = weight
                self._words = [fix if word == typo and isinstance(fix, Word) else word for word in self._words]
        if self.corrections:
            either: dict[Query, Query] = {typo: Or((typo, fix)) for typo, fix in self.corrections.items()}
            self.query = And(tuple(either.get(part, part) for part in self.parts))

    def add_spacings(self) -> None:
        """Allow for spaces: one too many or too few, and none at all in scripts that are written without."""
        searcher, loose = self._searcher, self.loose[:_MOST_EXPANDED]
        words = [term for term in loose if isinstance(term, Word) and not ranking.is_function_word(term)]
        pairs = [(one, other) for one, other in pairwise(loose) if one in words and other in words]
        joined = {fold(one.form + other.form): (one, other) for one, other in pairs}
        seen = searcher.frequencies("word", list(map(key_of, joined)))
        for (word, pair), occurrences in zip(joined.items(), seen, strict=True):
            if occurrences:
                self._allow(Word(word), *pair)
        for term in words if len(words) <= 2 else ():
            for phrase in spelling.splits(searcher, fold(term.form)):
                self._allow(phrase, term)
        for sentence in loose:
            if isinstance(sentence, Phrase) and len(sentence.words) > 2 and all(map(is_unspaced, sentence.words)):
                self._cut(sentence)

    def add_verbatim(self) -> None:
        """Reward a post that has the whole query word for word, as with a pasted error message or a quotation."""
        typed = [fold(form) for form in forms(self._request.query)]
        if len(self.loose) == len(self.parts) > 1 and len(typed) in _VERBATIM_WORDS and BREAK not in typed:
            self._bonuses[Phrase(tuple(typed))] = _VERBATIM * sum(self.shares.values())

    def holding(self, term: Term) -> Query:
        return Or((term, *self.alternatives[term])) if term in self.alternatives else term

    def near_query(self) -> Query:
        """Matches all documents with enough coverage. It leaves out the commonest terms, which never suffice."""
        spare, needed = self.least_coverage * sum(self.shares.values()), []
        for term in sorted(self.shares, key=self.shares.__getitem__):
            if (spare := spare - self.shares[term]) <= 0:
                needed.append(self.holding(term))
        return And((self.binding, Or(tuple(needed))))

    def _allow(self, spelling: Term, *typed: Term) -> None:
        self.weights.setdefault(spelling, sum(self.shares[term] for term in typed))
        for term in typed:
            self.alternatives[term].append(spelling)

    def _cut(self, sentence: Phrase) -> None:
        """Where its words end is unknown, so each two neighbouring characters stand for one."""
        room = max(_MOST_EXPANDED * 2 - len(self.weights), 0)
        if self.shares.get(sentence) and (pairs := list(map(Phrase, pairwise(sentence.words)))[:room]):
            del self.shares[sentence]
            weights = weigh(self._searcher, And(tuple(pairs)))
            for pair, count in zip(weights, self._searcher.document_counts(list(weights)), strict=True):
                self.weights[pair] = self.shares[pair] = weights[pair] / 2 * (1 if count else _UNKNOWN_PAIR)


def _conjuncts(query: Query) -> Iterator[Query]:
    if isinstance(query, And):
        for part in query.parts:
            yield from _conjuncts(part)
    else:
        yield query
