"""The embedded engine: a Whoosh index whose segments are memory-mapped numpy arrays."""

import warnings

# Whoosh's source draws warnings from the compiler, wherever the installer has not compiled it already.
for _category in (SyntaxWarning, DeprecationWarning):
    warnings.filterwarnings("ignore", category=_category, module=r"(.*[/\\])?whoosh[./\\]")
