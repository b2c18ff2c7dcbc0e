import pytest
import torch

from gri.data.dictionary import Dictionary
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.evaluation.scores import Outcome, calibration, compare_with_gold, score, summarize
from gri.formats.lexicon import read_lexicon
from gri.induction.listing import write_lexicon
from gri.induction.retrieval import CosineTranslator, CslsTranslator, Translator
from gri.induction.space import SharedSpace


def space(source, target):
    """Word i of each side is the i-th axis."""
    sides = (Vectors(Vocabulary(words), torch.eye(len(words))) for words in (source, target))
    return SharedSpace.of_mapped(*sides)


def test_scores_of_a_worked_example():
    gold = {"a": ["x", "y"], "b": ["z"], "c": ["x"], "unknown": ["x"], "d": ["unknown"]}
    ranked = [[(word, 0) for word in words] for words in ("yx", "xyz", "yz", "", "x")]
    assert summarize(
        compare_with_gold(gold, ranked, Vocabulary("abcd"), Vocabulary("xyz"))
    ) == pytest.approx(
        {
            "p1": 1 / 3,
            "p5": 2 / 3,
            "p10": 2 / 3,
            "mrr": 4 / 9,
            "p1_all": 0.2,
            "covered": 3,
            "total": 5,
        }
    )


def test_a_right_answer_for_an_uncovered_word_counts_only_over_all_words():
    outcomes = compare_with_gold(
        {"a": ["y"], "new": ["x"]}, [[("x", 0)]] * 2, Vocabulary("a"), Vocabulary("xy")
    )
    scores = summarize(outcomes)
    assert (scores["p1"], scores["p1_all"], scores["covered"]) == (0, 0.5, 1)


def test_csls_passes_over_a_hub_that_cosine_takes():
    source = Vectors(Vocabulary("a"), torch.tensor([[0.8, 0.6]]))
    target = Vectors(Vocabulary(["hub", "right"]), torch.eye(2))
    translator = CslsTranslator(
        SharedSpace(source, target, hubness=torch.tensor([0.9, 0.1]).numpy())
    )
    scores, _ = score(translator, Dictionary((("a", "right"),)))
    assert (scores["p1"], scores["p1_csls"], scores["p1_nn"]) == (1, 1, 0)
    assert translator.rank(["A"], 1) == [[("right", pytest.approx(2 * 0.6 - 0.1))]]


@pytest.mark.parametrize("kind", [CslsTranslator, CosineTranslator])
def test_a_stored_translator_answers_as_before(tmp_path, kind):
    translator = kind(space(["кіт", "пес"], ["cat", "dog"]))
    translator.save(tmp_path)
    words = ["пес", "миша", "Кіт"]
    assert Translator.load(tmp_path).rank(words, 2) == translator.rank(words, 2)
    assert [len(found) for found in translator.rank(words, 5)] == [2, 0, 2]


def test_formulas_stay_text_in_the_lexicon_and_read_back(tmp_path):
    path = tmp_path / "lexicon.tsv"
    write_lexicon(path, CosineTranslator(space(["=1+1", '"', "null"], ["@a", "-", "b"])), k=1)
    cells = [cell for line in path.read_text().splitlines() for cell in line.split("\t")]
    assert not [cell for cell in cells if cell[0] in '=+-@"']
    assert read_lexicon(path) == {"=1+1": [("@a", 1)], '"': [("-", 1)], "null": [("b", 1)]}


def test_calibration_counts_a_word_without_an_answer_as_a_miss_at_zero():
    firsts = [(1.0, 1), (0.9, 2), (0.8, 1), (0.25, None), (0.05, 1)]
    outcomes = [Outcome("a", ["x"], [("y", stated)], True, rank) for stated, rank in firsts]
    outcomes.append(Outcome("b", ["x"], [], False, None))
    gaps = abs(1.9 - 1) + abs(0.8 - 1) + abs(0.25 - 0) + abs(0.05 - 1)
    expected = {"calibration_error": gaps / 6, "sure": 3, "sure_right": 2}
    assert calibration(outcomes) == pytest.approx(expected)
