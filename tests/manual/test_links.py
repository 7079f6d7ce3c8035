"""Every link of the manual leads somewhere, and the README leads to every page."""

import re
import unittest

from pages import BLOCK, ROOT

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [*ROOT.glob("*.md"), *MANUAL, *ROOT.glob("client-libs/*/README.md")]


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the project."""
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        if "://" not in path:
            yield (page.parent / path).resolve() if path else page, anchor


class Links(unittest.TestCase):
    def test_each_has_its_file_and_its_heading(self):
        broken = [
            f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
            for page in PAGES
            for target, anchor in links(page)
            if not target.exists() or (anchor and anchor not in anchors(target))
        ]
        self.assertFalse(broken, "\n".join(["", *broken]))

    def test_the_readme_leads_to_every_page(self):
        linked = {target for target, _ in links(ROOT / "README.md")}
        self.assertEqual(set(MANUAL) - linked, set())


if __name__ == "__main__":
    unittest.main()
