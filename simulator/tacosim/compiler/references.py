"""Records that are held by their address, in containers and in generators."""

from typing import Any

import numba
from numba import types
from numba.core.datamodel import models
from numba.extending import lower_cast, register_model


class Reference(types.Record):
    """A record that containers hold by its address. numba's own would have to be copied in, which it cannot do."""

    def __init__(self, record: types.Record) -> None:
        self.record = record
        fields = [(name, {"type": field.type, "offset": field.offset}) for name, field in record.fields.items()]
        super().__init__(fields, record.size, record.aligned)
        self.name = f"reference to {record.name}"

    def unify(self, context: Any, other: Any) -> Any:
        return self if other == self.record else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return numba.core.typeconv.Conversion.safe if other == self.record else None

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return self.can_convert_to(context, other)


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.record).get_value_type())


@lower_cast(Reference, types.Record)
@lower_cast(types.Record, Reference)
def _same_address(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


def by_address(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple) and len(kind):
        return types.BaseTuple.from_types(list(map(by_address, kind)), getattr(kind, "instance_class", None))
    return Reference(kind) if type(kind) is types.Record else kind
