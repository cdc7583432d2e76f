"""A document's identity: what tells it from another of the same name, and from an earlier version of itself."""

from pathlib import Path

from msgspec import Struct

from ontograft.model.mention import content_id


class Document(Struct, frozen=True, omit_defaults=True):
    """`given` is the name that it came with. A row without an id is not `named`: it is called after its line.

    `file` is a `file_label`, or empty. `digest` is that of its whole text, and is empty where only its mentions came.
    A copy was folded into an `original`, which holds the `shared` sentences for both.
    """

    given: str
    file: str = ""
    named: bool = True
    digest: str = ""
    date: str | None = None
    source: str | None = None
    original: str | None = None
    shared: int = 0

    @property
    def is_file(self) -> bool:
        file = self.file.rpartition("/")[2]
        return bool(file) and self.given.rpartition("/")[2] in (file, file.partition(".")[0])

    @property
    def short_name(self) -> str:
        """What it is called whichever folder was given."""
        return self.given.rpartition("/")[2] if self.is_file else self.given

    def names(self) -> list[str]:
        """What it may be called, from the name that it came with to the fullest."""
        if not self.file:
            return [self.given]
        _, folder, file = self.file.split("/")
        if self.is_file or not self.named:
            return [self.given, f"{folder}/{self.short_name}"]
        return [self.given, f"{file}#{self.given}", f"{folder}/{file}#{self.given}"]

    def aliases(self) -> set[str]:
        return {self.short_name, *self.names()}


def file_label(path: Path) -> str:
    """A file's name and folder, after a short digest of the folder above. It never holds an absolute path."""
    path = path.resolve()
    names = (path.parent.parent.name, path.parent.name, path.name)
    above, folder, file = (name.encode(errors="replace").decode() for name in names)
    return f"{content_id(above)[:6]}/{folder}/{file}"
