"""Python and the command give the same answers, and the same refusals."""

import inspect
import json
import re
import typing
from datetime import date
from pathlib import Path
from typing import Any, Literal

import pytest

import blockshift
from blockshift._calls import python_name

CALLS = [
    ("analyze contacts.csv --seed 3", {"seed": 3}),
    (
        "detect contacts.csv -k 4 --kinds membership,ties --from 2024-02-05 --no-early-stop",
        {
            "k": 4,
            "kinds": ["membership", "ties"],
            "from_": "2024-02-05",
            "no_early_stop": True,
        },
    ),
    ("detect recording.csv --samples", {"samples": True, "directed": False, "window": None}),
    (
        "outliers contacts.csv --columns time=1,source=2,target=3",
        {"columns": {"time": 1, "source": 2, "target": 3}},
    ),
    (
        "analyze contacts.csv --at 2024-03-04 2024-04-29 --independent",
        {"at": ["2024-03-04", date(2024, 4, 29)], "independent": True},
    ),
    ("trend contacts.csv --bin 2w --threads 1", {"bin": "2w", "threads": 2}),
    ("communities contacts.csv --truth contacts-truth.csv", {"truth": Path("contacts-truth.csv")}),
    (
        "compare cohort.csv --manifest --samples --adjust motion",
        {"manifest": True, "samples": True, "adjust": "motion"},
    ),
]


def contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(("line", "options"), CALLS)
def test_the_json_and_the_files_are_the_same(command: Any, tmp_path: Path, line: str, options: Any) -> None:
    job, path = line.split()[:2]
    result = getattr(blockshift, job)(path, **options)
    result.save(tmp_path / "python")
    assert result.to_dict() == json.loads(command(f"{line} --json --out {tmp_path}/command").stdout)
    assert contents(tmp_path / "python") == contents(tmp_path / "command")


def test_reading_is_inspecting(command: Any) -> None:
    assert str(blockshift.read("contacts.csv")) == command("inspect contacts.csv").stdout.rstrip()


def test_simulations_are_the_same(command: Any, tmp_path: Path) -> None:
    simulation = blockshift.simulate(nodes=40, moves={5: 4, 9: 6}, outliers=[2], seed=7)
    simulation.save(tmp_path / "a.csv")
    printed = command(
        f"simulate --nodes 40 --moves 5:4,9:6 --outliers 2 --seed 7 --json --out {tmp_path}/b.csv"
    )
    assert simulation.to_dict() == json.loads(printed.stdout)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("absent.csv", {}, "absent.csv: No such file"),
        ("contacts.csv --level 2", {"level": 2}, "`level`"),
        ("contacts.csv -k 500", {"k": 500}, "500"),
        ("contacts.csv --top 1", {"top": 1}, "`top`"),
        ("contacts.csv --method best", {"method": "best"}, 'invalid value "best" for `method`.*"scan"'),
        ("contacts.csv --min-segmnt", {"min_segmnt": None}, 'no option "min_segmnt"[^$]*`min_segment`'),
        ("contacts.csv --directed=2", {"directed": 2}, "2 for directed"),
        ("contacts.csv --search seeded --window 3", {"search": "seeded", "window": 3}, "window"),
    ],
)
def test_both_refuse_in_their_own_words(command: Any, line: str, options: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message) as refusal:
        blockshift.detect(line.split()[0], **options)
    assert "--" not in str(refusal.value)
    printed = command(f"detect {line}")
    assert printed.returncode in (1, 2) and not re.search("`(?!blockshift )[a-z]", printed.stderr)


JOBS = [
    "read",
    "analyze",
    "detect",
    "outliers",
    "trend",
    "communities",
    "compare",
    "simulate",
    "score_permutations",
]


def choices(declared: Any) -> set[str]:
    if typing.get_origin(declared) is Literal:
        return set(typing.get_args(declared))
    return {choice for part in typing.get_args(declared) for choice in choices(part)}


@pytest.mark.parametrize("job", JOBS)
def test_the_typed_keywords_are_the_commands_options(job: str) -> None:
    function = getattr(blockshift, job)
    typed = typing.get_type_hints(typing.get_args(function.__annotations__["options"])[0])
    defined = {python_name(name): text for name, text in blockshift._core.describe_options(job)}
    assert set(typed) - set(blockshift.options.Design.__annotations__) == set(defined)
    for name, text in defined.items():
        if values := re.search(r"\[values: (.*?)\]", text):
            assert choices(typed[name]) == set(values[1].split(", ")), name
    assert set(typed) < set(inspect.signature(function).parameters)


def test_docstrings_list_the_options_with_their_defaults() -> None:
    assert "min_segment: The fewest" in str(blockshift.detect.__doc__)
    assert "[default: 999]" in str(blockshift.trend.__doc__)
    assert "snapshots:" in str(blockshift.simulate.__doc__)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_know_the_options(command: Any, shell: str) -> None:
    assert "min-segment" in command(f"completions {shell}").stdout


def test_messages_name_options_as_keywords() -> None:
    message = 'raise `min_segment`, or give `k=3`, `samples`, `from=2024-01` or `columns=time=1` to "`k`"'
    assert blockshift._core.with_keywords(message) == (
        'raise `min_segment`, or give k=3, samples=True, from_="2024-01" or columns="time=1" to "`k`"'
    )
