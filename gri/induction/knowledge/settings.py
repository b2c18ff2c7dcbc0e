"""The numbers that several candidate sources and feature groups depend on."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gri.induction.tuning import Share, Tuned


class KnowledgeSettings(Tuned):
    hub_words: PositiveInt = 20_000  # source words that measure hubness; rarer vectors are noisy
    rarity: NonNegativeFloat = 0.12  # rare words are so many that some are near any query
    common_words: PositiveInt = 10_000  # the target rank from which `rarity` starts to tell
    rank_offset: PositiveFloat = 100  # added to a rank, as the first few words differ little
    rare_letter: Share = 1e-3  # a letter in fewer of a language's words is not of its alphabet
    trigram_smoothing: PositiveFloat = 5  # counts that target letter trigrams borrow from bigrams
    native_words: NonNegativeInt = 500  # the commonest are not translated by their spelling,
    native_letters: PositiveInt = 3  # if they are this short: few such words are among the seeds

    stem_letters: PositiveInt = 24  # the rest of a longer word is not compared
    shortest_stem: PositiveInt = 3  # unrelated words often share fewer letters
    relatives: PositiveInt = 10  # words of the same beginning that may be forms of a word
    pooling_power: PositiveFloat = 4  # of kinship, so that only close forms lend their vectors

    forms: PositiveInt = 5  # kept for each target word: about an English verb's paradigm
    form_kinship: Share = 0.6  # a form shares more than this of the spelling
    form_cosine: float = 0.2  # and is used alike, which `car` and `care` are not
    form_rarity: NonNegativeFloat = 0.05  # times the log rank: common forms go before misspellings

    precedents_by_stem: PositiveInt = 8  # known pairs whose word begins like the query
    precedents_by_meaning: PositiveInt = 8  # and whose word has a near vector


class EncoderSettings(Tuned):
    batch: PositiveInt = 128  # pairs, each of which is a negative for the others
    rate: PositiveFloat = 1e-4  # above BERT's usual, as there are only some dozens of steps
    temperature: PositiveFloat = 0.05  # of InfoNCE, as is usual for sentence encoders
    tokens: PositiveInt = 12  # the rest of a longer word is cut off
    # The share of withheld words that it must match with their translations, or it is left out.
    # Chance is under 0.01.
    least_matched: NonNegativeFloat = 0.05
    pooler: bool = (
        False  # take the model's own pooled output, as a sentence encoder's is made to be
    )
