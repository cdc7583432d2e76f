import json

import openpyxl
import pytest

from ontograft.errors import InputError
from ontograft.formats.reading import Reading, job
from ontograft.formats.trees import read_tree
from ontograft.update.inputs import read_scored, read_text


class Files:
    """Writes files to a scratch folder and reads them. `notes` holds what the last reading said."""

    def __init__(self, folder):
        self.folder = folder
        self.notes = ""

    def write(self, name, content):
        """Text and bytes are written as they are, a list as JSON lines, and a dict as JSON."""
        if isinstance(content, dict):
            content = json.dumps(content, indent=1)
        elif isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def workbook(self, name, merge=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cells in merge:
                sheet.merge_cells(cells)
        book.save(path := self.folder / name)
        return path

    def sentences(self, source, content=None, **options):
        """The sentences of raw text, each on one line."""
        notes = []
        sentences = read_text(
            source if content is None else self.write(source, content), Reading(**options), notes.append
        )
        self.notes = " ".join(notes)
        return [" ".join(sentence.text.split()) for sentence in sentences]

    def mentions(self, source, content=None, **options):
        notes = []
        mentions = read_scored(
            source if content is None else self.write(source, content), Reading(**options), notes.append
        )
        self.notes = " ".join(notes)
        return mentions

    def triggers(self, source, content=None, **options):
        return [(mention.trigger, mention.type) for mention in self.mentions(source, content, **options)]

    def tree(self, source, content=None, **options):
        notes = []
        with job(Reading(**options), notes.append) as context:
            tree = read_tree(source if content is None else self.write(source, content), context)
        self.notes = " ".join(notes)
        return tree

    def links(self, source, content=None, **options):
        """Each type's name with its parents' names, an added root aside."""
        tree = self.tree(source, content, **options)
        return {
            type_.name: [tree[id].name for id in type_.parents if not tree[id].synthetic]
            for type_ in tree.values()
            if not type_.synthetic
        }

    def refusal(self, read, source, content=None, **options):
        with pytest.raises(InputError) as caught:
            read(source, content, **options)
        assert caught.value.remedy
        return str(caught.value).replace(f"{self.folder}/", "")


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
