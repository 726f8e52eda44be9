"""A result as a file. Every format is a stream of chunks, so memory stays constant."""

from bicmine.exports.formats import FORMATS, Format, format_of, replacing, save

__all__ = ["FORMATS", "Format", "format_of", "replacing", "save"]
