"""The search view: one input, each unit that is tried and reset in turn, and what the winner learns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from csnc.art.layer import OUTLIER
from csnc.art.replay import Moment
from csnc.base.arrays import Floats
from csnc.base.diagnostics import plural
from csnc.views.figures.art.lesson import Lesson, settings
from csnc.views.figures.art.slide import HIGH, LARGE, SMALL, WIDE, Box, ColumnNames, Slide, shares
from csnc.views.figures.style import INHIBIT, INK, MUTED, STRONG, SUPPORT, shorten

MOST_TRIALS = 5  # A longer search is drawn as its first trials and its last.
RESONANT = STRONG[2]


class Stage(NamedTuple):
    """The input, a trial, or the end. Patterns run from 0 to 1, and `passed` is x."""

    heading: str
    note: str = ""
    pattern: Floats | None = None
    passed: Floats | None = None
    test: str = ""
    verdict: str = ""
    colour: str = SUPPORT


def draw_search(slide: Slide, lesson: Lesson, moment: Moment, whose: str) -> Figure:
    caption = f"{settings(lesson.model)}: the search for {shorten(whose, 60)}{lesson.about_bitmaps}"
    (_across if lesson.shape else _down)(slide, lesson, caption, _stages(lesson, moment))
    return slide.figure


def _stages(lesson: Lesson, moment: Moment) -> list[Stage]:
    step = moment.step
    darkest = 1 if lesson.is_binary else max(moment.top_down.max(), step.top_down.max(initial=0)) or 1
    size = f"|s| = {step.pattern.sum():.0f}" if lesson.is_binary else ""
    trials = []
    for turn, (unit, match, resonates) in enumerate(step.trials if step.pattern.any() else []):
        passed = None if step.passed is None else step.passed[turn].astype(np.float64)
        test = _test(match, step.vigilance, resonates)
        if passed is not None:
            test = f"{passed.sum():.0f}/{step.pattern.sum():.0f} = {test}"
        note = f"y = {step.inputs[unit]:.3g}{', unused' if unit == step.committed else ''}"
        verdict = "resonance" if resonates else "reset"
        trials.append(Stage(f"try unit {unit}", note, moment.top_down[unit] / darkest, passed, test, verdict))
    if len(trials) > MOST_TRIALS:
        trials[MOST_TRIALS - 2 : -1] = [Stage("\u2026", plural(len(trials) - MOST_TRIALS + 1, "more reset"))]
    if not step.pattern.any():
        note = "rows of zeros\nshare a cluster"
    elif step.trials[-1].resonates:
        note = "a new cluster" if step.winner == step.committed else "its new t"
    elif step.lowered is not None:
        note = f"vigilance falls\nto {step.lowered:.4g}"
    else:
        note = "no unit is left" if step.winner == OUTLIER else "an added cluster"
    if step.winner == OUTLIER:
        end = Stage("an outlier", note)
    else:
        end = Stage(f"{step.winner} learns", note, step.top_down / darkest)
    return [Stage("input s", size, shares(step.pattern), colour=INK), *trials, end]


def _test(match: float, vigilance: float, resonates: bool) -> str:
    """With enough digits that a reset does not seem to have met the vigilance."""
    digits = 2
    while digits < 12 and (round(match, digits) >= round(vigilance, 6)) != resonates:
        digits += 1
    return f"{round(match, digits):.12g} {'≥' if resonates else '<'} {vigilance:.6g}"


def _patterns(
    slide: Slide, cells_of: Callable[[Floats], Floats], stage: Stage, s: Floats, box: Box, drop: float
) -> None:
    """A stage's pattern in the box, and any x below it, with the 1s of s that it lacks crossed out."""
    if stage.pattern is not None:
        slide.cells(box, cells_of(stage.pattern), stage.colour)
    if stage.passed is not None:
        lost = cells_of(s - stage.passed) > 0
        slide.cells((box[0], box[1] + drop, *box[2:]), cells_of(stage.passed), lost=lost)


