"""Result tables, edited or not, as files that an ad platform takes."""

from cobid.export.upload import Upload, write_upload

__all__ = ["Upload", "write_upload"]
