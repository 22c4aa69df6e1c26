"""Find what a free text states: words are matched whole, and one that is denied does not count."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

_BETWEEN = (
    r"DUE|TO|BY|FOR|OF|BECAUSE|CAUSED|RELATED|LINKED|A|AN|ANY|THE|LONGER|MORE"
    r"|SIG|SGFNT|SIGNIFICANT|BAD|ADVERSE|HEAVY|STRONG|HIGH|LOW|REPORTS?"
)
# NEG and NIL deny only the next word. NEG-LGT and NIL TO MOD are ranges.
_DENIALS = (
    r"NO|NOT|NON|NEVER|WITHOUT|W/O|NEITHER|UNRELATED|NOTHING TO DO WITH|(?:OTHER|RATHER|LESS) THAN|INSTEAD OF"
    r"|EXCEPT|EXCL(?:UDING|\.)?"
)
_DENIED_BEFORE = rf"(?:(?:{_DENIALS})[ -]?(?:(?:{_BETWEEN})[ -])*|(?:NEG|NIL) )"
_DENIED_AFTER = (
    r"(?: (?:IS |WAS )?NOT (?:A FACTOR|THE CAUSE|RELATED|ENCOUNTERED|ENCTRD|OBSERVED|OBSD|FOUND)"
    r"|[ -](?:UNRELATED|FREE)|(?: ?[:=] ?| - | ?\? )(?:NO|NONE|NIL|NEG|FALSE)$)"
)
_LINK = r"(?: ?[-/] ?| (?:OR|NOR|TO) )"


@dataclass(frozen=True)
class Vocabulary:
    """For each meaning, a pattern of its words in capitals.

    >>> Vocabulary({"weather": "FOG|SNOW", "other": "STRIKES?"}).stated("Strike (not due to fog or snow)")
    ['other']
    """

    words: Mapping[str, str]

    def stated(self, text: str) -> list[str]:
        """The meanings that the text affirms, in the vocabulary's order."""
        return self._meanings(self._denial.sub(";", _tidied(text)))

    def denied(self, text: str) -> list[str]:
        denials = ";".join(found["before"] or found["after"] for found in self._denial.finditer(_tidied(text)))
        return self._meanings(denials)

    def _meanings(self, text: str) -> list[str]:
        return [meaning for meaning, words in self.words.items() if re.search(_whole(words), text)]

    @cached_property
    def _denial(self) -> re.Pattern[str]:
        word = rf"(?:{'|'.join(self.words.values())})(?![A-Z])"
        return re.compile(
            _whole(rf"{_DENIED_BEFORE}(?P<before>{word}(?:{_LINK}{word})*)|(?P<after>{word}){_DENIED_AFTER}")
        )


def _whole(words: str) -> str:
    """A digit may touch a word, as in MOD080."""
    return rf"(?<![A-Z])(?:{words})(?![A-Z])"


def _tidied(text: str) -> str:
    text = re.sub("N['’]T(?![A-Z])", " NOT", text.upper().replace("_", " "))
    return " ".join(re.sub("[‐-—]", "-", text).split())
