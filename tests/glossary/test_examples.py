from gri.data.vocabulary import Vocabulary
from gri.glossary import materials
from gri.glossary.examples import LONGEST, find_examples
from gri.glossary.materials import Text
from gri.text.normalizer import Normalizer

GOOD = "The cat sat on the old mat."
WORDS = Vocabulary(["the", "on", "a", "cat", "sat", "old", "mat", "dog", "ran"])


def test_the_best_whole_sentence_is_taken_out_of_its_paragraph():
    lines = ["cat", "The cat (1990) sat on the old mat.", f"A dog ran. {GOOD} A concatenation ran."]
    found = find_examples(["cat", "Dog", "nation", ""], ["\n".join(lines)], WORDS)
    assert found == {"cat": GOOD, "Dog": "A dog ran."}


def test_a_phrase_needs_its_words_in_a_row():
    text = f"The old dog sat on a mat.\n{GOOD}\n"
    assert find_examples(["old mat", "mat old"], [text], WORDS) == {"old mat": GOOD}


def test_reading_stops_once_every_term_has_a_good_sentence():
    blocks = iter([f"{GOOD}\n"] * 100)
    assert find_examples(["cat"], blocks, WORDS) == {"cat": GOOD}
    assert len(list(blocks)) > 90


def test_a_sentence_is_whole_where_a_block_ends_inside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(materials, "BLOCK", 40)
    (path := tmp_path / "text.txt").write_text(f"A dog ran on the old mat.\n{GOOD}\n" * 2)
    assert find_examples(["cat"], Text(path).blocks(), WORDS) == {"cat": GOOD}


def test_text_without_sentence_ends_gives_a_short_stretch():
    (found,) = find_examples(["cat"], ["dog " * 500 + "cat" + " ran" * 500], WORDS).values()
    assert "cat" in found.split() and len(found) <= LONGEST


def test_a_sentence_is_shown_as_it_was_written():
    japanese = Vocabulary(["京都"], Normalizer("ja"))
    found = find_examples(["京都"], ["雨が降る。私は京都に住んでいます。\n"], japanese)
    assert found == {"京都": "私は京都に住んでいます。"}
    arabic = Vocabulary(["كتاب"], Normalizer("ar"))
    assert find_examples(["كتاب"], ["هذا كِتَابٌ.\n"], arabic) == {"كتاب": "هذا كِتَابٌ."}


def test_a_name_or_an_abbreviation_makes_a_worse_example():
    text = f"The old Cat sat on a mat.\nThe cat sat on the old mat a.\n{GOOD}\n"
    assert find_examples(["cat"], [text], WORDS) == {"cat": GOOD}
