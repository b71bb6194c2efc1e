"""The code grader, on the update that another site's grader lets through when it is broken: Adam."""

import sys

import numpy as np
import pytest

from nnlib.exercises import CodeExercise

RIGHT = """def adam(theta, g, M, G, t):
    M = 0.9 * M + 0.1 * g
    G = 0.999 * G + 0.001 * g**2
    step = (M / (1 - 0.9**t)) / np.sqrt(G / (1 - 0.999**t))
    return theta - 0.01 * step, M, G
"""
LOOPS = """import math
def adam(theta, g, M, G, t):
    for i in range(len(g)):
        M[i] += (g[i] - M[i]) / 10
        G[i] += (g[i] ** 2 - G[i]) / 1000
        theta[i] -= 0.01 * M[i] * math.sqrt(1 - 0.999**t) / (1 - 0.9**t) / math.sqrt(G[i])
    return [list(theta), tuple(M), G]
"""
UNCORRECTED = RIGHT.replace("0.9**t", "0").replace("0.999**t", "0")


def function(source):
    namespace = {"np": np}
    exec(compile(source, "<cell>", "exec"), namespace)
    return namespace["adam"]


def steps(rng):
    yield np.ones(1), np.array([2.0]), np.zeros(1), np.zeros(1), 1
    yield *rng.normal(size=(3, 3)), rng.random(3), 7


def adam_exercise(**changes):
    mistakes = {
        "The moments are not bias-corrected.": function(UNCORRECTED),
        "You return the corrected G.": function(RIGHT.replace(", M, G\n", ", M, G / (1 - 0.999**t)\n")),
    }
    options = {"also": function(LOOPS), "mistakes": mistakes, "returns": "theta, M, G", **changes}
    return CodeExercise(function(RIGHT), steps, **options)


ADAM = adam_exercise()


@pytest.mark.parametrize(
    "source",
    [
        RIGHT,
        LOOPS,
        RIGHT.replace(
            "return theta - 0.01 * step, M, G", "return np.array([theta - step / 100, M, G], 'float32')"
        ),
        RIGHT.replace("return theta - 0.01 * step, M, G", "yield from (theta - 0.01 * step, M, G)"),
        RIGHT.replace(" - ", " − ").replace("    ", "\u00a0" * 4),
        RIGHT.replace("\n", "\r\n").replace("    M =", "\tM ="),
        "".join(f"  {line}\n" for line in RIGHT.splitlines()),
        RIGHT.replace("G, t):", "G, step_number, unused=0):\n    t = step_number") + "print('trying it')",
    ],
)
def test_any_right_answer_passes_and_leaves_the_cases_unchanged(source):
    assert [ADAM.check(source).status for _ in range(2)] == ["right", "right"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (UNCORRECTED, "Not yet. The moments are not bias-corrected."),
        (UNCORRECTED.replace(", M, G\n", ", -M, G\n"), "Not yet. The moments are not bias-corrected."),
        (RIGHT.replace("**t", ""), "Your theta is wrong for this input."),
        (RIGHT.replace("0.9 * M + ", ""), "Your theta is wrong for this input."),
        (
            RIGHT.replace(", M, G\n", ", M[:, None], G\n"),
            "has shape (1, 1), and the right one has shape (1,)",
        ),
        (RIGHT.replace(", M, G\n", ", M[0], G\n"), "Your M is a single number"),
        (RIGHT.replace(", M, G\n", ", M, G * np.nan\n"), "Your G holds NaN"),
        (RIGHT.replace(", M, G\n", ", M, G.astype(str)\n"), "G should hold real numbers"),
        (RIGHT.replace(", M, G\n", ", M, G + 1j\n"), "G should hold real numbers"),
        (RIGHT.replace(", M, G\n", ", M\n"), "should return 3 values (theta, M, G), and it returns 2"),
        ("def adam(*given): return 1", "it returns one"),
    ],
)
def test_no_wrong_answer_passes(source, message):
    verdict = ADAM.check(source)
    assert verdict.status == "wrong" and message in verdict.message


