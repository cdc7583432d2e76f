"""Let a simulated curator answer the first items of the queue, and of a shuffled queue, from gold labels.

    python -m benchmarks.curator FOLDER [--items 40] [--seeds 0 1 2] [--single]

The curator knows the pile's true types, and so which type of the tree best stands for each. It acts through the API.
For an item about a type it reads the commonest triggers, and sends those that belong elsewhere there. Then it accepts
or merges the type, and merges into it any of the nearest proposals that are the same. It follows a suggestion that is
mostly right. With --single it makes one decision an item. The score is on the test mentions, which it never sees.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from statistics import fmean

import ontograft
from ontograft import InputError, actions

TRIGGERS_READ = 12
FEWEST_FOR_A_TYPE = 5
ALL = 10**6


class Curator:
    def __init__(self, project, gold, single):
        self.project, self.gold, self.single = project, gold, single
        self.decisions = 0

    def answer(self, question):
        id = question.types[0]
        if question.kind in ("proposal", "mixed"):
            steps = self.review(id)
        else:
            steps = self.place_word(question) if question.kind == "word" else [actions.Keep(question.key)]
        for action in steps:
            self.decisions += 1
            suggested = self.project.edit(action).would_move
            if self.single:
                break
            if suggested and self.mostly_right(suggested):
                self.decisions += 1
                self.project.follow()
        if question.kind == "mixed":
            self.project.keep(question.key)

    def review(self, id):
        project = self.project
        is_new, pile = project.ontology[id].new, self.pile_of(id)
        if not pile:
            yield actions.Accept(id)
            return
        main = self.truth(pile) if is_new else id
        if not (self.single and is_new and self.homes().get(main) != id):
            for type_, (keys, ids) in sorted(self.strays(id, pile, main).items(), key=lambda item: -len(item[1][1])):
                if (home := self.homes().get(type_)) and home != id:
                    yield actions.Retype(tuple(ids), home)
                elif len(ids) >= FEWEST_FOR_A_TYPE:
                    yield actions.Split(id, "trigger", tuple(keys))
        if is_new and (home := self.homes().get(main, id)) != id:
            yield actions.Merge(id, home)
        elif is_new:
            yield actions.Accept(id)
            for near in project.evidence(id).nearest:
                if project.ontology[near.id].new and (members := self.pile_of(near.id)) and self.truth(members) == main:
                    yield actions.Merge(near.id, id)

    def strays(self, id, pile, main):
        """For each other true type, the triggers that are mostly of it, and their mentions."""
        try:
            parts = self.project.parts(id, "trigger")[:TRIGGERS_READ]
        except InputError:
            return {}
        strays = {}
        for part in parts:
            # A label has all of a phrase, of which the trigger may be one word.
            forms = {form for label in part.label.split(", ") for form in (label, *label.split())}
            members = [mention for mention in pile if mention.trigger.lower() in forms]
            if len(members) > 1 and (type_ := self.truth(members)) != main:
                keys, ids = strays.setdefault(type_, ([], []))
                keys.append(part.key)
                ids += [mention.id for mention in members]
        return strays

    def place_word(self, question):
        if home := self.homes().get(self.truth(self.project.excerpts(question.mentions))):
            yield actions.Retype(question.mentions, home, alike=True)
        else:
            yield actions.Create(f"Type {self.decisions}", self.project.ontology.root, question.mentions)

    def mostly_right(self, suggestions):
        homes = self.homes()
        gain = 0
        for suggestion in suggestions:
            home = homes.get(self.truth(suggestion.examples))
            gain += suggestion.size * ((home == suggestion.target) - (home == suggestion.source))
        return gain > 0

    def homes(self):
        """For each true type: itself if it is given, or else the largest new type that is mostly of it."""
        counts = Counter((answer.type, self.gold[answer.id]) for answer in self.project.assignments if answer.type)
        homes, taken = {id: id for id in self.project.base}, set(self.project.base)
        for (id, type_), _ in counts.most_common():
            if id not in taken:
                taken.add(id)
                homes.setdefault(type_, id)
        return homes

    def pile_of(self, id):
        return [mention for mention in self.project.search(type=id, limit=ALL) if not mention.labelled]

    def truth(self, mentions):
        return Counter(self.gold[mention.id] for mention in mentions).most_common(1)[0][0]


def reviewed(folder, seed, items, shuffled, single):
    """The open h_score before and after, and the number of decisions."""
    project = ontograft.expand(
        folder / "mixed.jsonl", ontology=folder / "ontology.tsv", labelled=folder / "labelled.jsonl", seed=seed
    )
    curator = Curator(project, json.loads((folder / "gold.json").read_text("utf-8"))["types"], single)
    before, rng = project.evaluate(folder / "test.jsonl", folder / "gold.json")["h_score"], random.Random(seed)
    for _ in range(items):
        if queue := project.queue(ALL if shuffled else 1):
            curator.answer(rng.choice(queue))
    return before, project.evaluate(folder / "test.jsonl", folder / "gold.json")["h_score"], curator.decisions


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--items", type=int, default=40)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--single", action="store_true")
    given = parser.parse_args()
    for name, shuffled in {"queue": False, "random queue": True}.items():
        runs = [reviewed(given.folder, seed, given.items, shuffled, given.single) for seed in given.seeds]
        before, after, decisions = map(fmean, zip(*runs, strict=True))
        print(f"{name}: h_score {before:.1f} to {after:.1f} ({after - before:+.1f}), in {decisions:.0f} decisions")


if __name__ == "__main__":
    main()
