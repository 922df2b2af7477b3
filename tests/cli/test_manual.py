"""The manual against the code, and against itself."""

import re
from pathlib import Path

from support.program import PacerTest

ROOT = Path(__file__).resolve().parents[2]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(PacerTest):
    def test_the_reference_is_what_the_code_prints(self):
        for name in ("options", "settings", "json"):
            written = (ROOT / f"docs/reference/{name}.md").read_text()
            self.assertEqual(written, self.pacer("manual", name), "run: make reference")

    def test_the_plugins_page_has_each_of_its_settings(self):
        listed = re.search(r"PLAIN =([^;]*)", (ROOT / "plugins/spark/pacer/Settings.java").read_text())[1]
        for name in re.findall(r'"(\w+)"', listed):
            self.assertIn(f"`{name}`", (ROOT / "docs/plugin.md").read_text())

    def test_every_link_leads_somewhere(self):
        broken = []
        for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors_of(target)):
                    broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
        self.assertEqual(broken, [])
