from . import adjusted as adjusted
from . import compare as compare
from . import dictionary as dictionary
from . import discrimination as discrimination
from . import distributed as distributed
from . import elementwise as elementwise
from . import empirical as empirical
from . import folds as folds
from . import grouped as grouped
from . import inference as inference
from . import intervals as intervals
from . import likelihood as likelihood
from . import lists as lists
from . import ordinal as ordinal
from . import precision as precision
from . import rank as rank
from . import regression as regression
from . import reweighted as reweighted
from . import runtime as runtime
from . import sklearn_compat as sklearn_compat
from . import smooth as smooth
from . import streaming as streaming
from . import text as text

VERSION: str
