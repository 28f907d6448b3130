"""The model families, one file each."""

from pkgutil import resolve_name

from numfill.models.family import Family

# A model belongs to the first family that recognises it. The order matters because some
# architectures, such as BART, can be loaded as more than one kind of model.
FAMILIES = (
    "numfill.models.families.seq2seq:Seq2SeqFamily",
    "numfill.models.families.chat:ChatFamily",
    "numfill.models.families.masked:MaskedFamily",
    "numfill.models.families.base:BaseModelFamily",
)


def family_classes() -> list[type[Family]]:
    return [resolve_name(name) for name in FAMILIES]
