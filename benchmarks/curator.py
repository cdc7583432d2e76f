"""Let a simulated curator answer the first items of the queue, and of a shuffled queue, from gold labels.

    python -m benchmarks.curator FOLDER [--items 40] [--seeds 0 1 2]

The curator sees what the page shows, knows the pile's true types, and acts through the API. For an item about a type
it reads the type's commonest triggers, sends those that belong elsewhere there, and then accepts or merges the type.
With --single it makes one decision an item. The score is on the test mentions, which it never sees.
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


class Curator:
    def __init__(self, project, gold, single):
        self.project, self.gold, self.single = project, gold, single
        self.decisions = 0
        # The type that stands for each true one: a given type, or the first that was accepted for it.
        self.homes = {id: id for id in project.base}

    def answer(self, question):
        id = question.types[0]
        if question.kind in ("proposal", "mixed"):
            self.review(id)
        elif question.kind == "word":
            self.place_word(question)
        if any(own.key == question.key for own in self.project.queue(10_000)):
            self.project.keep(question.key)

    def review(self, id):
        project = self.project
        mentions = project.search(type=id, limit=10**6)
        if not (pile := [mention for mention in mentions if not mention.labelled]):
            return self.decide(actions.Accept(id))
        main, share = self.truth(pile)
        is_new = project.ontology[id].new
        strays = self.strays(id, pile, main if is_new else id)
        if is_new and main in self.homes and (share >= 0.5 or not self.single or not strays):
            strays = {} if self.single else strays
            verdict = actions.Merge(id, self.homes[main])
        else:
            verdict = actions.Accept(id) if is_new else None
        for type_, (keys, ids) in sorted(strays.items(), key=lambda item: -len(item[1][1])):
            if type_ in self.homes:
                self.decide(actions.Retype(tuple(ids), self.homes[type_]))
            elif len(ids) >= FEWEST_FOR_A_TYPE:
                self.homes[type_] = self.decide(actions.Split(id, "trigger", tuple(keys))).created
                if not self.single:
                    self.decide(actions.Accept(self.homes[type_]))
            else:
                continue
            if self.single:
                return None
        if verdict:
            if self.homes.get(main) == id:
                verdict = actions.Accept(id)
            self.homes.setdefault(main, id)
            self.decide(verdict)
        return None

    def strays(self, id, pile, main):
        """For each other true type, the triggers that are mostly of it, and their mentions."""
        try:
            parts = self.project.parts(id, "trigger")[:TRIGGERS_READ]
        except InputError:
            return {}
        strays = {}
        for part in parts:
            own = [mention for mention in pile if mention.trigger.lower() in part.label.split(", ")]
            if len(own) > 1 and (type_ := self.truth(own)[0]) != main and self.homes.get(type_) != id:
                keys, ids = strays.setdefault(type_, ([], []))
                keys.append(part.key)
                ids += [mention.id for mention in own]
        return strays

    def place_word(self, question):
        shown = self.project.excerpts(question.mentions)
        type_ = self.truth(shown)[0]
        if type_ not in self.homes:
            self.homes[type_] = self.best_proposal(type_)
        if self.homes[type_] is None:
            name = f"Type {self.decisions}"
            self.homes[type_] = self.decide(actions.Create(name, self.project.ontology.root, question.mentions)).created
        self.decide(actions.Retype(question.mentions, self.homes[type_], alike=True))

    def best_proposal(self, type_):
        """The proposal in the tree that a person would take for this type."""
        for proposal in self.project.proposals:
            if proposal.examples and proposal.id not in self.homes.values() and not proposal.children:
                if self.truth(self.project.search(type=proposal.id, limit=10**6))[0] == type_:
                    return proposal.id
        return None

    def truth(self, mentions):
        type_, count = Counter(self.gold[mention.id] for mention in mentions).most_common(1)[0]
        return type_, count / len(mentions)

    def decide(self, action):
        self.decisions += 1
        outcome = self.project.edit(action)
        if isinstance(action, actions.Merge):
            self.homes = {type_: action.into if id == action.id else id for type_, id in self.homes.items()}
        return outcome


def reviewed(folder, seed, items, shuffled, single):
    """The open h_score before and after, and the number of decisions."""
    project = ontograft.expand(
        folder / "mixed.jsonl", ontology=folder / "ontology.tsv", labelled=folder / "labelled.jsonl", seed=seed
    )
    curator, rng = Curator(project, json.loads((folder / "gold.json").read_text("utf-8"))["types"], single), random.Random(seed)
    before = project.evaluate(folder / "test.jsonl", folder / "gold.json")["h_score"]
    for _ in range(items):
        if queue := project.queue(10_000):
            curator.answer(rng.choice(queue) if shuffled else queue[0])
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
        print(f"{name}: h_score {before:.1f} to {after:.1f} ({after - before:+.1f}), in {decisions:.0f} decisions", flush=True)


if __name__ == "__main__":
    main()