def test_the_smallest_failing_input_is_shown_with_both_results():
    details = ADAM.check(RIGHT.replace("0.01", "0.02")).details
    assert (
        details
        == "theta = [1]\ng = [2]\nM = [0]\nG = [0]\nt = 1\n\n your theta = [0.98]\nright theta = [0.99]"
    )
    assert "t = 7" in ADAM.check(RIGHT.replace("**t", "")).details


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (RIGHT.replace("0.1 * g", "0.1 *"), "Line 2: SyntaxError"),
        (RIGHT.replace("g**2", "h**2"), "Line 3: NameError: name 'h' is not defined"),
        (RIGHT.replace("np.sqrt(G", "np.linalg.inv(G"), "Line 4: LinAlgError"),
        (RIGHT.replace("g**2", "g^2"), "Line 3: In Python a power is written with **"),
        (RIGHT.replace("return ", ""), "returns nothing"),
        (RIGHT.replace("def adam", "def adan"), "I expected a function adam(theta, g, M, G, t)"),
        (RIGHT.replace(", t):", "):"), "must take the arguments"),
        ("def adam(*given):\n    raise SystemExit", "Line 2: SystemExit"),
        ("def adam(*given):\n    return adam(*given)", "RecursionError"),
        ("def adam(*given):\n    while True: pass", "Line 2: your code was stopped after 0.2 seconds"),
        ("while True:\n    try: 1 / 0\n    except Exception: pass", "was stopped after 0.2 seconds"),
        ("def adam(*given):\n    while True: yield 1", "was stopped after 0.2 seconds"),
        ("while True: print('x' * 99)", "Line 1: your code was stopped after printing"),
    ],
)
def test_a_failure_is_told_plainly_and_leaves_nothing_behind(source, message, monkeypatch):
    if "0.2 seconds" in message:  # on a busy machine, so short a limit could cut off the other cases too
        monkeypatch.setattr("nnlib.exercises.code.SECONDS", 0.2)
    before = sys.gettrace(), sys.stdout
    verdict = ADAM.check(source)
    assert verdict.status == "error" and message in verdict.message
    assert (sys.gettrace(), sys.stdout) == before and len(verdict.details) < 2500


def test_a_notebook_hands_over_a_function_and_hears_of_its_lines():
    assert ADAM.check(function(LOOPS)).status == "right"
    assert ADAM.check(function(RIGHT.replace("g**2", "h"))).message.startswith("Line 3: NameError")


@pytest.mark.parametrize("source", ["", "def adam(a):\n    pass", 'def adam(a):\n    """Words."""\n    ...'])
def test_a_starter_is_not_attempted(source):
    assert ADAM.check(source).status == "unanswered"


def test_returning_zero_is_an_attempt():
    assert ADAM.check("def adam(*given): return 0").status == "wrong"


def test_an_update_in_place_needs_no_return():
    exercise = CodeExercise(
        lambda theta, g: theta - g,
        lambda rng: [tuple(rng.normal(size=(2, n))) for n in (1, 3)],
        also=lambda theta, g: np.subtract(theta, g, out=theta),
        mistakes={"Uphill.": np.add, "Reversed.": lambda theta, g: g - theta},
        updates="theta",
    )

    def in_place(theta, g):
        theta -= g

    def forgetful(theta, g):
        theta = theta - g

    assert exercise.check(in_place).status == "right"
    assert "returns nothing" in exercise.check(forgetful).message


def test_what_the_reader_wrote_stays_text_in_a_notebook():
    verdict = ADAM.check("print('<i>')\nraise ValueError('<b>')")
    markup = verdict._repr_mimebundle_()["text/html"]
    assert "&lt;i&gt;" in markup and "&lt;b&gt;" in markup and "<b>" not in markup


def test_an_exercise_that_grades_wrongly_is_refused():
    with pytest.raises(ValueError, match="right answer 2"):
        adam_exercise(also=function(UNCORRECTED))
    for second in LOOPS, UNCORRECTED, "def adam(*given): return 1 / 0":
        with pytest.raises(ValueError, match="'B' is not told apart"):
            adam_exercise(mistakes={"A": function(UNCORRECTED), "B": function(second)})
