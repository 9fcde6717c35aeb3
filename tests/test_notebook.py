from base64 import b64decode
from html.parser import HTMLParser

import pytest

import csnc
from csnc.views.web.notebook import families_html, problem_html, result_html


class Card(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = {}, ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] = dict(attributes)

    def handle_data(self, data):
        self.text += data


def cards(text):
    problem = csnc.compile(text)
    result = problem.solve(seed=1)
    return map(Card, (problem_html(problem.network), result_html(result), families_html(result.cluster())))


@pytest.mark.parametrize("text", ["", "hypothesis a require a require not a", "hypothesis a, b support a, b"])
def test_each_has_a_picture(text):
    for card in cards(text):
        assert b64decode(card.tags["img"]["src"].partition(",")[2]).startswith(b"\x89PNG")


def test_names_stay_text():
    for card in cards('hypothesis x[{"<script>", "$x^$"}] exactly 1 of x[*] require x["<script>"]'):
        assert "script" not in card.tags
        assert "<script>" in card.text


def test_jupyter_finds_each_display():
    result = csnc.compile("hypothesis a, b exactly 1 of a, b").solve(cluster=True, seed=1)
    for shown in (result.problem, result, result.clusters):
        assert shown._repr_html_().startswith("<")
