"""Mentions written as sentences with the trigger in brackets."""

from ontograft import Mention


def record(sentence, type=None):
    start, end = sentence.index("["), sentence.index("]") - 1
    fields = {"text": sentence.replace("[", "", 1).replace("]", "", 1), "start": start, "end": end}
    return fields | ({"type": type} if type else {})


def mention(sentence):
    return Mention(sentence, **record(sentence))
