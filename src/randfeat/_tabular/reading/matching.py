"""Finding the training file's columns in a file to test or predict on.

Columns are matched by name if both files have a header, by index in a LIBSVM file, and otherwise by
position. A wrong match would silently give wrong predictions, so a doubtful one is refused.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from randfeat._errors import InputError
from randfeat._tabular.reading.cells import CellParser
from randfeat._tabular.reading.dates import clock
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.levels import match_levels
from randfeat._tabular.reading.schema import Schema
from randfeat._tabular.reading.table import Column, Table, match_names
from randfeat._tabular.reading.wording import counted, listed, quoted


def find_columns(
    schema: Schema, cells: CellParser, encoder: Encoder, *, target: bool = False
) -> dict[str, Column]:
    """Find the columns that `encoder` needs in the new table `cells.table`.

    Return them under the names that they had in the training file, which `schema` describes. They
    are matched by name, or by position if either file has no header. If `target` is true, the
    target column is needed too.
    """
    table, needed = cells.table, [each.name for each in encoder.inputs]
    if target:
        needed.append(schema.target)
    if table.sparse:
        return _find_sparse(schema, cells, encoder, needed)
    if table.target:
        return _find_arrays(schema, table, needed)
    found = _find_in_table(schema, cells, needed)
    for name, ours in (schema.clocks or {}).items():
        if name in found and (theirs := clock(found[name].texts())) not in (None, ours):
            table.notes.append(
                f"warning: {table.source} has {quoted(name)} in {theirs}, and training had it "
                f"in {ours}; the hours are not converted, so use one time zone in both files."
            )
    return found


def _find_in_table(schema: Schema, cells: CellParser, needed: list[str]) -> dict[str, Column]:
    """Find the training file's columns named in `needed` in the new table `cells.table`.

    Return the new table's columns under their training names. They are matched by name if both
    files have a header, and otherwise usually by position. `schema` describes the training file. An
    InputError is raised if a needed column is absent.
    """
    table = cells.table
    by_name = match_names(schema.columns, table.names) if table.named else {}
    if table.named and (schema.named or set(needed) <= set(by_name)):
        if absent := [name for name in needed if name not in by_name]:
            taken = set(by_name.values())
            spare = [column for j, column in enumerate(table.columns) if j not in taken]
            hint = replace(table, columns=spare).suggest(absent[0]) if spare else ""
            hint = f"; {hint}" if hint.endswith("?") else ""
            raise InputError(
                f"{table.source} lacks {counted(len(absent), 'column')} that the model "
                f"needs: {listed(absent)}{hint}"
            )
        return {name: table.columns[by_name[name]] for name in needed}
    found = _find_in_order(schema, table, needed, by_name.get(schema.target))
    _refuse_shift(schema, cells, found)
    cells.learnt.update({c.name: schema.conventions.get(name, "") for name, c in found.items()})
    return found


def _find_in_order(
    schema: Schema, table: Table, needed: list[str], target: int | None
) -> dict[str, Column]:
    """Match the columns of a new `table` with the training file's by position, left to right.

    Return a dict from each training column's name, as recorded in `schema`, to the new column. The
    table must have all the training file's columns, though it may lack the target unless that is
    among the `needed` names. `target` is the target's index in the table, if its header names it.
    """
    everything = list(schema.columns)
    if target is not None:
        everything = schema.inputs
        everything.insert(target, schema.target)
    elif schema.sparse and table.named and len(table.columns) == len(everything):
        raise InputError(
            f"{table.source} has one column more than the model has inputs; if that column is "
            f"the target, name it {quoted(schema.target)} in the header"
        )
    for names in (everything, schema.inputs):
        if len(names) == len(table.columns) and set(needed) <= set(names):
            lacks = "" if names is everything else f", without the target {quoted(schema.target)}"
            table.notes.append(
                f"{table.source}: columns are matched by position, "
                f"and read as the training file's {listed(names)}{lacks}."
            )
            return dict(zip(names, table.columns, strict=True))
    raise InputError(
        f"{table.source} has {counted(len(table.columns), 'column')} where the training file "
        f"had {len(schema.columns)} with the target, and without a header in both they can "
        "only be matched by position; give the training file's columns, in the same order"
    )


def _refuse_shift(schema: Schema, cells: CellParser, found: dict[str, Column]) -> None:
    """Raise an InputError if a new file's columns, matched by position, seem to be misaligned.

    `found` maps the training file's column names to the new file's columns, `schema` describes the
    training file, and `cells` is the new file's parser. A column seems misaligned if most of its
    rows hold non-integer numbers where the training file had IDs or class labels. A supposed ID
    column also does if most of its values repeat and the new file, being one column short, may have
    omitted the ID rather than the target.
    """
    others = [name for name in schema.columns if name not in schema.identifiers]
    may_lack_identifier = schema.target not in found and len(others) == len(found)
    if may_lack_identifier and schema.classes:
        labels = cells.table.columns[others.index(schema.target)].texts().to_pylist()
        may_lack_identifier = bool((match_levels(labels, schema.classes) >= 0).all())
    checked = set(schema.identifiers)
    if schema.classes:
        checked.add(schema.target)
    for name in found.keys() & checked:
        column = found[name]
        numbers = np.fmax.reduce(list(cells.number_readings(column).values()))
        strange = numbers > np.floor(numbers)
        if name == schema.target:
            strange &= match_levels(column.texts().to_pylist(), schema.classes) < 0
        elif may_lack_identifier and len(column.values) > 1:
            strange |= (column.counts() > 1) & ~cells.missing_mask(column)
        if column.counts()[strange].sum() > len(column.codes) / 2:
            what = "the labels" if name == schema.target else "an identifier"
            problem = (
                f"is in the position where the training file had {what}, "
                "so the columns seem to have shifted"
            )
            advice = "give all the training file's inputs in order, or name them in a header"
            raise cells.table.fault(column, strange, f"{problem}; {advice}")


def _find_arrays(schema: Schema, table: Table, needed: list[str]) -> dict[str, Column]:
    """Map the training file's column names to the columns of `table`, read from an .npz file.

    The columns are matched by position, and `schema` describes the training file. An InputError is
    raised if the examples do not have the shape that they had in training, or if the target is
    among the `needed` column names and the file has no array `y`.
    """
    inputs = [column for column in table.columns if column.name != table.target]
    theirs, ours = table.image or (len(inputs),), schema.image or (len(schema.inputs),)
    both_images = len(theirs) > 1 and len(ours) > 1
    if np.prod(theirs) != np.prod(ours) or (both_images and theirs != ours):
        raise InputError(
            f"{table.source} has rows of shape {theirs}, but the model was trained on rows of "
            f"shape {ours}; save the rows in that shape"
        )
    if schema.target in needed and len(inputs) == len(table.columns):
        raise InputError(f"{table.source} has no y array of targets for its x; add one to test on")
    return dict(zip([*schema.inputs, schema.target], table.columns, strict=False))


def _find_sparse(
    schema: Schema, cells: CellParser, encoder: Encoder, needed: list[str]
) -> dict[str, Column]:
    """Map each training column named in `needed` to a column of a new file in LIBSVM format.

    `cells` is the new file's parser, `schema` describes the training file, and `encoder` is the
    fitted preprocessing. A LIBSVM file numbers its features from 0 or from 1, and does not say
    which. That is taken from --first-index, or deduced from the range of indices in the file; if it
    is unclear, an InputError is raised. A feature whose index never occurs is all zeros.
    """
    table, given = cells.table, cells.options.first_index
    (label, *inputs), names = table.columns, schema.inputs
    first = int(not inputs or inputs[0].name != "column0")
    base = int(names[0] != "column0") if schema.sparse else first
    unclear = first < base or (len(inputs) > len(names) and not schema.sparse)
    if first != base and len(inputs) == len(names):
        # If the file counts as training did, none of its rows sets the first (or last) input.
        # That is implausible if most training rows set it, as a nonzero median shows.
        end = names[0 if first else -1]
        unclear = not any(each.name == end and each.fill for each in encoder.inputs)
        base = base if unclear else first
    if given is not None:
        base = given
    elif unclear:
        raise InputError(
            f"{table.source} has the indices {first} to {first + len(inputs) - 1}, and "
            f"training had {counted(len(names), 'input')}, from {base}; a LIBSVM file may number "
            "its features from 0 or from 1, and it is unclear which this one does, so "
            "pass --first-index 0 or --first-index 1"
        )
    if first < base:
        table.notes.append(f"{table.source}: ignored the index 0, which training never had.")
        inputs, first = inputs[1:], base
    if not schema.sparse or names[0] != f"column{base}":
        table.notes.append(
            f"{table.source}: index {base} is taken for the model's first input, "
            f"{quoted(names[0])}; if that is wrong, pass --first-index."
        )
    if (last := first + len(inputs) - 1) >= base + len(names):
        unseen = f"the indices from {base + len(names)} to {last}, which training never had"
        table.notes.append(f"{table.source}: ignored {unseen}.")
    found = dict(zip(names[first - base :], inputs, strict=False)) | {schema.target: label}
    zeros = Column.of("", pa.array(np.zeros(len(table))))
    return {name: found.get(name, zeros) for name in needed}
