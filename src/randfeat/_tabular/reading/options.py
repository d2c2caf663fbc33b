"""The user's options for reading a table, which the command line and config.yaml share."""

from typing import Literal, TypeAlias

from pydantic import ConfigDict, Field, field_validator

from randfeat._settings import Settings

Task: TypeAlias = Literal["classification", "regression"]
DecimalMark: TypeAlias = Literal["point", "comma"]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}


class ReadOptions(Settings):
    """Options for reading a table, such as its delimiter and its codes for missing values.

    An option that is left unset is detected from the file.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)  # YAML reads `drop: [3]` as a number

    delimiter: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int = Field(default=0, ge=0, le=10**9)
    sheet: str | None = None
    #: These two settle only the values that can be read both ways, such as 1,234 and 01/02/2024.
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    #: What to do with rows that look like units, comments, totals or notes.
    annotations: Literal["keep", "skip"] | None = None
    #: In a LIBSVM file to test or predict on, the index of the model's first input.
    first_index: int | None = Field(default=None, ge=0, le=1)
    #: Further spellings of a missing value, and usual ones that are to be taken literally.
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    #: Columns to leave out, to read as categories and to read as numbers, by name or number from 1.
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter is None:
            return None
        delimiter = (DELIMITERS | {r"\t": "\t"}).get(delimiter, delimiter)
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise ValueError(
                f"give one character or one of the words {', '.join(DELIMITERS)}; {delimiter!r} "
                "cannot be used as the delimiter between a table's cells"
            )
        return delimiter

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(
                f"{encoding!r} is not a known text encoding; give one such as utf-8 or cp1252"
            ) from None
        return encoding
