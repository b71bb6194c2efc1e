"""What a reader does with a figure or an exercise. The benchmarks use this too."""

from contextlib import contextmanager

from playwright.sync_api import Locator, Page, expect


def ready_figure(page, name):
    figure = page.locator(f"figure.live#{name}")
    figure.scroll_into_view_if_needed()
    expect(figure).to_have_attribute("data-state", "ready")
    return figure


@contextmanager
def redrawing(figure):
    """Waits until what the block does has been drawn to its end."""
    frame = figure.get_attribute("data-frame")
    yield
    # This looks at every frame, where `expect` would wait for up to a second between looks.
    ended = "([{ dataset }, frame]) => dataset.frame !== frame && dataset.state === 'ready'"
    figure.page.wait_for_function(ended, arg=[figure.element_handle(), frame], timeout=60_000)


def drawing(figure):
    """The picture's markup, and the pixels of its images, which markup does not show."""
    return figure.locator(".live-plot").evaluate(
        """(plot) => plot.innerHTML + [...plot.querySelectorAll("canvas")].map((canvas) =>
          canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
            .reduce((digest, byte) => (31 * digest + byte) | 0, 0))"""
    )


def type_code(holder: Locator, source: str) -> None:
    holder.locator(".cm-content").click()
    holder.page.keyboard.press("ControlOrMeta+a")
    holder.page.keyboard.insert_text(source)


def run_code(figure, source):
    if figure.locator(".live-code").get_attribute("open") is None:
        figure.locator(".live-code > summary").click()
    type_code(figure, source)
    figure.get_by_role("button", name="Run").click()


def enter_answer(page: Page, name: str, answer: str) -> Locator:
    exercise = page.locator(f"#exercise-{name}")
    exercise.scroll_into_view_if_needed()
    match exercise.get_attribute("data-kind"):
        case "code":
            type_code(exercise, answer)
        case "choice":
            exercise.locator(f"input[value={answer}]").check()
        case _:
            exercise.get_by_label("Your answer").fill(answer)
    return exercise
