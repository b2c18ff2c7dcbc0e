"""The numbers by which transliteration is learnt."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from gri.core.options import Hyperparameters, Share


class TransliterationSettings(Hyperparameters):
    alignment_rounds: PositiveInt = 8  # of EM, which settles fast as it starts from romanisation
    share_alike: Share = 0.3  # EM's first guess at the share of pairs that are spelt alike
    discount: NonNegativeFloat = 0.7  # taken off every count, so that no pair can explain itself
    prior_counts: PositiveFloat = 5  # the prior's weight: a few loanwords overrule it
    # Half of the prior is on a letter's usual sound, and half on any 0, 1, 2 or 3 letters.
    prior_of_usual_sound: Share = 0.5
    prior_by_size: tuple[Share, Share, Share, Share] = (0.1, 0.25, 0.12, 0.03)

    # Scripts whose signs are syllables or words get rules of their own. Alphabets are not affected.
    sign_rounds: PositiveInt = 12  # of EM for the readings of word signs, which starts from nothing
    sign_discount: NonNegativeFloat = 1  # a whole count, since any one pair fits some readings
    sign_prior_counts: PositiveFloat = 2  # the weight, for one sign, of the readings of all

    reach: PositiveInt = 3  # letters that are read to each side: enough to see an ending
    units: PositiveInt = 128  # about as many as there are runs of target letters to tell apart
    batch: PositiveInt = 128  # letters; there are few, and so steps must be small
    epochs: PositiveInt = 10
    least_steps: PositiveInt = 400  # few pairs get more epochs, or nothing would be learnt
    most_epochs: PositiveInt = 100  # but not so many that they are learnt by heart
    most_steps: PositiveInt = 500  # many pairs get larger batches, as a step costs much the same
    rate: PositiveFloat = 0.02  # Adam's, falling to 0; high, as training is short
    decay: NonNegativeFloat = 1e-4  # of the weights, since some alignments are wrong
    stray: Share = 0.01  # shared by any one letter or none, so that no spelling is impossible
