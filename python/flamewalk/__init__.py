"""Read traces, query them as Arrow tables, compare runs, and show the viewer in a notebook.

trace = flamewalk.read("trace.json.gz")
trace.top(limit=10)
trace.show()
"""

from ._diff import Report, diff
from ._errors import Error, TraceWarning
from ._native import VERSION
from ._table import Table
from ._trace import Trace, read

__all__ = ["Error", "Report", "Table", "Trace", "TraceWarning", "diff", "read"]
__version__ = VERSION