def _verdict(slide: Slide, x: float, y: float, stage: Stage, room: float, **style: str) -> None:
    colour = INHIBIT if stage.verdict == "reset" else RESONANT
    slide.text(x, y, stage.verdict, LARGE, room, color=colour, weight="bold", **style)


def _across(slide: Slide, lesson: Lesson, caption: str, stages: list[Stage]) -> None:
    """Bitmaps, with the search going from left to right."""
    s, gap, head, tiers = stages[0].pattern, 0.45, 0.8, 2 if lesson.is_binary else 1
    assert s is not None
    width = min(WIDE / len(stages) - gap, (HIGH - head - 1.2) / 2 * lesson.aspect, 2.6)
    height, step = width / lesson.aspect, max(width + gap, min(WIDE / len(stages), 1.9))
    drop = height + 0.25
    foot = head + tiers * drop
    slide.open(caption, step * len(stages), foot + 0.65)
    for place, stage in enumerate(stages):
        x, room = (place + 0.5) * step, step - 0.1
        slide.text(x, 0.12, stage.heading, LARGE, room, weight="bold")
        slide.text(x, 0.5, stage.note, SMALL, room, color=MUTED)
        _patterns(slide, lesson.bitmap, stage, s, (x - width / 2, head, width, height), drop)
        slide.text(x, foot + 0.05, stage.test, SMALL, room)
        _verdict(slide, x, foot + 0.42, stage, room)
        if place:
            slide.arrow((place * step - 0.15, head + height / 2), (place * step + 0.15, head + height / 2))
    if len(stages) > 2:
        edge = 1.5 * step - width / 2 - 0.2
        if lesson.is_binary:
            key = "above: its\nprototype t\n\nhere:\nx = s AND t"
            slide.text(edge, head + drop + height / 2, key, room=edge, ha="right", color=MUTED)
        slide.text(step - 0.1, foot + 0.05, _match(lesson), room=step - 0.1, ha="right", color=MUTED)


def _down(slide: Slide, lesson: Lesson, caption: str, stages: list[Stage]) -> None:
    """Strips of cells, with the search going from top to bottom."""
    s, left, right = stages[0].pattern, 2.1, 2.2
    assert s is not None
    columns, shown, note = lesson.columns(s + np.mean([e.pattern for e in stages if e.pattern is not None], axis=0))
    width = min(WIDE - left - right, 0.75 * len(columns))
    names, strips = ColumnNames(shown, width), [1 if stage.passed is None else 2 for stage in stages]
    drop = float(np.clip((HIGH - names.height - 0.3 * len(stages)) / sum(strips), 0.24, 0.55))
    tops = np.cumsum([0, *(count * drop + 0.3 for count in strips)])
    slide.open(caption + note, left + width + right, tops[-1] - 0.3 + names.height)
    for stage, top, count in zip(stages, tops[:-1], strips, strict=True):
        middle, beside = top + count * drop / 2, left + width + 0.2
        slide.text(0, middle - 0.12, stage.heading, LARGE, left - 0.4, ha="left", weight="bold")
        slide.text(0, middle + 0.14, stage.note.replace("\n", " "), SMALL, left - 0.35, ha="left", color=MUTED)
        _patterns(slide, lambda pattern: pattern[None, columns], stage, s, (left, top, width, drop), drop)
        if stage.pattern is not None:
            for tier, letter in enumerate("s" if stage is stages[0] else "tx"[:count]):
                slide.text(left - 0.15, top + (tier + 0.5) * drop, letter, style="italic")
        slide.text(beside, middle - 0.12, stage.test, SMALL, right - 0.2, ha="left")
        _verdict(slide, beside, middle + 0.14, stage, right, ha="left")
    if len(stages) > 2:
        key = f"x = s AND t\n{_match(lesson)}" if lesson.is_binary else _match(lesson)
        slide.text(left + width + 0.2, drop / 2, key, ha="left", color=MUTED)
    names.write(slide, left, tops[-1] - 0.3)


def _match(lesson: Lesson) -> str:
    return "match |x| / |s|" if lesson.is_binary else "match |r|"
