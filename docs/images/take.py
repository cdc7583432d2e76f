"""Take the manual's pictures of the review page again, on the demo: python -m docs.images.take"""

import tempfile
from pathlib import Path

import ontograft
from tests.web.driver import Tab, chromium, serving

HERE = Path(__file__).parent


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "news")
        ontograft.demo(out=folder)
        with serving(folder) as url, chromium() as browser:
            tab = Tab(browser.new_context(viewport={"width": 1440, "height": 900}), url)
            while tab.text(".title") != "Flood":
                tab.press("j")
            tab.page.screenshot(path=HERE / "queue.png")

            tab.press("g", "t")
            tab.choose("Bankruptcy")
            tab.press("s", "ArrowRight")
            tab.page.locator(".parts input").first.wait_for()
            tab.page.locator("dialog").get_by_role("checkbox", name="redundancies").check()
            tab.preview()
            tab.page.locator("dialog").screenshot(path=HERE / "split.png")

            tab.page.emulate_media(color_scheme="dark")
            tab.press("Escape", "g", "m")
            label = tab.page.locator(".plot text", has_text="Protest").bounding_box()
            tab.page.mouse.click(label["x"] + label["width"] / 2, label["y"] + label["height"] + 10)
            tab.page.mouse.move(0, 0)
            tab.page.screenshot(path=HERE / "map.png")


if __name__ == "__main__":
    main()
