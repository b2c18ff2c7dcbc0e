"""The features' weights, which `experiments/glossary/phrases.py` fits on Ukrainian and Arabic.

Most seed dictionaries have no phrases to fit them on. Those that do adjust `OF_PHRASE`.
"""

from gri.induction.phrases.choice import Weights

# For the candidates of a phrase, in `whole.py`.
OF_PHRASE: Weights = {
    "bias": -3.36,
    "parts": 0.66,
    "translated": 0.65,
    "lost": -3.55,
    "added": -1.16,
    "seeded": 0.3,
    "claimed": -0.98,
    "forms": -0.54,
    "order": 0.41,
    "word": 2.71,
    "word_translated": 0.47,
    "compound": 1.69,
    "compound_count": 0.65,
    "new_compound": -2.6,
    "unattested": 0.74,
    "unattested_joints": -0.95,
    "spelling_share": 0.42,
    "count": 0.52,
    "cohesion": 0.33,
    "begins_with_function_word": -1.13,
    "ends_with_function_word": -1.36,
    "words": -0.82,
    "capitals": -0.71,
    "inflected": -1.94,
    "inflected_last": -0.91,
    "fixed": 0.1,
    "word_certainty": -0.99,
    "word_cosine": 3.94,
    "word_company": 1.74,
    "word_margin": 4.11,
    "phrase_cosine": 2.02,
}

# For the phrases that a word may translate to, in `expansions.py`.
OF_WORD: Weights = {
    "count": 0.06,
    "cohesion": 0.14,
    "begins_with_function_word": -0.79,
    "ends_with_function_word": -1.09,
    "words": -0.18,
    "capitals": -0.11,
    "inflected": -0.43,
    "inflected_last": -0.01,
    "content": -1.54,
    "share": 0.71,
    "bias": -1.78,
    "cosine": 1.98,
    "anchor": 0.61,
    "best_word": -0.98,
}
