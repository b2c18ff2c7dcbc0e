"""`fit`, on a made-up language whose words have three forms each."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from gri.data.dictionary import Dictionary
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.induction.features import EndingFeatures
from gri.induction.knowledge.queries import Queries
from gri.induction.reranking import split_seeds
from gri.induction.retrieval import Translator
from gri.lexicon.lexicon import Origin, Pair
from gri.lexicon.links import WordLinks
from tests.induction.making import evidence_of, reranking
from tests.language.bantu import STEMS, bantu, made_up

SEEDS = 150
PAIRS = tuple(("ku" + stem, to) for stem, to in zip(bantu().stems, bantu().targets, strict=True))
NEW = ["ali" + stem for stem in bantu().stems[SEEDS:]], bantu().targets[SEEDS:]


def evidence(source=None, **keys):
    sides = source or bantu().source, bantu().target
    return evidence_of(*sides, PAIRS[:100], PAIRS[100:SEEDS], **keys)


def fitted(known):
    return reranking(rounds=0, ranker={"steps": 60}).fit(known)


@pytest.fixture(scope="module")
def translator():
    return fitted(evidence())


def share_right(translator, words, answers):
    return np.mean(
        [found[0][0] == to for found, to in zip(translator.rank(words, 1), answers, strict=True)]
    )


def links_of(pairs):
    """Each pair is linked 19 times, in 19 occurrences."""
    source, target = bantu().source.vocabulary, bantu().target.vocabulary
    ends = source.rows(dict(pairs)), target.rows(dict(pairs).values())
    counts = csr_array((np.full(len(pairs), 19.0), ends), (len(source), len(target)))
    return WordLinks(counts, counts.sum(axis=1), counts.sum(axis=0))


def test_contexts_translate_where_vectors_say_nothing():
    source = bantu().source
    noise = np.random.default_rng(1).normal(size=(STEMS, 32)).astype(np.float32).repeat(3, axis=0)
    source = replace(source, vectors=Vectors(source.vocabulary, noise))
    assert share_right(fitted(evidence(source)), *NEW) > 0.9
    assert share_right(fitted(evidence(replace(source, cooccurrence=None))), *NEW) < 0.2


def test_a_stored_translator_answers_as_the_fitted_one(translator, tmp_path):
    words = [*NEW[0][:5], PAIRS[0][0]]
    translator.save(tmp_path)
    assert Translator.load(tmp_path).rank(words, 3) == translator.rank(words, 3)
    assert share_right(translator, *NEW) > 0.95


def test_the_same_fit_serves_the_other_direction():
    ranked = fitted(evidence().reversed()).rank(NEW[1], 1)
    stems = [found[0][0][-5:] for found in ranked]
    assert np.mean(np.array(stems) == bantu().stems[SEEDS:]) > 0.9


def test_a_word_finds_the_seeds_that_are_its_other_forms_and_never_itself(translator):
    word, translation = PAIRS[3]
    found = Queries([word, "ali" + word[2:]], translator.model).known_forms
    assert found.targets[:, 0].tolist() == [-1, bantu().target.vocabulary.find(translation)]


def test_an_aligned_pair_is_evidence_and_never_certain(translator):
    word, unlikely = NEW[0][0], NEW[1][1]
    linked = fitted(evidence(links=links_of([(word, unlikely)])))
    before, after = (
        dict(each.rank([word], 60)[0]).get(unlikely, 0) for each in (translator, linked)
    )
    assert before < 0.1 and 0.5 < after < 1
    assert not linked.lexicon.translations(word)


def test_links_alone_are_enough_and_none_of_their_pairs_scores_1():
    linked = fitted(evidence(links=links_of(PAIRS[:SEEDS]), given=()))
    assert linked.calibrated and share_right(linked, *NEW) > 0.9
    firsts = [found[0] for found in linked.rank(list(dict(PAIRS[:SEEDS])), 1)]
    assert [to for to, _ in firsts] == bantu().targets[:SEEDS]
    assert max(score for _, score in firsts) < 1


def test_an_ending_favours_the_endings_that_the_seeds_pair_it_with(translator):
    model, group = translator.model, EndingFeatures(target_sizes=(1,), smoothing=12)
    targets = model.target.vocabulary.words
    plural, singular = (next(n for n, to in enumerate(targets) if to[-1] == end) for end in "st")
    seeds = replace(
        model.seeds, words=["kota"] * 30 + ["psy"] * 30, targets=np.repeat([singular, plural], 30)
    )
    shortlist = translator.components.shortlist(Queries(["sowy", "sowa"], model))
    shortlist = replace(shortlist, rows=np.array([[singular, plural]] * 2))
    of_plural, of_singular = group.compute(shortlist, group.fit(replace(model, seeds=seeds)))[
        "last_1"
    ]
    prior = (4 * 30 + 4) / (8 * 30 + 3 * 4)  # each pair counts for four endings, in three classes
    assert of_plural[1] == pytest.approx(np.log((30 + 12 * prior) / (30 + 12) / prior))
    assert of_plural[0] < 0 < of_singular[0]


def test_an_alphabetical_dictionary_is_withheld_from_evenly():
    words = sorted(made_up("abcdefgh", np.random.default_rng(0)))
    for listed, (least, most) in (words, (0.4, 0.6)), (words[::-1], (0.6, 0.8)):
        withheld = split_seeds(Dictionary(tuple((w, w) for w in listed)), 1000, 0.4, 2)[1]
        assert least < np.mean([listed.index(w) for w, _ in withheld.pairs]) / STEMS < most


def test_a_name_and_a_number_are_copied_though_no_seed_is():
    stems, targets, *sides = bantu()

    def with_names(side):
        words = [*side.vocabulary.words[:-2], "kenya", "1964"]
        capitals = np.float32(0.8) * (np.array(words) == "kenya")
        vectors = Vectors(Vocabulary(words), side.vectors.array)
        return replace(
            side, vectors=vectors, cooccurrence=replace(side.cooccurrence, capitals=capitals)
        )

    pairs = tuple(("ku" + stem, target) for stem, target in zip(stems, targets, strict=True))
    evidence = evidence_of(*map(with_names, sides), pairs[:100], pairs[100:160])
    ranked = reranking(rounds=0).fit(evidence).rank(["Kenya", "1964"], 1)
    assert [found[0][0] for found in ranked] == ["kenya", "1964"]
    assert all(0.6 < found[0][1] < 1 for found in ranked)


def test_a_word_that_is_no_name_is_never_answered_with_one_that_the_target_lacks(translator):
    words = [*NEW[0], "kuingia", "xqzvw"]
    offered = {to for found in translator.rank(words, 100) for to, _ in found}
    assert offered and offered <= set(bantu().target.vocabulary)


def test_a_few_seeds_are_each_guessed_by_a_model_that_was_not_told_them():
    known = evidence_of(bantu().source, bantu().target, (), PAIRS[:SEEDS])
    shuffled = dict(zip(dict(PAIRS[:SEEDS]), bantu().targets[SEEDS - 1 :: -1], strict=True))
    noise = evidence_of(bantu().source, bantu().target, (), tuple(shuffled.items()))
    for evidence, answers, shares in (known, dict(PAIRS), (0.8, 1)), (noise, shuffled, (0, 0.1)):
        guesses = fitted(evidence).withheld_guesses
        right = np.mean([found[0][0] == answers[word] for word, found in guesses.items()])
        assert len(guesses) == SEEDS and shares[0] <= right <= shares[1]


def test_what_is_rejected_for_a_lemma_is_rejected_for_its_forms(translator, monkeypatch):
    source = bantu().source.vocabulary
    lemma = source[translator.model.source.morphology.lemmas[source.find(NEW[0][0])]]
    form = next(word for word in source if word != lemma and word.endswith(lemma[-5:]))
    assert translator.rank([form], 1)[0][0][0] == NEW[1][0]
    verdict = Pair(lemma, NEW[1][0], Origin.REJECTED)
    monkeypatch.setattr(translator, "lexicon", translator.lexicon.overruled_by([verdict]))
    assert NEW[1][0] not in dict(translator.rank([form], 100)[0])


def test_a_large_dictionary_with_few_words_in_the_text_anchors_nothing():
    large = Dictionary((*PAIRS, *((f"absent{n}", "x") for n in range(4000))))
    assert reranking().withhold(large)[0].pairs
    assert not reranking().withhold(large.counted(bantu().source.vocabulary))[0].pairs
