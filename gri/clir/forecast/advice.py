"""One query's forecast in a sentence, with its reason and what to try."""

from gri.clir.forecast.chance import fitted_for
from gri.clir.forecast.predictors import predictors, query_words
from gri.clir.search.searcher import Search, Searcher
from gri.clir.search.translation import QueryTranslator

LIKELY, UNLIKELY = 0.7, 0.4  # chances of a hit
SURE = 0.25  # a translation's probability
ATTESTED = 0.5  # of the query's letters


def advice(
    searcher: Searcher, text: str, search: Search, translator: QueryTranslator | None
) -> str | None:
    """None if there is no forecast for this kind of search, or nothing was found."""
    if not len(search.hits.scores) or not (model := fitted_for(searcher, translator)):
        return None
    values = predictors(searcher, text, search, names={*model.weights, "attested"})
    chance = float(model.predict(values))
    if chance >= LIKELY:
        return f"Probably found (a chance of {chance:.2f})."
    opening = "Perhaps found" if chance >= UNLIKELY else "Probably not found"
    words = query_words(searcher, text, search)
    doubtful = [word.source for word in words if word.confidence < SURE]
    if values["attested"] < ATTESTED:
        reason = "most of these words are unknown. Check the query's language and its spelling"
    elif doubtful:
        lack = "has no sure translation" if translator else "is in no document"
        reason = f"{max(doubtful, key=len)} {lack}. Try another word for it"
    elif len(words) > 1:
        reason = "no document stands out for the whole query. Try its rarest words alone"
    else:
        reason = "no document stands out for this word. Add a rarer one"
    return f"{opening} (a chance of {chance:.2f}): {reason}."
