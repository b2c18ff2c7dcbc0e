"""Transliteration from scripts whose signs are syllables or words."""

from itertools import product

import numpy as np
import pytest
from anyascii import anyascii

from gri.core.arrays import open_fields, save_fields
from gri.induction.transliteration.kernels import Beam
from gri.induction.transliteration.settings import TransliterationSettings
from gri.induction.transliteration.spelling import search
from gri.induction.transliteration.training import fit_transliterator
from gri.induction.transliteration.transliterator import Transliterator
from gri.language.spellings import Spellings

BEAM = Beam(64, 5e-4, 1e-5, 0.7, 100.0)
# Their readings in Japanese surnames, none of which is like the Mandarin.
READINGS = "yama kawa ta naka mura moto shima saki hara no matsu taka o ki ishi fuji"
SURNAMES = dict(zip("山川田中村本島崎原野松高大木石藤", READINGS.split(), strict=True))
MEANINGS = {"学生": "student", "電話": "telephone", "政府": "government", "天気": "weather"}


def names(readings, size=2):
    pairs = [
        ("".join(signs), "".join(map(readings.get, signs)))
        for signs in product(readings, repeat=size)
    ]
    return [pairs[n] for n in np.random.default_rng(0).permutation(len(pairs))]


def fit(pairs):
    # As in a real vocabulary, most of the target's words are not spelt as these are.
    letters = np.random.default_rng(0).choice([*"abcdefghijklmnopqrstuvwxyz"], (5000, 7))
    language = Spellings.of([*map("".join, letters)]).trigrams
    words, settings = [word for word, _ in pairs], TransliterationSettings()
    return fit_transliterator(pairs, language, words, settings, seed=0)


def right(transliterator, pairs):
    read = transliterator.read([word for word, _ in pairs]).likeliest()
    return np.mean([guess == answer for guess, (_, answer) in zip(read, pairs, strict=True)])


@pytest.fixture(scope="module")
def japanese():
    return fit([*names(SURNAMES)[:150], *MEANINGS.items()])


def test_word_signs_are_read_as_the_seeds_read_them(japanese):
    assert right(japanese, names(SURNAMES)[150:]) > 0.9
    assert not set("".join(MEANINGS)) & set(japanese.signs)


def test_a_sign_that_no_seed_has_may_have_any_reading(japanese):
    targets = Spellings.of(["weather", "takata", "yamashima"])
    assert search(targets, japanese.read(["山嶋"]), 1, BEAM).tolist() == [[2]]


def test_chinese_keeps_its_usual_romanisation():
    chinese = fit(names({sign: anyascii(sign).lower() for sign in SURNAMES})[:150])
    assert not chinese.signs
    assert chinese.read(["北京"]).likeliest() == ["beijing"]


@pytest.mark.parametrize(
    ("syllables", "unseen", "expected"),
    [
        ("ラリルカキクコマミムモ", "ロ", "lo"),
        ("ራሪሩካኪኩኮማሚሙሞ", "ሮ", "lo"),
        ("라리루가기구고마미무모", "로", "lo"),
    ],
)
def test_what_is_learnt_of_a_consonant_serves_a_syllable_that_no_seed_has(
    syllables, unseen, expected
):
    readings = {sign: anyascii(sign).lower().replace("r", "l") for sign in syllables}
    learnt = fit(names(readings, 3)[:200])
    last = syllables[-1]
    assert learnt.read([unseen + last]).likeliest() == [expected + readings[last]]


def test_readings_are_stored(japanese, tmp_path):
    save_fields(tmp_path, 1, japanese)
    assert open_fields(tmp_path, 1, Transliterator).read(["山川"]).likeliest() == ["yamakawa"]
