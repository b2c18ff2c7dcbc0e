import matplotlib
from matplotlib.figure import Figure

from gri.core.pages import STYLE, inline_svg, number


def test_words_in_a_figure_stay_text():
    with matplotlib.rc_context(STYLE):
        figure = Figure()
        figure.subplots().set_title("<script> $x^$ தமிழ்")
    svg = inline_svg(figure)
    assert svg.startswith("<svg")
    assert "&lt;script&gt; $x^$ தமிழ்" in svg
    assert "http" not in svg


def test_numbers_in_tables():
    assert [number(x, 2) for x in (-0.001, -1, float("nan"), None)] == ["0.00", "−1.00", "–", "–"]
