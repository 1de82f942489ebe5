"""From takes to a data set: cut, labelled, and with one spelling of each word."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.skeletons.finding.name_words import label_from_name
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.normalising.alike import Take
from crispgraph.formats.skeletons.normalising.cutting import (
    LONG_IN_WINDOWS,
    cut,
    into_windows,
    spans_of,
    usual_window,
)
from crispgraph.formats.skeletons.options import Reading
from crispgraph.formats.words import usual_spellings
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.dataset import Dataset, Recording, Span


class Loaded(NamedTuple):
    """Takes that are alike, and the reading with the options that it has worked out."""

    takes: list[Take]
    layout: Layout
    reading: Reading


def settle(takes: Sequence[object], reading: Reading) -> None:
    """Stop if anything is broken. Call it once nothing more can go wrong with the takes."""
    reading.log.settle(reading.options.skip_broken and bool(takes))
    if not takes:
        raise InputError(" ".join(["There are no clips to read.", *reading.log.notes]))


def labelled_dataset(loaded: Loaded) -> Dataset:
    """The takes, cut at their marks or into windows. The clips are views of their values."""
    takes, layout, (options, expect, log) = loaded
    recordings = []
    if untrimmed := any(take.marks is not None for take in takes):
        spans = [spans_of(take, log) for take in takes]
        recordings = whole_recordings(loaded, spans)
        takes = [cut(take, span) for take, own in zip(takes, spans, strict=True) for span in own]
    takes = _labelled(takes, log)
    settle(takes, loaded.reading)
    if expect is None:
        if window := usual_window(takes) if options.window is None else options.window:
            takes, options = into_windows(takes, window, True, log), replace(options, window=window)
    elif window := options.window or 0:
        long = [take for take in takes if len(take.values) >= window * LONG_IN_WINDOWS]
        short = [take for take in takes if len(take.values) < window * LONG_IN_WINDOWS]
        takes = short + into_windows(long, window, False, log) if long else short
    data = as_dataset(Loaded(takes, layout, Reading(options, expect, log)))
    return replace(data, untrimmed=untrimmed, recordings=recordings)


def whole_recordings(loaded: Loaded, spans: list[list[Span]]) -> list[Recording]:
    spelling = _spellings([span.label for own in spans for span in own], loaded.reading.log)
    spelled = [[span._replace(label=spelling[span.label]) for span in own] for own in spans]
    return [
        Recording(
            Clip(t.values, loaded.layout, t.times), t.times, own, t.source, t.subject, t.split
        )
        for t, own in zip(loaded.takes, spelled, strict=True)
    ]


def _labelled(takes: list[Take], log: Log) -> list[Take]:
    if blank := [take.source for take in takes if take.label == ""]:
        log.notes.append(f"Left out {len(blank)} stretches that have no label: {listed(blank)}.")
    if unnamed := next((take.source for take in takes if take.label is None), None):
        label = label_from_name(unnamed)
        log.notes.append(f"Without class folders, labels come from names: {unnamed} is {label!r}.")
    takes = [take for take in takes if take.label != ""]
    labels = [take.label or label_from_name(take.source) for take in takes]
    spelling = _spellings(labels, log)
    return [
        take if take.label == label else take._replace(label=label)
        for take, label in zip(takes, map(spelling.get, labels), strict=True)
    ]


def _spellings(words: list[str], log: Log) -> dict[str, str]:
    """`Wave` and `wave` are one word, spelled the commoner way."""
    spelling = usual_spellings(words)
    log.notes += [
        f"{word!r} is read as {same!r}." for word, same in spelling.items() if word != same
    ]
    return spelling


def as_dataset(loaded: Loaded) -> Dataset:
    takes, layout, (options, _, log) = loaded
    subjects = [take.subject for take in takes if take.subject]
    if 0 < len(subjects) < len(takes):
        log.notes.append("Only some clips have a subject, so subjects are not used.")
    spelling = _spellings(subjects, log)
    times = [take.times for take in takes if take.times is not None]
    return Dataset(
        clips=[Clip(take.values, layout, take.times) for take in takes],
        labels=[take.label or "" for take in takes],
        sources=[take.source for take in takes],
        subjects=[spelling[name] for name in subjects] if len(subjects) == len(takes) else None,
        layout=layout,
        times=times if len(times) == len(takes) else None,
        splits=[take.split or "train" for take in takes] if any(t.split for t in takes) else None,
        notes=list(dict.fromkeys(log.notes)),
        reading=options.to_dict(),
    )
