"""Text in compiled code. Each word of a user's game is a number there, so it can only be compared and looked up."""

import operator
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.datamodel import models
from numba.core.imputils import lower_constant
from numba.extending import register_model

from tacosim.compiler.routines import by_type, primitive


class WordType(types.Type):
    pass


WORD = WordType("word")


@register_model(WordType)
class _WordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: WordType) -> None:
        super().__init__(manager, kind, ir.IntType(64))


@dataclass(frozen=True)
class CompiledWord:
    """What takes the place of a text among the constants of compiled code. The empty text has the number 0."""

    number: int
    _numba_type_ = WORD


@lower_constant(WordType)
def _constant(context: Any, builder: Any, kind: WordType, word: CompiledWord) -> Any:
    return ir.IntType(64)(word.number)


def _unchanged(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return values[0]


@primitive(types.int64, _unchanged)
def word_number(word: Any) -> int:
    return word.number


@primitive(WORD, _unchanged)
def numbered_word(number: int) -> Any:
    return CompiledWord(number)


@by_type(operator.eq)
def _equal(first: Any, second: Any) -> Any:
    return (lambda first, second: word_number(first) == word_number(second)) if first == second == WORD else None


@by_type(operator.ne)
def _unequal(first: Any, second: Any) -> Any:
    return (lambda first, second: word_number(first) != word_number(second)) if first == second == WORD else None


@by_type(bool)
def _has_letters(word: Any) -> Any:
    return (lambda word: word_number(word) != 0) if word == WORD else None


@by_type(operator.not_)
def _is_empty(word: Any) -> Any:
    return (lambda word: word_number(word) == 0) if word == WORD else None
